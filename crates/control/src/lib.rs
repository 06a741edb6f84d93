//! The control plane: the staff API and background jobs.

mod approvals;
mod audit;
mod break_glass;
mod config;
mod directory;
mod document;
mod envelope;
mod http;
mod jobs;
mod keys;
mod migrations;
mod requests;
mod sign_in;
mod spend;
mod staff;
mod tenants;

use std::io;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::middleware;
use axum::serve::ListenerExt;
use bulkhead_store::Store;
pub use document::openapi;
use envelope::Envelope;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use utoipa_axum::router::OpenApiRouter;

const BODY_BYTES_MAX: usize = 64 * 1024;

fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new()
        .merge(approvals::routes())
        .merge(audit::routes())
        .merge(break_glass::routes())
        .merge(config::routes())
        .merge(directory::routes())
        .merge(document::routes())
        .merge(keys::routes())
        .merge(migrations::routes())
        .merge(requests::routes())
        .merge(sign_in::routes())
        .merge(spend::routes())
        .merge(staff::routes())
        .merge(tenants::routes())
}

/// Serves the API and runs the jobs until `stop`, then lets both finish what they began.
pub async fn serve(store: Store, listener: TcpListener, stop: CancellationToken) -> io::Result<()> {
    let (router, document) = routes().split_for_parts();
    let envelope = Arc::new(Envelope { store: store.clone(), document });
    let app = router
        .layer(DefaultBodyLimit::max(BODY_BYTES_MAX))
        .layer(middleware::from_fn_with_state(envelope, envelope::wrap))
        .with_state(store.clone());
    let listener = listener.tap_io(|stream| {
        if let Err(error) = stream.set_nodelay(true) {
            tracing::debug!(%error, "cannot set TCP_NODELAY");
        }
    });
    let server = axum::serve(listener, app).with_graceful_shutdown(stop.clone().cancelled_owned());
    tokio::join!(server.into_future(), jobs::run(&store, &stop)).0
}
