//! The calls open at this gateway, the accounts they draw on, and the queues they wait in.
//!
//! A call takes all its claims at once or none of them, at the moment the fair queue picks it. So a waiting or
//! refused call uses up nothing, and no call can sit on one limit while it waits for another.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use bulkhead_domain::account::{Account, AccountKey, Verdict};
use bulkhead_domain::fair_queue::{FairQueue, Pick};
use bulkhead_domain::limits::{Level, LimitKind};
use bulkhead_domain::usage::Lane;
use bulkhead_store::metering::Event;
use rust_decimal::Decimal;
use tokio::sync::oneshot;
use uuid::Uuid;

use super::claims::{Claim, Shortfall};
use super::{Admitted, Applicant, RateStatus, Stopped};

const WAITING_MAX: usize = 50_000;
const WAITING_BYTES_MAX: usize = 1 << 30;
const WAITING_BYTES_PER_TENANT_MAX: usize = 128 << 20;
/// While both lanes wait, the batch lane starts one call in this many.
const BATCH_TURN: u64 = 10;

pub type CallId = u64;
/// Project, user, whether the context is long, and whether the call is resuming: calls in one line wait for the same limits.
type Line = (Uuid, Option<Uuid>, bool, bool);

pub struct Call {
    pub applicant: Applicant,
    pub since: Instant,
    pub station: usize,
    /// It queued again with its limits held, so it must not stand behind a call that waits for those.
    pub is_resuming: bool,
    pub pending: Vec<Claim>,
    pub held: Vec<Claim>,
    pub waiter: Option<oneshot::Sender<Result<Admitted, Stopped>>>,
    pub waited_for: Option<(Level, LimitKind)>,
    /// What the ledger should say if this gateway dies, and whether the journal has it.
    pub if_lost: Option<(Arc<Event>, bool)>,
}

impl Call {
    fn line(&self) -> Line {
        (
            self.applicant.identity.project_id,
            self.applicant.identity.user_id,
            self.applicant.is_long,
            self.is_resuming,
        )
    }
}

/// The queues for one provider.
pub struct Station {
    pub provider: String,
    lanes: [FairQueue<Uuid, Line, CallId>; 2],
    starts: u64,
}

#[derive(Clone, Copy, Default)]
struct Backlog {
    calls: usize,
    bytes: usize,
}

pub struct State {
    pub gateway: Uuid,
    epoch: Instant,
    /// Leases are ours until then, by the last heartbeat.
    pub valid_until: Instant,
    pub ledger_stalled: bool,
    pub accounts: HashMap<AccountKey, Account>,
    pub calls: HashMap<CallId, Call>,
    pub next_call: CallId,
    pub stations: Vec<Station>,
    first_station: usize,
    backlog: Backlog,
    backlogs: HashMap<Uuid, Backlog>,
    /// Past their queue's limit, but perhaps only because a first lease has yet to arrive.
    on_probation: Vec<CallId>,
    /// Journalled calls that have ended since the last heartbeat.
    pub closed: Vec<Uuid>,
    pub wants_leases: bool,
}

enum Judgement {
    Go,
    Wait { provider_is_full: bool },
    Refuse(Shortfall),
}

pub fn account<'a>(
    accounts: &'a mut HashMap<AccountKey, Account>,
    claim: &Claim,
    now_ms: u64,
) -> &'a mut Account {
    accounts.entry(claim.key).or_insert_with(|| Account::new(claim.key, claim.limit, now_ms))
}

fn judge(
    call: &mut Call,
    accounts: &mut HashMap<AccountKey, Account>,
    wants_leases: &mut bool,
    now_ms: u64,
) -> Judgement {
    let (mut blocked, mut provider_is_full, mut blocker) = (false, false, None);
    for claim in &call.pending {
        let account = account(accounts, claim, now_ms);
        account.age(now_ms);
        match account.check(claim.amount, now_ms) {
            Verdict::Fits => {}
            Verdict::Spent => {
                return Judgement::Refuse(Shortfall {
                    claim: Claim { limit: account.limit(), ..*claim },
                    used: account.used(),
                    held: account.held(),
                    room_in_ms: account.room_in_ms(claim.amount, now_ms),
                });
            }
            Verdict::Wait => {
                blocked = true;
                provider_is_full |=
                    (claim.level, claim.key.kind) == (Level::Provider, LimitKind::Concurrency);
                *wants_leases |= account.could_gain(now_ms);
                blocker = blocker.or(account.has_lease_answer().then_some((claim.level, claim.key.kind)));
            }
        }
    }
    call.waited_for = blocker.or(call.waited_for);
    if blocked { Judgement::Wait { provider_is_full } } else { Judgement::Go }
}

impl State {
    pub fn new(gateway: Uuid, valid_until: Instant) -> Self {
        Self {
            gateway,
            epoch: Instant::now(),
            valid_until,
            ledger_stalled: false,
            accounts: HashMap::new(),
            calls: HashMap::new(),
            next_call: 0,
            stations: Vec::new(),
            first_station: 0,
            backlog: Backlog::default(),
            backlogs: HashMap::new(),
            on_probation: Vec::new(),
            closed: Vec::new(),
            wants_leases: false,
        }
    }

