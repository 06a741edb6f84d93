//! One tenant offers 100 times a provider's capacity. What happens to the others, with the gateway and without it?
//!
//! Without it, the same calls go straight to the provider, which serves them first come, first served.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bulkhead_tests::*;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep, sleep_until};

const SLOTS: u32 = 8;
const PER_TOKEN: Duration = Duration::from_millis(10);
/// The mean call, which therefore takes a second.
const CALL_TOKENS: u32 = 100;
const OVERLOAD: u32 = 100;
/// The flood's limit on waiting calls. The provider has none, so without the gateway the surplus is dropped unsent.
const FLOOD_QUEUE: usize = 100;
/// Slug, weight and mean call size. The first floods; the others keep [`WORKERS`] calls open.
const BACKLOGGED: [(&str, u32, u32); 3] =
    [("flood", 1, CALL_TOKENS), ("double", 2, CALL_TOKENS / 2), ("quadruple", 4, CALL_TOKENS)];
const WORKERS: usize = 16;
const QUIET_TOKENS: u32 = 10;
const QUIET_INTERVAL: Duration = Duration::from_millis(400);
/// Longer than the first-come-first-served queue takes to turn over once.
const WARM_UP: Duration = Duration::from_secs(20);

struct Figures {
    /// The flood's calls, as a multiple of what the provider can serve.
    overload: f64,
    /// Sorted.
    quiet_waits: Vec<Duration>,
    shares: Vec<f64>,
    capacity_used: f64,
}

impl Figures {
    fn wait(&self, percentile: usize) -> f64 {
        self.quiet_waits[(self.quiet_waits.len() * percentile).div_ceil(100) - 1].as_secs_f64()
    }

    /// Relative to each tenant's fair share.
    fn worst_share_error(&self) -> f64 {
        self.shares
            .iter()
            .enumerate()
            .map(|(index, share)| (share / fair_share(index) - 1.0).abs())
            .fold(0.0, f64::max)
    }
}

fn fair_share(index: usize) -> f64 {
    f64::from(BACKLOGGED[index].1) / f64::from(BACKLOGGED.iter().map(|(_, weight, _)| weight).sum::<u32>())
}

/// Returns the tokens served, which are none if the call was refused. Sizes vary so that slots do not free in step.
async fn call(client: &Client, mean_tokens: u32) -> usize {
    let reply = client
        .chat_with(json!({"max_tokens": fastrand::u32(mean_tokens * 3 / 4..=mean_tokens * 5 / 4)}))
        .await;
    reply.json["usage"]["total_tokens"].as_u64().unwrap_or(0) as usize
}

async fn measure(
    provider: &Simulator,
    backlogged: &[Client],
    quiet: &Client,
    flood_open_max: usize,
    window: Duration,
) -> Figures {
    provider.set(Behaviour { per_token: PER_TOKEN, output_tokens: 2 * CALL_TOKENS, ..Behaviour::default() });
    provider.set_capacity(SLOTS as usize);
    let (offered, served) =
        (Arc::new(AtomicUsize::new(0)), Arc::new([const { AtomicUsize::new(0) }; BACKLOGGED.len()]));
    let mut load = JoinSet::new();
    for (index, client) in backlogged.iter().enumerate().skip(1).flat_map(|tenant| [tenant; WORKERS]) {
        let (client, served) = (client.clone(), served.clone());
        load.spawn(async move {
            loop {
                served[index].fetch_add(call(&client, BACKLOGGED[index].2).await, Relaxed);
            }
        });
    }
    let (flood, flood_offered, flood_served) = (backlogged[0].clone(), offered.clone(), served.clone());
    load.spawn(async move {
        let (open, mut calls) = (Arc::new(Semaphore::new(flood_open_max)), JoinSet::new());
        let mut ticks = interval(PER_TOKEN * CALL_TOKENS / (SLOTS * OVERLOAD));
        loop {
            ticks.tick().await;
            while calls.try_join_next().is_some() {}
            flood_offered.fetch_add(1, Relaxed);
            let Ok(place) = open.clone().try_acquire_owned() else { continue };
            let (flood, served) = (flood.clone(), flood_served.clone());
            calls.spawn(async move {
                served[0].fetch_add(call(&flood, CALL_TOKENS).await, Relaxed);
                drop(place);
            });
        }
    });

    sleep(WARM_UP).await;
    served.iter().chain([&*offered]).for_each(|count| count.store(0, Relaxed));
    let (end, mut running) = (Instant::now() + window, Vec::new());
    let mut quiet_calls = JoinSet::new();
    let (mut samples, mut turns) = (interval(Duration::from_millis(7)), interval(QUIET_INTERVAL));
    loop {
        tokio::select! {
            () = sleep_until(end) => break,
            _ = samples.tick() => running.push(provider.counts().running),
            _ = turns.tick() => drop(quiet_calls.spawn(wait_of_one_call(quiet.clone()))),
        }
    }
    let (tokens, offered) =
        (served.each_ref().map(|count| count.load(Relaxed) as f64), offered.load(Relaxed) as f64);
    let mut quiet_waits = quiet_calls.join_all().await;
    quiet_waits.sort();
    Figures {
        overload: offered * (PER_TOKEN * CALL_TOKENS).as_secs_f64() / (window * SLOTS).as_secs_f64(),
        quiet_waits,
        shares: tokens.iter().map(|own| own / tokens.iter().sum::<f64>()).collect(),
        capacity_used: running.iter().sum::<usize>() as f64 / (running.len() * SLOTS as usize) as f64,
    }
}

