//! Tenants' homes. Every tier has the same tables and the same way in: `Store::enter_home`.

pub(crate) mod address;
pub mod batches;
pub mod files;
pub mod inventory;
mod pools;
pub(crate) mod provision;
pub(crate) mod register;
mod scope;
pub(crate) mod servers;

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use address::Logins;
use parking_lot::Mutex;
use pools::Pools;
use register::Location;
pub(crate) use register::settle_new_tenant;
pub(crate) use scope::Scope;
use sqlx::{AssertSqlSafe, PgConnection, PgPool, Postgres, Transaction};
use uuid::Uuid;

use crate::{Error, Result, Store};

/// How long a request waits for a home that is fenced or being built. Long enough for a mover to take over from one that died.
const ENTRY_WAIT_MAX: Duration = Duration::from_secs(30);
const RETRY_PAUSE_MIN: Duration = Duration::from_millis(4);
const RETRY_PAUSE_MAX: Duration = Duration::from_millis(100);

pub(crate) struct Homes {
    pub logins: Logins,
    pools: Pools,
    /// May be stale: a home refuses a tenant that has left, which is the cue to reload.
    routes: Mutex<HashMap<Uuid, Arc<Location>>>,
}

impl Homes {
    pub(crate) fn new(logins: Logins) -> Self {
        Self { logins, pools: Pools::default(), routes: Mutex::default() }
    }

    /// `None` when the home does not serve the tenant just now.
    async fn try_enter(&self, home: &Location, tenant: Uuid, access: Access) -> Result<Option<Visit>> {
        let Some(pool) = self.pools.get(&self.logins, home)? else { return Ok(None) };
        let mode = if access == Access::Read { "READ ONLY" } else { "READ WRITE" };
        let begin = format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED {mode}; SET LOCAL search_path = {}, pg_temp",
            home.schema
        );
        let mut transaction = pool.begin_with(AssertSqlSafe(begin)).await?;
        let entry =
            sqlx::query_scalar("SELECT enter_home($1, $2)").bind(tenant).bind(access == Access::Write);
        let admitted: bool = entry.fetch_one(&mut *transaction).await?;
        Ok(admitted.then_some(Visit { transaction, _pool: pool }))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// A transaction in a tenant's home that can see only that tenant's rows.
/// A move waits for it to end, so never hold one while waiting for a client or a provider.
pub(crate) struct Visit {
    transaction: Transaction<'static, Postgres>,
    _pool: Arc<PgPool>,
}

impl Visit {
    pub(crate) async fn commit(self) -> Result<()> {
        Ok(self.transaction.commit().await?)
    }
}

impl Deref for Visit {
    type Target = PgConnection;

    fn deref(&self) -> &PgConnection {
        &self.transaction
    }
}

impl DerefMut for Visit {
    fn deref_mut(&mut self) -> &mut PgConnection {
        &mut self.transaction
    }
}

impl Store {
    /// Follows the tenant if it has moved, and waits if it is at the fence.
    pub(crate) async fn enter_home(&self, tenant: Uuid, access: Access) -> Result<Visit> {
        let deadline = Instant::now() + ENTRY_WAIT_MAX;
        let mut pause = RETRY_PAUSE_MIN;
        let cached = self.homes.routes.lock().get(&tenant).cloned();
        let mut route = match cached {
            Some(home) => Some(home),
            None => self.registered_home(tenant).await?,
        };
        while Instant::now() < deadline {
            let outcome = match &route {
                Some(home) => self.homes.try_enter(home, tenant, access).await,
                None => Ok(None),
            };
            let failure = match outcome {
                Ok(Some(visit)) => {
                    // Remembered only once it works: until a destination is active, its frozen source still serves reads.
                    self.homes.routes.lock().extend(route.map(|home| (tenant, home)));
                    return Ok(visit);
                }
                other => other.err(),
            };
            let tried = std::mem::replace(&mut route, self.registered_home(tenant).await?);
            // A home that the tenant has left may be gone altogether, so its errors mean nothing.
            if tried.map(|home| home.id) != route.as_ref().map(|home| home.id) {
                continue;
            }
            if let Some(error) = failure {
                return Err(error);
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 3 / 2).min(RETRY_PAUSE_MAX);
        }
        Err(Error::Unavailable("Storage is not ready. Try again shortly.".into()))
    }

    async fn registered_home(&self, tenant: Uuid) -> Result<Option<Arc<Location>>> {
        Ok(Location::of_tenant(&self.control, tenant).await?.map(Arc::new))
    }
}
