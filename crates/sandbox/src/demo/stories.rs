//! Things worth finding in the demo. Each is made true afresh at every opening, whatever the date.

use anyhow::{Context, Result};
use bulkhead_api::Role;
use bulkhead_api::tenants::{Attention, TenantDetail};
use bulkhead_domain::Money;
use bulkhead_domain::period::{local_day, start_of_day};
use bulkhead_store::Store;
use chrono::{DateTime, TimeDelta, Utc};
use fastrand::Rng;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::cast::{NEAR_BUDGET, NEEDS_HELP, NOISY, OUTGROWING, SPIKING, Tenant};
use super::catalog::{self, REASONING_MODEL, STANDARD_MODEL};
use super::history::{job_on, within};
use crate::staff::Staff;
use crate::state::State;

const BUDGET_SPENT_PERCENT: i64 = 94;
const SPIKE_DOLLARS: i64 = 240;
/// Earlier openings' spikes raise the average day, and a new one must still stand out from it.
const SPIKE_FACTOR_MIN: i64 = 4;
const SPIKE_SPAN: TimeDelta = TimeDelta::hours(3);
/// Bounds the work should a visitor raise the story's budget a long way.
const TOP_UP_CALLS_MAX: usize = 5_000;

/// An entry of the console's "Try this" list.
#[derive(Serialize, Deserialize)]
pub struct Story {
    pub id: String,
    pub title: String,
    pub detail: String,
    pub role: Role,
    pub tenant: String,
    pub screen: String,
}

pub fn stories() -> Vec<Story> {
    let story = |id: &str, role, screen: &str, tenant: &Tenant, title: &str, detail: &str| Story {
        id: id.into(),
        title: title.into(),
        detail: format!("{} {detail}", tenant.name),
        role,
        tenant: tenant.slug.into(),
        screen: screen.into(),
    };
    vec![
        story(
            "noisy_neighbour",
            Role::Support,
            "tenant",
            NOISY,
            "Find the noisy neighbour",
            "is flooding a provider. Its own calls queue for seconds; its neighbours' go first.",
        ),
        story(
            "budget",
            Role::Support,
            "tenant",
            NEAR_BUDGET,
            "Catch a budget before it runs out",
            "has spent over 90% of this month's budget.",
        ),
        story(
            "spike",
            Role::Finance,
            "spend",
            SPIKING,
            "Explain a spend spike",
            "just spent several days' worth in hours. Follow its statement to the calls.",
        ),
        story(
            "break_glass",
            Role::Support,
            "break_glass",
            NEEDS_HELP,
            "Break the glass",
            "reports a broken upload. Ask to read its files, then approve as security.",
        ),
        story(
            "migration",
            Role::Operator,
            "migration",
            OUTGROWING,
            "Move a tenant while it writes",
            "has outgrown the pool. Give it a database of its own.",
        ),
    ]
}

pub async fn make_true(store: &Store, staff: &Staff, state: &mut State, now: DateTime<Utc>) -> Result<()> {
    let look_up = async |tenant: &Tenant| {
        staff.operator.get::<TenantDetail>(&format!("/api/tenants/{}", tenant.slug)).await
    };

    let near = look_up(NEAR_BUDGET).await?;
    if let Some(budget) = near.summary.budget {
        let lacking = Money(budget.0 * Decimal::new(BUDGET_SPENT_PERCENT, 2)) - near.summary.spend.charged;
        spend(store, NEAR_BUDGET, STANDARD_MODEL, lacking, near.period.starts_at, now).await?;
    }

    let spiking = look_up(SPIKING).await?.summary;
    if !spiking.attention.contains(&Attention::SpendSpike) && spiking.budget.is_none() {
        let average =
            spiking.trend.iter().copied().sum::<Money>().0 / Decimal::from(spiking.trend.len().max(1));
        let amount = (average * Decimal::from(SPIKE_FACTOR_MIN)).max(SPIKE_DOLLARS.into());
        let today = start_of_day(local_day(now, SPIKING.zone), SPIKING.zone);
        spend(store, SPIKING, REASONING_MODEL, Money(amount), today.max(now - SPIKE_SPAN), now).await?;
    }

    state.stories_at = Some(now);
    state.save()
}

/// Records calls between the two instants that come to just under `amount`.
async fn spend(
    store: &Store,
    tenant: &Tenant,
    model: &str,
    mut amount: Money,
    from: DateTime<Utc>,
    to: DateTime<Utc>,
) -> Result<()> {
    let listed = catalog::plans_and_models()?.models.into_iter().find(|listed| listed.name == model);
    let price = listed.and_then(|listed| listed.price).context("the demo model has no price")?;
    let mut random = Rng::with_seed(to.timestamp() as u64);
    let calls = std::iter::repeat_with(|| job_on(model, tenant, within(from, to, &mut random), &mut random));
    let affordable = calls.take(TOP_UP_CALLS_MAX).take_while(|call| {
        amount = amount - price.amount(&call.tokens);
        amount > Money::default()
    });
    Ok(store.record_history(&affordable.collect::<Vec<_>>()).await?)
}
