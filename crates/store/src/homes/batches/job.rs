//! A batch as the gateway that has claimed it sees it. Every step is safe against a former claimant that is still running.

use std::sync::Arc;
use std::time::Duration;

use chrono::TimeDelta;
use sqlx::PgConnection;
use sqlx::types::Json;
use uuid::Uuid;

use super::{Batch, Batches, InputFault};
use crate::homes::files::{Files, Upload};
use crate::homes::{Access, Scope};
use crate::policy::Policy;
use crate::{Identity, Result, Store, TenantContext};

const LEASE: Duration = Duration::from_secs(5);
/// So that one tenant's batches cannot take every worker.
const RUNNING_PER_TENANT_MAX: i64 = 4;
const PAGE_BYTES: i64 = 4 << 20;

/// A line of a batch whose calls are over.
pub enum Line {
    /// With its result.
    Completed(Vec<u8>),
    Failed(Vec<u8>),
    /// With its request: never sent.
    Unsent(Vec<u8>),
    /// With its request: sent by a gateway that did not live to store the result.
    Interrupted(Vec<u8>),
}

pub struct BatchJob {
    store: Store,
    scope: Arc<Scope>,
    id: Uuid,
    identity: Identity,
    turn: i64,
}

impl Store {
    /// Takes the job that has waited longest.
    pub async fn claim_batch(&self) -> Result<Option<BatchJob>> {
        let mut control = self.control.acquire().await?;
        let claim = sqlx::query_as(
            "UPDATE batch_jobs SET turn = turn + 1, leased_until = now() + $1
             WHERE id = (SELECT id FROM batch_jobs WHERE leased_until < now() AND tenant_id NOT IN (
                             SELECT tenant_id FROM batch_jobs WHERE leased_until >= now() AND turn > 0 GROUP BY 1 HAVING count(*) >= $2)
                         ORDER BY leased_until LIMIT 1 FOR UPDATE SKIP LOCKED)
             RETURNING id, tenant_id, workspace_id, project_id, user_id, key_id, turn",
        );
        let claim = claim.bind(LEASE).bind(RUNNING_PER_TENANT_MAX).fetch_optional(&mut *control).await?;
        let Some((id, tenant, workspace, project_id, user_id, key_id, turn)) = claim else { return Ok(None) };
        // Not the submitter's context: a batch must still be closed after its key is revoked.
        let scope = Scope::without_caller(self, &mut control, tenant, Some(workspace)).await?;
        Ok(Some(BatchJob {
            store: self.clone(),
            scope,
            id,
            identity: Identity { key_id, user_id, project_id },
            turn,
        }))
    }
}

impl BatchJob {
    pub fn id(&self) -> Uuid {
        self.id
    }

    /// The submitter, for one call, if their credential still stands.
    pub fn context(&self, policy: &Policy, request_id: Uuid) -> Result<TenantContext> {
        policy.resume(self.scope.tenant(), self.identity, request_id)
    }

    pub fn files(&self) -> Files {
        Files(self.scope.clone())
    }

    pub async fn batch(&self) -> Result<Batch> {
        Batches(self.scope.clone()).get(self.id).await
    }

    /// False when another gateway has the job.
    pub async fn renew(&self) -> Result<bool> {
        self.lease_for(LEASE).await
    }

    /// Puts the job at the back of the queue.
    pub async fn release(&self) -> Result<()> {
        self.lease_for(Duration::ZERO).await.map(drop)
    }

    async fn lease_for(&self, time: Duration) -> Result<bool> {
        let update =
            sqlx::query("UPDATE batch_jobs SET leased_until = now() + $3 WHERE id = $1 AND turn = $2");
        Ok(update
            .bind(self.id)
            .bind(self.turn)
            .bind(time)
            .execute(&self.store.control)
            .await?
            .rows_affected()
            == 1)
    }

    /// Takes a batch that has ended out of the queue.
    pub async fn close(&self) -> Result<()> {
        sqlx::query("DELETE FROM batch_jobs WHERE id = $1")
            .bind(self.id)
            .execute(&self.store.control)
            .await?;
        Ok(())
    }

