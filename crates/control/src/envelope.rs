//! What happens around every handler: a request id, authentication, one shape for errors, and refusals put on record.

use std::sync::Arc;

use axum::RequestExt;
use axum::extract::{MatchedPath, RawPathParams, Request, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use bulkhead_api::Problem;
use bulkhead_api::audit::AuditTopic;
use bulkhead_store::Store;
use bulkhead_store::audit::Refusal;
use bulkhead_store::staff::Staff;
use tracing::Instrument;
use utoipa::openapi::OpenApi;
use utoipa::openapi::path::Operation;
use uuid::Uuid;

use crate::http::{Failure, Json};

const REJECTION_BYTES_MAX: usize = 64 * 1024;

pub struct Envelope {
    pub store: Store,
    pub document: OpenApi,
}

#[derive(Clone, Copy)]
pub struct RequestId(pub Uuid);

pub async fn wrap(State(envelope): State<Arc<Envelope>>, request: Request, next: Next) -> Response {
    let request_id = Uuid::now_v7();
    let answer =
        envelope.answer(request, next, request_id).instrument(tracing::error_span!("request", %request_id));
    let mut response = answer.await.unwrap_or_else(|failure| {
        let problem = Problem { code: failure.code(), message: failure.message, request_id };
        (failure.status, Json(problem)).into_response()
    });
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    ([(CACHE_CONTROL.as_str(), "no-store"), ("x-request-id", &request_id.to_string())], response)
        .into_response()
}

impl Envelope {
    async fn answer(&self, mut request: Request, next: Next, request_id: Uuid) -> Result<Response, Failure> {
        let operation = self.operation(&request);
        let is_open = operation.is_none_or(|operation| operation.security.is_some());
        let token = bearer_token(&request).filter(|_| !is_open);
        let staff = match token {
            Some(token) => Some(self.store.authenticate_staff(&token, request_id).await?),
            None => None,
        };
        let parameters = request.extract_parts::<RawPathParams>().await.ok();
        let is_read = request.method().is_safe();
        request.extensions_mut().insert(RequestId(request_id));
        if let Some(staff) = &staff {
            request.extensions_mut().insert(staff.clone());
        }

        let response = next.run(request).await;
        if response.status().is_success() {
            return Ok(response);
        }
        let failure = failure_of(response).await;
        if let (Some(staff), Some(operation)) = (staff, operation) {
            self.record_refusal(&staff, operation, is_read, parameters, &failure).await?;
        }
        Err(failure)
    }

    fn operation(&self, request: &Request) -> Option<&Operation> {
        let item = self.document.paths.paths.get(request.extensions().get::<MatchedPath>()?.as_str())?;
        match *request.method() {
            Method::GET | Method::HEAD => item.get.as_ref(),
            Method::POST => item.post.as_ref(),
            Method::PUT => item.put.as_ref(),
            Method::DELETE => item.delete.as_ref(),
            _ => None,
        }
    }

    /// The route's tag is the entry's topic, and its summary says what was tried.
    async fn record_refusal(
        &self,
        staff: &Staff,
        operation: &Operation,
        is_read: bool,
        parameters: Option<RawPathParams>,
        failure: &Failure,
    ) -> Result<(), Failure> {
        let topic =
            operation.tags.iter().flatten().find_map(|tag| tag.parse().ok()).unwrap_or(AuditTopic::Report);
        // A mistyped report is not worth keeping for ever; a failed reach for content is.
        let matters = topic == AuditTopic::BreakGlass || (!is_read && topic != AuditTopic::Report);
        if !(failure.status == StatusCode::FORBIDDEN || (matters && failure.status.is_client_error())) {
            return Ok(());
        }
        let parameter =
            |name| parameters.iter().flatten().find(|(key, _)| *key == name).map(|(_, value)| value);
        let mut attempt = operation.summary.clone().unwrap_or_default();
        if let Some(first) = attempt.get_mut(..1) {
            first.make_ascii_lowercase();
        }
        // Other errors can quote what was sent, which may be a secret pasted into the wrong place.
        let why = match failure.status {
            StatusCode::FORBIDDEN | StatusCode::CONFLICT | StatusCode::TOO_MANY_REQUESTS => &failure.message,
            StatusCode::NOT_FOUND => "It was not found.",
            _ => "The request was not valid.",
        };
        let refusal = Refusal {
            topic,
            action: operation.operation_id.as_deref().unwrap_or_default(),
            attempt: &attempt,
            why,
            tenant_slug: parameter("slug"),
            object_id: parameter("id").and_then(|id| id.parse().ok()),
        };
        Ok(self.store.record_refusal(staff, refusal).await?)
    }
}

fn bearer_token(request: &Request) -> Option<String> {
    let (scheme, token) = request.headers().get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim().to_owned())
}

/// A handler's own failure, or one made from axum's plain-text refusal of a path, query or method.
async fn failure_of(mut response: Response) -> Failure {
    if let Some(failure) = response.extensions_mut().remove() {
        return failure;
    }
    let status = response.status();
    let text = axum::body::to_bytes(response.into_body(), REJECTION_BYTES_MAX).await.unwrap_or_default();
    let message = match String::from_utf8_lossy(&text) {
        text if text.is_empty() => "There is no such route. GET /api/openapi.json lists them.".into(),
        text => text.into_owned(),
    };
    Failure { status, message }
}
