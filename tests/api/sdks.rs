//! The official Python SDKs through every endpoint. What they must see is in `tests/sdk`; what the provider and the ledger must see is here.

use bulkhead_tests::*;

const CATALOG: &str = r#"
    [[provider]]
    name = "claude"
    kind = "anthropic"
    base_url = "{sim}"
    api_key_env = "SIM_KEY"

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

async fn run(cases: &[&str]) -> World {
    let world = World::start().await;
    world.apply(CATALOG).await;
    let mut tenants = Vec::new();
    for (slug, limits) in
        [("acme", ""), ("other", ""), ("spent", r#"monthly_budget = "0""#), ("limited", "rpm = 1")]
    {
        tenants.push((slug, world.tenant(slug, &format!("limits = {{ {limits} }}")).await));
    }
    python(&[&["-m", "unittest"], cases].concat(), &tenants).await;
    world
}

async fn assert_each_call_is_metered_by_the_providers_count(world: &World) {
    let metered: i64 = world
        .scalar("SELECT count(*) FROM ledger WHERE outcome = 'ok' AND NOT estimated AND charge > 0")
        .await;
    assert_eq!(metered, world.sim.counts().received as i64);
}

fn images_received(world: &World) -> usize {
    world.sim.requests().iter().filter(|request| request.body.to_string().contains("iVBORw0KGgo")).count()
}

#[tokio::test]
async fn the_openai_sdk_chats_responds_embeds_and_keeps_files() {
    let world = run(&[
        "openai_sdk.Chat",
        "openai_sdk.Responses",
        "openai_sdk.Catalogue",
        "openai_sdk.Files",
        "openai_sdk.Retries",
    ])
    .await;
    assert_each_call_is_metered_by_the_providers_count(&world).await;
    assert_eq!(images_received(&world), 2);
}

#[tokio::test]
async fn the_openai_sdk_runs_and_cancels_batches() {
    let world = run(&["openai_sdk.Batches"]).await;
    assert_eq!(world.spend("acme").await["requests"], 3);
    assert_eq!(world.scalar::<i64>("SELECT count(*) FROM ledger WHERE lane <> 'batch'").await, 0);
}

#[tokio::test]
async fn the_anthropic_sdk_sends_messages() {
    let world = run(&["anthropic_sdk"]).await;
    assert_each_call_is_metered_by_the_providers_count(&world).await;
    assert_eq!(images_received(&world), 1);
}
