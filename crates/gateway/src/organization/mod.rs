//! `/v1/organization`: what a tenant's own administrator manages. The credential alone says which tenant.

mod credentials;
mod directory;
mod extract;

use axum::extract::{Request, State};
use axum::http::Method;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{get, put};
use axum::{Json, Router};
use bulkhead_api::Changed;
use bulkhead_api::can;
use bulkhead_api::organization::{Organization, TraceConsent};
use bulkhead_store::staff::TenantAccess;
use extract::{Admin, Input};

use crate::{Caller, Gateway, Refusal};

type Reply<T> = Result<Json<T>, Refusal>;

pub(crate) fn routes(gateway: Gateway) -> Router<Gateway> {
    let routes = Router::new()
        .route("/", get(describe))
        .route("/tracing", put(set_tracing))
        .merge(directory::routes())
        .merge(credentials::routes());
    Router::new()
        .nest("/v1/organization", routes.route_layer(middleware::from_fn_with_state(gateway, administer)))
}

/// Lets in only an administrator who is one at this instant, and puts their change in force here before answering.
async fn administer(
    State(gateway): State<Gateway>,
    Caller(context): Caller,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let context = gateway.latest(&context).await?;
    let tenant = TenantAccess::<can::ManageTenants>::of_administrator(&context)?;
    let method = request.method().clone();
    // Taking access away never waits.
    if !method.is_safe() && method != Method::DELETE {
        gateway.store().require_room_for_change(&tenant).await?;
    }
    request.extensions_mut().insert(context);
    let response = next.run(request).await;
    if !method.is_safe() {
        gateway.policy().catch_up().await;
    }
    Ok(response)
}

async fn describe(admin: Admin) -> Reply<Organization> {
    Ok(Json(admin.store.organization(&admin.access()?).await?))
}

async fn set_tracing(admin: Admin, Input(consent): Input<TraceConsent>) -> Reply<Changed> {
    Ok(Json(admin.store.set_trace_consent(&admin.access()?, consent.trace_content).await?))
}
