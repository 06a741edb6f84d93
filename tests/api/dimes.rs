//! A model whose calls cost round sums, and ways to send many of them.

use bulkhead_tests::*;
use futures_util::future::join_all;

/// Input is free and ten output tokens cost 0.10, so a call's worst case is also its charge.
pub const DIME: &str = r#"
    [[model]]
    name = "dime"
    provider = "sim"
    max_output_tokens = 10
    cost = { input = "0", output = "5000" }
    price = { input = "0", output = "10000" }
"#;

pub async fn world(setup: Setup) -> World {
    let world = World::start_with(setup).await;
    world.apply(DIME).await;
    world
}

pub async fn call(app: &Client) -> Reply {
    app.chat_with(json!({"model": "dime"})).await
}

/// Sends `calls` at once, in turn through each gateway, and counts the answers. The rest must be 429s.
pub async fn race(world: &World, app: &Client, calls: usize) -> usize {
    let clients: Vec<_> = world.gateways().iter().map(|gateway| app.via(gateway)).collect();
    let replies = join_all(clients.iter().cycle().take(calls).map(call)).await;
    replies
        .iter()
        .for_each(|reply| assert!(matches!(reply.status, 200 | 429), "{} {}", reply.status, reply.text));
    replies.iter().filter(|reply| reply.status == 200).count()
}

pub fn in_background(app: &Client, body: Value) -> tokio::task::JoinHandle<Reply> {
    let app = app.clone();
    tokio::spawn(async move { app.chat_with(body).await })
}

pub async fn until_waiting(world: &World, tenant: &str, depth: u64) {
    let path = format!("/api/tenants/{tenant}");
    eventually("the calls to queue", async || {
        world.staff("support").get(&path).await.ok()["queue"]["depth"] == depth
    })
    .await;
}

/// Waits until nothing is held, and the console, the budget's rollup and the ledger all say the same. Returns that figure.
pub async fn balanced(world: &World, tenant: &str) -> Decimal {
    let id = format!("(SELECT id FROM tenants WHERE slug = '{tenant}')");
    eventually_some("the books to balance", async || {
        let spend = world.spend(tenant).await;
        let ledger: Decimal = world
            .scalar(&format!("SELECT coalesce(sum(charge), 0) FROM ledger WHERE tenant_id = {id}"))
            .await;
        let enforced: Decimal = world
            .scalar(&format!("SELECT coalesce(sum(charge), 0) FROM spend_rollup WHERE scope_id = {id}"))
            .await;
        let held: Decimal =
            world.scalar(&format!("SELECT coalesce(sum(held), 0) FROM leases WHERE scope_id = {id}")).await;
        (held.is_zero()
            && money(&spend["held"]).is_zero()
            && money(&spend["charged"]) == ledger
            && enforced == ledger)
            .then_some(ledger)
    })
    .await
}
