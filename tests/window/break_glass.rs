//! Two people in two windows.

use bulkhead_tests::*;

use crate::desktop::Desktop;
use crate::window::Window;

const CONTENT: &str = "<img src=x> the merger closes on Friday";

async fn ask(support: &Window, ticket: &str) {
    support.click("Break-glass").await;
    support.click("Request access").await;
    support.pick_tenant("acme").await;
    support.fill("Ticket", ticket).await;
    support.fill("Reason", "The customer's upload looks truncated").await;
    support.click("15 min").await;
    support.click("Request access").await;
    support.see("Nobody approves their own request").await;
}

async fn approve_and_read(security: &Window, support: &Window) {
    security.click("Approvals").await;
    security.click("Approve").await;
    security.click("Approve request").await;
    support.click("Open files").await;
    support.open_row("plans.txt").await;
    support.see(CONTENT).await;
}

#[tokio::test]
async fn content_is_shown_only_while_an_approved_session_lasts() {
    let desktop = Desktop::start().await;
    let world = World::start().await;
    world.tenant("acme", "").await.upload("plans.txt", CONTENT).await.ok();
    let support = desktop.open_as(&world, "support").await;
    // Without a window manager the windows overlap, which WebDriver does not mind.
    let security = desktop.open_as(&world, "security").await;

    ask(&support, "SUP-1").await;
    security.click("Approvals").await;
    security.click("Deny").await;
    security.fill("Why not", "Ask the customer for the file").await;
    security.click("Deny request").await;
    support.see("Security denied this request").await;
    support.see("Ask the customer for the file").await;

    ask(&support, "SUP-2").await;
    approve_and_read(&security, &support).await;
    support.texts("[role=timer]", |timers| timers.iter().any(|left| left.starts_with("14:"))).await;

    world.control().kill().await;
    support.see("Content hidden").await;
    assert!(!support.text().await.contains(CONTENT));
    world.control().restart().await;
    support.open_row("plans.txt").await;
    support.see(CONTENT).await;

    world
        .execute("UPDATE break_glass SET started_at = now() - interval '898 seconds' WHERE ticket = 'SUP-2'")
        .await;
    support.see("This session has expired").await;
    assert!(!support.text().await.contains("plans.txt") && !support.text().await.contains(CONTENT));
    support.capture("break-glass-expired").await;

    ask(&support, "SUP-3").await;
    approve_and_read(&security, &support).await;
    security.click("Break-glass").await;
    security.open_row("SUP-3").await;
    security.click("End session").await;
    security.see("End this session?").await;
    security.click("End session").await;
    support.see("This session was ended").await;
    assert!(!support.text().await.contains(CONTENT));

    // The list and one file: waiting on the page read nothing more.
    security.texts(".facts dd:last-child", |facts| facts.last().is_some_and(|reads| reads == "2")).await;
    security.click("Audit entries").await;
    security.see("asked").await;
}
