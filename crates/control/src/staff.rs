//! Staff accounts.

use axum::extract::State;
use bulkhead_api::staff::{Account, AccountAccess, NewAccount, PasswordReset};
use bulkhead_api::{Changed, can};
use bulkhead_store::Store;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use uuid::Uuid;

use crate::http::{Allowed, Json, Path, Reply};

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new()
        .routes(routes!(list_accounts, create_account))
        .routes(routes!(set_account_access))
        .routes(routes!(reset_password))
}

/// List staff accounts
#[utoipa::path(get, path = "/api/staff", tag = "staff", responses((status = OK, body = Vec<Account>)))]
async fn list_accounts(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewStaff>,
) -> Reply<Vec<Account>> {
    Ok(Json(store.accounts(&grant).await?))
}

/// Create a staff account
///
/// The roles security and admin wait for approval.
#[utoipa::path(post, path = "/api/staff", tag = "staff", responses((status = OK, body = Changed)))]
async fn create_account(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageStaff>,
    Json(account): Json<NewAccount>,
) -> Reply<Changed> {
    Ok(Json(store.create_account(&grant, &account).await?))
}

/// Change an account's roles or disable it
#[utoipa::path(put, path = "/api/staff/{id}/access", tag = "staff", responses((status = OK, body = Changed)))]
async fn set_account_access(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageStaff>,
    Path(id): Path<Uuid>,
    Json(access): Json<AccountAccess>,
) -> Reply<Changed> {
    Ok(Json(store.set_account_access(&grant, id, &access).await?))
}

/// Reset an account's password
///
/// For a holder of security or admin, it waits for approval.
#[utoipa::path(post, path = "/api/staff/{id}/password", tag = "staff", responses((status = OK, body = Changed)))]
async fn reset_password(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageStaff>,
    Path(id): Path<Uuid>,
    Json(reset): Json<PasswordReset>,
) -> Reply<Changed> {
    Ok(Json(store.reset_password(&grant, id, &reset).await?))
}
