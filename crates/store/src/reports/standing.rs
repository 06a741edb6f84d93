//! How tenants stand now. The fleet and a tenant's own page are both made from it, so they cannot disagree.

use std::collections::HashMap;

use bulkhead_api::quotas::{Quota, QuotaState};
use bulkhead_api::tenants::{Attention, Queue, Spend, TenantSummary};
use bulkhead_domain::Money;
use bulkhead_domain::catalog::{TenantStatus, Tier};
use bulkhead_domain::limits::{LimitKind, Limits};
use bulkhead_domain::period::{Period, local_day, start_of_day};
use chrono::{DateTime, Days, NaiveDate, Timelike, Utc};
use chrono_tz::Tz;
use rust_decimal::Decimal;
use serde::Deserialize;
use sqlx::PgConnection;
use uuid::Uuid;

use super::parse_zone;
use super::quotas::{GAUGES, Owner, TenantLoad};
use crate::rows::select;
use crate::{Result, Store};

const TREND_DAYS: usize = 14;
const QUEUE_SLOW_MS: i64 = 2000;
const SPIKE_FACTOR: i64 = 3;
/// A spike needs this many days to stand out from, and must come to at least one unit of currency.
const SPIKE_BASELINE_DAYS_MIN: i64 = 3;
const SECONDS_A_DAY: i64 = 86_400;

/// A relation `throttled (tenant_id)`, for a `WITH` clause.
pub(super) const THROTTLED: &str = "throttled AS (SELECT tenant_id FROM traffic_minutes WHERE minute > now() - interval '5 minutes' AND throttled > 0)";

/// `$1` to `$4` give each time zone's today and month; `$5` picks tenants, or all when NULL.
const STANDINGS: &str = "
    zones AS (SELECT * FROM unnest($1::text[], $2::date[], $3::date[], $4::date[]) z (time_zone, today, first, next)),
    spent AS (
        SELECT scope_id, sum(charge) FILTER (WHERE day >= first AND day < next) AS charged,
               sum(cost) FILTER (WHERE day >= first AND day < next) AS cost, sum(requests) FILTER (WHERE day >= first AND day < next) AS requests,
               sum(charge) FILTER (WHERE day = today) AS today, sum(charge) FILTER (WHERE day = today - 1) AS yesterday,
               sum(charge) FILTER (WHERE day BETWEEN today - 7 AND today - 2) AS earlier, least(7, max(today - day)) AS whole_days
        FROM spend_days JOIN tenants ON id = scope_id JOIN zones USING (time_zone)
        WHERE level = 'tenant' AND day >= (SELECT min(least(first, today - 7)) FROM zones) AND ($5 IS NULL OR scope_id = ANY ($5))
        GROUP BY 1),
    load AS (SELECT tenant_id, sum(held) AS held, sum(running) AS running, sum(depth) AS depth, max(oldest_ms) AS oldest_ms FROM tenant_load GROUP BY 1)
    SELECT slug, t.name, tier, status, plans.name AS plan, plans.limits AS plan_limits, time_zone, zones.today,
           json_build_object('id', t.id, 'level', 'tenant', 'name', slug, 'limits', t.limits, 'gauges', gauges,
                             'charged', coalesce(charged, 0)::text, 'charged_today', coalesce(spent.today, 0)::text) AS owner,
           json_build_object('held', coalesce(held, 0)::text, 'running', coalesce(running, 0), 'depth', coalesce(depth, 0),
                             'oldest_ms', coalesce(oldest_ms, 0),
                             'grace', CASE WHEN t.id IN (SELECT tenant_id FROM projects WHERE critical) THEN coalesce(grace, 0) ELSE 0 END::text) AS load,
           coalesce(cost, 0)::text AS cost, coalesce(requests, 0) AS requests, coalesce(yesterday, 0)::text AS yesterday,
           coalesce(earlier, 0)::text AS earlier, greatest(whole_days, 0) AS whole_days,
           t.id IN (SELECT tenant_id FROM throttled) AS throttled
    FROM tenants t JOIN zones USING (time_zone) JOIN tenant_homes h ON h.tenant_id = t.id LEFT JOIN plans ON plans.id = plan_id
         LEFT JOIN spent ON spent.scope_id = t.id LEFT JOIN gauges ON gauges.scope_id = t.id LEFT JOIN load ON load.tenant_id = t.id
    WHERE $5 IS NULL OR t.id = ANY ($5)";

#[derive(Deserialize)]
pub(super) struct Facts {
    slug: String,
    name: String,
    tier: Tier,
    status: TenantStatus,
    plan: Option<String>,
    plan_limits: Option<Limits>,
    time_zone: Tz,
    today: NaiveDate,
    owner: Owner,
    load: TenantLoad,
    cost: Money,
    requests: i64,
    yesterday: Money,
    /// The six days before yesterday.
    earlier: Money,
    /// How many of the seven days before today the tenant has been spending for.
    whole_days: i64,
    throttled: bool,
}

#[derive(Clone)]
pub(super) struct Standing {
    /// Its `trend` is empty until [`Store::add_trends`].
    pub summary: TenantSummary,
    pub quotas: Vec<Quota>,
    pub zone: Tz,
    pub today: NaiveDate,
}

impl Facts {
    pub(super) fn id(&self) -> Uuid {
        self.owner.id
    }

