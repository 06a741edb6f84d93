//! Single calls: those in the ledger, and those refused before any provider was called.

use bulkhead_api::requests::{RequestDetail, RequestFilter, RequestOutcome, RequestRefusal, RequestSummary};
use bulkhead_api::{Page, Paging, can};
use bulkhead_domain::usage::{Attempt, Lane};
use chrono::{TimeDelta, Utc};
use chrono_tz::Tz;
use serde::Deserialize;
use uuid::Uuid;

use super::statements::EVENTS;
use super::{explanation, window_minutes};
use crate::rows::{Window, select};
use crate::staff::Grant;
use crate::{Error, Result, Store};

/// Both kinds in one shape.
const CALLS: &str = "
    SELECT id, occurred_at, tenant_id, project_id, user_id, key_id, model, provider, endpoint, lane, outcome, NULL::text AS code, queue_ms, provider_ms,
           input + cached_input + cache_write + cache_write_long + output + reasoning AS tokens, charge,
           run_id, policy_version, waited_for, attempts, NULL::jsonb AS refusal
    FROM ledger WHERE kind = 'call'";
const REFUSALS: &str = "
    SELECT id, occurred_at, tenant_id, project_id, user_id, key_id, model, NULL::text AS provider, endpoint, lane, 'refused'::text AS outcome, code,
           queue_ms, 0 AS provider_ms, 0::bigint AS tokens, 0::numeric AS charge, NULL::text AS run_id, policy_version, NULL::text AS waited_for,
           NULL::jsonb AS attempts, jsonb_build_object('status', status, 'message', message, 'breach', breach) AS refusal
    FROM refusals";
const SUMMARY_COLUMNS: &str = "
    id, occurred_at, (SELECT slug FROM tenants WHERE id = tenant_id) AS tenant, (SELECT name FROM projects WHERE id = project_id) AS project,
    model, provider, endpoint, lane, outcome, code, queue_ms, provider_ms, tokens, charge::text AS charged";

#[derive(Deserialize)]
struct Found {
    #[serde(flatten)]
    summary: RequestSummary,
    tenant_id: Option<Uuid>,
    time_zone: Option<Tz>,
    user: Option<String>,
    key_prefix: Option<String>,
    run_id: Option<String>,
    policy_version: Option<i64>,
    waited_for: Option<String>,
    attempts: Option<Vec<Attempt>>,
    refusal: Option<RequestRefusal>,
}

impl Store {
    /// Newest first. Request ids rise with time, so the window is also a range of ids, which every partition has an index on.
    pub async fn requests(
        &self,
        _: &Grant<can::ViewRequests>,
        filter: &RequestFilter,
        paging: &Paging,
    ) -> Result<Page<RequestSummary>> {
        let since = Utc::now() - TimeDelta::minutes(window_minutes(filter.minutes, 60)?.into());
        let first_id =
            uuid::Builder::from_unix_timestamp_millis(since.timestamp_millis() as u64, &[0; 10]).into_uuid();
        let window = Window::<Uuid>::new(paging)?;
        let newest = |source: &str| {
            format!(
                "(SELECT * FROM ({source}) r
                  WHERE occurred_at >= $1 AND id >= $2 AND id < $3 AND ($4 IS NULL OR tenant_id = $4) AND ($5 IS NULL OR outcome = $5)
                    AND ($6 IS NULL OR model = $6) AND ($7 IS NULL OR provider = $7) AND ($8 IS NULL OR lane = $8) AND ($9 IS NULL OR queue_ms >= $9)
                  ORDER BY id DESC LIMIT $10)"
            )
        };
        let sources = match filter.outcome {
            Some(RequestOutcome::Refused) => newest(REFUSALS),
            Some(_) => newest(CALLS),
            None => format!("{} UNION ALL {}", newest(CALLS), newest(REFUSALS)),
        };
        let rows = select(&format!("SELECT {SUMMARY_COLUMNS} FROM ({sources}) r ORDER BY id DESC LIMIT $10"))
            .bind(since)
            .bind(first_id)
            .bind(window.after.unwrap_or(Uuid::max()))
            .bind(self.tenant_filter(filter.tenant.as_deref()).await?)
            .bind(filter.outcome.map(RequestOutcome::as_str))
            .bind(&filter.model)
            .bind(&filter.provider)
            .bind(filter.lane.map(Lane::as_str))
            .bind(filter.queue_ms_min.map(i64::from))
            .bind(window.fetch());
        Ok(window.page(rows.all(&self.control).await?, |request: &RequestSummary| request.id))
    }

    pub async fn request(&self, _: &Grant<can::ViewRequests>, id: Uuid) -> Result<RequestDetail> {
        let found: Found = select(&format!(
            "SELECT {SUMMARY_COLUMNS}, tenant_id, run_id, policy_version, waited_for, attempts, refusal,
                    (SELECT time_zone FROM tenants WHERE id = tenant_id), (SELECT subject FROM users WHERE id = user_id) AS user,
                    (SELECT prefix FROM api_keys WHERE id = key_id) AS key_prefix
             FROM ({CALLS} AND id = $1 UNION ALL {REFUSALS} WHERE id = $1) r ORDER BY refusal IS NOT NULL LIMIT 1"
        ))
        .bind(id)
        .optional(&self.control)
        .await?
        .ok_or_else(|| Error::NotFound("The request".into()))?;
        let Found {
            summary,
            tenant_id,
            time_zone,
            user,
            key_prefix,
            run_id,
            policy_version,
            waited_for,
            attempts,
            refusal,
        } = found;
        // A reversal is dated like the call that it takes back.
        let events = select(&format!(
            "{EVENTS} WHERE tenant_id = $1 AND occurred_at = $2 AND $3 IN (id, corrects) ORDER BY id <> $3"
        ));
        let events = events.bind(tenant_id).bind(summary.occurred_at).bind(id).all(&self.control).await?;
        let only_attempt =
            |provider| Attempt { provider, status: Some(200), ms: summary.provider_ms, error: None };
        let answered_by = summary
            .provider
            .clone()
            .filter(|_| matches!(summary.outcome, RequestOutcome::Ok | RequestOutcome::Interrupted));
        let mut detail = RequestDetail {
            attempts: attempts.unwrap_or_else(|| answered_by.map(only_attempt).into_iter().collect()),
            waited_for: waited_for.as_deref().and_then(explanation::wait_cause),
            explanation: String::new(),
            summary,
            user,
            key_prefix,
            run_id,
            policy_version,
            refusal,
            events,
        };
        detail.explanation =
            explanation::explain(&detail, time_zone.unwrap_or(Tz::UTC), &self.currency().await?);
        Ok(detail)
    }
}
