//! Keeps this gateway's leases in step with its calls, off the request path.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use bulkhead_domain::account::{Account, AccountKey, Demand, LeaseRequest};
use bulkhead_domain::limits::Level;
use rust_decimal::Decimal;

use super::Admission;
use super::state::{State, account};
use crate::within_silence;

/// Every lease in use is brought up to date, and the ledger folded, this often.
const FULL_ROUND_EVERY: Duration = Duration::from_secs(1);
/// The wait before asking again for what another gateway has yet to give back.
const RETRY_AFTER: Duration = Duration::from_millis(15);
/// A long line asks for money and tokens for only this many of its calls at a time.
const CALLS_AHEAD_MAX: usize = 32;

impl State {
    fn demands(&mut self) -> HashMap<AccountKey, Demand> {
        let (now_ms, mut demands) = (self.now_ms(), HashMap::<AccountKey, Demand>::new());
        for (id, length) in self.heads().collect::<Vec<_>>() {
            let call = &self.calls[&id];
            let mut open_slots = Vec::new();
            for claim in &call.pending {
                let account = account(&mut self.accounts, claim, now_ms);
                open_slots.extend(claim.is_slot().then(|| (claim, account.limit() - account.held())));
            }
            // Asking for more than could start would keep it from other gateways: a line at its own limit needs no provider yet.
            let is_at_own_limit =
                open_slots.iter().any(|(claim, open)| claim.level != Level::Provider && *open < Decimal::ONE);
            for claim in
                call.pending.iter().filter(|claim| !is_at_own_limit || claim.level != Level::Provider)
            {
                let calls = Decimal::from(if claim.is_slot() { length } else { length.min(CALLS_AHEAD_MAX) });
                let elsewhere =
                    open_slots.iter().filter(|(other, _)| other.key != claim.key).map(|(_, open)| *open);
                let calls = elsewhere.fold(calls, Decimal::min).max(Decimal::ONE);
                let demand =
                    demands.entry(claim.key).or_insert(Demand { least: claim.amount, ..Demand::default() });
                demand.total += claim.amount * calls;
                demand.least = demand.least.min(claim.amount);
                demand.most = demand.most.max(claim.amount);
                demand.waited_ms = demand.waited_ms.max(Some(call.since.elapsed().as_millis() as u64));
            }
        }
        demands
    }

    /// The accounts worth asking about now, with what is wanted of each.
    fn due(&mut self, is_full_round: bool) -> Vec<(AccountKey, Demand)> {
        let (now_ms, demands) = (self.now_ms(), self.demands());
        if is_full_round {
            self.accounts.values_mut().for_each(|account| account.age(now_ms));
            self.accounts.retain(|key, account| demands.contains_key(key) || !account.is_finished(now_ms));
        }
        let due = self.accounts.iter().filter_map(|(key, account)| {
            let demand = demands.get(key).copied().unwrap_or_default();
            let is_short = demand.most > account.free() && account.could_gain(now_ms);
            (is_short || account.is_urgent() || (is_full_round && account.is_due(now_ms)))
                .then_some((*key, demand))
        });
        due.collect()
    }
}

impl Admission {
    pub async fn keep_leases(&self) {
        let (mut turn, mut last_full_round) = (0, Instant::now());
        loop {
            let until_full_round = FULL_ROUND_EVERY.saturating_sub(last_full_round.elapsed());
            let _ = tokio::time::timeout(until_full_round, self.leases_wanted.notified()).await;
            let is_full_round = last_full_round.elapsed() >= FULL_ROUND_EVERY;
            if is_full_round {
                last_full_round = Instant::now();
            }
            turn += 1;
            match self.lease_round(turn, is_full_round).await {
                Ok(true) => {}
                Ok(false) => tokio::time::sleep(RETRY_AFTER).await,
                Err(error) => {
                    tracing::warn!(%error, "cannot renew leases");
                    tokio::time::sleep(RETRY_AFTER * 10).await;
                }
            }
        }
    }

    /// `true` when no limit is short, here or elsewhere.
    async fn lease_round(&self, turn: i64, is_full_round: bool) -> bulkhead_store::Result<bool> {
        let (gateway, should_fold) = self.with(|state| {
            let should_fold =
                is_full_round || state.due(false).iter().any(|(key, _)| state.accounts[key].has_unfolded());
            if should_fold {
                state.accounts.values_mut().for_each(Account::begin_fold);
            }
            (state.gateway, should_fold)
        });
        if should_fold {
            within_silence(self.store.fold(gateway)).await?;
        }

        let requests: Vec<LeaseRequest> = self.with(|state| {
            if state.gateway != gateway {
                return Vec::new();
            }
            if should_fold {
                state.accounts.values_mut().for_each(Account::end_fold);
            }
            let (now_ms, due) = (state.now_ms(), state.due(is_full_round));
            due.into_iter()
                .filter_map(|(key, demand)| Some(state.accounts.get_mut(&key)?.request(demand, now_ms)))
                .collect()
        });
        if requests.is_empty() {
            return Ok(true);
        }

        let answers = within_silence(self.store.take_leases(gateway, turn, &requests)).await;
        self.with(|state| {
            let (now_ms, answers) = (state.now_ms(), answers.as_deref().unwrap_or_default());
            for (index, request) in requests.iter().enumerate().filter(|_| state.gateway == gateway) {
                if let Some(account) = state.accounts.get_mut(&request.key) {
                    account.receive(request, answers.get(index).copied(), now_ms);
                }
            }
            state.sweep();
        });
        let answers = answers?;
        Ok(!answers.is_empty() && !answers.iter().any(|answer| answer.short || answer.contended))
    }
}
