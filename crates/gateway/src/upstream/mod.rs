//! Calls providers. It reaches only a configured base URL, follows no redirect, and sends none of the caller's credentials.

mod failure;
mod request;
mod stream;

use std::time::Duration;

use axum::http::HeaderMap;
use bulkhead_store::Route;
use bytes::Bytes;
pub use failure::Failure;
use http_body_util::{BodyExt, Full, Limited};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
pub use stream::{Piece, Stream};

use crate::protocol::answer::Meter;
use crate::protocol::request::Body;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Below the five seconds after which common model servers close an idle connection.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);
/// Room for 2,048 embeddings of 3,072 dimensions, written out in digits.
const ANSWER_BYTES_MAX: usize = 192 << 20;
/// The only headers of the caller's that reach a provider.
pub const FORWARDED: [&str; 2] = ["anthropic-version", "anthropic-beta"];

pub struct Upstream(Client<HttpsConnector<HttpConnector>, Full<Bytes>>);

pub enum Answer {
    Whole(Bytes),
    /// A stream that has shown itself good by its first piece.
    Stream(Piece, Box<Stream>),
}

impl Upstream {
    pub fn new() -> Result<Self, Box<dyn std::error::Error>> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        let connector = HttpsConnectorBuilder::new()
            .with_provider_and_platform_verifier(rustls::crypto::aws_lc_rs::default_provider())?
            .https_or_http()
            .enable_http1()
            .wrap_connector(tcp);
        Ok(Self(
            Client::builder(TokioExecutor::new())
                .pool_timer(TokioTimer::new())
                .pool_idle_timeout(IDLE_TIMEOUT)
                .build(connector),
        ))
    }

    /// One try at one provider.
    pub async fn call(
        &self,
        route: &Route,
        body: &Body<'_>,
        forwarded: &HeaderMap,
        outbound: Bytes,
        meter: &mut Meter,
    ) -> Result<Answer, Failure> {
        let request = request::build(route, body.endpoint, forwarded, outbound)
            .ok_or(Failure::unanswered("its address or key is malformed"))?;
        let answer = async {
            let response = self.0.request(request).await.map_err(|error| {
                tracing::warn!(provider = route.provider.name, ?error, "a provider call failed");
                Failure::unanswered(if error.is_connect() {
                    "it could not be reached"
                } else {
                    "it closed the connection"
                })
            })?;
            if !response.status().is_success() {
                return Err(Failure::of_response(response, route).await);
            }
            if body.is_stream {
                let mut stream = Box::new(Stream::new(response.into_body(), route.provider.timeout));
                return Ok(Answer::Stream(stream.next(meter).await?, stream));
            }
            let whole = Limited::new(response.into_body(), ANSWER_BYTES_MAX).collect().await;
            let whole =
                whole.map_err(|_| Failure::broken("its answer was cut off, or too large"))?.to_bytes();
            if meter.read_whole(&whole) {
                Ok(Answer::Whole(whole))
            } else {
                Err(Failure::broken("its answer was unreadable"))
            }
        };
        tokio::time::timeout(route.provider.timeout, answer).await.unwrap_or_else(|_| Err(Failure::timeout()))
    }
}
