//! One person walks every screen of the real sandbox, which the console itself starts.

use std::fs;

use bulkhead_tests::*;

use crate::desktop::Desktop;
use crate::window::{ESCAPE, Window};

#[tokio::test]
async fn one_person_can_try_everything_in_the_sandbox() {
    let desktop = Desktop::start().await;
    let dir = tempfile::tempdir().unwrap();
    let manifest = dir.path().join("sandbox.json");
    let window = desktop.open("visitor", &["--sandbox", dir.path().to_str().unwrap()]).await;
    window.see("Open the sandbox").await;
    window.capture("connect").await;
    window.click("Operator").await;
    window.see("Most urgent first").await;
    let sandbox: Value = serde_json::from_slice(&fs::read(&manifest).unwrap()).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let api = Client::new(&text(&sandbox["control_url"]), &text(&sandbox["tokens"]["finance"]));
    let story = |id: &str| {
        let stories = sandbox["stories"].as_array().unwrap();
        text(&stories.iter().find(|story| story["id"] == id).unwrap()["title"])
    };

    fleet(&window, &api).await;
    window.click(&story("noisy_neighbour")).await;
    flagged(&window, "Slow queue").await;
    window.click(&story("budget")).await;
    tenant(&window).await;
    window.click(&story("spike")).await;
    spend(&window).await;
    window.click(&story("migration")).await;
    migration(&window).await;
    window.click(&story("break_glass")).await;
    break_glass(&window).await;
    audit(&window).await;
    staff(&window).await;

    window.resize(1024, 700).await;
    for (role, screen) in [("Operator", "Fleet"), ("Finance", "Spend"), ("Security", "Audit")] {
        switch_to(&window, role).await;
        window.click(screen).await;
        window.texts("h1", |titles| titles == [screen]).await;
        window.capture(&format!("small-{}", screen.to_lowercase())).await;
    }

    window.close().await;
    eventually("the sandbox to end with its console", async || !manifest.exists()).await;
}

async fn switch_to(window: &Window, role: &str) {
    window.click("Switch role").await;
    window.pick(role).await;
    acting_as(window, role).await;
}

/// A change of role rebuilds the frame, and a click made before that is lost.
async fn acting_as(window: &Window, role: &str) {
    window.texts("[aria-label='Switch role']", |labels| labels == [format!("Role{role}")]).await;
}

/// On the tenant's own page: the fleet shows the same words.
async fn flagged(window: &Window, flag: &str) {
    window.texts(".page-header .badge", |flags| flags.iter().any(|shown| shown == flag)).await;
}

async fn fleet(window: &Window, api: &Client) {
    const NAMES: &str = "tbody td:first-child a";
    let names = async |query: &str| -> Vec<String> {
        let fleet = api.get(&format!("/api/tenants?{query}")).await.ok();
        fleet["items"].as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap().into()).collect()
    };
    for (name, flag) in
        [("Crawlwright", "Slow queue"), ("Marrowfield", "Budget nearly spent"), ("Quillon", "Spend spike")]
    {
        window
            .texts("tbody tr", |rows| rows.iter().any(|row| row.contains(name) && row.contains(flag)))
            .await;
    }
    window.capture("fleet").await;

    let by_name = names("sort=name").await;
    window.click("Tenant").await;
    window.texts(NAMES, |shown| shown == by_name).await;
    let bridges = names("sort=name&tier=bridge").await;
    window.choose("Tier", "Bridge").await;
    window.texts(NAMES, |shown| shown == bridges).await;
    window.fill("Search tenants", "no such tenant").await;
    window.click("Clear filters").await;
    window.texts(NAMES, |shown| shown.len() == by_name.len()).await;
}

async fn tenant(window: &Window) {
    flagged(window, "Budget nearly spent").await;
    window.see("Monthly budget").await;
    window.capture("tenant").await;
    window.hover("[role=img][aria-label='Spend per day']").await;
    window.texts(".chart-tooltip", |tips| tips.iter().any(|tip| tip.contains('$'))).await;
    window.hover("table[aria-label=Quotas]").await;
    window.capture("tenant-quotas").await;
    window.click("Keys").await;
    window.see("Revoke").await;
    window.capture("tenant-keys").await;
    window.click("Timeline").await;
    window.see("What happened").await;
}

