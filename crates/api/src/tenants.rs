//! Tenants as staff see them: the fleet, and one in detail.

use bulkhead_domain::catalog::{TenantStatus, Tier};
use bulkhead_domain::{Money, named_enum};
use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::config::TenantConfig;
use crate::keys::TokenIssuer;
use crate::quotas::{Increase, Quota, QuotaState};

named_enum! {
    /// Why a tenant needs a look, the most urgent first.
    pub enum Attention {
        BudgetExhausted,
        GraceInUse,
        /// A call has been waiting for 2 s or more.
        QueueSlow,
        BudgetNear,
        /// Today or yesterday came to more than three times the usual day.
        SpendSpike,
        /// A limit or a full queue refused calls in the last 5 minutes.
        Throttled,
        ForecastOverBudget,
    }
}

/// In the tenant's present month.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Spend {
    pub charged: Money,
    pub cost: Money,
    /// Set aside for calls that are open now.
    pub held: Money,
    pub requests: i64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Queue {
    pub depth: i64,
    pub oldest_ms: i64,
    pub running: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TenantSummary {
    pub id: Uuid,
    pub slug: String,
    pub name: String,
    pub tier: Tier,
    pub status: TenantStatus,
    #[schema(required)]
    pub plan: Option<String>,
    pub time_zone: String,
    pub spend: Spend,
    /// The charge by the end of the month at the pace of the last week, whatever the budget.
    pub forecast: Money,
    /// The monthly budget, temporary increases included.
    #[schema(required)]
    pub budget: Option<Money>,
    /// The charge on each of the last 14 days, ending with today.
    pub trend: Vec<Money>,
    pub queue: Queue,
    /// The worst state among the tenant's own limits.
    pub quota_state: QuotaState,
    pub attention: Vec<Attention>,
}

named_enum! {
    pub enum FleetSort { Attention, Name, Spend, Forecast, BudgetUsed, QueueAge, Quota, Tier }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FleetQuery {
    /// Part of a name or slug.
    pub q: Option<String>,
    pub tier: Option<Tier>,
    pub status: Option<TenantStatus>,
    pub quota: Option<QuotaState>,
    pub plan: Option<String>,
    /// Only tenants that need attention, or only those that do not.
    pub attention: Option<bool>,
    /// `attention` by default. Names run from A; all else has the most, or the worst, first.
    #[param(inline)]
    pub sort: Option<FleetSort>,
    pub reverse: Option<bool>,
    pub offset: Option<u32>,
    /// 50 by default, at most 500.
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Fleet {
    pub items: Vec<TenantSummary>,
    /// How many tenants match the filters.
    pub total: usize,
    /// Of all tenants, whatever the filters.
    pub totals: FleetTotals,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct FleetTotals {
    pub tenants: usize,
    pub needing_attention: usize,
    pub spend: Spend,
    pub forecast: Money,
    pub queue: Queue,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TenantDetail {
    #[serde(flatten)]
    pub summary: TenantSummary,
    pub period: BillingPeriod,
    pub quotas: Vec<Quota>,
    /// Those that have not expired.
    pub increases: Vec<Increase>,
    /// The most that increases may add to a limit, as a percentage of it.
    pub increase_percent_max: u32,
    pub home: TenantHome,
    pub policy_version: i64,
    /// Send it back, edited, in `POST /api/config`.
    pub settings: TenantConfig,
    #[schema(required)]
    pub token_issuer: Option<TokenIssuer>,
    /// Whether it has ever had a key or a token issuer. If so, staff need approval to add one.
    pub has_credentials: bool,
    pub created_at: DateTime<Utc>,
}

/// A month in the tenant's time zone.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BillingPeriod {
    pub first_day: NaiveDate,
    pub last_day: NaiveDate,
    pub starts_at: DateTime<Utc>,
    pub ends_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TenantHome {
    pub server: String,
    pub database: String,
    pub schema: String,
    pub routing_version: i64,
}
