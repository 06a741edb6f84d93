//! One whole installation for one test: its own cluster, a control plane, gateways and a simulated provider.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use bulkhead_api::Page;
use bulkhead_api::approvals::Approval;
use bulkhead_api::config::Config;
use bulkhead_sandbox::Staff;
use bulkhead_sandbox::postgres::Postgres;
use bulkhead_store::Store;
use bulkhead_store::vault::MasterKey;
use parking_lot::Mutex;
use serde_json::{Value, json};
use sqlx::postgres::PgPoolOptions;
use sqlx::{AssertSqlSafe, PgPool};
use tempfile::TempDir;

use crate::server::{Environment, bulkhead};
use crate::{Client, Ran, Server, Simulator, eventually, target_dir};

const SIM_KEY: &str = "sim-secret";
const CATALOG: &str = r#"
    [[provider]]
    name = "sim"
    kind = "openai"
    base_url = "{sim}"
    api_key_env = "SIM_KEY"
    max_concurrency = 64

    [[model]]
    name = "small"
    provider = "sim"
    max_output_tokens = 4096
    effective_at = 2020-01-01
    cost = { input = "0.50", output = "1.00" }
    price = { input = "1.00", output = "2.00" }
"#;

pub struct Setup {
    pub gateways: usize,
    pub clock_offset_seconds: i64,
    pub control_flags: Vec<&'static str>,
    /// Whether to create the provider `sim` and the model `small`.
    pub catalog: bool,
}

impl Default for Setup {
    fn default() -> Self {
        Self { gateways: 1, clock_offset_seconds: 0, control_flags: Vec::new(), catalog: true }
    }
}

pub struct World {
    pub sim: Simulator,
    pub admin_url: String,
    pub serving_url: String,
    /// In hexadecimal.
    pub master_key: String,
    clock_offset_seconds: i64,
    staff: Staff,
    sql: PgPool,
    control: Server,
    gateways: Mutex<Vec<Server>>,
    postgres: Mutex<Option<Postgres>>,
    extra_clusters: Mutex<Vec<Postgres>>,
    dir: TempDir,
}

impl World {
    pub async fn start() -> Self {
        Self::start_with(Setup::default()).await
    }

    pub async fn start_with(setup: Setup) -> Self {
        let dir = TempDir::with_prefix("bulkhead-test-").expect("a temporary folder");
        let postgres = new_cluster(&dir.path().join("postgres")).await;
        let (admin_url, master) = (postgres.admin_url().expose().to_owned(), MasterKey::generate());
        let serving_url =
            Store::install(&admin_url, &master, "test").await.expect("installation").expose().to_owned();
        let master_key = master.to_hex().expose().to_owned();

        let flags = setup.control_flags.iter().map(ToString::to_string).collect();
        let control = Server::start(
            "control",
            flags,
            database_variables(&serving_url, &master_key),
            dir.path().join("control.log"),
        )
        .await;
        let store = Store::connect(&serving_url, &master).await.expect("the serving role connects");
        let world = Self {
            sim: Simulator::start().await.expect("a free port"),
            staff: Staff::sign_in(&store, &control.url).await.expect("staff tokens"),
            sql: PgPoolOptions::new().max_connections(4).connect_lazy(&admin_url).expect("a valid URL"),
            clock_offset_seconds: setup.clock_offset_seconds,
            gateways: Mutex::default(),
            postgres: Mutex::new(Some(postgres)),
            extra_clusters: Mutex::default(),
            admin_url,
            serving_url,
            master_key,
            control,
            dir,
        };
        if setup.catalog {
            world.apply(CATALOG).await;
        }
        for _ in 0..setup.gateways {
            world.start_gateway().await;
        }
        world
    }

