//! Setting up an installation as the database's administrator, and connecting to it as the serving role.

use std::sync::Arc;
use std::time::Duration;

use bulkhead_domain::catalog::Tier;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, PgConnection};
use uuid::Uuid;

use crate::homes::address::ServerUrl;
use crate::homes::{Homes, Logins, provision, register, servers};
use crate::vault::{MasterKey, Secret, Vault, random};
use crate::{Error, Installation, Result, Store};

/// Of the control database and of every home.
const FORMAT_VERSION: i32 = 1;
const CONTROL_CONNECTIONS_MAX: u32 = 16;
const CONTROL_WAIT_MAX: Duration = Duration::from_secs(10);
const SEED_CONTEXT: &str = "password seed";

const CONTROL_SCHEMA: &[&str] = &[
    include_str!("../schema/control/10_catalog.sql"),
    include_str!("../schema/control/20_tenants.sql"),
    include_str!("../schema/control/30_ledger.sql"),
    include_str!("../schema/control/31_leases.sql"),
    include_str!("../schema/control/32_traffic.sql"),
    include_str!("../schema/control/40_staff.sql"),
    include_str!("../schema/control/50_audit.sql"),
    include_str!("../schema/control/60_homes.sql"),
    include_str!("../schema/control/61_batch_jobs.sql"),
];

impl Store {
    /// Creates whatever is missing, the database that `admin_url` names included, and returns the serving role's URL.
    /// The administrator needs `CREATEDB` and `CREATEROLE`.
    pub async fn install(admin_url: &str, master: &MasterKey, environment: &str) -> Result<Secret> {
        let plain = environment.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        if !plain || !(1..=16).contains(&environment.len()) {
            return Err(Error::Invalid(
                "An environment's name is 1 to 16 lower-case letters or digits.".into(),
            ));
        }
        let url = ServerUrl::parse(admin_url)?;
        let mut admin = open_or_create(url.options()?).await?;
        provision::check_administrator(&mut admin).await?;
        // Ends with the session, so that two processes starting together take turns.
        sqlx::query("SELECT pg_advisory_lock(hashtext('install'))").execute(&mut admin).await?;

        let (database, installed): (String, bool) =
            sqlx::query_as("SELECT current_database()::text, to_regclass('public.setup') IS NOT NULL")
                .fetch_one(&mut admin)
                .await?;
        if !installed {
            create_schema(&mut admin, master, environment, &database).await?;
        }
        let (installation, vault, logins) = read_setup(&mut admin, master).await?;
        if installation.environment != environment {
            let actual = installation.environment;
            return Err(Error::Conflict(format!(
                "This database is for the environment {actual}, not {environment}."
            )));
        }

        let role = logins.name("control");
        provision::create_login(&mut admin, &role, &logins.password(&role), &database).await?;
        provision::run(&mut admin, format!("GRANT bulkhead_serving TO {role}")).await?;
        let server = servers::install(&mut admin, &vault, servers::PRIMARY, &url, false).await?;
        let pool = register::add_home(&mut admin, &logins, server, Tier::Pool).await?;
        provision::build(&url, &logins, &pool).await?;
        admin.close().await?;
        Ok(url.login(&role, &logins.password(&role), &database))
    }

    /// Refuses a role that owns tables or bypasses row-level security, a wrong master key, and another format version.
    pub async fn connect(serving_url: &str, master: &MasterKey) -> Result<Self> {
        let options = ServerUrl::parse(serving_url)?.options()?;
        // Directly, because a pool would hide the reason for a failure behind its timeout.
        let mut first = PgConnection::connect_with(&options).await.map_err(provision::cannot_connect)?;
        provision::check_serving_role(&mut first).await?;
        let (installation, vault, logins) = read_setup(&mut first, master).await?;
        first.close().await?;
        let pool =
            PgPoolOptions::new().max_connections(CONTROL_CONNECTIONS_MAX).acquire_timeout(CONTROL_WAIT_MAX);
        Ok(Self {
            control: pool.connect_lazy_with(options),
            vault: Arc::new(vault),
            installation: Arc::new(installation),
            homes: Arc::new(Homes::new(logins)),
            roster: Arc::default(),
        })
    }
}

async fn open_or_create(options: PgConnectOptions) -> Result<PgConnection> {
    match PgConnection::connect_with(&options).await {
        Err(error) if provision::has_code(&error, &["3D000"]) => {
            let maintenance = options.clone().database("postgres");
            let mut admin =
                PgConnection::connect_with(&maintenance).await.map_err(provision::cannot_connect)?;
            provision::create_database(&mut admin, options.get_database().unwrap_or(options.get_username()))
                .await?;
            PgConnection::connect_with(&options).await
        }
        result => result,
    }
    .map_err(provision::cannot_connect)
}

async fn create_schema(
    admin: &mut PgConnection,
    master: &MasterKey,
    environment: &str,
    database: &str,
) -> Result<()> {
    provision::create_role(admin, "bulkhead_serving", "NOLOGIN").await?;
    let mut transaction = admin.begin().await?;
    provision::run(&mut transaction, CONTROL_SCHEMA.join("\n")).await?;
    let id: Uuid = sqlx::query_scalar("INSERT INTO platform (environment) VALUES ($1) RETURNING id")
        .bind(environment)
        .fetch_one(&mut *transaction)
        .await?;
    sqlx::query("INSERT INTO setup (format_version, prefix, password_seed) VALUES ($1, $2, $3)")
        .bind(FORMAT_VERSION)
        .bind(prefix(database, id))
        .bind(Vault::new(master, id)?.seal(SEED_CONTEXT, &random::<32>()))
        .execute(&mut *transaction)
        .await?;
    Ok(transaction.commit().await?)
}

/// Needs no quoting in SQL, and leaves room for a home's name within PostgreSQL's 63 bytes.
fn prefix(database: &str, installation: Uuid) -> String {
    let usable = database.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_');
    format!("bh_{}_{:08x}", usable.take(28).collect::<String>().to_lowercase(), installation.as_fields().0)
}

async fn read_setup(
    connection: &mut PgConnection,
    master: &MasterKey,
) -> Result<(Installation, Vault, Logins)> {
    let setup =
        sqlx::query_as("SELECT format_version, prefix, password_seed FROM setup").fetch_one(&mut *connection);
    let (version, prefix, seed): (i32, String, Vec<u8>) = match setup.await {
        Err(error) if provision::has_code(&error, &["42P01"]) => {
            return Err(Error::Invalid("Bulkhead is not installed in this database.".into()));
        }
        result => result?,
    };
    if version != FORMAT_VERSION {
        return Err(Error::Conflict(format!(
            "The database has format {version}; this build reads format {FORMAT_VERSION}."
        )));
    }
    let installation: Installation =
        sqlx::query_as("SELECT id, environment FROM platform").fetch_one(connection).await?;
    let vault = Vault::new(master, installation.id)?;
    let seed = vault
        .open(SEED_CONTEXT, &seed)
        .map_err(|_| Error::Invalid("The master key is not the one this database was set up with.".into()))?;
    Ok((installation, vault, Logins::new(prefix, &seed)))
}
