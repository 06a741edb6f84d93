//! Who a call is from: tokens of a real OpenID provider, tenants named beside the credential, and access taken away.

use bulkhead_tests::*;

use crate::desk::*;
use crate::issuer::{AUDIENCE, Issuer};
use crate::organization::{administrator, create, enrol, issue, org};

async fn world_trusting_loopback(gateways: usize) -> World {
    let world = World::start_with(Setup { gateways: 0, ..Setup::default() }).await;
    for _ in 0..gateways {
        world.start_gateway_with(&["--trust-loopback-issuers"]).await;
    }
    world
}

async fn tenant_of(world: &World, issuer: &Issuer, slug: &str, settings: &str) -> Client {
    let admin = administrator(world, slug, settings).await;
    admin.put(&org("/token-issuer"), issuer.settings().await).await.ok();
    admin
}

/// Makes a call, and returns the tenant, project and user that the ledger charges it to.
async fn charged_to(world: &World, caller: &Client) -> String {
    let reply = caller.chat("hello").await;
    reply.ok();
    let query = format!(
        "SELECT (SELECT concat_ws('/', slug, p.name, subject) FROM ledger l JOIN tenants t ON t.id = l.tenant_id
                 JOIN projects p ON p.id = project_id JOIN users u ON u.id = user_id WHERE l.id = '{}')",
        reply.header("x-request-id")
    );
    eventually_some("the event", async || world.scalar::<Option<String>>(&query).await).await
}

#[tokio::test]
async fn a_token_has_the_workspaces_and_the_role_that_the_server_gives_its_user() {
    let (world, issuer) = tokio::join!(world_trusting_loopback(1), Issuer::start());
    let admin = tenant_of(&world, &issuer, "acme", "").await;
    let ada = admin.with_token(&issuer.token("ada").await);
    ada.chat("hello").await.expect(401);
    let membership = enrol(&admin, "ada", "member").await;
    assert_eq!(charged_to(&world, &ada).await, "acme/default/ada");
    let elliptic = ada.with_token(&issuer.token_for("ada", "elliptic", AUDIENCE).await);
    assert_eq!(charged_to(&world, &elliptic).await, "acme/default/ada");

    create(&admin, "/projects", json!({"name": "web"})).await;
    create(&admin, "/projects", json!({"name": "evals", "workspace": "research"})).await;
    assert_eq!(charged_to(&world, &ada.with_header("x-bulkhead-project", "web")).await, "acme/web/ada");
    ada.with_header("x-bulkhead-project", "evals").chat("hello").await.expect(403);
    ada.with_header("x-bulkhead-workspace", "research").chat("hello").await.expect(403);

    ada.put(&membership, json!({"role": "admin"})).await.expect(403);
    admin.put(&membership, json!({"role": "admin"})).await.ok();
    let her_key = issue(&ada, json!({"name": "laptop", "user": "ada", "role": "admin"})).await;
    assert_mentions(trail(&world, "topic=key").await.pop().unwrap(), "ada of acme issued the key laptop");
    her_key.get(&org("/keys")).await.ok();
    admin.put(&membership, json!({"role": "member"})).await.ok();
    for demoted in [&ada, &her_key] {
        demoted.get(&org("/keys")).await.expect(403);
    }
    admin.delete(&org("/token-issuer")).await.ok();
    ada.chat("hello").await.expect(401);
}

#[tokio::test]
async fn expired_altered_foreign_and_misaddressed_tokens_are_refused() {
    let (world, issuer, stranger) =
        tokio::join!(world_trusting_loopback(1), Issuer::start(), Issuer::start());
    let admin = tenant_of(&world, &issuer, "acme", "").await;
    enrol(&admin, "ada", "admin").await;
    enrol(&admin, "bob", "member").await;
    let brief = admin.with_token(&issuer.token_for("ada", "brief", AUDIENCE).await);
    let (ada, bob) = (issuer.token("ada").await, issuer.token("bob").await);
    let [hers, his] = [&ada, &bob].map(|token| token.split('.').collect::<Vec<_>>());
    // In base64url: {"alg":"none"} and {"alg":"HS256"}.
    let (unsigned, shared_secret) = ("eyJhbGciOiJub25lIn0", "eyJhbGciOiJIUzI1NiJ9");
    for (token, why) in [
        ([his[0], hers[1], his[2]].join("."), "not valid"),
        ([hers[0], hers[1], ""].join("."), "not valid"),
        ([unsigned, hers[1], ""].join("."), "Incorrect"),
        ([shared_secret, hers[1], hers[2]].join("."), "not valid"),
        (stranger.token("ada").await, "not valid"),
        (issuer.token_for("ada", "rsa", "urn:elsewhere").await, "another audience"),
    ] {
        assert_mentions(admin.with_token(&token).chat("hello").await.expect(401), why);
    }
    eventually("the token to expire", async || brief.get("/v1/models").await.status != 200).await;
    assert_mentions(brief.chat("hello").await.expect(401), "expired");
    assert_eq!(world.sim.counts().received, 0);

    let ada = admin.with_token(&ada);
    ada.chat("hello").await.ok();
    assert_mentions(ada.via(&world.start_gateway().await).chat("hello").await.expect(503), "public HTTPS");
    assert!(!world.logs().contains(hers[2]));
}

