//! A call's wait for its turn, during which its policy may change, its deadline pass or its client leave.

use std::time::{Duration, Instant};

use axum::http::StatusCode;
use bulkhead_domain::limits::{Level, LimitKind};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::Call;
use super::plan::Plan;
use super::run::Run;
use crate::Refusal;
use crate::admission::claims::{self, Claim};
use crate::admission::{Admitted, Applicant, Stopped, Ticket};
use crate::protocol::request::Body;

const QUEUE_DEFAULT: usize = 2_000;
/// An input expected to be longer than this is a long context.
const LONG_INPUT_TOKENS: i64 = 16_000;
/// Time passing can end a key or an increase without any change of policy.
const RECHECK_EVERY: Duration = Duration::from_millis(500);

pub fn is_long(body: &Body<'_>) -> bool {
    body.input_expected > LONG_INPUT_TOKENS
}

fn all_claims(plan: &Plan, body: &Body<'_>) -> Vec<Claim> {
    plan.claims.iter().copied().chain(claims::on_provider(&plan.routes[0].provider, is_long(body))).collect()
}

impl Call<'_> {
    fn queue_limit(&self) -> (Level, usize) {
        let limits = self.context.limit(LimitKind::Queue).into_iter();
        let limits = limits.filter_map(|(level, _, limit)| Some((level, limit.to_usize()?)));
        limits.min_by_key(|(_, limit)| *limit).unwrap_or((Level::Tenant, QUEUE_DEFAULT))
    }

    /// Waits until the call holds everything that `plan` needs. `plan` follows the policy meanwhile.
    pub(super) async fn admit(
        &mut self,
        body: &Body<'_>,
        plan: &mut Plan,
        run: Option<&Run<'_>>,
    ) -> Result<(Ticket, Admitted), Refusal> {
        let ticket = self.gateway.0.admission.open(Applicant {
            tenant: self.context.tenant_id(),
            identity: self.context.identity(),
            lane: self.request.lane,
            weight: self.context.weight(),
            is_long: is_long(body),
            hold: plan.hold,
            expected_tokens: body.input_expected,
            bytes: self.request.body.len(),
            queue_max: self.queue_limit().1,
        });
        let mut asked = all_claims(plan, body);
        let mut answer = ticket.ask(&plan.routes[0].provider.name, asked.clone());
        if let Ok(answer) = answer.try_recv() {
            return Ok((ticket, answer.map_err(|stopped| self.explain(stopped))?));
        }

        let (began, mut changes) = (Instant::now(), self.gateway.policy().changes());
        let time_left = run
            .and_then(Run::time_left)
            .map_or(self.request.wait_max, |left| left.min(self.request.wait_max));
        loop {
            let pause = time_left.saturating_sub(began.elapsed()).min(RECHECK_EVERY);
            let woken = tokio::select! {
                biased;
                refusal = self.abandoned() => Some(Err(refusal)),
                answer = &mut answer => Some(Ok(answer.unwrap_or(Err(Stopped::Unavailable)))),
                _ = tokio::time::timeout(pause, changes.changed()) => None,
            };
            self.queued = began.elapsed();
            let answered = woken.transpose()?;
            self.context = self.gateway.policy().recheck(&self.context)?;
            if let Some(answer) = answered {
                return Ok((ticket, answer.map_err(|stopped| self.explain(stopped))?));
            }
            if self.queued >= time_left {
                let run = run.filter(|_| time_left < self.request.wait_max);
                return Err(run.map_or_else(|| self.too_late(&ticket), |run| run.out_of_time(&self.context)));
            }
            let latest = self.plan(body)?;
            let claims = all_claims(&latest, body);
            if claims == asked {
                *plan = latest;
            } else if ticket.withdraw() {
                answer = ticket.ask(&latest.routes[0].provider.name, claims.clone());
                (*plan, asked) = (latest, claims);
            }
        }
    }

    /// Waits for a slot at a fallback provider, under the holds that the call has already.
    pub(super) async fn admit_at(
        &mut self,
        ticket: &Ticket,
        provider: &str,
        slots: Vec<Claim>,
    ) -> Result<(), Refusal> {
        let (began, time_left) = (Instant::now(), self.request.wait_max.saturating_sub(self.queued));
        let answer = tokio::select! {
            biased;
            answer = tokio::time::timeout(time_left, ticket.ask(provider, slots)) => Ok(answer),
            refusal = self.abandoned() => Err(refusal),
        };
        self.queued += began.elapsed();
        ticket.withdraw();
        let answer = answer?.map_err(|_| self.too_late(ticket))?;
        answer.unwrap_or(Err(Stopped::Unavailable)).map_err(|stopped| self.explain(stopped))?;
        self.gateway.policy().recheck(&self.context)?;
        Ok(())
    }

    fn too_late(&self, ticket: &Ticket) -> Refusal {
        let cause = match ticket.waited_for() {
            None | Some((Level::Provider | Level::Platform, _)) => "the service is at capacity".to_owned(),
            Some((level, kind)) => format!(
                "other calls held the {} limit of {level} \"{}\"",
                kind.label(),
                self.context.name_at(level)
            ),
        };
        let message = format!(
            "The call could not start within its deadline of {} ms, because {cause}.",
            self.request.wait_max.as_millis()
        );
        Refusal::new(StatusCode::TOO_MANY_REQUESTS, "queue_timeout", message)
    }

    fn explain(&self, stopped: Stopped) -> Refusal {
        let now = self.arrived_at + self.arrived.elapsed();
        let breach = match stopped {
            Stopped::Spent(shortfall) => shortfall.describe(&self.context, now),
            Stopped::QueueFull { waiting } => {
                let (level, limit) = self.queue_limit();
                claims::breach(
                    &self.context,
                    level,
                    LimitKind::Queue,
                    [limit.into(), waiting.into(), Decimal::ZERO, Decimal::ONE],
                )
            }
            Stopped::Crowded => {
                return Refusal::new(
                    StatusCode::TOO_MANY_REQUESTS,
                    "queue_full",
                    "The queue has no room for a request of this size.",
                );
            }
            Stopped::Unavailable => {
                return Refusal::unavailable(
                    "The gateway cannot record usage at the moment. Try again shortly.",
                );
            }
        };
        Refusal::breach(breach, self.context.currency(), now)
    }
}