async fn spend(window: &Window) {
    window.texts("h1", |titles| titles == ["Spend"]).await;
    window.open_row("$").await;
    window.texts("table[aria-label=Events] tbody tr", |events| !events.is_empty()).await;
    window.capture("spend").await;
    window.open_row("OK").await;
    window.see("Version").await;
    window.capture("spend-event").await;
    window.press(ESCAPE).await;
}

async fn migration(window: &Window) {
    window.fill("Reason", "The new contract asks for a database of its own").await;
    window.see("Isolates").await;
    window.capture("migration-plan").await;
    window.click("Start migration").await;
    window.texts(".page-header .badge", |states| states == ["Done"]).await;
    let results = "table[aria-label=Verification] td:last-child";
    window.texts(results, |all| !all.is_empty() && all.iter().all(|result| result == "Match")).await;
    window.capture("migration").await;
    window.click("Open the tenant").await;
    window.see("Own database on a shared server").await;
    window.click("Migrations").await;
    window.see("The new contract").await;
    window.capture("migrations").await;
}

async fn break_glass(window: &Window) {
    window.fill("Ticket", "SUP-1042").await;
    window.fill("Reason", "The customer reports a broken upload, and its size looks right").await;
    window.capture("break-glass-request").await;
    window.click("Request access").await;
    window.click("Switch to security").await;
    acting_as(window, "Security").await;
    window.see("A second person must approve this").await;
    window.click("Approvals").await;
    window.see("broken upload").await;
    window.capture("approvals").await;
    window.open_row("broken upload").await;
    window.see("Waiting for security").await;
    window.click("Approve").await;
    window.capture("approve").await;
    window.click("Approve request").await;
    window.click("Switch to support").await;
    acting_as(window, "Support").await;
    window.click("Open files").await;
    window.open_row(".").await;
    window.texts(".viewer-content pre", |content| content.iter().any(|text| !text.is_empty())).await;
    window.see("Every read is recorded under SUP-1042").await;
    window.texts(".facts dd:last-child", |facts| facts.last().is_some_and(|reads| reads == "2")).await;
    window.see_no("Request approved").await;
    window.capture("break-glass").await;
    window.click("Break-glass").await;
    window.see("Decided by").await;
    window.capture("break-glass-sessions").await;
}

async fn audit(window: &Window) {
    const TOPICS: &str = "tbody td:nth-child(3)";
    window.click("Audit").await;
    window.see("No access").await;
    window.click("Switch to security").await;
    window
        .texts(TOPICS, |topics| ["Break-glass", "Migrations"].iter().all(|t| topics.iter().any(|x| x == t)))
        .await;
    window.capture("audit").await;
    window.choose("Topic", "Migrations").await;
    window
        .texts(TOPICS, |topics| !topics.is_empty() && topics.iter().all(|topic| topic == "Migrations"))
        .await;
    window.open_row("bridge").await;
    window.capture("audit-entry").await;
    window.press(ESCAPE).await;
}

async fn staff(window: &Window) {
    switch_to(window, "Admin").await;
    window.click("Staff").await;
    window.click("Add a person").await;
    window.fill("Name", "New Colleague").await;
    window.fill("Email", "colleague@example.com").await;
    window.fill("First password", "short").await;
    window.click("Add person").await;
    window.texts(".sheet [role=alert]", |alerts| alerts.iter().any(|alert| alert.contains("12"))).await;
    window.capture("staff-add").await;
    window.press(ESCAPE).await;
    window.see("Discard what you entered?").await;
    window.click("Cancel").await;
    window.see_no("Discard what you entered?").await;
    window.fill("First password", "a long enough password").await;
    window.click("Add person").await;
    window.texts("tbody tr", |rows| rows.iter().any(|row| row.contains("colleague@example.com"))).await;
    window.capture("staff").await;
}
