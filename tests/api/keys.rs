//! A tenant's credentials: who may add one, and that secrets are shown once and kept nowhere.

use bulkhead_tests::*;

use crate::desk::*;

const KEYS: &str = "/api/tenants/acme/keys";

#[tokio::test]
async fn only_a_tenants_first_key_comes_without_approval() {
    let world = world_without_gateway().await;
    let operator = world.staff("operator");
    let racing =
        futures_util::future::join_all((0..4).map(|_| operator.post(KEYS, json!({"name": "first"})))).await;
    let issued: Vec<_> = racing.iter().filter(|reply| reply.json["secret"].is_string()).collect();
    assert_eq!(issued.len(), 1);
    operator.delete(&format!("{KEYS}/{}", text(&issued[0].json["id"]))).await.ok();

    let waiting = operator.post(KEYS, json!({"name": "second"})).await.ok();
    assert!(waiting["secret"].is_null());
    let collect = format!("{KEYS}/{}/collect", text(&waiting["id"]));
    operator.post(&collect, json!({})).await.expect(409);
    assert!(!approve(&world, &waiting).await.ok().to_string().contains("bh_test_"));
    let (other, _) = hire(&world, "olga", &["operator"]).await;
    other.post(&collect, json!({})).await.expect(403);
    other.get(&format!("/api/approvals/{}", text(&waiting["id"]))).await.expect(404);
    assert!(text(&operator.post(&collect, json!({})).await.ok()["secret"]).starts_with("bh_test_"));
    operator.post(&collect, json!({})).await.expect(409);
    assert_eq!(column(&operator.get(KEYS).await.ok()["items"], "state"), ["active", "revoked"]);
}

#[tokio::test]
async fn an_approval_is_no_use_to_its_requester_a_later_holder_of_the_account_or_after_it_lapses() {
    let world = world_without_gateway().await;
    world.key("acme", json!({"name": "first"})).await;
    let (both, _) = hire(&world, "max", &["operator", "security"]).await;
    let own = both.post(KEYS, json!({"name": "own"})).await.ok();
    both.post(&format!("/api/approvals/{}/approve", text(&own["id"])), json!({})).await.expect(403);
    world
        .staff("security")
        .post(&format!("/api/break-glass/{}/approve", text(&own["id"])), json!({}))
        .await
        .expect(404);
    world.execute("UPDATE approvals SET expires_at = now()").await;
    assert_mentions(approve(&world, &own).await.expect(409), "lapsed");

    let (olga, id) = hire(&world, "olga", &["operator"]).await;
    let hers = olga.post(KEYS, json!({"name": "hers"})).await.ok();
    approve(&world, &hers).await.ok();
    world
        .staff("admin")
        .post(&format!("/api/staff/{id}/password"), json!({"password": "known to the admin"}))
        .await
        .ok();
    let taken_over =
        olga.with_token(&text(&sign_in(&world, "olga", "known to the admin").await.ok()["token"]));
    taken_over.post(&format!("{KEYS}/{}/collect", text(&hers["id"])), json!({})).await.expect(409);
}

#[tokio::test]
async fn a_token_issuer_and_the_members_it_lets_in_need_approval_too() {
    let world = world_without_gateway().await;
    let (operator, path) = (world.staff("operator"), "/api/tenants/acme/token-issuer");
    let issuer = |audience| json!({"issuer": world.sim.url(), "audience": audience, "jwks_url": format!("{}/jwks", world.sim.url())});
    assert!(operator.put(path, issuer("first")).await.ok()["approval"].is_null());
    assert!(operator.post(KEYS, json!({"name": "ci"})).await.ok()["secret"].is_null());
    let waiting = operator.put(path, issuer("second")).await.ok();
    assert_eq!(operator.get(path).await.ok()["audience"], "first");
    approve(&world, &waiting).await.ok();
    assert_eq!(operator.get(path).await.ok()["audience"], "second");

    let user = text(&operator.post("/api/tenants/acme/users", json!({"subject": "ada"})).await.ok()["id"]);
    let workspace = text(&operator.get("/api/tenants/acme/workspaces").await.ok()[0]["id"]);
    let member = format!("/api/tenants/acme/workspaces/{workspace}/members/{user}");
    let roles = async || {
        column(&operator.get("/api/tenants/acme/users").await.ok()["items"][0]["memberships"], "role")
    };
    let waiting = operator.put(&member, json!({"role": "admin"})).await.ok();
    assert!(roles().await.is_empty());
    approve(&world, &waiting).await.ok();
    assert_eq!(roles().await, ["admin"]);
    operator.put(&member, json!({"role": "member"})).await.ok();
    assert_eq!(roles().await, ["member"]);

    operator.delete(path).await.ok();
    assert_eq!(operator.put(&member, json!({"role": "admin"})).await.ok()["approval"]["state"], "pending");
    assert_eq!(roles().await, ["member"]);
}

