//! OpenAI's and Anthropic's wire formats: what may pass, and what was used.

pub mod answer;
mod inspect;
mod object;
mod outbound;
pub mod request;
pub mod sse;
mod usage;

use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue};
use bulkhead_domain::catalog::{Feature, ProviderKind};
use bulkhead_domain::limits::LimitKind;
use bulkhead_domain::usage::Endpoint;
use chrono::{SecondsFormat, TimeDelta, Utc};

use crate::admission::RateStatus;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    OpenAi,
    Anthropic,
}

/// Under `/v1`, here and at providers.
pub fn path(endpoint: Endpoint) -> &'static str {
    match endpoint {
        Endpoint::Chat => "chat/completions",
        Endpoint::Responses => "responses",
        Endpoint::Embeddings => "embeddings",
        Endpoint::Messages => "messages",
    }
}

pub fn feature(endpoint: Endpoint) -> Feature {
    match endpoint {
        Endpoint::Chat => Feature::Chat,
        Endpoint::Responses => Feature::Responses,
        Endpoint::Embeddings => Feature::Embeddings,
        Endpoint::Messages => Feature::Messages,
    }
}

impl From<Endpoint> for Protocol {
    fn from(endpoint: Endpoint) -> Self {
        if endpoint == Endpoint::Messages { Self::Anthropic } else { Self::OpenAi }
    }
}

impl From<ProviderKind> for Protocol {
    fn from(kind: ProviderKind) -> Self {
        if kind == ProviderKind::Anthropic { Self::Anthropic } else { Self::OpenAi }
    }
}

impl Protocol {
    pub fn of(request: &Request) -> Self {
        let is_anthropic = request.uri().path().contains("/v1/messages")
            || request.headers().contains_key("anthropic-version");
        if is_anthropic { Self::Anthropic } else { Self::OpenAi }
    }

    /// Adds the rate-limit headers for requests or tokens per minute.
    pub fn describe_rate(self, headers: &mut HeaderMap, kind: LimitKind, status: RateStatus) {
        let names = match (self, kind) {
            (Self::OpenAi, LimitKind::Rpm) => {
                ["x-ratelimit-limit-requests", "x-ratelimit-remaining-requests", "x-ratelimit-reset-requests"]
            }
            (Self::OpenAi, _) => {
                ["x-ratelimit-limit-tokens", "x-ratelimit-remaining-tokens", "x-ratelimit-reset-tokens"]
            }
            (Self::Anthropic, LimitKind::Rpm) => [
                "anthropic-ratelimit-requests-limit",
                "anthropic-ratelimit-requests-remaining",
                "anthropic-ratelimit-requests-reset",
            ],
            (Self::Anthropic, _) => [
                "anthropic-ratelimit-tokens-limit",
                "anthropic-ratelimit-tokens-remaining",
                "anthropic-ratelimit-tokens-reset",
            ],
        };
        let seconds = status.reset_ms.div_ceil(1000);
        let reset = match self {
            Self::OpenAi => format!("{seconds}s"),
            Self::Anthropic => {
                (Utc::now() + TimeDelta::seconds(seconds as i64)).to_rfc3339_opts(SecondsFormat::Secs, true)
            }
        };
        for (name, value) in names.into_iter().zip([
            status.limit.trunc().to_string(),
            status.remaining.trunc().to_string(),
            reset,
        ]) {
            if let Ok(value) = HeaderValue::try_from(value) {
                headers.insert(name, value);
            }
        }
    }
}
