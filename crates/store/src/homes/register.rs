//! The routing register: which homes exist, and which one is each tenant's.

use bulkhead_api::migrations::Home;
use bulkhead_domain::catalog::Tier;
use sqlx::postgres::PgConnectOptions;
use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor};
use uuid::Uuid;

use super::address::{Logins, ServerUrl};
use super::{provision, servers};
use crate::{Error, Result, Store};

const ADMISSIONS_MAX: i64 = 2000;

/// A home, and how to reach it. Its names are made here and need no quoting.
#[derive(Clone, sqlx::FromRow)]
pub(crate) struct Location {
    pub id: Uuid,
    pub server_id: Uuid,
    #[sqlx(try_from = "String")]
    pub tier: Tier,
    pub database: String,
    pub schema: String,
    pub url: String,
    pub home: Json<Home>,
}

impl Location {
    pub(crate) async fn find(control: impl PgExecutor<'_>, home: Uuid) -> Result<Self> {
        Ok(sqlx::query_as("SELECT * FROM located_homes WHERE id = $1").bind(home).fetch_one(control).await?)
    }

    /// `None` while a new tenant's home is still being built.
    pub(crate) async fn of_tenant(control: impl PgExecutor<'_>, tenant: Uuid) -> Result<Option<Self>> {
        let query = "SELECT located_homes.* FROM routes JOIN located_homes ON id = home_id WHERE tenant_id = $1 AND ready";
        Ok(sqlx::query_as(query).bind(tenant).fetch_optional(control).await?)
    }

    pub(crate) fn options(&self, logins: &Logins) -> Result<PgConnectOptions> {
        let server = ServerUrl::parse(&self.url)?.options()?;
        Ok(server
            .database(&self.database)
            .username(&self.database)
            .password(logins.password(&self.database).expose()))
    }

    /// Whether other tenants' homes are in the same database.
    pub(crate) fn shares_database(&self) -> bool {
        self.tier <= Tier::Shard
    }
}

/// Records a new home on `server`, or finds its pool. Nothing is built yet.
pub(crate) async fn add_home(
    control: &mut PgConnection,
    logins: &Logins,
    server: Uuid,
    tier: Tier,
) -> Result<Location> {
    let id = Uuid::new_v4();
    let own = format!("{tier}_{}", hex::encode(&id.as_bytes()[..6]));
    let (database, schema) = match tier {
        Tier::Pool => (logins.name("shared"), "pool".into()),
        Tier::Shard => (logins.name("shared"), own),
        Tier::Bridge | Tier::Silo => (logins.name(&own), "home".into()),
    };
    sqlx::query("INSERT INTO homes VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING")
        .bind(id)
        .bind(server)
        .bind(tier.as_str())
        .bind(&database)
        .bind(&schema)
        .execute(&mut *control)
        .await?;
    sqlx::query_as("SELECT * FROM located_homes WHERE server_id = $1 AND database = $2 AND schema = $3")
        .bind(server)
        .bind(database)
        .bind(schema)
        .fetch_optional(control)
        .await?
        .ok_or_else(|| Error::Conflict("Another tenant has just taken that server. Try again.".into()))
}

/// Takes a home that belonged to one tenant out of the register, which makes a silo's server spare again.
pub(crate) async fn remove_home(control: &mut PgConnection, home: Uuid) -> Result<()> {
    sqlx::query("DELETE FROM homes WHERE id = $1 AND tier <> 'pool'").bind(home).execute(control).await?;
    Ok(())
}

/// Gives a new tenant its route. Only the register changes, so a transaction that rolls back leaves nothing behind;
/// `Store::build_home` does the rest, and the tenant's first requests wait for it.
pub(crate) async fn settle_new_tenant(
    store: &Store,
    control: &mut PgConnection,
    tenant: Uuid,
    tier: Tier,
) -> Result<()> {
    let routed = sqlx::query_scalar("SELECT EXISTS (SELECT FROM routes WHERE tenant_id = $1)").bind(tenant);
    if routed.fetch_one(&mut *control).await? {
        return Ok(());
    }
    let (server, _) = servers::choose(control, tenant, tier, None).await?;
    let home = add_home(control, &store.homes.logins, server, tier).await?;
    sqlx::query("INSERT INTO routes (tenant_id, home_id) VALUES ($1, $2)")
        .bind(tenant)
        .bind(home.id)
        .execute(control)
        .await?;
    Ok(())
}

impl Store {
    /// The homes that new tenants are waiting for.
    pub async fn unbuilt_homes(&self) -> Result<Vec<Uuid>> {
        Ok(sqlx::query_scalar("SELECT DISTINCT home_id FROM routes WHERE NOT ready")
            .fetch_all(&self.control)
            .await?)
    }

    /// Builds a home and lets its new tenants in. Any number of control planes may call it at once.
    pub async fn build_home(&self, home: Uuid) -> Result<()> {
        let home = Location::find(&self.control, home).await?;
        let server = servers::admin_url(self, home.server_id).await?;
        let mut control = self.control.begin().await?;
        // A tenant cannot move until its route is ready, so these locks keep it from being let into a home it has left.
        let tenants: Vec<Uuid> = sqlx::query_scalar(
            "UPDATE routes SET ready = true WHERE tenant_id IN (
                 SELECT tenant_id FROM routes WHERE home_id = $1 AND NOT ready LIMIT $2 FOR UPDATE SKIP LOCKED)
             RETURNING tenant_id",
        )
        .bind(home.id)
        .bind(ADMISSIONS_MAX)
        .fetch_all(&mut *control)
        .await?;
        if tenants.is_empty() {
            return Ok(());
        }
        provision::build(&server, &self.homes.logins, &home).await?;
        let mut inside = provision::open(&home.options(&self.homes.logins)?).await?;
        provision::run(&mut inside, format!("SET search_path = {}", home.schema)).await?;
        sqlx::query("SELECT admit_tenants($1)").bind(tenants).execute(&mut inside).await?;
        sqlx::Connection::close(inside).await?;
        Ok(control.commit().await?)
    }
}
