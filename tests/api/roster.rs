//! The fleet page keeps standings between requests, and must never show one that is out of date.

use bulkhead_tests::*;

use crate::desk::*;

#[tokio::test]
async fn the_fleet_follows_every_kind_of_change_to_a_tenant() {
    let world = World::start().await;
    let plan = |budget| format!("[[plan]]\nname = 'gold'\nlimits = {{ monthly_budget = '{budget}' }}");
    world.apply(&plan(10)).await;
    let (operator, acme) = (world.staff("operator"), world.tenant("acme", "plan = 'gold'").await);
    let row = async || operator.get("/api/tenants?q=acme").await.ok()["items"][0].take();
    assert_eq!(row().await["budget"], "10.00");

    world.apply(&plan(20)).await;
    assert_eq!(row().await["budget"], "20.00");
    world.apply("[[tenant]]\nslug = 'beta'\nname = 'Beta'").await;
    assert_eq!(operator.get("/api/tenants").await.ok()["total"], 2);

    let increase = json!({"kind": "monthly_budget", "amount": "1", "seconds": 3600, "reason": "launch"});
    operator.post("/api/tenants/acme/increases", increase).await.ok();
    assert_eq!(row().await["budget"], "21.00");
    // As when time passes, nothing is published.
    world
        .execute(
            "SET LOCAL session_replication_role = replica; UPDATE limit_increases SET expires_at = now()",
        )
        .await;
    assert_eq!(row().await["budget"], "20.00");

    operator.post("/api/tenants/acme/migrations", json!({"to": "shard", "reason": "Growth"})).await.ok();
    eventually("the new tier to show", async || row().await["tier"] == "shard").await;

    world.sim.pause();
    let call = tokio::spawn(async move { acme.chat("Hello").await.ok() });
    eventually("the open call to show", async || row().await["queue"]["running"] == 1).await;
    world.sim.resume();
    call.await.unwrap();
    eventually("the call's end to show", async || row().await["queue"]["running"] == 0).await;
}

#[tokio::test]
async fn the_fleet_counts_each_event_once_before_and_after_it_is_folded() {
    let world = World::start().await;
    world.tenant("acme", "").await.chat("Hello").await.ok();
    eventually("the call to be folded and the tenant to fall idle", async || {
        world
            .scalar("SELECT EXISTS (SELECT FROM spend_rollup) AND NOT EXISTS (SELECT FROM tenant_load)")
            .await
    })
    .await;
    let finance = world.staff("finance");
    let requests = async || finance.get("/api/tenants").await.ok()["totals"]["spend"]["requests"].take();
    assert_eq!(requests().await, 1);

    // A gateway that writes copies of that event, and folds only when told to.
    let append = async |batch: u32| {
        let copy =
            format!("jsonb_build_object('id', gen_random_uuid(), 'writer', platform.id, 'batch', {batch})");
        world.execute(&format!("INSERT INTO ledger SELECT copy.* FROM ledger, platform, jsonb_populate_record(ledger, {copy}) copy LIMIT 1")).await;
    };
    let fold = async || world.execute("SELECT fold_gateway(id) FROM platform").await;
    world.execute("INSERT INTO gateways (id, expires_at) SELECT id, now() + '1 day' FROM platform; INSERT INTO ledger_cursors SELECT id FROM platform").await;
    append(1).await;
    fold().await;
    assert_eq!(requests().await, 2);
    append(2).await;
    assert_eq!(requests().await, 3);
    fold().await;
    assert_eq!(requests().await, 3);
}

#[tokio::test]
async fn pages_join_up_in_both_directions() {
    let world = World::start_with(Setup { gateways: 0, ..Setup::default() }).await;
    let slugs: Vec<_> = (0..60).map(|n| format!("t{n:02}")).collect();
    let entries = slugs.iter().map(|slug| format!("[[tenant]]\nslug = '{slug}'\nname = '{slug}'\n"));
    world.apply(&entries.collect::<String>()).await;
    let finance = world.staff("finance");
    for reverse in [false, true] {
        let mut seen = Vec::new();
        for offset in (0..=70).step_by(7) {
            let page = finance.get(&format!("/api/tenants?limit=7&offset={offset}&reverse={reverse}")).await;
            seen.extend(column(&page.ok()["items"], "slug"));
        }
        if reverse {
            seen.reverse();
        }
        assert_eq!(seen, slugs);
    }
}
