//! Spend and traffic over time, for the fleet or for one tenant.

use bulkhead_domain::Money;
use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SeriesQuery {
    /// Of spend, ending with today: 30 by default, at most 400.
    pub days: Option<u32>,
    /// Of traffic, ending now: 60 by default, at most a week's.
    pub minutes: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Series {
    /// The zone that draws the days: the tenant's, or UTC for the fleet.
    pub time_zone: String,
    /// Every day in the range, oldest first.
    pub days: Vec<SpendDay>,
    /// How long each point of `traffic` is.
    pub step_minutes: u32,
    /// Every step in the range, oldest first.
    pub traffic: Vec<TrafficPoint>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SpendDay {
    pub day: NaiveDate,
    pub charged: Money,
    pub cost: Money,
    pub requests: i64,
    /// Empty for the fleet.
    pub models: Vec<ModelCharge>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ModelCharge {
    pub model: String,
    pub charged: Money,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TrafficPoint {
    pub at: DateTime<Utc>,
    pub calls: i64,
    pub tokens: i64,
    pub throttled: i64,
    /// The longest that any call had been waiting.
    pub oldest_ms: i64,
    /// Null when no call ended.
    #[schema(required)]
    pub mean_wait_ms: Option<i64>,
    /// Of the deepest single queue.
    pub depth: i64,
}
