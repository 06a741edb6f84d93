//! Reads a provider's answer as it passes: how much was used, and where the answer ends.

use bulkhead_domain::usage::{Endpoint, Tokens};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use uuid::Uuid;

use super::object::{Object, Text};
use super::request::{Body, estimate_output};
use super::usage::{Counts, Usage};
use super::{Protocol, sse};
use crate::Refusal;

/// A whole answer, a stream's event, or any part of either that can hold usage or generated text.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Part<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Text<'a>>,
    usage: Option<&'a RawValue>,
    service_tier: Option<Text<'a>>,
    error: Option<&'a RawValue>,
    choices: Option<Vec<Choice<'a>>>,
    /// In `message_start`, and in the events of a response.
    message: Option<&'a RawValue>,
    response: Option<&'a RawValue>,
    delta: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
    output: Option<&'a RawValue>,
    data: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    finish_reason: Option<&'a RawValue>,
    #[serde(alias = "message")]
    delta: Option<&'a RawValue>,
}

/// The fields that hold generated text, directly or further down.
#[derive(Deserialize)]
struct Generated<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    text: Option<&'a RawValue>,
    reasoning_content: Option<&'a RawValue>,
    thinking: Option<&'a RawValue>,
    partial_json: Option<&'a RawValue>,
    arguments: Option<&'a RawValue>,
    function: Option<&'a RawValue>,
    tool_calls: Option<&'a RawValue>,
}

fn generated_bytes(json: &RawValue, depth: u8) -> usize {
    let (json, Some(depth)) = (json.get(), depth.checked_sub(1)) else { return 0 };
    let sum =
        |parts: &mut dyn Iterator<Item = &RawValue>| parts.map(|part| generated_bytes(part, depth)).sum();
    match json.as_bytes()[0] {
        b'"' => serde_json::from_str::<Text<'_>>(json).map_or(0, |text| text.0.len()),
        b'[' => sum(&mut serde_json::from_str::<Vec<&RawValue>>(json).into_iter().flatten()),
        _ => serde_json::from_str::<Generated<'_>>(json).map_or(0, |part| {
            let Generated {
                content,
                text,
                reasoning_content,
                thinking,
                partial_json,
                arguments,
                function,
                tool_calls,
            } = part;
            sum(&mut [
                content,
                text,
                reasoning_content,
                thinking,
                partial_json,
                arguments,
                function,
                tool_calls,
            ]
            .into_iter()
            .flatten())
        }),
    }
}

/// What to do with one frame of a stream.
pub enum Frame {
    Pass(Bytes),
    /// Part of the ending, which waits for the ledger.
    Hold(Bytes),
    Last(Bytes),
    Drop,
    /// The provider reported an error, or sent something unreadable.
    Broken(&'static str),
}

pub struct Meter {
    endpoint: Endpoint,
    wants_usage: bool,
    input_expected: i64,
    output_max: i64,
    choices_open: u32,
    counts: Counts,
    /// The counts cover the whole answer, not just its start.
    is_final: bool,
    output_seen: i64,
    pub service_tier: Option<String>,
}

impl Meter {
    pub fn new(body: &Body<'_>, output_max: i64) -> Self {
        Self {
            endpoint: body.endpoint,
            wants_usage: body.wants_usage,
            input_expected: body.input_expected,
            output_max,
            choices_open: body.choices,
            counts: Counts::default(),
            is_final: false,
            output_seen: 0,
            service_tier: body.service_tier.clone(),
        }
    }

    /// The tokens used, and whether any count is an estimate.
    pub fn tokens(&self) -> (Tokens, bool) {
        let reported =
            self.counts.output.map(i64::from).or((self.endpoint == Endpoint::Embeddings).then_some(0));
        let exact = reported.filter(|_| self.is_final);
        let output =
            exact.unwrap_or_else(|| self.output_seen.min(self.output_max).max(reported.unwrap_or(0)));
        (
            self.counts.tokens(self.endpoint.into(), self.input_expected, output),
            exact.is_none() || !self.counts.has_input(),
        )
    }

    /// Every choice has finished, so a stream that stops here has lost nothing but its last marker.
    pub fn is_complete(&self) -> bool {
        self.choices_open == 0
    }

