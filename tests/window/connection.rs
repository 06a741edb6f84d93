//! Signing in, where the token lives, and losing the server.

use bulkhead_tests::*;

use crate::desktop::Desktop;
use crate::window::Window;

const EMAIL: &str = "kim@example.com";
const PASSWORD: &str = "a long enough password";

async fn add_kim(world: &World) -> Value {
    let account = json!({"email": EMAIL, "name": "Kim", "roles": ["support"], "password": PASSWORD});
    world.staff("admin").post("/api/staff", account).await.ok()
}

async fn sign_in(window: &Window, url: &str, password: &str) {
    window.fill("Control plane", url).await;
    window.fill("Email", EMAIL).await;
    window.fill("Password", password).await;
    window.click("Sign in").await;
}

#[tokio::test]
async fn the_keyring_keeps_a_sign_in_until_signing_out() {
    let desktop = Desktop::start().await.with_keyring().await;
    let world = World::start().await;
    add_kim(&world).await;

    let window = desktop.open("kim", &[]).await;
    window.see("kept in the system keyring").await;
    sign_in(&window, "http://bulkhead.invalid", PASSWORD).await;
    window.see("Plain HTTP is allowed only to this computer").await;
    sign_in(&window, &world.control().url, "not the right password").await;
    window.texts("[role=alert]", |alerts| alerts.iter().any(|alert| alert.contains("password"))).await;
    sign_in(&window, &world.control().url, PASSWORD).await;
    window.see("No tenants yet").await;
    window.capture("fleet-empty").await;
    window.close().await;

    let window = desktop.open("kim", &[]).await;
    window.see("No tenants yet").await;
    window.click("Account").await;
    window.capture("account-menu").await;
    window.pick("Sign out").await;
    window.see(EMAIL).await;
    window.see("Open the sandbox").await;
    window.close().await;

    let window = desktop.open("kim", &[]).await;
    window.see("Open the sandbox").await;
    assert!(!window.text().await.contains("session has ended"), "the token was left in the keyring");
}

#[tokio::test]
async fn without_a_keyring_the_token_stays_in_memory_and_out_of_the_page() {
    let desktop = Desktop::start().await;
    let world = World::start().await;
    let kim = add_kim(&world).await;
    let url = world.control().url;

    let window = desktop.open("kim", &[]).await;
    window.see("kept in memory only").await;
    sign_in(&window, &url, PASSWORD).await;
    window.see("Token in memory only").await;

    let request =
        "return __TAURI_INTERNALS__.invoke('request', {request: arguments[0]}).catch((refusal) => refusal)";
    let ask = async |method: &str, path: &str, body: Value| {
        window.run(request, json!([{"method": method, "path": path, "body": body}])).await
    };
    assert_eq!(ask("GET", "/api/me", Value::Null).await["body"]["email"], EMAIL);
    for path in ["/api/sign-in", "/api/me/../sign-in"] {
        assert_eq!(ask("POST", path, json!({"email": EMAIL, "password": PASSWORD})).await["code"], "invalid");
    }
    let fetch = "return fetch(arguments[0], {mode: 'no-cors'}).then(() => 'sent', () => 'blocked')";
    assert_eq!(window.run(fetch, json!([format!("{url}/api/me")])).await, "blocked");

    let access = format!("/api/staff/{}/access", kim["id"].as_str().unwrap());
    world.staff("admin").put(&access, json!({"roles": ["support"], "disabled": true})).await.ok();
    window.see("Your session has ended").await;
}

#[tokio::test]
async fn a_lost_server_shows_as_stale_figures_and_heals() {
    let desktop = Desktop::start().await;
    let world = World::start().await;
    let long_name = "<b>Überregionale</b> Donaudampfschifffahrtsgesellschaft für Wasserwirtschaft und Söhne";
    let limits = r#"limits = { monthly_budget = "999999999999.00" }"#;
    world.apply(&format!("[[tenant]]\nslug = \"acme\"\nname = \"{long_name}\"\n{limits}")).await;
    let acme = world.key("acme", json!({"name": "app"})).await;
    // At 1.00 a million in and 2.00 a million out, each call is charged 0.25.
    let usage = json!({"prompt_tokens": 248_000, "completion_tokens": 1000});
    world.sim.set(Behaviour { usage: Some(usage), ..Behaviour::default() });
    acme.chat("hello").await.ok();

    let window = desktop.open_as(&world, "finance").await;
    let spend_is =
        async |amount: &str| window.texts("tbody td:nth-child(2)", |cells| cells == [amount]).await;
    spend_is("$0.25").await;
    window.see(long_name).await;

    world.control().kill().await;
    window.see("Showing stale data, last updated").await;
    acme.chat("hello").await.ok();
    spend_is("$0.25").await;
    window.texts(".page-header", |headers| headers.len() == 1 && !headers[0].contains("Updated")).await;
    window.capture("stale").await;

    world.control().restart().await;
    spend_is("$0.50").await;
    window.see_no("Showing stale data").await;

    window.resize(1024, 700).await;
    window.open_row(long_name).await;
    window.see("$999,999,999,999.00").await;
    window.capture("small-long-name").await;
}
