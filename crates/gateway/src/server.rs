//! The HTTP front: routes, request ids, and bounds on what a connection may send.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::Listener;
use axum::{Json, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::caller::Trace;
use crate::protocol::Protocol;
use crate::{Gateway, Refusal};

const HEADER_BYTES_MAX: usize = 32 * 1024;
/// Also how long an idle connection stays open: longer than load balancers and SDKs keep theirs.
const HEADER_TIMEOUT: Duration = Duration::from_secs(120);

fn router(gateway: Gateway) -> Router {
    Router::new()
        .merge(crate::call::routes())
        .merge(crate::files::routes())
        .merge(crate::batches::routes())
        .merge(crate::models::routes())
        .merge(crate::organization::routes(gateway.clone()))
        .route("/healthz", get(health))
        .fallback(async || {
            Refusal::new(
                StatusCode::NOT_FOUND,
                "unknown_url",
                "There is no such endpoint. The base URL ends in /v1.",
            )
        })
        .method_not_allowed_fallback(async || {
            Refusal::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "method_not_allowed",
                "This endpoint does not take that method.",
            )
        })
        .layer(middleware::from_fn_with_state(gateway.clone(), trace))
        .with_state(gateway)
}

async fn health(State(gateway): State<Gateway>) -> Response {
    match gateway.policy().version().ok().filter(|_| gateway.0.admission.may_admit()) {
        Some(version) => Json(json!({"policy_version": version})).into_response(),
        None => Refusal::unavailable("The gateway cannot reach its database.").on_record().into_response(),
    }
}

/// Gives every response its request id, and renders and records every refusal.
async fn trace(State(gateway): State<Gateway>, mut request: Request, next: Next) -> Response {
    let trace = Arc::new(Trace { request_id: Uuid::now_v7(), holder: Default::default() });
    let protocol = Protocol::of(&request);
    let header_bytes: usize =
        request.headers().iter().map(|(name, value)| name.as_str().len() + value.len()).sum();
    request.extensions_mut().insert(trace.clone());
    let mut response = if header_bytes > HEADER_BYTES_MAX {
        let message = format!("The request's headers exceed {HEADER_BYTES_MAX} bytes.");
        Refusal::new(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, "headers_too_large", message)
            .into_response()
    } else {
        next.run(request).await
    };

    if let Some(refusal) = response.extensions_mut().remove::<Refusal>() {
        if let Some(record) = refusal.record(trace.request_id, gateway.now(), trace.holder.get().copied()) {
            gateway.0.traffic.refused(record, "");
        }
        response = refusal.render(protocol, trace.request_id);
    }
    if let Ok(id) =
        HeaderValue::from_str(trace.request_id.hyphenated().encode_lower(&mut Uuid::encode_buffer()))
    {
        if protocol == Protocol::Anthropic {
            response.headers_mut().insert("request-id", id.clone());
        }
        response.headers_mut().insert("x-request-id", id);
    }
    response
}

/// Accepts connections until `stop`, and returns what to wait on for those still open.
pub async fn accept(
    gateway: Gateway,
    mut listener: TcpListener,
    stop: &CancellationToken,
) -> GracefulShutdown {
    let (service, connections) = (TowerToHyperService::new(router(gateway)), GracefulShutdown::new());
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT);
    while let Some((socket, _)) = stop.run_until_cancelled(Listener::accept(&mut listener)).await {
        // Tokens go out one small write at a time.
        let _ = socket.set_nodelay(true);
        tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(socket), service.clone())));
    }
    connections
}
