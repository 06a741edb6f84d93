//! Decides when a call may start: it must fit every limit, find a provider slot, and be next in the fair queue.

pub mod claims;
mod leasing;
mod presence;
mod state;

use std::sync::Arc;
use std::time::Instant;

use bulkhead_domain::Money;
use bulkhead_domain::limits::{Level, LimitKind};
use bulkhead_domain::usage::Lane;
use bulkhead_store::metering::Event;
use bulkhead_store::policy::SILENCE_MAX;
use bulkhead_store::{Identity, Store};
use claims::{Claim, Shortfall};
use parking_lot::Mutex;
use rust_decimal::Decimal;
use state::{Call, CallId, State};
use tokio::sync::{Notify, oneshot};
use uuid::Uuid;

pub struct Admission {
    store: Store,
    state: Mutex<State>,
    leases_wanted: Notify,
}

#[derive(Clone, Copy)]
pub struct Applicant {
    pub tenant: Uuid,
    pub identity: Identity,
    pub lane: Lane,
    pub weight: u32,
    pub is_long: bool,
    /// The most that the call should be charged.
    pub hold: Money,
    /// Charged to the tenant's turn when the call starts.
    pub expected_tokens: i64,
    /// The size of the body, which stays in memory while the call waits.
    pub bytes: usize,
    pub queue_max: usize,
}

#[derive(Clone, Copy)]
pub struct Admitted {
    /// Whose leases the call draws on.
    pub gateway: Uuid,
    /// The caller's tightest limits per minute.
    pub requests: Option<RateStatus>,
    pub tokens: Option<RateStatus>,
}

#[derive(Clone, Copy, Debug)]
pub struct RateStatus {
    pub limit: Decimal,
    pub remaining: Decimal,
    pub reset_ms: u64,
}

pub enum Stopped {
    Spent(Shortfall),
    QueueFull {
        waiting: usize,
    },
    /// Waiting calls fill the memory set aside for them.
    Crowded,
    Unavailable,
}

impl Admission {
    pub async fn join(store: Store) -> bulkhead_store::Result<Self> {
        let valid_until = Instant::now() + SILENCE_MAX;
        let state = Mutex::new(State::new(store.join_gateway().await?, valid_until));
        Ok(Self { store, state, leases_wanted: Notify::new() })
    }

    /// This gateway's id, which changes if its leases are ever reclaimed.
    pub fn gateway(&self) -> Uuid {
        self.state.lock().gateway
    }

    pub fn may_admit(&self) -> bool {
        self.state.lock().may_admit()
    }

    /// No call starts while its usage could not be recorded.
    pub fn set_ledger_stalled(&self, stalled: bool) {
        self.state.lock().ledger_stalled = stalled;
    }

    pub fn open(self: &Arc<Self>, applicant: Applicant) -> Ticket {
        let (pending, held) = (Vec::new(), Vec::new());
        let call = Call {
            applicant,
            since: Instant::now(),
            station: 0,
            is_resuming: false,
            pending,
            held,
            waiter: None,
            waited_for: None,
            if_lost: None,
        };
        let mut state = self.state.lock();
        state.next_call += 1;
        let id = state.next_call;
        state.calls.insert(id, call);
        Ticket { admission: self.clone(), id, used: None }
    }

    fn with<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state);
        if std::mem::take(&mut state.wants_leases) {
            self.leases_wanted.notify_one();
        }
        result
    }
}

/// One call's place in the queue, then its holds. Dropping it releases them, so every exit does, exactly once.
pub struct Ticket {
    admission: Arc<Admission>,
    id: CallId,
    /// The charge and tokens to count, once settled.
    used: Option<(Money, i64)>,
}

impl Ticket {
    /// Asks for `claims`, on top of those held, in the queue of `provider`.
    pub fn ask(&self, provider: &str, claims: Vec<Claim>) -> oneshot::Receiver<Result<Admitted, Stopped>> {
        let (waiter, answer) = oneshot::channel();
        self.admission.with(|state| {
            let station = state.station(provider);
            state.enqueue(self.id, station, claims, waiter);
        });
        answer
    }

    /// Leaves the queue. `false` when the answer has already been sent.
    pub fn withdraw(&self) -> bool {
        self.admission.with(|state| state.dequeue(self.id).is_some())
    }

    /// The limit that last kept the call waiting.
    pub fn waited_for(&self) -> Option<(Level, LimitKind)> {
        self.admission.with(|state| state.calls.get(&self.id)?.waited_for)
    }

    /// Sets what the ledger should say of this call if the gateway dies.
    pub fn insure(&self, if_lost: Arc<Event>) {
        self.admission.with(|state| {
            if let Some(call) = state.calls.get_mut(&self.id) {
                let is_journalled = call.if_lost.as_ref().is_some_and(|(_, is_journalled)| *is_journalled);
                call.if_lost = Some((if_lost, is_journalled));
            }
        });
    }

    pub fn leave_provider(&self, tokens: i64) {
        self.admission.with(|state| {
            state.leave_provider(self.id, tokens);
            state.dispatch();
        });
    }

    /// Claims for `more` on each budget that the call holds.
    pub fn budget_claims(&self, more: Money) -> Vec<Claim> {
        self.admission.with(|state| {
            let held = state.calls.get(&self.id).into_iter().flat_map(|call| &call.held);
            held.filter(|claim| claim.binds_charge())
                .map(|claim| Claim { amount: more.0, ..*claim })
                .collect()
        })
    }

    /// Holds as much of `more` as every budget has free right now, and says how much that was.
    pub fn hold_what_is_free(&self, more: Money) -> Money {
        self.admission.with(|State { calls, accounts, .. }| {
            let Some(call) = calls.get_mut(&self.id) else { return Money::ZERO };
            let budgets: Vec<_> = call.held.iter_mut().filter(|claim| claim.binds_charge()).collect();
            let free = budgets
                .iter()
                .map(|claim| accounts.get(&claim.key).map_or(Decimal::ZERO, |account| account.free()));
            let taken = free.fold(more.0, Decimal::min);
            for claim in budgets {
                claim.amount += taken;
                accounts.entry(claim.key).and_modify(|account| account.hold(taken));
            }
            Money(taken)
        })
    }

    /// Call once the event is in the ledger.
    pub fn settle(mut self, charge: Money, tokens: i64) {
        self.used = Some((charge, tokens));
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.admission.with(|state| {
            state.dequeue(self.id);
            state.leave_provider(self.id, 0);
            state.release(self.id, |claim| {
                Some(self.used.map_or(Decimal::ZERO, |(charge, tokens)| match claim.key.kind {
                    LimitKind::Rpm => Decimal::ONE,
                    LimitKind::Tpm => tokens.into(),
                    kind if kind.is_budget() => charge.0,
                    _ => Decimal::ZERO,
                }))
            });
            if let Some((event, true)) = state.calls.remove(&self.id).and_then(|call| call.if_lost) {
                state.closed.push(event.id);
            }
            state.dispatch();
        });
    }
}
