//! Spend by day and traffic by minute, for charts.

use bulkhead_api::can;
use bulkhead_api::series::{Series, SeriesQuery};
use bulkhead_domain::period::local_day;
use chrono::Utc;
use chrono_tz::Tz;
use uuid::Uuid;

use super::{step_minutes, window_minutes};
use crate::rows::select;
use crate::staff::{Grant, TenantAccess};
use crate::{Result, Store, check};

const DAYS_MAX: u32 = 400;

impl Store {
    pub async fn fleet_series(&self, _: &Grant<can::ViewTenants>, query: &SeriesQuery) -> Result<Series> {
        self.series(None, Tz::UTC, query).await
    }

    pub async fn tenant_series(
        &self,
        tenant: &TenantAccess<can::ViewTenants>,
        query: &SeriesQuery,
    ) -> Result<Series> {
        let (_, zone) = self.name_and_zone(tenant.id()).await?;
        self.series(Some(tenant.id()), zone, query).await
    }

    async fn series(&self, tenant: Option<Uuid>, zone: Tz, query: &SeriesQuery) -> Result<Series> {
        let days = check::within("days", query.days.unwrap_or(30), 1..=DAYS_MAX)?;
        let minutes = window_minutes(query.minutes, 60)?;
        let step_minutes = step_minutes(minutes);
        let days = select(
            "WITH totals AS (SELECT day, sum(charge) AS charged, sum(cost) AS cost, sum(requests) AS requests FROM spend_days
                             WHERE scope_id = $1 AND day > $3 - $4 GROUP BY 1),
                  models AS (SELECT day, json_agg(json_build_object('model', model, 'charged', charged::text) ORDER BY model) AS models
                             FROM (SELECT day, model, sum(charge) AS charged FROM usage_days WHERE tenant_id = $2 AND day > $3 - $4 GROUP BY 1, 2) m
                             GROUP BY 1)
             SELECT day, coalesce(charged, 0)::text AS charged, coalesce(cost, 0)::text AS cost, coalesce(requests, 0) AS requests,
                    coalesce(models, '[]') AS models
             FROM (SELECT $3 - back AS day FROM generate_series(0, $4 - 1) back) days LEFT JOIN totals USING (day) LEFT JOIN models USING (day)
             ORDER BY day",
        )
        .bind(tenant.unwrap_or(self.installation.id))
        .bind(tenant)
        .bind(local_day(Utc::now(), zone))
        .bind(days as i32);
        let traffic = select(
            "WITH steps AS (SELECT date_bin(make_interval(mins => $2), now(), 'epoch') - make_interval(mins => back * $2) AS at
                            FROM generate_series(0, $3 - 1) back),
                  seen AS (SELECT date_bin(make_interval(mins => $2), minute, 'epoch') AS at, sum(calls) AS calls, sum(tokens) AS tokens,
                                  sum(throttled) AS throttled, sum(wait_ms) AS wait_ms, max(oldest_ms) AS oldest_ms, max(depth) AS depth
                           FROM traffic_minutes WHERE ($1 IS NULL OR tenant_id = $1) AND minute > now() - make_interval(mins => $2 * $3) GROUP BY 1)
             SELECT at, coalesce(calls, 0) AS calls, coalesce(tokens, 0) AS tokens, coalesce(throttled, 0) AS throttled,
                    coalesce(oldest_ms, 0) AS oldest_ms, coalesce(depth, 0) AS depth, round(wait_ms / nullif(calls, 0)) AS mean_wait_ms
             FROM steps LEFT JOIN seen USING (at) ORDER BY at",
        )
        .bind(tenant)
        .bind(step_minutes as i32)
        .bind(minutes.div_ceil(step_minutes) as i32);
        let (days, traffic) = (days.all(&self.control).await?, traffic.all(&self.control).await?);
        Ok(Series { time_zone: zone.name().to_owned(), days, step_minutes, traffic })
    }
}
