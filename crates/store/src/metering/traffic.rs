//! Minute-by-minute traffic figures and refusals, both kept within bounds.

use std::collections::HashMap;

use bulkhead_domain::usage::{Endpoint, Lane, LimitBreach};
use chrono::{DateTime, DurationRound, TimeDelta, Utc};
use serde::Serialize;
use sqlx::PgExecutor;
use sqlx::types::Json;
use uuid::Uuid;

use super::Event;
use crate::{Result, Store};

const REFUSALS_PER_TENANT_MAX: i64 = 5_000;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct TrafficKey {
    tenant_id: Uuid,
    minute: DateTime<Utc>,
    provider: String,
    lane: Lane,
}

impl TrafficKey {
    pub fn new(tenant_id: Uuid, at: DateTime<Utc>, provider: &str, lane: Lane) -> Self {
        Self {
            tenant_id,
            minute: at.duration_trunc(TimeDelta::minutes(1)).unwrap_or(at),
            provider: provider.to_owned(),
            lane,
        }
    }
}

/// One row of `traffic_minutes`.
#[derive(Default, Serialize)]
pub struct Traffic {
    calls: u64,
    tokens: i64,
    wait_ms: u64,
    pub throttled: u64,
    pub oldest_ms: u32,
    pub depth: u32,
    attempts: u64,
    errors: u64,
    rate_limited: u64,
    failovers: u64,
    attempt_ms: u64,
}

impl Traffic {
    /// Counts a call that ended `at`, whose last try took `answered_ms` to begin answering.
    pub fn count(
        minutes: &mut HashMap<TrafficKey, Self>,
        at: DateTime<Utc>,
        event: &Event,
        answered_ms: u32,
    ) {
        let key = |provider| TrafficKey::new(event.tenant_id, at, provider, event.lane);
        let served = minutes.entry(key(&event.provider)).or_default();
        served.calls += 1;
        served.tokens += event.tokens.total();
        served.wait_ms += u64::from(event.queue_ms);
        served.oldest_ms = served.oldest_ms.max(event.queue_ms);
        let Some(attempts) = &event.attempts else {
            served.attempts += 1;
            served.attempt_ms += u64::from(answered_ms);
            return;
        };
        for (index, attempt) in attempts.iter().enumerate() {
            let tried = minutes.entry(key(&attempt.provider)).or_default();
            tried.attempts += 1;
            tried.attempt_ms += u64::from(attempt.ms);
            tried.errors += u64::from(attempt.error.is_some());
            tried.rate_limited += u64::from(attempt.status == Some(429));
            tried.failovers +=
                u64::from(attempts.get(index + 1).is_some_and(|next| next.provider != attempt.provider));
        }
    }
}

/// One row of `refusals`.
#[derive(Serialize)]
pub struct RefusalRecord {
    pub id: Uuid,
    pub tenant_id: Option<Uuid>,
    pub occurred_at: DateTime<Utc>,
    pub project_id: Option<Uuid>,
    pub user_id: Option<Uuid>,
    pub key_id: Option<Uuid>,
    pub model: Option<String>,
    pub endpoint: Option<Endpoint>,
    pub lane: Lane,
    pub status: u16,
    pub code: &'static str,
    pub message: String,
    pub breach: Option<LimitBreach>,
    pub queue_ms: u32,
    pub policy_version: Option<i64>,
}

pub(super) async fn add_minutes(
    database: impl PgExecutor<'_>,
    minutes: &HashMap<TrafficKey, Traffic>,
) -> Result<()> {
    #[derive(Serialize)]
    struct Row<'a> {
        #[serde(flatten)]
        key: &'a TrafficKey,
        #[serde(flatten)]
        traffic: &'a Traffic,
    }

    // In key order, so that two gateways cannot deadlock.
    sqlx::query(
        "INSERT INTO traffic_minutes AS m
         SELECT * FROM jsonb_populate_recordset(NULL::traffic_minutes, $1) ORDER BY tenant_id, minute, provider, lane
         ON CONFLICT (tenant_id, minute, provider, lane) DO UPDATE SET
             calls = m.calls + excluded.calls, tokens = m.tokens + excluded.tokens, wait_ms = m.wait_ms + excluded.wait_ms,
             throttled = m.throttled + excluded.throttled, oldest_ms = greatest(m.oldest_ms, excluded.oldest_ms),
             depth = greatest(m.depth, excluded.depth), attempts = m.attempts + excluded.attempts,
             errors = m.errors + excluded.errors, rate_limited = m.rate_limited + excluded.rate_limited,
             failovers = m.failovers + excluded.failovers, attempt_ms = m.attempt_ms + excluded.attempt_ms",
    )
    .bind(Json(minutes.iter().map(|(key, traffic)| Row { key, traffic }).collect::<Vec<_>>()))
    .execute(database)
    .await?;
    Ok(())
}

impl Store {
    pub async fn record_traffic(&self, minutes: &HashMap<TrafficKey, Traffic>) -> Result<()> {
        add_minutes(&self.control, minutes).await
    }

    pub async fn record_refusals(&self, refusals: &[RefusalRecord]) -> Result<()> {
        let insert = "INSERT INTO refusals SELECT * FROM jsonb_populate_recordset(NULL::refusals, $1) ON CONFLICT DO NOTHING";
        sqlx::query(insert).bind(Json(refusals)).execute(&self.control).await?;
        Ok(())
    }

    /// Drops what is past its retention, and the oldest refusals of those `refused` lately who have too many.
    pub async fn sweep_traffic(&self, refused: &[Option<Uuid>]) -> Result<()> {
        sqlx::query(
            "WITH minutes AS (DELETE FROM traffic_minutes WHERE minute < now() - interval '14 days'),
                  runs AS (DELETE FROM runs WHERE last_step_at < now() - interval '30 days'),
                  rates AS (DELETE FROM leases WHERE expires_at < now())
             DELETE FROM refusals WHERE id IN (
                 SELECT id FROM refusals WHERE occurred_at < now() - interval '14 days'
                 UNION ALL (SELECT id FROM refusals WHERE tenant_id IS NULL ORDER BY id DESC OFFSET $2)
                 UNION ALL SELECT surplus.id FROM unnest($1::uuid[]) refused (tenant),
                           LATERAL (SELECT id FROM refusals WHERE tenant_id = tenant ORDER BY id DESC OFFSET $2) surplus)",
        )
        .bind(refused)
        .bind(REFUSALS_PER_TENANT_MAX)
        .execute(&self.control)
        .await?;
        Ok(())
    }
}