    pub fn now_ms(&self) -> u64 {
        self.epoch.elapsed().as_millis() as u64
    }

    pub fn may_admit(&self) -> bool {
        !self.ledger_stalled && Instant::now() < self.valid_until
    }

    pub fn station(&mut self, provider: &str) -> usize {
        self.stations.iter().position(|station| station.provider == provider).unwrap_or_else(|| {
            self.stations.push(Station {
                provider: provider.to_owned(),
                lanes: Default::default(),
                starts: 0,
            });
            self.stations.len() - 1
        })
    }

    /// The head and length of every line.
    pub fn heads(&self) -> impl Iterator<Item = (CallId, usize)> {
        self.stations.iter().flat_map(|station| &station.lanes).flat_map(FairQueue::heads)
    }

    /// Queues the call for `claims`. A call that asks again keeps its place among its tenant's.
    pub fn enqueue(
        &mut self,
        id: CallId,
        station: usize,
        claims: Vec<Claim>,
        waiter: oneshot::Sender<Result<Admitted, Stopped>>,
    ) {
        self.dequeue(id);
        let (now_ms, may_admit) = (self.now_ms(), self.may_admit());
        let Some(call) = self.calls.get_mut(&id).filter(|_| may_admit) else {
            return drop(waiter.send(Err(Stopped::Unavailable)));
        };
        for claim in &claims {
            account(&mut self.accounts, claim, now_ms).touch(claim.limit, now_ms);
        }
        (call.station, call.pending, call.is_resuming) = (station, claims, !call.held.is_empty());
        if let Judgement::Refuse(shortfall) = judge(call, &mut self.accounts, &mut self.wants_leases, now_ms)
        {
            return drop(waiter.send(Err(Stopped::Spent(shortfall))));
        }

        call.waiter = Some(waiter);
        let Applicant { tenant, lane, bytes, .. } = call.applicant;
        self.stations[station].lanes[lane as usize].push(tenant, call.line(), id);
        for backlog in [&mut self.backlog, self.backlogs.entry(tenant).or_default()] {
            *backlog = Backlog { calls: backlog.calls + 1, bytes: backlog.bytes + bytes };
        }
        self.dispatch();
        self.bound_queue(id);
    }

    /// Turns away a call that would make its queue too long.
    fn bound_queue(&mut self, id: CallId) {
        let Some(call) = self.calls.get(&id).filter(|call| call.waiter.is_some() && call.held.is_empty())
        else {
            return;
        };
        let own = self.backlogs[&call.applicant.tenant];
        if self.backlog.calls > WAITING_MAX
            || self.backlog.bytes > WAITING_BYTES_MAX
            || own.bytes > WAITING_BYTES_PER_TENANT_MAX
        {
            self.answer(id, Err(Stopped::Crowded));
        } else if own.calls > call.applicant.queue_max {
            if call
                .pending
                .iter()
                .all(|claim| self.accounts.get(&claim.key).is_some_and(Account::has_lease_answer))
            {
                self.answer(id, Err(Stopped::QueueFull { waiting: own.calls - 1 }));
            } else {
                self.on_probation.push(id);
            }
        }
    }

    pub fn dequeue(&mut self, id: CallId) -> Option<oneshot::Sender<Result<Admitted, Stopped>>> {
        let call = self.calls.get_mut(&id)?;
        let waiter = call.waiter.take()?;
        let Applicant { tenant, lane, bytes, .. } = call.applicant;
        self.stations[call.station].lanes[lane as usize].remove(tenant, call.line(), id);
        for backlog in [&mut self.backlog, self.backlogs.entry(tenant).or_default()] {
            *backlog = Backlog { calls: backlog.calls - 1, bytes: backlog.bytes - bytes };
        }
        Some(waiter)
    }

    fn answer(&mut self, id: CallId, answer: Result<Admitted, Stopped>) {
        // A caller that has gone releases its ticket itself.
        let _ = self.dequeue(id).map(|waiter| waiter.send(answer));
    }

    /// Starts every call that can start.
    pub fn dispatch(&mut self) {
        if self.backlog.calls == 0 || !self.may_admit() {
            return;
        }
        let (now_ms, count) = (self.now_ms(), self.stations.len());
        // Providers take turns at whatever limits their calls share.
        self.first_station = (self.first_station + 1) % count;
        for station in (self.first_station..count).chain(0..self.first_station) {
            while let Some((id, shortfall)) = self.pick(station, now_ms) {
                let answer = shortfall
                    .map_or_else(|| Ok(self.grant(id, now_ms)), |shortfall| Err(Stopped::Spent(shortfall)));
                self.answer(id, answer);
            }
        }
    }

