//! Stopping on request.

use std::io;

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

/// Cancelled by SIGTERM or Ctrl+C. A second signal ends the process without waiting for open calls.
pub fn on_signal() -> io::Result<CancellationToken> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let stop = CancellationToken::new();
    let trigger = stop.clone();
    tokio::spawn(async move {
        let mut next = async || tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} };
        next().await;
        trigger.cancel();
        tracing::info!("stopping once open calls have ended; signal again to stop at once");
        next().await;
        std::process::exit(130);
    });
    Ok(stop)
}

/// Lets a parent on any system take this process with it, however it ends: its end of the pipe closes.
pub fn on_stdin_closed(stop: CancellationToken) {
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        stop.cancel();
    });
}
