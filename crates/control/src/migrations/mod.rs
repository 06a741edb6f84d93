//! Moving tenants between homes, and the database servers that homes are on.

pub mod jobs;

use axum::extract::State;
use bulkhead_api::approvals::ApprovalKind;
use bulkhead_api::migrations::{
    DatabaseServer, Migration, MigrationFilter, MigrationPlan, MigrationPlanQuery, NewDatabaseServer,
    NewMigration,
};
use bulkhead_api::{Page, Paging, can};
use bulkhead_store::Store;
use bulkhead_store::staff::approvals::Verdict;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use uuid::Uuid;

use crate::http::{Allowed, Json, Path, Query, Reply};

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new()
        .routes(routes!(plan_migration))
        .routes(routes!(start_migration))
        .routes(routes!(list_migrations))
        .routes(routes!(get_migration))
        .routes(routes!(approve_migration))
        .routes(routes!(cancel_migration))
        .routes(routes!(list_servers, register_server))
}

/// Plan a migration
#[utoipa::path(get, path = "/api/tenants/{slug}/migration-plan", tag = "migration", params(MigrationPlanQuery),
    responses((status = OK, body = MigrationPlan)))]
async fn plan_migration(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
    Path(slug): Path<String>,
    Query(query): Query<MigrationPlanQuery>,
) -> Reply<MigrationPlan> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.plan_migration(&tenant, query.to, query.server.as_deref()).await?))
}

/// Start a migration
#[utoipa::path(post, path = "/api/tenants/{slug}/migrations", tag = "migration", responses((status = OK, body = Migration)))]
async fn start_migration(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Migrate>,
    Path(slug): Path<String>,
    Json(request): Json<NewMigration>,
) -> Reply<Migration> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.request_migration(&tenant, &request).await?))
}

/// List migrations
#[utoipa::path(get, path = "/api/migrations", tag = "migration", params(MigrationFilter, Paging),
    responses((status = OK, body = Page<Migration>)))]
async fn list_migrations(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
    Query(filter): Query<MigrationFilter>,
    Query(paging): Query<Paging>,
) -> Reply<Page<Migration>> {
    Ok(Json(store.migrations(&grant, &filter, &paging).await?))
}

/// Show a migration
#[utoipa::path(get, path = "/api/migrations/{id}", tag = "migration", responses((status = OK, body = Migration)))]
async fn get_migration(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
    Path(id): Path<Uuid>,
) -> Reply<Migration> {
    Ok(Json(store.migration(&grant, id).await?))
}

/// Approve a migration
#[utoipa::path(post, path = "/api/migrations/{id}/approve", tag = "migration", responses((status = OK, body = Migration)))]
async fn approve_migration(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Approve>,
    Path(id): Path<Uuid>,
) -> Reply<Migration> {
    store.decide(&grant, id, Some(ApprovalKind::Migration), Verdict::Approve, None).await?;
    store.review_migrations().await?;
    Ok(Json(store.migration(&grant, id).await?))
}

/// Cancel a migration
#[utoipa::path(post, path = "/api/migrations/{id}/cancel", tag = "migration", responses((status = OK, body = Migration)))]
async fn cancel_migration(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Migrate>,
    Path(id): Path<Uuid>,
) -> Reply<Migration> {
    Ok(Json(store.cancel_migration(&grant, id).await?))
}

/// List database servers
#[utoipa::path(get, path = "/api/servers", tag = "migration", responses((status = OK, body = Vec<DatabaseServer>)))]
async fn list_servers(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewTenants>,
) -> Reply<Vec<DatabaseServer>> {
    Ok(Json(store.database_servers(&grant).await?))
}

/// Register a database server
#[utoipa::path(post, path = "/api/servers", tag = "migration", responses((status = OK, body = DatabaseServer)))]
async fn register_server(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::Migrate>,
    Json(server): Json<NewDatabaseServer>,
) -> Reply<DatabaseServer> {
    Ok(Json(store.register_server(&grant, &server).await?))
}
