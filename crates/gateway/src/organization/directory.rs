//! A tenant's workspaces, projects, users and memberships.

use axum::routing::{delete, get, post, put};
use axum::{Json, Router};
use bulkhead_api::config::ProjectConfig;
use bulkhead_api::directory::{MemberRole, NewUser, TenantUser, UserFilter, Workspace, WorkspaceName};
use bulkhead_api::{Changed, Page, Paging};
use bulkhead_domain::limits::Limits;
use uuid::Uuid;

use super::Reply;
use super::extract::{Admin, Input, Path, Query};
use crate::Gateway;

pub fn routes() -> Router<Gateway> {
    Router::new()
        .route("/workspaces", get(list_workspaces).post(create_workspace))
        .route("/workspaces/{id}", put(rename_workspace).delete(delete_workspace))
        .route("/workspaces/{id}/members/{user}", put(set_membership).delete(remove_membership))
        .route("/projects", post(create_project))
        .route("/projects/{id}", put(change_project).delete(delete_project))
        .route("/users", get(list_users).post(create_user))
        .route("/users/{id}", delete(delete_user))
        .route("/users/{id}/limits", put(set_user_limits))
}

async fn list_workspaces(admin: Admin) -> Reply<Vec<Workspace>> {
    Ok(Json(admin.store.workspaces(&admin.access()?).await?))
}

async fn create_workspace(admin: Admin, Input(workspace): Input<WorkspaceName>) -> Reply<Changed> {
    Ok(Json(admin.store.create_workspace(&admin.access()?, &workspace.name).await?))
}

async fn rename_workspace(
    admin: Admin,
    Path(id): Path<Uuid>,
    Input(workspace): Input<WorkspaceName>,
) -> Reply<Changed> {
    Ok(Json(admin.store.rename_workspace(&admin.access()?, id, &workspace.name).await?))
}

async fn delete_workspace(admin: Admin, Path(id): Path<Uuid>) -> Reply<Changed> {
    Ok(Json(admin.store.delete_workspace(&admin.access()?, id).await?))
}

async fn set_membership(
    admin: Admin,
    Path((id, user)): Path<(Uuid, Uuid)>,
    Input(role): Input<MemberRole>,
) -> Reply<Changed> {
    Ok(Json(admin.store.set_membership(&admin.access()?, id, user, &role).await?))
}

async fn remove_membership(admin: Admin, Path((id, user)): Path<(Uuid, Uuid)>) -> Reply<Changed> {
    Ok(Json(admin.store.remove_membership(&admin.access()?, id, user).await?))
}

async fn create_project(admin: Admin, Input(project): Input<ProjectConfig>) -> Reply<Changed> {
    Ok(Json(admin.store.save_project(&admin.access()?, None, project).await?))
}

async fn change_project(
    admin: Admin,
    Path(id): Path<Uuid>,
    Input(project): Input<ProjectConfig>,
) -> Reply<Changed> {
    Ok(Json(admin.store.save_project(&admin.access()?, Some(id), project).await?))
}

async fn delete_project(admin: Admin, Path(id): Path<Uuid>) -> Reply<Changed> {
    Ok(Json(admin.store.delete_project(&admin.access()?, id).await?))
}

async fn list_users(
    admin: Admin,
    Query(filter): Query<UserFilter>,
    Query(paging): Query<Paging>,
) -> Reply<Page<TenantUser>> {
    Ok(Json(admin.store.users(&admin.access()?, &filter, &paging).await?))
}

async fn create_user(admin: Admin, Input(user): Input<NewUser>) -> Reply<Changed> {
    let tenant = admin.access()?;
    admin.store.require_room_for_user(&tenant).await?;
    Ok(Json(admin.store.create_user(&tenant, &user).await?))
}

async fn set_user_limits(admin: Admin, Path(id): Path<Uuid>, Input(limits): Input<Limits>) -> Reply<Changed> {
    Ok(Json(admin.store.set_user_limits(&admin.access()?, id, &limits).await?))
}

async fn delete_user(admin: Admin, Path(id): Path<Uuid>) -> Reply<Changed> {
    Ok(Json(admin.store.delete_user(&admin.access()?, id).await?))
}