/// Everything that the client waits beyond the call's own service time.
async fn wait_of_one_call(client: Client) -> Duration {
    let began = Instant::now();
    client.chat_with(json!({"max_tokens": QUIET_TOKENS})).await.ok();
    began.elapsed().saturating_sub(PER_TOKEN * QUIET_TOKENS)
}

async fn through_the_gateway(window: Duration) -> Figures {
    let world = World::start().await;
    world
        .apply(&format!(
            "[[provider]]\nname = 'sim'\nkind = 'openai'\nbase_url = '{{sim}}'\nmax_concurrency = {SLOTS}"
        ))
        .await;
    let mut backlogged = Vec::new();
    for (slug, weight, _) in BACKLOGGED {
        world
            .apply(&format!(
                "[[plan]]\nname = '{slug}'\nweight = {weight}\nlimits = {{ queue = {FLOOD_QUEUE} }}"
            ))
            .await;
        backlogged.push(world.tenant(slug, &format!("plan = '{slug}'")).await);
    }
    measure(&world.sim, &backlogged, &world.tenant("quiet", "").await, Semaphore::MAX_PERMITS, window).await
}

async fn straight_to_the_provider(window: Duration) -> Figures {
    let provider = Simulator::start().await.expect("a free port");
    let client = Client::new(provider.url(), "");
    measure(&provider, &BACKLOGGED.map(|_| client.clone()), &client, FLOOD_QUEUE, window).await
}

#[tokio::main]
async fn main() -> ExitCode {
    let window = Duration::from_secs(
        std::env::var("BENCH_SECONDS").map_or(120, |text| text.parse().expect("BENCH_SECONDS is a number")),
    );
    let service = (PER_TOKEN * CALL_TOKENS).as_secs_f64();
    println!(
        "{SLOTS} slots; a call takes {service} s. Two runs, each of {window:?} after a warm-up of {WARM_UP:?}.\n"
    );
    let runs = [through_the_gateway(window).await, straight_to_the_provider(window).await];

    let row = |name: &str, cell: &dyn Fn(&Figures) -> String| {
        println!("| {name:<42} | {:>10} | {:>24} |", cell(&runs[0]), cell(&runs[1]))
    };
    let percent = |fraction: f64| format!("{:.1}%", fraction * 100.0);
    println!(
        "| {:<42} | Fair queue | First come, first served |\n|{:-<44}|{:->12}|{:->26}|",
        "", "", ":", ":"
    );
    row("Flood offered, in multiples of capacity", &|run| format!("{:.0}", run.overload));
    row("Quiet tenant's calls", &|run| run.quiet_waits.len().to_string());
    row("Quiet tenant's wait, p50", &|run| format!("{:.3} s", run.wait(50)));
    row("Quiet tenant's wait, p99", &|run| format!("{:.3} s", run.wait(99)));
    for (index, (slug, ..)) in BACKLOGGED.iter().enumerate() {
        row(&format!("Token share of {slug} (fair: {})", percent(fair_share(index))), &|run| {
            percent(run.shares[index])
        });
    }
    row("Worst share, relative to its fair one", &|run| format!("{} off", percent(run.worst_share_error())));
    row("Capacity used", &|run| percent(run.capacity_used));

    let fair = &runs[0];
    let met = fair.wait(99) < service && fair.worst_share_error() <= 0.05 && fair.capacity_used > 0.95;
    println!(
        "\nTargets (p99 under {service} s, shares within 5%, capacity over 95%): {}",
        if met { "met" } else { "MISSED" }
    );
    if met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
