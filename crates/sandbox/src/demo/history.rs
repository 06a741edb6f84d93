//! The demo's past, written through the real ledger code up to the moment of opening.

use anyhow::Result;
use bulkhead_domain::period::{Period, local_day};
use bulkhead_domain::usage::Tokens;
use bulkhead_store::Store;
use bulkhead_store::metering::PastCall;
use chrono::{DateTime, Datelike, TimeDelta, Timelike, Utc};
use fastrand::Rng;

use super::cast::{NEAR_BUDGET, NOISY, TENANTS, Tenant};
use super::catalog::{EVERYDAY_MODEL, MESSAGES_MODEL, REASONING_MODEL, SCARCE_MODEL, STANDARD_MODEL};
use crate::state::State;

pub const HISTORY_DAYS: i64 = 90;
/// Progress is saved after each, so an interrupted opening carries on where it stopped.
const STRETCH: TimeDelta = TimeDelta::days(10);
/// Small calls are recorded only this far back: enough to fill the charts of queues.
const SMALL_CALLS_SPAN: TimeDelta = TimeDelta::hours(2);
/// Short enough that no minute lacks one of the noisy tenant's.
const SECONDS_BETWEEN_SMALL_CALLS: i64 = 4;

pub async fn fill(store: &Store, state: &mut State, now: DateTime<Utc>) -> Result<()> {
    let earliest = now - TimeDelta::days(HISTORY_DAYS);
    let mut from = state.history_through.map_or(earliest, |through| through.max(earliest));
    while from < now {
        let to = now.min(from + STRETCH);
        let mut random = Rng::with_seed(from.timestamp() as u64);
        let mut calls: Vec<_> =
            TENANTS.iter().flat_map(|tenant| jobs(tenant, from, to, &mut random)).collect();
        calls.retain(|call| !in_budget_story(call, [state.stories_at, Some(now)]));
        calls.extend(small_calls(from.max(now - SMALL_CALLS_SPAN), to, &mut random));
        store.record_history(&calls).await?;
        (from, state.history_through) = (to, Some(to));
        state.save()?;
    }
    Ok(())
}

/// In a month when the sandbox is opened, the story alone spends for its tenant, which therefore stays within its budget.
fn in_budget_story(call: &PastCall, openings: [Option<DateTime<Utc>>; 2]) -> bool {
    let month = |at| Period::month_of(local_day(at, NEAR_BUDGET.zone));
    call.tenant == NEAR_BUDGET.slug
        && openings.into_iter().flatten().any(|opened| month(opened) == month(call.at))
}

/// Evenly spread but for a little jitter, and denser in the tenant's working hours.
fn jobs(tenant: &Tenant, from: DateTime<Utc>, to: DateTime<Utc>, random: &mut Rng) -> Vec<PastCall> {
    let (mut calls, mut due) = (Vec::new(), random.f64());
    let mut hour = from;
    while hour < to {
        let length = (to - hour).min(TimeDelta::hours(1));
        let local = hour.with_timezone(&tenant.zone);
        let share_of_day = if (8..18).contains(&local.hour()) { 0.072 } else { 0.02 };
        let weekday = if local.weekday().number_from_monday() > 5 { 0.6 } else { 1.0 };
        due += f64::from(tenant.jobs_per_day) * share_of_day * weekday * length.as_seconds_f64() / 3600.0;
        while due >= 1.0 {
            due -= 1.0;
            calls.push(job(tenant, within(hour, hour + length, random), random));
        }
        hour += length;
    }
    calls
}

pub fn within(from: DateTime<Utc>, to: DateTime<Utc>, random: &mut Rng) -> DateTime<Utc> {
    from + TimeDelta::milliseconds(random.i64(0..(to - from).num_milliseconds().max(1)))
}

/// A call over long documents.
fn job(tenant: &Tenant, at: DateTime<Utc>, random: &mut Rng) -> PastCall {
    let model = match random.u8(..10) {
        0..=4 => STANDARD_MODEL,
        5..=6 => MESSAGES_MODEL,
        7..=8 => REASONING_MODEL,
        _ => EVERYDAY_MODEL,
    };
    job_on(model, tenant, at, random)
}

pub fn job_on(model: &str, tenant: &Tenant, at: DateTime<Utc>, random: &mut Rng) -> PastCall {
    let tokens = Tokens {
        input: if model == REASONING_MODEL {
            random.i64(40_000..80_000)
        } else {
            random.i64(100_000..180_000)
        },
        cached_input: random.i64(0..20_000),
        cache_write: if model == MESSAGES_MODEL { random.i64(0..8_000) } else { 0 },
        output: random.i64(2_000..4_000),
        reasoning: if model == REASONING_MODEL { random.i64(3_000..8_000) } else { 0 },
        ..Tokens::default()
    };
    PastCall {
        tenant: tenant.slug.into(),
        project: tenant.projects()[random.usize(..5) % tenant.projects().len()].into(),
        model: model.into(),
        at,
        tokens,
        queue_ms: random.u32(0..40),
        provider_ms: (tokens.output + tokens.reasoning) as u32 * 12,
    }
}

/// The kind of traffic that goes on live once the sandbox is open.
fn small_calls(from: DateTime<Utc>, to: DateTime<Utc>, random: &mut Rng) -> Vec<PastCall> {
    let call = |index: i64| {
        let neighbour = &TENANTS[random.usize(1..TENANTS.len())];
        let (tenant, model, queue_ms) = match index % 4 {
            0 => (NOISY, SCARCE_MODEL, random.u32(5_000..9_000)),
            1 => (neighbour, SCARCE_MODEL, random.u32(0..600)),
            _ => (neighbour, EVERYDAY_MODEL, random.u32(0..10)),
        };
        let tokens = Tokens { input: random.i64(20..200), output: random.i64(20..80), ..Tokens::default() };
        let at = from + TimeDelta::seconds(index * SECONDS_BETWEEN_SMALL_CALLS);
        PastCall {
            tenant: tenant.slug.into(),
            project: "default".into(),
            model: model.into(),
            at,
            tokens,
            queue_ms,
            provider_ms: random.u32(500..2_500),
        }
    };
    (0..(to - from).num_seconds() / SECONDS_BETWEEN_SMALL_CALLS).map(call).collect()
}
