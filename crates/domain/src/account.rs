//! One gateway's books for one limit: what it has leased, and how much of that is held or spent.
//!
//! A call is admitted only from what is free, so the limit holds as long as all leases fit within it.

use std::collections::VecDeque;

use chrono::NaiveDate;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::limits::LimitKind;
use crate::period::Period;

const RATE_WINDOW_MS: u64 = 60_000;
const RATE_STEP_MS: u64 = 250;
/// A call is refused only on figures newer than this.
const FIGURES_FRESH_MS: u64 = 2_000;
/// A lease unused for this long goes back.
const IDLE_MS: u64 = 90_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AccountKey {
    pub scope_id: Uuid,
    pub kind: LimitKind,
    /// A budget's first day, and the epoch for other kinds.
    pub period: NaiveDate,
}

impl AccountKey {
    pub fn new(scope_id: Uuid, kind: LimitKind, today: NaiveDate) -> Self {
        let mut key = Self { scope_id, kind, period: today };
        key.period = key.days().map_or_else(NaiveDate::default, |days| days.first);
        key
    }

    /// The days that a budget covers.
    pub fn days(&self) -> Option<Period> {
        match self.kind {
            LimitKind::DailyBudget => Some(Period::day(self.period)),
            kind => kind.is_budget().then(|| Period::month_of(self.period)),
        }
    }
}

/// What the calls waiting on an account need.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand {
    pub total: Decimal,
    pub least: Decimal,
    pub most: Decimal,
    pub waited_ms: Option<u64>,
}

#[derive(Debug, Serialize)]
pub struct LeaseRequest {
    #[serde(flatten)]
    pub key: AccountKey,
    period_end: NaiveDate,
    ceiling: Decimal,
    /// What the gateway may use before the answer arrives: the recorded lease must not drop below it.
    pub in_reach: Decimal,
    held: Decimal,
    spent: Decimal,
    need: Decimal,
    need_least: Decimal,
    waited_ms: Option<u64>,
    idle: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LeaseAnswer {
    pub granted: Decimal,
    /// Above `granted` while the gateway still has to give something back.
    pub recorded: Decimal,
    /// A budget's folded charges, or what other gateways spent of a rate.
    pub used: Decimal,
    pub held_elsewhere: Decimal,
    /// Another gateway is short of this limit.
    pub contended: bool,
    /// This gateway is on record as short.
    pub short: bool,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Fits,
    /// Other calls' holds are in the way, or the lease is too small.
    Wait,
    /// The limit itself has no room.
    Spent,
}

pub struct Account {
    key: AccountKey,
    limit: Decimal,
    granted: Decimal,
    held: Decimal,
    spent: Decimal,
    /// The part of a budget's `spent` that the fold under way will cover.
    folding: Decimal,
    /// When each part of a rate's `spent` stops counting.
    recent: VecDeque<(u64, Decimal)>,
    last_answer: Option<(u64, LeaseAnswer)>,
    touched_ms: u64,
    changed: bool,
}

impl Account {
    pub fn new(key: AccountKey, limit: Decimal, now_ms: u64) -> Self {
        let zero = Decimal::ZERO;
        let recent = VecDeque::new();
        Self {
            key,
            limit,
            granted: zero,
            held: zero,
            spent: zero,
            folding: zero,
            recent,
            last_answer: None,
            touched_ms: now_ms,
            changed: false,
        }
    }

    /// Notes a call's interest. A changed limit voids what is free of the lease.
    pub fn touch(&mut self, limit: Decimal, now_ms: u64) {
        (self.touched_ms, self.changed) = (now_ms, true);
        self.age(now_ms);
        if limit != self.limit {
            (self.limit, self.granted, self.last_answer) = (limit, Decimal::ZERO, None);
        }
    }

    pub fn limit(&self) -> Decimal {
        self.limit
    }

    /// Across all gateways, as far as this one knows.
    pub fn used(&self) -> Decimal {
        self.answer().used + self.spent
    }

    /// Across all gateways, as far as this one knows.
    pub fn held(&self) -> Decimal {
        self.answer().held_elsewhere + self.held
    }

    pub fn free(&self) -> Decimal {
        (self.granted - self.held - self.spent).max(Decimal::ZERO)
    }

