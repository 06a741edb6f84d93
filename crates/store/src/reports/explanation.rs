//! Says what became of a request, in words that support can send to the customer.
//!
//! It uses only the request's own facts, and gives no figures for a limit that tenants share.

use bulkhead_api::requests::{RequestDetail, RequestOutcome, RequestRefusal};
use bulkhead_domain::Money;
use bulkhead_domain::limits::{Level, LimitKind};
use bulkhead_domain::usage::LimitBreach;
use chrono::{DateTime, Utc};
use chrono_tz::Tz;

use crate::wording::counted;

const WAIT_WORTH_TELLING_MS: u32 = 100;
const SHARED_CAPACITY: &str = "the platform's shared capacity";

/// From the ledger's "level:kind".
pub(super) fn wait_cause(waited_for: &str) -> Option<String> {
    let (level, kind) = waited_for.split_once(':')?;
    let label = kind.parse::<LimitKind>().ok()?.label();
    Some(match level.parse().ok()? {
        Level::Platform | Level::Provider => SHARED_CAPACITY.to_owned(),
        Level::Tenant => format!("the account's limit ({label})"),
        level @ (Level::Project | Level::User) => format!("the {level}'s limit ({label})"),
    })
}

pub(super) fn explain(request: &RequestDetail, zone: Tz, currency: &str) -> String {
    let summary = &request.summary;
    let target = summary.model.as_ref().map(|model| format!(" to {model}")).unwrap_or_default();
    let fate = match summary.outcome {
        RequestOutcome::Ok => "was answered in full",
        RequestOutcome::Interrupted => "was cut short, because the connection closed before the answer ended",
        RequestOutcome::Failed => "failed, because the model gave no answer",
        RequestOutcome::Lost => "was lost, because one of our servers stopped while it was running",
        RequestOutcome::Refused => "was refused before it reached a model",
    };
    let mut sentences = vec![format!(
        "Request {}{target}, received on {}, {fate}.",
        summary.id,
        moment(summary.occurred_at, zone)
    )];
    sentences.extend(request.refusal.as_ref().map(|refusal| refusal_cause(refusal, zone, currency)));
    if summary.queue_ms >= WAIT_WORTH_TELLING_MS {
        let cause =
            request.waited_for.as_ref().map(|cause| format!(" for room within {cause}")).unwrap_or_default();
        sentences.push(format!("It waited {}{cause}.", span(summary.queue_ms)));
    }
    if request.attempts.len() > 1 {
        sentences.push(format!(
            "We made {} to reach the model.",
            counted(request.attempts.len() as i64, "attempt")
        ));
    }
    if matches!(summary.outcome, RequestOutcome::Ok | RequestOutcome::Interrupted) {
        sentences.push(format!("The model took {}.", span(summary.provider_ms)));
    }
    let charged: Money = request.events.iter().map(|event| event.charged).sum();
    sentences.push(if charged == Money::ZERO {
        "Nothing was charged.".to_owned()
    } else {
        let estimated = if request.events.iter().any(|event| event.estimated) { "an estimated " } else { "" };
        format!("{charged} {currency} was charged for {estimated}{}.", counted(summary.tokens, "token"))
    });
    sentences.join(" ")
}

fn refusal_cause(refusal: &RequestRefusal, zone: Tz, currency: &str) -> String {
    let Some(LimitBreach { level, owner, kind, limit, used, held, needed, resets_at }) = &refusal.breach
    else {
        return refusal.message.clone();
    };
    let owner = match level {
        Level::Platform | Level::Provider => return format!("There was no room within {SHARED_CAPACITY}."),
        Level::Tenant => "Your account".to_owned(),
        Level::Project | Level::User => format!("The {level} {owner}"),
    };
    let label = kind.label();
    let allowance = if kind.is_budget() {
        format!("a {label} of {limit} {currency}")
    } else {
        format!("a limit of {limit} {label}")
    };
    let reset = resets_at.map(|at| format!(" The limit resets on {}.", moment(at, zone))).unwrap_or_default();
    format!(
        "{owner} has {allowance}. Of that, {used} was used and {held} held for running calls; this request needed up to {needed}.{reset}"
    )
}

fn moment(at: DateTime<Utc>, zone: Tz) -> String {
    format!("{} ({zone})", at.with_timezone(&zone).format("%-d %B %Y at %H:%M:%S"))
}

fn span(ms: u32) -> String {
    if ms < 1000 { format!("{ms} ms") } else { format!("{:.1} s", f64::from(ms) / 1000.0) }
}
