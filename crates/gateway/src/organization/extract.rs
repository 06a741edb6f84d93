//! What the handlers take. Bad input is refused in the gateway's own error shape.

use std::time::Duration;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use bulkhead_store::staff::{Delegated, TenantAccess};
use bulkhead_store::{Error, Store, TenantContext};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::de::DeserializeOwned;

use crate::{Gateway, Refusal};

const BODY_BYTES_MAX: usize = 64 << 10;
/// Short, since the caller's right to act was checked before the body.
const BODY_TIMEOUT: Duration = Duration::from_secs(5);

/// The caller whom [`super::administer`] let in.
pub struct Admin {
    pub store: Store,
    pub context: TenantContext,
}

impl Admin {
    pub fn access<P: Delegated>(&self) -> Result<TenantAccess<P>, Error> {
        TenantAccess::of_administrator(&self.context)
    }
}

impl FromRequestParts<Gateway> for Admin {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self, Refusal> {
        let context = parts.extensions.remove();
        let context = context.ok_or_else(|| Error::Internal("a route lacks the administer layer".into()))?;
        Ok(Self { store: gateway.store().clone(), context })
    }
}

pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<Gateway> for Path<T> {
    type Rejection = Refusal;

    /// An id that is not one of ours is an object that does not exist.
    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self, Refusal> {
        let path = axum::extract::Path::from_request_parts(parts, gateway).await;
        Ok(Self(path.map_err(|_| Error::NotFound("The object".into()))?.0))
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<Gateway> for Query<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &Gateway) -> Result<Self, Refusal> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        Ok(Self(
            query.map_err(|why| Refusal::invalid("The query is not valid.").quoting(&why.body_text()))?.0,
        ))
    }
}

/// A JSON body. It needs no content type, and none at all stands for `{}`.
pub struct Input<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Gateway> for Input<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &Gateway) -> Result<Self, Refusal> {
        let body = Limited::new(request.into_body(), BODY_BYTES_MAX).collect();
        let body = match tokio::time::timeout(BODY_TIMEOUT, body).await {
            Ok(Ok(body)) => body.to_bytes(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => {
                return Err(Refusal::too_large(format!("The body exceeds {} KiB.", BODY_BYTES_MAX >> 10)));
            }
            _ => {
                let seconds = BODY_TIMEOUT.as_secs();
                return Err(Refusal::invalid(format!(
                    "The body was cut off, or took over {seconds} seconds."
                )));
            }
        };
        let parsed = serde_json::from_slice(if body.is_empty() { b"{}" } else { &body });
        parsed.map(Self).map_err(|why| Refusal::invalid("The body is not valid.").quoting(&why.to_string()))
    }
}
