//! The fleet, a tenant's page and its statements all show the ledger's figures.

use bulkhead_domain::usage::Tokens;
use bulkhead_store::metering::PastCall;
use bulkhead_tests::*;
use chrono::{DateTime, TimeDelta, Utc};

use crate::desk::*;

/// A call to `small`, whose input costs 1.00 for a million tokens, that is charged `cents`.
fn call(tenant: &str, at: DateTime<Utc>, cents: i64) -> PastCall {
    let tokens = Tokens { input: cents * 10_000, ..Tokens::default() };
    PastCall {
        tenant: tenant.into(),
        project: "default".into(),
        model: "small".into(),
        at,
        tokens,
        queue_ms: 40,
        provider_ms: 100,
    }
}

/// A zone where it is about noon, so that no day or month ends during the test.
fn noon_zone() -> String {
    format!("Etc/GMT{:+}", Utc::now().timestamp() / 3600 % 24 - 12)
}

#[tokio::test]
async fn the_fleet_puts_trouble_first_and_searches_sorts_filters_and_pages() {
    let world = World::start_with(Setup { gateways: 0, ..Setup::default() }).await;
    let zone = noon_zone();
    let tenant = |slug, name, rest| {
        format!("[[tenant]]\nslug = '{slug}'\nname = '{name}'\ntime_zone = '{zone}'\n{rest}\n")
    };
    let tenants = [
        "[[plan]]\nname = 'gold'\ngrace = '5'\nlimits = { monthly_budget = '10' }\n".to_owned(),
        tenant("calm", "Zebra 100%", "tier = 'shard'"),
        tenant("idle", "Idle", "limits = { rpm = 5 }"),
        tenant("near", "Near", "limits = { daily_budget = '10' }"),
        tenant("spent", "Spent", "plan = 'gold'"),
        tenant("grace", "Grace", "plan = 'gold'\n[[tenant.project]]\nname = 'default'\ncritical = true"),
        tenant("spike", "Ärger AG", ""),
    ];
    world.apply(&tenants.concat()).await;
    let now = Utc::now();
    let mut calls = vec![
        call("near", now, 850),
        call("spent", now, 1000),
        call("grace", now, 1200),
        call("spike", now, 900),
    ];
    calls.extend((0..10).map(|days| call("calm", now - TimeDelta::days(days), 10_000)));
    calls.extend((1..10).map(|days| call("spike", now - TimeDelta::days(days), 100)));
    world.store().await.record_history(&calls).await.unwrap();

    let finance = world.staff("finance");
    let slugs = async |query: &str| {
        column(&finance.get(&format!("/api/tenants?{query}")).await.ok()["items"], "slug").join(" ")
    };
    let fleet = finance.get("/api/tenants").await.ok();
    assert_eq!(slugs("").await, "spent grace near spike calm idle");
    let rows = fleet["items"].as_array().unwrap();
    assert_eq!(
        column(&fleet["items"], "quota_state"),
        ["exhausted", "grace", "near", "unlimited", "unlimited", "ok"]
    );
    let attention: Vec<_> = rows.iter().map(|row| row["attention"].clone()).collect();
    assert_eq!(
        json!(attention),
        json!([["budget_exhausted"], ["grace_in_use"], ["budget_near"], ["spend_spike"], [], []])
    );
    assert_eq!(
        money(&fleet["totals"]["spend"]["charged"]),
        rows.iter().map(|row| money(&row["spend"]["charged"])).sum()
    );
    assert_eq!(fleet["totals"]["needing_attention"], 4);
    assert_eq!(rows[3]["trend"].as_array().unwrap()[3..], [&["0.00"][..], &["1.00"; 9], &["9.00"]].concat());

    for (query, expected) in [
        ("sort=name&limit=2&offset=1", "idle near"),
        ("sort=spend&reverse=true&limit=2", "idle near"),
        ("sort=budget_used&limit=2", "grace spent"),
        ("sort=tier&limit=1", "calm"),
        ("q=%C3%A4RGER", "spike"),
        ("q=%25", "calm"),
        ("tier=shard", "calm"),
        ("plan=gold&quota=grace", "grace"),
        ("attention=false", "calm idle"),
        ("status=suspended", ""),
    ] {
        assert_eq!(slugs(query).await, expected, "{query}");
    }
    assert_eq!(finance.get("/api/tenants?plan=gold&limit=1").await.ok()["total"], 2);

    let calm = finance.get("/api/tenants/calm").await.ok();
    assert_eq!(calm["spend"], rows[4]["spend"]);
    let days_left = (text(&calm["period"]["ends_at"]).parse::<DateTime<Utc>>().unwrap() - now).num_minutes()
        as f64
        / 1440.0;
    let daily =
        f64::try_from(money(&calm["forecast"]) - money(&calm["spend"]["charged"])).unwrap() / days_left;
    assert!((100.0..110.0).contains(&daily), "the forecast assumes {daily} a day");
    let grace = finance.get("/api/tenants/grace").await.ok();
    assert_eq!(column(&grace["quotas"], "limit"), ["10.00", "15.00"]);
    assert_eq!(
        json!([grace["quotas"][0]["used"], grace["quotas"][0]["resets_at"]]),
        json!(["12.00", grace["period"]["ends_at"]])
    );

    let series = finance.get("/api/tenants/spike/series?days=11").await.ok();
    assert_eq!(column(&series["days"], "charged"), [&["0.00"][..], &["1.00"; 9], &["9.00"]].concat());
    assert_eq!(series["days"][10]["models"], json!([{"model": "small", "charged": "9.00"}]));
    let whole = finance.get("/api/series?minutes=600").await.ok();
    assert_eq!(
        whole["days"].as_array().unwrap().iter().map(|day| money(&day["charged"])).sum::<Decimal>(),
        dec("1048.50")
    );
    assert_eq!(
        whole["traffic"]
            .as_array()
            .unwrap()
            .iter()
            .map(|point| point["calls"].as_i64().unwrap())
            .sum::<i64>(),
        5
    );
}

