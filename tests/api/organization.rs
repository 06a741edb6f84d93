//! The tenant API: what a tenant's own administrator can and cannot do, and its own provider keys.

use bulkhead_tests::*;

use crate::desk::*;

pub fn org(path: &str) -> String {
    format!("/v1/organization{path}")
}

/// Creates the tenant, and returns its administrator.
pub async fn administrator(world: &World, slug: &str, settings: &str) -> Client {
    world.apply(&format!("[[tenant]]\nslug = \"{slug}\"\nname = \"{slug}\"\n{settings}")).await;
    world.key(slug, json!({"name": "admin", "role": "admin"})).await
}

pub async fn create(admin: &Client, path: &str, body: Value) -> String {
    text(&admin.post(&org(path), body).await.ok()["id"])
}

pub async fn issue(admin: &Client, request: Value) -> Client {
    let issued = admin.post(&org("/keys"), request).await.ok();
    let mut client = admin.with_token(&text(&issued["secret"]));
    client.key_id = text(&issued["id"]);
    client
}

/// Adds a user to the default workspace, and returns the membership's path.
pub async fn enrol(admin: &Client, subject: &str, role: &str) -> String {
    let user = create(admin, "/users", json!({"subject": subject})).await;
    let workspace = text(&admin.get(&org("/workspaces")).await.ok()[0]["id"]);
    let membership = org(&format!("/workspaces/{workspace}/members/{user}"));
    admin.put(&membership, json!({"role": role})).await.ok();
    membership
}

async fn acts_of_tenants(world: &World) -> Vec<String> {
    let page = world.staff("security").get("/api/audit?limit=500").await.ok();
    let entries = page["items"].as_array().unwrap().iter().rev();
    entries.filter(|entry| entry["actor"]["kind"] == "tenant").map(|entry| text(&entry["action"])).collect()
}

#[tokio::test]
async fn an_administrator_manages_people_projects_and_keys_and_each_change_is_audited() {
    let world = World::start().await;
    let admin = administrator(&world, "acme", "").await;
    let workspace = create(&admin, "/workspaces", json!({"name": "lab"})).await;
    admin.put(&org(&format!("/workspaces/{workspace}")), json!({"name": "research"})).await.ok();
    create(&admin, "/projects", json!({"name": "evals", "workspace": "research"})).await;
    let user = create(&admin, "/users", json!({"subject": "ada"})).await;
    let hers = json!({"name": "laptop", "project": "evals", "user": "ada"});
    assert_mentions(admin.post(&org("/keys"), hers.clone()).await.expect(400), "not a member");
    let membership = org(&format!("/workspaces/{workspace}/members/{user}"));
    admin.put(&membership, json!({"role": "member"})).await.ok();

    let old = issue(&admin, hers).await;
    old.chat("hello").await.ok();
    old.get(&org("/keys")).await.expect(403);
    old.post(&org("/keys"), json!({"name": "mine", "role": "admin"})).await.expect(403);
    let rotated =
        admin.post(&org(&format!("/keys/{}/rotate", old.key_id)), json!({"overlap_seconds": 0})).await.ok();
    let new = old.with_token(&text(&rotated["secret"]));
    old.chat("hello").await.expect(401);
    new.chat("hello").await.ok();
    admin.put(&org(&format!("/users/{user}/limits")), json!({"tokens_per_request": 1})).await.ok();
    assert_mentions(new.chat("hello").await.expect(400), "too_many_tokens");
    admin.delete(&membership).await.ok();
    new.chat("hello").await.expect(403);
    admin.delete(&org(&format!("/keys/{}?reason=left", text(&rotated["id"])))).await.ok();
    new.chat("hello").await.expect(401);
    assert_eq!(
        column(&admin.get(&org("/keys")).await.ok()["items"], "state"),
        ["revoked", "expired", "active"]
    );
    admin.delete(&org(&format!("/users/{user}"))).await.ok();
    admin.delete(&org(&format!("/workspaces/{workspace}"))).await.expect(409);

    assert_eq!(admin.get(&org("")).await.ok()["trace_content"], false);
    admin.put(&org("/tracing"), json!({"trace_content": true})).await.ok();
    assert_eq!(admin.get(&org("")).await.ok()["trace_content"], true);
    assert_eq!(
        acts_of_tenants(&world).await.join(" "),
        "create_workspace rename_workspace create_project create_user set_membership issue_key rotate_key \
         set_user_limits remove_membership revoke_key delete_user set_trace_consent"
    );
}

