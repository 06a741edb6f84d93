//! Batches as a tenant sees them. The record is in its home; the control database only queues the job.

mod job;

use std::sync::Arc;
use std::time::Duration;

use bulkhead_domain::catalog::Feature;
use bulkhead_domain::limits::{Level, LimitKind};
use bulkhead_domain::named_enum;
use chrono::{DateTime, TimeDelta, Utc};
pub use job::{BatchJob, Line};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use uuid::Uuid;

use super::{Access, Scope};
use crate::{Error, Result, Store, TenantContext};

/// For any tenant, whatever its `batch_jobs` limit.
const OPEN_BATCHES_MAX: i64 = 1000;
/// A new job stays unclaimed while its record is written. One whose record never arrives is then dropped.
const CREATION_MAX: Duration = Duration::from_secs(120);

named_enum! {
    pub enum BatchStatus { Validating, InProgress, Finalizing, Cancelling, Completed, Failed, Expired, Cancelled }
}

/// Something wrong with a batch's input file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputFault {
    pub code: String,
    pub message: String,
    pub line: Option<i32>,
}

#[derive(sqlx::FromRow)]
pub struct Batch {
    pub id: Uuid,
    pub endpoint: String,
    pub input_file_id: Uuid,
    /// JSON.
    pub metadata: Vec<u8>,
    output_seconds: Option<i64>,
    #[sqlx(try_from = "String")]
    pub status: BatchStatus,
    #[sqlx(json)]
    pub faults: Vec<InputFault>,
    pub total: i32,
    pub completed: i32,
    pub failed: i32,
    pub output_file_id: Option<Uuid>,
    pub error_file_id: Option<Uuid>,
    pub created_at: DateTime<Utc>,
    pub expires_at: DateTime<Utc>,
    pub in_progress_at: Option<DateTime<Utc>>,
    pub finalizing_at: Option<DateTime<Utc>>,
    pub cancelling_at: Option<DateTime<Utc>>,
    pub ended_at: Option<DateTime<Utc>>,
}

pub struct NewBatch {
    pub endpoint: String,
    pub input_file_id: Uuid,
    pub metadata: Vec<u8>,
    pub output_lifetime: Option<TimeDelta>,
}

fn metadata_context(batch: Uuid) -> String {
    format!("metadata of batch {batch}")
}

/// The batches of one workspace.
pub struct Batches(Arc<Scope>);

impl Batches {
    fn open(&self, sealed: Batch) -> Result<Batch> {
        Ok(Batch { metadata: self.0.keys().open(&metadata_context(sealed.id), &sealed.metadata)?, ..sealed })
    }

    async fn find(&self, home: &mut PgConnection, id: Uuid) -> Result<Batch> {
        let row = sqlx::query_as("SELECT * FROM batches WHERE workspace_id = $1 AND id = $2")
            .bind(self.0.workspace())
            .bind(id);
        self.open(row.fetch_optional(home).await?.ok_or_else(|| Error::NotFound("The batch".into()))?)
    }

    pub async fn get(&self, id: Uuid) -> Result<Batch> {
        self.find(&mut *self.0.enter(Access::Read).await?, id).await
    }

    /// A page, newest first, and whether more follow.
    pub async fn list(&self, after: Option<Uuid>, limit: u32) -> Result<(Vec<Batch>, bool)> {
        let rows: Vec<Batch> = sqlx::query_as(
            "SELECT * FROM batches WHERE workspace_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3",
        )
        .bind(self.0.workspace())
        .bind(after.unwrap_or(Uuid::max()))
        .bind(i64::from(limit) + 1)
        .fetch_all(&mut *self.0.enter(Access::Read).await?)
        .await?;
        let more = rows.len() > limit as usize;
        Ok((rows.into_iter().take(limit as usize).map(|row| self.open(row)).collect::<Result<_>>()?, more))
    }

    /// Calls already made run to their end, and their results are kept.
    pub async fn cancel(&self, id: Uuid) -> Result<Batch> {
        let mut home = self.0.enter(Access::Write).await?;
        sqlx::query(
            "UPDATE batches SET status = 'cancelling', cancelling_at = now()
             WHERE workspace_id = $1 AND id = $2 AND status IN ('validating', 'in_progress')",
        )
        .bind(self.0.workspace())
        .bind(id)
        .execute(&mut *home)
        .await?;
        let batch = self.find(&mut home, id).await?;
        home.commit().await?;
        match batch.status {
            BatchStatus::Cancelling | BatchStatus::Cancelled => Ok(batch),
            status => Err(Error::Conflict(format!("The batch is {status}, so it cannot be cancelled."))),
        }
    }
}

impl Store {
    pub fn batches(&self, context: &TenantContext) -> Result<Batches> {
        context.require(Feature::Batches)?;
        Ok(Batches(Scope::of(self, context)))
    }

    pub async fn create_batch(&self, context: &TenantContext, new: NewBatch) -> Result<Batch> {
        let batches = self.batches(context)?;
        if self.files(context)?.get(new.input_file_id).await?.purpose != "batch" {
            return Err(Error::Invalid("The input file must be uploaded with the purpose `batch`.".into()));
        }
        let id = Uuid::now_v7();
        self.queue_batch(context, id).await?;
        let record = async {
            let mut home = batches.0.enter(Access::Write).await?;
            let row = sqlx::query_as("INSERT INTO batches VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING *")
                .bind(context.tenant_id())
                .bind(id)
                .bind(context.workspace_id())
                .bind(new.endpoint)
                .bind(new.input_file_id)
                .bind(context.data_keys().seal(&metadata_context(id), &new.metadata)?)
                .bind(new.output_lifetime.map(|lifetime| lifetime.num_seconds()))
                .fetch_one(&mut *home)
                .await?;
            home.commit().await?;
            batches.open(row)
        };
        let created = record.await;
        let release =
            sqlx::query("UPDATE batch_jobs SET leased_until = now() WHERE id = $1 AND turn = 0").bind(id);
        if let Err(error) = release.execute(&self.control).await {
            tracing::warn!(%error, batch = %id, "the batch starts when its first lease expires");
        }
        created
    }

    async fn queue_batch(&self, context: &TenantContext, id: Uuid) -> Result<()> {
        let mut transaction = self.control.begin().await?;
        // Counting and adding must not interleave, and the platform's limit spans tenants.
        sqlx::query("SELECT pg_advisory_xact_lock(hashtext('batch jobs'))")
            .execute(&mut *transaction)
            .await?;
        let ceiling = (Level::Tenant, context.tenant_id(), Decimal::from(OPEN_BATCHES_MAX));
        for (level, scope, limit) in context.limit(LimitKind::BatchJobs).into_iter().chain([ceiling]) {
            let open = sqlx::query_scalar(
                "SELECT count(*) FROM batch_jobs WHERE $1 IN (tenant_id, project_id, user_id, $2)",
            );
            let open: i64 = open.bind(scope).bind(self.installation.id).fetch_one(&mut *transaction).await?;
            if Decimal::from(open) >= limit {
                let owner = context.name_at(level);
                return Err(Error::Throttled(format!(
                    "The {level} limit of {limit} open batch jobs is reached for {owner}."
                )));
            }
        }
        sqlx::query("INSERT INTO batch_jobs VALUES ($1, $2, $3, $4, $5, $6, 0, now() + $7)")
            .bind(id)
            .bind(context.tenant_id())
            .bind(context.workspace_id())
            .bind(context.project_id())
            .bind(context.user_id())
            .bind(context.key_id())
            .bind(CREATION_MAX)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }
}
