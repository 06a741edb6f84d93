//! Budgets, rates and concurrency hold however calls and gateways race.

use bulkhead_tests::*;
use chrono::{DateTime, Utc};

use crate::dimes::{self, balanced, call, in_background, race, until_waiting};

#[tokio::test]
async fn fifty_racing_calls_spend_a_budget_of_ten_exactly() {
    for gateways in [1, 2] {
        let world = dimes::world(Setup { gateways, ..Setup::default() }).await;
        world.sim.set(Behaviour { first_token: Duration::from_millis(100), ..Behaviour::default() });
        let acme = world.tenant("acme", r#"limits = { monthly_budget = "1.00" }"#).await;
        assert_eq!(race(&world, &acme, 50).await, 10);
        assert_eq!(world.sim.counts().received, 10);
        assert_eq!(balanced(&world, "acme").await, dec("1.00"));

        let refused = call(&acme).await;
        assert_eq!((refused.header("x-should-retry"), refused.header("retry-after")), ("false", ""));
        assert_eq!(refused.expect(429)["error"]["type"], "insufficient_quota");
    }
}

#[tokio::test]
async fn rates_and_concurrency_hold_across_two_gateways() {
    let world = dimes::world(Setup { gateways: 2, ..Setup::default() }).await;
    world.sim.set(Behaviour { first_token: Duration::from_millis(30), ..Behaviour::default() });
    for concurrency in [1, 3] {
        let app = world
            .tenant(&format!("narrow-{concurrency}"), &format!("limits = {{ concurrency = {concurrency} }}"))
            .await;
        assert_eq!(race(&world, &app, 20).await, 20, "a call blocked only by other calls waits");
        assert!(world.sim.counts().peak <= concurrency);
    }

    let paced = world.tenant("paced", "limits = { rpm = 7 }").await;
    assert_eq!(race(&world, &paced, 30).await, 7);
    let refused = call(&paced).await;
    assert!((1..=61).contains(&refused.header("retry-after").parse::<u32>().unwrap()));
    assert_eq!(
        (refused.header("x-ratelimit-limit-requests"), refused.header("x-ratelimit-remaining-requests")),
        ("7", "0")
    );

    world.sim.set(Behaviour { input_tokens: Some(90), ..Behaviour::default() });
    let wordy = world.tenant("wordy", "limits = { tpm = 300, tokens_per_request = 200 }").await;
    assert_eq!(
        wordy.chat_with(json!({"max_tokens": 250})).await.expect(400)["error"]["code"],
        "too_many_tokens"
    );
    for status in [200, 200, 200, 429] {
        call(&wordy).await.expect(status);
    }
}

#[tokio::test]
async fn a_budget_resets_at_the_tenants_own_midnight() {
    let world = dimes::world(Setup { gateways: 0, ..Setup::default() }).await;
    let gateway_at = async |instant: &str, shift: i64| {
        let offset = (instant.parse::<DateTime<Utc>>().unwrap() - Utc::now()).num_seconds() + shift;
        world.start_gateway_with(&[&format!("--clock-offset-seconds={offset}")]).await
    };
    world.start_gateway().await;
    for (slug, zone, limit, midnight) in [
        ("tokyo", "Asia/Tokyo", "monthly_budget", "2057-07-31T15:00:00Z"),
        ("february", "Asia/Tokyo", "monthly_budget", "2056-02-29T15:00:00Z"),
        ("spring", "Europe/Berlin", "daily_budget", "2057-03-25T22:00:00Z"),
        ("autumn", "Europe/Berlin", "daily_budget", "2057-10-28T23:00:00Z"),
    ] {
        let app =
            world.tenant(slug, &format!("time_zone = \"{zone}\"\nlimits = {{ {limit} = \"0.10\" }}")).await;
        let before = app.via(&gateway_at(midnight, -120).await);
        call(&before).await.ok();
        assert_eq!(call(&before).await.expect(429)["error"]["limit"]["resets_at"], midnight);
        call(&app.via(&gateway_at(midnight, 1).await)).await.ok();
    }
}

#[tokio::test]
async fn a_spent_budget_closes_every_route_to_a_provider() {
    let world = World::start().await;
    world.apply(crate::faults::CATALOG).await;
    let broke = world.tenant("broke", r#"limits = { monthly_budget = "0" }"#).await;
    let requests = crate::faults::requests();
    assert_eq!(
        requests.len(),
        bulkhead_domain::usage::Endpoint::ALL.len(),
        "a new endpoint needs a request here"
    );
    for (path, body) in requests {
        assert_eq!(broke.post(path, body).await.expect(429)["error"]["code"], "insufficient_quota", "{path}");
    }
    assert_eq!(world.sim.counts().received, 0);
}

#[tokio::test]
async fn a_refusal_names_the_level_that_has_no_room_and_uses_up_nothing() {
    let world = dimes::world(Setup::default()).await;
    let settings =
        "limits = { rpm = 3 }\n[[tenant.project]]\nname = \"bot\"\nlimits = { monthly_budget = \"0.15\" }";
    let acme = world.tenant("acme", settings).await;
    let bot = world.key("acme", json!({"name": "bot", "project": "bot"})).await;
    call(&bot).await.ok();
    for _ in 0..5 {
        let refused = call(&bot).await;
        let id = refused.header("x-request-id").to_owned();
        let error = refused.expect(429)["error"].clone();
        let named =
            ["level", "owner", "kind", "limit", "used", "held"].map(|field| error["limit"][field].clone());
        assert_eq!(named, ["project", "bot", "monthly_budget", "0.15", "0.10", "0.00"]);
        assert!(error["limit"]["resets_at"].is_string() && error["request_id"] == id);
    }
    assert_eq!(race(&world, &acme, 3).await, 2);
}

#[tokio::test]
async fn only_a_critical_project_spends_the_plans_grace() {
    let world = dimes::world(Setup::default()).await;
    world.apply("[[plan]]\nname = \"gold\"\ngrace = \"0.20\"\nlimits = { monthly_budget = \"0.30\" }").await;
    let acme =
        world.tenant("acme", "plan = \"gold\"\n[[tenant.project]]\nname = \"pager\"\ncritical = true").await;
    let pager = world.key("acme", json!({"name": "pager", "project": "pager"})).await;
    assert_eq!((race(&world, &acme, 9).await, race(&world, &pager, 9).await), (3, 2));

    let beta =
        world.tenant("beta", "plan = \"gold\"\n[[tenant.project]]\nname = \"pager\"\ncritical = true").await;
    let pager = world.key("beta", json!({"name": "pager", "project": "pager"})).await;
    assert_eq!(
        (race(&world, &beta, 1).await, race(&world, &pager, 2).await, race(&world, &beta, 9).await),
        (1, 2, 0)
    );
}

#[tokio::test]
async fn a_run_has_steps_and_tools_that_a_handoff_cannot_widen() {
    let world = World::start().await;
    let acme = world.tenant("acme", "limits = { run_steps = 2 }").await;
    let run = acme.with_header("x-bulkhead-run-id", "run-1");
    let offering = |tool| json!({"tools": [{"type": "function", "function": {"name": tool}}]});
    run.with_header("x-bulkhead-run-tools", "search").chat_with(offering("search")).await.ok();
    run.with_header("x-bulkhead-run-tools", "search,pay").chat_with(offering("pay")).await.expect(403);
    run.chat("the refusal took no step").await.ok();
    assert_eq!(run.chat("a third").await.expect(429)["error"]["code"], "run_limit_exceeded");
    acme.with_header("x-bulkhead-run-id", "run-2").chat_with(offering("pay")).await.ok();

    let slow =
        world.tenant("slow", "limits = { run_seconds = 1 }").await.with_header("x-bulkhead-run-id", "run-1");
    eventually("the run to pass its deadline", async || {
        slow.chat("again").await.json["error"]["limit"]["kind"] == "run_seconds"
    })
    .await;
}

#[tokio::test]
async fn a_queue_has_a_length_and_a_call_a_deadline() {
    let world = World::start().await;
    let acme = world.tenant("acme", "limits = { concurrency = 1, queue = 2 }").await;
    world.sim.pause();
    let mut calls = vec![in_background(&acme, json!({}))];
    eventually("the first call to start", async || world.sim.counts().running == 1).await;
    let late = acme.with_header("x-bulkhead-deadline-ms", "50").chat("hurry").await.expect(429);
    assert!(late["error"]["message"].as_str().unwrap().contains("concurrent calls"), "{late}");
    calls.extend([(); 2].map(|()| in_background(&acme, json!({}))));
    until_waiting(&world, "acme", 2).await;
    assert_eq!(acme.chat("one too many").await.expect(429)["error"]["code"], "queue_full");
    world.sim.resume();
    for call in calls {
        call.await.unwrap().ok();
    }
}

#[tokio::test]
async fn without_its_database_a_gateway_calls_no_provider_and_then_recovers() {
    let world = dimes::world(Setup::default()).await;
    let acme = world.tenant("acme", r#"limits = { monthly_budget = "1.00" }"#).await;
    world.stop_database().await;
    call(&acme).await.expect(503);
    assert_eq!(world.sim.counts().received, 0);
    world.start_database().await;
    eventually("the gateway to recover", async || call(&acme).await.status == 200).await;
}

/// Whatever mix of sizes, faults and departures, on two gateways.
#[tokio::test(flavor = "multi_thread")]
async fn holds_leases_and_the_ledger_always_balance() {
    const OVERDRAWN: &str =
        "SELECT count(*) FROM tenants t WHERE (limits ->> 'monthly_budget')::numeric < greatest(
        (SELECT sum(amount) FROM leases WHERE scope_id = t.id AND kind = 'monthly_budget'),
        (SELECT sum(charge) FROM ledger WHERE tenant_id = t.id))";
    let world = dimes::world(Setup { gateways: 2, ..Setup::default() }).await;
    for seed in 0..if is_long_run() { 40 } else { 3 } {
        let (mut random, slug) = (fastrand::Rng::with_seed(seed), format!("seed-{seed}"));
        let budget = Decimal::new(random.i64(50..250), 2);
        let app = world
            .tenant(
                &slug,
                &format!("limits = {{ monthly_budget = \"{budget}\", concurrency = {} }}", random.u32(2..9)),
            )
            .await;
        let mut calls = Vec::new();
        for _ in 0..60 {
            let fault = random
                .choice([
                    None,
                    None,
                    None,
                    Some(Fault::Status(400)),
                    Some(Fault::CutAfter(2)),
                    Some(Fault::NoUsage),
                ])
                .unwrap();
            let first_token = Duration::from_millis(random.u64(0..30));
            world.sim.script(Behaviour {
                output_tokens: random.u32(1..11),
                first_token,
                fault,
                ..Behaviour::default()
            });
            let body = json!({"model": "dime", "max_tokens": random.u32(1..11), "stream": random.bool()});
            calls.push(in_background(&app.via(&world.gateways()[random.usize(..2)]), body));
            assert_eq!(world.scalar::<i64>(OVERDRAWN).await, 0, "seed {seed}");
            if random.u8(..8) == 0 {
                calls.swap_remove(random.usize(..calls.len())).abort();
            }
        }
        while calls.iter().any(|call| !call.is_finished()) {
            assert_eq!(world.scalar::<i64>(OVERDRAWN).await, 0, "seed {seed}");
        }
        // Spending what is left shows that no hold or lease has leaked.
        eventually("the budget to run out", async || {
            app.chat_with(json!({"model": "dime", "max_tokens": 1})).await.status == 429
        })
        .await;
        assert_eq!(balanced(&world, &slug).await, budget, "seed {seed}");
    }
}

#[tokio::test]
async fn a_plan_decides_the_models_features_tools_and_regions() {
    let world = dimes::world(Setup::default()).await;
    let plan = async |entitlements| {
        world.apply(&format!("[[plan]]\nname = 'basic'\nentitlements = {{ {entitlements} }}")).await
    };
    plan("models = ['small'], features = ['chat', 'tools'], tools = ['search']").await;
    let acme = world.tenant("acme", "plan = 'basic'").await;
    let offering = |tool| json!({"tools": [{"type": "function", "function": {"name": tool}}]});
    let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}});
    acme.chat_with(offering("search")).await.ok();
    acme.chat_with(offering("pay")).await.expect(403);
    acme.chat_with(json!({"messages": [{"role": "user", "content": [image]}]})).await.expect(403);
    acme.post("/v1/responses", json!({"model": "small", "input": "Hello"})).await.expect(403);
    acme.upload("notes.txt", "notes").await.expect(403);
    call(&acme).await.expect(404);
    assert!(!acme.get("/v1/models").await.text.contains("dime"));

    plan("regions = ['eu']").await;
    acme.chat("the provider has no region").await.expect(403);
    plan("").await;
    call(&acme).await.ok();
    assert_eq!(world.scalar::<i64>("SELECT count(DISTINCT policy_version) FROM ledger").await, 2);
}