#[tokio::test]
async fn an_administrator_cannot_widen_their_tenants_limits_or_touch_a_neighbour() {
    let world = World::start().await;
    let admin = administrator(&world, "acme", "limits = { tokens_per_request = 50 }").await;
    let neighbour = administrator(&world, "beta", "").await;
    admin.put(&org(""), json!({"limits": {}})).await.expect(405);
    admin.post(&org("/projects"), json!({"name": "vital", "critical": true})).await.expect(403);
    let project =
        create(&admin, "/projects", json!({"name": "big", "limits": {"tokens_per_request": 9000}})).await;
    admin
        .put(&org(&format!("/projects/{project}")), json!({"name": "big", "critical": true}))
        .await
        .expect(403);
    let key = issue(&admin, json!({"name": "big", "project": "big"})).await;
    assert_eq!(
        key.chat_with(json!({"max_tokens": 1000})).await.expect(400)["error"]["limit"]["level"],
        "tenant"
    );

    let membership = enrol(&admin, "ada", "member").await;
    let (workspace, user) = membership.split_once("/members/").unwrap();
    let key_path = org(&format!("/keys/{}", key.key_id));
    for path in [
        &membership,
        workspace,
        &key_path,
        &org(&format!("/users/{user}")),
        &org(&format!("/projects/{project}")),
    ] {
        neighbour.delete(path).await.expect(404);
    }
    neighbour.post(&format!("{key_path}/rotate"), json!({})).await.expect(404);
    neighbour.put(&membership, json!({"role": "admin"})).await.expect(404);
    neighbour.post(&org("/keys"), json!({"name": "x", "project": "big"})).await.expect(400);
    assert_eq!(neighbour.get(&org("/users")).await.ok()["items"], json!([]));
}

#[tokio::test]
async fn bad_input_and_floods_of_changes_are_refused_but_revoking_never_waits() {
    let world = World::start().await;
    let admin = administrator(&world, "acme", "").await;
    admin.with_token("").get(&org("/keys")).await.expect(401);
    for body in [json!({}), json!({"name": "a\u{0}b"}), json!({"name": "x".repeat(201)}), json!({"name": 7})]
    {
        assert_mentions(admin.post(&org("/workspaces"), body).await.expect(400), "invalid_request");
    }
    admin.post(&org("/workspaces"), json!({"name": "x".repeat(70_000)})).await.expect(413);
    admin.get(&org("/keys?limit=many")).await.expect(400);
    admin.get(&org("/users?q=%00")).await.expect(400);
    admin.delete(&org("/keys/nonsense")).await.expect(404);

    let spare = issue(&admin, json!({"name": "spare"})).await;
    world
        .execute(
            "INSERT INTO audit (entry, id, at, tenant_id, topic, action, outcome)
             SELECT entry, gen_random_uuid(), now() + interval '1 hour', tenant_id, topic, action, outcome
             FROM (SELECT * FROM audit ORDER BY position DESC LIMIT 1) last, generate_series(1, 300)",
        )
        .await;
    assert_mentions(admin.post(&org("/keys"), json!({"name": "more"})).await.expect(429), "300 changes");
    admin.delete(&org(&format!("/keys/{}", spare.key_id))).await.ok();
}

