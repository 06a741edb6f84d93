//! The data plane: identify, admit, queue, call, settle.

mod admission;
mod batches;
mod call;
mod caller;
mod files;
mod ledger;
mod models;
mod organization;
mod protocol;
mod refusal;
mod server;
mod traffic;
mod upstream;

use std::sync::Arc;
use std::time::Duration;

use admission::Admission;
use bulkhead_store::policy::{Policy, SILENCE_MAX};
use bulkhead_store::{Error, Result, Store, TenantContext};
use caller::Caller;
use chrono::{DateTime, TimeDelta, Utc};
use ledger::Ledger;
use parking_lot::Mutex;
use protocol::Protocol;
use refusal::Refusal;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use traffic::TrafficLog;
use upstream::Upstream;

/// How long running calls get to finish when the gateway is told to stop.
const DRAIN_MAX: Duration = Duration::from_secs(25);

#[derive(Clone, Default)]
pub struct Options {
    /// Shifts the clock that decides periods and prices, to test their edges.
    pub clock_offset: TimeDelta,
    /// Fetches token issuers' keys from this machine too, over plain HTTP.
    pub trust_loopback_issuers: bool,
}

#[derive(Clone)]
pub struct Gateway(Arc<Shared>);

struct Shared {
    store: Store,
    clock_offset: TimeDelta,
    policy: Policy,
    admission: Arc<Admission>,
    upstream: Upstream,
    ledger: Ledger,
    traffic: TrafficLog,
    calls: TaskTracker,
    /// Ends the calls that outlast the drain.
    cut_off: CancellationToken,
    upkeep: Mutex<JoinSet<()>>,
}

impl Gateway {
    /// Loads the policy and joins the other gateways. Call [`Self::serve`] next: it is what leaves again.
    pub async fn start(store: Store, options: Options) -> Result<Self> {
        let upstream = Upstream::new()
            .map_err(|error| Error::Internal(format!("cannot set up TLS for providers: {error}")))?;
        let now = Utc::now() + options.clock_offset;
        store.ensure_ledger_months(now, now + TimeDelta::days(7)).await?;
        let policy = Policy::load(store.clone(), options.trust_loopback_issuers).await?;
        let admission = Arc::new(Admission::join(store.clone()).await?);
        let (ledger, writer) = Ledger::new(store.clone(), admission.clone());
        let gateway = Self(Arc::new(Shared {
            store,
            clock_offset: options.clock_offset,
            policy,
            admission,
            upstream,
            ledger,
            traffic: TrafficLog::default(),
            calls: TaskTracker::new(),
            cut_off: CancellationToken::new(),
            upkeep: Mutex::default(),
        }));

        let mut upkeep = JoinSet::new();
        let [policy, alive, leases, queues, traffic] = [(); 5].map(|()| gateway.clone());
        upkeep.spawn(writer.run());
        upkeep.spawn(async move { policy.0.policy.follow().await });
        upkeep.spawn(async move { alive.0.admission.keep_alive().await });
        upkeep.spawn(async move { leases.0.admission.keep_leases().await });
        upkeep.spawn(async move {
            queues.0.admission.watch_queues(|loads| queues.0.traffic.queues_seen(queues.now(), loads)).await
        });
        upkeep.spawn(async move { traffic.0.traffic.keep(&traffic.0.store).await });
        *gateway.0.upkeep.lock() = upkeep;
        Ok(gateway)
    }

    /// Serves until `stop`, lets running calls finish, and hands its leases back.
    pub async fn serve(self, listener: TcpListener, stop: CancellationToken) -> std::io::Result<()> {
        self.0.calls.spawn(batches::worker::run(self.clone(), stop.clone()));
        let connections = server::accept(self.clone(), listener, &stop).await;
        let shared = &self.0;
        shared.calls.close();
        let drained = async {
            connections.shutdown().await;
            shared.calls.wait().await;
        };
        if tokio::time::timeout(DRAIN_MAX, drained).await.is_err() {
            shared.cut_off.cancel();
            let _ = tokio::time::timeout(SILENCE_MAX, shared.calls.wait()).await;
        }

        let mut upkeep = std::mem::take(&mut *shared.upkeep.lock());
        upkeep.shutdown().await;
        shared.traffic.write(&shared.store).await;
        if let Err(error) = shared.admission.leave().await {
            tracing::warn!(%error, "cannot hand the leases back; they will expire");
        }
        Ok(())
    }

    fn store(&self) -> &Store {
        &self.0.store
    }

    fn policy(&self) -> &Policy {
        &self.0.policy
    }

    fn now(&self) -> DateTime<Utc> {
        Utc::now() + self.0.clock_offset
    }

    /// The caller under every change committed so far.
    async fn latest(&self, context: &TenantContext) -> Result<TenantContext> {
        self.policy().catch_up().await;
        self.policy().recheck(context)
    }
}

/// Gives up on a database that hangs, as on one that is down.
async fn within_silence<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let silent = |_| Err(Error::Unavailable("The database is not answering. Try again shortly.".into()));
    tokio::time::timeout(SILENCE_MAX, work).await.unwrap_or_else(silent)
}
