//! Reading a batch's input file. Nothing is sent unless every line is well formed.

use std::collections::HashSet;
use std::pin::pin;

use bulkhead_store::homes::batches::{Batch, BatchJob, InputFault};
use bulkhead_store::{Error, Result};
use futures_util::TryStreamExt;
use serde::Deserialize;
use serde_json::value::RawValue;

const FILE_BYTES_MAX: u64 = 200 << 20;
const LINE_BYTES_MAX: usize = 8 << 20;
const REQUESTS_MAX: usize = 50_000;
const CUSTOM_ID_BYTES_MAX: usize = 512;
const FAULTS_MAX: usize = 20;
const FLUSH_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
pub(super) struct RequestLine<'a> {
    pub custom_id: String,
    method: String,
    url: String,
    #[serde(borrow)]
    pub body: &'a RawValue,
}

impl<'a> RequestLine<'a> {
    /// For a line that has passed validation.
    pub(super) fn read(line: &'a [u8]) -> Result<Self> {
        serde_json::from_slice(line).map_err(|_| Error::Internal("a stored batch line is malformed".into()))
    }
}

#[derive(Default)]
struct Reader {
    /// The number of the line being read, less one.
    lines: i32,
    partial: Vec<u8>,
    custom_ids: HashSet<String>,
    faults: Vec<InputFault>,
    /// Good lines not yet stored.
    accepted: Vec<(i32, Vec<u8>)>,
}

impl Reader {
    fn fault(&mut self, code: &str, message: impl Into<String>, line: Option<i32>) {
        self.faults.push(InputFault { code: code.into(), message: message.into(), line });
    }

    /// False when there is no point in reading on.
    fn feed(&mut self, chunk: &[u8], endpoint: &str) -> bool {
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            self.partial.extend_from_slice(piece);
            if self.partial.len() > LINE_BYTES_MAX {
                self.fault(
                    "line_too_large",
                    format!("A line can be at most {} MiB.", LINE_BYTES_MAX >> 20),
                    Some(self.lines + 1),
                );
                return false;
            }
            if piece.ends_with(b"\n") {
                self.end_line(endpoint);
            }
            if self.custom_ids.len() > REQUESTS_MAX {
                self.fault(
                    "too_many_requests",
                    format!("A batch takes at most {REQUESTS_MAX} requests."),
                    Some(self.lines),
                );
                return false;
            }
            if self.faults.len() >= FAULTS_MAX {
                return false;
            }
        }
        true
    }

    fn end_line(&mut self, endpoint: &str) {
        let text = std::mem::take(&mut self.partial);
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text).trim_ascii();
        self.lines += 1;
        if text.is_empty() {
            return;
        }
        match self.check(text, endpoint) {
            Ok(()) => self.accepted.push((self.lines, text.to_vec())),
            Err((code, message)) => self.fault(code, message, Some(self.lines)),
        }
    }

    fn check(&mut self, text: &[u8], endpoint: &str) -> Result<(), (&'static str, String)> {
        let request = serde_json::from_slice::<RequestLine>(text)
            .ok()
            .filter(|request| request.body.get().starts_with('{'));
        let request = request.ok_or((
            "invalid_json_line",
            "A line is a JSON object with `custom_id`, `method`, `url` and `body`.".into(),
        ))?;
        if request.method != "POST" || request.url != endpoint {
            return Err((
                "mismatched_endpoint",
                format!("Every line must POST to the batch's endpoint, {endpoint}."),
            ));
        }
        if !(1..=CUSTOM_ID_BYTES_MAX).contains(&request.custom_id.len()) {
            return Err((
                "invalid_custom_id",
                format!("`custom_id` is 1 to {CUSTOM_ID_BYTES_MAX} bytes long."),
            ));
        }
        if !self.custom_ids.insert(request.custom_id) {
            return Err(("duplicate_custom_id", "An earlier line has the same `custom_id`.".into()));
        }
        Ok(())
    }

    async fn read(&mut self, job: &BatchJob, batch: &Batch) -> Result<()> {
        let (file, parts) = job.files().content(batch.input_file_id).await?;
        if file.bytes > FILE_BYTES_MAX {
            self.fault(
                "file_too_large",
                format!("A batch's input can be at most {} MiB.", FILE_BYTES_MAX >> 20),
                None,
            );
            return Ok(());
        }
        let mut parts = pin!(parts);
        while let Some(part) = parts.try_next().await? {
            if !self.feed(&part, &batch.endpoint) {
                return Ok(());
            }
            if self.accepted.iter().map(|(_, line)| line.len()).sum::<usize>() >= FLUSH_BYTES {
                job.add_lines(&std::mem::take(&mut self.accepted)).await?;
            }
        }
        self.feed(b"\n", &batch.endpoint);
        if self.custom_ids.is_empty() && self.faults.is_empty() {
            self.fault("empty_file", "The input file has no requests.", None);
        }
        job.add_lines(&self.accepted).await
    }
}

pub(super) async fn validate(job: &BatchJob, batch: &Batch) -> Result<()> {
    let mut reader = Reader::default();
    match reader.read(job, batch).await {
        Err(Error::NotFound(_)) => {
            reader.fault("file_not_found", "The input file was deleted before it could be read.", None)
        }
        outcome => outcome?,
    }
    job.validated(reader.custom_ids.len() as i32, &reader.faults).await
}
