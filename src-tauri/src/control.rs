//! The connection to one control plane, as one person.

use std::time::Duration;

use bulkhead_api::staff::{Me, SignIn, SignedIn};
use bulkhead_api::{Client, ClientError, RawResponse, Sensitive};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::address;
use crate::problem::{Problem, Result};

/// The one route whose answer holds a staff token.
const SIGN_IN: &str = "/api/sign-in";
/// Short, so that a silent server soon shows as stale data. Changes keep the client's longer timeout.
const READ_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Deserialize, ToSchema)]
pub struct Request {
    method: String,
    /// With its query.
    path: String,
    body: Option<Value>,
}

#[derive(Serialize, ToSchema)]
pub struct Response {
    pub status: u16,
    body: Value,
}

#[derive(Clone)]
pub struct Control(Client);

impl Control {
    pub fn new(url: &str, token: Option<String>) -> Result<Self> {
        let client = Client::new(&address::origin(url)?)?;
        Ok(Self(token.map(|token| client.with_token(token)).unwrap_or(client)))
    }

    /// Returns the token.
    pub async fn sign_in(&self, email: &str, password: String) -> Result<String> {
        let credentials = SignIn { email: email.to_owned(), password: Sensitive(password) };
        Ok(self.0.post::<SignedIn>(SIGN_IN, &credentials).await?.token.0)
    }

    /// Leaving must work offline too; the token then runs out by itself.
    pub async fn sign_out(&self) {
        if let Err(error) = self.0.with_timeout(READ_TIMEOUT).raw("POST", "/api/sign-out", None).await {
            tracing::warn!(%error, "the control plane was not told of the sign-out");
        }
    }

    pub async fn accepts_token(&self) -> bool {
        self.0.with_timeout(READ_TIMEOUT).get::<Me>("/api/me").await.is_ok()
    }

    /// Passes on a request from the page. The client refuses every other spelling of a path.
    pub async fn send(&self, Request { method, path, body }: Request) -> Result<Response> {
        if path.starts_with(SIGN_IN) {
            return Err(Problem::invalid("The page may not ask for a token."));
        }
        let client = if method == "GET" { self.0.with_timeout(READ_TIMEOUT) } else { self.0.clone() };
        let RawResponse { status, body } = client.raw(&method, &path, body.as_ref()).await?;
        Ok(Response { status, body })
    }
}

impl From<ClientError> for Problem {
    fn from(error: ClientError) -> Self {
        match error {
            ClientError::Unreachable(cause) => {
                let causes = std::iter::successors(Some(&cause as &dyn std::error::Error), |e| e.source());
                let root = causes.last().map(ToString::to_string).unwrap_or_default();
                Self::unreachable(format!("Cannot reach the control plane: {root}."))
            }
            ClientError::Unexpected { status, .. } => Self::unreachable(format!(
                "The answer (status {status}) is not from a Bulkhead control plane."
            )),
            ClientError::Address(_) | ClientError::Refused { .. } => Self::invalid(error),
        }
    }
}
