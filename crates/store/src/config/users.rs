//! A tenant's users, and the workspaces that they belong to.

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::directory::{MemberRole, NewUser, TenantUser, UserFilter};
use bulkhead_api::{Changed, Page, Paging, can};
use bulkhead_domain::catalog::TenantRole;
use bulkhead_domain::limits::Limits;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::PgConnection;
use sqlx::types::Json;
use uuid::Uuid;

use super::issuer::has_had_issuer;
use super::workspaces;
use crate::rows::{Window, select};
use crate::staff::TenantAccess;
use crate::staff::approvals::{Proposal, Request};
use crate::{Error, Result, Store, check};

type Manager = TenantAccess<can::ManageTenants>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Member {
    workspace: Uuid,
    user: Uuid,
    role: TenantRole,
}

/// Locks the user, and gives their subject and limits.
async fn lock(connection: &mut PgConnection, tenant: &Manager, id: Uuid) -> Result<(String, Value)> {
    let user = sqlx::query_as(
        "SELECT subject, limits FROM users WHERE tenant_id = $1 AND id = $2 FOR NO KEY UPDATE",
    );
    user.bind(tenant.id())
        .bind(id)
        .fetch_optional(connection)
        .await?
        .ok_or_else(|| Error::NotFound("The user".into()))
}

/// The user's subject, the workspace's name, and the role that the one has in the other.
async fn standing(
    connection: &mut PgConnection,
    tenant: &Manager,
    workspace: Uuid,
    user: Uuid,
) -> Result<(String, String, Option<String>)> {
    let name = workspaces::lock(connection, tenant.id(), workspace).await?;
    let (subject, _) = lock(connection, tenant, user).await?;
    let role = sqlx::query_scalar(
        "SELECT role FROM memberships WHERE tenant_id = $1 AND workspace_id = $2 AND user_id = $3",
    );
    let role = role.bind(tenant.id()).bind(workspace).bind(user).fetch_optional(connection).await?;
    Ok((subject, format!("{}/{name}", tenant.slug()), role))
}

pub(crate) async fn write_membership(
    connection: &mut PgConnection,
    tenant: &Manager,
    member: &Member,
    reason: Option<&str>,
) -> Result<()> {
    let Member { workspace, user, role } = *member;
    let (subject, place, before) = standing(connection, tenant, workspace, user).await?;
    if before.as_deref() == Some(role.as_str()) {
        return Ok(());
    }
    sqlx::query("INSERT INTO memberships VALUES ($1, $2, $3, $4) ON CONFLICT (tenant_id, user_id, workspace_id) DO UPDATE SET role = $4")
        .bind(tenant.id())
        .bind(workspace)
        .bind(user)
        .bind(role.as_str())
        .execute(&mut *connection)
        .await?;
    let entry = tenant.entry(
        AuditTopic::Tenant,
        "set_membership",
        format!("gave {subject} the role {role} in {place}"),
    );
    let entry = entry.object(user).reason(reason).change(json!({ "role": before }), json!({ "role": role }));
    entry.record(connection, tenant.actor()).await
}

impl Store {
    /// By subject.
    pub async fn users(
        &self,
        tenant: &TenantAccess<can::ViewDirectory>,
        filter: &UserFilter,
        paging: &Paging,
    ) -> Result<Page<TenantUser>> {
        let window = Window::<String>::new(paging)?;
        let rows = select(
            "SELECT id, subject, limits,
                    array(SELECT jsonb_build_object('workspace_id', w.id, 'workspace', name, 'role', role)
                          FROM memberships m JOIN workspaces w ON w.id = workspace_id
                          WHERE m.tenant_id = $1 AND user_id = users.id ORDER BY name) AS memberships
             FROM users WHERE tenant_id = $1 AND ($2 IS NULL OR strpos(lower(subject), lower($2)) > 0) AND ($3 IS NULL OR subject > $3)
             ORDER BY subject LIMIT $4",
        )
        .bind(tenant.id())
        .bind(&filter.q)
        .bind(&window.after)
        .bind(window.fetch());
        Ok(window.page(rows.all(&self.control).await?, |user: &TenantUser| user.subject.clone()))
    }

