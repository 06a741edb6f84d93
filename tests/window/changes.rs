//! Changes that wait for security, made and approved in the window.

use bulkhead_tests::*;

use crate::desktop::Desktop;
use crate::window::Window;

async fn approve(security: &Window) {
    security.click("Approvals").await;
    security.click("Approve").await;
    security.click("Approve request").await;
    security.see_no("Approve this request?").await;
}

#[tokio::test]
async fn an_operator_issues_a_key_and_weakens_a_tier_only_with_approval() {
    let desktop = Desktop::start().await;
    let world = World::start().await;
    let acme = world.tenant("acme", r#"tier = "bridge""#).await;
    acme.upload("large.txt", "x".repeat(2_000_000)).await.ok();
    let operator = desktop.open_as(&world, "operator").await;
    let security = desktop.open_as(&world, "security").await;

    operator.open_row("acme").await;
    operator.click("Keys").await;
    operator.click("Issue key").await;
    operator.fill("Name", "Nightly job").await;
    operator.fill("Reason", "Asked for by the customer").await;
    operator.click("Ask for key").await;
    approve(&security).await;
    operator.click("Approvals").await;
    operator.click("Collect key").await;
    let secret = operator.texts(".sheet code", |secrets| secrets.len() == 1).await.remove(0);
    operator.click("Close").await;
    world.synced().await;
    acme.with_token(&secret).chat("hello").await.ok();

    operator.click("Fleet").await;
    operator.open_row("acme").await;
    operator.click("Keys").await;
    operator.see("Nightly job").await;
    operator.click_in_row("Nightly job", "Revoke").await;
    operator.fill("Reason", "Leaked").await;
    operator.click("Revoke key").await;
    operator.see("Key revoked").await;
    world.synced().await;
    acme.with_token(&secret).chat("hello").await.expect(401);

    operator.click("Migrate").await;
    operator.choose("Destination tier", "Pool").await;
    operator.choose("Copy speed limit", "10 kB a second").await;
    operator.fill("Reason", "The contract ended").await;
    operator.click("Start migration").await;
    operator.see("Waiting for security").await;
    approve(&security).await;
    operator
        .texts("table[aria-label=Steps] td:last-child", |steps| {
            steps.get(1).is_some_and(|copy| copy == "Running")
        })
        .await;
    operator.capture("migration-running").await;
    operator.click("Stop migration").await;
    operator.see("Stop this migration?").await;
    operator.click("Stop migration").await;
    operator.texts(".page-header .badge", |states| states == ["Cancelled"]).await;
    assert_eq!(world.staff("operator").get("/api/tenants/acme").await.ok()["tier"], "bridge");
}
