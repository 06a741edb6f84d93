//! Agent runs: a count of steps, a deadline and a list of tools, shared by every call that carries the run's id.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::{Result, Store, TenantContext};

/// What one caller would allow the run. The run keeps the narrowest of all its callers'.
pub struct RunLimits<'a> {
    pub steps: Option<i64>,
    pub seconds: Option<i64>,
    pub tools: Option<&'a [String]>,
}

#[derive(sqlx::FromRow)]
pub struct RunState {
    pub workspace_id: Uuid,
    pub user_id: Option<Uuid>,
    pub started_at: DateTime<Utc>,
    pub steps: i32,
    pub steps_max: Option<i64>,
    pub deadline: Option<DateTime<Utc>>,
    pub tools: Option<Vec<String>>,
}

impl Store {
    /// Starts the run or narrows it, without taking a step. `None` when it belongs to another workspace or user.
    pub async fn join_run(
        &self,
        context: &TenantContext,
        run: &str,
        limits: RunLimits<'_>,
    ) -> Result<Option<RunState>> {
        let query = sqlx::query_as(
            "INSERT INTO runs AS r VALUES ($1, $2, $3, $4, now(), now(), 0, $5, now() + $6 * interval '1 s', $7)
             ON CONFLICT (tenant_id, id) DO UPDATE SET
                 steps_max = least(r.steps_max, $5),
                 deadline = least(r.deadline, r.started_at + $6 * interval '1 s'),
                 tools = CASE WHEN r.tools IS NULL OR $7 IS NULL THEN coalesce(r.tools, $7)
                              ELSE ARRAY(SELECT unnest(r.tools) INTERSECT SELECT unnest($7)) END
             WHERE r.workspace_id = $3 AND r.user_id IS NOT DISTINCT FROM $4
             RETURNING *",
        );
        let query =
            query.bind(context.tenant_id()).bind(run).bind(context.workspace_id()).bind(context.user_id());
        Ok(query
            .bind(limits.steps)
            .bind(limits.seconds)
            .bind(limits.tools)
            .fetch_optional(&self.control)
            .await?)
    }

    /// `false` when the run has no step left.
    pub async fn take_step(&self, context: &TenantContext, run: &str) -> Result<bool> {
        let step = "UPDATE runs SET steps = steps + 1, last_step_at = now()
                    WHERE tenant_id = $1 AND id = $2 AND (steps_max IS NULL OR steps < steps_max)";
        Ok(sqlx::query(step)
            .bind(context.tenant_id())
            .bind(run)
            .execute(&self.control)
            .await?
            .rows_affected()
            == 1)
    }
}