    fn note_usage(&mut self, part: &Part<'_>, is_final: bool) {
        if let Some(tier) = &part.service_tier {
            self.service_tier = Some(tier.0.to_string());
        }
        if let Some(usage) = part.usage.and_then(|usage| serde_json::from_str::<Usage>(usage.get()).ok()) {
            self.counts.update(&usage);
            self.is_final = is_final;
            self.service_tier = usage.service_tier.or(self.service_tier.take());
        }
    }

    fn note_text(&mut self, part: &Part<'_>) {
        let of_choices = part.choices.iter().flatten().map(|choice| choice.delta);
        let generated = of_choices.chain([part.delta, part.content, part.output]).flatten();
        self.output_seen += generated.map(|json| estimate_output(generated_bytes(json, 6))).sum::<i64>();
    }

    /// `false` when `body` is not an answer at all.
    pub fn read_whole(&mut self, body: &[u8]) -> bool {
        let Ok(part) = serde_json::from_slice::<Part<'_>>(body) else { return false };
        self.note_usage(&part, true);
        if self.counts.output.is_none() {
            self.note_text(&part);
        }
        part.choices.is_some() || part.output.or(part.content).or(part.data).is_some()
    }

    pub fn read_frame(&mut self, frame: Bytes) -> Frame {
        let Some(data) = sse::data(&frame) else {
            return if self.is_complete() { Frame::Drop } else { Frame::Pass(frame) };
        };
        if *data == *b"[DONE]" {
            return if self.endpoint == Endpoint::Chat { Frame::Last(frame) } else { Frame::Drop };
        }
        let Ok(part) = serde_json::from_slice::<Part<'_>>(&data) else {
            return Frame::Broken("its stream was unreadable");
        };
        let kind = part.kind.as_ref().map_or("", |kind| &kind.0);
        let is_last = matches!(kind, "message_stop" | "response.completed" | "response.incomplete");
        if let Some(inner) =
            part.message.or(part.response).and_then(|inner| serde_json::from_str(inner.get()).ok())
        {
            self.note_usage(&inner, is_last || kind == "response.failed");
        }
        if part.error.is_some() || matches!(kind, "error" | "response.failed") {
            return Frame::Broken("it reported an error in its stream");
        }
        self.note_text(&part);
        let finished = part
            .choices
            .iter()
            .flatten()
            .filter(|choice| choice.finish_reason.is_some_and(|why| why.get() != "\"\""))
            .count();
        self.choices_open =
            self.choices_open.saturating_sub(finished as u32 + u32::from(kind == "message_delta"));
        let has_choices = part.choices.as_ref().is_some_and(|choices| !choices.is_empty());
        self.note_usage(&part, self.is_complete() || !has_choices);

        // We asked for the usage, so it is ours to remove.
        let mut rewritten = None;
        if self.endpoint == Endpoint::Chat
            && !self.wants_usage
            && memchr::memmem::find(&data, b"\"usage\"").is_some()
        {
            if part.usage.is_some() && !has_choices {
                return Frame::Drop;
            }
            rewritten = serde_json::from_slice::<Object<'_>>(&data).ok().map(|mut chunk| {
                chunk.remove("usage");
                Bytes::from(format!("data: {}\n\n", chunk.to_json().replace('\n', " ")))
            });
        }
        let frame = rewritten.unwrap_or_else(|| frame.clone());
        match (is_last, self.is_complete()) {
            (true, _) => Frame::Last(frame),
            (false, true) => Frame::Hold(frame),
            (false, false) => Frame::Pass(frame),
        }
    }
}

/// An error after the status line has gone, in the form that makes each SDK raise it.
pub fn error_frame(endpoint: Endpoint, refusal: &Refusal, request_id: Uuid) -> Bytes {
    let mut body = refusal.body(Protocol::from(endpoint), request_id);
    if endpoint == Endpoint::Responses {
        // This event is flat; the nested error is what the SDK looks for.
        body = json!({"type": "error", "code": refusal.code, "message": refusal.message, "param": null, "error": body["error"]});
    }
    let name = if endpoint == Endpoint::Chat { "" } else { "event: error\n" };
    format!("{name}data: {body}\n\n").into()
}
