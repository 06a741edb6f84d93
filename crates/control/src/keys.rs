//! A tenant's credentials.

use axum::extract::State;
use bulkhead_api::keys::{ApiKey, IssuedKey, KeyExpiry, KeyRotation, NewKey, TokenIssuer};
use bulkhead_api::{Changed, Page, Paging, Reason, can};
use bulkhead_store::Store;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use uuid::Uuid;

use crate::http::{Allowed, Json, Path, Query, Reply};

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new()
        .routes(routes!(list_keys, issue_key))
        .routes(routes!(collect_key))
        .routes(routes!(rotate_key))
        .routes(routes!(set_key_expiry))
        .routes(routes!(revoke_key))
        .routes(routes!(get_token_issuer, set_token_issuer, remove_token_issuer))
}

/// List a tenant's keys
#[utoipa::path(get, path = "/api/tenants/{slug}/keys", tag = "key", params(Paging),
    responses((status = OK, body = Page<ApiKey>)))]
async fn list_keys(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewDirectory>,
    Path(slug): Path<String>,
    Query(paging): Query<Paging>,
) -> Reply<Page<ApiKey>> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.keys(&tenant, &paging).await?))
}

/// Issue a key
///
/// A tenant's first credential comes at once. Any other waits for approval, and is then collected.
#[utoipa::path(post, path = "/api/tenants/{slug}/keys", tag = "key", responses((status = OK, body = IssuedKey)))]
async fn issue_key(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path(slug): Path<String>,
    Json(key): Json<NewKey>,
) -> Reply<IssuedKey> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.issue_key(&tenant, &key).await?))
}

/// Collect an approved key
#[utoipa::path(post, path = "/api/tenants/{slug}/keys/{id}/collect", tag = "key",
    responses((status = OK, body = IssuedKey)))]
async fn collect_key(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path((slug, id)): Path<(String, Uuid)>,
) -> Reply<IssuedKey> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.collect_key(&tenant, id).await?))
}

/// Rotate a key
#[utoipa::path(post, path = "/api/tenants/{slug}/keys/{id}/rotate", tag = "key", responses((status = OK, body = IssuedKey)))]
async fn rotate_key(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path((slug, id)): Path<(String, Uuid)>,
    Json(rotation): Json<KeyRotation>,
) -> Reply<IssuedKey> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.rotate_key(&tenant, id, &rotation).await?))
}

/// Set a key to expire
#[utoipa::path(put, path = "/api/tenants/{slug}/keys/{id}/expiry", tag = "key", responses((status = OK, body = Changed)))]
async fn set_key_expiry(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::RevokeKeys>,
    Path((slug, id)): Path<(String, Uuid)>,
    Json(expiry): Json<KeyExpiry>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.set_key_expiry(&tenant, id, &expiry).await?))
}

/// Revoke a key
#[utoipa::path(delete, path = "/api/tenants/{slug}/keys/{id}", tag = "key", params(Reason),
    responses((status = OK, body = Changed)))]
async fn revoke_key(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::RevokeKeys>,
    Path((slug, id)): Path<(String, Uuid)>,
    Query(why): Query<Reason>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.revoke_key(&tenant, id, why.reason.as_deref()).await?))
}

/// See a tenant's token issuer
#[utoipa::path(get, path = "/api/tenants/{slug}/token-issuer", tag = "key", responses((status = OK, body = TokenIssuer)))]
async fn get_token_issuer(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ViewDirectory>,
    Path(slug): Path<String>,
) -> Reply<TokenIssuer> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.token_issuer(&tenant).await?))
}

/// Set a tenant's token issuer
#[utoipa::path(put, path = "/api/tenants/{slug}/token-issuer", tag = "key", params(Reason),
    responses((status = OK, body = Changed)))]
async fn set_token_issuer(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path(slug): Path<String>,
    Query(why): Query<Reason>,
    Json(issuer): Json<TokenIssuer>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.set_token_issuer(&tenant, &issuer, why.reason.as_deref()).await?))
}

/// Remove a tenant's token issuer
#[utoipa::path(delete, path = "/api/tenants/{slug}/token-issuer", tag = "key", responses((status = OK, body = Changed)))]
async fn remove_token_issuer(
    State(store): State<Store>,
    Allowed(grant): Allowed<can::ManageTenants>,
    Path(slug): Path<String>,
) -> Reply<Changed> {
    let tenant = store.tenant_access(&grant, &slug).await?;
    Ok(Json(store.remove_token_issuer(&tenant).await?))
}
