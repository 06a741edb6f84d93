//! Collects figures and refusals for the support desk, and writes them in the background.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use bulkhead_store::Store;
use bulkhead_store::metering::{Event, Load, RefusalRecord, Traffic, TrafficKey};
use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;
use uuid::Uuid;

use crate::within_silence;

const WRITE_EVERY: Duration = Duration::from_millis(500);
const WRITES_PER_SWEEP: u32 = 60;
/// In each write. A flood of refusals is counted in full, but only this many can be looked up.
const REFUSALS_PER_TENANT_MAX: usize = 250;

#[derive(Default)]
pub struct TrafficLog {
    pending: Mutex<Pending>,
}

#[derive(Default)]
struct Pending {
    minutes: HashMap<TrafficKey, Traffic>,
    refusals: HashMap<Option<Uuid>, Vec<RefusalRecord>>,
}

impl TrafficLog {
    pub fn call_ended(&self, at: DateTime<Utc>, event: &Event, answered_ms: u32) {
        Traffic::count(&mut self.pending.lock().minutes, at, event, answered_ms);
    }

    pub fn refused(&self, refusal: RefusalRecord, provider: &str) {
        let mut pending = self.pending.lock();
        if let Some(tenant) = refusal.tenant_id.filter(|_| refusal.status == 429) {
            pending
                .minutes
                .entry(TrafficKey::new(tenant, refusal.occurred_at, provider, refusal.lane))
                .or_default()
                .throttled += 1;
        }
        let kept = pending.refusals.entry(refusal.tenant_id).or_default();
        if kept.len() < REFUSALS_PER_TENANT_MAX {
            kept.push(refusal);
        }
    }

    pub fn queues_seen(&self, at: DateTime<Utc>, loads: &[Load]) {
        let mut pending = self.pending.lock();
        for load in loads.iter().filter(|load| load.depth > 0) {
            let minute = pending
                .minutes
                .entry(TrafficKey::new(load.tenant_id, at, &load.provider, load.lane))
                .or_default();
            (minute.depth, minute.oldest_ms) =
                (minute.depth.max(load.depth), minute.oldest_ms.max(load.oldest_ms));
        }
    }

    /// Writes and sweeps forever, and keeps next month's ledger partition ready.
    pub async fn keep(&self, store: &Store) {
        loop {
            let mut refused = HashSet::new();
            for _ in 0..WRITES_PER_SWEEP {
                tokio::time::sleep(WRITE_EVERY).await;
                refused.extend(self.write(store).await);
            }
            let swept = store.sweep_traffic(&Vec::from_iter(refused)).await;
            if let Err(error) =
                swept.and(store.ensure_ledger_months(Utc::now(), Utc::now() + TimeDelta::days(7)).await)
            {
                tracing::warn!(%error, "housekeeping failed");
            }
        }
    }

    /// Returns whose refusals it wrote. What cannot be written is dropped: none of it is money.
    pub async fn write(&self, store: &Store) -> Vec<Option<Uuid>> {
        let Pending { minutes, refusals } = std::mem::take(&mut *self.pending.lock());
        let tenants = refusals.keys().copied().collect();
        let refusals: Vec<_> = refusals.into_values().flatten().collect();
        let written = within_silence(async {
            if !refusals.is_empty() {
                store.record_refusals(&refusals).await?;
            }
            if minutes.is_empty() { Ok(()) } else { store.record_traffic(&minutes).await }
        });
        if let Err(error) = written.await {
            tracing::warn!(%error, "cannot record traffic figures");
        }
        tenants
    }
}
