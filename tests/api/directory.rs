//! Workspaces, projects, users and suspension, as operators edit them.

use bulkhead_api::can;
use bulkhead_api::config::ProjectConfig;
use bulkhead_api::keys::NewKey;
use bulkhead_store::policy::{Policy, Selection};
use bulkhead_store::staff::TenantAccess;
use bulkhead_tests::*;

use crate::desk::*;

#[tokio::test]
async fn edits_reach_the_gateway_and_stay_inside_their_tenant() {
    let world = World::start().await;
    let acme = world.tenant("acme", "").await;
    world.tenant("beta", "").await;
    let operator = world.staff("operator");
    let create = async |what: &str, body| {
        text(&operator.post(&format!("/api/tenants/acme/{what}"), body).await.ok()["id"])
    };
    let workspace = create("workspaces", json!({"name": "labs"})).await;
    let project = create("projects", json!({"name": "bot", "workspace": "labs"})).await;
    let user = create("users", json!({"subject": "ada"})).await;
    let member = format!("workspaces/{workspace}/members/{user}");
    for (what, body) in [
        ("workspaces", json!({"name": "labs"})),
        ("projects", json!({"name": "bot"})),
        ("users", json!({"subject": "ada"})),
    ] {
        assert_mentions(
            operator.post(&format!("/api/tenants/acme/{what}"), body).await.expect(409),
            "already",
        );
    }
    let key = json!({"name": "ada's", "project": "bot", "user": "ada"});
    assert_mentions(operator.post("/api/tenants/acme/keys", key.clone()).await.expect(400), "not a member");
    operator.put(&format!("/api/tenants/acme/{member}"), json!({"role": "member"})).await.ok();
    let ada = world.key("acme", key).await;
    ada.chat("hello").await.ok();

    for (path, body) in [
        (format!("workspaces/{workspace}"), json!({"name": "taken"})),
        (format!("projects/{project}"), json!({"name": "taken"})),
        (member, json!({"role": "admin"})),
    ] {
        operator.put(&format!("/api/tenants/beta/{path}"), body).await.expect(404);
        operator.delete(&format!("/api/tenants/beta/{path}")).await.expect(404);
    }
    operator.delete(&format!("/api/tenants/beta/users/{user}")).await.expect(404);
    let project = format!("/api/tenants/acme/projects/{project}");
    assert_mentions(
        operator.put(&project, json!({"name": "bot", "workspace": "default"})).await.expect(400),
        "cannot move",
    );
    operator.delete(&project).await.expect(409);
    operator.delete(&format!("/api/tenants/acme/workspaces/{workspace}")).await.expect(409);

    operator
        .put(&format!("/api/tenants/acme/users/{user}/limits"), json!({"monthly_budget": "0"}))
        .await
        .ok();
    world.synced().await;
    assert_mentions(ada.chat("hello").await.text, "budget");
    operator.delete(&format!("/api/tenants/acme/users/{user}")).await.ok();
    world.synced().await;
    ada.chat("hello").await.expect(401);

    for (action, status) in [("suspend", 403), ("resume", 200)] {
        operator.post(&format!("/api/tenants/acme/{action}"), json!({})).await.ok();
        world.synced().await;
        acme.chat("hello").await.expect(status);
    }
}

#[tokio::test]
async fn a_tenants_own_administrator_needs_no_approval_and_is_audited_as_the_tenant() {
    let world = world_without_gateway().await;
    let store = world.store().await;
    let access_with = async |role| {
        let key = world.key("acme", json!({"name": role, "role": role})).await;
        let policy = Policy::load(store.clone(), false).await.unwrap();
        let context =
            policy.authenticate(&key.token, Selection::default(), Default::default()).await.unwrap();
        TenantAccess::<can::ManageTenants>::of_administrator(&context)
    };
    assert!(access_with("member").await.is_err());
    let acme = access_with("admin").await.unwrap();

    let issued = store.issue_key(&acme, &NewKey { name: "ours".into(), ..NewKey::default() }).await.unwrap();
    assert!(issued.secret.is_some());
    assert_mentions(
        &trail(&world, &format!("id={}", issued.id)).await[0],
        "An administrator of acme issued the key ours",
    );
    assert!(
        world.staff("support").get("/api/tenants/acme/keys").await.ok()["items"][0]["issued_by"].is_null()
    );
    let critical = ProjectConfig { name: "vital".into(), critical: true, ..ProjectConfig::default() };
    assert_mentions(store.save_project(&acme, None, critical).await.unwrap_err(), "operators decide");
}
