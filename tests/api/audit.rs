//! No change and no disclosure without its audit entry.

use std::collections::BTreeMap;

use bulkhead_tests::*;

use crate::desk::*;
use crate::roles::operations;

const TABLES: &str = "platform plans providers models model_routes prices tenants workspaces projects users memberships api_keys
    token_issuers limit_increases staff staff_tokens approvals break_glass credentialed_tenants routes servers";

/// Takes each step twice: while audit entries cannot be written, and then for real.
struct Auditor<'a> {
    world: &'a World,
    /// The changing routes that no step has used yet.
    untried: BTreeMap<String, Value>,
}

impl Auditor<'_> {
    async fn state(&self) -> String {
        let rows = TABLES.split_whitespace().map(|table| match table {
            // A job marks these in the background.
            "break_glass" | "routes" => {
                format!("SELECT (to_jsonb(t) - 'closed' - 'ready')::text FROM {table} t")
            }
            _ => format!("SELECT t::text FROM {table} t"),
        });
        let rows = rows.collect::<Vec<_>>().join(" UNION ALL ");
        self.world.scalar(&format!("SELECT string_agg(row, ' ' ORDER BY row) FROM ({rows}) rows (row)")).await
    }

    /// `route` is as the OpenAPI document has it, with `{slug}` for acme and `ids` for its other blanks.
    async fn step(&mut self, client: &Client, route: &str, ids: &[&Value], body: Value) -> Value {
        self.untried.remove(route);
        let (method, path) = route.split_once(' ').unwrap();
        let mut ids = ids.iter();
        let fill = |part: &str| match part {
            "{slug}" => "acme".to_owned(),
            part if part.starts_with('{') => text(ids.next().unwrap()),
            part => part.to_owned(),
        };
        let path = path.split('/').map(fill).collect::<Vec<_>>().join("/");
        let send = || Reply::of(client.request(method.parse().unwrap(), &path).json(&body));

        let before = self.state().await;
        self.world.execute("REVOKE INSERT ON audit FROM bulkhead_serving").await;
        assert_eq!(send().await.expect(500)["code"], "internal", "{route}");
        assert!(self.state().await == before, "{route} changed something without its entry");
        self.world.execute("GRANT INSERT ON audit TO bulkhead_serving").await;

        let reply = send().await;
        assert_eq!(reply.status, 200, "{route}: {}", reply.text);
        let entries = trail(self.world, &format!("outcome=done&id={}", reply.header("x-request-id"))).await;
        assert!(!entries.is_empty(), "{route} left no entry");
        reply.json
    }
}