    /// Scratch space that goes with the world.
    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    /// Applies TOML as the operator, with security's approval if need be. `{sim}` and `{sim_root}` stand for the simulator's URLs.
    pub async fn apply(&self, toml: &str) {
        let toml = toml.replace("{sim}", &self.sim.base_url()).replace("{sim_root}", self.sim.url());
        let config = Config::from_toml(&toml, |name| (name == "SIM_KEY").then(|| SIM_KEY.into()))
            .expect("valid configuration");
        self.staff.apply(&config).await.expect("the configuration applies");
        self.synced().await;
    }

    /// Creates or updates a tenant from the rest of its TOML entry, and gives it a key.
    pub async fn tenant(&self, slug: &str, settings: &str) -> Client {
        let named = settings
            .lines()
            .take_while(|line| !line.trim_start().starts_with('['))
            .any(|line| line.trim_start().starts_with("name"));
        let name = if named { String::new() } else { format!("name = \"{slug}\"") };
        self.apply(&format!("[[tenant]]\nslug = \"{slug}\"\n{name}\n{settings}")).await;
        self.key(slug, json!({"name": "test"})).await
    }

    /// A caller of the first gateway with a new key, which every gateway already knows.
    pub async fn key(&self, tenant: &str, request: Value) -> Client {
        let request = serde_json::from_value(request).expect("a valid key request");
        let (id, secret) = self.staff.issue_key(tenant, &request).await.expect("the key is issued");
        self.synced().await;
        let mut client = Client::new(self.gateways().first().map_or("", |gateway| &gateway.url), &secret);
        client.key_id = id;
        client
    }

    pub fn staff(&self, role: &str) -> Client {
        Client::new(&self.control.url, &self.staff.tokens[role])
    }

    pub fn anonymous(&self) -> Client {
        Client::new(&self.control.url, "")
    }

    pub async fn approve_all(&self) {
        let pending = self.staff("security").get("/api/approvals?state=pending").await.ok();
        for approval in serde_json::from_value::<Page<Approval>>(pending).expect("a page of approvals").items
        {
            self.staff.approve(&approval).await.expect("security approves");
        }
        self.synced().await;
    }

    /// This period's `charged`, `cost`, `held` and `requests`, as the console shows them.
    pub async fn spend(&self, tenant: &str) -> Value {
        self.staff("finance").get(&format!("/api/tenants/{tenant}")).await.ok()["spend"].take()
    }

    /// Waits until every running gateway has the newest policy.
    pub async fn synced(&self) {
        let newest: i64 = self.scalar("SELECT version FROM policy_clock").await;
        for gateway in self.gateways().iter().filter(|gateway| gateway.is_running()) {
            let client = Client::new(&gateway.url, "");
            let has_it =
                async || client.get("/healthz").await.json["policy_version"].as_i64() >= Some(newest);
            eventually("the gateway to load the newest policy", has_it).await;
        }
    }

    pub fn control(&self) -> Server {
        self.control.clone()
    }

    pub fn gateway(&self) -> Server {
        self.gateways().first().expect("the world has a gateway").clone()
    }

    pub fn gateways(&self) -> Vec<Server> {
        self.gateways.lock().clone()
    }

    pub async fn start_gateway(&self) -> Server {
        self.start_gateway_with(&[]).await
    }

    pub async fn start_gateway_with(&self, flags: &[&str]) -> Server {
        let mut flags: Vec<_> = flags.iter().map(ToString::to_string).collect();
        if self.clock_offset_seconds != 0 && !flags.iter().any(|flag| flag.starts_with("--clock-offset")) {
            flags.push(format!("--clock-offset-seconds={}", self.clock_offset_seconds));
        }
        let log = self.dir().join(format!("gateway-{:08x}.log", fastrand::u32(..)));
        let gateway =
            Server::start("gateway", flags, database_variables(&self.serving_url, &self.master_key), log)
                .await;
        self.gateways.lock().push(gateway.clone());
        gateway
    }

