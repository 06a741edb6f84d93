//! How much of each limit is in use, and temporary increases.

use bulkhead_domain::limits::{Level, LimitKind};
use bulkhead_domain::named_enum;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::Person;

named_enum! {
    /// Ordered from best to worst.
    pub enum QuotaState {
        Unlimited,
        Ok,
        /// 80% or more is in use.
        Near,
        /// A rate, concurrency or queue limit is reached.
        Throttled,
        /// Past the monthly budget, on the plan's allowance for critical projects.
        Grace,
        /// A budget is spent, or what is left is too little for the calls being made.
        Exhausted,
    }
}

/// Figures are decimal strings: amounts for a budget, else counts.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Quota {
    pub level: Level,
    /// The id of the tenant, project or user that owns the limit.
    pub scope_id: Uuid,
    pub owner: String,
    pub kind: LimitKind,
    /// With `increase` added.
    pub limit: String,
    pub increase: String,
    /// Null for a limit that is checked call by call, such as tokens per request.
    #[schema(required)]
    pub used: Option<String>,
    pub held: String,
    /// Only a budget has one; a rate is counted over the last 60 seconds.
    #[schema(required)]
    pub resets_at: Option<DateTime<Utc>>,
    pub state: QuotaState,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewIncrease {
    /// A project's or user's id; the tenant itself if absent.
    pub scope_id: Option<Uuid>,
    pub kind: LimitKind,
    /// A decimal string, added to the limit.
    pub amount: String,
    /// At most 31 days.
    pub seconds: u32,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Increase {
    pub id: Uuid,
    pub scope_id: Uuid,
    pub kind: LimitKind,
    pub amount: String,
    pub reason: String,
    pub granted_by: Person,
    pub created_at: DateTime<Utc>,
    pub expires_at: DateTime<Utc>,
}
