//! The catalog, and applying configuration.

use axum::extract::DefaultBodyLimit;
use axum::extract::State;
use bulkhead_api::config::{Applied, ApplyOptions, Catalog, Config};
use bulkhead_api::{Changed, can};
use bulkhead_store::Store;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::router::UtoipaMethodRouterExt;
use utoipa_axum::routes;

use crate::http::{Allowed, Json, Path, Query, Reply};

const CONFIG_BYTES_MAX: usize = 16 * 1024 * 1024;

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new()
        .routes(routes!(get_catalog, apply_config).layer(DefaultBodyLimit::max(CONFIG_BYTES_MAX)))
        .routes(routes!(delete_plan))
        .routes(routes!(delete_provider))
        .routes(routes!(delete_model))
}

/// See the platform's configuration
#[utoipa::path(get, path = "/api/config", tag = "configuration", responses((status = OK, body = Catalog)))]
async fn get_catalog(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
) -> Reply<Catalog> {
    Ok(Json(store.catalog(&grant).await?))
}

/// Apply a configuration
///
/// Creates or changes the entries given, all of them or none.
#[utoipa::path(post, path = "/api/config", tag = "configuration", params(ApplyOptions),
    responses((status = OK, body = Applied)))]
async fn apply_config(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Configure>,
    Query(options): Query<ApplyOptions>,
    Json(config): Json<Config>,
) -> Reply<Applied> {
    Ok(Json(store.apply(&grant, config, &options).await?))
}

/// Delete a plan
#[utoipa::path(delete, path = "/api/plans/{name}", tag = "configuration", responses((status = OK, body = Changed)))]
async fn delete_plan(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Configure>,
    Path(name): Path<String>,
) -> Reply<Changed> {
    Ok(Json(store.delete_plan(&grant, &name).await?))
}

/// Delete a provider
#[utoipa::path(delete, path = "/api/providers/{name}", tag = "configuration", responses((status = OK, body = Changed)))]
async fn delete_provider(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Configure>,
    Path(name): Path<String>,
) -> Reply<Changed> {
    Ok(Json(store.delete_provider(&grant, &name).await?))
}

/// Delete a model
#[utoipa::path(delete, path = "/api/models/{name}", tag = "configuration", responses((status = OK, body = Changed)))]
async fn delete_model(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Configure>,
    Path(name): Path<String>,
) -> Reply<Changed> {
    Ok(Json(store.delete_model(&grant, &name).await?))
}
