//! `/v1/batches`: many calls from one file, run in the background through the same admission and metering.

use std::collections::{BTreeMap, BTreeSet};

use bulkhead_tests::*;
use reqwest::multipart::{Form, Part};

use crate::files::send_form;
use crate::homes::{count, execute, open_home};

const CHAT: &str = "/v1/chat/completions";
/// How many lines of one batch are sent at once.
const IN_FLIGHT: usize = 8;

fn line(id: &str, model: &str) -> String {
    let body = json!({"model": model, "max_tokens": 5, "messages": [{"role": "user", "content": format!("canary {id}")}]});
    format!("{}\n", json!({"custom_id": id, "method": "POST", "url": CHAT, "body": body}))
}

fn lines(count: usize) -> String {
    (0..count).map(|n| line(&n.to_string(), "small")).collect()
}

async fn try_submit(app: &Client, input: String) -> Reply {
    let file = send_form(
        app,
        Form::new().text("purpose", "batch").part("file", Part::text(input).file_name("in.jsonl")),
    )
    .await
    .ok();
    let metadata = json!({"team": "canary"});
    app.post("/v1/batches", json!({"input_file_id": file["id"], "endpoint": CHAT, "completion_window": "24h", "metadata": metadata})).await
}

async fn submit(app: &Client, input: String) -> String {
    format!("/v1/batches/{}", try_submit(app, input).await.ok()["id"].as_str().unwrap())
}

async fn ended(app: &Client, path: &str, status: &str) -> Value {
    let batch = eventually_some("the batch to end", async || {
        let batch = app.get(path).await.ok();
        ["completed", "failed", "expired", "cancelled"]
            .iter()
            .any(|end| batch["status"] == *end)
            .then_some(batch)
    })
    .await;
    assert!(batch["status"] == status && batch[format!("{status}_at")].is_i64(), "{batch}");
    batch
}

/// A result file's entries by `custom_id`.
async fn entries(app: &Client, file: &Value) -> BTreeMap<String, Value> {
    let text = app.get(&format!("/v1/files/{}/content", file.as_str().unwrap())).await.text;
    let parsed = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let entries: BTreeMap<_, _> =
        parsed.map(|entry| (entry["custom_id"].as_str().unwrap().to_owned(), entry)).collect();
    assert_eq!(entries.len(), text.lines().count(), "a request has two entries");
    entries
}

async fn until_received(world: &World, calls: usize) {
    eventually("calls to reach the provider", async || world.sim.requests().len() == calls).await;
}

#[tokio::test]
async fn each_line_is_metered_in_the_batch_lane_and_a_bad_one_fails_alone() {
    let world = World::start_with(Setup { gateways: 2, ..Setup::default() }).await;
    let (app, neighbour) = (world.tenant("acme", "").await, world.tenant("globex", "").await);
    let path =
        submit(&app, format!("\u{feff}{}\r\n{}", lines(20), line("odd", "no-such-model").trim_end())).await;
    let batch = ended(&app, &path, "completed").await;
    assert_eq!(batch["request_counts"], json!({"total": 21, "completed": 20, "failed": 1}));
    assert_eq!(batch["metadata"], json!({"team": "canary"}));

    let output = entries(&app, &batch["output_file_id"]).await;
    assert!(output.values().all(|entry| entry["response"]["body"]["usage"]["completion_tokens"] == 5));
    let answered: BTreeSet<_> =
        output.values().map(|entry| entry["response"]["request_id"].as_str().unwrap().to_owned()).collect();
    let charged: Vec<String> = world
        .scalar("SELECT array_agg(id::text ORDER BY id) FROM ledger WHERE lane = 'batch' AND charge > 0")
        .await;
    assert_eq!((Vec::from_iter(answered), world.sim.requests().len()), (charged, 20));
    assert_eq!(entries(&app, &batch["error_file_id"]).await["odd"]["response"]["status_code"], 404);

    assert_eq!(app.get("/v1/batches").await.ok()["data"], json!([batch]));
    app.post(&format!("{path}/cancel"), json!({})).await.expect(409);
    neighbour.get(&path).await.expect(404);
    neighbour.post(&format!("{path}/cancel"), json!({})).await.expect(404);
    assert_eq!(neighbour.get("/v1/batches").await.ok()["data"], json!([]));
    let theft =
        json!({"input_file_id": batch["input_file_id"], "endpoint": CHAT, "completion_window": "24h"});
    neighbour.post("/v1/batches", theft).await.expect(404);
}