#[tokio::test]
async fn a_user_of_two_organisations_chooses_only_between_them() {
    let (world, issuer) = tokio::join!(world_trusting_loopback(1), Issuer::start());
    let acme = tenant_of(&world, &issuer, "acme", "").await;
    enrol(&acme, "ada", "admin").await;
    for (slug, subject) in [("beta", "ada"), ("gamma", "bob")] {
        enrol(&administrator(&world, slug, "").await, subject, "member").await;
        world
            .staff("operator")
            .put(&format!("/api/tenants/{slug}/token-issuer"), issuer.settings().await)
            .await
            .ok();
    }
    world.approve_all().await;
    let ada = acme.with_token(&issuer.token("ada").await);
    let at = |tenant| ada.with_header("x-bulkhead-tenant", tenant);

    assert_mentions(ada.chat("hello").await.expect(400), "x-bulkhead-tenant");
    assert_eq!(charged_to(&world, &at("acme")).await, "acme/default/ada");
    assert_eq!(charged_to(&world, &at("beta")).await, "beta/default/ada");
    assert_eq!(at("acme").get(&org("")).await.ok()["slug"], "acme");
    at("beta").get(&org("")).await.expect(403);
    at("acme").chat_with(json!({"tenant": "beta"})).await.expect(403);
    let (foreign, unknown) = (at("gamma").chat("hello").await, at("nobody").chat("hello").await);
    assert_eq!(foreign.expect(401)["error"]["message"], unknown.expect(401)["error"]["message"]);
}

#[tokio::test]
async fn a_neighbour_cannot_claim_or_block_a_tenants_tokens() {
    let (world, issuer) = tokio::join!(world_trusting_loopback(1), Issuer::start());
    let (acme, beta) =
        (tenant_of(&world, &issuer, "acme", "").await, administrator(&world, "beta", "").await);
    enrol(&acme, "ada", "member").await;
    enrol(&beta, "ada", "member").await;
    let mut settings = issuer.settings().await;
    beta.put(&org("/token-issuer"), settings.clone()).await.expect(409);
    settings["audience"] = "urn:beta".into();
    settings["jwks_url"] = format!("{}/missing", text(&settings["issuer"])).into();
    beta.put(&org("/token-issuer"), settings).await.ok();
    assert_eq!(charged_to(&world, &acme.with_token(&issuer.token("ada").await)).await, "acme/default/ada");
    beta.with_token(&issuer.token_for("ada", "rsa", "urn:beta").await).chat("hello").await.expect(503);
}

#[tokio::test]
async fn a_tenant_named_in_a_header_the_url_or_the_body_must_be_the_credentials() {
    let world = World::start().await;
    let (acme, beta) = (administrator(&world, "acme", "").await, administrator(&world, "beta", "").await);
    let beta_id = text(&beta.get(&org("")).await.ok()["id"]);
    let hello = json!({"model": "small", "messages": [{"role": "user", "content": "Hello"}]});
    for (tenant, status, calls) in
        [("beta", 403, 0), (&beta_id, 403, 0), ("nobody", 403, 0), ("acme", 200, 6)]
    {
        for header in ["x-bulkhead-tenant", "x-tenant-id"] {
            acme.with_header(header, tenant).chat("hello").await.expect(status);
            acme.with_header(header, tenant).get(&org("/keys")).await.expect(status);
        }
        for field in ["tenant", "tenant_id"] {
            acme.post(&format!("/v1/chat/completions?{field}={tenant}"), hello.clone()).await.expect(status);
            acme.get(&org(&format!("/keys?{field}={tenant}"))).await.expect(status);
            acme.chat_with(json!({field: tenant})).await.expect(status);
        }
        assert_eq!(world.sim.counts().received, calls);
    }
    acme.post(&org("/keys"), json!({"name": "x", "tenant": "beta"})).await.expect(400);
    acme.with_header("x-api-key", &beta.token).chat("hello").await.expect(401);
}

#[tokio::test]
async fn taking_access_away_ends_waiting_calls_on_every_gateway() {
    let (world, issuer) = tokio::join!(world_trusting_loopback(2), Issuer::start());
    let admin = tenant_of(&world, &issuer, "acme", "limits = { concurrency = 1 }").await;
    let membership = enrol(&admin, "ada", "member").await;
    let key = issue(&admin, json!({"name": "leaked"})).await;
    let callers = [key.clone(), admin.with_token(&issuer.token("ada").await), admin.clone()];
    let start = |caller: Client| tokio::spawn(async move { caller.chat("hello").await });
    let waiting = async |calls: i64| {
        let depth =
            async || world.scalar::<i64>("SELECT coalesce(sum(depth), 0) FROM tenant_load").await == calls;
        eventually(&format!("{calls} waiting calls"), depth).await
    };

    world.sim.pause();
    let running = start(admin.clone());
    eventually("the one slot to fill", async || world.sim.counts().running == 1).await;
    let [of_key, of_user, of_admin] = callers
        .map(|caller| Vec::from_iter(world.gateways().iter().map(|gateway| start(caller.via(gateway)))));
    waiting(6).await;

    let (revocation, operator) = (org(&format!("/keys/{}", key.key_id)), world.staff("operator"));
    for (change, calls, status, why, left) in [
        (admin.request(Method::DELETE, &revocation), of_key, 401, "revoked", 4),
        (admin.request(Method::DELETE, &membership), of_user, 403, "not a member", 2),
        (operator.request(Method::POST, "/api/tenants/acme/suspend"), of_admin, 403, "suspended", 0),
    ] {
        Reply::of(change).await.ok();
        for call in calls {
            assert_mentions(call.await.unwrap().expect(status), why);
        }
        waiting(left).await;
    }
    admin.get(&org("")).await.expect(403);
    world.sim.resume();
    running.await.unwrap().ok();
    assert_eq!(world.sim.counts().received, 1);
}
