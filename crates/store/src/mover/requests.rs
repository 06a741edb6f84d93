//! Staff asking for moves, cancelling them and reading their history.

use std::ops::RangeInclusive;

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::migrations::{Migration, MigrationFilter, MigrationState, NewMigration};
use bulkhead_api::{Page, Paging, can};
use serde_json::json;
use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor};
use uuid::Uuid;

use super::plan::{DEFAULT_BYTES_PER_SECOND, Plan, already_moving};
use super::progress::Progress;
use crate::homes::register;
use crate::rows::{Window, select};
use crate::staff::{Grant, Proposal, TenantAccess, approvals};
use crate::{Error, Result, Store, audit, check};

const BYTES_PER_SECOND: RangeInclusive<u32> = 1024..=u32::MAX;
const TIME_LIMIT_SECONDS: RangeInclusive<u32> = 1..=7 * 24 * 3600;
const DEFAULT_TIME_LIMIT_SECONDS: u32 = 4 * 3600;

const MIGRATIONS: &str = "
    SELECT m.*, slug AS tenant, t.name AS tenant_name, source -> 'tier' AS from, destination -> 'tier' AS to, staff.name AS requested_by
    FROM migrations m JOIN tenants t ON t.id = tenant_id JOIN staff ON staff.id = requester_id";

async fn find(control: impl PgExecutor<'_>, id: Uuid) -> Result<Migration> {
    let migration = select(&format!("{MIGRATIONS} WHERE m.id = $1")).bind(id).optional(control);
    migration.await?.ok_or_else(|| Error::NotFound("The migration".into()))
}

/// Ends a move that no mover has touched, and gives up the home reserved for it.
async fn close_unstarted(control: &mut PgConnection, id: Uuid, state: MigrationState) -> Result<()> {
    let closed = sqlx::query_scalar(
        "UPDATE migrations SET state = $2, finished_at = now() WHERE id = $1 RETURNING destination_id",
    );
    let destination = closed.bind(id).bind(state.as_str()).fetch_one(&mut *control).await?;
    register::remove_home(control, destination).await
}

