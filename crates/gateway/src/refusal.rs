//! Why a request got no answer, in each protocol's own shape.

use std::time::Duration;

use axum::Json;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use bulkhead_domain::limits::{Level, LimitKind};
use bulkhead_domain::usage::{Lane, LimitBreach};
use bulkhead_store::metering::RefusalRecord;
use bulkhead_store::{Error, Identity};
use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::admission::RateStatus;
use crate::protocol::Protocol;

const QUOTE_CHARS_MAX: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    Never,
    Soon,
    After(Duration),
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub status: StatusCode,
    pub code: &'static str,
    /// Staff can read it, so it never holds text from the request or the provider.
    pub message: String,
    pub retry: Retry,
    detail: Box<Detail>,
}

#[derive(Clone, Debug, Default)]
struct Detail {
    /// Added to the message for the caller alone.
    quote: Option<String>,
    param: Option<String>,
    provider_code: Option<String>,
    breach: Option<LimitBreach>,
    is_on_record: bool,
}

impl Refusal {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        let passes = status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
        Self {
            status,
            code,
            message: message.into(),
            retry: if passes { Retry::Soon } else { Retry::Never },
            detail: Box::default(),
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_request", message)
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "request_too_large", message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, "permission_denied", message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "service_unavailable", message)
    }

    /// A limit has no room. The platform's figures are other tenants' business, so only staff see them.
    pub fn breach(breach: LimitBreach, currency: &str, now: DateTime<Utc>) -> Self {
        let LimitBreach { level, owner, kind, limit, used, held, needed, resets_at } = &breach;
        let unit = if kind.is_budget() { format!(" {currency}") } else { String::new() };
        let mut message = match (level, kind) {
            (
                Level::Platform,
                LimitKind::TokensPerRequest | LimitKind::RunSteps | LimitKind::RunSeconds | LimitKind::Queue,
            ) => {
                format!("The service allows {limit} {}.", kind.label())
            }
            (Level::Platform, _) => {
                format!("The service as a whole has reached its limit on {}.", kind.label())
            }
            _ => format!(
                "The {} limit of {level} \"{owner}\" is {limit}{unit}: {used} used, {held} held, and this call needs up to {needed}.",
                kind.label()
            ),
        };
        if let Some(at) = resets_at {
            message += &format!(" It resets at {}.", at.to_rfc3339_opts(SecondsFormat::Secs, true));
        }
        if *level != Level::Platform
            && (kind.is_budget() || matches!(kind, LimitKind::Tpm | LimitKind::TokensPerRequest))
        {
            message += " A call with a lower output cap needs less.";
        }
        let (status, code, retry) = match (kind, resets_at) {
            (kind, _) if kind.is_budget() => {
                (StatusCode::TOO_MANY_REQUESTS, "insufficient_quota", Retry::Never)
            }
            (LimitKind::TokensPerRequest, _) => (StatusCode::BAD_REQUEST, "too_many_tokens", Retry::Never),
            (LimitKind::RunSteps | LimitKind::RunSeconds, _) => {
                (StatusCode::TOO_MANY_REQUESTS, "run_limit_exceeded", Retry::Never)
            }
            (LimitKind::Queue, _) => {
                (StatusCode::TOO_MANY_REQUESTS, "queue_full", Retry::After(Duration::from_secs(1)))
            }
            (_, at) => {
                let wait = at.map(|at| Retry::After((at - now).to_std().unwrap_or_default()));
                (StatusCode::TOO_MANY_REQUESTS, "rate_limit_exceeded", wait.unwrap_or(Retry::Never))
            }
        };
        let mut refusal = Self { retry, ..Self::new(status, code, message) };
        refusal.detail.breach = Some(breach);
        refusal
    }

    /// Adds text from the request, which only the caller will see.
    pub fn quoting(mut self, text: &str) -> Self {
        self.detail.quote = Some(text.chars().take(QUOTE_CHARS_MAX).collect());
        self
    }

    pub fn about(mut self, param: &str) -> Self {
        self.detail.param = Some(param.chars().take(QUOTE_CHARS_MAX).collect());
        self
    }

    /// Passes on the provider's own account of what is wrong with the request.
    pub fn with_providers_reason(
        mut self,
        message: String,
        code: Option<String>,
        param: Option<String>,
    ) -> Self {
        (self.detail.quote, self.detail.provider_code, self.detail.param) = (Some(message), code, param);
        self
    }

    /// Marks that the ledger or the traffic log has this request already.
    pub fn on_record(mut self) -> Self {
        self.detail.is_on_record = true;
        self
    }

    pub fn record(
        &self,
        id: Uuid,
        at: DateTime<Utc>,
        holder: Option<(Uuid, Identity)>,
    ) -> Option<RefusalRecord> {
        (!self.detail.is_on_record).then(|| RefusalRecord {
            id,
            tenant_id: holder.map(|(tenant, _)| tenant),
            occurred_at: at,
            project_id: holder.map(|(_, identity)| identity.project_id),
            user_id: holder.and_then(|(_, identity)| identity.user_id),
            key_id: holder.and_then(|(_, identity)| identity.key_id),
            model: None,
            endpoint: None,
            lane: Lane::Interactive,
            status: self.status.as_u16(),
            code: self.code,
            message: self.message.clone(),
            breach: self.detail.breach.clone(),
            queue_ms: 0,
            policy_version: None,
        })
    }

    fn own_breach(&self) -> Option<&LimitBreach> {
        self.detail.breach.as_ref().filter(|breach| breach.level != Level::Platform)
    }

    pub fn body(&self, protocol: Protocol, request_id: Uuid) -> Value {
        let Detail { quote, param, provider_code, .. } = &*self.detail;
        let message = quote
            .as_ref()
            .map_or_else(|| self.message.clone(), |quote| format!("{} ({quote})", self.message));
        let kind = match (self.status.as_u16(), protocol) {
            (429, Protocol::OpenAi) if self.code == "insufficient_quota" => self.code,
            (429, _) => "rate_limit_error",
            (401, _) => "authentication_error",
            (403, _) => "permission_error",
            (404, Protocol::Anthropic) => "not_found_error",
            (413, Protocol::Anthropic) => "request_too_large",
            (504, Protocol::Anthropic) => "timeout_error",
            (500.., Protocol::Anthropic) => "api_error",
            (500.., Protocol::OpenAi) => "server_error",
            _ => "invalid_request_error",
        };
        let mut error = json!({"type": kind, "message": message, "code": provider_code.as_deref().unwrap_or(self.code), "param": param});
        if let Some(breach) = self.own_breach() {
            error["limit"] = json!(breach);
        }
        match protocol {
            Protocol::OpenAi => {
                error["request_id"] = json!(request_id);
                json!({"error": error})
            }
            Protocol::Anthropic => json!({"type": "error", "error": error, "request_id": request_id}),
        }
    }

    pub fn render(&self, protocol: Protocol, request_id: Uuid) -> Response {
        let mut response = (self.status, Json(self.body(protocol, request_id))).into_response();
        let headers = response.headers_mut();
        headers.insert(
            "x-should-retry",
            HeaderValue::from_static(if self.retry == Retry::Never { "false" } else { "true" }),
        );
        if let Retry::After(wait) = self.retry {
            let wait_ms = wait.as_millis() as u64 + 1;
            headers.insert("retry-after-ms", wait_ms.into());
            headers.insert("retry-after", wait_ms.div_ceil(1000).into());
            if let Some(breach) = self.own_breach().filter(|breach| breach.kind.is_rate()) {
                let [limit, used] =
                    [&breach.limit, &breach.used].map(|figure| figure.parse().unwrap_or_default());
                let status = RateStatus { limit, remaining: (limit - used).max(0.into()), reset_ms: wait_ms };
                protocol.describe_rate(headers, breach.kind, status);
            }
        }
        response
    }
}

/// Only the outermost layer knows the protocol and the request id, so it renders what travels here as an extension.
impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let (status, code) = match &error {
            Error::Invalid(_) => (StatusCode::BAD_REQUEST, "invalid_request"),
            Error::Unauthenticated(_) => (StatusCode::UNAUTHORIZED, "invalid_api_key"),
            Error::Forbidden(_) => (StatusCode::FORBIDDEN, "permission_denied"),
            Error::NotFound(_) => (StatusCode::NOT_FOUND, "not_found"),
            Error::Conflict(_) => (StatusCode::CONFLICT, "conflict"),
            Error::Throttled(_) => (StatusCode::TOO_MANY_REQUESTS, "rate_limit_exceeded"),
            Error::Unavailable(_) => (StatusCode::SERVICE_UNAVAILABLE, "service_unavailable"),
            Error::Internal(_) | Error::Database(_) => {
                tracing::error!(%error, "request failed");
                return Self::new(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "internal_error",
                    "The gateway failed to handle the request.",
                );
            }
        };
        Self::new(status, code, error.to_string())
    }
}
