//! What the control plane's tests share.

use bulkhead_tests::*;

pub const PASSWORD: &str = "correct horse battery";

/// The control plane alone, with the tenant `acme`, which has no key yet.
pub async fn world_without_gateway() -> World {
    let world = World::start_with(Setup { gateways: 0, ..Setup::default() }).await;
    world.apply("[[tenant]]\nslug = \"acme\"\nname = \"Acme GmbH\"").await;
    world
}

pub async fn sign_in(world: &World, name: &str, password: &str) -> Reply {
    world
        .anonymous()
        .post("/api/sign-in", json!({"email": format!("{name}@example.com"), "password": password}))
        .await
}

/// A new member of staff, signed in with a password, and their account's id.
pub async fn hire(world: &World, name: &str, roles: &[&str]) -> (Client, String) {
    let account =
        json!({"name": name, "email": format!("{name}@example.com"), "roles": roles, "password": PASSWORD});
    let created = world.staff("admin").post("/api/staff", account).await.ok();
    if !created["approval"].is_null() {
        approve(world, &created).await.ok();
    }
    let token = text(&sign_in(world, name, PASSWORD).await.ok()["token"]);
    (world.anonymous().with_token(&token), text(&created["id"]))
}

/// Security approves what the answer to a change says it is waiting for.
pub async fn approve(world: &World, waiting: &Value) -> Reply {
    world
        .staff("security")
        .post(&format!("/api/approvals/{}/approve", text(&waiting["approval"]["id"])), json!({}))
        .await
}

/// The sentences of the matching audit entries, oldest first.
pub async fn trail(world: &World, filter: &str) -> Vec<String> {
    let page = world.staff("security").get(&format!("/api/audit?limit=500&{filter}")).await.ok();
    column(&page["items"], "sentence").into_iter().rev().collect()
}

#[track_caller]
pub fn text(value: &Value) -> String {
    let Some(text) = value.as_str() else { panic!("{value} is not text") };
    text.to_owned()
}

#[track_caller]
pub fn column(rows: &Value, field: &str) -> Vec<String> {
    let Some(rows) = rows.as_array() else { panic!("{rows} is not a list") };
    rows.iter().map(|row| text(&row[field])).collect()
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text}");
}
