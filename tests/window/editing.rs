//! Setting up an installation in the window, with no configuration file.

use bulkhead_tests::*;

use crate::desktop::Desktop;
use crate::window::Window;

async fn fill(window: &Window, fields: &[(&str, &str)]) {
    for (label, text) in fields {
        window.fill(label, text).await;
    }
}

/// Presses a dialog's button, and waits for it to close, which a refusal would prevent.
async fn submit(window: &Window, action: &str) {
    window.click(action).await;
    window.texts(".sheet, .modal", <[String]>::is_empty).await;
}

async fn build_catalog(operator: &Window, world: &World) {
    operator.click("Catalog").await;
    operator.click("New provider").await;
    fill(operator, &[("Name", "local"), ("Base URL", &world.sim.base_url()), ("API key", "sim-secret")])
        .await;
    operator.capture("provider-form").await;
    submit(operator, "Create provider").await;
    operator.see("Stored").await;
    operator.capture("catalog-providers").await;

    operator.click("Models").await;
    operator.click("New model").await;
    fill(operator, &[("Name", "small"), ("Most output tokens", "4096")]).await;
    fill(operator, &[("Input price", "1.00"), ("Output price", "2.00")]).await;
    operator.capture("model-form").await;
    submit(operator, "Create model").await;
    operator.see("Version 1").await;
    operator.capture("catalog-models").await;

    operator.click("Plans").await;
    operator.click("New plan").await;
    fill(operator, &[("Name", "team"), ("Monthly budget", "500"), ("Requests per minute", "1O")]).await;
    operator.choose("Models", "Only those listed").await;
    operator.click("small").await;
    operator.click("Create plan").await;
    operator.see("is not a whole number").await;
    operator.capture("plan-form").await;
    operator.fill("Requests per minute", "100").await;
    submit(operator, "Create plan").await;
    operator.see("Only listed models").await;
    operator.capture("catalog-plans").await;

    operator.click("Platform").await;
    operator.click("Edit").await;
    operator.fill("Increase ceiling", "100").await;
    submit(operator, "Save settings").await;
    operator.see("100% of a limit").await;
    operator.capture("catalog-platform").await;
}

/// Returns the secret of the tenant's first key, which acts for a user of the project `bot`.
async fn build_tenant(operator: &Window) -> String {
    operator.click("Fleet").await;
    operator.click("New tenant").await;
    operator.choose("Plan", "team").await;
    fill(operator, &[("Name", "Acme"), ("Slug", "acme"), ("Tokens per request", "1000")]).await;
    operator.capture("tenant-form").await;
    submit(operator, "Create tenant").await;

    operator.click("Projects").await;
    operator.click("New project").await;
    fill(operator, &[("Name", "bot"), ("Concurrent calls", "4")]).await;
    submit(operator, "Create project").await;
    operator.see("4 concurrent calls").await;
    operator.capture("tenant-projects").await;

    operator.click("New workspace").await;
    operator.fill("Name", "labs").await;
    submit(operator, "Create workspace").await;
    operator.see("Workspace labs").await;

    operator.click("Users").await;
    operator.click("New user").await;
    operator.fill("Subject", "ada").await;
    submit(operator, "Create user").await;
    operator.click_in_row("ada", "Memberships").await;
    operator.choose("Role in default", "Member").await;
    submit(operator, "Save memberships").await;
    operator.see("default (member)").await;
    operator.capture("tenant-users").await;

    operator.click("Keys").await;
    operator.click("Issue key").await;
    fill(operator, &[("Name", "Ada’s bot"), ("User", "ada"), ("Reason", "Onboarding")]).await;
    operator.choose("Project", "bot").await;
    operator.choose("Expires after", "30 days").await;
    operator.capture("key-form").await;
    operator.click("Issue key").await;
    let secret = operator.texts(".sheet code", |secrets| secrets.len() == 1).await.remove(0);
    operator.click("Close").await;
    operator.see("Member · ada").await;
    secret
}

