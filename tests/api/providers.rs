//! What reaches a provider, and what happens when one fails.

use bulkhead_tests::*;

#[tokio::test]
async fn a_call_fails_over_under_one_hold_and_stays_in_its_tenants_region() {
    let (world, azure) = (World::start().await, Simulator::start().await.unwrap());
    let catalog = format!(
        r#"[[provider]]
        name = "azure"
        kind = "azure"
        base_url = "{}"
        api_version = "2024-10-21"
        api_key_env = "SIM_KEY"
        region = "eu"
        [[model]]
        name = "both"
        provider = "sim"
        fallbacks = [{{ provider = "azure", upstream_model = "my-deployment" }}]
        max_output_tokens = 99
        price = {{ input = "1", output = "1" }}"#,
        azure.base_url().trim_end_matches("/v1"),
    );
    world.apply(&catalog).await;
    let acme = world.tenant("acme", "limits = { rpm = 3, concurrency = 1 }").await;
    for fault in [
        Fault::Status(500),
        Fault::Redirect(format!("{}/elsewhere/chat/completions", azure.base_url())),
        Fault::Garbage,
    ] {
        world.sim.script(Behaviour::fault(fault));
        assert_eq!(
            acme.chat_stream(json!({"model": "both"})).await.rest().await.last().unwrap().data,
            "[DONE]"
        );
    }
    assert_eq!(
        world
            .scalar::<i64>(
                "SELECT count(*) FROM ledger WHERE provider = 'azure' AND jsonb_array_length(attempts) = 2"
            )
            .await,
        3
    );
    for request in azure.requests() {
        assert_eq!(request.path, "/openai/deployments/my-deployment/chat/completions?api-version=2024-10-21");
        assert_eq!(
            (request.headers["api-key"].as_bytes(), &request.body["max_completion_tokens"]),
            (&b"sim-secret"[..], &json!(99))
        );
    }

    let european = world.tenant("european", "region = \"eu\"").await;
    european.chat_with(json!({"model": "both"})).await.ok();
    european.chat("only sim serves this model").await.expect(403);
    assert_eq!(world.sim.counts().received, 3);
    world.sim.script(Behaviour::fault(Fault::Status(503)));
    world.tenant("beta", "").await.chat("tried again at the same provider").await.ok();
}

#[tokio::test]
async fn a_provider_gets_a_salted_call_and_none_of_the_callers_headers() {
    let world = World::start().await;
    world.apply(crate::faults::CATALOG).await;
    let hosted =
        "[[provider]]\nname = \"hosted\"\nkind = \"openai\"\ndialect = \"openai\"\nbase_url = \"{sim}\"\n";
    world.apply(&format!("{hosted}[[model]]\nname = \"gpt\"\nprovider = \"hosted\"\nmax_output_tokens = 9\nprice = {{ input = \"1\", output = \"1\" }}")).await;
    let turns = json!([{"role": "user", "content": "long ".repeat(1000)}]);
    let tools = json!([{"type": "function", "function": {"name": "f", "description": "Finds."}}]);
    for slug in ["acme", "beta"] {
        let app = world.tenant(slug, "").await.with_header("openai-organization", "org-theirs");
        app.chat_with(json!({"cache_salt": "same", "store": true})).await.ok();
        app.chat_with(json!({"model": "gpt", "messages": turns, "tools": tools})).await.ok();
        app.post("/v1/messages", json!({"model": "sonnet", "max_tokens": 5, "messages": turns, "cache_control": {"type": "ephemeral"}})).await.ok();
        assert!(
            world.sim.requests().iter().all(|request| !format!("{:?}", request.headers).contains(&app.token))
        );
    }
    let requests = world.sim.requests();
    for (index, salted) in
        [(0, "/cache_salt"), (1, "/messages/0/content"), (1, "/tools/0/function/description"), (2, "/system")]
    {
        assert_ne!(
            requests[index].body.pointer(salted),
            requests[index + 3].body.pointer(salted),
            "{salted}"
        );
    }
    assert_eq!((&requests[0].body["store"], &requests[1].body["messages"][1]), (&json!(false), &turns[0]));
    assert!(!requests[0].headers.contains_key("openai-organization"));
}

#[tokio::test]
async fn fields_that_reach_state_at_the_provider_are_refused() {
    let world = World::start().await;
    let acme = world.tenant("acme", "").await;
    let with_part = |part| json!({"messages": [{"role": "user", "content": [part]}]});
    for body in [
        with_part(json!({"type": "file", "file": {"file_id": "file-1"}})),
        with_part(json!({"type": "image_url", "image_url": {"url": "file:///picture.png"}})),
        json!({"messages": [{"role": "assistant", "audio": {"id": "audio-1"}}]}),
        with_part(json!({"type": "image_url", "image_url": null, "uuid": "doc-1"})),
        with_part(json!({"type": "text", "text": "", "video_url": {"url": "https://example.com/a"}})),
        json!({"id_slot": 0}),
        json!({"n_predict": 9999}),
        json!({"service_tier": "priority"}),
    ] {
        acme.chat_with(body).await.expect(400);
    }
    for (field, value) in [
        ("previous_response_id", json!("resp_1")),
        ("input", json!([{"id": "msg_1"}])),
        ("input", json!([{"type": "item_reference", "id": "msg_1"}])),
        ("tools", json!([{"type": "file_search", "vector_store_ids": ["vs_1"]}])),
    ] {
        let mut body = json!({"model": "small", "input": "Hello"});
        body[field] = value;
        assert_eq!(acme.post("/v1/responses", body).await.expect(400)["error"]["param"], field);
    }
    assert_eq!(world.sim.counts().received, 0);
    let call = json!({"type": "function_call", "id": "fc_1", "call_id": "c", "name": "f", "arguments": "{}"});
    let replay = json!([{"type": "reasoning", "id": "rs_1"}, call, {"type": "function_call_output", "call_id": "c", "output": "4"}]);
    acme.post("/v1/responses", json!({"model": "small", "input": replay})).await.ok();
    let sent = world.sim.requests()[0].body["input"].to_string();
    assert!(
        !sent.contains("rs_1") && !sent.contains("fc_1") && sent.contains("function_call_output"),
        "{sent}"
    );
    let own = json!({"name": "open", "parameters": {"type": "object", "properties": {"file_id": {"type": "string"}}}});
    acme.chat_with(json!({"tools": [{"type": "function", "function": own}]})).await.ok();
}

#[tokio::test]
async fn a_stream_has_usage_only_when_asked_and_sizes_have_limits() {
    let world = World::start().await;
    let acme = world.tenant("acme", "").await;
    for asked in [false, true] {
        let events = acme.chat_stream(json!({"stream_options": {"include_usage": asked}})).await.rest().await;
        assert_eq!(events.iter().any(|event| event.json.get("usage").is_some()), asked);
    }
    assert_eq!(
        world.scalar::<i64>("SELECT count(*) FROM ledger WHERE NOT estimated AND output = 12").await,
        2
    );

    acme.with_header("x-padding", &"x".repeat(40_000)).chat("hello").await.expect(431);
    Reply::of(acme.request(Method::POST, "/v1/chat/completions").body(vec![b' '; 40 << 20]))
        .await
        .expect(413);
    let nested = format!(r#"{{"model": "small", "messages": {}{}}}"#, "[".repeat(5000), "]".repeat(5000));
    Reply::of(acme.request(Method::POST, "/v1/chat/completions").body(nested)).await.expect(400);
    world.sim.set(Behaviour::fault(Fault::Endless));
    assert!(acme.chat_with(json!({"stream": true})).await.text.contains("too large"));
}
