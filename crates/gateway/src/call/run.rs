//! Holds a call to the steps, deadline and tools of its agent run.

use std::time::Duration;

use bulkhead_domain::catalog::allows;
use bulkhead_domain::limits::{Level, LimitKind};
use bulkhead_store::TenantContext;
use bulkhead_store::metering::{RunLimits, RunState};
use chrono::Utc;
use rust_decimal::prelude::ToPrimitive;

use super::plan::check_tools;
use super::request::Request;
use crate::admission::claims;
use crate::protocol::request::Body;
use crate::{Gateway, Refusal, within_silence};

pub struct Run<'a> {
    id: &'a str,
    state: RunState,
}

fn tightest(context: &TenantContext, kind: LimitKind) -> Option<(Level, i64)> {
    context
        .limit(kind)
        .into_iter()
        .filter_map(|(level, _, limit)| Some((level, limit.to_i64()?)))
        .min_by_key(|(_, limit)| *limit)
}

impl<'a> Run<'a> {
    pub async fn join(
        gateway: &Gateway,
        context: &TenantContext,
        request: &'a Request,
        body: &Body<'_>,
    ) -> Result<Option<Self>, Refusal> {
        let Some(id) = request.run_id.as_deref() else { return Ok(None) };
        let of_plan = &context.entitlements().tools;
        let asked = request
            .run_tools
            .as_ref()
            .map(|tools| tools.iter().filter(|tool| allows(of_plan, *tool)).cloned().collect::<Vec<_>>());
        let [steps, seconds] = [LimitKind::RunSteps, LimitKind::RunSeconds]
            .map(|kind| tightest(context, kind).map(|(_, limit)| limit));
        let limits = RunLimits { steps, seconds, tools: asked.as_deref().or(of_plan.as_deref()) };
        let state = within_silence(gateway.store().join_run(context, id, limits)).await?;
        let run = Self {
            id,
            state: state
                .ok_or_else(|| Refusal::forbidden("This run belongs to another workspace or user."))?,
        };

        check_tools(&run.state.tools, body, "This run does not allow this tool.")?;
        if run.time_left() == Some(Duration::ZERO) {
            return Err(run.out_of_time(context));
        }
        if run.state.steps_max.is_some_and(|most| i64::from(run.state.steps) >= most) {
            return Err(run.out_of_steps(context));
        }
        Ok(Some(run))
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.state.deadline.map(|deadline| (deadline - Utc::now()).to_std().unwrap_or_default())
    }

    /// Taken only once the call is admitted, so that a refused call costs the run nothing.
    pub async fn take_step(&self, gateway: &Gateway, context: &TenantContext) -> Result<(), Refusal> {
        if within_silence(gateway.store().take_step(context, self.id)).await? {
            Ok(())
        } else {
            Err(self.out_of_steps(context))
        }
    }

    pub fn out_of_time(&self, context: &TenantContext) -> Refusal {
        let RunState { started_at, deadline, .. } = self.state;
        let [limit, used] =
            [deadline.unwrap_or(started_at), Utc::now()].map(|at| (at - started_at).num_seconds());
        exceeded(context, LimitKind::RunSeconds, limit, used)
    }

    fn out_of_steps(&self, context: &TenantContext) -> Refusal {
        let limit = self.state.steps_max.unwrap_or(self.state.steps.into());
        exceeded(context, LimitKind::RunSteps, limit, limit.max(self.state.steps.into()))
    }
}

fn exceeded(context: &TenantContext, kind: LimitKind, limit: i64, used: i64) -> Refusal {
    let level = tightest(context, kind).map_or(Level::Tenant, |(level, _)| level);
    Refusal::breach(
        claims::breach(context, level, kind, [limit, used, 0, 1].map(Into::into)),
        context.currency(),
        Utc::now(),
    )
}
