//! Who is waiting for which provider, and how the providers are doing.

use bulkhead_domain::usage::Lane;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TrafficQuery {
    /// How far back to count: 15 by default, at most a week's.
    pub minutes: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct QueueReport {
    pub minutes: u32,
    /// The 200 with the oldest calls, then the most tokens.
    pub rows: Vec<QueueRow>,
    pub total: i64,
    /// One for each provider that is full while calls wait for it.
    pub crowding: Vec<Crowding>,
}

/// One tenant in one lane. The first three figures are of this moment; the rest cover the window.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct QueueRow {
    pub tenant: String,
    pub tenant_name: String,
    pub lane: Lane,
    pub weight: i32,
    pub running: i64,
    pub depth: i64,
    pub oldest_ms: i64,
    pub calls: i64,
    pub tokens: i64,
    /// Of all tokens served, from 0 to 1.
    pub share: f64,
    pub throttled: i64,
    /// Of calls and refusals together, from 0 to 1.
    pub throttle_rate: f64,
    #[schema(required)]
    pub mean_wait_ms: Option<i64>,
    #[schema(required)]
    pub tokens_per_request: Option<i64>,
    /// Over all the tenant's runs in the window, in either lane.
    #[schema(required)]
    pub steps_per_run: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Crowding {
    pub provider: String,
    pub slots: i64,
    /// The tenant with the most calls running and waiting there.
    pub heaviest: Contender,
    /// Up to ten others that are waiting, the longest first.
    pub waiting: Vec<Contender>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Contender {
    pub tenant: String,
    pub tenant_name: String,
    pub running: i64,
    pub depth: i64,
    pub oldest_ms: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProviderHealth {
    pub name: String,
    #[schema(required)]
    pub region: Option<String>,
    pub slots: i64,
    pub running: i64,
    pub depth: i64,
    #[serde(flatten)]
    pub tries: Tries,
    /// The ten tenants that met the most errors.
    pub affected: Vec<AffectedTenant>,
    pub affected_total: i64,
    /// Oldest first. A step with no tries is left out.
    pub points: Vec<ProviderPoint>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Tries {
    pub attempts: i64,
    pub errors: i64,
    /// Of the errors, the 429s.
    pub rate_limited: i64,
    pub failovers: i64,
    /// The mean time until a response began.
    #[schema(required)]
    pub latency_ms: Option<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProviderPoint {
    pub at: DateTime<Utc>,
    #[serde(flatten)]
    pub tries: Tries,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AffectedTenant {
    pub tenant: String,
    pub tenant_name: String,
    pub errors: i64,
}
