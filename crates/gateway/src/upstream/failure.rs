//! Why a try at a provider failed, what may be done about it, and what the caller is told.

use std::time::Duration;

use axum::http::{Response, StatusCode};
use bulkhead_store::Route;
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use serde_json::Value;

use crate::Refusal;
use crate::refusal::Retry;

const ERROR_BYTES_MAX: usize = 64 << 10;
const MESSAGE_CHARS_MAX: usize = 1_000;
/// A provider that asks for a longer pause gets it from the client, which holds no slot meanwhile.
const PAUSE_MAX: Duration = Duration::from_secs(2);

pub struct Failure {
    pub status: Option<u16>,
    /// In our words: it goes in the ledger.
    pub cause: &'static str,
    kind: Kind,
}

enum Kind {
    /// The provider did no work, and may well take the next try.
    Passing {
        pause: Option<Duration>,
    },
    /// Another try here would fail too, or be billed twice.
    Lasting,
    Timeout,
    /// No provider would take this request.
    Rejected(Refusal),
}

impl Failure {
    pub fn unanswered(cause: &'static str) -> Self {
        Self { status: None, cause, kind: Kind::Passing { pause: None } }
    }

    pub fn broken(cause: &'static str) -> Self {
        Self { status: Some(200), cause, kind: Kind::Lasting }
    }

    pub fn timeout() -> Self {
        Self { status: None, cause: "it stayed silent for too long", kind: Kind::Timeout }
    }

    pub async fn of_response(response: Response<Incoming>, route: &Route) -> Self {
        let status = response.status().as_u16();
        let pause =
            response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse::<u16>().ok());
        let passing = Kind::Passing { pause: pause.map(|seconds| Duration::from_secs(seconds.into())) };
        let (cause, kind) = match status {
            400 | 413 | 422 => rejection(response.into_body(), route).await,
            401 | 403 if route.own_key_id.is_some() => (
                "it rejected the tenant's own key",
                Kind::Rejected(Refusal::forbidden("The provider rejected your organisation's own key.")),
            ),
            401 | 403 => ("it rejected our key", Kind::Lasting),
            404 => ("it does not know the model or the endpoint", Kind::Lasting),
            300..400 => ("it answered with a redirect", Kind::Lasting),
            429 | 529 => ("it is over capacity", passing),
            408 | 409 | 500.. => ("it had an error", passing),
            _ => ("it gave an unexpected status", Kind::Lasting),
        };
        Self { status: Some(status), cause, kind }
    }

    pub fn is_callers_fault(&self) -> bool {
        matches!(self.kind, Kind::Rejected(_))
    }

    /// How long to wait before trying the same provider again, if that is worth doing.
    pub fn retry_after(&self, backoff: Duration) -> Option<Duration> {
        let Kind::Passing { pause } = self.kind else { return None };
        Some(pause.unwrap_or_default().max(backoff)).filter(|pause| *pause <= PAUSE_MAX)
    }

    pub fn refusal(self) -> Refusal {
        let message = format!("The model's provider failed: {}.", self.cause);
        match self.kind {
            Kind::Rejected(refusal) => refusal,
            Kind::Timeout => Refusal::new(StatusCode::GATEWAY_TIMEOUT, "provider_timeout", message),
            Kind::Passing { pause } if matches!(self.status, Some(429 | 529)) => {
                let mut refusal = Refusal::new(StatusCode::TOO_MANY_REQUESTS, "provider_busy", message);
                // Anthropic's SDK sleeps for however long it is told.
                refusal.retry =
                    pause.map_or(Retry::Soon, |pause| Retry::After(pause.min(Duration::from_secs(60))));
                refusal
            }
            _ => Refusal::new(StatusCode::BAD_GATEWAY, "provider_error", message),
        }
    }
}

/// The provider's own explanation helps the developer, once any echo of our key is out of it.
async fn rejection(body: Incoming, route: &Route) -> (&'static str, Kind) {
    let rejected = |refusal| ("it rejected the request", Kind::Rejected(refusal));
    let refusal = Refusal::invalid("The model's provider rejected the request.");
    let Ok(body) = Limited::new(body, ERROR_BYTES_MAX).collect().await else { return rejected(refusal) };
    let body: Value = serde_json::from_slice(&body.to_bytes()).unwrap_or_default();
    let error = body.get("error").unwrap_or(&body);
    let text = |value: &Value| {
        let text = value.as_str()?;
        let key = route.api_key.as_ref().map(|key| key.expose()).filter(|key| !key.is_empty());
        Some(
            key.map_or_else(|| text.to_owned(), |key| text.replace(key, "[secret]"))
                .chars()
                .take(MESSAGE_CHARS_MAX)
                .collect::<String>(),
        )
    };
    let Some(message) = text(&error["message"]).or_else(|| text(error)) else { return rejected(refusal) };
    // Anthropic reports our account's own spend limit as a 400, with no code to tell it by.
    if route.own_key_id.is_none()
        && ["API usage limits", "credit balance"].iter().any(|sign| message.contains(sign))
    {
        return ("our account there has reached its limit", Kind::Lasting);
    }
    rejected(refusal.with_providers_reason(message, text(&error["code"]), text(&error["param"])))
}