    fn pick(&mut self, station: usize, now_ms: u64) -> Option<(CallId, Option<Shortfall>)> {
        let Self { stations, calls, accounts, wants_leases, .. } = self;
        let station = &stations[station];
        let batch_first = station.starts % BATCH_TURN == BATCH_TURN - 1;
        let lanes =
            if batch_first { [Lane::Batch, Lane::Interactive] } else { [Lane::Interactive, Lane::Batch] };
        let mut refusal = None;
        let id = lanes.into_iter().find_map(|lane| {
            station.lanes[lane as usize].next(|id| {
                match calls.get_mut(&id).map(|call| judge(call, accounts, wants_leases, now_ms)) {
                    Some(Judgement::Go) => Pick::Take,
                    Some(Judgement::Refuse(shortfall)) => {
                        refusal = Some(shortfall);
                        Pick::Take
                    }
                    Some(Judgement::Wait { provider_is_full: true }) => Pick::Stop,
                    _ => Pick::Skip,
                }
            })
        })?;
        Some((id, refusal))
    }

    fn grant(&mut self, id: CallId, now_ms: u64) -> Admitted {
        let mut admitted = Admitted { gateway: self.gateway, requests: None, tokens: None };
        let Some(call) = self.calls.get_mut(&id) else { return admitted };
        for claim in call.pending.drain(..) {
            let (account, kind) = (account(&mut self.accounts, &claim, now_ms), claim.key.kind);
            // A request counts from its start; everything else is known only at its end.
            if kind == LimitKind::Rpm {
                account.spend(claim.amount, now_ms)
            } else {
                account.hold(claim.amount)
            }
            if kind.is_rate() && claim.level != Level::Platform {
                let tightest =
                    if kind == LimitKind::Rpm { &mut admitted.requests } else { &mut admitted.tokens };
                let remaining = (claim.limit - account.used() - account.held()).max(Decimal::ZERO);
                if tightest.is_none_or(|other: RateStatus| remaining < other.remaining) {
                    *tightest = Some(RateStatus {
                        limit: claim.limit,
                        remaining,
                        reset_ms: account.room_in_ms(claim.limit, now_ms),
                    });
                }
            }
            if (claim.level, kind) == (Level::Provider, LimitKind::Concurrency) {
                let Applicant { tenant, lane, weight, expected_tokens, .. } = call.applicant;
                let station = &mut self.stations[call.station];
                station.lanes[lane as usize].start(tenant, expected_tokens, weight);
                station.starts += 1;
            }
            match call.held.iter_mut().find(|held| held.key == claim.key) {
                Some(held) => held.amount += claim.amount,
                None => call.held.push(claim),
            }
        }
        admitted
    }

    /// Frees the call's provider slot, and charges its tenant's turn with the tokens it really used.
    pub fn leave_provider(&mut self, id: CallId, tokens: i64) {
        let Some(call) =
            self.calls.get(&id).filter(|call| call.held.iter().any(|claim| claim.level == Level::Provider))
        else {
            return;
        };
        let Applicant { tenant, lane, weight, expected_tokens, .. } = call.applicant;
        self.stations[call.station].lanes[lane as usize].correct(tenant, tokens - expected_tokens, weight);
        self.release(id, |claim| (claim.level == Level::Provider).then_some(Decimal::ZERO));
    }

    /// Releases each held claim for which `used` gives a figure, and counts that figure as spent.
    pub fn release(&mut self, id: CallId, used: impl Fn(&Claim) -> Option<Decimal>) {
        let now_ms = self.now_ms();
        let Self { calls, accounts, wants_leases, .. } = self;
        let Some(call) = calls.get_mut(&id) else { return };
        call.held.retain(|claim| {
            let Some(mut used) = used(claim) else { return true };
            let account = account(accounts, claim, now_ms);
            if claim.key.kind == LimitKind::Rpm {
                used -= claim.amount
            } else {
                account.release(claim.amount)
            }
            if !used.is_zero() {
                account.spend(used, now_ms);
            }
            *wants_leases |= account.is_urgent();
            false
        });
    }

    /// Refuses calls that can no longer succeed, even where a full provider keeps their turn from coming.
    pub fn sweep(&mut self) {
        if !self.may_admit() {
            let waiting: Vec<_> =
                self.calls.iter().filter(|(_, call)| call.waiter.is_some()).map(|(id, _)| *id).collect();
            return waiting.into_iter().for_each(|id| self.answer(id, Err(Stopped::Unavailable)));
        }
        self.dispatch();
        let now_ms = self.now_ms();
        let mut refused_any = true;
        while std::mem::take(&mut refused_any) {
            for (id, _) in self.heads().collect::<Vec<_>>() {
                let judgement = self
                    .calls
                    .get_mut(&id)
                    .map(|call| judge(call, &mut self.accounts, &mut self.wants_leases, now_ms));
                if let Some(Judgement::Refuse(shortfall)) = judgement {
                    self.answer(id, Err(Stopped::Spent(shortfall)));
                    refused_any = true;
                }
            }
        }
        let mut on_probation = std::mem::take(&mut self.on_probation);
        on_probation.sort_unstable();
        on_probation.into_iter().rev().for_each(|id| self.bound_queue(id));
    }
}
