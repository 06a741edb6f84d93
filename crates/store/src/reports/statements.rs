//! A tenant's month by model, and the events behind each line.

use std::fmt;
use std::str::FromStr;

use bulkhead_api::statements::{
    EventFilter, LedgerEvent, Statement, StatementLine, StatementQuery, UsageTotal,
};
use bulkhead_api::{Page, Paging, can};
use bulkhead_domain::period::{Period, local_day};
use chrono::{DateTime, NaiveDate, SecondsFormat, TimeDelta, Utc};
use chrono_tz::Tz;
use serde::Deserialize;
use uuid::Uuid;

use super::billing_period;
use crate::rows::{Window, select};
use crate::staff::TenantAccess;
use crate::{Error, Result, Store, check};

pub(super) const EVENTS: &str = "
    SELECT id, occurred_at, kind, corrects, outcome, coalesce((SELECT name FROM projects WHERE id = project_id), project_id::text) AS project,
           model, provider, estimated, charge::text AS charged, cost::text, rate, (SELECT version FROM prices WHERE id = price_id) AS price_version,
           json_build_object('input', input, 'cached_input', cached_input, 'cache_write', cache_write, 'cache_write_long', cache_write_long,
                             'output', output, 'reasoning', reasoning) AS tokens
    FROM ledger";

/// An event's day was drawn in the zone that its tenant had then, which is at most this far from any other.
const ZONE_SLACK: TimeDelta = TimeDelta::hours(26);

fn month(text: Option<&str>, zone: Tz) -> Result<Period> {
    let Some(text) = text else { return Ok(Period::month_of(local_day(Utc::now(), zone))) };
    let first: NaiveDate =
        format!("{text}-01").parse().map_err(|_| Error::Invalid("month is written like 2027-01.".into()))?;
    check::year("month", &first)?;
    Ok(Period::month_of(first))
}

#[derive(Deserialize)]
struct Sums {
    /// None on the row that adds up all models.
    model: Option<String>,
    #[serde(flatten)]
    usage: UsageTotal,
}

impl Store {
    pub async fn statement(
        &self,
        tenant: &TenantAccess<can::ViewSpend>,
        query: &StatementQuery,
    ) -> Result<Statement> {
        let (tenant_name, zone) = self.name_and_zone(tenant.id()).await?;
        let month = month(query.month.as_deref(), zone)?;
        let mut sums: Vec<Sums> = select(
            "SELECT model, coalesce(sum(requests), 0) AS requests, coalesce(sum(requests) FILTER (WHERE estimated), 0) AS estimated_requests,
                    json_build_object('input', coalesce(sum(input), 0), 'cached_input', coalesce(sum(cached_input), 0),
                                      'cache_write', coalesce(sum(cache_write), 0), 'cache_write_long', coalesce(sum(cache_write_long), 0),
                                      'output', coalesce(sum(output), 0), 'reasoning', coalesce(sum(reasoning), 0)) AS tokens,
                    coalesce(sum(charge), 0)::text AS charged, coalesce(sum(cost), 0)::text AS cost, coalesce(sum(charge - cost), 0)::text AS margin
             FROM usage_days WHERE tenant_id = $1 AND day >= $2 AND day < $3
             GROUP BY ROLLUP (model) ORDER BY model IS NULL, sum(charge) DESC, model",
        )
        .bind(tenant.id())
        .bind(month.first)
        .bind(month.next)
        .all(&self.control)
        .await?;
        let total = sums.pop().ok_or_else(|| Error::Internal("a rollup has no total".into()))?.usage;
        let months = sqlx::query_scalar(
            "SELECT DISTINCT to_char(day, 'YYYY-MM') FROM spend_days WHERE scope_id = $1 ORDER BY 1 DESC",
        );
        Ok(Statement {
            tenant: tenant.slug().to_owned(),
            tenant_name,
            time_zone: zone.name().to_owned(),
            month: month.first.format("%Y-%m").to_string(),
            period: billing_period(month, zone),
            months: months.bind(tenant.id()).fetch_all(&self.control).await?,
            lines: sums
                .into_iter()
                .filter_map(|Sums { model, usage }| Some(StatementLine { model: model?, usage }))
                .collect(),
            total,
        })
    }

    /// Newest first.
    pub async fn events(
        &self,
        tenant: &TenantAccess<can::ViewSpend>,
        filter: &EventFilter,
        paging: &Paging,
    ) -> Result<Page<LedgerEvent>> {
        let (_, zone) = self.name_and_zone(tenant.id()).await?;
        let period = match filter.day {
            Some(day) => check::year("day", &day).map(|()| Period::day(day))?,
            None => month(filter.month.as_deref(), zone)?,
        };
        let window = Window::<Position>::new(paging)?;
        let Position(before, before_id) =
            window.after.unwrap_or(Position(period.ends_at(zone) + ZONE_SLACK, Uuid::nil()));
        let rows = select(&format!(
            "{EVENTS} WHERE tenant_id = $1 AND day >= $2 AND day < $3 AND ($4 IS NULL OR model = $4)
               AND occurred_at BETWEEN $5 AND $6 AND (occurred_at, id) < ($6, $7) ORDER BY occurred_at DESC, id DESC LIMIT $8"
        ))
        .bind(tenant.id())
        .bind(period.first)
        .bind(period.next)
        .bind(&filter.model)
        .bind(period.starts_at(zone) - ZONE_SLACK)
        .bind(before)
        .bind(before_id)
        .bind(window.fetch());
        Ok(window.page(rows.all(&self.control).await?, |event: &LedgerEvent| {
            Position(event.occurred_at, event.id)
        }))
    }
}

/// A place in a list ordered by time, then id.
#[derive(Clone, Copy)]
struct Position(DateTime<Utc>, Uuid);

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", self.0.to_rfc3339_opts(SecondsFormat::Micros, true), self.1)
    }
}

impl FromStr for Position {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (at, id) = text.split_once('_').ok_or(())?;
        Ok(Self(DateTime::parse_from_rfc3339(at).map_err(drop)?.to_utc(), id.parse().map_err(drop)?))
    }
}
