//! Each kind of provider's address and way of signing in.

use axum::http::header::{ACCEPT_ENCODING, AUTHORIZATION, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Request};
use bulkhead_domain::catalog::ProviderKind;
use bulkhead_domain::usage::Endpoint;
use bulkhead_store::Route;
use bytes::Bytes;
use http_body_util::Full;
use url::Url;

const ANTHROPIC_VERSION: &str = "2023-06-01";

pub fn build(
    route: &Route,
    endpoint: Endpoint,
    forwarded: &HeaderMap,
    body: Bytes,
) -> Option<Request<Full<Bytes>>> {
    let request = Request::post(url(route, endpoint)?.as_str()).header(CONTENT_TYPE, "application/json");
    let mut request = request.header(ACCEPT_ENCODING, "identity").body(Full::new(body)).ok()?;
    let headers = request.headers_mut();
    if route.provider.kind == ProviderKind::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static(ANTHROPIC_VERSION));
        headers.extend(forwarded.clone());
    }
    if let Some(key) = &route.api_key {
        let (name, scheme) = match route.provider.kind {
            ProviderKind::Openai => (AUTHORIZATION, "Bearer "),
            ProviderKind::Azure => (HeaderName::from_static("api-key"), ""),
            ProviderKind::Anthropic => (HeaderName::from_static("x-api-key"), ""),
        };
        let mut value = HeaderValue::try_from(format!("{scheme}{}", key.expose())).ok()?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Some(request)
}

/// A base URL may be written as each vendor's SDK takes it: Azure's and Anthropic's need no path.
fn url(route: &Route, endpoint: Endpoint) -> Option<Url> {
    let provider = &route.provider;
    let mut url = provider.base_url.clone();
    let ends_with = |suffix| provider.base_url.path().trim_end_matches('/').ends_with(suffix);
    let mut path = url.path_segments_mut().ok()?;
    path.pop_if_empty();
    match provider.kind {
        ProviderKind::Azure if !ends_with("/v1") => {
            path.extend((!ends_with("/openai")).then_some("openai"));
            match provider.api_version {
                None => drop(path.push("v1")),
                Some(_) if endpoint == Endpoint::Responses => {}
                Some(_) => drop(path.extend(["deployments", &route.upstream_model])),
            }
        }
        ProviderKind::Anthropic if !ends_with("/v1") => drop(path.push("v1")),
        _ => {}
    }
    path.extend(crate::protocol::path(endpoint).split('/'));
    drop(path);
    if let Some(version) = &provider.api_version {
        url.query_pairs_mut().append_pair("api-version", version);
    }
    Some(url)
}
