//! The heartbeat: it keeps this gateway's leases alive, publishes its load, and journals its long calls.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use bulkhead_domain::Money;
use bulkhead_store::metering::{Heartbeat, Load};
use bulkhead_store::policy::SILENCE_MAX;

use super::Admission;
use super::state::State;
use crate::within_silence;

const BEAT_EVERY: Duration = Duration::from_millis(250);
const JOURNAL_AFTER: Duration = Duration::from_millis(750);
/// After an outage every gateway looks dead. Waiting this many beats lets the living say otherwise.
const BEATS_BEFORE_RECLAIMING: u32 = 8;

impl State {
    fn load(&self) -> Vec<Load> {
        let mut loads = HashMap::new();
        for call in self.calls.values().filter(|call| call.waiter.is_some() || call.if_lost.is_some()) {
            let (tenant_id, lane) = (call.applicant.tenant, call.applicant.lane);
            let load = loads.entry((tenant_id, call.station, lane)).or_insert_with(|| {
                let provider = self.stations[call.station].provider.clone();
                Load { tenant_id, provider, lane, running: 0, held: Money::ZERO, depth: 0, oldest_ms: 0 }
            });
            if call.if_lost.is_some() {
                load.held += call.applicant.hold;
            }
            if call.waiter.is_some() {
                load.depth += 1;
                load.oldest_ms = load.oldest_ms.max(call.since.elapsed().as_millis() as u32);
            } else {
                load.running += 1;
            }
        }
        loads.into_values().collect()
    }

    /// Adds to `beat`, which still has the journal changes of any beat that failed.
    fn prepare(&mut self, beat: &mut Heartbeat) {
        beat.load = self.load();
        for call in self.calls.values_mut().filter(|call| call.since.elapsed() > JOURNAL_AFTER) {
            if let Some((event, is_journalled @ false)) = &mut call.if_lost {
                *is_journalled = true;
                beat.opened.push(event.as_ref().clone());
            }
        }
        beat.closed.append(&mut self.closed);
    }
}

impl Admission {
    /// Refuses waiting calls once the database has fallen silent, and reports the load. It never waits on the database.
    pub async fn watch_queues(&self, mut report: impl FnMut(&[Load])) {
        loop {
            tokio::time::sleep(BEAT_EVERY).await;
            report(&self.with(|state| {
                state.sweep();
                state.load()
            }));
        }
    }

    pub async fn keep_alive(&self) {
        let (mut beat, mut beats_in_a_row) = (Heartbeat::default(), 0);
        loop {
            match self.beat(&mut beat).await {
                Ok(()) => beats_in_a_row += 1,
                Err(error) => {
                    tracing::warn!(%error, "heartbeat failed");
                    beats_in_a_row = 0;
                }
            }
            if beats_in_a_row >= BEATS_BEFORE_RECLAIMING
                && beats_in_a_row % 4 == 0
                && let Err(error) = within_silence(self.store.reclaim_gateways(None)).await
            {
                tracing::warn!(%error, "cannot reclaim a dead gateway's leases");
            }
            tokio::time::sleep(BEAT_EVERY).await;
        }
    }

    async fn beat(&self, beat: &mut Heartbeat) -> bulkhead_store::Result<()> {
        let valid_until = Instant::now() + SILENCE_MAX;
        let gateway = self.with(|state| {
            state.prepare(beat);
            state.gateway
        });
        let recalled = within_silence(self.store.heartbeat(gateway, beat)).await?;
        *beat = Heartbeat::default();
        if let Some(recalled) = recalled {
            self.with(|state| {
                state.valid_until = valid_until;
                state.wants_leases |= !recalled.is_empty();
                for key in recalled {
                    state.accounts.entry(key).and_modify(|account| account.recall());
                }
            });
            return Ok(());
        }

        tracing::warn!("this gateway's leases were reclaimed; its running calls will carry no charge");
        let gateway = within_silence(self.store.join_gateway()).await?;
        self.with(|state| {
            (state.gateway, state.valid_until) = (gateway, valid_until);
            state.accounts.clear();
            state.calls.values_mut().for_each(|call| call.held.clear());
        });
        Ok(())
    }

    /// Hands the leases back, so that other gateways need not wait for them to expire.
    pub async fn leave(&self) -> bulkhead_store::Result<()> {
        let (gateway, requests) = self.with(|state| {
            let now_ms = state.now_ms();
            // The rates' last figures outlive the gateway.
            let requests =
                state.accounts.values_mut().map(|account| account.request(Default::default(), now_ms));
            (state.gateway, requests.collect::<Vec<_>>())
        });
        within_silence(self.store.take_leases(gateway, i64::MAX, &requests)).await?;
        within_silence(self.store.reclaim_gateways(Some(gateway))).await
    }
}