    pub async fn create_user(&self, tenant: &Manager, user: &NewUser) -> Result<Changed> {
        let (id, subject) = (Uuid::now_v7(), check::name("subject", &user.subject)?);
        check::limits(&user.limits)?;
        let mut transaction = self.control.begin().await?;
        let insert =
            sqlx::query("INSERT INTO users (tenant_id, id, subject, limits) VALUES ($1, $2, $3, $4)");
        (insert
            .bind(tenant.id())
            .bind(id)
            .bind(subject)
            .bind(Json(&user.limits))
            .execute(&mut *transaction)
            .await)
            .map_err(check::conflict(format!("There is already a user {subject}.")))?;
        let entry = tenant.entry(
            AuditTopic::Tenant,
            "create_user",
            format!("added the user {subject} to {}", tenant.slug()),
        );
        entry
            .object(id)
            .change(Value::Null, json!({ "limits": user.limits }))
            .record(&mut transaction, tenant.actor())
            .await?;
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }

    pub async fn set_user_limits(&self, tenant: &Manager, id: Uuid, limits: &Limits) -> Result<Changed> {
        check::limits(limits)?;
        let mut transaction = self.control.begin().await?;
        let (subject, before) = lock(&mut transaction, tenant, id).await?;
        if before != json!(limits) {
            sqlx::query("UPDATE users SET limits = $2 WHERE id = $1")
                .bind(id)
                .bind(Json(limits))
                .execute(&mut *transaction)
                .await?;
            let summary = format!("changed the limits of the user {subject} of {}", tenant.slug());
            let entry = tenant.entry(AuditTopic::Limit, "set_user_limits", summary).object(id);
            entry.change(before, json!(limits)).record(&mut transaction, tenant.actor()).await?;
        }
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }

    /// Also ends the user's memberships and revokes their keys.
    pub async fn delete_user(&self, tenant: &Manager, id: Uuid) -> Result<Changed> {
        let mut transaction = self.control.begin().await?;
        let (subject, _) = lock(&mut transaction, tenant, id).await?;
        for step in [
            "UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()), user_id = NULL WHERE tenant_id = $1 AND user_id = $2",
            "DELETE FROM memberships WHERE tenant_id = $1 AND user_id = $2",
            "DELETE FROM users WHERE tenant_id = $1 AND id = $2",
        ] {
            sqlx::query(step).bind(tenant.id()).bind(id).execute(&mut *transaction).await?;
        }
        let summary = format!("removed the user {subject} from {}, and revoked their keys", tenant.slug());
        tenant
            .entry(AuditTopic::Tenant, "delete_user", summary)
            .object(id)
            .record(&mut transaction, tenant.actor())
            .await?;
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }

    /// With a token issuer, a membership is a way in for whoever has that subject, so staff need approval to widen one.
    pub async fn set_membership(
        &self,
        tenant: &Manager,
        workspace: Uuid,
        user: Uuid,
        wanted: &MemberRole,
    ) -> Result<Changed> {
        let reason = check::reason(wanted.reason.as_deref())?;
        let member = Member { workspace, user, role: wanted.role };
        let mut transaction = self.control.begin().await?;
        let (subject, place, before) = standing(&mut transaction, tenant, workspace, user).await?;
        let widens = before.and_then(|role| role.parse().ok()) < Some(wanted.role);
        let approval = if tenant.is_staff() && widens && has_had_issuer(&mut transaction, tenant.id()).await?
        {
            let summary = format!("give {subject} the role {} in {place}", wanted.role);
            let request = Request::new(Proposal::Membership(member), summary, reason).about(tenant);
            Some(request.submit(self, &mut transaction, tenant.actor()).await?)
        } else {
            write_membership(&mut transaction, tenant, &member, reason).await?;
            None
        };
        transaction.commit().await?;
        Ok(Changed { id: user, approval })
    }

    pub async fn remove_membership(&self, tenant: &Manager, workspace: Uuid, user: Uuid) -> Result<Changed> {
        let mut transaction = self.control.begin().await?;
        let (subject, place, before) = standing(&mut transaction, tenant, workspace, user).await?;
        let before = before.ok_or_else(|| Error::NotFound("The membership".into()))?;
        let delete = sqlx::query(
            "DELETE FROM memberships WHERE tenant_id = $1 AND workspace_id = $2 AND user_id = $3",
        );
        delete.bind(tenant.id()).bind(workspace).bind(user).execute(&mut *transaction).await?;
        let entry =
            tenant.entry(AuditTopic::Tenant, "remove_membership", format!("removed {subject} from {place}"));
        entry
            .object(user)
            .change(json!({ "role": before }), Value::Null)
            .record(&mut transaction, tenant.actor())
            .await?;
        transaction.commit().await?;
        Ok(Changed::at_once(user))
    }
}
