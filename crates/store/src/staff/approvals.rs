//! The one approval mechanism: someone proposes, and someone else in security decides.

use bulkhead_api::approvals::{Approval, ApprovalFilter, ApprovalKind, ApprovalState};
use bulkhead_api::audit::{ActorKind, AuditTopic};
use bulkhead_api::{Page, Paging, can};
use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::PgConnection;
use uuid::Uuid;

pub(crate) use super::proposal::Proposal;
use super::{Grant, Staff, TenantAccess, accounts};
use crate::audit::{Actor, Entry};
use crate::rows::{Window, select};
use crate::{Error, Result, Store, check};

const ANSWER_HOURS_MAX: i32 = 24;

const APPROVALS: &str = "
    SELECT id, kind, state, tenant_id, (SELECT slug FROM tenants WHERE id = tenant_id) AS tenant, account_id, summary, details, reason,
           person(requested_by) AS requester, requested_at, expires_at, person(decided_by) AS decider, decided_at, decision_reason, collectable
    FROM approval_states";

pub(crate) struct Request {
    pub id: Uuid,
    pub proposal: Proposal,
    /// Its id and slug.
    pub tenant: Option<(Uuid, String)>,
    /// Completes "asks to …".
    pub summary: String,
    pub details: Vec<String>,
    pub reason: Option<String>,
}

impl Request {
    pub(crate) fn new(proposal: Proposal, summary: String, reason: Option<&str>) -> Self {
        Self {
            id: Uuid::now_v7(),
            proposal,
            tenant: None,
            summary,
            details: Vec::new(),
            reason: reason.map(str::to_owned),
        }
    }

    pub(crate) fn about<P>(self, tenant: &TenantAccess<P>) -> Self {
        Self { tenant: Some((tenant.id(), tenant.slug().to_owned())), ..self }
    }

    pub(crate) async fn submit(
        self,
        store: &Store,
        connection: &mut PgConnection,
        actor: &Actor,
    ) -> Result<Approval> {
        sqlx::query(
            "INSERT INTO approvals (id, kind, tenant_id, account_id, summary, details, reason, proposal, requested_by, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, now() + make_interval(hours => $10))",
        )
        .bind(self.id)
        .bind(self.proposal.kind().as_str())
        .bind(self.tenant.as_ref().map(|(id, _)| id))
        .bind(self.proposal.account())
        .bind(&self.summary)
        .bind(&self.details)
        .bind(&self.reason)
        .bind(self.proposal.seal(store, self.id))
        .bind(actor.staff_id())
        .bind(ANSWER_HOURS_MAX)
        .execute(&mut *connection)
        .await?;
        let asked = lock(connection, self.id).await?;
        let entry = asked
            .entry("request_approval", format!("asked to {}", self.summary))
            .reason(self.reason.as_deref());
        entry.change(Value::Null, json!({ "details": self.details })).record(connection, actor).await?;
        Ok(asked.approval)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Approve,
    Deny,
}

/// An approval whose row this transaction has locked.
#[derive(Deserialize)]
pub(crate) struct Locked {
    #[serde(flatten)]
    pub approval: Approval,
    tenant_id: Option<Uuid>,
    account_id: Option<Uuid>,
}

pub(crate) async fn lock(connection: &mut PgConnection, id: Uuid) -> Result<Locked> {
    let row = sqlx::query("SELECT FROM approvals WHERE id = $1 FOR NO KEY UPDATE");
    row.bind(id).execute(&mut *connection).await?;
    select(&format!("{APPROVALS} WHERE id = $1")).bind(id).optional(connection).await?.ok_or_else(not_found)
}

fn not_found() -> Error {
    Error::NotFound("The request".into())
}

impl Locked {
    pub(crate) fn tenant(&self) -> Option<(Uuid, String)> {
        self.tenant_id.zip(self.approval.tenant.clone())
    }

    pub(super) fn entry(&self, action: &str, summary: String) -> Entry {
        let topic = if self.approval.kind == ApprovalKind::BreakGlass {
            AuditTopic::BreakGlass
        } else {
            AuditTopic::Approval
        };
        Entry::new(topic, action, summary).maybe_tenant(self.tenant()).object(self.approval.id)
    }

    fn described(&self) -> String {
        format!("{}'s request to {}", self.approval.requester.name, self.approval.summary)
    }

