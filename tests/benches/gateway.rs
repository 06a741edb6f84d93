//! What the gateway adds to a call, with keys, limits, fair queueing and durable metering on.
//!
//! Each load goes straight to the simulated provider, then through the gateway with its tenants in rotation.

use std::sync::Arc;
use std::time::Instant;

use bulkhead_tests::*;
use tokio::task::JoinSet;

const TENANTS: usize = 50;
const RUN: Duration = Duration::from_secs(3);
const LIMITS: &str =
    r#"limits = { monthly_budget = "100000", rpm = 1000000, tpm = 4000000000, concurrency = 64 }"#;

/// Every call's duration, sorted.
async fn load(clients: &[Client], path: &'static str, body: &Value, connections: usize) -> Vec<Duration> {
    let (clients, body, end) = (Arc::new(clients.to_vec()), body.to_string(), Instant::now() + RUN);
    let mut workers = JoinSet::new();
    for worker in 0..connections {
        let (clients, body) = (clients.clone(), body.clone());
        workers.spawn(async move {
            let mut durations = Vec::new();
            for client in clients.iter().cycle().skip(worker).take_while(|_| Instant::now() < end) {
                let began = Instant::now();
                let request = client.request(Method::POST, path).header("content-type", "application/json");
                request
                    .body(body.clone())
                    .send()
                    .await
                    .unwrap()
                    .error_for_status()
                    .unwrap()
                    .bytes()
                    .await
                    .unwrap();
                durations.push(began.elapsed());
            }
            durations
        });
    }
    let mut durations = workers.join_all().await.concat();
    durations.sort();
    durations
}

#[tokio::main]
async fn main() {
    let world = World::start().await;
    world
        .apply("[[model]]\nname = 'embed'\nprovider = 'sim'\ndimensions = 384\nprice = { input = '0.1' }")
        .await;
    let mut tenants = Vec::new();
    for index in 0..TENANTS {
        let tenant = world.tenant(&format!("tenant-{index}"), LIMITS).await;
        // Sharing one client makes the tenants share its connections too.
        tenants
            .push(tenants.first().map_or(tenant.clone(), |first: &Client| first.with_token(&tenant.token)));
    }
    let direct = [Client::new(world.sim.url(), "")];
    let chat = |bytes: usize, stream: bool| json!({"model": "small", "stream": stream, "messages": [{"role": "user", "content": "word ".repeat(bytes / 5)}]});

    println!(
        "| Call | Connections | Direct p50 | Gateway p50 | Direct calls/s | Gateway calls/s | Ratio |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    let mut answers = 0;
    for (name, path, body) in [
        ("Chat, 1 KB", "/v1/chat/completions", chat(1_000, false)),
        ("Chat, 1 KB, streamed", "/v1/chat/completions", chat(1_000, true)),
        ("Chat, 100 KB", "/v1/chat/completions", chat(100_000, false)),
        ("Responses, 1 KB", "/v1/responses", json!({"model": "small", "input": "word ".repeat(200)})),
        ("Embeddings, 1 KB", "/v1/embeddings", json!({"model": "embed", "input": "word ".repeat(200)})),
    ] {
        for connections in [1, 32] {
            let runs = [
                load(&direct, path, &body, connections).await,
                load(&tenants, path, &body, connections).await,
            ];
            answers += runs[1].len() as i64;
            let [direct_ms, gateway_ms] =
                runs.each_ref().map(|run| run[run.len() / 2].as_secs_f64() * 1000.0);
            let [direct, gateway] = runs.each_ref().map(|run| run.len() as f64 / RUN.as_secs_f64());
            println!(
                "| {name} | {connections} | {direct_ms:.2} ms | {gateway_ms:.2} ms | {direct:.0} | {gateway:.0} | {:.2} |",
                gateway / direct
            );
        }
    }
    assert_eq!(world.scalar::<i64>("SELECT count(*) FROM ledger WHERE outcome = 'ok'").await, answers);
    println!("\nThe ledger has one event for each of the {answers} answers.");
}
