//! A simulated model provider. It speaks the OpenAI, Azure and Anthropic protocols, and no model is involved.

mod answer;
mod anthropic;
mod call;
mod chat;
mod embeddings;
mod responses;

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::HeaderMap;
use axum::serve::ListenerExt;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;

const BODY_BYTES_MAX: usize = 64 << 20;
const REMEMBERED_REQUESTS_MAX: usize = 2048;

/// How a call is answered.
#[derive(Clone, Debug)]
pub struct Behaviour {
    /// The wait before the response begins.
    pub first_token: Duration,
    pub per_token: Duration,
    /// Absent: a token for every four bytes of the prompt.
    pub input_tokens: Option<u32>,
    /// The length of the answer, unless the request's cap cuts it short.
    pub output_tokens: u32,
    /// Reported as it is, in place of the true counts.
    pub usage: Option<Value>,
    pub service_tier: Option<String>,
    pub fault: Option<Fault>,
}

impl Default for Behaviour {
    fn default() -> Self {
        Self {
            first_token: Duration::ZERO,
            per_token: Duration::ZERO,
            input_tokens: None,
            output_tokens: 12,
            usage: None,
            service_tier: None,
            fault: None,
        }
    }
}

impl Behaviour {
    pub fn fault(fault: Fault) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }
}

/// Counts are of tokens sent first. A plain answer that stalls or is cut does so halfway through its body.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Status(u16),
    Redirect(String),
    /// Never responds.
    Stall,
    StallAfter(u32),
    CutAfter(u32),
    /// The protocol's own error event, inside a response that began well.
    ErrorAfter(u32),
    /// Status 200, and a body that is not the protocol.
    Garbage,
    NoUsage,
    /// One line that never ends.
    Endless,
}

#[derive(Clone, Debug)]
pub struct Received {
    /// With its query.
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub received: usize,
    /// Calls that have a slot, paused ones included.
    pub running: usize,
    pub peak: usize,
    pub finished: usize,
    /// The caller left before the end.
    pub cancelled: usize,
}

#[derive(Default)]
struct State {
    behaviour: Behaviour,
    script: VecDeque<Behaviour>,
    slots: Option<Arc<Semaphore>>,
    /// Present while paused; a permit lets one call through.
    gate: Option<Arc<Semaphore>>,
    requests: VecDeque<Received>,
    counts: Counts,
}

type Shared = Arc<Mutex<State>>;

/// Stops accepting connections when dropped.
pub struct Simulator {
    state: Shared,
    url: String,
    _server: AbortOnDropHandle<io::Result<()>>,
}

impl Simulator {
    /// Listens on a free loopback port.
    pub async fn start() -> io::Result<Self> {
        Self::serve(TcpListener::bind("127.0.0.1:0").await?)
    }

    pub fn serve(listener: TcpListener) -> io::Result<Self> {
        let (state, url) = (Shared::default(), format!("http://{}", listener.local_addr()?));
        let routes = Router::new()
            .fallback(call::answer)
            .layer(DefaultBodyLimit::max(BODY_BYTES_MAX))
            .with_state(state.clone());
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        Ok(Self {
            state,
            url,
            _server: AbortOnDropHandle::new(tokio::spawn(axum::serve(listener, routes).into_future())),
        })
    }

    /// With no path. Each protocol is served under any prefix.
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn base_url(&self) -> String {
        format!("{}/v1", self.url)
    }

    /// Applies to every later call that has no script.
    pub fn set(&self, behaviour: Behaviour) {
        self.state.lock().behaviour = behaviour;
    }

    /// Applies to one call: the next for which nothing was scripted earlier.
    pub fn script(&self, behaviour: Behaviour) {
        self.state.lock().script.push_back(behaviour);
    }

    /// Later calls beyond this many wait their turn, first come first served.
    pub fn set_capacity(&self, slots: usize) {
        self.state.lock().slots = Some(Arc::new(Semaphore::new(slots)));
    }

    /// Later calls take a slot, then wait for [`Self::release`] or [`Self::resume`] before responding.
    pub fn pause(&self) {
        self.state.lock().gate.get_or_insert_with(|| Arc::new(Semaphore::new(0)));
    }

    /// Lets this many paused calls answer, oldest first.
    pub fn release(&self, calls: usize) {
        self.state.lock().gate.iter().for_each(|gate| gate.add_permits(calls));
    }

    pub fn resume(&self) {
        self.state.lock().gate.take().iter().for_each(|gate| gate.close());
    }

    /// The most recent requests, oldest first.
    pub fn requests(&self) -> Vec<Received> {
        self.state.lock().requests.iter().cloned().collect()
    }

    pub fn counts(&self) -> Counts {
        self.state.lock().counts
    }
}
