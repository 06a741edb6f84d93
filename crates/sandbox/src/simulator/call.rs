//! One call to the simulator: its slot, its pace and its fault.

use std::time::Duration;
use std::{future, io, iter};

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, sleep, sleep_until};

use super::answer::{Answer, Frames};
use super::{
    Behaviour, Fault, REMEMBERED_REQUESTS_MAX, Received, Shared, anthropic, chat, embeddings, responses,
};

#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    Chat,
    Responses,
    Embeddings,
    Messages,
}

const PATH_ENDINGS: [(&str, Protocol); 4] = [
    ("/chat/completions", Protocol::Chat),
    ("/responses", Protocol::Responses),
    ("/embeddings", Protocol::Embeddings),
    ("/messages", Protocol::Messages),
];

enum Step {
    Send(Bytes),
    /// Until this long after the response began, so that lateness does not add up.
    WaitUntil(Duration),
    Stall,
    Cut,
}

type Steps = Box<dyn Iterator<Item = Step> + Send>;

pub async fn answer(State(state): State<Shared>, uri: Uri, headers: HeaderMap, body: Bytes) -> Response {
    let request: Value = serde_json::from_slice(&body).unwrap_or_default();
    let (mut call, behaviour) =
        Call::arrive(state, Received { path: uri.to_string(), headers, body: request.clone() });
    let Some(&(_, protocol)) = PATH_ENDINGS.iter().find(|(ending, _)| uri.path().ends_with(ending)) else {
        return call.finish(refusal(Protocol::Chat, 404, "The simulated provider has no such endpoint."));
    };
    if !request.is_object() {
        return call.finish(refusal(protocol, 400, "The body is not a JSON object."));
    }
    call.take_turn().await;
    if !behaviour.first_token.is_zero() {
        sleep(behaviour.first_token).await;
    }

    let streamed = request["stream"] == true && protocol != Protocol::Embeddings;
    let answer = Answer::compose(&request, &behaviour);
    let steps: Steps = match &behaviour.fault {
        Some(Fault::Status(status)) => {
            return call.finish(refusal(protocol, *status, "A simulated failure."));
        }
        Some(Fault::Redirect(to)) => {
            return call.finish((StatusCode::TEMPORARY_REDIRECT, [(header::LOCATION, to.clone())]));
        }
        Some(Fault::ErrorAfter(_)) if !streamed => {
            return call.finish(refusal(protocol, 500, "A simulated failure."));
        }
        Some(Fault::Stall) => future::pending().await,
        Some(Fault::Garbage) => {
            Box::new(iter::once(Step::Send(Bytes::from_static(b"data: <html>\xff not the protocol\n\n"))))
        }
        Some(Fault::Endless) => {
            let filler = Bytes::from(vec![b'x'; 1 << 16]);
            Box::new(iter::once(Step::Send("data: ".into())).chain(iter::repeat(filler).map(Step::Send)))
        }
        _ => match protocol {
            Protocol::Chat if streamed => {
                in_frames(chat::frames(&answer, &request, uri.path().starts_with("/openai/")), &behaviour)
            }
            Protocol::Responses if streamed => in_frames(responses::frames(&answer), &behaviour),
            Protocol::Messages if streamed => in_frames(anthropic::frames(&answer), &behaviour),
            Protocol::Chat => at_once(&chat::whole(&answer, &request), answer.pieces.len(), &behaviour).await,
            Protocol::Responses => at_once(&responses::whole(&answer), answer.pieces.len(), &behaviour).await,
            Protocol::Messages => at_once(&anthropic::whole(&answer), answer.pieces.len(), &behaviour).await,
            Protocol::Embeddings => at_once(&embeddings::whole(&answer, &request), 0, &behaviour).await,
        },
    };
    let content_type = if streamed { "text/event-stream" } else { "application/json" };
    ([("content-type", content_type), ("x-simulated", "true")], perform(steps, call)).into_response()
}

fn refusal(protocol: Protocol, status: u16, message: &str) -> Response {
    let body = if protocol == Protocol::Messages {
        anthropic::error(status, message)
    } else {
        chat::error(status, message)
    };
    (StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR), Json(body)).into_response()
}

