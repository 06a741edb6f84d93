//! A call as it arrives: its body, and the headers that steer it.

use std::future::ready;
use std::time::Duration;

use axum::body::Body;
use axum::http::HeaderMap;
use axum::http::header::CONTENT_LENGTH;
use bulkhead_domain::usage::{Endpoint, Lane};
use bytes::Bytes;
use futures_util::StreamExt;
use http_body_util::{BodyExt, LengthLimitError, Limited};

use crate::Refusal;
use crate::caller::header;
use crate::upstream::FORWARDED;

const BODY_BYTES_MAX: usize = 32 << 20;
const BODY_TIMEOUT: Duration = Duration::from_secs(120);
const DISCARD_BYTES_MAX: usize = 256 << 20;
const DISCARD_TIMEOUT: Duration = Duration::from_secs(10);
const INTERACTIVE_WAIT: Duration = Duration::from_secs(120);
/// Also the longest deadline that a caller may ask for.
const BATCH_WAIT: Duration = Duration::from_secs(3600);
const RUN_ID_BYTES_MAX: usize = 128;

pub struct Request {
    pub(super) endpoint: Endpoint,
    pub(super) body: Bytes,
    pub(super) lane: Lane,
    /// How long it may wait to start.
    pub(super) wait_max: Duration,
    pub(super) run_id: Option<String>,
    /// Narrows the run's tools for this and all later calls.
    pub(super) run_tools: Option<Vec<String>>,
    pub(super) forwarded: HeaderMap,
    /// Whether the caller can take a stream.
    pub(super) may_stream: bool,
}

impl Request {
    pub fn batch(endpoint: Endpoint, body: Bytes) -> Self {
        let (lane, wait_max, forwarded) = (Lane::Batch, BATCH_WAIT, HeaderMap::new());
        Self { endpoint, body, lane, wait_max, run_id: None, run_tools: None, forwarded, may_stream: false }
    }

    pub(super) async fn receive(
        endpoint: Endpoint,
        headers: &HeaderMap,
        body: Body,
    ) -> Result<Self, Refusal> {
        let lane = header(headers, "x-bulkhead-lane")?.map_or(Ok(Lane::Interactive), str::parse);
        let lane = lane.map_err(|_| Refusal::invalid("x-bulkhead-lane must be interactive or batch."))?;
        let wait_max = match header(headers, "x-bulkhead-deadline-ms")? {
            Some(ms) => {
                ms.parse().ok().map(Duration::from_millis).filter(|wait| *wait <= BATCH_WAIT).ok_or_else(
                    || {
                        Refusal::invalid(format!(
                            "x-bulkhead-deadline-ms must be a whole number up to {}.",
                            BATCH_WAIT.as_millis()
                        ))
                    },
                )?
            }
            None if lane == Lane::Batch => BATCH_WAIT,
            None => INTERACTIVE_WAIT,
        };
        let run_id = header(headers, "x-bulkhead-run-id")?;
        if run_id.is_some_and(|id| {
            id.is_empty() || id.len() > RUN_ID_BYTES_MAX || !id.bytes().all(|byte| byte.is_ascii_graphic())
        }) {
            return Err(Refusal::invalid(format!(
                "x-bulkhead-run-id must be 1 to {RUN_ID_BYTES_MAX} ASCII characters, without spaces."
            )));
        }
        let run_tools = header(headers, "x-bulkhead-run-tools")?;
        if run_tools.is_some() && run_id.is_none() {
            return Err(Refusal::invalid("x-bulkhead-run-tools needs x-bulkhead-run-id."));
        }
        let forwarded = headers.iter().filter(|(name, _)| FORWARDED.contains(&name.as_str()));
        Ok(Self {
            endpoint,
            lane,
            wait_max,
            run_id: run_id.map(str::to_owned),
            run_tools: run_tools.map(|names| names.split(',').map(|name| name.trim().to_owned()).collect()),
            forwarded: forwarded.map(|(name, value)| (name.clone(), value.clone())).collect(),
            may_stream: true,
            body: read_body(headers, body).await?,
        })
    }
}

async fn read_body(headers: &HeaderMap, body: Body) -> Result<Bytes, Refusal> {
    let too_large = || Refusal::too_large(format!("The request body exceeds {} MiB.", BODY_BYTES_MAX >> 20));
    if headers.get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok())
        > Some(BODY_BYTES_MAX)
    {
        // Closing on a client that is still sending would reset its connection before it read the reason.
        let discard = Limited::new(body, DISCARD_BYTES_MAX)
            .into_data_stream()
            .take_while(|piece| ready(piece.is_ok()))
            .count();
        tokio::spawn(tokio::time::timeout(DISCARD_TIMEOUT, discard));
        return Err(too_large());
    }
    match tokio::time::timeout(BODY_TIMEOUT, Limited::new(body, BODY_BYTES_MAX).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        _ => Err(Refusal::invalid(format!(
            "The request body was cut off, or took over {} seconds.",
            BODY_TIMEOUT.as_secs()
        ))),
    }
}
