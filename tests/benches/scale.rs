//! What do the console's reads, and a change of policy, cost with 100 tenants and with 10,000?
//!
//! In both installations the same 100 tenants call the gateway in rotation throughout.

use std::time::Instant;

use bulkhead_tests::*;
use tokio::task::JoinSet;
use tokio::time::{interval, sleep};

const SIZES: [usize; 2] = [100, 10_000];
const CALLING_TENANTS: usize = 100;
const CALL_INTERVAL: Duration = Duration::from_millis(20);
const HISTORY_DAYS: usize = 35;
const SAMPLES: usize = 21;
const TENANTS_AN_APPLY: usize = 500;
const ZONES: [&str; 4] = ["UTC", "Asia/Tokyo", "Europe/Berlin", "America/New_York"];
const PLAN: &str = "[[plan]]\nname = 'standard'\nlimits = { monthly_budget = '500', rpm = 600 }\n";
const READS: [(&str, &str); 11] = [
    ("Fleet page, by attention", "/api/tenants"),
    ("Fleet page, by name", "/api/tenants?sort=name"),
    ("Fleet page, by forecast", "/api/tenants?sort=forecast"),
    ("Fleet page, by budget used, second page", "/api/tenants?sort=budget_used&offset=50"),
    ("Fleet page, searched", "/api/tenants?q=ant-7"),
    ("Fleet series, 90 days", "/api/series?days=90"),
    ("Tenant page", "/api/tenants/tenant-7"),
    ("Tenant series, 90 days", "/api/tenants/tenant-7/series?days=90"),
    ("Statement", "/api/tenants/tenant-7/statement"),
    ("Queues", "/api/queues"),
    ("Request list", "/api/requests"),
];

async fn add_tenants(world: &World, size: usize) {
    world.apply(PLAN).await;
    let entry = |(n, zone)| {
        format!(
            "[[tenant]]\nslug = 'tenant-{n}'\nname = 'Tenant {n}'\nplan = 'standard'\ntime_zone = '{zone}'\n"
        )
    };
    let entries: Vec<_> = (0..size).zip(ZONES.iter().cycle()).map(entry).collect();
    for entries in entries.chunks(TENANTS_AN_APPLY) {
        world.apply(&entries.concat()).await;
    }
}