#[tokio::test]
async fn a_malformed_input_names_its_lines_and_sends_nothing() {
    let world = World::start().await;
    let app = world.tenant("acme", "").await;
    let input =
        [lines(2), "{oops\n".into(), line("0", "small"), line("x", "small").replace(CHAT, "/v1/embeddings")]
            .concat();
    let batch = ended(&app, &submit(&app, input).await, "failed").await;
    let faults: Vec<_> = batch["errors"]["data"]
        .as_array()
        .unwrap()
        .iter()
        .map(|fault| json!([fault["line"], fault["code"]]))
        .collect();
    assert_eq!(
        json!(faults),
        json!([[3, "invalid_json_line"], [4, "duplicate_custom_id"], [5, "mismatched_endpoint"]])
    );
    for (input, code) in [(String::new(), "empty_file"), ("x".repeat(9 << 20), "line_too_large")] {
        assert_eq!(
            ended(&app, &submit(&app, input).await, "failed").await["errors"]["data"][0]["code"],
            code
        );
    }
    let other_purpose = app.upload("in.jsonl", lines(1)).await.ok();
    for (file, endpoint, window) in [
        (&other_purpose["id"], CHAT, "24h"),
        (&batch["input_file_id"], "/v1/files", "24h"),
        (&batch["input_file_id"], CHAT, "1h"),
    ] {
        app.post(
            "/v1/batches",
            json!({"input_file_id": file, "endpoint": endpoint, "completion_window": window}),
        )
        .await
        .expect(400);
    }
    assert_eq!(
        (world.sim.requests().len(), count(&mut open_home(&world, "acme").await, "batch_lines").await),
        (0, 0)
    );
}

#[tokio::test]
async fn cancelling_or_expiry_keeps_the_answers_so_far_and_frees_the_limit() {
    let world = World::start().await;
    let app = world.tenant("acme", "limits = { batch_jobs = 1 }").await;
    let mut home = open_home(&world, "acme").await;
    for (round, status) in [(1, "cancelled"), (2, "expired")] {
        world.sim.pause();
        let path = submit(&app, lines(20)).await;
        until_received(&world, round * IN_FLIGHT).await;
        assert!(
            try_submit(&app, lines(1)).await.expect(429)["error"]["message"]
                .as_str()
                .unwrap()
                .contains("open batch jobs")
        );
        let readable = "batch_lines, batches WHERE position('canary' IN content || metadata) > 0";
        assert_eq!((count(&mut home, "batch_lines").await, count(&mut home, readable).await), (20, 0));
        match status {
            "cancelled" => {
                assert_eq!(app.post(&format!("{path}/cancel"), json!({})).await.ok()["status"], "cancelling")
            }
            _ => execute(&mut home, "UPDATE batches SET expires_at = now()").await,
        }
        world.sim.resume();

        let batch = ended(&app, &path, status).await;
        assert_eq!(entries(&app, &batch["output_file_id"]).await.len(), IN_FLIGHT);
        let unsent = entries(&app, &batch["error_file_id"]).await;
        assert_eq!(
            unsent.values().filter(|entry| entry["error"]["code"] == format!("batch_{status}")).count(),
            20 - IN_FLIGHT
        );
        eventually("the job to leave the queue", async || {
            world.scalar::<i64>("SELECT count(*) FROM batch_jobs").await == 0
        })
        .await;
    }
    assert_eq!(world.sim.requests().len(), 2 * IN_FLIGHT);
}

#[tokio::test]
async fn a_spent_budget_or_a_revoked_key_keeps_lines_from_the_provider() {
    let world = World::start().await;
    let broke = world.tenant("broke", r#"limits = { monthly_budget = "0" }"#).await;
    let batch = ended(&broke, &submit(&broke, lines(3)).await, "completed").await;
    assert_eq!((&batch["request_counts"]["failed"], world.sim.requests().len()), (&json!(3), 0));

    let app = world.tenant("acme", "").await;
    let leaked = world.key("acme", json!({"name": "leaked"})).await;
    world.sim.pause();
    let path = submit(&leaked, lines(20)).await;
    until_received(&world, IN_FLIGHT).await;
    world.staff("operator").delete(&format!("/api/tenants/acme/keys/{}", leaked.key_id)).await.ok();
    world.synced().await;
    world.sim.resume();
    let refused = entries(&app, &ended(&app, &path, "completed").await["error_file_id"]).await;
    assert_eq!(
        (&refused["19"]["response"]["status_code"], world.sim.requests().len()),
        (&json!(401), IN_FLIGHT)
    );
}

#[tokio::test]
async fn a_batch_outlives_a_killed_gateway_and_a_move_with_no_line_sent_twice() {
    let world = World::start().await;
    let (app, operator) = (world.tenant("acme", "").await, world.staff("operator"));
    world.sim.pause();
    let path = submit(&app, lines(30)).await;
    until_received(&world, IN_FLIGHT).await;
    world.sim.release(5);
    until_received(&world, IN_FLIGHT + 5).await;
    world.gateway().kill().await;
    world.sim.resume();

    operator.post("/api/tenants/acme/migrations", json!({"to": "bridge", "reason": "Growth"})).await.ok();
    eventually("the move", async || {
        operator.get("/api/migrations?state=done").await.ok()["items"] != json!([])
    })
    .await;
    world.gateway().restart().await;
    let batch = ended(&app, &path, "completed").await;
    assert_eq!(entries(&app, &batch["output_file_id"]).await.len(), 30 - IN_FLIGHT);
    let lost = entries(&app, &batch["error_file_id"]).await;
    assert_eq!(
        lost.values().filter(|entry| entry["error"]["code"] == "request_interrupted").count(),
        IN_FLIGHT
    );
    let sent: Vec<_> =
        world.sim.requests().iter().map(|request| request.body["messages"].to_string()).collect();
    assert_eq!((sent.len(), BTreeSet::from_iter(&sent).len()), (30, 30));
    assert_eq!(world.scalar::<i64>("SELECT count(*) FROM ledger WHERE outcome = 'ok'").await, 22);
}