#[tokio::test]
async fn every_change_and_content_read_has_an_entry_or_does_not_happen() {
    let world = World::start().await;
    let file = world
        .tenant("acme", "limits = { rpm = 100 }")
        .await
        .upload("plan.txt", b"canary".to_vec())
        .await
        .ok();
    let mut untried = operations(&world).await;
    // A search changes nothing, and moves have tests of their own.
    untried.retain(|route, operation| {
        !route.starts_with("GET") && route != "POST /api/search" && operation["tags"][0] != "migration"
    });
    let mut audited = Auditor { world: &world, untried };
    let none = || json!({});
    let [support, security, operator, admin] =
        ["support", "security", "operator", "admin"].map(|role| world.staff(role));

    let account =
        json!({"name": "Kim", "email": "kim@example.com", "roles": ["finance"], "password": PASSWORD});
    let kim = audited.step(&admin, "POST /api/staff", &[], account).await;
    audited.step(&admin, "PUT /api/staff/{id}/access", &[&kim["id"]], json!({"roles": ["support"]})).await;
    audited.step(&admin, "POST /api/staff/{id}/password", &[&kim["id"]], json!({"password": PASSWORD})).await;
    let credentials = json!({"email": "kim@example.com", "password": PASSWORD});
    let signed_in = audited.step(&world.anonymous(), "POST /api/sign-in", &[], credentials).await;
    let kim = world.anonymous().with_token(&text(&signed_in["token"]));
    audited
        .step(
            &kim,
            "POST /api/me/password",
            &[],
            json!({"current": PASSWORD, "new": "another long password"}),
        )
        .await;
    audited.step(&kim, "POST /api/sign-out", &[], none()).await;

    let spares = json!({
        "plan": [{"name": "spare"}],
        "provider": [{"name": "spare", "kind": "openai", "base_url": world.sim.base_url()}],
        "model": [{"name": "spare", "provider": "sim", "dimensions": 8}],
    });
    audited.step(&operator, "POST /api/config", &[], spares).await;
    for kind in ["plans", "providers", "models"] {
        audited.step(&operator, &format!("DELETE /api/{kind}/{{name}}"), &[&json!("spare")], none()).await;
    }
    audited.step(&operator, "POST /api/tenants/{slug}/suspend", &[], none()).await;
    audited.step(&operator, "POST /api/tenants/{slug}/resume", &[], none()).await;
    let more = json!({"kind": "rpm", "amount": "10", "seconds": 600, "reason": "launch"});
    let more = audited.step(&support, "POST /api/tenants/{slug}/increases", &[], more).await;
    audited.step(&support, "DELETE /api/tenants/{slug}/increases/{id}", &[&more["id"]], none()).await;

    let room =
        audited.step(&operator, "POST /api/tenants/{slug}/workspaces", &[], json!({"name": "lab"})).await;
    audited
        .step(&operator, "PUT /api/tenants/{slug}/workspaces/{id}", &[&room["id"]], json!({"name": "labs"}))
        .await;
    let project =
        audited.step(&operator, "POST /api/tenants/{slug}/projects", &[], json!({"name": "bot"})).await;
    audited
        .step(&operator, "PUT /api/tenants/{slug}/projects/{id}", &[&project["id"]], json!({"name": "bots"}))
        .await;
    audited.step(&operator, "DELETE /api/tenants/{slug}/projects/{id}", &[&project["id"]], none()).await;
    let user =
        audited.step(&operator, "POST /api/tenants/{slug}/users", &[], json!({"subject": "ada"})).await;
    audited
        .step(&operator, "PUT /api/tenants/{slug}/users/{id}/limits", &[&user["id"]], json!({"rpm": 1}))
        .await;
    for method in ["PUT", "DELETE"] {
        let route = format!("{method} /api/tenants/{{slug}}/workspaces/{{id}}/members/{{user}}");
        audited.step(&operator, &route, &[&room["id"], &user["id"]], json!({"role": "member"})).await;
    }
    audited.step(&operator, "DELETE /api/tenants/{slug}/users/{id}", &[&user["id"]], none()).await;
    audited.step(&operator, "DELETE /api/tenants/{slug}/workspaces/{id}", &[&room["id"]], none()).await;

    let key = audited.step(&operator, "POST /api/tenants/{slug}/keys", &[], json!({"name": "ci"})).await;
    audited.step(&security, "POST /api/approvals/{id}/approve", &[&key["id"]], none()).await;
    audited.step(&operator, "POST /api/tenants/{slug}/keys/{id}/collect", &[&key["id"]], none()).await;
    audited
        .step(
            &support,
            "PUT /api/tenants/{slug}/keys/{id}/expiry",
            &[&key["id"]],
            json!({"expires_at": "2999-01-01T00:00:00Z"}),
        )
        .await;
    for (client, route) in
        [(&security, "POST /api/approvals/{id}/deny"), (&operator, "POST /api/approvals/{id}/withdraw")]
    {
        let next =
            audited.step(&operator, "POST /api/tenants/{slug}/keys/{id}/rotate", &[&key["id"]], none()).await;
        audited.step(client, route, &[&next["id"]], none()).await;
    }
    audited.step(&support, "DELETE /api/tenants/{slug}/keys/{id}", &[&key["id"]], none()).await;
    let issuer = json!({"issuer": world.sim.url(), "audience": "bulkhead", "jwks_url": format!("{}/jwks", world.sim.url())});
    approve(&world, &audited.step(&operator, "PUT /api/tenants/{slug}/token-issuer", &[], issuer).await)
        .await
        .ok();
    audited.step(&operator, "DELETE /api/tenants/{slug}/token-issuer", &[], none()).await;

    let request = json!({"tenant": "acme", "scopes": ["files"], "reason": "bad answers", "ticket": "T-1"});
    let denied = audited.step(&support, "POST /api/break-glass", &[], request.clone()).await;
    audited.step(&security, "POST /api/break-glass/{id}/deny", &[&denied["id"]], none()).await;
    let session = support.post("/api/break-glass", request).await.ok();
    audited.step(&security, "POST /api/break-glass/{id}/approve", &[&session["id"]], none()).await;
    let listed = audited.step(&support, "GET /api/break-glass/{id}/files", &[&session["id"]], none()).await;
    assert_eq!(listed["files"][0]["filename"], file["filename"]);
    let ids = [&session["id"], &listed["files"][0]["id"]];
    assert_eq!(
        audited.step(&support, "GET /api/break-glass/{id}/files/{file}", &ids, none()).await["text"],
        "canary"
    );
    audited.step(&support, "POST /api/break-glass/{id}/end", &[&session["id"]], none()).await;

    assert!(audited.untried.is_empty(), "no step covers {:?}", audited.untried.keys());
    let whole = security.get("/api/audit?limit=500").await.text;
    for private in ["canary", "plan.txt", PASSWORD, "sim-secret", &kim.token] {
        assert!(!whole.contains(private), "the trail holds {private}");
    }
}

