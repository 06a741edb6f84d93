//! Every route in the OpenAPI document, called as nobody and as each role.

use std::collections::{BTreeMap, BTreeSet};

use bulkhead_tests::*;

use crate::desk::*;

const ROLES: [&str; 5] = ["support", "finance", "security", "operator", "admin"];

/// Who may call what. Edit it by hand: it is the statement that the server is checked against.
const MATRIX: &str = "
    GET     /api/openapi.json                                   public
    POST    /api/sign-in                                        public
    POST    /api/sign-out                                       support finance security operator admin
    GET     /api/me                                             support finance security operator admin
    POST    /api/me/password                                    support finance security operator admin

    GET     /api/staff                                          .       .       security .        admin
    POST    /api/staff                                          .       .       .        .        admin
    PUT     /api/staff/{id}/access                              .       .       .        .        admin
    POST    /api/staff/{id}/password                            .       .       .        .        admin
    GET     /api/audit                                          .       .       security .        admin

    GET     /api/approvals                                      support finance security operator admin
    GET     /api/approvals/{id}                                 support finance security operator admin
    POST    /api/approvals/{id}/withdraw                        support finance security operator admin
    POST    /api/approvals/{id}/approve                         .       .       security .        .
    POST    /api/approvals/{id}/deny                            .       .       security .        .

    GET     /api/break-glass                                    support .       security .        .
    POST    /api/break-glass                                    support .       security .        .
    GET     /api/break-glass/{id}                               support .       security .        .
    POST    /api/break-glass/{id}/approve                       .       .       security .        .
    POST    /api/break-glass/{id}/deny                          .       .       security .        .
    POST    /api/break-glass/{id}/end                           support .       security .        .
    GET     /api/break-glass/{id}/files                         support .       security .        .
    GET     /api/break-glass/{id}/files/{file}                  support .       security .        .

    GET     /api/config                                         support finance security operator admin
    POST    /api/config                                         .       .       .        operator .
    DELETE  /api/plans/{name}                                   .       .       .        operator .
    DELETE  /api/providers/{name}                               .       .       .        operator .
    DELETE  /api/models/{name}                                  .       .       .        operator .

    POST    /api/search                                         support finance security operator admin
    GET     /api/series                                         support finance security operator admin
    GET     /api/queues                                         support finance security operator admin
    GET     /api/providers                                      support finance security operator admin
    GET     /api/requests                                       support finance security operator .
    GET     /api/requests/{id}                                  support finance security operator .

    GET     /api/tenants                                        support finance security operator admin
    GET     /api/tenants/{slug}                                 support finance security operator admin
    GET     /api/tenants/{slug}/series                          support finance security operator admin
    GET     /api/tenants/{slug}/timeline                        support finance security operator admin
    GET     /api/tenants/{slug}/statement                       support finance .        operator .
    GET     /api/tenants/{slug}/events                          support finance .        operator .
    POST    /api/tenants/{slug}/suspend                         .       .       .        operator .
    POST    /api/tenants/{slug}/resume                          .       .       .        operator .
    POST    /api/tenants/{slug}/increases                       support .       .        operator .
    DELETE  /api/tenants/{slug}/increases/{id}                  support .       .        operator .

    GET     /api/tenants/{slug}/keys                            support finance security operator admin
    POST    /api/tenants/{slug}/keys                            .       .       .        operator .
    POST    /api/tenants/{slug}/keys/{id}/collect               .       .       .        operator .
    POST    /api/tenants/{slug}/keys/{id}/rotate                .       .       .        operator .
    PUT     /api/tenants/{slug}/keys/{id}/expiry                support .       security operator .
    DELETE  /api/tenants/{slug}/keys/{id}                       support .       security operator .
    GET     /api/tenants/{slug}/token-issuer                    support finance security operator admin
    PUT     /api/tenants/{slug}/token-issuer                    .       .       .        operator .
    DELETE  /api/tenants/{slug}/token-issuer                    .       .       .        operator .

    GET     /api/tenants/{slug}/workspaces                      support finance security operator admin
    POST    /api/tenants/{slug}/workspaces                      .       .       .        operator .
    PUT     /api/tenants/{slug}/workspaces/{id}                 .       .       .        operator .
    DELETE  /api/tenants/{slug}/workspaces/{id}                 .       .       .        operator .
    PUT     /api/tenants/{slug}/workspaces/{id}/members/{user}  .       .       .        operator .
    DELETE  /api/tenants/{slug}/workspaces/{id}/members/{user}  .       .       .        operator .
    POST    /api/tenants/{slug}/projects                        .       .       .        operator .
    PUT     /api/tenants/{slug}/projects/{id}                   .       .       .        operator .
    DELETE  /api/tenants/{slug}/projects/{id}                   .       .       .        operator .
    GET     /api/tenants/{slug}/users                           support finance security operator admin
    POST    /api/tenants/{slug}/users                           .       .       .        operator .
    PUT     /api/tenants/{slug}/users/{id}/limits               .       .       .        operator .
    DELETE  /api/tenants/{slug}/users/{id}                      .       .       .        operator .

    GET     /api/tenants/{slug}/migration-plan                  support finance security operator admin
    POST    /api/tenants/{slug}/migrations                      .       .       .        operator .
    GET     /api/migrations                                     support finance security operator admin
    GET     /api/migrations/{id}                                support finance security operator admin
    POST    /api/migrations/{id}/approve                        .       .       security .        .
    POST    /api/migrations/{id}/cancel                         .       .       .        operator .
    GET     /api/servers                                        support finance security operator admin
    POST    /api/servers                                        .       .       .        operator .
