//! The control plane's HTTP client.

use std::time::Duration;

use reqwest::{Method, RequestBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::{Host, Url};

use crate::{Problem, Sensitive};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error("{0}")]
    Address(String),
    #[error("cannot reach the control plane")]
    Unreachable(#[source] reqwest::Error),
    #[error("{}", problem.message)]
    Refused { status: u16, problem: Problem },
    #[error("the answer (status {status}) is not a Bulkhead control plane's: {cause}")]
    Unexpected { status: u16, cause: serde_json::Error },
}

/// Any answer in JSON, an error too.
#[derive(Clone, Debug, Serialize)]
pub struct RawResponse {
    pub status: u16,
    pub body: Value,
}

/// Paths start with `/api/` and may end in a query. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: Option<Sensitive>,
    timeout: Duration,
}

impl Client {
    pub fn new(base_url: &str) -> Result<Self, ClientError> {
        let base = Url::parse(&format!("{}/", base_url.trim().trim_end_matches('/')))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| ClientError::Address(format!("{base_url:?} is not an http or https address")))?;
        let builder = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        let builder = if is_loopback(&base) { builder.no_proxy() } else { builder };
        let http = builder.build().map_err(ClientError::Unreachable)?;
        Ok(Self { http, base, token: None, timeout: DEFAULT_TIMEOUT })
    }

    pub fn with_token(&self, token: impl Into<String>) -> Self {
        Self { token: Some(Sensitive(token.into())), ..self.clone() }
    }

    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, ClientError> {
        send(self.request(Method::GET, path)?).await?.decode()
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, ClientError> {
        send(self.request(Method::POST, path)?.json(body)).await?.decode()
    }

    pub async fn put<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, ClientError> {
        send(self.request(Method::PUT, path)?.json(body)).await?.decode()
    }

    pub async fn delete<T: DeserializeOwned>(&self, path: &str) -> Result<T, ClientError> {
        send(self.request(Method::DELETE, path)?).await?.decode()
    }

    /// Passes a request through. An error status is an answer like any other.
    pub async fn raw(
        &self,
        method: &str,
        path: &str,
        body: Option<&Value>,
    ) -> Result<RawResponse, ClientError> {
        let method =
            method.parse().map_err(|_| ClientError::Address(format!("{method:?} is not a method")))?;
        let request = self.request(method, path)?;
        send(match body {
            Some(body) => request.json(body),
            None => request,
        })
        .await
    }

    /// Refuses a path that parsing would change, so that a caller who checks a path has checked the real one.
    fn request(&self, method: Method, path: &str) -> Result<RequestBuilder, ClientError> {
        let route = path.split('?').next().unwrap_or_default();
        let url = (path.strip_prefix('/').and_then(|relative| self.base.join(relative).ok()))
            .filter(|url| {
                route.starts_with("/api/") && url.path() == format!("{}{}", self.base.path(), &route[1..])
            })
            .ok_or_else(|| ClientError::Address(format!("{route:?} is not a path of the control API")))?;
        let request = self.http.request(method, url).timeout(self.timeout);
        Ok(match &self.token {
            Some(token) => request.bearer_auth(&token.0),
            None => request,
        })
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

async fn send(request: RequestBuilder) -> Result<RawResponse, ClientError> {
    let response = request.send().await.map_err(ClientError::Unreachable)?;
    let status = response.status().as_u16();
    let bytes = response.bytes().await.map_err(ClientError::Unreachable)?;
    let body = serde_json::from_slice(&bytes).map_err(|cause| ClientError::Unexpected { status, cause })?;
    Ok(RawResponse { status, body })
}

impl RawResponse {
    fn decode<T: DeserializeOwned>(self) -> Result<T, ClientError> {
        let Self { status, body } = self;
        let unexpected = |cause| ClientError::Unexpected { status, cause };
        if status < 300 {
            serde_json::from_value(body).map_err(unexpected)
        } else {
            Err(ClientError::Refused { status, problem: serde_json::from_value(body).map_err(unexpected)? })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_cannot_leave_the_api_or_disguise_its_route() {
        let client = Client::new("http://127.0.0.1:1/staff/").unwrap();
        let url = |path| {
            client.request(Method::GET, path).map(|request| request.build().unwrap().url().to_string())
        };
        assert_eq!(url("/api/tenants?q=a").unwrap(), "http://127.0.0.1:1/staff/api/tenants?q=a");
        for path in
            ["", "/v1/models", "/api/x/../sign-in", "/api/x/%2e%2e/sign-in", "/api/sign\t-in", "/api/me#x"]
        {
            assert!(url(path).is_err(), "{path}");
        }
    }
}
