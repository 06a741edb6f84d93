//! Taking charge of a move, and what the mover writes to the register. Each write holds only for the current turn.

use std::time::Duration;

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::migrations::{MigrationState, MigrationStep, StoreVerification};
use serde_json::{Value, json};
use sqlx::types::Json;
use uuid::Uuid;

use super::progress::Progress;
use super::session::superseded;
use crate::homes::provision::has_code;
use crate::homes::register::{self, Location};
use crate::{Error, Result, Store, audit};

const HEARTBEAT: Duration = Duration::from_millis(250);
/// How long a move waits for a control plane that has gone silent before another takes over.
const LEASE: Duration = Duration::from_secs(5);

#[derive(sqlx::FromRow)]
pub(super) struct Job {
    id: Uuid,
    pub tenant_id: Uuid,
    slug: String,
    pub source_id: Uuid,
    pub destination_id: Uuid,
    source: Value,
    destination: Value,
    pub bytes_per_second: i64,
    #[sqlx(try_from = "String")]
    pub state: MigrationState,
    pub error: Option<String>,
    pub turn: i64,
    /// Writes may be waiting.
    pub fenced: bool,
    pub switched: bool,
    steps: Json<Vec<MigrationStep>>,
}

/// One turn at one move.
pub struct Mover {
    pub(super) store: Store,
    pub(super) job: Job,
    pub(super) progress: Progress,
    /// Held while the tenant's writes wait.
    pub(super) fence: tokio::sync::Mutex<()>,
}

impl Store {
    /// Takes a move that nobody is running. Without `may_start`, only one already begun: its tenant may be at the fence.
    pub async fn claim_migration(&self, may_start: bool) -> Result<Option<Mover>> {
        let job: Option<Job> = sqlx::query_as(
            "UPDATE migrations m SET turn = nextval('mover_turns'), leased_until = now() + $1, started_at = coalesce(started_at, now()),
                                     state = CASE state WHEN 'queued' THEN 'running' ELSE state END
             WHERE id = (SELECT id FROM migrations c
                         WHERE finished_at IS NULL AND leased_until < now() AND (started_at IS NOT NULL OR (state = 'queued' AND $2))
                           AND (SELECT ready FROM routes WHERE tenant_id = c.tenant_id)
                         ORDER BY leased_until, id LIMIT 1 FOR UPDATE SKIP LOCKED)
             RETURNING *, fenced_at IS NOT NULL AS fenced, switched_at IS NOT NULL AS switched, (SELECT slug FROM tenants WHERE id = m.tenant_id)",
        )
        .bind(LEASE)
        .bind(may_start)
        .fetch_optional(&self.control)
        .await?;
        Ok(job.map(|job| {
            let progress = Progress::resume(job.steps.0.clone());
            Mover { store: self.clone(), job, progress, fence: Default::default() }
        }))
    }
}

/// Whether trying again later could go differently: an outage, a lock not granted, a conflict between transactions.
fn passes(error: &Error) -> bool {
    match error {
        Error::Database(cause) => has_code(cause, &["55P03", "55006", "40001", "40P01"]),
        other => matches!(other, Error::Unavailable(_)),
    }
}