    fn answer(&self) -> LeaseAnswer {
        self.last_answer.map(|(_, answer)| answer).unwrap_or_default()
    }

    pub fn has_lease_answer(&self) -> bool {
        self.last_answer.is_some()
    }

    pub fn check(&self, amount: Decimal, now_ms: u64) -> Verdict {
        if amount <= self.free() {
            return Verdict::Fits;
        }
        let certain = match self.last_answer.filter(|(at, _)| now_ms.saturating_sub(*at) < FIGURES_FRESH_MS) {
            Some(_) if self.key.kind.is_rate() => self.used(),
            // A budget's own unfolded charges may be in `used` already, so they cannot justify a refusal.
            Some((_, answer)) => answer.used,
            None if self.key.kind.is_budget() => return Verdict::Wait,
            None => Decimal::ZERO,
        };
        if certain + amount > self.limit { Verdict::Spent } else { Verdict::Wait }
    }

    /// Whether asking the database could get a waiting call any further.
    pub fn could_gain(&self, now_ms: u64) -> bool {
        let Some((at, answer)) = self.last_answer else { return true };
        let is_slots = !self.key.kind.is_budget() && !self.key.kind.is_rate();
        self.granted + answer.used < self.limit
            || self.has_unfolded()
            || (!is_slots && now_ms.saturating_sub(at) >= FIGURES_FRESH_MS)
    }

    pub fn hold(&mut self, amount: Decimal) {
        self.held += amount;
        self.changed = true;
    }

    pub fn release(&mut self, amount: Decimal) {
        self.held -= amount;
        self.changed = true;
    }

    /// Counts a charge that is in the ledger, or use of a rate. A negative amount takes back a rate's latest use.
    pub fn spend(&mut self, amount: Decimal, now_ms: u64) {
        self.spent += amount;
        self.changed = true;
        if self.key.kind.is_rate() {
            let until = now_ms.next_multiple_of(RATE_STEP_MS) + RATE_WINDOW_MS;
            match self.recent.back_mut() {
                Some((last, part)) if *last == until || amount.is_sign_negative() => *part += amount,
                _ => self.recent.push_back((until, amount)),
            }
        }
    }

    /// Lets go of a rate's use that is over a minute old.
    pub fn age(&mut self, now_ms: u64) {
        while let Some((_, part)) = self.recent.pop_front_if(|(until, _)| *until <= now_ms) {
            self.spent -= part;
            self.changed = true;
        }
    }

    /// How long until a rate has room for `amount`. Use at other gateways is taken to last the full minute.
    pub fn room_in_ms(&self, amount: Decimal, now_ms: u64) -> u64 {
        let mut excess = self.used() + amount - self.limit;
        if excess <= Decimal::ZERO {
            return 0;
        }
        let enough = self.recent.iter().find(|(_, part)| {
            excess -= *part;
            excess <= Decimal::ZERO
        });
        enough.map_or(RATE_WINDOW_MS, |(until, _)| until.saturating_sub(now_ms))
    }

    pub fn has_unfolded(&self) -> bool {
        self.key.kind.is_budget() && !self.spent.is_zero()
    }

    /// Call before folding: every charge counted so far is committed, so the fold will cover it.
    pub fn begin_fold(&mut self) {
        self.folding = if self.key.kind.is_budget() { self.spent } else { Decimal::ZERO };
    }

    /// The rollups now count those charges, so the lease no longer has to.
    pub fn end_fold(&mut self) {
        let folded = std::mem::take(&mut self.folding);
        self.spent -= folded;
        self.granted = (self.granted - folded).max(Decimal::ZERO);
        self.changed |= !folded.is_zero();
    }

    /// Another gateway is short of this limit.
    pub fn recall(&mut self) {
        if let Some((_, answer)) = &mut self.last_answer {
            answer.contended = true;
        }
        self.changed = true;
    }

    /// Whether another gateway is waiting to hear of a change here.
    pub fn is_urgent(&self) -> bool {
        self.changed && self.last_answer.is_some_and(|(_, answer)| answer.contended || answer.short)
    }

    fn is_idle(&self, now_ms: u64) -> bool {
        now_ms.saturating_sub(self.touched_ms) > IDLE_MS
    }

