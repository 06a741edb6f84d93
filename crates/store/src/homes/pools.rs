//! Connections to homes, bounded however many tenants have a database of their own.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sqlx::PgPool;
use sqlx::postgres::PgPoolOptions;

use super::address::Logins;
use super::provision;
use super::register::Location;
use crate::Result;

/// For each server's database of pool and shard tenants.
const SHARED_CONNECTIONS_MAX: u32 = 8;
/// For each bridge or silo database, and how many of those are open at once.
const OWN_CONNECTIONS_MAX: u32 = 3;
const OWN_POOLS_MAX: usize = 16;
const IDLE_MAX: Duration = Duration::from_secs(30);
const CONNECTION_WAIT_MAX: Duration = Duration::from_secs(10);

struct Entry {
    /// In use while anyone else holds a clone.
    pool: Arc<PgPool>,
    own: bool,
    used_at: Instant,
}

/// By server URL and database.
#[derive(Default)]
pub(super) struct Pools(Mutex<HashMap<(String, String), Entry>>);

impl Pools {
    /// `None` when there is no room for another pool until one falls idle.
    pub(super) fn get(&self, logins: &Logins, home: &Location) -> Result<Option<Arc<PgPool>>> {
        let mut pools = self.0.lock();
        let key = (home.url.clone(), home.database.clone());
        if let Some(entry) = pools.get_mut(&key) {
            entry.used_at = Instant::now();
            return Ok(Some(entry.pool.clone()));
        }
        let own = !home.shares_database();
        if own && pools.values().filter(|entry| entry.own).count() >= OWN_POOLS_MAX {
            let idle = pools.iter().filter(|(_, entry)| entry.own && Arc::strong_count(&entry.pool) == 1);
            let oldest = idle.min_by_key(|(_, entry)| entry.used_at).map(|(key, _)| key.clone());
            let Some(evicted) = oldest.and_then(|key| pools.remove(&key)) else { return Ok(None) };
            tokio::spawn(async move { evicted.pool.close().await });
        }
        let pool = Arc::new(open(logins, home)?);
        pools.insert(key, Entry { pool: pool.clone(), own, used_at: Instant::now() });
        Ok(Some(pool))
    }
}

fn open(logins: &Logins, home: &Location) -> Result<PgPool> {
    // A process that stalls inside a transaction must not hold up the tenant's move for ever.
    let options = home.options(logins)?.options([("idle_in_transaction_session_timeout", "30s")]);
    Ok(PgPoolOptions::new()
        .max_connections(if home.shares_database() { SHARED_CONNECTIONS_MAX } else { OWN_CONNECTIONS_MAX })
        .idle_timeout(IDLE_MAX)
        .acquire_timeout(CONNECTION_WAIT_MAX)
        .after_connect(|connection, _| {
            Box::pin(async { provision::check_serving_role(connection).await.map_err(sqlx::Error::config) })
        })
        .connect_lazy_with(options))
}