impl Mover {
    /// Runs until the move ends, is cancelled, meets a fault, or `stop` completes. What remains is left for the next claim.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let stop_outside_fence = async {
            stop.await;
            self.fence.lock().await
        };
        let fault = tokio::select! {
            outcome = self.work() => outcome.err(),
            () = self.keep_lease() => None,
            _ = stop_outside_fence => None,
        };
        if let Err(error) = self.release(fault).await {
            tracing::warn!(%error, migration = %self.job.id, "the move resumes when its lease expires");
        }
    }

    /// Ends when the move is no longer this turn's to go on with.
    async fn keep_lease(&self) {
        loop {
            tokio::time::sleep(HEARTBEAT).await;
            let renewal = sqlx::query("UPDATE migrations SET leased_until = now() + $4, steps = $5 WHERE id = $1 AND turn = $2 AND state = $3")
                .bind(self.job.id)
                .bind(self.job.turn)
                .bind(self.job.state.as_str())
                .bind(LEASE)
                .bind(self.progress.steps());
            if renewal.execute(&self.store.control).await.is_ok_and(|done| done.rows_affected() == 0) {
                return;
            }
        }
    }

    async fn release(&self, fault: Option<Error>) -> Result<()> {
        let message = fault.as_ref().map(Error::to_string);
        if message.is_some() && message != self.job.error {
            tracing::warn!(error = message, migration = %self.job.id, "a move met a fault");
        }
        // After the decision there is no way back, and a rollback keeps the reason it began for.
        sqlx::query(
            "UPDATE migrations SET leased_until = now(), steps = $3,
                 error = CASE state WHEN 'running' THEN $4 ELSE error END,
                 outcome = CASE WHEN $5 AND state = 'running' AND switched_at IS NULL THEN 'failed' ELSE outcome END,
                 state = CASE WHEN $5 AND state = 'running' AND switched_at IS NULL THEN 'rolling_back' ELSE state END
             WHERE id = $1 AND turn = $2 AND finished_at IS NULL",
        )
        .bind(self.job.id)
        .bind(self.job.turn)
        .bind(Progress::resume(self.progress.steps().0).steps())
        .bind(message)
        .bind(fault.is_some_and(|error| !passes(&error)))
        .execute(&self.store.control)
        .await?;
        Ok(())
    }

    pub(super) async fn record_verification(&self, stores: &[StoreVerification]) -> Result<()> {
        let update = sqlx::query("UPDATE migrations SET verification = $3 WHERE id = $1 AND turn = $2");
        update.bind(self.job.id).bind(self.job.turn).bind(Json(stores)).execute(&self.store.control).await?;
        Ok(())
    }

    pub(super) async fn record_fence(&self) -> Result<()> {
        sqlx::query("UPDATE migrations SET fenced_at = now(), steps = $3 WHERE id = $1 AND turn = $2 AND state = 'running' RETURNING id")
            .bind(self.job.id)
            .bind(self.job.turn)
            .bind(self.progress.steps())
            .fetch_optional(&self.store.control)
            .await?
            .map(drop)
            .ok_or_else(superseded)
    }

    /// Call it once writes flow again. Of several fences the longest counts, one that outlasted a crash included.
    pub(super) async fn record_pause(&self) -> Result<()> {
        let update = sqlx::query(
            "UPDATE migrations SET write_pause_ms = greatest(write_pause_ms, ceil(extract(epoch FROM now() - fenced_at) * 1000)), fenced_at = NULL
             WHERE id = $1 AND turn = $2 AND fenced_at IS NOT NULL",
        );
        update.bind(self.job.id).bind(self.job.turn).execute(&self.store.control).await?;
        Ok(())
    }

    /// The point of no return. It races a cancellation for the migration's row, so exactly one of them happens.
    pub(super) async fn decide(&self) -> Result<()> {
        let Job { id, tenant_id, slug, source, destination, .. } = &self.job;
        let mut transaction = self.store.control.begin().await?;
        let reroute = "UPDATE routes SET home_id = $3, version = version + 1, routed_at = now() WHERE tenant_id = $1 AND home_id = $2 RETURNING version";
        let reroute = sqlx::query_scalar(reroute)
            .bind(tenant_id)
            .bind(self.job.source_id)
            .bind(self.job.destination_id);
        let version: i64 = reroute.fetch_optional(&mut *transaction).await?.ok_or_else(superseded)?;
        let verification: Value = sqlx::query_scalar(
            "UPDATE migrations SET switched_at = now(), routing_version = $3 WHERE id = $1 AND turn = $2 AND state = 'running' RETURNING verification",
        )
        .bind(id)
        .bind(self.job.turn)
        .bind(version)
        .fetch_optional(&mut *transaction)
        .await?
        .ok_or_else(superseded)?;
        audit::Entry::new(
            AuditTopic::Migration,
            "switch_route",
            format!("verified the copy of {slug} and switched it to its new home"),
        )
        .tenant(*tenant_id, slug)
        .object(*id)
        .change(
            json!({ "home": source }),
            json!({ "home": destination, "routing_version": version, "verification": verification }),
        )
        .record(&mut transaction, &audit::Actor::system())
        .await?;
        Ok(transaction.commit().await?)
    }

    /// Closes the move once `vacated` holds nothing of the tenant's.
    pub(super) async fn finish(&self, vacated: &Location) -> Result<()> {
        let Job { id, tenant_id, slug, .. } = &self.job;
        let mut transaction = self.store.control.begin().await?;
        let (state, error): (String, Option<String>) = sqlx::query_as(
            "UPDATE migrations SET state = coalesce(outcome, 'done'), error = CASE outcome WHEN 'failed' THEN error END, steps = $3, finished_at = now()
             WHERE id = $1 AND turn = $2 RETURNING state, error",
        )
        .bind(id)
        .bind(self.job.turn)
        .bind(self.progress.steps())
        .fetch_optional(&mut *transaction)
        .await?
        .ok_or_else(superseded)?;
        register::remove_home(&mut transaction, vacated.id).await?;
        let (action, summary) = match self.job.state {
            MigrationState::RollingBack => {
                ("roll_back_migration", format!("rolled back the {state} move of {slug}"))
            }
            _ => (
                "finish_migration",
                format!("finished moving {slug} and emptied its old {} home", vacated.tier),
            ),
        };
        audit::Entry::new(AuditTopic::Migration, action, summary)
            .tenant(*tenant_id, slug)
            .object(*id)
            .reason(error.as_deref())
            .record(&mut transaction, &audit::Actor::system())
            .await?;
        Ok(transaction.commit().await?)
    }
}
