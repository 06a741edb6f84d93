//! Break-glass sessions, from request to closing entry. A session's lock is the row of its approval.

use bulkhead_api::break_glass::{
    BreakGlassFilter, BreakGlassRequest, BreakGlassScope, BreakGlassSession, BreakGlassState,
};
use bulkhead_api::{Page, Paging, can};
use sqlx::{PgConnection, PgExecutor};
use uuid::Uuid;

use super::Grant;
use super::approvals::{self, Proposal, Request};
use crate::audit::Actor;
use crate::rows::{Window, select};
use crate::wording::{counted, duration};
use crate::{Error, Result, Store, check};

const SECONDS_DEFAULT: u32 = 30 * 60;
const SECONDS_MAX: u32 = 4 * 60 * 60;

const SESSIONS: &str = "
    SELECT s.id, state, slug AS tenant, name AS tenant_name, scopes, reason, ticket, seconds, person(requested_by) AS requester, requested_at,
           person(decided_by) AS decider, decided_at, decision_reason, started_at, ends_at, reads,
           CASE WHEN state = 'active' THEN greatest(0, extract(epoch FROM ends_at - clock_timestamp()) * 1000)::bigint END AS remaining_ms
    FROM break_glass_states s JOIN tenants ON tenants.id = tenant_id";

/// With a `requester`, anyone else's session is not found.
pub(super) async fn find(
    executor: impl PgExecutor<'_>,
    id: Uuid,
    requester: Option<Uuid>,
) -> Result<BreakGlassSession> {
    let session = select(&format!("{SESSIONS} WHERE s.id = $1 AND ($2 IS NULL OR requested_by = $2)"));
    session
        .bind(id)
        .bind(requester)
        .optional(executor)
        .await?
        .ok_or_else(|| Error::NotFound("The session".into()))
}

impl Store {
    pub async fn request_break_glass(
        &self,
        grant: &Grant<can::BreakGlass>,
        request: &BreakGlassRequest,
    ) -> Result<BreakGlassSession> {
        let reason = check::text("reason", &request.reason, check::REASON_MAX)?;
        let ticket = check::name("ticket", &request.ticket)?;
        let seconds = check::within("seconds", request.seconds.unwrap_or(SECONDS_DEFAULT), 1..=SECONDS_MAX)?;
        let scopes: Vec<_> = BreakGlassScope::ALL
            .iter()
            .filter(|scope| request.scopes.contains(scope))
            .map(|scope| scope.as_str())
            .collect();
        if scopes.is_empty() {
            return Err(Error::Invalid("scopes cannot be empty.".into()));
        }
        let tenant = self.tenant_access(grant, &request.tenant).await?;
        let summary =
            format!("read the {} of {} for {}", scopes.join(" and "), tenant.slug(), duration(seconds));
        let request = Request {
            details: vec![format!("Ticket: {ticket}")],
            ..Request::new(Proposal::BreakGlass, summary, Some(reason)).about(&tenant)
        };
        let mut transaction = self.control.begin().await?;
        let id = request.submit(self, &mut transaction, grant.actor()).await?.id;
        let insert =
            sqlx::query("INSERT INTO break_glass (id, scopes, ticket, seconds) VALUES ($1, $2, $3, $4)");
        insert.bind(id).bind(scopes).bind(ticket).bind(seconds as i32).execute(&mut *transaction).await?;
        transaction.commit().await?;
        find(&self.control, id, None).await
    }

    /// Newest first.
    pub async fn break_glass_sessions(
        &self,
        grant: &Grant<can::ViewBreakGlass>,
        filter: &BreakGlassFilter,
        paging: &Paging,
    ) -> Result<Page<BreakGlassSession>> {
        let window = Window::<Uuid>::new(paging)?;
        let rows = select(&format!(
            "{SESSIONS} WHERE ($1 IS NULL OR requested_by = $1) AND ($2 IS NULL OR state = $2) AND ($3 IS NULL OR tenant_id = $3)
               AND ($4 IS NULL OR s.id < $4) ORDER BY s.id DESC LIMIT $5"
        ))
        .bind(grant.own_only())
        .bind(filter.state.map(BreakGlassState::as_str))
        .bind(self.tenant_filter(filter.tenant.as_deref()).await?)
        .bind(window.after)
        .bind(window.fetch());
        Ok(window.page(rows.all(&self.control).await?, |session: &BreakGlassSession| session.id))
    }

