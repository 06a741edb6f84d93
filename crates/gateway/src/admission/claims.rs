//! What a call needs from each limit that binds it, and how to tell the caller when one says no.

use bulkhead_domain::Money;
use bulkhead_domain::account::AccountKey;
use bulkhead_domain::limits::{Level, LimitKind};
use bulkhead_domain::period::local_day;
use bulkhead_domain::usage::LimitBreach;
use bulkhead_store::TenantContext;
use bulkhead_store::policy::Provider;
use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use chrono_tz::Tz;
use rust_decimal::Decimal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Claim {
    pub key: AccountKey,
    pub level: Level,
    pub limit: Decimal,
    pub amount: Decimal,
}

impl Claim {
    /// A budget that the call's charge must fit in.
    pub fn binds_charge(&self) -> bool {
        self.key.kind.is_budget() && !self.amount.is_zero()
    }

    pub fn is_slot(&self) -> bool {
        !self.key.kind.is_budget() && !self.key.kind.is_rate()
    }
}

/// A limit with no room for a claim.
#[derive(Debug)]
pub struct Shortfall {
    pub claim: Claim,
    pub used: Decimal,
    pub held: Decimal,
    pub room_in_ms: u64,
}

/// The platform's days are UTC's; all other levels follow the tenant's zone.
fn zone(context: &TenantContext, level: Level) -> Tz {
    if level == Level::Platform { Tz::UTC } else { context.time_zone() }
}

/// The claims of a call that arrived `at`, on the platform's, tenant's, project's and user's limits.
pub fn on_limits(context: &TenantContext, at: DateTime<Utc>, charge: Money, tokens: i64) -> Vec<Claim> {
    let mut claims = Vec::new();
    let needs = [
        (LimitKind::MonthlyBudget, charge.0),
        (LimitKind::DailyBudget, charge.0),
        (LimitKind::Rpm, Decimal::ONE),
        (LimitKind::Tpm, tokens.into()),
        (LimitKind::Concurrency, Decimal::ONE),
    ];
    for (kind, amount) in needs {
        for (level, scope, limit) in context.limit(kind) {
            let today = local_day(at, zone(context, level));
            let claim =
                |kind, limit| Claim { key: AccountKey::new(scope, kind, today), level, limit, amount };
            match context.grace().filter(|_| (level, kind) == (Level::Tenant, LimitKind::MonthlyBudget)) {
                // A critical call holds nothing of the plain budget, but its charge still counts there.
                Some((grace, true)) => claims.extend([
                    Claim { amount: Decimal::ZERO, ..claim(kind, limit) },
                    claim(LimitKind::GraceBudget, limit + grace),
                ]),
                Some((grace, false)) => {
                    claims.extend([claim(kind, limit), claim(LimitKind::GraceBudget, limit + grace)])
                }
                None => claims.push(claim(kind, limit)),
            }
        }
    }
    claims
}

/// A slot at the provider. Long contexts may fill three quarters of them.
pub fn on_provider(provider: &Provider, is_long: bool) -> impl Iterator<Item = Claim> {
    let slots = provider.max_concurrency;
    let long = is_long.then_some((LimitKind::LongSlots, (slots - slots.div_ceil(4)).max(1)));
    [(LimitKind::Concurrency, slots)].into_iter().chain(long).map(|(kind, limit)| Claim {
        key: AccountKey::new(provider.id, kind, NaiveDate::default()),
        level: Level::Provider,
        limit: limit.into(),
        amount: Decimal::ONE,
    })
}

impl Shortfall {
    pub fn describe(&self, context: &TenantContext, now: DateTime<Utc>) -> LimitBreach {
        let Claim { key, level, limit, amount } = self.claim;
        let resets_at = match key.days() {
            Some(days) => Some(days.ends_at(zone(context, level))),
            None if key.kind.is_rate() && amount <= limit => {
                Some(now + TimeDelta::milliseconds(self.room_in_ms as i64))
            }
            None => None,
        };
        LimitBreach { resets_at, ..breach(context, level, key.kind, [limit, self.used, self.held, amount]) }
    }
}

/// `figures` are the limit, and what is used, held and needed of it.
pub fn breach(context: &TenantContext, level: Level, kind: LimitKind, figures: [Decimal; 4]) -> LimitBreach {
    let print = |figure: Decimal| {
        if kind.is_budget() { Money(figure).to_string() } else { figure.normalize().to_string() }
    };
    let [limit, used, held, needed] = figures.map(print);
    LimitBreach {
        level,
        owner: context.name_at(level).to_owned(),
        kind,
        limit,
        used,
        held,
        needed,
        resets_at: None,
    }
}
