//! Running batches. Each line is an ordinary call in the batch lane, admitted and metered like any other.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use bulkhead_store::homes::batches::{Batch, BatchJob, BatchStatus};
use bulkhead_store::{Error, Result};
use bytes::Bytes;
use futures_util::future::join_all;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use uuid::Uuid;

use super::input::{self, RequestLine};
use super::{endpoint_at, output};
use crate::call::Request;
use crate::{Gateway, Protocol, Refusal};

const POLL: Duration = Duration::from_millis(500);
const RENEWAL: Duration = Duration::from_secs(1);
/// On one gateway, and for one batch.
const JOBS_MAX: usize = 16;
const CALLS_MAX: usize = 8;
/// After this long a batch goes to the back of the queue, so that long ones do not keep others from starting.
const TURN: Duration = Duration::from_secs(60);
const REFUSED_PAUSE: Duration = Duration::from_secs(2);
const ANSWER_BYTES_MAX: usize = 64 << 20;

/// After `stop`, returns once the calls in flight have ended and their results are stored.
pub(crate) async fn run(gateway: Gateway, stop: CancellationToken) {
    let jobs = TaskTracker::new();
    while stop.run_until_cancelled(tokio::time::sleep(POLL)).await.is_some() {
        while jobs.len() < JOBS_MAX
            && let Ok(Some(job)) = gateway.store().claim_batch().await
        {
            jobs.spawn(take_turn(gateway.clone(), job, stop.child_token()));
        }
    }
    jobs.close();
    jobs.wait().await;
}

async fn take_turn(gateway: Gateway, job: BatchJob, over: CancellationToken) {
    // Never ends the work itself: an answer that has been paid for must still be stored.
    let keep_lease = async {
        let started = tokio::time::Instant::now();
        loop {
            tokio::time::sleep(RENEWAL).await;
            if matches!(job.renew().await, Ok(false)) || started.elapsed() > TURN {
                over.cancel();
            }
        }
    };
    tokio::select! {
        outcome = advance(&gateway, &job, &over) => if let Err(error) = outcome {
            tracing::warn!(%error, batch = %job.id(), "the batch resumes when its lease expires");
        },
        () = keep_lease => {}
    }
}

async fn advance(gateway: &Gateway, job: &BatchJob, over: &CancellationToken) -> Result<()> {
    while !over.is_cancelled() {
        let batch = match job.batch().await {
            Err(Error::NotFound(_)) => return job.close().await,
            found => found?,
        };
        match batch.status {
            BatchStatus::Validating => input::validate(job, &batch).await?,
            BatchStatus::InProgress => {
                join_all((0..CALLS_MAX).map(|_| send_lines(gateway, job, &batch, over)))
                    .await
                    .into_iter()
                    .collect::<Result<()>>()?;
                if !over.is_cancelled() {
                    job.finalize().await?;
                }
            }
            BatchStatus::Finalizing | BatchStatus::Cancelling => output::publish(job, &batch).await?,
            BatchStatus::Completed | BatchStatus::Failed | BatchStatus::Expired | BatchStatus::Cancelled => {
                return job.close().await;
            }
        }
    }
    job.release().await
}

async fn send_lines(
    gateway: &Gateway,
    job: &BatchJob,
    batch: &Batch,
    over: &CancellationToken,
) -> Result<()> {
    while !over.is_cancelled()
        && let Some((line, text)) = job.start_line().await?
    {
        let (request, request_id) = (RequestLine::read(&text)?, Uuid::now_v7());
        let (status, body) = match call(gateway, job, batch, &request, request_id).await {
            Ok(answer) => answer,
            Err(refusal) if is_temporary(&refusal) => {
                persist(|| job.return_line(line)).await?;
                over.run_until_cancelled(tokio::time::sleep(REFUSED_PAUSE)).await;
                continue;
            }
            Err(refusal) => (refusal.status.as_u16(), refusal.body(Protocol::OpenAi, request_id)),
        };
        let result = output::answered(&request.custom_id, request_id, status, body);
        persist(|| job.end_line(line, status == 200, &result)).await?;
    }
    Ok(())
}

async fn call(
    gateway: &Gateway,
    job: &BatchJob,
    batch: &Batch,
    request: &RequestLine<'_>,
    request_id: Uuid,
) -> Result<(u16, Value), Refusal> {
    let context = job.context(gateway.policy(), request_id)?;
    let body = Bytes::copy_from_slice(request.body.get().as_bytes());
    let response = gateway.call(context, Request::batch(endpoint_at(&batch.endpoint)?, body)).await?;
    let status = response.status().as_u16();
    let answer = axum::body::to_bytes(response.into_body(), ANSWER_BYTES_MAX).await.ok();
    let answer = answer.and_then(|bytes| serde_json::from_slice(&bytes).ok());
    Ok((
        status,
        answer
            .ok_or_else(|| Error::Internal("the answer to a batch line is too large or not JSON".into()))?,
    ))
}

/// A rate limit, a full queue or an outage: nothing was charged, and waiting can help.
fn is_temporary(refusal: &Refusal) -> bool {
    matches!(refusal.status.as_u16(), 429 | 503) && refusal.retry != crate::refusal::Retry::Never
}

/// Outlasts a short outage of the tenant's home.
async fn persist<F: Future<Output = Result<()>>>(write: impl FnMut() -> F) -> Result<()> {
    write
        .retry(ExponentialBuilder::new().with_max_times(5))
        .when(|error| matches!(error, Error::Unavailable(_)))
        .await
}