    fn require_pending(&self) -> Result<()> {
        match self.approval.state {
            ApprovalState::Pending => Ok(()),
            state => Err(Error::Conflict(format!("The request is no longer pending: it is {state}."))),
        }
    }

    pub(crate) async fn proposal(&self, store: &Store, connection: &mut PgConnection) -> Result<Proposal> {
        let sealed =
            sqlx::query_scalar("SELECT proposal FROM approvals WHERE id = $1").bind(self.approval.id);
        let sealed: Vec<u8> = sealed.fetch_one(connection).await?;
        Proposal::open(store, self.approval.id, &sealed)
    }

    /// Only an approved key's proposal is needed afterwards, until it is collected.
    async fn settle(
        &self,
        connection: &mut PgConnection,
        verdict: ApprovalState,
        decider: Option<Uuid>,
        reason: Option<&str>,
    ) -> Result<()> {
        sqlx::query(
            "UPDATE approvals SET verdict = $2, decided_by = coalesce($3, decided_by), decided_at = coalesce(decided_at, now()),
                    decision_reason = coalesce($4, decision_reason), proposal = CASE WHEN kind = 'key' AND $2 = 'approved' THEN proposal END
             WHERE id = $1",
        )
        .bind(self.approval.id)
        .bind(verdict.as_str())
        .bind(decider)
        .bind(reason)
        .execute(connection)
        .await?;
        Ok(())
    }

    pub(crate) async fn mark_collected(&self, connection: &mut PgConnection) -> Result<()> {
        sqlx::query("UPDATE approvals SET proposal = NULL WHERE id = $1")
            .bind(self.approval.id)
            .execute(connection)
            .await?;
        Ok(())
    }
}

/// Does nothing unless the request is pending, or is a key still to be collected.
pub(crate) async fn withdraw_pending(connection: &mut PgConnection, id: Uuid, actor: &Actor) -> Result<()> {
    let locked = lock(connection, id).await?;
    if locked.approval.state != ApprovalState::Pending && !locked.approval.collectable {
        return Ok(());
    }
    locked.settle(connection, ApprovalState::Withdrawn, None, None).await?;
    locked.entry("withdraw", format!("withdrew {}", locked.described())).record(connection, actor).await
}

pub(super) async fn withdraw_all_of(
    connection: &mut PgConnection,
    requester: Uuid,
    actor: &Actor,
) -> Result<()> {
    withdraw_found(
        connection,
        "SELECT id FROM approvals WHERE requested_by = $1 AND proposal IS NOT NULL",
        requester,
        actor,
    )
    .await
}

pub(super) async fn withdraw_about(
    connection: &mut PgConnection,
    account: Uuid,
    actor: &Actor,
) -> Result<()> {
    withdraw_found(
        connection,
        "SELECT id FROM approvals WHERE account_id = $1 AND verdict IS NULL",
        account,
        actor,
    )
    .await
}

async fn withdraw_found(
    connection: &mut PgConnection,
    find: &'static str,
    staff: Uuid,
    actor: &Actor,
) -> Result<()> {
    for id in sqlx::query_scalar(find).bind(staff).fetch_all(&mut *connection).await? {
        withdraw_pending(connection, id, actor).await?;
    }
    Ok(())
}

/// The requester's pending request for exactly this, if there is one.
pub(crate) async fn find_same(
    store: &Store,
    connection: &mut PgConnection,
    requester: Uuid,
    proposal: &Proposal,
) -> Result<Option<Approval>> {
    let pending: Vec<(Uuid, Vec<u8>)> =
        sqlx::query_as("SELECT id, proposal FROM approval_states WHERE requested_by = $1 AND kind = $2 AND state = 'pending'")
            .bind(requester)
            .bind(proposal.kind().as_str())
            .fetch_all(&mut *connection)
            .await?;
    for (id, sealed) in pending {
        if json!(Proposal::open(store, id, &sealed)?) == json!(proposal) {
            return Ok(Some(lock(connection, id).await?.approval));
        }
    }
    Ok(None)
}

impl Store {
    /// Newest first.
    pub async fn approvals(
        &self,
        staff: &Staff,
        filter: &ApprovalFilter,
        paging: &Paging,
    ) -> Result<Page<Approval>> {
        let window = Window::<Uuid>::new(paging)?;
        let rows = select(&format!(
            "{APPROVALS} WHERE ($1 IS NULL OR requested_by = $1) AND ($2 IS NULL OR state = $2) AND ($3 IS NULL OR tenant_id = $3)
               AND ($4 IS NULL OR id < $4) ORDER BY id DESC LIMIT $5"
        ))
        .bind(staff.own_only())
        .bind(filter.state.map(ApprovalState::as_str))
        .bind(self.tenant_filter(filter.tenant.as_deref()).await?)
        .bind(window.after)
        .bind(window.fetch());
        Ok(window.page(rows.all(&self.control).await?, |approval: &Approval| approval.id))
    }

