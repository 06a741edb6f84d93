//! The fleet, and each tenant's standing.

use axum::extract::State;
use bulkhead_api::quotas::NewIncrease;
use bulkhead_api::tenants::{Fleet, FleetQuery, TenantDetail};
use bulkhead_api::{Changed, Reason, can};
use bulkhead_domain::catalog::TenantStatus;
use bulkhead_store::Store;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use uuid::Uuid;

use crate::http::{Allowed, Json, Path, Query, Reply};

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new()
        .routes(routes!(list_tenants))
        .routes(routes!(get_tenant))
        .routes(routes!(suspend_tenant))
        .routes(routes!(resume_tenant))
        .routes(routes!(grant_increase))
        .routes(routes!(end_increase))
}

/// List tenants
#[utoipa::path(get, path = "/api/tenants", tag = "tenant", params(FleetQuery), responses((status = OK, body = Fleet)))]
async fn list_tenants(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
    Query(query): Query<FleetQuery>,
) -> Reply<Fleet> {
    Ok(Json(store.fleet(&grant, &query).await?))
}

/// See a tenant
#[utoipa::path(get, path = "/api/tenants/{slug}", tag = "tenant", responses((status = OK, body = TenantDetail)))]
async fn get_tenant(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
    Path(slug): Path<String>,
) -> Reply<TenantDetail> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.tenant(&tenant).await?))
}

/// Suspend a tenant
#[utoipa::path(post, path = "/api/tenants/{slug}/suspend", tag = "tenant", responses((status = OK, body = Changed)))]
async fn suspend_tenant(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Configure>,
    Path(slug): Path<String>,
    Json(why): Json<Reason>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.set_tenant_status(&tenant, TenantStatus::Suspended, why.reason.as_deref()).await?))
}

/// Resume a tenant
#[utoipa::path(post, path = "/api/tenants/{slug}/resume", tag = "tenant", responses((status = OK, body = Changed)))]
async fn resume_tenant(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Configure>,
    Path(slug): Path<String>,
    Json(why): Json<Reason>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.set_tenant_status(&tenant, TenantStatus::Active, why.reason.as_deref()).await?))
}

/// Raise a limit for a time
#[utoipa::path(post, path = "/api/tenants/{slug}/increases", tag = "limit", responses((status = OK, body = Changed)))]
async fn grant_increase(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::GrantIncreases>,
    Path(slug): Path<String>,
    Json(increase): Json<NewIncrease>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.grant_increase(&tenant, &increase).await?))
}

/// End a temporary increase
#[utoipa::path(delete, path = "/api/tenants/{slug}/increases/{id}", tag = "limit", responses((status = OK, body = Changed)))]
async fn end_increase(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::GrantIncreases>,
    Path((slug, id)): Path<(String, Uuid)>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.end_increase(&tenant, id).await?))
}
