//! The harness of the front-door tests: real `bulkhead` processes on real PostgreSQL, and clients to call them with.
//!
//! Helpers panic with the cause, so that a scenario reads as a few plain lines.

mod binary;
mod client;
mod events;
mod peers;
mod server;
mod world;

pub use std::time::Duration;
use std::time::Instant;

pub use binary::{binary, repository, target_dir};
pub use bulkhead_sandbox::simulator::{Behaviour, Counts, Fault, Received, Simulator};
pub use client::{Client, Reply};
pub use events::{Event, Events};
pub use peers::{peer, python};
pub use reqwest::Method;
pub use rust_decimal::Decimal;
pub use serde_json::{Value, json};
pub use server::{Ran, Server, bulkhead};
pub use world::{Setup, World};

/// Generous, so that a busy machine only makes a test slower.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Set by `make test-long`, for tests that have a full form too slow for every run.
pub fn is_long_run() -> bool {
    std::env::var_os("BULKHEAD_TEST_LONG").is_some()
}

/// Polls until `check` holds.
pub async fn eventually(what: &str, mut check: impl AsyncFnMut() -> bool) {
    eventually_some(what, async || check().await.then_some(())).await
}

/// Polls until `check` has a value.
pub async fn eventually_some<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(value) = check().await {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for: {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

#[track_caller]
pub fn dec(text: &str) -> Decimal {
    text.parse().expect("a decimal number")
}

/// An amount from the wire, where money is always a decimal string.
#[track_caller]
pub fn money(value: &Value) -> Decimal {
    let Some(text) = value.as_str() else { panic!("{value} is not a decimal string") };
    dec(text)
}