#[tokio::test]
async fn a_tenants_own_key_reaches_only_its_provider_and_region_costs_nothing_and_is_kept_nowhere() {
    const SECRETS: [&str; 2] = ["sk-own-first-4f9a", "sk-own-second-77c1"];
    let world = World::start().await;
    let move_provider = async |region: &str| {
        let provider = "name = \"sim\"\nkind = \"openai\"\nbase_url = \"{sim}\"";
        world.apply(&format!("[[provider]]\n{provider}\nregion = \"{region}\"")).await
    };
    move_provider("eu").await;
    world.apply("[[plan]]\nname = \"basic\"\nentitlements = { features = [\"chat\"] }").await;
    let admin = administrator(&world, "acme", "").await;
    let neighbour = administrator(&world, "beta", "plan = \"basic\"").await;
    let path = org("/providers/sim/key");
    let key = |secret: &str, region: &str| json!({"api_key": secret, "region": region});
    // The key that the provider saw, the key that the ledger names, and whether the call cost us anything.
    let call = async |client: &Client| {
        let reply = client.chat("hello").await;
        reply.ok();
        let event =
            format!("SELECT to_jsonb(ledger) FROM ledger WHERE id = '{}'", reply.header("x-request-id"));
        let event = eventually_some("the event", async || {
            world.scalar::<Option<Value>>(&format!("SELECT ({event})")).await
        });
        let (event, seen) = (event.await, world.sim.requests().pop().unwrap());
        let bearer = seen.headers["authorization"].to_str().unwrap();
        json!([
            bearer.strip_prefix("Bearer "),
            event["provider_key_id"],
            event["cost"].as_f64().unwrap() > 0.0
        ])
    };

    let mut kept = String::new();
    for (client, path, body, status) in [
        (&neighbour, &path, key(SECRETS[0], "eu"), 403),
        (&admin, &path, key(SECRETS[0], "us"), 400),
        (&admin, &path, key("two\r\nlines", "eu"), 400),
        (&admin, &path, json!(SECRETS[0]), 400),
        (&admin, &org("/providers/other/key"), key(SECRETS[0], "eu"), 404),
    ] {
        kept += &client.put(path, body).await.expect(status).to_string();
    }
    for secret in SECRETS {
        let stored = admin.put(&path, key(secret, "eu")).await.ok();
        assert_eq!(call(&admin).await, json!([secret, stored["id"], false]));
        assert_eq!(call(&neighbour).await, json!(["sim-secret", null, true]));
        let providers = admin.get(&org("/providers")).await.ok();
        assert_eq!(providers[0]["key"]["id"], stored["id"]);
        kept += &format!("{stored}{providers}");
    }
    world.sim.script(Behaviour::fault(Fault::Status(401)));
    let rejected = admin.chat("hello").await.expect(403).to_string();
    assert_mentions(&rejected, "own key");

    kept += &(rejected + &world.logs() + &world.staff("security").get("/api/audit?limit=500").await.text);
    let tables: Vec<String> =
        world.scalar("SELECT array_agg(tablename::text) FROM pg_tables WHERE schemaname = 'public'").await;
    for table in tables {
        kept += &world
            .scalar::<String>(&format!("SELECT coalesce(string_agg(t::text, ' '), '') FROM {table} t"))
            .await;
    }
    for secret in SECRETS {
        let in_hex: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
        assert!(!kept.contains(secret) && !kept.contains(&in_hex), "{secret} is kept somewhere");
    }

    move_provider("us").await;
    let received = world.sim.counts().received;
    admin.chat("hello").await.expect(403);
    assert_eq!(world.sim.counts().received, received);
    neighbour.delete(&path).await.expect(404);
    admin.delete(&path).await.ok();
    assert_eq!(call(&admin).await, json!(["sim-secret", null, true]));
    assert_eq!(
        acts_of_tenants(&world).await,
        ["set_provider_key", "rotate_provider_key", "remove_provider_key"]
    );
}
