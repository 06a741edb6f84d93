//! Support's desk: search, single requests, queues and providers.

use axum::extract::State;
use bulkhead_api::requests::{RequestDetail, RequestFilter, RequestSummary, Search, SearchHit};
use bulkhead_api::traffic::{ProviderHealth, QueueReport, TrafficQuery};
use bulkhead_api::{Page, Paging, can};
use bulkhead_store::Store;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use uuid::Uuid;

use crate::http::{Allowed, Json, Path, Query, Reply};

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new()
        .routes(routes!(search))
        .routes(routes!(list_requests))
        .routes(routes!(get_request))
        .routes(routes!(get_queues))
        .routes(routes!(get_provider_health))
}

/// Search for an id, a key or a name
#[utoipa::path(post, path = "/api/search", tag = "report", responses((status = OK, body = Vec<SearchHit>)))]
async fn search(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
    Json(query): Json<Search>,
) -> Reply<Vec<SearchHit>> {
    Ok(Json(store.search(&grant, &query).await?))
}

/// List recent requests
#[utoipa::path(get, path = "/api/requests", tag = "report", params(RequestFilter, Paging),
    responses((status = OK, body = Page<RequestSummary>)))]
async fn list_requests(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewRequests>,
    Query(filter): Query<RequestFilter>,
    Query(paging): Query<Paging>,
) -> Reply<Page<RequestSummary>> {
    Ok(Json(store.requests(&grant, &filter, &paging).await?))
}

/// See a request
#[utoipa::path(get, path = "/api/requests/{id}", tag = "report", responses((status = OK, body = RequestDetail)))]
async fn get_request(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewRequests>,
    Path(id): Path<Uuid>,
) -> Reply<RequestDetail> {
    Ok(Json(store.request(&grant, id).await?))
}

/// See the queues
#[utoipa::path(get, path = "/api/queues", tag = "report", params(TrafficQuery),
    responses((status = OK, body = QueueReport)))]
async fn get_queues(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
    Query(query): Query<TrafficQuery>,
) -> Reply<QueueReport> {
    Ok(Json(store.queues(&grant, &query).await?))
}

/// See how providers are doing
#[utoipa::path(get, path = "/api/providers", tag = "report", params(TrafficQuery),
    responses((status = OK, body = Vec<ProviderHealth>)))]
async fn get_provider_health(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
    Query(query): Query<TrafficQuery>,
) -> Reply<Vec<ProviderHealth>> {
    Ok(Json(store.provider_health(&grant, &query).await?))
}
