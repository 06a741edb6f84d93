//! A tenant's month by model, and the ledger events behind it.

use bulkhead_domain::Money;
use bulkhead_domain::usage::{EventKind, Outcome, Tokens};
use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::tenants::BillingPeriod;

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct StatementQuery {
    /// Such as `2027-01`; the tenant's present month by default.
    pub month: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Statement {
    pub tenant: String,
    pub tenant_name: String,
    pub time_zone: String,
    pub month: String,
    pub period: BillingPeriod,
    /// The months that have usage, newest first.
    pub months: Vec<String>,
    /// The highest charge first.
    pub lines: Vec<StatementLine>,
    pub total: UsageTotal,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StatementLine {
    pub model: String,
    #[serde(flatten)]
    pub usage: UsageTotal,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct UsageTotal {
    pub requests: i64,
    /// Of the requests, those whose tokens were estimated.
    pub estimated_requests: i64,
    pub tokens: Tokens,
    pub charged: Money,
    pub cost: Money,
    pub margin: Money,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EventFilter {
    /// Such as `2027-01`; the tenant's present month by default.
    pub month: Option<String>,
    /// One day in the tenant's time zone, in place of a month.
    pub day: Option<NaiveDate>,
    pub model: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LedgerEvent {
    /// For a call, its request id.
    pub id: Uuid,
    pub occurred_at: DateTime<Utc>,
    pub kind: EventKind,
    /// The call that a reversal takes back.
    #[schema(required)]
    pub corrects: Option<Uuid>,
    pub outcome: Outcome,
    pub project: String,
    pub model: String,
    pub provider: String,
    pub tokens: Tokens,
    pub estimated: bool,
    pub charged: Money,
    pub cost: Money,
    pub price_version: i32,
    /// Which rates of that version applied.
    pub rate: String,
}
