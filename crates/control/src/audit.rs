//! The audit trail.

use axum::extract::State;
use bulkhead_api::audit::{AuditEntry, AuditFilter};
use bulkhead_api::{Page, Paging, can};
use bulkhead_store::Store;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::{Allowed, Json, Path, Query, Reply};

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new().routes(routes!(list_audit_entries)).routes(routes!(get_timeline))
}

/// Read the audit trail
#[utoipa::path(get, path = "/api/audit", tag = "report", params(AuditFilter, Paging),
    responses((status = OK, body = Page<AuditEntry>)))]
async fn list_audit_entries(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewAudit>,
    Query(filter): Query<AuditFilter>,
    Query(paging): Query<Paging>,
) -> Reply<Page<AuditEntry>> {
    Ok(Json(store.audit_trail(&grant, &filter, &paging).await?))
}

/// See what changed for a tenant
#[utoipa::path(get, path = "/api/tenants/{slug}/timeline", tag = "report", params(Paging),
    responses((status = OK, body = Page<AuditEntry>)))]
async fn get_timeline(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
    Path(slug): Path<String>,
    Query(paging): Query<Paging>,
) -> Reply<Page<AuditEntry>> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.timeline(&tenant, &paging).await?))
}
