//! A tenant's API keys, its token issuer, and its own keys for providers.

use axum::routing::{delete, get, post, put};
use axum::{Json, Router};
use bulkhead_api::keys::{ApiKey, IssuedKey, KeyExpiry, KeyRotation, NewKey, TokenIssuer};
use bulkhead_api::organization::TenantProvider;
use bulkhead_api::{Changed, Page, Paging, Reason};
use bulkhead_store::vault::Secret;
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::Reply;
use super::extract::{Admin, Input, Path, Query};
use crate::{Gateway, Refusal};

pub fn routes() -> Router<Gateway> {
    Router::new()
        .route("/keys", get(list_keys).post(issue_key))
        .route("/keys/{id}", delete(revoke_key))
        .route("/keys/{id}/rotate", post(rotate_key))
        .route("/keys/{id}/expiry", put(set_key_expiry))
        .route("/token-issuer", get(token_issuer).put(set_token_issuer).delete(remove_token_issuer))
        .route("/providers", get(list_providers))
        .route("/providers/{name}/key", put(set_provider_key).delete(remove_provider_key))
}

async fn list_keys(admin: Admin, Query(paging): Query<Paging>) -> Reply<Page<ApiKey>> {
    Ok(Json(admin.store.keys(&admin.access()?, &paging).await?))
}

async fn issue_key(admin: Admin, Input(key): Input<NewKey>) -> Reply<IssuedKey> {
    let tenant = admin.access()?;
    admin.store.require_room_for_key(&tenant).await?;
    Ok(Json(admin.store.issue_key(&tenant, &key).await?))
}

async fn rotate_key(
    admin: Admin,
    Path(id): Path<Uuid>,
    Input(rotation): Input<KeyRotation>,
) -> Reply<IssuedKey> {
    let tenant = admin.access()?;
    admin.store.require_room_for_key(&tenant).await?;
    Ok(Json(admin.store.rotate_key(&tenant, id, &rotation).await?))
}

async fn set_key_expiry(
    admin: Admin,
    Path(id): Path<Uuid>,
    Input(expiry): Input<KeyExpiry>,
) -> Reply<Changed> {
    Ok(Json(admin.store.set_key_expiry(&admin.access()?, id, &expiry).await?))
}

async fn revoke_key(admin: Admin, Path(id): Path<Uuid>, Query(why): Query<Reason>) -> Reply<Changed> {
    Ok(Json(admin.store.revoke_key(&admin.access()?, id, why.reason.as_deref()).await?))
}

async fn token_issuer(admin: Admin) -> Reply<TokenIssuer> {
    Ok(Json(admin.store.token_issuer(&admin.access()?).await?))
}

async fn set_token_issuer(
    admin: Admin,
    Query(why): Query<Reason>,
    Input(issuer): Input<TokenIssuer>,
) -> Reply<Changed> {
    let tenant = admin.access()?;
    admin.store.require_own_audience(&tenant, &issuer).await?;
    Ok(Json(admin.store.set_token_issuer(&tenant, &issuer, why.reason.as_deref()).await?))
}

async fn remove_token_issuer(admin: Admin) -> Reply<Changed> {
    Ok(Json(admin.store.remove_token_issuer(&admin.access()?).await?))
}

async fn list_providers(admin: Admin) -> Reply<Vec<TenantProvider>> {
    Ok(Json(admin.store.tenant_providers(&admin.context).await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewProviderKey {
    api_key: String,
    region: Option<String>,
}

async fn set_provider_key(
    admin: Admin,
    Path(name): Path<String>,
    Input(body): Input<Value>,
) -> Reply<Changed> {
    // The parser's own account of a mistake could quote the key.
    let NewProviderKey { api_key, region } = serde_json::from_value(body)
        .map_err(|_| Refusal::invalid("The body takes the texts api_key and region, and nothing else."))?;
    let key = Secret::new(api_key);
    Ok(Json(admin.store.set_provider_key(&admin.context, &name, region.as_deref(), &key).await?))
}

async fn remove_provider_key(admin: Admin, Path(name): Path<String>) -> Reply<Changed> {
    Ok(Json(admin.store.remove_provider_key(&admin.access()?, &name).await?))
}