    fn seal(&self, line: i32, content: &[u8]) -> Result<Vec<u8>> {
        self.scope.keys().seal(&self.line_context(line), content)
    }

    fn open(&self, line: i32, sealed: &[u8]) -> Result<Vec<u8>> {
        self.scope.keys().open(&self.line_context(line), sealed)
    }

    fn line_context(&self, line: i32) -> String {
        format!("line {line} of batch {}", self.id)
    }

    /// Keeps numbered requests, so that the batch no longer needs its input file.
    pub async fn add_lines(&self, lines: &[(i32, Vec<u8>)]) -> Result<()> {
        let sealed =
            lines.iter().map(|(line, request)| self.seal(*line, request)).collect::<Result<Vec<_>>>()?;
        let mut home = self.scope.enter(Access::Write).await?;
        sqlx::query(
            "INSERT INTO batch_lines (tenant_id, batch_id, line, content)
             SELECT b.*, l.* FROM (SELECT tenant_id, id FROM batches WHERE id = $1 AND status = 'validating' FOR SHARE) b, unnest($2::int[], $3::bytea[]) l
             ON CONFLICT DO NOTHING",
        )
        .bind(self.id)
        .bind(lines.iter().map(|(line, _)| *line).collect::<Vec<_>>())
        .bind(sealed)
        .execute(&mut *home)
        .await?;
        home.commit().await
    }

    /// Ends validation: the batch runs if its input has no fault.
    pub async fn validated(&self, total: i32, faults: &[InputFault]) -> Result<()> {
        let mut home = self.scope.enter(Access::Write).await?;
        let update = match faults {
            [] => sqlx::query("UPDATE batches SET status = 'in_progress', in_progress_at = now(), total = $2 WHERE id = $1 AND status = 'validating'")
                .bind(self.id)
                .bind(total),
            _ => sqlx::query("UPDATE batches SET status = 'failed', ended_at = now(), faults = $2 WHERE id = $1 AND status = 'validating'")
                .bind(self.id)
                .bind(Json(faults)),
        };
        let changed = update.execute(&mut *home).await?.rows_affected() == 1;
        if changed && !faults.is_empty() {
            self.remove_lines(&mut home).await?;
        }
        home.commit().await
    }

    /// The next request to send, which nobody else will be given. `None` once all are taken, or the batch is cancelled or late.
    pub async fn start_line(&self) -> Result<Option<(i32, Vec<u8>)>> {
        let mut home = self.scope.enter(Access::Write).await?;
        let started: Option<(i32, Vec<u8>)> = sqlx::query_as(
            "UPDATE batch_lines SET state = 'started'
             WHERE batch_id = $1
               AND line = (SELECT line FROM batch_lines WHERE batch_id = $1 AND state = 'pending' ORDER BY line LIMIT 1 FOR UPDATE SKIP LOCKED)
               AND EXISTS (SELECT FROM batches WHERE id = $1 AND status = 'in_progress' AND expires_at > now())
             RETURNING line, content",
        )
        .bind(self.id)
        .fetch_optional(&mut *home)
        .await?;
        home.commit().await?;
        started.map(|(line, request)| Ok((line, self.open(line, &request)?))).transpose()
    }

    /// For a line that was refused, at no charge, and can be tried again.
    pub async fn return_line(&self, line: i32) -> Result<()> {
        let mut home = self.scope.enter(Access::Write).await?;
        let update = sqlx::query(
            "UPDATE batch_lines SET state = 'pending' WHERE batch_id = $1 AND line = $2 AND state = 'started'",
        );
        update.bind(self.id).bind(line).execute(&mut *home).await?;
        home.commit().await
    }