    /// A new tenant's first minutes count as a day, so that they do not forecast a fortune.
    fn forecast(&self, now: DateTime<Utc>) -> Money {
        let seconds =
            self.whole_days * SECONDS_A_DAY + (now - start_of_day(self.today, self.time_zone)).num_seconds();
        let remaining = (Period::month_of(self.today).ends_at(self.time_zone) - now).num_seconds();
        let week = (self.earlier + self.yesterday + self.owner.charged_today).0.max(Decimal::ZERO);
        self.owner.charged
            + Money((week * Decimal::from(remaining) / Decimal::from(seconds.max(SECONDS_A_DAY))).round_dp(2))
    }

    fn spikes(&self) -> bool {
        let (peak, days) = (self.yesterday.max(self.owner.charged_today).0, self.whole_days - 1);
        days >= SPIKE_BASELINE_DAYS_MIN
            && peak >= Decimal::ONE
            && peak * Decimal::from(days) > self.earlier.0 * Decimal::from(SPIKE_FACTOR)
    }

    pub(super) fn standing(&self, now: DateTime<Utc>) -> Standing {
        let quotas = self.owner.quotas(Some(&self.load), self.today, self.time_zone);
        let budget_state =
            quotas.iter().filter(|quota| quota.kind.is_budget()).map(|quota| quota.state).max();
        let (budget, forecast) = (self.owner.limit(LimitKind::MonthlyBudget).map(Money), self.forecast(now));
        let calls_for = |attention: &Attention| match attention {
            Attention::BudgetExhausted => budget_state == Some(QuotaState::Exhausted),
            Attention::GraceInUse => quotas.iter().any(|quota| quota.state == QuotaState::Grace),
            Attention::QueueSlow => self.load.oldest_ms >= QUEUE_SLOW_MS,
            Attention::BudgetNear => budget_state == Some(QuotaState::Near),
            Attention::SpendSpike => self.spikes(),
            Attention::Throttled => self.throttled && budget_state < Some(QuotaState::Grace),
            Attention::ForecastOverBudget => {
                budget_state < Some(QuotaState::Grace) && budget.is_some_and(|budget| forecast > budget)
            }
        };
        let attention = Attention::ALL.iter().copied().filter(calls_for).collect();
        let TenantLoad { held, running, depth, oldest_ms, .. } = self.load;
        let summary = TenantSummary {
            id: self.owner.id,
            slug: self.slug.clone(),
            name: self.name.clone(),
            tier: self.tier,
            status: self.status,
            plan: self.plan.clone(),
            time_zone: self.time_zone.name().to_owned(),
            spend: Spend { charged: self.owner.charged, cost: self.cost, held, requests: self.requests },
            forecast,
            budget,
            trend: Vec::new(),
            queue: Queue { depth, oldest_ms, running },
            quota_state: quotas.iter().map(|quota| quota.state).max().unwrap_or(QuotaState::Unlimited),
            attention,
        };
        Standing { summary, quotas, zone: self.time_zone, today: self.today }
    }
}

/// Standings are drawn at the start of the minute, so that a forecast is the same on every page.
pub(super) fn this_minute() -> DateTime<Utc> {
    let now = Utc::now();
    now.with_second(0).and_then(|now| now.with_nanosecond(0)).unwrap_or(now)
}

/// Of some tenants, or of all. Days are drawn here, not by PostgreSQL, so that they match the gateway's.
pub(super) async fn read_facts(
    connection: &mut PgConnection,
    tenants: Option<&[Uuid]>,
    now: DateTime<Utc>,
) -> Result<Vec<Facts>> {
    let zones = select(
        "SELECT array(SELECT DISTINCT time_zone FROM tenants WHERE $1 IS NULL OR id = ANY ($1)) AS names",
    );
    let Zones { names } = zones.bind(tenants).one(&mut *connection).await?;
    let todays =
        names.iter().map(|name| Ok(local_day(now, parse_zone(name)?))).collect::<Result<Vec<_>>>()?;
    let (firsts, nexts): (Vec<_>, Vec<_>) =
        todays.iter().map(|&day| Period::month_of(day)).map(|month| (month.first, month.next)).unzip();
    let mut all: Vec<Facts> = select(&format!("WITH {GAUGES}, {THROTTLED}, {STANDINGS}"))
        .bind(names)
        .bind(todays)
        .bind(firsts)
        .bind(nexts)
        .bind(tenants)
        .all(connection)
        .await?;
    for facts in &mut all {
        facts.owner.limits = facts.owner.limits.or(&facts.plan_limits.take().unwrap_or_default());
    }
    Ok(all)
}

impl Store {
    pub(super) async fn add_trends(&self, standings: &mut [Standing]) -> Result<()> {
        let before = |today: NaiveDate| today - Days::new(TREND_DAYS as u64 - 1);
        let days: Vec<(Uuid, NaiveDate, Decimal)> =
            sqlx::query_as("SELECT scope_id, day, sum(charge) FROM spend_days WHERE scope_id = ANY ($1) AND day >= $2 GROUP BY 1, 2")
                .bind(standings.iter().map(|standing| standing.summary.id).collect::<Vec<_>>())
                .bind(standings.iter().map(|standing| before(standing.today)).min())
                .fetch_all(&self.control)
                .await?;
        let charges: HashMap<_, _> =
            days.into_iter().map(|(tenant, day, charge)| ((tenant, day), Money(charge))).collect();
        for Standing { summary, today, .. } in standings {
            let days = before(*today).iter_days().take(TREND_DAYS);
            summary.trend =
                days.map(|day| charges.get(&(summary.id, day)).copied().unwrap_or_default()).collect();
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Zones {
    names: Vec<String>,
}
