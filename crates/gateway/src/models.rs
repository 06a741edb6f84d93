//! `/v1/models`: the models that the caller can use now.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use bulkhead_store::TenantContext;
use bulkhead_store::policy::Model;
use serde_json::{Value, json};

use crate::{Caller, Gateway, Refusal};

pub fn routes() -> Router<Gateway> {
    Router::new().route("/v1/models", get(list)).route("/v1/models/{*name}", get(view))
}

pub fn not_found(name: &str) -> Refusal {
    Refusal::new(
        StatusCode::NOT_FOUND,
        "model_not_found",
        "The model does not exist, or your plan does not include it.",
    )
    .quoting(name)
    .about("model")
}

/// In the fields of both OpenAI's and Anthropic's lists, which share this path.
fn describe(gateway: &Gateway, context: &TenantContext, model: &Model) -> Option<Value> {
    (model.price_at(gateway.now()).is_some() && !context.routes(model).is_empty()).then(|| {
        json!({
            "id": model.name, "object": "model", "created": model.created_at.timestamp(), "owned_by": "system",
            "type": "model", "display_name": model.name, "created_at": model.created_at,
        })
    })
}

async fn list(State(gateway): State<Gateway>, Caller(context): Caller) -> Result<Json<Value>, Refusal> {
    let context = gateway.latest(&context).await?;
    let models: Vec<_> = context.models().filter_map(|model| describe(&gateway, &context, model)).collect();
    let [first, last] = [models.first(), models.last()].map(|model| model.map(|model| &model["id"]));
    Ok(Json(json!({"object": "list", "data": models, "has_more": false, "first_id": first, "last_id": last})))
}

async fn view(
    State(gateway): State<Gateway>,
    Caller(context): Caller,
    Path(name): Path<String>,
) -> Result<Json<Value>, Refusal> {
    let context = gateway.latest(&context).await?;
    context
        .model(&name)
        .and_then(|model| describe(&gateway, &context, model))
        .map(Json)
        .ok_or_else(|| not_found(&name))
}