    pub async fn approval(&self, staff: &Staff, id: Uuid) -> Result<Approval> {
        let approval = select(&format!("{APPROVALS} WHERE id = $1 AND ($2 IS NULL OR requested_by = $2)"));
        approval.bind(id).bind(staff.own_only()).optional(&self.control).await?.ok_or_else(not_found)
    }

    /// With a `kind`, a request of any other kind is not found.
    pub async fn decide(
        &self,
        grant: &Grant<can::Approve>,
        id: Uuid,
        kind: Option<ApprovalKind>,
        verdict: Verdict,
        reason: Option<&str>,
    ) -> Result<Approval> {
        let reason = check::reason(reason)?;
        let mut transaction = self.control.begin().await?;
        // An account is locked before the requests about it, here as where accounts are changed.
        let account = sqlx::query(
            "SELECT FROM staff WHERE id = (SELECT account_id FROM approvals WHERE id = $1) FOR NO KEY UPDATE",
        );
        account.bind(id).execute(&mut *transaction).await?;
        let locked = lock(&mut transaction, id).await?;
        let requester = &locked.approval.requester;
        if kind.is_some_and(|kind| kind != locked.approval.kind) {
            return Err(not_found());
        }
        if [Some(requester.id), locked.account_id].contains(&Some(grant.staff_id())) {
            return Err(Error::Forbidden(
                "Nobody decides their own request, or one about their own account.".into(),
            ));
        }
        if verdict == Verdict::Approve
            && accounts::had_password_set_by(&mut transaction, requester.id, grant.staff_id()).await?
        {
            return Err(Error::Forbidden(
                "Nobody approves a request from an account whose password they have set.".into(),
            ));
        }
        locked.require_pending()?;
        let proposal = locked.proposal(self, &mut transaction).await?;
        let (state, action) = match verdict {
            Verdict::Approve => (ApprovalState::Approved, "approve"),
            Verdict::Deny => (ApprovalState::Denied, "deny"),
        };
        locked.settle(&mut transaction, state, Some(grant.staff_id()), reason).await?;
        let entry = locked.entry(action, format!("{state} {}", locked.described()));
        entry.reason(reason).record(&mut transaction, grant.actor()).await?;
        if verdict == Verdict::Approve {
            let requester =
                Actor::new(ActorKind::Staff, Some(requester.id), &requester.name, grant.actor().request_id);
            proposal.carry_out(self, &mut transaction, &locked, &requester).await?;
        }
        transaction.commit().await?;
        self.approval(grant, id).await
    }

    pub async fn withdraw_request(&self, staff: &Staff, id: Uuid) -> Result<Approval> {
        let mut transaction = self.control.begin().await?;
        let locked = lock(&mut transaction, id).await?;
        if locked.approval.requester.id != staff.staff_id() {
            return Err(not_found());
        }
        if !locked.approval.collectable {
            locked.require_pending()?;
        }
        withdraw_pending(&mut transaction, id, staff.actor()).await?;
        transaction.commit().await?;
        self.approval(staff, id).await
    }

    /// Puts on record the requests that nobody answered in time.
    pub async fn close_lapsed_approvals(&self) -> Result<()> {
        let mut transaction = self.control.begin().await?;
        let due = sqlx::query_scalar(
            "SELECT id FROM approvals WHERE verdict IS NULL AND expires_at <= now() FOR NO KEY UPDATE SKIP LOCKED",
        );
        for id in due.fetch_all(&mut *transaction).await? {
            let locked = lock(&mut transaction, id).await?;
            locked.settle(&mut transaction, ApprovalState::Lapsed, None, None).await?;
            let entry =
                locked.entry("lapse", format!("closed {}, which nobody answered", locked.described()));
            entry.record(&mut transaction, &Actor::system()).await?;
        }
        Ok(transaction.commit().await?)
    }
}