    /// Whether the recorded lease is out of date.
    pub fn is_due(&self, now_ms: u64) -> bool {
        self.changed
            || self.answer().short
            || (self.is_idle(now_ms) && self.answer().recorded > self.held + self.spent)
    }

    pub fn is_finished(&self, now_ms: u64) -> bool {
        self.is_idle(now_ms) && !self.is_due(now_ms) && (self.held + self.spent).is_zero()
    }

    /// What is free is given up first when others want it, or nobody here does.
    pub fn request(&mut self, demand: Demand, now_ms: u64) -> LeaseRequest {
        let (keep, idle) = (self.held + self.spent, self.is_idle(now_ms) && demand.waited_ms.is_none());
        if idle || self.answer().contended {
            self.granted = self.granted.min(keep);
        }
        self.changed = false;
        LeaseRequest {
            key: self.key,
            period_end: self.key.days().map_or(self.key.period, |days| days.next),
            ceiling: self.limit,
            in_reach: self.granted.max(keep),
            held: self.held,
            spent: self.spent,
            need: demand.total,
            need_least: demand.least,
            waited_ms: demand.waited_ms,
            idle,
        }
    }

    /// Takes in the database's answer, or `None` when it is not known what became of the request.
    pub fn receive(&mut self, request: &LeaseRequest, answer: Option<LeaseAnswer>, now_ms: u64) {
        match answer.filter(|_| request.ceiling == self.limit) {
            Some(answer) => {
                (self.granted, self.last_answer) = (answer.granted, Some((now_ms, answer)));
                self.changed |= answer.recorded > answer.granted.max(self.held + self.spent);
            }
            None => self.changed = true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leased(kind: LimitKind, limit: i64) -> Account {
        let mut account =
            Account::new(AccountKey::new(Uuid::nil(), kind, NaiveDate::default()), limit.into(), 0);
        renew(&mut account, limit, 0, 0);
        account
    }

    fn renew(account: &mut Account, granted: i64, used: i64, now_ms: u64) {
        let request = account.request(Demand::default(), now_ms);
        let answer = LeaseAnswer {
            granted: granted.into(),
            recorded: granted.into(),
            used: used.into(),
            ..LeaseAnswer::default()
        };
        account.receive(&request, Some(answer), now_ms);
    }

    #[test]
    fn holds_make_a_call_wait_and_only_the_ledger_refuses_it() {
        let mut budget = leased(LimitKind::MonthlyBudget, 10);
        budget.hold(8.into());
        assert_eq!(budget.check(3.into(), 0), Verdict::Wait);
        budget.release(8.into());
        budget.spend(8.into(), 0);
        assert_eq!(budget.check(3.into(), 0), Verdict::Wait);
        budget.begin_fold();
        budget.end_fold();
        renew(&mut budget, 2, 8, 0);
        assert_eq!([2, 3].map(|amount| budget.check(amount.into(), 0)), [Verdict::Fits, Verdict::Spent]);
        assert_eq!(
            budget.check(3.into(), FIGURES_FRESH_MS),
            Verdict::Wait,
            "a credit may have arrived since"
        );
    }

    #[test]
    fn a_rate_counts_the_last_sixty_seconds() {
        let mut rpm = leased(LimitKind::Rpm, 2);
        rpm.spend(Decimal::ONE, 0);
        rpm.spend(Decimal::ONE, 30_000);
        renew(&mut rpm, 2, 0, 59_000);
        rpm.age(59_000);
        assert_eq!(
            (rpm.check(Decimal::ONE, 59_000), rpm.room_in_ms(Decimal::ONE, 59_000)),
            (Verdict::Spent, 1_000)
        );
        rpm.age(60_000);
        assert_eq!(rpm.free(), Decimal::ONE);
    }

    #[test]
    fn an_answer_about_an_older_limit_grants_nothing() {
        let mut slots = leased(LimitKind::Concurrency, 8);
        let request = slots.request(Demand::default(), 0);
        slots.touch(2.into(), 0);
        slots.receive(&request, Some(LeaseAnswer { granted: 8.into(), ..LeaseAnswer::default() }), 0);
        assert_eq!(slots.free(), Decimal::ZERO);
    }
}