/// One ledger event for each tenant and day, the newest within the last hour, folded by the real function.
async fn add_history(world: &World) {
    let history = format!(
        "SET LOCAL work_mem = '256MB';
         SELECT ensure_ledger_months(now() - interval '{HISTORY_DAYS} days', now());
         INSERT INTO ledger (tenant_id, occurred_at, id, day, kind, workspace_id, project_id, model, provider, price_id, rate, endpoint, lane,
                             input, cached_input, cache_write, cache_write_long, output, reasoning, cost, charge,
                             estimated, outcome, queue_ms, provider_ms, policy_version, writer, batch)
         SELECT t.id, at, (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0') || left(md5(slug), 20))::uuid,
                (at AT TIME ZONE time_zone)::date, 'call', workspace_id, p.id, 'small', 'sim', (SELECT id FROM prices), 'standard', 'chat', 'interactive',
                tokens, 0, 0, 0, 0, 0, tokens * 0.0000005, tokens * 0.000001, false, 'ok', 40, 900, 1, (SELECT id FROM platform), 1
         FROM tenants t JOIN projects p ON p.tenant_id = t.id, generate_series(0, {HISTORY_DAYS} - 1) back,
              LATERAL (SELECT now() - make_interval(days => back, secs => abs(hashtext(slug) % 3600)) AS at,
                              abs(hashtext(slug || back) % 9000000) AS tokens) event
         ORDER BY t.id, at;
         SELECT fold_batches(id, 0, 1) FROM platform;
         INSERT INTO traffic_minutes
         SELECT tenant_id, date_trunc('minute', occurred_at), provider, lane, 1, input, queue_ms, 0, queue_ms, 1, 1, 0, 0, 0, provider_ms
         FROM ledger WHERE occurred_at > now() - interval '7 days'"
    );
    world.execute(&history).await;
    world.execute("VACUUM ANALYZE").await;
}

async fn start_calls(world: &World) -> JoinSet<()> {
    let mut callers = Vec::new();
    for n in 0..CALLING_TENANTS {
        callers.push(world.key(&format!("tenant-{n}"), json!({"name": "load"})).await);
    }
    callers[0].chat("Hello").await.ok();
    let mut load = JoinSet::new();
    load.spawn(async move {
        let mut turns = interval(CALL_INTERVAL);
        for caller in callers.iter().cycle() {
            turns.tick().await;
            caller.chat("Hello").await.ok();
        }
    });
    load
}

async fn time<T>(work: impl Future<Output = T>) -> Duration {
    let began = Instant::now();
    work.await;
    began.elapsed()
}

async fn median(mut sample: impl AsyncFnMut(usize) -> Duration) -> Duration {
    let mut times = Vec::new();
    for round in 0..SAMPLES {
        times.push(sample(round).await);
    }
    times.sort();
    times[SAMPLES / 2]
}

/// Polls far more often than `eventually`, whose pause would be most of the figure.
async fn until_status(client: &Client, status: u16) {
    let began = Instant::now();
    while client.get("/v1/models").await.status != status {
        assert!(began.elapsed() < PATIENCE, "the gateway never answered {status}");
        sleep(Duration::from_millis(1)).await;
    }
}

/// Suspends and resumes one tenant in turn.
async fn policy_change(world: &World) -> Duration {
    let (operator, caller) = (world.staff("operator"), world.tenant("changing", "").await);
    median(async |round| {
        let (action, status) = [("suspend", 403), ("resume", 200)][round % 2];
        time(async {
            operator
                .post(&format!("/api/tenants/changing/{action}"), json!({"reason": "Benchmark"}))
                .await
                .ok();
            until_status(&caller, status).await;
        })
        .await
    })
    .await
}

async fn revocation(world: &World) -> Duration {
    let operator = world.staff("operator");
    median(async |round| {
        let key = world.key(&format!("tenant-{round}"), json!({"name": "revoked"})).await;
        let callers: Vec<_> = world.gateways().iter().map(|gateway| key.via(gateway)).collect();
        for caller in &callers {
            until_status(caller, 200).await;
        }
        time(async {
            operator.delete(&format!("/api/tenants/tenant-{round}/keys/{}", key.key_id)).await.ok();
            for caller in &callers {
                until_status(caller, 401).await;
            }
        })
        .await
    })
    .await
}

async fn assert_fleet_equals_ledger(world: &World, admin: &Client) {
    let ledger = "SELECT sum(charge) FROM ledger JOIN tenants t ON t.id = tenant_id
                  WHERE day >= date_trunc('month', now() AT TIME ZONE time_zone)";
    eventually("the fleet's total to equal the ledger's", async || {
        let fleet = admin.get("/api/tenants").await.ok();
        money(&fleet["totals"]["spend"]["charged"]) == world.scalar::<Decimal>(ledger).await
    })
    .await;
}

async fn measure(size: usize) -> Vec<(&'static str, Duration)> {
    let world = World::start_with(Setup { gateways: 0, ..Setup::default() }).await;
    eprintln!("Created {size} tenants in {:.1?}", time(add_tenants(&world, size)).await);
    eprintln!("Wrote their history in {:.1?}", time(add_history(&world)).await);
    tokio::join!(world.start_gateway(), world.start_gateway());
    let mut load = start_calls(&world).await;
    let staff = world.staff("support");
    let read = async |path| time(async { staff.get(path).await.ok() }).await;

    let mut figures = vec![("First fleet page after a start (one sample)", read("/api/tenants").await)];
    for (name, path) in READS {
        figures.push((name, median(async |_| read(path).await).await));
    }
    let search = async || staff.post("/api/search", json!({"text": "ant-7"})).await.ok();
    figures.push(("Search", median(async |_| time(search()).await).await));
    figures.push(("One tenant's policy change reaches the gateway", policy_change(&world).await));
    figures.push(("A revoked key is refused by two gateways", revocation(&world).await));
    assert!(load.try_join_next().is_none(), "a tenant's call failed");
    load.shutdown().await;
    assert_fleet_equals_ledger(&world, &staff).await;
    figures
}

#[tokio::main]
async fn main() {
    let [few, many] = SIZES;
    let (small, large) = (measure(few).await, measure(many).await);
    println!(
        "\nMedians of {SAMPLES}, with {HISTORY_DAYS} days of usage and a call every {CALL_INTERVAL:?}.\n"
    );
    println!("| {:<46} | {few:>5} tenants | {many:>5} tenants | Ratio |", "");
    println!("|{:-<48}|{:->15}|{:->15}|{:->7}|", "", ":", ":", ":");
    for ((name, small), (_, large)) in small.into_iter().zip(large) {
        let [small, large] = [small, large].map(|time| time.as_secs_f64() * 1000.0);
        println!("| {name:<46} | {small:>10.1} ms | {large:>10.1} ms | {:>5.1} |", large / small);
    }
}
