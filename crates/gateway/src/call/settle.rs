//! Turns what a call used into its ledger event, never charging more than its budgets allow.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bulkhead_domain::Money;
use bulkhead_domain::period::local_day;
use bulkhead_domain::usage::{Attempt, EventKind, Outcome, Tokens};
use bulkhead_store::Route;
use bulkhead_store::metering::Event;
use bulkhead_store::policy::Price;
use uuid::Uuid;

use super::plan::Plan;
use super::{Call, milliseconds};
use crate::admission::Ticket;
use crate::protocol::answer::Meter;
use crate::protocol::request::Body;

/// How long a call that overran its hold waits for more budget.
const OVERRUN_WAIT: Duration = Duration::from_secs(1);

pub struct Settlement {
    pub ticket: Ticket,
    pub attempts: Vec<Attempt>,
    gateway: Uuid,
    /// The event as it stands until the call ends: lost, with the cost of its input and no charge.
    event: Arc<Event>,
    price: Arc<Price>,
    hold: Money,
}

impl Settlement {
    pub fn open(call: &Call<'_>, body: &Body<'_>, plan: &Plan, ticket: Ticket, gateway: Uuid) -> Self {
        let context = &call.context;
        let mut event = Event {
            tenant_id: context.tenant_id(),
            occurred_at: call.arrived_at,
            id: context.request_id(),
            day: local_day(call.arrived_at, context.time_zone()),
            kind: EventKind::Call,
            corrects: None,
            workspace_id: context.workspace_id(),
            project_id: context.project_id(),
            user_id: context.user_id(),
            key_id: context.key_id(),
            model: body.model.clone(),
            provider: plan.routes[0].provider.name.clone(),
            provider_key_id: plan.routes[0].own_key_id,
            price_id: plan.price.id,
            rate: String::new(),
            endpoint: body.endpoint,
            lane: call.request.lane,
            tokens: Tokens::default(),
            cost: Money::ZERO,
            charge: Money::ZERO,
            estimated: true,
            outcome: Outcome::Lost,
            queue_ms: milliseconds(call.queued),
            waited_for: None,
            provider_ms: 0,
            attempts: None,
            policy_version: context.policy_version(),
            run_id: call.request.run_id.clone(),
        };
        event.meter(
            &plan.price,
            Tokens { input: body.input_expected, ..Tokens::default() },
            body.service_tier.as_deref(),
        );
        event.charge = Money::ZERO;
        let event = Arc::new(event);
        ticket.insure(event.clone());
        Self { ticket, attempts: Vec::new(), gateway, event, price: plan.price.clone(), hold: plan.hold }
    }

    pub fn move_to(&mut self, route: &Route) {
        let event = Arc::make_mut(&mut self.event);
        (event.provider, event.provider_key_id) = (route.provider.name.clone(), route.own_key_id);
        self.ticket.insure(self.event.clone());
    }

    /// `true` once the event is committed. With no meter, nothing was used.
    pub async fn close(self, call: &Call<'_>, meter: Option<&Meter>, outcome: Outcome) -> bool {
        let (tokens, estimated) = meter.map(Meter::tokens).unwrap_or_default();
        self.ticket.leave_provider(tokens.total());
        let mut event = Event::clone(&self.event);
        event.meter(&self.price, tokens, meter.and_then(|meter| meter.service_tier.as_deref()));
        (event.estimated, event.outcome, event.queue_ms) = (estimated, outcome, milliseconds(call.queued));
        event.provider_ms =
            milliseconds(Instant::now().duration_since(call.arrived).saturating_sub(call.queued));
        if event.queue_ms > 0 {
            event.waited_for = self.ticket.waited_for().map(|(level, kind)| format!("{level}:{kind}"));
        }
        // We cut it short and told the client to try again, so the cost is ours.
        if outcome != Outcome::Ok && call.gateway.0.cut_off.is_cancelled() {
            event.charge = Money::ZERO;
        }
        if event.charge > self.hold {
            event.charge = self.hold + self.cover(event.charge - self.hold).await;
        }

        let answered_ms = self.attempts.last().map_or(0, |attempt| attempt.ms);
        event.attempts = Some(self.attempts)
            .filter(|attempts| attempts.len() > 1 || attempts.iter().any(|attempt| attempt.error.is_some()));
        let shared = &call.gateway.0;
        shared.traffic.call_ended(call.gateway.now(), &event, answered_ms);
        shared.ledger.record(event, self.gateway, self.ticket).await
    }

    /// How much of an overrun the budgets can take. The rest is our cost.
    async fn cover(&self, overrun: Money) -> Money {
        let free = self.ticket.hold_what_is_free(overrun);
        if free == overrun {
            return overrun;
        }
        // In a queue of its own, behind no call that has yet to start.
        let mut answer = self.ticket.ask("", self.ticket.budget_claims(overrun - free));
        let granted = match tokio::time::timeout(OVERRUN_WAIT, &mut answer).await {
            Ok(answer) => answer.is_ok_and(|answer| answer.is_ok()),
            Err(_) => !self.ticket.withdraw() && answer.try_recv().is_ok_and(|answer| answer.is_ok()),
        };
        if granted { overrun } else { free + self.ticket.hold_what_is_free(overrun - free) }
    }
}
