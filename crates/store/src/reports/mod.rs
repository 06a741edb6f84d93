//! What staff read: metadata and figures, never content. Money comes from the ledger and its rollups alone.

mod explanation;
mod fleet;
mod quotas;
mod requests;
pub(crate) mod roster;
mod search;
mod series;
mod standing;
mod statements;
mod tenant;
mod traffic;

use bulkhead_api::tenants::BillingPeriod;
use bulkhead_domain::period::Period;
use chrono::Days;
use chrono_tz::Tz;
use uuid::Uuid;

use crate::{Error, Result, Store, check};

const WINDOW_MINUTES_MAX: u32 = 7 * 24 * 60;
const CHART_POINTS_MAX: u32 = 180;

fn parse_zone(name: &str) -> Result<Tz> {
    name.parse().map_err(|_| Error::Internal(format!("the stored time zone {name} is unknown")))
}

fn billing_period(month: Period, zone: Tz) -> BillingPeriod {
    BillingPeriod {
        first_day: month.first,
        last_day: month.next - Days::new(1),
        starts_at: month.starts_at(zone),
        ends_at: month.ends_at(zone),
    }
}

fn window_minutes(minutes: Option<u32>, default: u32) -> Result<u32> {
    check::within("minutes", minutes.unwrap_or(default), 1..=WINDOW_MINUTES_MAX)
}

fn step_minutes(window_minutes: u32) -> u32 {
    window_minutes.div_ceil(CHART_POINTS_MAX)
}

impl Store {
    async fn name_and_zone(&self, tenant: Uuid) -> Result<(String, Tz)> {
        let row = sqlx::query_as("SELECT name, time_zone FROM tenants WHERE id = $1").bind(tenant);
        let (name, zone): (String, String) = row.fetch_one(&self.control).await?;
        Ok((name, parse_zone(&zone)?))
    }
}
