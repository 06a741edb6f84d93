//! Background work. Every control plane runs all of it, and the database decides who does what.

use std::time::Duration;

use bulkhead_store::{Result, Store};
use tokio_util::sync::CancellationToken;

const SECOND: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILURE_MIN: Duration = Duration::from_secs(2);

pub async fn run(store: &Store, stop: &CancellationToken) {
    tokio::join!(
        every("close lapsed approvals", SECOND * 5, stop, || store.close_lapsed_approvals()),
        every("close break-glass sessions", SECOND, stop, || store.close_finished_break_glass()),
        every("sweep sign-ins", SECOND * 60, stop, || store.sweep_sign_ins()),
        crate::migrations::jobs::run(store, stop),
    );
}

/// Runs `job` with `pause` between runs until `stop`. A failure is logged, and the job runs again.
pub async fn every<Run: Future<Output = Result<()>>>(
    name: &str,
    pause: Duration,
    stop: &CancellationToken,
    job: impl Fn() -> Run,
) {
    while !stop.is_cancelled() {
        let pause = match job().await {
            Ok(()) => pause,
            Err(error) => {
                tracing::warn!(job = name, %error, "a job failed");
                pause.max(PAUSE_AFTER_FAILURE_MIN)
            }
        };
        stop.run_until_cancelled(tokio::time::sleep(pause)).await;
    }
}
