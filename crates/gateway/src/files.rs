//! `/v1/files`, in OpenAI's shape.

use axum::body::Body;
use axum::extract::multipart::{Field, MultipartError, MultipartRejection};
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{DefaultBodyLimit, Multipart, Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use bulkhead_store::homes::files::{FILE_BYTES_MAX, File, FileQuery, Files, Upload};
use chrono::TimeDelta;
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;
use uuid::Uuid;

use crate::{Caller, Gateway, Refusal};

const PURPOSES: &[&str] = &["assistants", "batch", "fine-tune", "vision", "user_data", "evals"];
const PAGE_MAX: u32 = 10_000;
/// Room beside the file for the form's other fields and its framing.
const FORM_BYTES_MAX: u64 = FILE_BYTES_MAX + (64 << 10);
const FIELD_BYTES_MAX: usize = 256;
const UPLOAD_SILENCE_MAX: Duration = Duration::from_secs(60);
const LIFETIME_SECONDS: std::ops::RangeInclusive<i64> = 3600..=30 * 24 * 3600;

pub(crate) fn routes() -> Router<Gateway> {
    Router::new()
        .route("/v1/files", get(list).post(create).layer(DefaultBodyLimit::max(FORM_BYTES_MAX as usize)))
        .route("/v1/files/{id}", get(retrieve).delete(delete))
        .route("/v1/files/{id}/content", get(content))
}

/// How one kind of object's ids are written.
pub(crate) struct IdFormat {
    pub prefix: &'static str,
    pub noun: &'static str,
}

pub(crate) type IdInPath = Result<Path<String>, PathRejection>;

pub(crate) const FILE_ID: IdFormat = IdFormat { prefix: "file-", noun: "file" };

impl IdFormat {
    pub(crate) fn write(&self, id: Uuid) -> String {
        format!("{}{}", self.prefix, id.simple())
    }

    /// An id that is not one of ours is an object that does not exist.
    pub(crate) fn read(&self, text: &str) -> Result<Uuid, Refusal> {
        let id = text.strip_prefix(self.prefix).and_then(|id| Uuid::try_parse(id).ok());
        id.ok_or_else(|| bulkhead_store::Error::NotFound(format!("The {}", self.noun)).into())
    }

    pub(crate) fn read_path(&self, path: IdInPath) -> Result<Uuid, Refusal> {
        self.read(path.as_ref().map_or("", |Path(text)| text))
    }

    pub(crate) fn read_cursor(&self, after: Option<&str>) -> Result<Option<Uuid>, Refusal> {
        after
            .map(|id| {
                self.read(id).map_err(|_| Refusal::invalid(format!("`after` is not a {} id.", self.noun)))
            })
            .transpose()
    }
}

pub(crate) fn page_size(limit: Option<u32>, default: u32, max: u32) -> Result<u32, Refusal> {
    Some(limit.unwrap_or(default))
        .filter(|limit| (1..=max).contains(limit))
        .ok_or_else(|| Refusal::invalid(format!("`limit` is 1 to {max}.")))
}

pub(crate) fn page(data: Vec<Value>, has_more: bool) -> Json<Value> {
    let [first, last] = [data.first(), data.last()].map(|object| object.map(|object| &object["id"]));
    Json(json!({ "object": "list", "first_id": first, "last_id": last, "has_more": has_more, "data": data }))
}

fn describe(file: &File) -> Value {
    json!({
        "id": FILE_ID.write(file.id),
        "object": "file",
        "bytes": file.bytes,
        "created_at": file.created_at.timestamp(),
        "expires_at": file.expires_at.map(|at| at.timestamp()),
        "filename": file.name,
        "purpose": file.purpose,
        "status": "processed",
    })
}

fn too_large() -> Refusal {
    Refusal::too_large(format!("A file can be at most {} MiB.", FILE_BYTES_MAX >> 20))
}

/// Waits for the next piece of the form.
async fn receive<T>(piece: impl Future<Output = Result<T, MultipartError>>) -> Result<T, Refusal> {
    let silent = |_| {
        Refusal::invalid(format!("The upload sent nothing for {} seconds.", UPLOAD_SILENCE_MAX.as_secs()))
    };
    tokio::time::timeout(UPLOAD_SILENCE_MAX, piece).await.map_err(silent)?.map_err(|error| {
        match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => too_large(),
            _ => Refusal::invalid("The multipart form is malformed or incomplete."),
        }
    })
}

async fn store_file(files: &Files, mut field: Field<'_>) -> Result<Upload, Refusal> {
    let mut upload =
        files.upload(field.file_name().ok_or_else(|| Refusal::invalid("`file` needs a file name."))?)?;
    while let Some(chunk) = receive(field.chunk()).await? {
        if upload.bytes() + chunk.len() as u64 > FILE_BYTES_MAX {
            return Err(too_large());
        }
        upload.write(&chunk).await?;
    }
    Ok(upload)
}

