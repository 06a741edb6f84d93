//! The boundary that PostgreSQL keeps around each tenant, on every tier.

use bulkhead_store::Store;
use bulkhead_store::homes::inventory::{BOUNDARY_TABLES, INVENTORY};
use bulkhead_store::vault::MasterKey;
use bulkhead_tests::*;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

/// The tenant's home, as the API shows it.
pub async fn home_of(world: &World, slug: &str) -> Value {
    let query = format!(
        "SELECT home FROM tenant_homes JOIN tenants ON id = tenant_id WHERE slug = '{slug}' AND ready"
    );
    eventually_some("the home to be built", async || {
        sqlx::query_scalar(AssertSqlSafe(&*query)).fetch_optional(world.sql()).await.unwrap()
    })
    .await
}

/// As the first server's superuser.
fn options(world: &World, home: &Value) -> PgConnectOptions {
    let server: PgConnectOptions = world.admin_url.parse().unwrap();
    server
        .database(home["database"].as_str().unwrap())
        .options([("search_path", home["schema"].as_str().unwrap())])
}

/// A superuser's session in the tenant's present home, which must be on the first server.
pub async fn open_home(world: &World, slug: &str) -> PgConnection {
    PgConnection::connect_with(&options(world, &home_of(world, slug).await)).await.unwrap()
}

pub async fn execute(home: &mut PgConnection, script: &str) {
    sqlx::raw_sql(AssertSqlSafe(script)).execute(home).await.unwrap();
}

pub async fn count(home: &mut PgConnection, rows: &str) -> i64 {
    sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {rows}"))).fetch_one(home).await.unwrap()
}

/// Registers a server through the API, and returns it once it has been approved and checked.
pub async fn add_server(world: &World, name: &str, admin_url: &str, dedicated: bool) -> Value {
    let operator = world.staff("operator");
    let request =
        json!({"name": name, "admin_url": admin_url, "dedicated": dedicated, "reason": "More room"});
    assert_eq!(operator.post("/api/servers", request).await.ok()["state"], "awaiting_approval");
    world.approve_all().await;
    eventually_some("the server to be checked", async || {
        let servers = operator.get("/api/servers").await.ok();
        servers
            .as_array()
            .unwrap()
            .iter()
            .find(|server| server["name"] == name && server["state"] != "awaiting_approval")
            .cloned()
    })
    .await
}

async fn tenant_id(world: &World, slug: &str) -> String {
    world.scalar(&format!("SELECT id::text FROM tenants WHERE slug = '{slug}'")).await
}

#[tokio::test]
async fn a_reused_connection_shows_only_the_current_tenants_rows() {
    let world = World::start().await;
    for (slug, files) in [("a", 1), ("b", 2)] {
        let app = world.tenant(slug, "").await;
        for _ in 0..files {
            app.upload("notes.txt", slug).await.ok();
        }
    }
    let (a, b, home) =
        (tenant_id(&world, "a").await, tenant_id(&world, "b").await, home_of(&world, "a").await);
    let serving = options(&world, &home).options([("role", home["role"].as_str().unwrap())]);
    let pool = PgPoolOptions::new().max_connections(1).connect_with(serving).await.unwrap();
    let enter = async |tenant: &str| {
        let mut transaction = pool.begin().await.unwrap();
        execute(&mut transaction, &format!("SELECT enter_home('{tenant}', true)")).await;
        transaction
    };

    let mut of_a = enter(&a).await;
    assert_eq!(count(&mut of_a, "files").await, 1);
    assert!(
        tokio::time::timeout(Duration::from_millis(20), execute(&mut of_a, "SELECT pg_sleep(0.5)"))
            .await
            .is_err()
    );
    drop(of_a);

    let mut of_b = enter(&b).await;
    let owners: Vec<String> =
        sqlx::query_scalar("SELECT tenant_id::text FROM files").fetch_all(&mut *of_b).await.unwrap();
    assert_eq!(owners, [b.as_str(), b.as_str()]);
    of_b.commit().await.unwrap();
    assert_eq!(count(&mut pool.acquire().await.unwrap(), "files").await, 0);

    let mislabelled = sqlx::query(AssertSqlSafe(format!("UPDATE files SET tenant_id = '{a}'")))
        .execute(&mut *enter(&b).await)
        .await;
    assert!(mislabelled.unwrap_err().to_string().contains("row-level security"));

    execute(
        &mut open_home(&world, "b").await,
        &format!("UPDATE tenant_states SET state = 'retired' WHERE tenant_id = '{b}'"),
    )
    .await;
    assert_eq!(count(&mut *enter(&b).await, "files").await, 0);
}