    pub async fn break_glass_session(
        &self,
        grant: &Grant<can::ViewBreakGlass>,
        id: Uuid,
    ) -> Result<BreakGlassSession> {
        find(&self.control, id, grant.own_only()).await
    }

    /// For its requester or for security. Ending a session that is over changes nothing.
    pub async fn end_break_glass(
        &self,
        grant: &Grant<can::ViewBreakGlass>,
        id: Uuid,
        reason: Option<&str>,
    ) -> Result<BreakGlassSession> {
        let reason = check::reason(reason)?;
        let mut transaction = self.control.begin().await?;
        find(&mut *transaction, id, grant.own_only()).await?;
        end(&mut transaction, id, grant.actor(), reason).await?;
        transaction.commit().await?;
        find(&self.control, id, None).await
    }

    /// Gives each session that has run out its one closing entry. Reads stop on time without it.
    pub async fn close_finished_break_glass(&self) -> Result<()> {
        let mut transaction = self.control.begin().await?;
        let turn = sqlx::query_scalar("SELECT pg_try_advisory_xact_lock(hashtext('close break-glass'))");
        let turn: bool = turn.fetch_one(&mut *transaction).await?;
        let finished = sqlx::query_scalar(
            "SELECT id FROM break_glass_states WHERE $1 AND NOT closed AND state NOT IN ('awaiting_approval', 'approved', 'active') ORDER BY id",
        );
        for id in finished.bind(turn).fetch_all(&mut *transaction).await? {
            let locked = approvals::lock(&mut transaction, id).await?;
            let session = find(&mut *transaction, id, None).await?;
            let summary = match session.state {
                // A first read got in just before the hour ran out.
                BreakGlassState::Active => continue,
                BreakGlassState::Expired => Some(format!(
                    "closed {} when its time ran out, after {}",
                    described(&session),
                    reads(&session)
                )),
                BreakGlassState::Lapsed if session.decider.is_some() => {
                    Some(format!("closed {}, which was never used", described(&session)))
                }
                // The approval's own entry closes one that was denied, withdrawn or never answered.
                _ => None,
            };
            sqlx::query("UPDATE break_glass SET closed = true WHERE id = $1")
                .bind(id)
                .execute(&mut *transaction)
                .await?;
            if let Some(summary) = summary {
                locked.entry("end_break_glass", summary).record(&mut transaction, &Actor::system()).await?;
            }
        }
        Ok(transaction.commit().await?)
    }
}

fn described(session: &BreakGlassSession) -> String {
    format!("{}'s break-glass session on {}", session.requester.name, session.tenant)
}

fn reads(session: &BreakGlassSession) -> String {
    counted(session.reads, "read")
}

async fn end(connection: &mut PgConnection, id: Uuid, actor: &Actor, reason: Option<&str>) -> Result<()> {
    let locked = approvals::lock(connection, id).await?;
    let session = find(&mut *connection, id, None).await?;
    match session.state {
        BreakGlassState::AwaitingApproval => approvals::withdraw_pending(connection, id, actor).await,
        BreakGlassState::Approved | BreakGlassState::Active => {
            let update = sqlx::query(
                "UPDATE break_glass SET ended_at = clock_timestamp(), closed = true WHERE id = $1",
            );
            update.bind(id).execute(&mut *connection).await?;
            let summary = format!("ended {} after {}", described(&session), reads(&session));
            locked.entry("end_break_glass", summary).reason(reason).record(connection, actor).await
        }
        _ => Ok(()),
    }
}

pub(super) async fn end_all_of(
    connection: &mut PgConnection,
    requester: Uuid,
    actor: &Actor,
    why: &str,
) -> Result<()> {
    let open = sqlx::query_scalar(
        "SELECT id FROM break_glass_states WHERE requested_by = $1 AND NOT closed ORDER BY id",
    );
    for id in open.bind(requester).fetch_all(&mut *connection).await? {
        end(connection, id, actor, Some(why)).await?;
    }
    Ok(())
}