/// Sets, behind the console's back, what its forms do not show or are not asked to touch, then edits around it.
async fn edit_without_loss(operator: &Window, world: &World) {
    let api = world.staff("operator");
    let tenant = async || api.get("/api/tenants/acme").await.ok()["settings"].take();
    let model = async || api.get("/api/config").await.ok()["models"][0]["settings"].take();
    let (mut acme, mut small) = (tenant().await, model().await);
    acme["cache"] = json!("exact");
    acme["allowed_providers"] = json!(["local"]);
    small["price"]["variants"] = json!([{"above_input_tokens": 200_000, "input": "2.50", "output": "5.00"}]);
    api.post("/api/config", json!({"tenant": [acme], "model": [small]})).await.ok();
    let (mut acme, mut small) = (tenant().await, model().await);

    operator.click("Settings").await;
    operator.texts(".facts dd", |facts| facts.contains(&"local".to_owned())).await;
    operator.click("Edit").await;
    operator.fill("Name", "Acme GmbH").await;
    submit(operator, "Save tenant").await;
    acme["name"] = json!("Acme GmbH");
    assert_eq!(tenant().await, acme);

    let mut catalog = api.get("/api/config").await.ok();
    operator.click("Catalog").await;
    operator.click_in_row("local", "Edit").await;
    operator.fill("Calls at once", "8").await;
    submit(operator, "Save provider").await;
    operator.click("Plans").await;
    operator.click_in_row("team", "Edit").await;
    operator.fill("Weight", "3").await;
    submit(operator, "Save plan").await;
    operator.click_in_row("team", "Delete").await;
    operator.click("Delete plan").await;
    operator.see("tenants are on it").await;
    submit(operator, "Cancel").await;
    catalog["providers"][0]["settings"]["max_concurrency"] = json!(8);
    catalog["plans"][0]["settings"]["weight"] = json!(3);
    assert_eq!(api.get("/api/config").await.ok(), catalog);

    operator.click("Models").await;
    operator.see("Version 2").await;
    operator.click_in_row("small", "Edit").await;
    operator.fill("Most output tokens", "8192").await;
    submit(operator, "Save model").await;
    small["max_output_tokens"] = json!(8192);
    assert_eq!(model().await, small);

    operator.click_in_row("small", "Edit").await;
    operator.click("Add fallback").await;
    operator.fill("Its name there", "other").await;
    submit(operator, "Save model").await;
    operator.see("Sent to security").await;
    assert_eq!(model().await, small);
    world.approve_all().await;
    operator.see("local, then local").await;
}

#[tokio::test]
async fn an_empty_installation_is_set_up_and_supported_without_a_file() {
    let desktop = Desktop::start().await;
    let world = World::start_with(Setup { catalog: false, ..Setup::default() }).await;
    let operator = desktop.open_as(&world, "operator").await;
    build_catalog(&operator, &world).await;
    let ada = Client::new(&world.gateway().url, &build_tenant(&operator).await);
    let call = async |max_tokens: u32| {
        world.synced().await;
        let messages = json!([{"role": "user", "content": "hello"}]);
        ada.post(
            "/v1/chat/completions",
            json!({"model": "small", "max_tokens": max_tokens, "messages": messages}),
        )
        .await
    };

    let usage = json!({"prompt_tokens": 5, "completion_tokens": 50});
    world.sim.set(Behaviour { usage: Some(usage), ..Behaviour::default() });
    call(100).await.ok();
    eventually("the charge", async || money(&world.spend("acme").await["charged"]) == dec("0.000105")).await;
    assert!(call(1500).await.text.contains("tokens per request"));

    let support = desktop.open_as(&world, "support").await;
    support.open_row("acme").await;
    support.click_in_row("Tokens per request", "Raise").await;
    fill(&support, &[("Amount to add", "1001"), ("Reason", "Launch day")]).await;
    support.click("Grant increase").await;
    support.see("at most 100%").await;
    support.capture("increase-form").await;
    support.fill("Amount to add", "1000").await;
    submit(&support, "Grant increase").await;
    support.hover("table[aria-label='Temporary increases']").await;
    support.capture("tenant-increases").await;
    call(1500).await.ok();
    support.click("End now").await;
    submit(&support, "End increase").await;
    assert!(call(1500).await.text.contains("tokens per request"));

    operator.click_in_row("Ada’s bot", "Rotate").await;
    operator.fill("Reason", "Yearly").await;
    submit(&operator, "Ask for new key").await;
    operator.see("Once approved, collect the key").await;

    operator.click("Settings").await;
    for (verb, status) in [("Suspend", 403), ("Resume", 200)] {
        operator.click(verb).await;
        operator.fill("Reason", "Unpaid invoice").await;
        submit(&operator, &format!("{verb} tenant")).await;
        call(100).await.expect(status);
    }
    operator.click("Set issuer").await;
    fill(&operator, &[("Issuer", "acme-sso"), ("Audience", "bulkhead")]).await;
    operator.fill("JWKS URL", &format!("{}/jwks", world.sim.url())).await;
    submit(&operator, "Ask for issuer").await;
    world.approve_all().await;
    operator.see("acme-sso").await;
    operator.see_no("Sent to security").await;
    operator.capture("tenant-settings").await;
    edit_without_loss(&operator, &world).await;

    support.click("Keys").await;
    support.click_in_row("Ada’s bot", "Expire").await;
    support.fill("Reason", "Being replaced").await;
    submit(&support, "Set expiry").await;
    support.see("Expiry set").await;
    support.resize(1024, 700).await;
    support.capture("tenant-keys-small").await;
    support.click_in_row("Ada’s bot", "Revoke").await;
    support.fill("Reason", "Leaked").await;
    submit(&support, "Revoke key").await;
    call(100).await.expect(401);
}
