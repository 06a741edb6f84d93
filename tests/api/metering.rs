//! Every call is in the ledger once, at the right price, however it ends.

use bulkhead_tests::*;

use crate::dimes::{self, balanced, call, in_background, race, until_waiting};

async fn events(world: &World, count: usize) -> Vec<Value> {
    eventually_some("the events", async || {
        let all = "SELECT to_jsonb(ARRAY(SELECT to_jsonb(l) || jsonb_build_object('charge', charge::text, 'cost', cost::text)
                                         FROM ledger l ORDER BY id))";
        world.scalar::<Value>(all).await.as_array().filter(|events| events.len() == count).cloned()
    })
    .await
}

#[tokio::test]
async fn a_client_that_leaves_mid_stream_pays_an_estimate_and_stops_the_provider() {
    let world = World::start().await;
    let acme = world.tenant("acme", r#"limits = { monthly_budget = "1.00" }"#).await;
    world.sim.set(Behaviour {
        output_tokens: 500,
        fault: Some(Fault::StallAfter(50)),
        ..Behaviour::default()
    });
    let (mut stream, mut tokens) = (acme.chat_stream(json!({})).await, 0);
    while tokens < 50 {
        let event = stream.next().await.unwrap();
        tokens += usize::from(
            event.json["choices"][0]["delta"]["content"].as_str().is_some_and(|text| !text.is_empty()),
        );
    }
    drop(stream);

    let event = &events(&world, 1).await[0];
    assert_eq!((&event["outcome"], &event["estimated"]), (&json!("interrupted"), &json!(true)));
    assert!((50..=75).contains(&event["output"].as_i64().unwrap()), "{event}");
    eventually("the provider call to stop", async || world.sim.counts().running == 0).await;
    assert!(balanced(&world, "acme").await > Decimal::ZERO);
}

#[tokio::test]
async fn an_unpriced_model_is_refused_and_a_free_one_works() {
    let world = World::start().await;
    let model = |name| format!("[[model]]\nname = \"{name}\"\nprovider = \"sim\"\nmax_output_tokens = 99\n");
    world
        .apply(&format!("{}{}price = {{ input = \"0\", output = \"0\" }}", model("unpriced"), model("free")))
        .await;
    let acme = world.tenant("acme", r#"limits = { monthly_budget = "0" }"#).await;
    assert_eq!(
        acme.chat_with(json!({"model": "unpriced"})).await.expect(400)["error"]["code"],
        "model_not_priced"
    );
    assert_eq!(world.sim.counts().received, 0);
    acme.chat_with(json!({"model": "free"})).await.ok();
    assert_eq!(world.spend("acme").await["requests"], 1);
    assert!(!acme.get("/v1/models").await.text.contains("unpriced"));
}

#[tokio::test]
async fn each_protocols_token_classes_tiers_and_long_contexts_are_priced() {
    let world = World::start().await;
    let price = r#"max_output_tokens = 99
        price = { input = "1", cached_input = "0.1", cache_write = "2", cache_write_long = "4", output = "10", reasoning = "20", variants = [
            { service_tier = "priority", input = "3", output = "30" }, { above_input_tokens = 5000, input = "5", output = "50" }] }"#;
    let claude = "[[provider]]\nname = \"claude\"\nkind = \"anthropic\"\nbase_url = \"{sim}\"";
    let model = |name, provider| format!("[[model]]\nname = '{name}'\nprovider = '{provider}'\n{price}\n");
    world.apply(&format!("{claude}\n{}{}", model("gpt", "sim"), model("sonnet", "claude"))).await;
    let acme = world.tenant("acme", "").await;
    let turns = json!([{"role": "user", "content": "Hello"}]);
    let chat = ("/v1/chat/completions", json!({"model": "gpt", "messages": turns}));
    let responses = ("/v1/responses", json!({"model": "gpt", "input": "Hello"}));
    let messages = ("/v1/messages", json!({"model": "sonnet", "messages": turns, "max_tokens": 50}));
    let input = json!({"cached_tokens": 600, "cache_write_tokens": 300, "cache_write_tokens_details": {"ttl_12h_tokens": 100}});
    let output = json!({"reasoning_tokens": 30});
    let anthropic = json!({
        "input_tokens": 100, "cache_read_input_tokens": 600, "cache_creation_input_tokens": 300, "output_tokens": 50,
        "cache_creation": {"ephemeral_1h_input_tokens": 100}, "output_tokens_details": {"thinking_tokens": 30},
    });
    let of_chat = json!({"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": input, "completion_tokens_details": output});
    let of_responses = json!({"input_tokens": 1000, "output_tokens": 50, "input_tokens_details": input, "output_tokens_details": output});
    let mut count = 0;
    for ((path, body), usage, tier, charge) in [
        (&chat, of_chat, None, "0.00176"),
        (&responses, of_responses, None, "0.00176"),
        (&messages, anthropic, None, "0.00176"),
        (&chat, json!({"prompt_tokens": 100, "completion_tokens": 10}), Some("priority"), "0.0006"),
        (&chat, json!({"prompt_tokens": 6000, "completion_tokens": 10}), None, "0.0305"),
    ] {
        world.sim.set(Behaviour {
            usage: Some(usage),
            service_tier: tier.map(Into::into),
            ..Behaviour::default()
        });
        for stream in [false, true] {
            let mut body = body.clone();
            body["stream"] = stream.into();
            assert_eq!(acme.post(path, body).await.status, 200);
            count += 1;
            let event = events(&world, count).await.pop().unwrap();
            assert_eq!(
                (money(&event["charge"]), &event["estimated"]),
                (dec(charge), &json!(false)),
                "{path} {stream}: {event}"
            );
        }
    }
}

#[tokio::test]
async fn a_providers_overrun_is_charged_only_up_to_the_budget() {
    let world = dimes::world(Setup::default()).await;
    let acme = world.tenant("acme", r#"limits = { monthly_budget = "0.50" }"#).await;
    world.sim.set(Behaviour {
        usage: Some(json!({"prompt_tokens": 1, "completion_tokens": 30})),
        ..Behaviour::default()
    });
    for status in [200, 200, 429] {
        call(&acme).await.expect(status);
    }
    assert_eq!(
        (balanced(&world, "acme").await, money(&world.spend("acme").await["cost"])),
        (dec("0.50"), dec("0.30"))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn after_every_kind_of_ending_and_a_crash_nothing_stays_held() {
    let world = dimes::world(Setup::default()).await;
    let acme = world.tenant("acme", r#"limits = { monthly_budget = "20.00", concurrency = 5 }"#).await;
    let faults = [None, Some(Fault::Status(500)), Some(Fault::CutAfter(3)), Some(Fault::StallAfter(3))];
    for fault in faults {
        world.sim.set(Behaviour { fault, ..Behaviour::default() });
        let streams = (0..20).map(async |_| acme.chat_stream(json!({"model": "dime"})).await.next().await);
        futures_util::future::join_all(streams).await;
    }
    events(&world, 80).await;
    world.sim.set(Behaviour::default());
    world.sim.pause();
    let calls: Vec<_> = (0..25).map(|_| in_background(&acme, json!({"model": "dime"}))).collect();
    until_waiting(&world, "acme", 20).await;
    calls.iter().for_each(|call| call.abort());
    until_waiting(&world, "acme", 0).await;
    eventually("the running calls to be journalled", async || {
        world.scalar::<i64>("SELECT count(*) FROM open_calls").await == 5
    })
    .await;

    world.gateway().kill().await;
    world.sim.resume();
    world.gateway().restart().await;
    let lost: Vec<_> =
        events(&world, 85).await.into_iter().filter(|event| event["outcome"] == "lost").collect();
    assert!(lost.len() == 5 && lost.iter().all(|event| money(&event["charge"]).is_zero()));
    let left = (dec("20") - balanced(&world, "acme").await) / dec("0.10");
    assert_eq!(Decimal::from(race(&world, &acme, 200).await), left.floor());
}

#[tokio::test]
async fn an_answer_that_cannot_be_recorded_is_withheld_and_its_charge_reversed() {
    let world = dimes::world(Setup::default()).await;
    let acme = world.tenant("acme", "").await;
    world.execute("REVOKE INSERT ON ledger FROM bulkhead_serving").await;
    let stream = acme.chat_stream(json!({"model": "dime"})).await.rest().await;
    assert!(
        stream.len() > 5
            && stream
                .iter()
                .all(|event| event.data != "[DONE]" && event.json["choices"][0]["finish_reason"].is_null())
    );
    assert_eq!(stream.last().unwrap().json["error"]["code"], "service_unavailable");
    call(&acme).await.expect(503);
    assert_eq!(world.sim.counts().received, 1);

    world.execute("GRANT INSERT ON ledger TO bulkhead_serving").await;
    assert_eq!(events(&world, 2).await[1]["kind"], "reversal");
    assert_eq!(
        (balanced(&world, "acme").await, money(&world.spend("acme").await["cost"])),
        (dec("0"), dec("0.05"))
    );
}

#[tokio::test]
async fn a_gateway_paused_past_its_lease_records_cost_but_no_charge() {
    let world = dimes::world(Setup { gateways: 2, ..Setup::default() }).await;
    let acme = world.tenant("acme", r#"limits = { monthly_budget = "0.10" }"#).await;
    let [paused, other] = &world.gateways()[..] else { panic!("two gateways") };
    world.sim.pause();
    let slow = in_background(&acme.via(paused), json!({"model": "dime"}));
    eventually("the call to be journalled", async || {
        world.scalar::<i64>("SELECT count(*) FROM open_calls").await == 1
    })
    .await;
    paused.signal(libc::SIGSTOP);
    world.sim.resume();
    call(&acme.via(other)).await.ok();
    paused.signal(libc::SIGCONT);
    slow.await.unwrap().ok();
    assert_eq!(events(&world, 3).await[2]["kind"], "late_cost");
    assert_eq!(
        (balanced(&world, "acme").await, money(&world.spend("acme").await["cost"])),
        (dec("0.10"), dec("0.10"))
    );
}