impl Store {
    pub async fn request_migration(
        &self,
        tenant: &TenantAccess<can::Migrate>,
        request: &NewMigration,
    ) -> Result<Migration> {
        let (slug, to) = (tenant.slug(), request.to);
        let reason = check::text("reason", &request.reason, check::REASON_MAX)?;
        let speed = request.bytes_per_second.unwrap_or(DEFAULT_BYTES_PER_SECOND);
        let speed = i64::from(check::within("bytes_per_second", speed, BYTES_PER_SECOND)?);
        let time_limit = request.time_limit_seconds.unwrap_or(DEFAULT_TIME_LIMIT_SECONDS);
        let time_limit = i64::from(check::within("time_limit_seconds", time_limit, TIME_LIMIT_SECONDS)?);
        let Plan { shown: plan, source_id, server_id } =
            self.plan(tenant.id(), slug, to, request.server.as_deref()).await?;
        let faults: Vec<&str> =
            plan.checks.iter().filter(|check| !check.passed).map(|check| check.detail.as_str()).collect();
        let server_id =
            server_id.filter(|_| faults.is_empty()).ok_or_else(|| Error::Conflict(faults.join(" ")))?;

        let id = Uuid::now_v7();
        let mut transaction = self.control.begin().await?;
        let destination = register::add_home(&mut transaction, &self.homes.logins, server_id, to).await?;
        let state =
            if plan.needs_approval { MigrationState::AwaitingApproval } else { MigrationState::Queued };
        // The route's lock and the unique index refuse a plan that another move has overtaken.
        let inserted = sqlx::query(
            "INSERT INTO migrations (id, tenant_id, source_id, destination_id, source, destination, reason, requester_id, approval_id,
                                     bytes_per_second, time_limit_seconds, state, stores, steps)
             SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14 FROM routes WHERE tenant_id = $2 AND home_id = $3 FOR SHARE
             ON CONFLICT DO NOTHING",
        )
        .bind(id)
        .bind(tenant.id())
        .bind(source_id)
        .bind(destination.id)
        .bind(Json(&plan.source))
        .bind(&destination.home)
        .bind(reason)
        .bind(tenant.actor().staff_id())
        .bind(plan.needs_approval.then_some(id))
        .bind(speed)
        .bind(time_limit)
        .bind(state.as_str())
        .bind(Json(&plan.stores))
        .bind(Json(Progress::planned(plan.stores.iter().map(|store| store.rows).sum())));
        if inserted.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Err(Error::Conflict(already_moving(slug)));
        }

        let summary = format!("move {slug} from {} to {to}", plan.source.tier);
        if plan.needs_approval {
            let details = vec![format!("It will share with other tenants: {}.", plan.shares.to_lowercase())];
            let approval =
                approvals::Request::new(Proposal::Migration, summary.clone(), Some(reason)).about(tenant);
            let approval = approvals::Request { id, details, ..approval };
            approval.submit(self, &mut transaction, tenant.actor()).await?;
        }
        audit::Entry::new(AuditTopic::Migration, "start_migration", format!("set out to {summary}"))
            .tenant(tenant.id(), slug)
            .object(id)
            .reason(Some(reason))
            .change(json!({ "home": plan.source }), json!({ "home": destination.home }))
            .record(&mut transaction, tenant.actor())
            .await?;
        let migration = find(&mut *transaction, id).await?;
        transaction.commit().await?;
        Ok(migration)
    }

    pub async fn cancel_migration(&self, grant: &Grant<can::Migrate>, id: Uuid) -> Result<Migration> {
        let mut transaction = self.control.begin().await?;
        let tenant = sqlx::query_scalar("SELECT tenant_id FROM migrations WHERE id = $1 FOR UPDATE").bind(id);
        let tenant: Option<Uuid> = tenant.fetch_optional(&mut *transaction).await?;
        let migration = find(&mut *transaction, id).await?;
        match migration.state {
            _ if migration.switched_at.is_some() => {
                return Err(Error::Conflict(
                    "The tenant has already switched to its new home. Move it back instead.".into(),
                ));
            }
            MigrationState::AwaitingApproval | MigrationState::Queued => {
                approvals::withdraw_pending(&mut transaction, id, grant.actor()).await?;
                close_unstarted(&mut transaction, id, MigrationState::Cancelled).await?;
            }
            MigrationState::Running => {
                let cancel = "UPDATE migrations SET state = 'rolling_back', outcome = 'cancelled', error = NULL WHERE id = $1";
                sqlx::query(cancel).bind(id).execute(&mut *transaction).await?;
            }
            _ => return Err(Error::Conflict("The move has already stopped.".into())),
        }
        audit::Entry::new(
            AuditTopic::Migration,
            "cancel_migration",
            format!("cancelled moving {} to {}", migration.tenant, migration.to),
        )
        .tenant(tenant.unwrap_or_default(), &migration.tenant)
        .object(id)
        .record(&mut transaction, grant.actor())
        .await?;
        let migration = find(&mut *transaction, id).await?;
        transaction.commit().await?;
        Ok(migration)
    }

    /// Queues or closes the moves whose approval has been decided, and turns back those past their time limit.
    pub async fn review_migrations(&self) -> Result<()> {
        let mut transaction = self.control.begin().await?;
        let decided: Vec<(Uuid, String)> = sqlx::query_as(
            "SELECT id, (SELECT state FROM approval_states WHERE id = m.id) FROM migrations m
             WHERE finished_at IS NULL AND state = 'awaiting_approval' AND (SELECT state FROM approval_states WHERE id = m.id) <> 'pending'
             ORDER BY id FOR UPDATE",
        )
        .fetch_all(&mut *transaction)
        .await?;
        for (id, verdict) in decided {
            match verdict.as_str() {
                "approved" => {
                    let queue = sqlx::query("UPDATE migrations SET state = 'queued' WHERE id = $1").bind(id);
                    queue.execute(&mut *transaction).await?;
                }
                "denied" => close_unstarted(&mut transaction, id, MigrationState::Denied).await?,
                _ => close_unstarted(&mut transaction, id, MigrationState::Cancelled).await?,
            }
        }
        sqlx::query(
            "UPDATE migrations SET state = 'rolling_back', outcome = 'failed', error = concat_ws(' ', 'The move ran past its time limit.', error)
             WHERE finished_at IS NULL AND state = 'running' AND switched_at IS NULL AND started_at + time_limit_seconds * interval '1 s' < now()",
        )
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn migration<R>(&self, _: &Grant<R>, id: Uuid) -> Result<Migration> {
        find(&self.control, id).await
    }

    /// Newest first.
    pub async fn migrations(
        &self,
        _: &Grant<can::ViewTenants>,
        filter: &MigrationFilter,
        paging: &Paging,
    ) -> Result<Page<Migration>> {
        let window = Window::<Uuid>::new(paging)?;
        let rows = select(&format!(
            "{MIGRATIONS} WHERE ($1 IS NULL OR tenant_id = $1) AND ($2 IS NULL OR state = $2) AND ($3 IS NULL OR m.id < $3) ORDER BY m.id DESC LIMIT $4"
        ))
        .bind(self.tenant_filter(filter.tenant.as_deref()).await?)
        .bind(filter.state.map(MigrationState::as_str))
        .bind(window.after)
        .bind(window.fetch());
        Ok(window.page(rows.all(&self.control).await?, |migration: &Migration| migration.id))
    }
}
