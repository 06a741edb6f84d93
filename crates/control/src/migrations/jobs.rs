//! The work on homes that goes on in the background. Every control plane runs it; the database decides who does what.

use std::time::Duration;

use bulkhead_store::{Result, Store};
use futures_util::{StreamExt, stream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::jobs::every;

const POLL: Duration = Duration::from_millis(200);
/// On one control plane. Each holds a connection to two homes.
const MOVES_MAX: usize = 4;
const BUILDS_MAX: usize = 4;

pub async fn run(store: &Store, stop: &CancellationToken) {
    let movers = TaskTracker::new();
    tokio::join!(
        every("build homes", POLL, stop, || build_homes(store)),
        every("review servers", POLL * 3, stop, || store.review_servers()),
        every("move tenants", POLL, stop, || start_moves(store, &movers, stop)),
    );
    movers.close();
    movers.wait().await;
}

/// One server that is down does not keep homes on the others from being built.
async fn build_homes(store: &Store) -> Result<()> {
    let builds = stream::iter(store.unbuilt_homes().await?).map(|home| store.build_home(home));
    builds.buffer_unordered(BUILDS_MAX).collect::<Vec<_>>().await.into_iter().collect()
}

async fn start_moves(store: &Store, movers: &TaskTracker, stop: &CancellationToken) -> Result<()> {
    store.review_migrations().await?;
    if let Some(mover) = store.claim_migration(movers.len() < MOVES_MAX).await? {
        movers.spawn(mover.run(stop.clone().cancelled_owned()));
    }
    Ok(())
}
