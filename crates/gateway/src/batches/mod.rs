//! `/v1/batches`, in OpenAI's shape.

mod input;
mod output;
pub(crate) mod worker;

use std::collections::BTreeMap;

use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use bulkhead_domain::usage::Endpoint;
use bulkhead_store::homes::batches::{Batch, BatchStatus, NewBatch};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::files::{FILE_ID, IdFormat, IdInPath, lifetime_of, page, page_size};
use crate::{Caller, Gateway, Refusal};

const BATCH_ID: IdFormat = IdFormat { prefix: "batch_", noun: "batch" };
const ENDPOINTS: [(&str, Endpoint); 3] = [
    ("/v1/chat/completions", Endpoint::Chat),
    ("/v1/responses", Endpoint::Responses),
    ("/v1/embeddings", Endpoint::Embeddings),
];
const COMPLETION_WINDOW: &str = "24h";
const BODY_BYTES_MAX: usize = 64 << 10;
const METADATA_PAIRS_MAX: usize = 16;
const METADATA_KEY_CHARS_MAX: usize = 64;
const METADATA_VALUE_CHARS_MAX: usize = 512;

pub(crate) fn routes() -> Router<Gateway> {
    Router::new()
        .route("/v1/batches", get(list).post(create).layer(DefaultBodyLimit::max(BODY_BYTES_MAX)))
        .route("/v1/batches/{id}", get(retrieve))
        .route("/v1/batches/{id}/cancel", post(cancel))
}

fn endpoint_at(path: &str) -> Result<Endpoint, Refusal> {
    let known = ENDPOINTS.iter().find(|(known, _)| *known == path).map(|(_, endpoint)| *endpoint);
    known.ok_or_else(|| {
        Refusal::invalid(format!("`endpoint` is one of: {}.", ENDPOINTS.map(|(path, _)| path).join(", ")))
    })
}

fn describe(batch: &Batch) -> Value {
    let seconds = |at: Option<DateTime<Utc>>| at.map(|at| at.timestamp());
    let ended_as = |status| seconds(batch.ended_at.filter(|_| batch.status == status));
    json!({
        "id": BATCH_ID.write(batch.id),
        "object": "batch",
        "endpoint": batch.endpoint,
        "completion_window": COMPLETION_WINDOW,
        "status": batch.status,
        "errors": (!batch.faults.is_empty()).then(|| json!({ "object": "list", "data": batch.faults })),
        "input_file_id": FILE_ID.write(batch.input_file_id),
        "output_file_id": batch.output_file_id.map(|id| FILE_ID.write(id)),
        "error_file_id": batch.error_file_id.map(|id| FILE_ID.write(id)),
        "request_counts": { "total": batch.total, "completed": batch.completed, "failed": batch.failed },
        "metadata": serde_json::from_slice::<Value>(&batch.metadata).unwrap_or_default(),
        "created_at": batch.created_at.timestamp(),
        "expires_at": batch.expires_at.timestamp(),
        "in_progress_at": seconds(batch.in_progress_at),
        "finalizing_at": seconds(batch.finalizing_at),
        "cancelling_at": seconds(batch.cancelling_at),
        "completed_at": ended_as(BatchStatus::Completed),
        "failed_at": ended_as(BatchStatus::Failed),
        "expired_at": ended_as(BatchStatus::Expired),
        "cancelled_at": ended_as(BatchStatus::Cancelled),
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Submission {
    input_file_id: String,
    endpoint: String,
    completion_window: String,
    metadata: Option<BTreeMap<String, String>>,
    output_expires_after: Option<Expiry>,
}

#[derive(Deserialize)]
struct Expiry {
    seconds: i64,
}

fn check_metadata(metadata: &BTreeMap<String, String>) -> Result<(), Refusal> {
    let fits = |(key, value): (&String, &String)| {
        key.chars().count() <= METADATA_KEY_CHARS_MAX && value.chars().count() <= METADATA_VALUE_CHARS_MAX
    };
    if metadata.len() <= METADATA_PAIRS_MAX && metadata.iter().all(fits) {
        return Ok(());
    }
    Err(Refusal::invalid(format!(
        "`metadata` takes {METADATA_PAIRS_MAX} pairs, with keys of up to {METADATA_KEY_CHARS_MAX} characters and values of up to {METADATA_VALUE_CHARS_MAX}."
    )))
}

async fn create(
    State(gateway): State<Gateway>,
    Caller(context): Caller,
    submission: Result<Json<Submission>, JsonRejection>,
) -> Result<Json<Value>, Refusal> {
    let Json(submission) = submission.map_err(|rejection| Refusal::invalid(rejection.body_text()))?;
    endpoint_at(&submission.endpoint)?;
    submission.metadata.as_ref().map(check_metadata).transpose()?;
    if submission.completion_window != COMPLETION_WINDOW {
        return Err(Refusal::invalid(format!("`completion_window` can only be {COMPLETION_WINDOW}.")));
    }
    let new = NewBatch {
        input_file_id: FILE_ID.read(&submission.input_file_id)?,
        endpoint: submission.endpoint,
        metadata: json!(submission.metadata).to_string().into_bytes(),
        output_lifetime: submission
            .output_expires_after
            .map(|expiry| lifetime_of(Some(expiry.seconds)))
            .transpose()?,
    };
    Ok(Json(describe(&gateway.store().create_batch(&context, new).await?)))
}

#[derive(Deserialize)]
struct Listing {
    after: Option<String>,
    limit: Option<u32>,
}

async fn list(
    State(gateway): State<Gateway>,
    Caller(context): Caller,
    listing: Result<Query<Listing>, QueryRejection>,
) -> Result<Json<Value>, Refusal> {
    let Query(listing) = listing.map_err(|rejection| Refusal::invalid(rejection.body_text()))?;
    let (after, limit) =
        (BATCH_ID.read_cursor(listing.after.as_deref())?, page_size(listing.limit, 20, 100)?);
    let (batches, more) = gateway.store().batches(&context)?.list(after, limit).await?;
    Ok(page(batches.iter().map(describe).collect(), more))
}

async fn retrieve(
    State(gateway): State<Gateway>,
    Caller(context): Caller,
    id: IdInPath,
) -> Result<Json<Value>, Refusal> {
    Ok(Json(describe(&gateway.store().batches(&context)?.get(BATCH_ID.read_path(id)?).await?)))
}

async fn cancel(
    State(gateway): State<Gateway>,
    Caller(context): Caller,
    id: IdInPath,
) -> Result<Json<Value>, Refusal> {
    Ok(Json(describe(&gateway.store().batches(&context)?.cancel(BATCH_ID.read_path(id)?).await?)))
}