#[tokio::test]
async fn start_up_refuses_a_role_that_could_pass_the_policies_and_a_wrong_master_key() {
    let world = World::start_with(Setup { gateways: 0, catalog: false, ..Setup::default() }).await;
    let master = MasterKey::from_hex(&world.master_key).unwrap();
    let refusal = async |url: &str, master: &MasterKey| {
        Store::connect(url, master).await.err().expect("a refusal").to_string()
    };
    let role = world.serving_url.parse::<PgConnectOptions>().unwrap().get_username().to_owned();

    assert!(refusal(&world.serving_url, &MasterKey::generate()).await.contains("master key"));
    assert!(refusal(&world.admin_url, &master).await.contains("bypasses"));
    world.execute(&format!("ALTER ROLE {role} BYPASSRLS")).await;
    assert!(refusal(&world.serving_url, &master).await.contains("bypasses"));
    world.execute(&format!("ALTER ROLE {role} NOBYPASSRLS")).await;
    world.execute("UPDATE setup SET format_version = 99").await;
    assert!(refusal(&world.serving_url, &master).await.contains("format 99"));
    world.execute(&format!("ALTER TABLE plans OWNER TO {role}")).await;
    assert!(refusal(&world.serving_url, &master).await.contains("owns tables"));
}

/// Another URL for the same server: as a new administrator who is no superuser, and for `database`.
pub async fn plain_administrator(superuser_url: &str, database: &str) -> String {
    let mut superuser = PgConnection::connect(superuser_url).await.unwrap();
    execute(&mut superuser, "CREATE ROLE dba LOGIN CREATEDB CREATEROLE PASSWORD 'dba-secret'").await;
    let mut url = reqwest::Url::parse(superuser_url).unwrap();
    url.query_pairs_mut().extend_pairs([("user", "dba"), ("password", "dba-secret"), ("dbname", database)]);
    url.into()
}

#[tokio::test]
async fn installations_share_a_server_without_a_superuser_and_cannot_enter_each_other() {
    let world = World::start_with(Setup { gateways: 0, catalog: false, ..Setup::default() }).await;
    let admin = plain_administrator(&world.extra_postgres().await, "first").await;
    let master = MasterKey::generate();
    let first = Store::install(&admin, &master, "live").await.unwrap();
    let second = Store::install(&format!("{admin}&dbname=Second+one"), &master, "test").await.unwrap();
    assert_eq!(Store::install(&admin, &master, "live").await.unwrap(), first);

    Store::connect(first.expose(), &master).await.unwrap();
    Store::connect(second.expose(), &master).await.unwrap();
    let crossing = PgConnection::connect(&format!("{}&dbname=first", second.expose())).await;
    assert!(crossing.unwrap_err().to_string().contains("permission denied"));
}

#[tokio::test]
async fn every_table_is_in_the_inventory_and_holds_only_ciphertext_on_every_tier() {
    let world = World::start().await;
    for tier in ["pool", "shard", "bridge"] {
        let app = world.tenant(tier, &format!("tier = \"{tier}\"")).await;
        let file = app.upload("canary-name.txt", "canary-content").await.ok();
        assert_eq!(app.get(&format!("{}/content", crate::files::path(&file))).await.text, "canary-content");
        assert_eq!(home_of(&world, tier).await["tier"], tier);

        let mut home = open_home(&world, tier).await;
        let tables: Vec<(String, bool, Vec<String>)> = sqlx::query_as(
            "SELECT relname::text, relrowsecurity AND relforcerowsecurity,
                    ARRAY(SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = c.oid AND contype IN ('p', 'u', 'f'))
             FROM pg_class c WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p')",
        )
        .fetch_all(&mut home)
        .await
        .unwrap();
        assert_eq!(tables.len(), INVENTORY.len() + BOUNDARY_TABLES.len(), "{tables:?}");
        for (table, forced, constraints) in tables {
            assert!(forced, "{table} is not under forced row-level security");
            match INVENTORY.iter().find(|store| store.table == table) {
                Some(store) => {
                    assert_eq!(
                        constraints.join("; ").replace('"', ""),
                        format!("PRIMARY KEY (tenant_id, {})", store.key.join(", "))
                    );
                }
                None => assert!(BOUNDARY_TABLES.contains(&&*table), "{table} is missing from the inventory"),
            }
            let readable = format!(
                "{table} t WHERE t::text LIKE '%canary%' OR t::text LIKE '%' || encode('canary', 'hex') || '%'"
            );
            assert_eq!(count(&mut home, &readable).await, 0, "{table} holds plain text");
        }
        assert_eq!(count(&mut home, "file_parts").await, 1, "{tier} shares its tables");
    }
}

