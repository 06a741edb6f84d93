//! A tenant's workspaces, projects, users and memberships.

use axum::extract::State;
use bulkhead_api::config::ProjectConfig;
use bulkhead_api::directory::{MemberRole, NewUser, TenantUser, UserFilter, Workspace, WorkspaceName};
use bulkhead_api::{Changed, Page, Paging, can};
use bulkhead_domain::limits::Limits;
use bulkhead_store::Store;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use uuid::Uuid;

use crate::http::{Allowed, Json, Path, Query, Reply};

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new()
        .routes(routes!(list_workspaces, create_workspace))
        .routes(routes!(rename_workspace, delete_workspace))
        .routes(routes!(set_membership, remove_membership))
        .routes(routes!(create_project))
        .routes(routes!(change_project, delete_project))
        .routes(routes!(list_users, create_user))
        .routes(routes!(set_user_limits))
        .routes(routes!(delete_user))
}

/// List a tenant's workspaces and projects
#[utoipa::path(get, path = "/api/tenants/{slug}/workspaces", tag = "tenant",
    responses((status = OK, body = Vec<Workspace>)))]
async fn list_workspaces(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewDirectory>,
    Path(slug): Path<String>,
) -> Reply<Vec<Workspace>> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.workspaces(&tenant).await?))
}

/// Create a workspace
#[utoipa::path(post, path = "/api/tenants/{slug}/workspaces", tag = "tenant", responses((status = OK, body = Changed)))]
async fn create_workspace(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path(slug): Path<String>,
    Json(workspace): Json<WorkspaceName>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.create_workspace(&tenant, &workspace.name).await?))
}

/// Rename a workspace
#[utoipa::path(put, path = "/api/tenants/{slug}/workspaces/{id}", tag = "tenant", responses((status = OK, body = Changed)))]
async fn rename_workspace(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path((slug, id)): Path<(String, Uuid)>,
    Json(workspace): Json<WorkspaceName>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.rename_workspace(&tenant, id, &workspace.name).await?))
}

/// Delete a workspace
#[utoipa::path(delete, path = "/api/tenants/{slug}/workspaces/{id}", tag = "tenant",
    responses((status = OK, body = Changed)))]
async fn delete_workspace(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path((slug, id)): Path<(String, Uuid)>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.delete_workspace(&tenant, id).await?))
}

/// Give a user a role in a workspace
///
/// If the tenant has a token issuer, a new or wider role waits for approval.
#[utoipa::path(put, path = "/api/tenants/{slug}/workspaces/{id}/members/{user}", tag = "tenant",
    responses((status = OK, body = Changed)))]
async fn set_membership(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path((slug, id, user)): Path<(String, Uuid, Uuid)>,
    Json(role): Json<MemberRole>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.set_membership(&tenant, id, user, &role).await?))
}

/// Remove a user from a workspace
#[utoipa::path(delete, path = "/api/tenants/{slug}/workspaces/{id}/members/{user}", tag = "tenant",
    responses((status = OK, body = Changed)))]
async fn remove_membership(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path((slug, id, user)): Path<(String, Uuid, Uuid)>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.remove_membership(&tenant, id, user).await?))
}

/// Create a project
#[utoipa::path(post, path = "/api/tenants/{slug}/projects", tag = "tenant", responses((status = OK, body = Changed)))]
async fn create_project(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path(slug): Path<String>,
    Json(project): Json<ProjectConfig>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.save_project(&tenant, None, project).await?))
}

/// Change a project
#[utoipa::path(put, path = "/api/tenants/{slug}/projects/{id}", tag = "tenant", responses((status = OK, body = Changed)))]
async fn change_project(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path((slug, id)): Path<(String, Uuid)>,
    Json(project): Json<ProjectConfig>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.save_project(&tenant, Some(id), project).await?))
}

/// Delete a project
#[utoipa::path(delete, path = "/api/tenants/{slug}/projects/{id}", tag = "tenant", responses((status = OK, body = Changed)))]
async fn delete_project(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path((slug, id)): Path<(String, Uuid)>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.delete_project(&tenant, id).await?))
}

/// List a tenant's users
#[utoipa::path(get, path = "/api/tenants/{slug}/users", tag = "tenant", params(UserFilter, Paging),
    responses((status = OK, body = Page<TenantUser>)))]
async fn list_users(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewDirectory>,
    Path(slug): Path<String>,
    Query(filter): Query<UserFilter>,
    Query(paging): Query<Paging>,
) -> Reply<Page<TenantUser>> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.users(&tenant, &filter, &paging).await?))
}

/// Add a user
#[utoipa::path(post, path = "/api/tenants/{slug}/users", tag = "tenant", responses((status = OK, body = Changed)))]
async fn create_user(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path(slug): Path<String>,
    Json(user): Json<NewUser>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.create_user(&tenant, &user).await?))
}

/// Change a user's limits
#[utoipa::path(put, path = "/api/tenants/{slug}/users/{id}/limits", tag = "limit", responses((status = OK, body = Changed)))]
async fn set_user_limits(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path((slug, id)): Path<(String, Uuid)>,
    Json(limits): Json<Limits>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.set_user_limits(&tenant, id, &limits).await?))
}

/// Remove a user
///
/// Also revokes their keys.
#[utoipa::path(delete, path = "/api/tenants/{slug}/users/{id}", tag = "tenant", responses((status = OK, body = Changed)))]
async fn delete_user(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path((slug, id)): Path<(String, Uuid)>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.delete_user(&tenant, id).await?))
}
