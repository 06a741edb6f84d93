//! A gateway's in-memory, versioned copy of the policy, and the only source of a [`TenantContext`].

mod catalog;
mod credentials;
mod jwks;
mod tenant;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use catalog::{Catalog, Model, Plan, Price, Provider};
pub use credentials::{Denied, Selection};
use parking_lot::{RwLock, RwLockReadGuard};
use sqlx::postgres::PgListener;
pub(crate) use tenant::TenantPolicy;
use tokio::sync::{Mutex, watch};
use uuid::Uuid;

use crate::{Error, Result, Store};

/// A gateway refuses once it has heard nothing from the database for this long.
pub const SILENCE_MAX: Duration = Duration::from_secs(5);
const POLL_EVERY: Duration = Duration::from_millis(250);
/// Bounds the load that unknown credentials can put on the database.
const CATCH_UP_GAP: Duration = Duration::from_millis(10);

pub struct Policy {
    store: Store,
    snapshot: RwLock<Snapshot>,
    /// When the last refresh began.
    refreshing: Mutex<Instant>,
    changed: watch::Sender<()>,
    key_sets: jwks::KeySets,
}

#[derive(Default)]
struct Snapshot {
    version: i64,
    confirmed_at: Option<Instant>,
    catalog: Arc<Catalog>,
    tenants: HashMap<Uuid, Arc<TenantPolicy>>,
    /// Digest to tenant and key.
    keys: HashMap<[u8; 32], (Uuid, Uuid)>,
    /// Issuer and subject to each tenant that knows that person, and their id there.
    subjects: HashMap<(String, String), HashMap<Uuid, Uuid>>,
}

impl Policy {
    pub async fn load(store: Store, trust_loopback_issuers: bool) -> Result<Self> {
        let policy = Self {
            store,
            snapshot: RwLock::default(),
            refreshing: Mutex::new(Instant::now()),
            changed: watch::Sender::new(()),
            key_sets: jwks::KeySets::new(trust_loopback_issuers),
        };
        policy.refresh().await?;
        // A large first load can outlast its own freshness.
        policy.refresh().await?;
        Ok(policy)
    }

    /// Keeps the snapshot current, forever. Polling is the guarantee; notifications only make it prompt.
    pub async fn follow(&self) {
        let poll = async {
            loop {
                tokio::time::sleep(POLL_EVERY).await;
                self.catch_up().await;
            }
        };
        let listen = async {
            loop {
                let _ = self.listen().await;
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        };
        tokio::join!(poll, listen);
    }

    async fn listen(&self) -> Result<()> {
        let mut listener = PgListener::connect_with(&self.store.control).await?;
        listener.listen("policy").await?;
        loop {
            listener.recv().await?;
            while listener.next_buffered().is_some() {}
            self.catch_up().await;
        }
    }

    /// The policy clock's reading at the last refresh.
    pub fn version(&self) -> Result<i64> {
        Ok(self.current()?.version)
    }

    /// Fires after each change.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Takes in every change committed before this call, if the database answers. Callers share one refresh.
    pub async fn catch_up(&self) {
        let asked = Instant::now();
        let _ = tokio::time::timeout(SILENCE_MAX, async {
            let mut began = self.refreshing.lock().await;
            if *began < asked {
                tokio::time::sleep(CATCH_UP_GAP.saturating_sub(began.elapsed())).await;
                let now = Instant::now();
                if let Err(error) = self.refresh().await {
                    tracing::warn!(%error, "cannot refresh the policy");
                }
                *began = now;
            }
        })
        .await;
    }

    async fn refresh(&self) -> Result<()> {
        const CLOCK: &str = "SELECT version, catalog_version FROM policy_clock";
        let asked = Instant::now();
        let known = {
            let snapshot = self.snapshot.read();
            (snapshot.version, snapshot.catalog.version)
        };
        if sqlx::query_as::<_, (i64, i64)>(CLOCK).fetch_one(&self.store.control).await? == known {
            self.snapshot.write().confirmed_at = Some(asked);
            return Ok(());
        }

        let mut reading =
            self.store.control.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
        let (version, catalog_version): (i64, i64) = sqlx::query_as(CLOCK).fetch_one(&mut *reading).await?;
        let vault = &self.store.vault;
        let catalog =
            if catalog_version == known.1 { None } else { Some(Catalog::load(&mut reading, vault).await?) };
        let tenants = TenantPolicy::changed_since(&mut reading, vault, known.0).await?;
        reading.commit().await?;

        let mut snapshot = self.snapshot.write();
        (snapshot.version, snapshot.confirmed_at) = (version, Some(asked));
        if let Some(catalog) = catalog {
            snapshot.catalog = Arc::new(catalog);
        }
        for (id, tenant) in tenants {
            snapshot.replace(id, tenant);
        }
        drop(snapshot);
        self.changed.send_replace(());
        Ok(())
    }

    fn current(&self) -> Result<RwLockReadGuard<'_, Snapshot>> {
        let snapshot = self.snapshot.read();
        if snapshot.confirmed_at.is_some_and(|at| at.elapsed() < SILENCE_MAX) {
            Ok(snapshot)
        } else {
            Err(Error::Unavailable("The gateway cannot reach its database. Try again shortly.".into()))
        }
    }
}

impl Snapshot {
    fn replace(&mut self, id: Uuid, tenant: Option<TenantPolicy>) {
        if let Some(old) = self.tenants.remove(&id) {
            for key in old.settings.keys.values() {
                self.keys.remove(&key.digest);
            }
            for (subject, _) in subjects(&old) {
                if self
                    .subjects
                    .get_mut(&subject)
                    .is_some_and(|known| known.remove(&id).is_some() && known.is_empty())
                {
                    self.subjects.remove(&subject);
                }
            }
        }
        let Some(tenant) = tenant else { return };
        self.keys.extend(tenant.settings.keys.iter().map(|(key_id, key)| (key.digest, (id, *key_id))));
        for (subject, user) in subjects(&tenant) {
            self.subjects.entry(subject).or_default().insert(id, user);
        }
        self.tenants.insert(id, Arc::new(tenant));
    }
}

fn subjects(tenant: &TenantPolicy) -> impl Iterator<Item = ((String, String), Uuid)> {
    tenant.settings.issuer.iter().flat_map(|issuer| {
        let members = tenant.settings.users.iter().filter(|(_, user)| !user.roles.is_empty());
        members.map(|(id, user)| ((issuer.issuer.clone(), user.subject.clone()), *id))
    })
}