#[tokio::test]
async fn a_key_that_is_revoked_or_expires_while_it_waits_is_never_made() {
    let world = world_without_gateway().await;
    let (operator, security) = (world.staff("operator"), world.staff("security"));
    let first = operator.post(KEYS, json!({"name": "first"})).await.ok();
    let path = |key: &Value| format!("{KEYS}/{}", text(&key["id"]));
    let collect = async |key: &Value| operator.post(&format!("{}/collect", path(key)), json!({})).await;

    let pending = operator.post(KEYS, json!({"name": "pending"})).await.ok();
    world.apply("[[tenant]]\nslug = \"beta\"\nname = \"Beta\"").await;
    operator.delete(&path(&pending).replace("acme", "beta")).await.expect(404);
    operator.delete(&path(&pending)).await.ok();
    assert_mentions(approve(&world, &pending).await.expect(409), "withdrawn");

    let approved = operator.post(KEYS, json!({"name": "approved"})).await.ok();
    approve(&world, &approved).await.ok();
    for _ in 0..2 {
        security.delete(&path(&approved)).await.ok();
    }
    collect(&approved).await.expect(409);
    assert_eq!(trail(&world, "action=withdraw").await.len(), 2);

    let (end, brief) = loop {
        let end = chrono::Utc::now() + chrono::TimeDelta::seconds(1);
        let rotation = json!({"overlap_seconds": 0, "expires_at": end});
        let reply = operator.post(&format!("{}/rotate", path(&first)), rotation).await;
        // On a busy machine the second can be over before the request is read.
        if !reply.text.contains("in the past") {
            break (end, reply.ok());
        }
    };
    approve(&world, &brief).await.ok();
    tokio::time::sleep((end - chrono::Utc::now()).to_std().unwrap_or_default()).await;
    assert_mentions(collect(&brief).await.expect(409), "expiry passed");
    assert_eq!(column(&operator.get(KEYS).await.ok()["items"], "state"), ["active"]);
}

#[tokio::test]
async fn keys_rotate_expire_and_are_revoked_and_no_secret_is_kept() {
    let world = World::start().await;
    let (operator, support) = (world.staff("operator"), world.staff("support"));
    let rotate = async |old: &Client, overlap_seconds: u32| {
        let waiting = operator
            .post(&format!("{KEYS}/{}/rotate", old.key_id), json!({"overlap_seconds": overlap_seconds}))
            .await
            .ok();
        approve(&world, &waiting).await.ok();
        let issued = operator.post(&format!("{KEYS}/{}/collect", text(&waiting["id"])), json!({})).await.ok();
        world.synced().await;
        let mut new = old.with_token(&text(&issued["secret"]));
        new.key_id = text(&issued["id"]).parse().unwrap();
        new
    };
    let first = world.tenant("acme", "").await;
    let second = rotate(&first, 3600).await;
    let third = rotate(&second, 0).await;
    for (key, status) in [(&first, 200), (&second, 401), (&third, 200)] {
        key.chat("hello").await.expect(status);
    }
    let expiry = |key: &Client| format!("{KEYS}/{}/expiry", key.key_id);
    assert_mentions(
        support.put(&expiry(&first), json!({"expires_at": "2999-01-01T00:00:00Z"})).await.expect(400),
        "only come closer",
    );
    support.put(&expiry(&second), json!({"expires_at": "2999-01-01T00:00:00Z"})).await.expect(409);

    let found = support.post("/api/search", json!({"text": third.token})).await.ok();
    assert_eq!(
        json!([found[0]["kind"], found[0]["id"], found[0]["tenant"]]),
        json!(["key", third.key_id, "acme"])
    );
    world.tenant("beta", "").await;
    support.delete(&format!("/api/tenants/beta/keys/{}", third.key_id)).await.expect(404);
    support.delete(&format!("{KEYS}/{}?reason=leaked", third.key_id)).await.ok();
    world.synced().await;
    third.chat("hello").await.expect(401);
    first.with_token(&format!("{}x", first.token)).chat("hello").await.expect(401);
    support.delete(&format!("{KEYS}/{}", first.token)).await.expect(400);
    operator.post(KEYS, json!({"name": "x", "role": first.token})).await.expect(400);
    assert_eq!(column(&support.get(KEYS).await.ok()["items"], "state"), ["revoked", "expired", "active"]);

    let mut kept = world.logs() + &world.staff("security").get("/api/audit?limit=500").await.text;
    let tables: Vec<String> =
        world.scalar("SELECT array_agg(tablename::text) FROM pg_tables WHERE schemaname = 'public'").await;
    for table in tables {
        kept += &world
            .scalar::<String>(&format!("SELECT coalesce(string_agg(t::text, ' '), '') FROM {table} t"))
            .await;
    }
    for secret in [&first.token, &second.token, &third.token, &operator.token, "sim-secret"] {
        let in_hex: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
        assert!(!kept.contains(secret) && !kept.contains(&in_hex), "{secret} is kept somewhere");
    }
}