    pub async fn end_line(&self, line: i32, succeeded: bool, result: &[u8]) -> Result<()> {
        let mut home = self.scope.enter(Access::Write).await?;
        // The batch's row is locked first, as `finish` does.
        sqlx::query(
            "WITH ended AS (UPDATE batch_lines SET state = CASE WHEN $3 THEN 'completed' ELSE 'failed' END, content = $4
                            WHERE batch_id = (SELECT id FROM batches WHERE id = $1 FOR UPDATE) AND line = $2 AND state = 'started' RETURNING line)
             UPDATE batches SET completed = completed + $3::int, failed = failed + (NOT $3)::int FROM ended WHERE id = $1",
        )
        .bind(self.id)
        .bind(line)
        .bind(succeeded)
        .bind(self.seal(line, result)?)
        .execute(&mut *home)
        .await?;
        home.commit().await
    }

    /// Moves on to writing the results, unless lines still wait and there is time for them.
    pub async fn finalize(&self) -> Result<()> {
        let mut home = self.scope.enter(Access::Write).await?;
        let update = sqlx::query(
            "UPDATE batches SET status = 'finalizing', finalizing_at = now() WHERE id = $1 AND status = 'in_progress'
             AND (expires_at <= now() OR NOT EXISTS (SELECT FROM batch_lines WHERE batch_id = $1 AND state = 'pending'))",
        );
        update.bind(self.id).execute(&mut *home).await?;
        home.commit().await
    }

    /// A few megabytes of the lines after `after`, in order.
    pub async fn lines(&self, after: i32) -> Result<Vec<(i32, Line)>> {
        let rows: Vec<(i32, String, Vec<u8>)> = sqlx::query_as(
            "SELECT line, state, content FROM (
                 SELECT *, sum(pg_column_size(content)) OVER (ORDER BY line) - pg_column_size(content) AS before
                 FROM (SELECT line, state, content FROM batch_lines WHERE batch_id = $1 AND line > $2 ORDER BY line LIMIT 1000) next) sized
             WHERE before < $3 ORDER BY line",
        )
        .bind(self.id)
        .bind(after)
        .bind(PAGE_BYTES)
        .fetch_all(&mut *self.scope.enter(Access::Read).await?)
        .await?;
        let lines = rows.into_iter().map(|(line, state, content)| {
            let kind = match state.as_str() {
                "completed" => Line::Completed,
                "failed" => Line::Failed,
                "pending" => Line::Unsent,
                _ => Line::Interrupted,
            };
            Ok((line, kind(self.open(line, &content)?)))
        });
        lines.collect()
    }

    /// Publishes the files, each with its number of lines, and ends the batch, all at once.
    pub async fn finish(&self, mut files: [(Upload, i32); 2]) -> Result<()> {
        let mut home = self.scope.enter(Access::Write).await?;
        let open = sqlx::query_as("SELECT * FROM batches WHERE id = $1 AND ended_at IS NULL FOR UPDATE")
            .bind(self.id);
        let Some::<Batch>(batch) = open.fetch_optional(&mut *home).await? else { return Ok(()) };
        let mut ids = [None; 2];
        for ((upload, _), id) in files.iter_mut().zip(&mut ids).filter(|((_, lines), _)| *lines > 0) {
            *id = Some(
                upload
                    .complete(&mut home, "batch_output", batch.output_seconds.map(TimeDelta::seconds))
                    .await?
                    .id,
            );
        }
        sqlx::query(
            "UPDATE batches SET output_file_id = $2, error_file_id = $3, completed = $4, failed = $5, total = $4 + $5, ended_at = now(),
                 status = CASE WHEN status = 'cancelling' THEN 'cancelled'
                               WHEN EXISTS (SELECT FROM batch_lines WHERE batch_id = $1 AND state = 'pending') THEN 'expired' ELSE 'completed' END
             WHERE id = $1",
        )
        .bind(self.id)
        .bind(ids[0])
        .bind(ids[1])
        .bind(files[0].1)
        .bind(files[1].1)
        .execute(&mut *home)
        .await?;
        self.remove_lines(&mut home).await?;
        home.commit().await
    }

    async fn remove_lines(&self, home: &mut PgConnection) -> Result<()> {
        sqlx::query("DELETE FROM batch_lines WHERE batch_id = $1").bind(self.id).execute(home).await?;
        Ok(())
    }
}
