//! Single calls through the gateway, answered or refused, and finding things by id.

use bulkhead_domain::usage::{Attempt, Endpoint, Lane, LimitBreach};
use bulkhead_domain::{Money, named_enum};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::statements::LedgerEvent;

named_enum! {
    pub enum RequestOutcome { Ok, Interrupted, Failed, Lost, Refused }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RequestFilter {
    /// A tenant's slug.
    pub tenant: Option<String>,
    pub outcome: Option<RequestOutcome>,
    pub model: Option<String>,
    pub provider: Option<String>,
    pub lane: Option<Lane>,
    /// Only requests that waited at least this long.
    pub queue_ms_min: Option<u32>,
    /// How far back to look: 60 by default, at most a week's.
    pub minutes: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RequestSummary {
    pub id: Uuid,
    pub occurred_at: DateTime<Utc>,
    /// The tenant's slug. Null when the credential named nobody.
    #[schema(required)]
    pub tenant: Option<String>,
    #[schema(required)]
    pub project: Option<String>,
    #[schema(required)]
    pub model: Option<String>,
    #[schema(required)]
    pub provider: Option<String>,
    #[schema(required)]
    pub endpoint: Option<Endpoint>,
    pub lane: Lane,
    pub outcome: RequestOutcome,
    /// The error code of a refusal.
    #[schema(required)]
    pub code: Option<String>,
    pub queue_ms: u32,
    pub provider_ms: u32,
    pub tokens: i64,
    pub charged: Money,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RequestDetail {
    #[serde(flatten)]
    pub summary: RequestSummary,
    #[schema(required)]
    pub user: Option<String>,
    #[schema(required)]
    pub key_prefix: Option<String>,
    #[schema(required)]
    pub run_id: Option<String>,
    #[schema(required)]
    pub policy_version: Option<i64>,
    /// The limit that last kept it waiting, in words.
    #[schema(required)]
    pub waited_for: Option<String>,
    pub attempts: Vec<Attempt>,
    #[schema(required)]
    pub refusal: Option<RequestRefusal>,
    /// The call's ledger event, then any that correct it.
    pub events: Vec<LedgerEvent>,
    /// Fit to send to the customer: it names no other tenant, no provider and no cost.
    pub explanation: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RequestRefusal {
    pub status: u16,
    pub message: String,
    #[schema(required)]
    pub breach: Option<LimitBreach>,
}

/// Sent as a body, because people paste whole API keys.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Search {
    pub text: String,
}

named_enum! {
    pub enum HitKind { Tenant, Request, Key, Project, Workspace, User, BreakGlass, Migration, Approval, Model, Provider }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SearchHit {
    pub kind: HitKind,
    pub id: Uuid,
    pub title: String,
    pub detail: String,
    /// The slug of the tenant that it is, or belongs to.
    #[schema(required)]
    pub tenant: Option<String>,
}
