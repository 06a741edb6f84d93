//! Requests that wait for a second person.

use axum::extract::State;
use bulkhead_api::approvals::{Approval, ApprovalFilter};
use bulkhead_api::{Page, Paging, Reason, can};
use bulkhead_store::Store;
use bulkhead_store::staff::approvals::Verdict;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use uuid::Uuid;

use crate::http::{Allowed, Anyone, Json, Path, Query, Reply};

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new()
        .routes(routes!(list_approvals))
        .routes(routes!(get_approval))
        .routes(routes!(approve))
        .routes(routes!(deny))
        .routes(routes!(withdraw))
}

/// List requests for approval
///
/// Security sees everyone's; others see their own.
#[utoipa::path(get, path = "/api/approvals", tag = "approval", params(ApprovalFilter, Paging),
    responses((status = OK, body = Page<Approval>)))]
async fn list_approvals(
    State(store): State<Store>,
    Anyone(staff): Anyone,
    Query(filter): Query<ApprovalFilter>,
    Query(paging): Query<Paging>,
) -> Reply<Page<Approval>> {
    Ok(Json(store.approvals(&staff, &filter, &paging).await?))
}

/// See a request for approval
#[utoipa::path(get, path = "/api/approvals/{id}", tag = "approval", responses((status = OK, body = Approval)))]
async fn get_approval(
    State(store): State<Store>,
    Anyone(staff): Anyone,
    Path(id): Path<Uuid>,
) -> Reply<Approval> {
    Ok(Json(store.approval(&staff, id).await?))
}

/// Approve a request
#[utoipa::path(post, path = "/api/approvals/{id}/approve", tag = "approval", responses((status = OK, body = Approval)))]
async fn approve(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Approve>,
    Path(id): Path<Uuid>,
    Json(why): Json<Reason>,
) -> Reply<Approval> {
    Ok(Json(store.decide(&grant, id, None, Verdict::Approve, why.reason.as_deref()).await?))
}

/// Deny a request
#[utoipa::path(post, path = "/api/approvals/{id}/deny", tag = "approval", responses((status = OK, body = Approval)))]
async fn deny(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Approve>,
    Path(id): Path<Uuid>,
    Json(why): Json<Reason>,
) -> Reply<Approval> {
    Ok(Json(store.decide(&grant, id, None, Verdict::Deny, why.reason.as_deref()).await?))
}

/// Withdraw their own request
#[utoipa::path(post, path = "/api/approvals/{id}/withdraw", tag = "approval", responses((status = OK, body = Approval)))]
async fn withdraw(
    State(store): State<Store>,
    Anyone(staff): Anyone,
    Path(id): Path<Uuid>,
) -> Reply<Approval> {
    Ok(Json(store.withdraw_request(&staff, id).await?))
}
