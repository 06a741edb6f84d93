//! A batch's output and error files. Every request of the input is in exactly one of them.

use bulkhead_store::Result;
use bulkhead_store::homes::batches::{Batch, BatchJob, BatchStatus, Line};
use serde_json::{Value, json};
use uuid::Uuid;

use super::BATCH_ID;
use super::input::RequestLine;

fn entry(id: Uuid, custom_id: &str, response: Value, error: Value) -> Vec<u8> {
    let entry = json!({ "id": format!("batch_req_{}", id.simple()), "custom_id": custom_id, "response": response, "error": error });
    format!("{entry}\n").into_bytes()
}

pub(super) fn answered(custom_id: &str, request_id: Uuid, status: u16, body: Value) -> Vec<u8> {
    entry(
        request_id,
        custom_id,
        json!({ "status_code": status, "request_id": request_id, "body": body }),
        Value::Null,
    )
}

fn unanswered(request: &[u8], code: &str, message: &str) -> Result<Vec<u8>> {
    Ok(entry(
        Uuid::now_v7(),
        &RequestLine::read(request)?.custom_id,
        Value::Null,
        json!({ "code": code, "message": message }),
    ))
}

pub(super) async fn publish(job: &BatchJob, batch: &Batch) -> Result<()> {
    let file = |kind| job.files().upload(&format!("{}_{kind}.jsonl", BATCH_ID.write(batch.id)));
    let (mut output, mut errors) = ((file("output")?, 0), (file("error")?, 0));
    let (unsent_code, unsent_message) = match batch.status {
        BatchStatus::Cancelling => {
            ("batch_cancelled", "The batch was cancelled before this request was sent.")
        }
        _ => ("batch_expired", "The completion window ended before this request could be sent."),
    };
    let interrupted =
        "The gateway stopped during this request. It may have been charged, so it was not sent again.";
    let mut after = 0;
    loop {
        let lines = job.lines(after).await?;
        let Some((last, _)) = lines.last() else { return job.finish([output, errors]).await };
        after = *last;
        for (_, line) in lines {
            let ((upload, count), text) = match line {
                Line::Completed(result) => (&mut output, result),
                Line::Failed(result) => (&mut errors, result),
                Line::Unsent(request) => (&mut errors, unanswered(&request, unsent_code, unsent_message)?),
                Line::Interrupted(request) => {
                    (&mut errors, unanswered(&request, "request_interrupted", interrupted)?)
                }
            };
            upload.write(&text).await?;
            *count += 1;
        }
    }
}