async fn at_once(body: &Value, tokens: usize, behaviour: &Behaviour) -> Steps {
    if !behaviour.per_token.is_zero() {
        sleep(behaviour.per_token * tokens as u32).await;
    }
    let body = Bytes::from(body.to_string());
    let half = Step::Send(body.slice(..body.len() / 2));
    match behaviour.fault {
        Some(Fault::StallAfter(_)) => Box::new([half, Step::Stall].into_iter()),
        Some(Fault::CutAfter(_)) => Box::new([half, Step::Cut].into_iter()),
        _ => Box::new(iter::once(Step::Send(body))),
    }
}

fn in_frames(frames: Frames, behaviour: &Behaviour) -> Steps {
    let send = |frame: String| Step::Send(frame.into());
    let (tokens, ending) = match behaviour.fault {
        Some(Fault::StallAfter(tokens)) => (tokens, vec![Step::Stall]),
        Some(Fault::CutAfter(tokens)) => (tokens, vec![Step::Cut]),
        Some(Fault::ErrorAfter(tokens)) => (tokens, vec![send(frames.error)]),
        _ => (u32::MAX, frames.closing.into_iter().map(send).collect()),
    };
    let per_token = behaviour.per_token;
    let paced = (1..=tokens)
        .zip(frames.tokens)
        .flat_map(move |(count, frame)| [Step::WaitUntil(per_token * count), send(frame)]);
    Box::new(frames.opening.into_iter().map(send).chain(paced).chain(ending))
}

fn perform(steps: Steps, call: Call) -> Body {
    let began = Instant::now();
    Body::from_stream(stream::unfold((steps.peekable(), call), move |(mut steps, mut call)| async move {
        let chunk = loop {
            match steps.next()? {
                Step::Send(bytes) => break Ok(bytes),
                Step::WaitUntil(due) if due.is_zero() => {}
                Step::WaitUntil(due) => sleep_until(began + due).await,
                Step::Stall => future::pending().await,
                Step::Cut => {
                    // The server drops what it has not yet flushed when a body fails.
                    sleep(Duration::from_millis(20)).await;
                    break Err(io::Error::other("a simulated cut"));
                }
            }
        };
        if steps.peek().is_none() {
            call.end(true);
        }
        Some((chunk, (steps, call)))
    }))
}

/// Keeps the counts true however the call ends.
struct Call {
    state: Shared,
    slot: Option<OwnedSemaphorePermit>,
    running: bool,
    ended: bool,
}

impl Call {
    fn arrive(state: Shared, request: Received) -> (Self, Behaviour) {
        let behaviour = {
            let mut state = state.lock();
            state.counts.received += 1;
            if state.requests.len() == REMEMBERED_REQUESTS_MAX {
                state.requests.pop_front();
            }
            state.requests.push_back(request);
            state.script.pop_front().unwrap_or_else(|| state.behaviour.clone())
        };
        (Self { state, slot: None, running: false, ended: false }, behaviour)
    }

    async fn take_turn(&mut self) {
        let slots = self.state.lock().slots.clone();
        if let Some(slots) = slots {
            self.slot = slots.acquire_owned().await.ok();
        }
        self.running = true;
        let gate = {
            let mut state = self.state.lock();
            state.counts.running += 1;
            state.counts.peak = state.counts.peak.max(state.counts.running);
            state.gate.clone()
        };
        if let Some(gate) = gate
            && let Ok(permit) = gate.acquire().await
        {
            permit.forget();
        }
    }

    fn finish(mut self, response: impl IntoResponse) -> Response {
        self.end(true);
        response.into_response()
    }

    fn end(&mut self, whole: bool) {
        if std::mem::replace(&mut self.ended, true) {
            return;
        }
        let counts = &mut self.state.lock().counts;
        *(if whole { &mut counts.finished } else { &mut counts.cancelled }) += 1;
        counts.running -= usize::from(self.running);
        self.slot = None;
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.end(false);
    }
}
