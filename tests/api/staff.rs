//! Staff accounts and signing in.

use bulkhead_tests::*;

use crate::desk::*;

#[tokio::test]
async fn the_command_line_makes_only_the_first_admin_and_the_first_of_security() {
    let world = world_without_gateway().await;
    let create = |role, email| ["account", "create", "--role", role, "--name", "First", "--email", email];
    assert_mentions(world.run(&create("admin", "a@example.com"), &[], "").await.stderr, "already");
    world.execute("UPDATE staff SET disabled = true").await;

    let made = world.run(&create("admin", "a@example.com"), &[], "").await;
    let password = made.stdout.split_whitespace().last().unwrap();
    assert_eq!(sign_in(&world, "A", password).await.ok()["me"]["roles"], json!(["admin"]));
    let typed = [&create("security", "s@example.com")[..], &["--password-stdin"]].concat();
    assert_mentions(world.run(&typed, &[], "short\n").await.stderr, "12 to 256");
    assert!(world.run(&typed, &[], &format!("{PASSWORD}\n")).await.success);
    sign_in(&world, "s", PASSWORD).await.ok();
    let stored: String = world.scalar("SELECT password_hash FROM staff WHERE email = 's@example.com'").await;
    assert!(stored.starts_with("$argon2id$"));
}

#[tokio::test]
async fn guessing_is_throttled_alike_for_known_and_unknown_addresses() {
    let world = world_without_gateway().await;
    hire(&world, "kim", &["finance"]).await;
    for name in ["kim", "nobody"] {
        let guesses =
            futures_util::future::join_all((0..8).map(|_| sign_in(&world, name, "a wrong password"))).await;
        let mut statuses: Vec<_> = guesses.iter().map(|reply| reply.status).collect();
        statuses.sort();
        assert_eq!(statuses, [401, 401, 401, 401, 401, 429, 429, 429]);
        world.execute("UPDATE password_attempts SET last_at = now() + interval '10 minutes'").await;
    }
    sign_in(&world, "kim", PASSWORD).await.expect(429);
    world.execute("UPDATE password_attempts SET last_at = now() - interval '61 seconds'").await;
    sign_in(&world, "kim", PASSWORD).await.ok();
    let refused = trail(&world, "topic=sign_in&outcome=refused").await;
    assert_eq!(
        refused[4..6],
        ["Someone failed to sign in as kim@example.com.", "Someone failed to sign in as an unknown account."]
    );
}

#[tokio::test]
async fn a_token_ends_by_expiry_sign_out_a_new_password_or_disabling() {
    let world = world_without_gateway().await;
    let (expiring, id) = hire(&world, "kim", &["finance"]).await;
    let again = async |password| {
        world.anonymous().with_token(&text(&sign_in(&world, "kim", password).await.ok()["token"]))
    };
    expiring.get("/api/me").await.ok();
    world.execute("UPDATE staff_tokens SET expires_at = expires_at - interval '12 hours'").await;
    expiring.get("/api/me").await.expect(401);

    let (leaving, elsewhere, kim) = (again(PASSWORD).await, again(PASSWORD).await, again(PASSWORD).await);
    leaving.post("/api/sign-out", json!({})).await.ok();
    leaving.get("/api/me").await.expect(401);
    elsewhere.get("/api/me").await.ok();
    let new = "a brand new password";
    kim.post("/api/me/password", json!({"current": "not the password", "new": new})).await.expect(403);
    kim.post("/api/me/password", json!({"current": PASSWORD, "new": new})).await.ok();
    elsewhere.get("/api/me").await.expect(401);

    let access = format!("/api/staff/{id}/access");
    kim.get("/api/tenants/acme/statement").await.ok();
    world.staff("admin").put(&access, json!({"roles": []})).await.ok();
    kim.get("/api/tenants/acme/statement").await.expect(403);
    world.staff("admin").put(&access, json!({"roles": ["finance"], "disabled": true})).await.ok();
    sign_in(&world, "kim", new).await.expect(401);
    world.staff("admin").put(&access, json!({"roles": ["finance"]})).await.ok();
    kim.get("/api/me").await.expect(401);
    again(new).await.get("/api/me").await.ok();
}

#[tokio::test]
async fn a_privileged_role_reaches_new_hands_only_through_security() {
    let world = world_without_gateway().await;
    let admin = world.staff("admin");
    let (kim, id) = hire(&world, "kim", &["support"]).await;
    let (access, reset) = (format!("/api/staff/{id}/access"), format!("/api/staff/{id}/password"));
    let promotion = json!({"roles": ["finance", "security"]});
    let roles = async |password| sign_in(&world, "kim", password).await.ok()["me"]["roles"].take();

    let waiting = admin.put(&access, promotion.clone()).await.ok();
    assert_eq!(kim.get("/api/me").await.ok()["roles"], json!(["finance"]));
    // A reset made while the role is pending must not inherit it.
    assert!(admin.post(&reset, json!({"password": PASSWORD})).await.ok()["approval"].is_null());
    approve(&world, &waiting).await.expect(409);
    approve(&world, &admin.put(&access, promotion.clone()).await.ok()).await.ok();
    assert_eq!(roles(PASSWORD).await, json!(["finance", "security"]));

    let known_to_admin = "known to the admin";
    let waiting = admin.post(&reset, json!({"password": known_to_admin})).await.ok();
    sign_in(&world, "kim", known_to_admin).await.expect(401);
    let kim = kim.with_token(&text(&sign_in(&world, "kim", PASSWORD).await.ok()["token"]));
    kim.post(&format!("/api/approvals/{}/approve", text(&waiting["approval"]["id"])), json!({}))
        .await
        .expect(403);
    approve(&world, &waiting).await.ok();
    kim.get("/api/me").await.expect(401);

    admin.put(&access, json!({"roles": ["finance", "security"], "disabled": true})).await.ok();
    assert_eq!(admin.put(&access, promotion).await.ok()["approval"]["kind"], "roles");
    assert_eq!(roles(known_to_admin).await, json!(["finance"]));
    let own = text(&admin.get("/api/me").await.ok()["id"]);
    admin.put(&format!("/api/staff/{own}/access"), json!({"roles": ["admin", "operator"]})).await.expect(403);
}