#[tokio::test]
async fn a_silo_needs_a_server_of_its_own_that_security_has_approved() {
    let world = World::start().await;
    let (operator, spare) = (world.staff("operator"), world.extra_postgres().await);
    let create = async |slug: &str| {
        let file = world.dir().join("silo.toml");
        std::fs::write(&file, format!("[[tenant]]\nslug = \"{slug}\"\nname = \"{slug}\"\ntier = \"silo\""))
            .unwrap();
        world.run(&["apply", file.to_str().unwrap()], &[], "").await
    };
    assert!(create("bank").await.stderr.contains("spare dedicated database server"));

    operator
        .post("/api/servers", json!({"name": "x", "admin_url": "http://x", "reason": "r"}))
        .await
        .expect(400);
    operator
        .post("/api/servers", json!({"name": "x", "admin_url": world.admin_url, "reason": "r"}))
        .await
        .expect(409);
    let socket = world.admin_url.parse::<PgConnectOptions>().unwrap().get_socket().unwrap().join(".");
    let mut alias = reqwest::Url::parse(&world.admin_url).unwrap();
    alias.query_pairs_mut().append_pair("host", socket.to_str().unwrap());
    let same = add_server(&world, "alias", alias.as_str(), true).await;
    assert!(same["state"] == "failed" && same["error"].as_str().unwrap().contains("already uses"), "{same}");

    let request = json!({"name": "vault-1", "admin_url": spare, "dedicated": true, "reason": "For the bank"});
    let pending = operator.post("/api/servers", request).await;
    assert_eq!(pending.ok()["spare"], false);
    assert!(!create("bank").await.success);
    world.approve_all().await;
    eventually("the server to take a tenant", async || create("bank").await.success).await;
    world.key("bank", json!({"name": "app"})).await.upload("a.txt", "a").await.ok();
    assert_eq!(home_of(&world, "bank").await["server"], "vault-1");
    assert!(create("second-bank").await.stderr.contains("spare dedicated database server"));

    let password = reqwest::Url::parse(&spare).unwrap().password().unwrap().to_owned();
    let audit = world.staff("security").get("/api/audit").await.ok().to_string();
    assert!(audit.contains("vault-1"));
    for text in [pending.text, operator.get("/api/servers").await.text, audit, world.logs()] {
        assert!(!text.contains(&password));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn connections_stay_bounded_however_many_tenants_have_a_database() {
    const POOLS_MAX: i64 = 16;
    let world = World::start().await;
    let slugs: Vec<_> = (0..POOLS_MAX + 3).map(|n| format!("t{n}")).collect();
    let tenants = slugs
        .iter()
        .map(|slug| format!("[[tenant]]\nslug = \"{slug}\"\nname = \"{slug}\"\ntier = \"bridge\"\n"));
    world.apply(&tenants.collect::<String>()).await;
    let mut apps = Vec::new();
    for slug in &slugs {
        home_of(&world, slug).await;
        apps.push(world.key(slug, json!({"name": "app"})).await);
    }
    for reply in futures_util::future::join_all(apps.iter().map(|app| app.upload("a", "a"))).await {
        reply.ok();
    }
    let open = "SELECT count(DISTINCT datname) FROM pg_stat_activity WHERE usename LIKE '%\\_bridge\\_%'";
    eventually("evicted pools to close", async || world.scalar::<i64>(open).await == POOLS_MAX).await;
}