    /// Runs the `bulkhead` command against this world, as the operator.
    pub async fn run(&self, arguments: &[&str], variables: &[(&str, &str)], stdin: &str) -> Ran {
        let mut command = bulkhead();
        command.envs(database_variables(&self.serving_url, &self.master_key));
        command
            .env("BULKHEAD_URL", &self.control.url)
            .env("BULKHEAD_TOKEN", &self.staff.tokens["operator"])
            .env("SIM_KEY", SIM_KEY);
        command.args(arguments).envs(variables.iter().copied()).current_dir(self.dir());
        Ran::of(command, stdin).await
    }

    /// What every process has logged, PostgreSQL included.
    pub fn logs(&self) -> String {
        let database = fs::read(self.dir().join("postgres/log")).unwrap_or_default();
        let gateways: String =
            self.gateways().iter().map(|gateway| format!("--- gateway\n{}", gateway.log())).collect();
        format!(
            "--- control\n{}{gateways}--- postgres\n{}",
            self.control.log(),
            String::from_utf8_lossy(&database)
        )
    }

    /// The superuser's connections to the control database.
    pub fn sql(&self) -> &PgPool {
        &self.sql
    }

    pub async fn execute(&self, statements: &str) {
        sqlx::raw_sql(AssertSqlSafe(statements))
            .execute(&self.sql)
            .await
            .unwrap_or_else(|error| panic!("{statements}: {error}"));
    }

    pub async fn scalar<T>(&self, query: &str) -> T
    where
        T: for<'r> sqlx::Decode<'r, sqlx::Postgres> + sqlx::Type<sqlx::Postgres> + Send + Unpin,
    {
        sqlx::query_scalar(AssertSqlSafe(query))
            .fetch_one(&self.sql)
            .await
            .unwrap_or_else(|error| panic!("{query}: {error}"))
    }

    pub async fn store(&self) -> Store {
        Store::connect(&self.serving_url, &MasterKey::from_hex(&self.master_key).expect("a key"))
            .await
            .expect("the serving role connects")
    }

    pub async fn stop_database(&self) {
        let postgres = self.postgres.lock().take();
        postgres.expect("the database is running").stop().await;
    }

    pub async fn start_database(&self) {
        let postgres = Postgres::start(&self.dir().join("postgres")).await.expect("PostgreSQL starts again");
        *self.postgres.lock() = Some(postgres);
    }

    /// Starts another server, and returns its superuser's URL.
    pub async fn extra_postgres(&self) -> String {
        let postgres = new_cluster(&self.dir().join(format!("postgres-{:08x}", fastrand::u32(..)))).await;
        let url = postgres.admin_url().expose().to_owned();
        self.extra_clusters.lock().push(postgres);
        url
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.logs());
        }
        self.gateways.get_mut().iter().chain([&self.control]).for_each(|server| server.signal(libc::SIGKILL));
        self.extra_clusters
            .get_mut()
            .drain(..)
            .chain(self.postgres.get_mut().take())
            .for_each(Postgres::abort);
    }
}

fn database_variables(serving_url: &str, master_key: &str) -> Environment {
    vec![
        ("BULKHEAD_DATABASE_URL".into(), serving_url.into()),
        ("BULKHEAD_MASTER_KEY".into(), master_key.into()),
    ]
}

/// Copying an empty cluster is several times quicker than `initdb`.
async fn new_cluster(dir: &Path) -> Postgres {
    static TEMPLATE: OnceLock<PathBuf> = OnceLock::new();
    let template = TEMPLATE.get_or_init(|| {
        let template = target_dir().join("postgres-template");
        let lock = File::create(template.with_extension("lock")).expect("a lock file");
        lock.lock().expect("the lock");
        if Postgres::create(&template).is_err() {
            // It was made by a version of PostgreSQL that is no longer installed.
            let _ = fs::remove_dir_all(&template);
            Postgres::create(&template).expect("PostgreSQL with pgvector");
        }
        template
    });
    let mut copy = Command::new("cp");
    copy.arg("-Rp").arg(template).arg(dir);
    Ran::of(copy, "").await.ok();
    Postgres::start(dir).await.expect("PostgreSQL starts")
}