#[tokio::test]
async fn a_statement_follows_the_tenants_month_and_adds_up_from_its_events() {
    let world = World::start_with(Setup { gateways: 0, ..Setup::default() }).await;
    let large = "[[model]]\nname = 'large'\nprovider = 'sim'\nmax_output_tokens = 9\neffective_at = 2020-01-01\nprice = { input = '10', output = '0' }";
    world.apply(&format!("{large}\n[[tenant]]\nslug = 'acme'\nname = 'A'\ntime_zone = 'Asia/Tokyo'\n[[tenant]]\nslug = 'beta'\nname = 'B'")).await;
    let at = |text: &str| text.parse::<DateTime<Utc>>().unwrap();
    let mut calls = vec![
        call("acme", at("2025-06-30T14:59:59.999Z"), 700),
        call("acme", at("2025-07-31T15:00:00Z"), 900),
        call("beta", at("2025-07-10T00:00:00Z"), 800),
        PastCall { model: "large".into(), ..call("acme", at("2025-07-31T14:59:59.999Z"), 100) },
    ];
    calls.extend((0..7).map(|_| call("acme", at("2025-06-30T15:00:00Z"), 33)));
    world.store().await.record_history(&calls).await.unwrap();

    let finance = world.staff("finance");
    let july = finance.get("/api/tenants/acme/statement?month=2025-07").await.ok();
    assert_eq!(column(&july["lines"], "model"), ["large", "small"]);
    assert_eq!(column(&july["lines"], "charged"), ["10.00", "2.31"]);
    let total = &july["total"];
    assert_eq!(
        json!([total["charged"], total["cost"], total["margin"], total["requests"]]),
        json!(["12.31", "1.155", "11.155", 8])
    );
    assert_eq!(
        json!([july["period"]["starts_at"], july["months"]]),
        json!(["2025-06-30T15:00:00Z", ["2025-08", "2025-07", "2025-06"]])
    );

    let (mut events, mut after) = (Vec::new(), Some(String::new()));
    while let Some(cursor) = after {
        let page = finance
            .get(&format!("/api/tenants/acme/events?month=2025-07&model=small&limit=3{cursor}"))
            .await
            .ok();
        events.extend(page["items"].as_array().unwrap().clone());
        after = page["next"].as_str().map(|next| format!("&after={next}"));
    }
    assert_eq!(events.iter().map(|event| money(&event["charged"])).sum::<Decimal>(), dec("2.31"));
    let request = finance.get(&format!("/api/requests/{}", text(&events[0]["id"]))).await.ok();
    assert_eq!(request["events"], json!([events[0]]));
    assert_mentions(
        &request["explanation"],
        "received on 1 July 2025 at 00:00:00 (Asia/Tokyo), was answered in full.",
    );
    assert_mentions(&request["explanation"], "0.33 USD was charged for 330000 tokens.");
    assert_eq!(column(&json!(events), "id").into_iter().collect::<std::collections::BTreeSet<_>>().len(), 7);
    assert_eq!(
        column(&finance.get("/api/tenants/acme/events?day=2025-08-01").await.ok()["items"], "charged"),
        ["9.00"]
    );
    assert_eq!(
        finance.get("/api/tenants/acme/statement?month=2024-02").await.ok()["total"]["charged"],
        "0.00"
    );
    assert_mentions(finance.get("/api/tenants/acme/statement?month=July").await.expect(400), "2027-01");
}