";

/// Each operation of the served document, by "METHOD /path".
pub async fn operations(world: &World) -> BTreeMap<String, Value> {
    let document = world.anonymous().get("/api/openapi.json").await.ok();
    let paths = document["paths"].as_object().unwrap().iter();
    let of_path = |(path, item): (&String, &Value)| {
        let methods = item.as_object().unwrap().iter();
        methods
            .map(|(method, operation)| (format!("{} {path}", method.to_uppercase()), operation.clone()))
            .collect::<Vec<_>>()
    };
    paths.flat_map(of_path).collect()
}

async fn call(client: &Client, route: &str, slug: &str, query: &str) -> Reply {
    let (method, path) = route.split_once(' ').unwrap();
    let fill = |part| match part {
        "{slug}" | "{name}" => slug,
        part if part.starts_with('{') => "00000000-0000-7000-8000-000000000000",
        part => part,
    };
    let path: Vec<_> = path.split('/').map(fill).collect();
    Reply::of(client.request(method.parse().unwrap(), &format!("{}{query}", path.join("/")))).await
}

#[tokio::test]
async fn each_route_admits_exactly_the_roles_in_the_matrix_and_records_each_refusal() {
    let world = world_without_gateway().await;
    let rows = MATRIX
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>())
        .filter(|words| !words.is_empty());
    let matrix: BTreeMap<_, _> = rows.map(|words| (words[..2].join(" "), words[2..].to_vec())).collect();
    let served = operations(&world).await;
    let unlisted: Vec<_> = served.keys().filter(|route| !matrix.contains_key(*route)).collect();
    assert!(unlisted.is_empty(), "the matrix lacks {unlisted:?}");
    assert_eq!(matrix.len(), served.len(), "the matrix lists a route that is not served");

    for (route, allowed) in &matrix {
        for stranger in [world.anonymous(), world.anonymous().with_token("bh_staff_guess")] {
            let status = call(&stranger, route, "acme", "").await.status;
            assert_eq!(status == 401, *allowed != ["public"], "{route} answered a stranger with {status}");
        }
        for role in ROLES.iter().filter(|_| *allowed != ["public"]) {
            let reply = call(&world.staff(role), route, "acme", "").await;
            assert!(
                (200..500).contains(&reply.status) && reply.status != 401,
                "{route} as {role}: {}",
                reply.text
            );
            assert_eq!(reply.status == 403, !allowed.contains(role), "{route} as {role}: {}", reply.text);
            if reply.status == 403 {
                let recorded =
                    trail(&world, &format!("outcome=refused&id={}", reply.header("x-request-id"))).await;
                assert_eq!(recorded.len(), 1, "{route} as {role}");
                assert_mentions(&recorded[0], &text(&served[route]["summary"])[1..]);
            }
        }
    }
}

#[tokio::test]
async fn no_route_breaks_on_a_bad_path_or_query() {
    let world = world_without_gateway().await;
    let (everyone, _) = hire(&world, "everyone", &ROLES).await;
    let extremes = [
        "%00",
        "",
        "4294967295",
        "0",
        "-262000-01-01",
        "%2B262000-01-01T00:00:00Z",
        "-262000-01-01T00:00:00Z",
    ];
    for (route, operation) in
        operations(&world).await.into_iter().filter(|(route, _)| !route.ends_with("sign-out"))
    {
        let parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
        let names = parameters
            .iter()
            .filter(|parameter| parameter["in"] == "query")
            .map(|parameter| text(&parameter["name"]));
        let queries: Vec<_> =
            names.flat_map(|name| extremes.map(|value| format!("?{name}={value}"))).collect();
        let odd_paths = ["%00", "%ff", "nobody"].map(|slug| (slug, ""));
        for (slug, query) in queries.iter().map(|query| ("acme", query.as_str())).chain(odd_paths) {
            let reply = call(&everyone, &route, slug, query).await;
            assert!((200..500).contains(&reply.status), "{route} with {slug} {query}: {}", reply.text);
            assert!(
                reply.status == 200 || reply.json["request_id"] == reply.header("x-request-id"),
                "{route}: {}",
                reply.text
            );
        }
    }
    assert_mentions(everyone.get("/api/nothing").await.expect(404), "no such route");
    everyone.post("/api/search", json!({"text": "x".repeat(70_000)})).await.expect(413);
}

#[tokio::test]
async fn the_printed_document_is_the_served_one_and_is_whole() {
    let world = world_without_gateway().await;
    let served = world.anonymous().get("/api/openapi.json").await.ok();
    let printed = world.run(&["openapi"], &[], "").await;
    assert_eq!(serde_json::from_str::<Value>(&printed.stdout).unwrap(), served);
    for reference in served.to_string().split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(served["components"]["schemas"][name].is_object(), "the schema {name} is missing");
    }
    let operations = operations(&world).await;
    let ids: BTreeSet<_> = operations.values().map(|operation| text(&operation["operationId"])).collect();
    assert_eq!(ids.len(), operations.len());
}
