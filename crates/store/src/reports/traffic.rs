//! Queues and providers, from what gateways publish.

use bulkhead_api::can;
use bulkhead_api::traffic::{ProviderHealth, QueueReport, QueueRow, TrafficQuery};
use serde::Deserialize;

use super::{step_minutes, window_minutes};
use crate::rows::select;
use crate::staff::Grant;
use crate::{Result, Store};

const MINUTES_DEFAULT: u32 = 15;
const QUEUE_ROWS_MAX: i64 = 200;
const NAMED_TENANTS_MAX: i64 = 10;

const QUEUES: &str = "
    WITH live AS (SELECT tenant_id, lane, sum(running) AS running, sum(depth) AS depth, max(oldest_ms) AS oldest_ms FROM tenant_load GROUP BY 1, 2),
         past AS (SELECT tenant_id, lane, sum(calls) AS calls, sum(tokens) AS tokens, sum(throttled) AS throttled, sum(wait_ms) AS wait_ms
                  FROM traffic_minutes WHERE minute > now() - make_interval(mins => $1) GROUP BY 1, 2),
         steps AS (SELECT tenant_id, avg(steps)::float8 AS steps_per_run FROM runs WHERE last_step_at > now() - make_interval(mins => $1) GROUP BY 1)
    SELECT slug AS tenant, t.name AS tenant_name, lane, coalesce(weight, 1) AS weight, coalesce(running, 0) AS running, coalesce(depth, 0) AS depth,
           coalesce(oldest_ms, 0) AS oldest_ms, coalesce(calls, 0) AS calls, coalesce(tokens, 0) AS tokens, coalesce(throttled, 0) AS throttled,
           coalesce(tokens / nullif(sum(tokens) OVER (), 0), 0)::float8 AS share,
           coalesce(throttled / nullif(calls + throttled, 0), 0)::float8 AS throttle_rate,
           round(wait_ms / nullif(calls, 0)) AS mean_wait_ms, round(tokens / nullif(calls, 0)) AS tokens_per_request, steps_per_run,
           count(*) OVER () AS total
    FROM live FULL JOIN past USING (tenant_id, lane) LEFT JOIN steps USING (tenant_id) JOIN tenants t ON t.id = tenant_id
         LEFT JOIN plans ON plans.id = plan_id
    ORDER BY oldest_ms DESC, tokens DESC, slug, lane LIMIT $2";

/// A heartbeat can fall between one call's end and the next one's start, so nine slots in ten count as full.
const CROWDING: &str = "
    WITH contenders AS (
        SELECT provider, slug AS tenant, name AS tenant_name, sum(running) AS running, sum(depth) AS depth, max(oldest_ms) AS oldest_ms,
               row_number() OVER (PARTITION BY provider ORDER BY sum(running + depth) DESC, slug) AS rank
        FROM tenant_load JOIN tenants ON id = tenant_id GROUP BY 1, 2, 3)
    SELECT name AS provider, max_concurrency AS slots, to_json(heaviest) AS heaviest,
           array(SELECT to_json(c) FROM contenders c WHERE provider = name AND rank > 1 AND depth > 0 ORDER BY oldest_ms DESC LIMIT $1) AS waiting
    FROM providers JOIN contenders heaviest ON provider = name AND rank = 1
    WHERE (SELECT sum(running) >= 0.9 * max_concurrency AND sum(depth) > 0 FROM contenders WHERE provider = name)
    ORDER BY name";

const PROVIDERS: &str = "
    WITH recent AS (SELECT * FROM traffic_minutes WHERE minute > now() - make_interval(mins => $1) AND attempts > 0),
         tries AS (SELECT provider, date_bin(make_interval(mins => $2), minute, 'epoch') AS at, sum(attempts) AS attempts, sum(errors) AS errors,
                          sum(rate_limited) AS rate_limited, sum(failovers) AS failovers, round(sum(attempt_ms) / sum(attempts)) AS latency_ms
                   FROM recent GROUP BY 1, ROLLUP (2)),
         hit AS (SELECT provider, slug AS tenant, name AS tenant_name, sum(errors) AS errors
                 FROM recent JOIN tenants ON id = tenant_id WHERE errors > 0 GROUP BY 1, 2, 3),
         live AS (SELECT provider, sum(running) AS running, sum(depth) AS depth FROM tenant_load GROUP BY 1)
    SELECT name, region, max_concurrency AS slots, coalesce(running, 0) AS running, coalesce(depth, 0) AS depth, coalesce(attempts, 0) AS attempts,
           coalesce(errors, 0) AS errors, coalesce(rate_limited, 0) AS rate_limited, coalesce(failovers, 0) AS failovers, latency_ms,
           array(SELECT to_json(hit) FROM hit WHERE provider = name ORDER BY errors DESC, tenant LIMIT $3) AS affected,
           (SELECT count(*) FROM hit WHERE provider = name) AS affected_total,
           array(SELECT to_json(point) FROM tries point WHERE provider = name AND at IS NOT NULL ORDER BY at) AS points
    FROM providers LEFT JOIN live ON live.provider = name LEFT JOIN tries ON tries.provider = name AND at IS NULL ORDER BY name";

#[derive(Deserialize)]
struct Counted {
    #[serde(flatten)]
    row: QueueRow,
    total: i64,
}

impl Store {
    pub async fn queues(&self, _: &Grant<can::ViewTenants>, query: &TrafficQuery) -> Result<QueueReport> {
        let minutes = window_minutes(query.minutes, MINUTES_DEFAULT)?;
        let rows: Vec<Counted> =
            select(QUEUES).bind(minutes as i32).bind(QUEUE_ROWS_MAX).all(&self.control).await?;
        Ok(QueueReport {
            minutes,
            total: rows.first().map_or(0, |counted| counted.total),
            rows: rows.into_iter().map(|counted| counted.row).collect(),
            crowding: select(CROWDING).bind(NAMED_TENANTS_MAX).all(&self.control).await?,
        })
    }

    pub async fn provider_health(
        &self,
        _: &Grant<can::ViewTenants>,
        query: &TrafficQuery,
    ) -> Result<Vec<ProviderHealth>> {
        let minutes = window_minutes(query.minutes, MINUTES_DEFAULT)?;
        select(PROVIDERS)
            .bind(minutes as i32)
            .bind(step_minutes(minutes) as i32)
            .bind(NAMED_TENANTS_MAX)
            .all(&self.control)
            .await
    }
}
