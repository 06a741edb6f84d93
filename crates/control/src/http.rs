//! What handlers take and return.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
pub use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use bulkhead_api::{ProblemCode, Right};
use bulkhead_store::Error;
use bulkhead_store::staff::{Grant, Staff};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub type Reply<T> = Result<Json<T>, Failure>;

/// An error on its way out. [`crate::envelope`] gives it its body.
#[derive(Clone)]
pub struct Failure {
    pub status: StatusCode,
    pub message: String,
}

impl Failure {
    pub fn code(&self) -> ProblemCode {
        match self.status {
            StatusCode::UNAUTHORIZED => ProblemCode::Unauthenticated,
            StatusCode::FORBIDDEN => ProblemCode::Forbidden,
            StatusCode::NOT_FOUND => ProblemCode::NotFound,
            StatusCode::CONFLICT => ProblemCode::Conflict,
            StatusCode::TOO_MANY_REQUESTS => ProblemCode::Throttled,
            StatusCode::SERVICE_UNAVAILABLE => ProblemCode::Unavailable,
            status if status.is_client_error() => ProblemCode::Invalid,
            _ => ProblemCode::Internal,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::Invalid(_) => StatusCode::BAD_REQUEST,
            Error::Unauthenticated(_) => StatusCode::UNAUTHORIZED,
            Error::Forbidden(_) => StatusCode::FORBIDDEN,
            Error::NotFound(_) => {
                return Self { status: StatusCode::NOT_FOUND, message: format!("{error}.") };
            }
            Error::Conflict(_) => StatusCode::CONFLICT,
            Error::Throttled(_) => StatusCode::TOO_MANY_REQUESTS,
            Error::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
            Error::Internal(_) | Error::Database(_) => {
                tracing::error!(%error, "a request failed");
                let message =
                    "Something went wrong on the server. Its log has the cause, under this request's id."
                        .into();
                return Self { status: StatusCode::INTERNAL_SERVER_ERROR, message };
            }
        };
        Self { status, message: error.to_string() }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}

/// Any member of staff.
pub struct Anyone(pub Staff);

impl<S: Sync> FromRequestParts<S> for Anyone {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let missing = || Error::Unauthenticated("Send a token, as in Authorization: Bearer TOKEN.".into());
        Ok(Self(parts.extensions.get::<Staff>().cloned().ok_or_else(missing)?))
    }
}

/// A member of staff with the permission `P`. It comes before a handler's other inputs, so that it is checked first.
pub struct Allowed<P>(pub Grant<P>);

impl<S: Sync, P: Right> FromRequestParts<S> for Allowed<P> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        Ok(Self(Anyone::from_request_parts(parts, state).await?.0.grant()?))
    }
}

/// Like axum's, but kind to scripts: it needs no content type, and takes no body for `{}`.
pub struct Json<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Json<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let body = Bytes::from_request(request, state).await;
        let body =
            body.map_err(|refusal| Failure { status: refusal.status(), message: refusal.body_text() })?;
        let parsed = axum::Json::from_bytes(if body.is_empty() { b"{}" } else { &body });
        let parsed = parsed.map_err(|refusal| {
            let text = refusal.body_text();
            Error::Invalid(format!(
                "The body is not valid: {}.",
                text.split_once(": ").map_or(&*text, |(_, cause)| cause)
            ))
        })?;
        Ok(Self(parsed.0))
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}
