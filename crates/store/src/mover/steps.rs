//! A move from start to finish, and its undoing. Any part may be cut short and run again by another mover.

use std::time::Duration;

use bulkhead_api::migrations::{MigrationState, MigrationStepKind as Step};
use bulkhead_domain::catalog::Tier;

use super::claim::Mover;
use super::session::{Presence, Session};
use super::transfer;
use crate::homes::inventory::INVENTORY;
use crate::homes::register::Location;
use crate::homes::{provision, servers};
use crate::{Error, Result};

/// Catching up ends with a round this small, or after this many rounds if the tenant writes too fast for that.
const CAUGHT_UP_CHANGES_MAX: u64 = 8;
const CATCH_UP_ROUNDS_MAX: usize = 20;
/// A fence that takes longer to drain is lifted and tried again.
const FENCE_MAX: Duration = Duration::from_secs(2);
const RETRY_PAUSE: Duration = Duration::from_secs(1);

impl Mover {
    pub(super) async fn work(&self) -> Result<()> {
        let source = Location::find(&self.store.control, self.job.source_id).await?;
        let destination = Location::find(&self.store.control, self.job.destination_id).await?;
        if self.job.state == MigrationState::RollingBack {
            let mut session = self.open(&source).await?;
            session.set(Presence::Active).await?;
            self.record_pause().await?;
            session.empty("changes").await?;
            self.vacate(&destination).await?;
            return self.finish(&destination).await;
        }
        if !self.job.switched {
            self.move_across(&source, &destination).await?;
        } else if self.job.fenced {
            let (mut source, mut destination) = (self.open(&source).await?, self.open(&destination).await?);
            self.progress.run(Step::Switch, self.hand_over(&mut source, &mut destination)).await?;
        }
        self.progress.run(Step::Purge, self.vacate(&source)).await?;
        self.finish(&source).await
    }

    async fn move_across(&self, source: &Location, destination: &Location) -> Result<()> {
        // First, because it also lifts a fence that an earlier mover left.
        let source = &mut self.open(source).await?;
        source.set(Presence::Moving).await?;
        self.record_pause().await?;
        if self.job.error.is_some() {
            tokio::time::sleep(RETRY_PAUSE).await;
        }

        let progress = &self.progress;
        progress.once(Step::Provision, self.build(destination)).await?;
        let destination = &mut self.open(destination).await?;
        destination.set(Presence::Arriving).await?;
        destination.prepare_to_receive().await?;

        progress
            .once(Step::Copy, transfer::copy(source, destination, self.job.bytes_per_second, progress))
            .await?;
        progress.once(Step::CatchUp, self.catch_up(source, destination)).await?;
        progress.once(Step::Verify, self.verify(source, destination)).await?;
        self.catch_up(source, destination).await?;

        let _uninterrupted = self.fence.lock().await;
        self.record_fence().await?;
        progress.run(Step::Fence, self.drain(source, destination)).await?;
        let switch = async {
            self.decide().await?;
            self.hand_over(source, destination).await
        };
        progress.run(Step::Switch, switch).await
    }

    async fn catch_up(&self, source: &mut Session, destination: &mut Session) -> Result<()> {
        for _ in 0..CATCH_UP_ROUNDS_MAX {
            if transfer::catch_up(source, destination, &self.progress).await? <= CAUGHT_UP_CHANGES_MAX {
                break;
            }
        }
        Ok(())
    }

    async fn verify(&self, source: &mut Session, destination: &mut Session) -> Result<()> {
        source.check_boundary().await?;
        destination.check_boundary().await?;
        let stores = transfer::compare(source, destination, &self.progress).await?;
        self.record_verification(&stores).await?;
        stores
            .iter()
            .find(|store| !store.matches)
            .map_or(Ok(()), |store| Err(transfer::mismatch(&store.label)))
    }

    /// Only what changed since the last round is copied and verified here, so the pause does not grow with the tenant.
    async fn drain(&self, source: &mut Session, destination: &mut Session) -> Result<()> {
        let drain = async {
            source.set(Presence::Frozen).await?;
            transfer::catch_up(source, destination, &self.progress).await.map(drop)
        };
        let overrun =
            |_| Error::Unavailable("The last changes took too long to copy, so writes were resumed.".into());
        tokio::time::timeout(FENCE_MAX, drain).await.map_err(overrun)?
    }

    /// In this order, so that nobody reads the old home after the new one has taken a write.
    async fn hand_over(&self, source: &mut Session, destination: &mut Session) -> Result<()> {
        source.set(Presence::Retired).await?;
        destination.set(Presence::Active).await?;
        self.record_pause().await
    }

    /// Removes all that the tenant has in a home that is not its own. In the pool, its state row stays to refuse earlier movers.
    async fn vacate(&self, home: &Location) -> Result<()> {
        if home.tier != Tier::Pool {
            return provision::demolish(&servers::admin_url(&self.store, home.server_id).await?, home).await;
        }
        self.build(home).await?;
        let mut session = self.open(home).await?;
        session.set(Presence::Retired).await?;
        for store in INVENTORY {
            session.empty(store.table).await?;
        }
        session.empty("changes").await
    }

    async fn build(&self, home: &Location) -> Result<()> {
        provision::build(
            &servers::admin_url(&self.store, home.server_id).await?,
            &self.store.homes.logins,
            home,
        )
        .await
    }

    async fn open(&self, home: &Location) -> Result<Session> {
        Session::open(&self.store, home, self.job.tenant_id, self.job.turn).await
    }
}
