//! Support's desk: why was this call slow or refused?

use bulkhead_tests::*;

use crate::desk::*;

async fn page_of(world: &World, reply: &Reply) -> Value {
    let (support, path) = (world.staff("support"), format!("/api/requests/{}", reply.header("x-request-id")));
    eventually_some("the request to be on record", async || {
        Some(support.get(&path).await).filter(|page| page.status == 200)
    })
    .await
    .json
}

#[tokio::test]
async fn a_pasted_id_leads_to_an_explanation_fit_for_the_customer() {
    let world = World::start().await;
    let support = world.staff("support");
    world
        .tenant(
            "acme",
            "time_zone = 'Asia/Tokyo'\n[[tenant.project]]\nname = 'bot'\nlimits = { daily_budget = '0' }",
        )
        .await;
    let (app, bot) = (
        world.key("acme", json!({"name": "app"})).await,
        world.key("acme", json!({"name": "k", "project": "bot"})).await,
    );
    world.sim.set(Behaviour { input_tokens: Some(10), output_tokens: 20, ..Behaviour::default() });
    let (answered, refused) = (app.chat("a private prompt").await, bot.chat("a private prompt").await);

    let page = page_of(&world, &answered).await;
    assert_eq!(
        json!([page["outcome"], page["tokens"], page["charged"], page["attempts"][0]["provider"]]),
        json!(["ok", 30, "0.00005", "sim"])
    );
    assert!(app.token.starts_with(&text(&page["key_prefix"])) && page["policy_version"].is_i64());
    assert_mentions(&page["explanation"], "0.00005 USD was charged for 30 tokens.");
    assert!(!page.to_string().contains("private") && !text(&page["explanation"]).contains("sim"));
    let page = page_of(&world, &refused).await;
    assert_eq!(json!([page["outcome"], page["refusal"]["breach"]["level"]]), json!(["refused", "project"]));
    for part in [
        "The project bot has a daily budget of 0",
        "at 00:00:00 (Asia/Tokyo)",
        "Nothing was charged.",
        refused.header("x-request-id"),
    ] {
        assert_mentions(&page["explanation"], part);
    }

    let first_hit = async |pasted: &str| {
        let hit = support.post("/api/search", json!({"text": pasted})).await.ok()[0].clone();
        json!([hit["kind"], hit["tenant"]])
    };
    assert_eq!(
        first_hit(&format!("x-request-id: {}\n", answered.header("x-request-id"))).await,
        json!(["request", "acme"])
    );
    assert_eq!(first_hit(&refused.text).await, json!(["request", "acme"]));
    assert_eq!(first_hit(&bot.token[..14]).await, json!(["key", "acme"]));
    assert_eq!(first_hit(" ACM").await, json!(["tenant", "acme"]));
    assert_eq!(first_hit("bot").await, json!(["project", "acme"]));
    assert_eq!(first_hit("%").await, json!([null, null]));

    world.tenant("beta", "").await;
    let outcomes = async |query: &str| {
        column(&support.get(&format!("/api/requests?{query}")).await.ok()["items"], "outcome").join(" ")
    };
    for (query, expected) in [
        ("", "refused ok"),
        ("outcome=refused", "refused"),
        ("provider=sim", "ok"),
        ("tenant=beta", ""),
        ("lane=batch", ""),
    ] {
        assert_eq!(outcomes(query).await, expected, "{query}");
    }
    let next = text(&support.get("/api/requests?limit=1").await.ok()["next"]);
    assert_eq!(outcomes(&format!("after={next}")).await, "ok");
}