#[tokio::test]
async fn the_serving_role_cannot_rewrite_the_trail() {
    let world = world_without_gateway().await;
    let serving = sqlx::PgPool::connect(&world.serving_url).await.unwrap();
    for statement in ["UPDATE audit SET entry = ''", "DELETE FROM audit", "TRUNCATE audit"] {
        assert_mentions(sqlx::query(statement).execute(&serving).await.unwrap_err(), "permission denied");
    }
}

#[tokio::test]
async fn the_trail_reads_as_sentences_and_is_filtered_and_paged() {
    let world = world_without_gateway().await;
    let (olga, olga_id) = hire(&world, "olga", &["operator"]).await;
    let tenants = json!({"tenant": [{"slug": "acme", "name": "Acme GmbH", "limits": {"rpm": 5}}, {"slug": "beta", "name": "Beta"}]});
    olga.post("/api/config", tenants).await.ok();
    olga.post("/api/tenants/acme/suspend", json!({"reason": "unpaid"})).await.ok();
    olga.get("/api/audit").await.expect(403);
    olga.post("/api/tenants/acme/keys", json!({"name": " "})).await.expect(400);

    let hers = [
        "olga signed in.",
        "olga changed the tenant acme: limits.rpm from none to 5.",
        "olga created the tenant beta.",
        "olga suspended acme.",
        "olga tried to read the audit trail and was refused.",
        "olga tried to issue a key (acme) and was refused.",
    ];
    assert_eq!(trail(&world, &format!("actor={olga_id}")).await, hers);
    assert_eq!(trail(&world, "tenant=beta").await, [hers[2]]);
    assert_eq!(trail(&world, "outcome=refused").await, hers[4..]);
    assert_eq!(trail(&world, "topic=key").await, [hers[5]]);
    let security = world.staff("security");
    let suspension = security.get("/api/audit?action=suspend_tenant").await.ok()["items"][0].take();
    assert_eq!(
        (&suspension["reason"], &suspension["after"]),
        (&json!("unpaid"), &json!({"status": "suspended"}))
    );
    assert_eq!(trail(&world, &format!("from={}", text(&suspension["at"]))).await, hers[3..]);
    assert_eq!(trail(&world, &format!("actor={olga_id}&until={}", text(&suspension["at"]))).await, hers[..3]);
    security.get("/api/audit?tenant=nobody").await.expect(404);

    let first = security.get("/api/audit?outcome=refused&limit=1").await.ok();
    let second = security
        .get(&format!("/api/audit?outcome=refused&limit=1&after={}", text(&first["next"])))
        .await
        .ok();
    assert_eq!(
        (column(&second["items"], "sentence"), &second["next"]),
        (vec![hers[4].to_owned()], &Value::Null)
    );
    let timeline = world.staff("support").get("/api/tenants/acme/timeline").await.ok();
    assert_eq!(column(&timeline["items"], "action"), ["suspend_tenant", "change_tenant", "create_tenant"]);
}
