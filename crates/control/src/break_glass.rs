//! Break-glass sessions, and the content read through them.

use axum::extract::State;
use bulkhead_api::approvals::ApprovalKind;
use bulkhead_api::break_glass::{
    BreakGlassFile, BreakGlassFiles, BreakGlassFilter, BreakGlassRequest, BreakGlassSession,
};
use bulkhead_api::{Page, Paging, Reason, can};
use bulkhead_store::Store;
use bulkhead_store::staff::approvals::Verdict;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use uuid::Uuid;

use crate::http::{Allowed, Json, Path, Query, Reply};

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new()
        .routes(routes!(request_break_glass, list_break_glass))
        .routes(routes!(get_break_glass))
        .routes(routes!(approve_break_glass))
        .routes(routes!(deny_break_glass))
        .routes(routes!(end_break_glass))
        .routes(routes!(list_files))
        .routes(routes!(read_file))
}

/// Ask for a break-glass session
#[utoipa::path(post, path = "/api/break-glass", tag = "break_glass", responses((status = OK, body = BreakGlassSession)))]
async fn request_break_glass(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::BreakGlass>,
    Json(request): Json<BreakGlassRequest>,
) -> Reply<BreakGlassSession> {
    Ok(Json(store.request_break_glass(&grant, &request).await?))
}

/// List break-glass sessions
///
/// Security sees everyone's; support sees its own.
#[utoipa::path(get, path = "/api/break-glass", tag = "break_glass", params(BreakGlassFilter, Paging),
    responses((status = OK, body = Page<BreakGlassSession>)))]
async fn list_break_glass(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewBreakGlass>,
    Query(filter): Query<BreakGlassFilter>,
    Query(paging): Query<Paging>,
) -> Reply<Page<BreakGlassSession>> {
    Ok(Json(store.break_glass_sessions(&grant, &filter, &paging).await?))
}

/// See a break-glass session
///
/// It shows no content and does not start the clock.
#[utoipa::path(get, path = "/api/break-glass/{id}", tag = "break_glass", responses((status = OK, body = BreakGlassSession)))]
async fn get_break_glass(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewBreakGlass>,
    Path(id): Path<Uuid>,
) -> Reply<BreakGlassSession> {
    Ok(Json(store.break_glass_session(&grant, id).await?))
}

/// Approve a break-glass session
#[utoipa::path(post, path = "/api/break-glass/{id}/approve", tag = "break_glass",
    responses((status = OK, body = BreakGlassSession)))]
async fn approve_break_glass(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Approve>,
    Path(id): Path<Uuid>,
    Json(why): Json<Reason>,
) -> Reply<BreakGlassSession> {
    store.decide(&grant, id, Some(ApprovalKind::BreakGlass), Verdict::Approve, why.reason.as_deref()).await?;
    Ok(Json(store.break_glass_session(&grant.grant()?, id).await?))
}

/// Deny a break-glass session
#[utoipa::path(post, path = "/api/break-glass/{id}/deny", tag = "break_glass",
    responses((status = OK, body = BreakGlassSession)))]
async fn deny_break_glass(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Approve>,
    Path(id): Path<Uuid>,
    Json(why): Json<Reason>,
) -> Reply<BreakGlassSession> {
    store.decide(&grant, id, Some(ApprovalKind::BreakGlass), Verdict::Deny, why.reason.as_deref()).await?;
    Ok(Json(store.break_glass_session(&grant.grant()?, id).await?))
}

/// End a break-glass session
#[utoipa::path(post, path = "/api/break-glass/{id}/end", tag = "break_glass",
    responses((status = OK, body = BreakGlassSession)))]
async fn end_break_glass(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewBreakGlass>,
    Path(id): Path<Uuid>,
    Json(why): Json<Reason>,
) -> Reply<BreakGlassSession> {
    Ok(Json(store.end_break_glass(&grant, id, why.reason.as_deref()).await?))
}

/// List a tenant's files under break-glass
///
/// A recorded read. The first starts the clock.
#[utoipa::path(get, path = "/api/break-glass/{id}/files", tag = "break_glass", params(Paging),
    responses((status = OK, body = BreakGlassFiles)))]
async fn list_files(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::BreakGlass>,
    Path(id): Path<Uuid>,
    Query(paging): Query<Paging>,
) -> Reply<BreakGlassFiles> {
    Ok(Json(store.break_glass_reader(&grant, id).await?.files(&paging).await?))
}

/// Read a tenant's file under break-glass
///
/// A recorded read. The first starts the clock.
#[utoipa::path(get, path = "/api/break-glass/{id}/files/{file}", tag = "break_glass",
    responses((status = OK, body = BreakGlassFile)))]
async fn read_file(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::BreakGlass>,
    Path((id, file)): Path<(Uuid, Uuid)>,
) -> Reply<BreakGlassFile> {
    Ok(Json(store.break_glass_reader(&grant, id).await?.file(file).await?))
}