#[tokio::test]
async fn the_queues_show_who_crowds_whom_and_providers_show_whom_errors_hit() {
    let world = World::start().await;
    world.apply("[[provider]]\nname = 'sim'\nkind = 'openai'\nbase_url = '{sim}'\nmax_concurrency = 2").await;
    let (noisy, quiet) =
        (world.tenant("noisy", "limits = { concurrency = 10 }").await, world.tenant("quiet", "").await);
    let support = world.staff("support");
    world.sim.pause();
    let flood = futures_util::future::join_all((0..6).map(|_| noisy.chat("hello")));
    let single = async {
        eventually("the slots to fill", async || world.sim.counts().running == 2).await;
        quiet.chat("hello").await
    };
    let watch = async {
        let crowded = async || {
            Some(support.get("/api/queues").await.ok()["crowding"][0].clone())
                .filter(|found| found["waiting"][0]["oldest_ms"].as_i64() > Some(2000))
        };
        let crowding = eventually_some("the quiet tenant to wait", crowded).await;
        assert_eq!(
            json!([crowding["heaviest"]["tenant"], crowding["waiting"][0]["tenant"]]),
            json!(["noisy", "quiet"])
        );
        let page = support.get("/api/tenants/noisy").await.ok();
        assert_eq!(
            json!([page["queue"]["depth"], page["quotas"][0]["used"], page["attention"]]),
            json!([4, "2", ["queue_slow"]])
        );
        assert!(money(&page["spend"]["held"]) > Decimal::ZERO);
        world.sim.resume();
    };
    let (_, waited, ()) = tokio::join!(flood, single, watch);
    let explanation = text(&page_of(&world, &waited).await["explanation"]);
    assert!(explanation.contains("It waited") && !explanation.contains("noisy"), "{explanation}");

    world.sim.set(Behaviour::fault(Fault::Status(429)));
    let failed = page_of(&world, &quiet.chat("hello").await).await;
    let tries = failed["attempts"].as_array().unwrap().len();
    assert_eq!(json!([failed["outcome"], failed["attempts"][0]["status"]]), json!(["failed", 429]));
    let counted = async || {
        Some(support.get("/api/providers").await.ok()[0].clone()).filter(|sim| sim["attempts"] == 7 + tries)
    };
    let sim = eventually_some("the tries to be counted", counted).await;
    assert_eq!(
        json!([sim["errors"], sim["rate_limited"], sim["affected_total"], sim["affected"][0]["tenant"]]),
        json!([tries, tries, 1, "quiet"])
    );
    let rows = support.get("/api/queues").await.ok()["rows"].take();
    let of_noisy = rows.as_array().unwrap().iter().find(|row| row["tenant"] == "noisy").unwrap();
    assert_eq!(of_noisy["calls"], 6);
    assert!((of_noisy["share"].as_f64().unwrap() - 6.0 / 7.0).abs() < 1e-9);
}

#[tokio::test]
async fn support_raises_a_limit_up_to_the_ceiling_until_the_increase_expires() {
    let world = World::start().await;
    let acme = world.tenant("acme", "limits = { tokens_per_request = 1000 }").await;
    let (support, path) = (world.staff("support"), "/api/tenants/acme/increases");
    let raise = async |kind: &str, amount: &str| {
        support.post(path, json!({"kind": kind, "amount": amount, "seconds": 3600, "reason": "launch"})).await
    };
    let is_admitted = async || {
        world.synced().await;
        acme.chat_with(json!({"max_tokens": 1200})).await.status == 200
    };
    assert!(!is_admitted().await);
    raise("tokens_per_request", "400").await.ok();
    assert!(is_admitted().await);
    let quota = support.get("/api/tenants/acme").await.ok()["quotas"][0].take();
    assert_eq!(json!([quota["limit"], quota["increase"]]), json!(["1400", "400"]));
    for (kind, amount, told) in [
        ("tokens_per_request", "101", "at most 50% to a limit, which leaves 100"),
        ("tokens_per_request", "0.5", "whole number"),
        ("tokens_per_request", "-1", "negative"),
        ("rpm", "1", "no limit on requests per minute"),
    ] {
        assert_mentions(raise(kind, amount).await.expect(400), told);
    }
    world.apply("[platform]\nincrease_percent_max = 60").await;
    raise("tokens_per_request", "101").await.ok();

    world.execute("UPDATE limit_increases SET expires_at = expires_at - interval '1 hour'").await;
    assert!(!is_admitted().await);
    assert_eq!(support.get("/api/tenants/acme").await.ok()["increases"], json!([]));
    assert_mentions(
        &support.get("/api/tenants/acme/timeline").await.ok()["items"][0]["sentence"],
        "raised the tokens per request of acme by 101 for 1 hour.",
    );
}
