//! Finds out who is calling.

use std::sync::{Arc, OnceLock};

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::request::Parts;
use bulkhead_store::policy::Selection;
use bulkhead_store::{Error, Identity, TenantContext};
use uuid::Uuid;

use crate::{Gateway, Refusal};

/// A request's id and, once known, whose credential it carried.
pub struct Trace {
    pub request_id: Uuid,
    pub holder: OnceLock<(Uuid, Identity)>,
}

pub struct Caller(pub TenantContext);

/// A header's text. Sent twice with different values, it is refused.
pub fn header<'a>(headers: &'a HeaderMap, name: &'static str) -> Result<Option<&'a str>, Refusal> {
    let mut values = headers.get_all(name).iter();
    let Some(first) = values.next() else { return Ok(None) };
    if values.any(|other| other != first) {
        return Err(Refusal::invalid(format!("The {name} header is given twice, with different values.")));
    }
    str::from_utf8(first.as_bytes())
        .map(Some)
        .map_err(|_| Refusal::invalid(format!("The {name} header is not UTF-8.")))
}

fn credential(headers: &HeaderMap) -> Result<&str, Refusal> {
    let bearer = header(headers, "authorization")?.and_then(|value| value.split_once(' '));
    let bearer =
        bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
    let mut given =
        [bearer, header(headers, "x-api-key")?, header(headers, "api-key")?].into_iter().flatten();
    let refuse = |why: &str| Error::Unauthenticated(why.to_owned()).into();
    match given.next() {
        None => Err(refuse("Send an API key or a token as \"Authorization: Bearer ...\".")),
        Some(first) if given.all(|other| other == first) => Ok(first),
        Some(_) => Err(refuse("The request carries two different credentials.")),
    }
}

impl FromRequestParts<Gateway> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self, Refusal> {
        let trace = parts
            .extensions
            .get::<Arc<Trace>>()
            .ok_or_else(|| Error::Internal("a route lacks the trace layer".into()))?;
        let headers = &parts.headers;
        let selection = Selection {
            tenant: header(headers, "x-bulkhead-tenant")?,
            workspace: header(headers, "x-bulkhead-workspace")?,
            project: header(headers, "x-bulkhead-project")?,
        };
        let context =
            gateway.policy().authenticate(credential(headers)?, selection, trace.request_id).await.map_err(
                |denied| {
                    let _ = denied.holder.map(|holder| trace.holder.set(holder));
                    denied.error
                },
            )?;
        let _ = trace.holder.set((context.tenant_id(), context.identity()));

        context.confirm(Selection { tenant: header(headers, "x-tenant-id")?, ..Selection::default() })?;
        let query = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        for (_, tenant) in query.filter(|(name, _)| name == "tenant" || name == "tenant_id") {
            context.confirm(Selection { tenant: Some(&tenant), ..Selection::default() })?;
        }
        Ok(Self(context))
    }
}