async fn short_text(mut field: Field<'_>) -> Result<String, Refusal> {
    let mut text = Vec::new();
    while let Some(chunk) = receive(field.chunk()).await? {
        if text.len() + chunk.len() > FIELD_BYTES_MAX {
            return Err(Refusal::invalid(format!(
                "A form field other than `file` can be at most {FIELD_BYTES_MAX} bytes."
            )));
        }
        text.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn purpose_of(text: &str) -> Result<&'static str, Refusal> {
    let known = PURPOSES.iter().find(|purpose| **purpose == text);
    known.copied().ok_or_else(|| Refusal::invalid(format!("`purpose` is one of: {}.", PURPOSES.join(", "))))
}

pub(crate) fn lifetime_of(seconds: Option<i64>) -> Result<TimeDelta, Refusal> {
    let (min, max) = LIFETIME_SECONDS.into_inner();
    let seconds = seconds.filter(|seconds| LIFETIME_SECONDS.contains(seconds));
    seconds.map(TimeDelta::seconds).ok_or_else(|| {
        Refusal::invalid(format!("A file expires {min} to {max} seconds after it is created."))
    })
}

async fn create(
    State(gateway): State<Gateway>,
    Caller(context): Caller,
    headers: HeaderMap,
    form: Result<Multipart, MultipartRejection>,
) -> Result<Json<Value>, Refusal> {
    let files = gateway.store().files(&context)?;
    let declared =
        headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    if declared.is_some_and(|bytes| bytes > FORM_BYTES_MAX) {
        return Err(too_large());
    }
    let mut form = form.map_err(|_| Refusal::invalid("Send the file as multipart/form-data."))?;
    let (mut upload, mut purpose, mut lifetime) = (None, None, None);
    while let Some(field) = receive(form.next_field()).await? {
        match field.name().unwrap_or_default() {
            "file" if upload.is_none() => upload = Some(store_file(&files, field).await?),
            "purpose" => purpose = Some(purpose_of(&short_text(field).await?)?),
            "expires_after[seconds]" => lifetime = Some(lifetime_of(short_text(field).await?.parse().ok())?),
            "expires_after[anchor]" => {
                if short_text(field).await? != "created_at" {
                    return Err(Refusal::invalid("`expires_after[anchor]` can only be created_at."));
                }
            }
            _ => {
                return Err(Refusal::invalid(
                    "The form takes one `file`, `purpose` and `expires_after`, and nothing else.",
                ));
            }
        }
    }
    let upload = upload.ok_or_else(|| Refusal::invalid("The form has no `file`."))?;
    let purpose = purpose.ok_or_else(|| Refusal::invalid("The form has no `purpose`."))?;
    Ok(Json(describe(&upload.finish(purpose, lifetime).await?)))
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Order {
    Asc,
    #[default]
    Desc,
}

#[derive(Deserialize)]
struct Listing {
    purpose: Option<String>,
    after: Option<String>,
    limit: Option<u32>,
    #[serde(default)]
    order: Order,
}

async fn list(
    State(gateway): State<Gateway>,
    Caller(context): Caller,
    listing: Result<Query<Listing>, QueryRejection>,
) -> Result<Json<Value>, Refusal> {
    let Query(listing) = listing.map_err(|rejection| Refusal::invalid(rejection.body_text()))?;
    let query = FileQuery {
        purpose: listing.purpose.filter(|purpose| !purpose.is_empty()),
        after: FILE_ID.read_cursor(listing.after.as_deref())?,
        oldest_first: listing.order == Order::Asc,
        limit: page_size(listing.limit, PAGE_MAX, PAGE_MAX)?,
    };
    let (files, more) = gateway.store().files(&context)?.list(&query).await?;
    Ok(page(files.iter().map(describe).collect(), more))
}

async fn retrieve(
    State(gateway): State<Gateway>,
    Caller(context): Caller,
    id: IdInPath,
) -> Result<Json<Value>, Refusal> {
    Ok(Json(describe(&gateway.store().files(&context)?.get(FILE_ID.read_path(id)?).await?)))
}

async fn delete(
    State(gateway): State<Gateway>,
    Caller(context): Caller,
    id: IdInPath,
) -> Result<Json<Value>, Refusal> {
    let id = FILE_ID.read_path(id)?;
    gateway.store().files(&context)?.delete(id).await?;
    Ok(Json(json!({ "id": FILE_ID.write(id), "object": "file", "deleted": true })))
}

async fn content(
    State(gateway): State<Gateway>,
    Caller(context): Caller,
    id: IdInPath,
) -> Result<impl IntoResponse, Refusal> {
    let (file, parts) = gateway.store().files(&context)?.content(FILE_ID.read_path(id)?).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_LENGTH, file.bytes.to_string()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".to_owned()),
    ];
    Ok((headers, Body::from_stream(parts)))
}
