//! The books balance whatever a provider does and whatever a client sends. `make test-long` runs far more of both.

use bulkhead_tests::*;
use fastrand::Rng;

pub const CATALOG: &str = r#"
    [[provider]]
    name = "sim"
    kind = "openai"
    base_url = "{sim}"
    timeout_seconds = 2

    [[provider]]
    name = "claude"
    kind = "anthropic"
    base_url = "{sim}"
    timeout_seconds = 2

    [[model]]
    name = "sonnet"
    provider = "claude"
    max_output_tokens = 4096
    price = { input = "3", output = "15" }

    [[model]]
    name = "embed"
    provider = "sim"
    dimensions = 8
    price = { input = "0.1" }
"#;

/// A valid request to each endpoint, with as many of its fields as a mutation can find.
pub fn requests() -> [(&'static str, Value); 4] {
    let schema = json!({"type": "object", "properties": {"city": {"type": "string"}}});
    let turns = json!([{"role": "user", "content": [{"type": "text", "text": "Hello"}]}]);
    let chat = json!({
        "model": "small", "messages": turns, "max_tokens": 20, "n": 1, "user": "someone",
        "tools": [{"type": "function", "function": {"name": "weather", "parameters": schema}}], "tool_choice": "none",
    });
    let responses = json!({"model": "small", "input": [{"role": "user", "content": "Hello"}], "max_output_tokens": 20, "store": false});
    let messages = json!({"model": "sonnet", "messages": turns, "max_tokens": 20, "system": "Be brief.", "metadata": {"user_id": "someone"}});
    let embeddings = json!({"model": "embed", "input": ["one", "two"], "dimensions": 8});
    [
        ("/v1/chat/completions", chat),
        ("/v1/responses", responses),
        ("/v1/messages", messages),
        ("/v1/embeddings", embeddings),
    ]
}

async fn start() -> (World, Client) {
    let world = World::start().await;
    world.apply(CATALOG).await;
    // With one slot, a call that failed to give it back would block all that follow.
    let acme = world.tenant("acme", r#"limits = { concurrency = 1, monthly_budget = "1000" }"#).await;
    (world, acme)
}

async fn assert_books_balance(world: &World, acme: &Client) {
    world.sim.set(Behaviour::default());
    acme.chat("Still there?").await.ok();
    eventually("nothing to be held, and the console to equal the ledger", async || {
        let (spend, ledger) =
            (world.spend("acme").await, world.scalar::<Decimal>("SELECT sum(charge) FROM ledger").await);
        money(&spend["held"]).is_zero() && money(&spend["charged"]) == ledger
    })
    .await;
    eventually("every provider call to have ended", async || world.sim.counts().running == 0).await;
    assert!(!world.logs().contains("panicked"));
}

#[tokio::test]
async fn every_provider_fault_leaves_one_event_and_no_hold() {
    let (world, acme) = start().await;
    let quick =
        [Fault::Status(500), Fault::CutAfter(3), Fault::ErrorAfter(3), Fault::Garbage, Fault::NoUsage];
    let statuses = [400, 401, 404, 429, 503, 529].map(Fault::Status);
    let slow = [
        Fault::Stall,
        Fault::StallAfter(0),
        Fault::StallAfter(3),
        Fault::CutAfter(0),
        Fault::ErrorAfter(0),
        Fault::Endless,
    ];
    let faults = if is_long_run() { [&quick[..], &statuses, &slow].concat() } else { quick.to_vec() };
    let mut calls = 0;
    for fault in faults {
        world.sim.set(Behaviour::fault(fault.clone()));
        for ((path, mut body), streamed) in requests()
            .into_iter()
            .map(|request| (request, false))
            .chain(requests().into_iter().take(3).map(|request| (request, true)))
        {
            if streamed {
                body["stream"] = true.into();
            }
            let reply = acme.post(path, body).await;
            let case = format!("{fault:?} at {path}, streamed: {streamed}");
            calls += 1;
            eventually(&case, async || {
                world.scalar::<i64>("SELECT count(*) FROM ledger WHERE kind = 'call'").await == calls
            })
            .await;
            let outcome: String = world
                .scalar("SELECT outcome FROM ledger WHERE kind = 'call' ORDER BY occurred_at DESC LIMIT 1")
                .await;
            assert_eq!(outcome == "ok", fault == Fault::NoUsage, "{case}: {outcome}, {}", reply.text);
        }
    }
    assert_books_balance(&world, &acme).await;
}

/// Replaces one value, anywhere in the document, with something awkward.
fn mutate(value: &mut Value, random: &mut Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && random.u8(..5) > 0 {
        return mutate(random.choice(children).unwrap(), random);
    }
    let numbers =
        [json!(0), json!(-1), json!(0.5), json!(1e308), json!(u64::MAX), json!(i64::MIN), json!(u32::MAX)];
    let texts = ["", "\0", "\r\nx: y", "é🦀", &"x".repeat(70_000)].map(Value::from);
    let shapes =
        [json!(null), json!(true), json!([]), json!([[]]), json!([null]), json!({}), json!({"type": 1})];
    *value = random.choice([&numbers[..], &texts, &shapes].concat()).unwrap();
}

#[tokio::test]
async fn mangled_requests_are_answered_or_refused_but_never_break_the_gateway() {
    let (world, acme) = start().await;
    let mut random = Rng::with_seed(7);
    for _ in 0..if is_long_run() { 20_000 } else { 300 } {
        let (path, mut body) = random.choice(requests()).unwrap();
        body["stream"] = (random.bool() && path != "/v1/embeddings").into();
        (0..random.u8(1..4)).for_each(|_| mutate(&mut body, &mut random));
        let reply = acme.post(path, body.clone()).await;
        let refused_clearly =
            (400..500).contains(&reply.status) && reply.json["error"]["message"].is_string();
        assert!(
            reply.status == 200 || refused_clearly,
            "{path} {:.600}\n{} {:.600}",
            body.to_string(),
            reply.status,
            reply.text
        );
    }
    assert_books_balance(&world, &acme).await;
}
