//! Spend over time, statements and the events behind them.

use axum::extract::State;
use bulkhead_api::series::{Series, SeriesQuery};
use bulkhead_api::statements::{EventFilter, LedgerEvent, Statement, StatementQuery};
use bulkhead_api::{Page, Paging, can};
use bulkhead_store::Store;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::{Allowed, Json, Path, Query, Reply};

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new()
        .routes(routes!(get_fleet_series))
        .routes(routes!(get_tenant_series))
        .routes(routes!(get_statement))
        .routes(routes!(list_events))
}

/// See the fleet's spend and traffic over time
#[utoipa::path(get, path = "/api/series", tag = "report", params(SeriesQuery), responses((status = OK, body = Series)))]
async fn get_fleet_series(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
    Query(query): Query<SeriesQuery>,
) -> Reply<Series> {
    Ok(Json(store.fleet_series(&grant, &query).await?))
}

/// See a tenant's spend and traffic over time
#[utoipa::path(get, path = "/api/tenants/{slug}/series", tag = "report", params(SeriesQuery),
    responses((status = OK, body = Series)))]
async fn get_tenant_series(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
    Path(slug): Path<String>,
    Query(query): Query<SeriesQuery>,
) -> Reply<Series> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.tenant_series(&tenant, &query).await?))
}

/// See a tenant's statement
#[utoipa::path(get, path = "/api/tenants/{slug}/statement", tag = "report", params(StatementQuery),
    responses((status = OK, body = Statement)))]
async fn get_statement(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewSpend>,
    Path(slug): Path<String>,
    Query(query): Query<StatementQuery>,
) -> Reply<Statement> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.statement(&tenant, &query).await?))
}

/// List a tenant's ledger events
#[utoipa::path(get, path = "/api/tenants/{slug}/events", tag = "report", params(EventFilter, Paging),
    responses((status = OK, body = Page<LedgerEvent>)))]
async fn list_events(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewSpend>,
    Path(slug): Path<String>,
    Query(filter): Query<EventFilter>,
    Query(paging): Query<Paging>,
) -> Reply<Page<LedgerEvent>> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.events(&tenant, &filter, &paging).await?))
}
