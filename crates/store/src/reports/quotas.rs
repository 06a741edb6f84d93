//! Sets each limit of a tenant, project or user beside its use, and judges the result.

use std::collections::HashMap;

use bulkhead_api::quotas::{Quota, QuotaState};
use bulkhead_domain::Money;
use bulkhead_domain::limits::{Level, LimitKind, Limits};
use bulkhead_domain::period::Period;
use chrono::NaiveDate;
use chrono_tz::Tz;
use rust_decimal::Decimal;
use serde::Deserialize;
use uuid::Uuid;

use crate::wording::figure;

const NEAR_PERCENT: i64 = 80;

/// A relation `gauges (scope_id, gauges)`, for a `WITH` clause: the [`Gauge`] of each kind that has one.
pub(super) const GAUGES: &str = "
    gauges AS (
        SELECT scope_id, jsonb_object_agg(kind, gauge) AS gauges FROM (
            SELECT scope_id, kind, jsonb_build_object('used', sum(spent)::text, 'held', sum(held)::text, 'increase', sum(increase)::text,
                                                      'refused_at', max(refused_at)::text) AS gauge
            FROM (SELECT scope_id, kind, spent, held, 0 AS increase, NULL::numeric AS refused_at FROM leases
                  WHERE expires_at > now() OR gateway_id IN (SELECT id FROM gateways WHERE expires_at > now())
                  UNION ALL
                  SELECT scope_id, kind, 0, 0, amount, NULL FROM limit_increases WHERE expires_at > now()
                  UNION ALL
                  SELECT CASE breach ->> 'level' WHEN 'tenant' THEN tenant_id WHEN 'project' THEN project_id WHEN 'user' THEN user_id END,
                         breach ->> 'kind', 0, 0, 0, (breach ->> 'limit')::numeric
                  FROM refusals WHERE occurred_at > now() - interval '5 minutes' AND breach IS NOT NULL) parts
            WHERE scope_id IS NOT NULL GROUP BY 1, 2) kinds
        GROUP BY 1)";

#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct Gauge {
    used: Money,
    held: Money,
    increase: Money,
    /// The highest limit at which a call was refused lately.
    refused_at: Option<Money>,
}

/// A tenant, project or user.
#[derive(Deserialize)]
pub(super) struct Owner {
    pub id: Uuid,
    pub level: Level,
    pub name: String,
    pub limits: Limits,
    pub charged: Money,
    pub charged_today: Money,
    gauges: Option<HashMap<LimitKind, Gauge>>,
}

/// What only a tenant has: the gateways' own report of its open calls, and its plan's grace.
#[derive(Deserialize)]
pub(super) struct TenantLoad {
    pub held: Money,
    pub running: i64,
    pub depth: i64,
    pub oldest_ms: i64,
    /// Zero unless the tenant has a critical project.
    pub grace: Money,
}

impl Owner {
    fn gauge(&self, kind: LimitKind) -> Gauge {
        self.gauges.as_ref().and_then(|gauges| gauges.get(&kind).copied()).unwrap_or_default()
    }

    /// With increases.
    pub(super) fn limit(&self, kind: LimitKind) -> Option<Decimal> {
        Some(self.limits.get(kind)? + self.gauge(kind).increase.0)
    }

    pub(super) fn quotas(&self, load: Option<&TenantLoad>, today: NaiveDate, zone: Tz) -> Vec<Quota> {
        let grace = load.map(|load| load.grace.0).filter(|grace| !grace.is_zero());
        let with_grace =
            self.limit(LimitKind::MonthlyBudget).zip(grace).map(|(budget, grace)| budget + grace);
        let quota = |&kind: &LimitKind| {
            let limit = if kind == LimitKind::GraceBudget { with_grace? } else { self.limit(kind)? };
            let gauge = self.gauge(kind);
            let money_held = load.map_or(gauge.held, |load| load.held).0;
            let (used, held, period) = match kind {
                LimitKind::MonthlyBudget | LimitKind::GraceBudget => {
                    (Some(self.charged.0), money_held, Some(Period::month_of(today)))
                }
                LimitKind::DailyBudget => (Some(self.charged_today.0), money_held, Some(Period::day(today))),
                LimitKind::Rpm | LimitKind::Tpm => (Some(gauge.used.0), gauge.held.0, None),
                LimitKind::Concurrency => {
                    (Some(load.map_or(gauge.held.0, |load| load.running.into())), Decimal::ZERO, None)
                }
                LimitKind::Queue => (load.map(|load| load.depth.into()), Decimal::ZERO, None),
                _ => (None, Decimal::ZERO, None),
            };
            let refused = gauge.refused_at.is_some_and(|at| at.0 >= limit);
            let state = match used {
                Some(used) if kind == LimitKind::MonthlyBudget && with_grace.is_some() && used > limit => {
                    QuotaState::Grace
                }
                Some(used) => judge(kind, limit, used, held, refused),
                None => QuotaState::Ok,
            };
            Some(Quota {
                level: self.level,
                scope_id: self.id,
                owner: self.name.clone(),
                kind,
                limit: figure(kind, limit),
                increase: figure(kind, gauge.increase.0),
                used: used.map(|used| figure(kind, used)),
                held: figure(kind, held),
                resets_at: period.map(|period| period.ends_at(zone)),
                state,
            })
        };
        LimitKind::ALL.iter().filter_map(quota).collect()
    }
}

/// A budget is rarely spent to the last digit: calls are refused once their worst case no longer fits.
fn judge(kind: LimitKind, limit: Decimal, used: Decimal, held: Decimal, refused: bool) -> QuotaState {
    let near = (used + held) * Decimal::ONE_HUNDRED >= limit * Decimal::from(NEAR_PERCENT);
    if kind.is_budget() && (used >= limit || (near && refused)) {
        QuotaState::Exhausted
    } else if !kind.is_budget() && (used + held >= limit || (near && refused)) {
        QuotaState::Throttled
    } else if near {
        QuotaState::Near
    } else {
        QuotaState::Ok
    }
}
