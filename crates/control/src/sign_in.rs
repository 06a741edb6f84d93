//! Signing in and out.

use axum::Extension;
use axum::extract::State;
use bulkhead_api::Changed;
use bulkhead_api::staff::{Me, PasswordChange, SignIn, SignedIn};
use bulkhead_store::Store;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::envelope::RequestId;
use crate::http::{Anyone, Json, Reply};

pub fn routes() -> OpenApiRouter<Store> {
    OpenApiRouter::new()
        .routes(routes!(sign_in))
        .routes(routes!(sign_out))
        .routes(routes!(get_me))
        .routes(routes!(change_password))
}

/// Sign in
#[utoipa::path(post, path = "/api/sign-in", tag = "sign_in", security(()), responses((status = OK, body = SignedIn)))]
async fn sign_in(
    State(store): State<Store>,
    Extension(id): Extension<RequestId>,
    Json(request): Json<SignIn>,
) -> Reply<SignedIn> {
    Ok(Json(store.sign_in(&request, id.0).await?))
}

/// Sign out
///
/// Also ends the caller's break-glass sessions.
#[utoipa::path(post, path = "/api/sign-out", tag = "sign_in", responses((status = OK, body = Changed)))]
async fn sign_out(State(store): State<Store>, Anyone(staff): Anyone) -> Reply<Changed> {
    Ok(Json(Changed::at_once(store.sign_out(&staff).await?)))
}

/// See who is signed in
#[utoipa::path(get, path = "/api/me", tag = "sign_in", responses((status = OK, body = Me)))]
async fn get_me(State(store): State<Store>, Anyone(staff): Anyone) -> Reply<Me> {
    Ok(Json(store.me(&staff).await?))
}

/// Change their own password
#[utoipa::path(post, path = "/api/me/password", tag = "staff", responses((status = OK, body = Changed)))]
async fn change_password(
    State(store): State<Store>,
    Anyone(staff): Anyone,
    Json(change): Json<PasswordChange>,
) -> Reply<Changed> {
    Ok(Json(Changed::at_once(store.change_password(&staff, &change).await?)))
}
