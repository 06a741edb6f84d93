//! API keys. A secret is made in the request that returns it, and only its digest is kept.

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::keys::{ApiKey, IssuedKey, KeyExpiry, KeyRotation, KeyState, NewKey};
use bulkhead_api::{Changed, Page, Paging, Sensitive, can};
use bulkhead_domain::catalog::TenantRole;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::PgConnection;
use uuid::Uuid;

use super::DEFAULT;
use super::entries::require;
use crate::rows::{Window, select};
use crate::staff::TenantAccess;
use crate::staff::approvals::{self, Proposal, Request};
use crate::vault::NewApiKey;
use crate::wording::duration;
use crate::{Error, Result, Store, check};

type Manager = TenantAccess<can::ManageTenants>;

const OVERLAP_SECONDS_DEFAULT: u32 = 86_400;
const OVERLAP_SECONDS_MAX: u32 = 30 * 86_400;

const KEYS: &str = "
    SELECT k.id, k.name, prefix, p.name AS project, (SELECT subject FROM users WHERE id = user_id) AS user, role,
           person(issued_by) AS issued_by, created_at, expires_at, revoked_at,
           CASE WHEN revoked_at IS NOT NULL THEN 'revoked' WHEN expires_at <= now() THEN 'expired' ELSE 'active' END AS state
    FROM api_keys k JOIN projects p ON p.id = project_id WHERE k.tenant_id = $1";

/// A key to be made, now or once it is approved. It holds ids, so that renaming things meanwhile cannot redirect it.
#[derive(Serialize, Deserialize)]
pub(crate) struct KeyOrder {
    name: String,
    project: Uuid,
    user: Option<Uuid>,
    role: TenantRole,
    expires_at: Option<DateTime<Utc>>,
    replaces: Option<Replaced>,
}

#[derive(Serialize, Deserialize)]
struct Replaced {
    id: Uuid,
    prefix: String,
    overlap_seconds: u32,
}

/// Notes that the tenant is getting a credential. Staff may give it only its first without approval.
pub(super) async fn needs_approval(connection: &mut PgConnection, tenant: &Manager) -> Result<bool> {
    let first =
        sqlx::query("INSERT INTO credentialed_tenants VALUES ($1) ON CONFLICT DO NOTHING").bind(tenant.id());
    Ok(first.execute(connection).await?.rows_affected() == 0 && tenant.is_staff())
}

async fn lock(connection: &mut PgConnection, tenant: Uuid, id: Uuid) -> Result<ApiKey> {
    let key = select(&format!("{KEYS} AND k.id = $2 FOR NO KEY UPDATE OF k"))
        .bind(tenant)
        .bind(id)
        .optional(connection);
    key.await?.ok_or_else(|| Error::NotFound("The key".into()))
}

/// Withdraws the request for a key that is not made yet. False if the key never needed approval.
async fn withdraw_order(
    connection: &mut PgConnection,
    tenant: &TenantAccess<can::RevokeKeys>,
    id: Uuid,
) -> Result<bool> {
    let ordered = sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM approvals WHERE tenant_id = $1 AND id = $2 AND kind = 'key')",
    );
    let ordered = ordered.bind(tenant.id()).bind(id).fetch_one(&mut *connection).await?;
    if ordered {
        approvals::withdraw_pending(connection, id, tenant.actor()).await?;
    }
    Ok(ordered)
}

fn require_active(key: &ApiKey) -> Result<()> {
    match key.state {
        KeyState::Active => Ok(()),
        state => Err(Error::Conflict(format!("The key is {state}. Issue a new one."))),
    }
}

impl Store {
    /// Newest first.
    pub async fn keys(
        &self,
        tenant: &TenantAccess<can::ViewDirectory>,
        paging: &Paging,
    ) -> Result<Page<ApiKey>> {
        let window = Window::<Uuid>::new(paging)?;
        let rows = select(&format!("{KEYS} AND ($2 IS NULL OR k.id < $2) ORDER BY k.id DESC LIMIT $3"));
        let rows = rows.bind(tenant.id()).bind(window.after).bind(window.fetch());
        Ok(window.page(rows.all(&self.control).await?, |key: &ApiKey| key.id))
    }

    pub async fn issue_key(&self, tenant: &Manager, key: &NewKey) -> Result<IssuedKey> {
        let mut transaction = self.control.begin().await?;
        let issued = self.order_key(&mut transaction, tenant, key, None).await?;
        transaction.commit().await?;
        Ok(issued)
    }

    /// Issues a key like the old one, which then works only until the overlap ends.
    pub async fn rotate_key(&self, tenant: &Manager, id: Uuid, rotation: &KeyRotation) -> Result<IssuedKey> {
        let overlap = rotation.overlap_seconds.unwrap_or(OVERLAP_SECONDS_DEFAULT);
        let overlap_seconds = check::within("overlap_seconds", overlap, 0..=OVERLAP_SECONDS_MAX)?;
        let mut transaction = self.control.begin().await?;
        let old = lock(&mut transaction, tenant.id(), id).await?;
        require_active(&old)?;
        let key = NewKey {
            name: old.name,
            project: Some(old.project),
            user: old.user,
            role: Some(old.role),
            expires_at: rotation.expires_at.or(old.expires_at.map(|end| Utc::now() + (end - old.created_at))),
            reason: rotation.reason.clone(),
        };
        let replaced = Replaced { id, prefix: old.prefix, overlap_seconds };
        let issued = self.order_key(&mut transaction, tenant, &key, Some(replaced)).await?;
        transaction.commit().await?;
        Ok(issued)
    }

    /// Makes an approved key, once, for the person who asked for it.
    pub async fn collect_key(&self, tenant: &Manager, id: Uuid) -> Result<IssuedKey> {
        let mut transaction = self.control.begin().await?;
        let locked = approvals::lock(&mut transaction, id).await?;
        let approval = &locked.approval;
        if approval.tenant.as_deref() != Some(tenant.slug()) {
            return Err(Error::NotFound("The request".into()));
        }
        if tenant.actor().staff_id() != Some(approval.requester.id) {
            return Err(Error::Forbidden("Only the person who asked for a key collects it.".into()));
        }
        let nothing = || {
            Error::Conflict(
                "There is no key to collect: it is not approved, was collected, or waited over a day.".into(),
            )
        };
        if !approval.collectable {
            return Err(nothing());
        }
        let Proposal::Key(order) = locked.proposal(self, &mut transaction).await? else {
            return Err(nothing());
        };
        // A rotation would otherwise end a working key in favour of a dead one.
        if order.expires_at.is_some_and(|end| end <= Utc::now()) {
            return Err(Error::Conflict("The key's expiry passed while it waited. Ask for another.".into()));
        }
        locked.mark_collected(&mut transaction).await?;
        let issued = self.make_key(&mut transaction, tenant, id, &order, approval.reason.as_deref()).await?;
        transaction.commit().await?;
        Ok(issued)
    }

    /// A key that awaits approval or collection is never made. Revoking a key twice changes nothing.
    pub async fn revoke_key(
        &self,
        tenant: &TenantAccess<can::RevokeKeys>,
        id: Uuid,
        reason: Option<&str>,
    ) -> Result<Changed> {
        let reason = check::reason(reason)?;
        let mut transaction = self.control.begin().await?;
        let ordered = withdraw_order(&mut transaction, tenant, id).await?;
        let key = match lock(&mut transaction, tenant.id(), id).await {
            Err(Error::NotFound(_)) if ordered => None,
            key => Some(key?),
        };
        if let Some(key) = key.filter(|key| key.state != KeyState::Revoked) {
            sqlx::query("UPDATE api_keys SET revoked_at = now() WHERE id = $1")
                .bind(id)
                .execute(&mut *transaction)
                .await?;
            let summary = format!("revoked the key {} ({}) of {}", key.name, key.prefix, tenant.slug());
            tenant
                .entry(AuditTopic::Key, "revoke_key", summary)
                .object(id)
                .reason(reason)
                .record(&mut transaction, tenant.actor())
                .await?;
        }
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }

    /// An expiry only comes closer, or it would be a way round the approval of a new key.
    pub async fn set_key_expiry(
        &self,
        tenant: &TenantAccess<can::RevokeKeys>,
        id: Uuid,
        expiry: &KeyExpiry,
    ) -> Result<Changed> {
        let reason = check::reason(expiry.reason.as_deref())?;
        check::future("expires_at", expiry.expires_at)?;
        let mut transaction = self.control.begin().await?;
        let key = lock(&mut transaction, tenant.id(), id).await?;
        require_active(&key)?;
        require(
            key.expires_at.is_none_or(|end| expiry.expires_at <= end),
            "A key's expiry can only come closer. Rotate it instead.",
        )?;
        let update = sqlx::query("UPDATE api_keys SET expires_at = $2 WHERE id = $1");
        update.bind(id).bind(expiry.expires_at).execute(&mut *transaction).await?;
        let end = expiry.expires_at.format("%Y-%m-%d %H:%M UTC");
        let summary =
            format!("set the key {} ({}) of {} to expire on {end}", key.name, key.prefix, tenant.slug());
        let entry = tenant.entry(AuditTopic::Key, "set_key_expiry", summary).object(id).reason(reason);
        let entry =
            entry.change(json!({ "expires_at": key.expires_at }), json!({ "expires_at": expiry.expires_at }));
        entry.record(&mut transaction, tenant.actor()).await?;
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }

    async fn order_key(
        &self,
        connection: &mut PgConnection,
        tenant: &Manager,
        key: &NewKey,
        replaces: Option<Replaced>,
    ) -> Result<IssuedKey> {
        let reason = check::reason(key.reason.as_deref())?;
        let name = check::name("name", &key.name)?.to_owned();
        key.expires_at.map_or(Ok(()), |end| check::future("expires_at", end))?;
        let project_name = key.project.as_deref().unwrap_or(DEFAULT);
        let (project, user) = owners(connection, tenant.id(), project_name, key.user.as_deref()).await?;
        let order = KeyOrder {
            name,
            project,
            user,
            role: key.role.unwrap_or(TenantRole::Member),
            expires_at: key.expires_at,
            replaces,
        };
        if !needs_approval(connection, tenant).await? {
            return self.make_key(connection, tenant, Uuid::now_v7(), &order, reason).await;
        }
        let mut details = vec![format!("Project: {project_name}"), format!("Role: {}", order.role)];
        details.extend(key.user.iter().map(|user| format!("User: {user}")));
        details.extend(key.expires_at.map(|end| format!("Expires: {}", end.format("%Y-%m-%d %H:%M UTC"))));
        let summary = format!("issue the key {} for {}{}", order.name, tenant.slug(), replacing(&order));
        let request =
            Request { details, ..Request::new(Proposal::Key(order), summary, reason).about(tenant) };
        let approval = request.submit(self, connection, tenant.actor()).await?;
        Ok(IssuedKey { id: approval.id, secret: None, approval: Some(approval) })
    }

    async fn make_key(
        &self,
        connection: &mut PgConnection,
        tenant: &Manager,
        id: Uuid,
        order: &KeyOrder,
        reason: Option<&str>,
    ) -> Result<IssuedKey> {
        let NewApiKey { secret, prefix, digest } = NewApiKey::generate(&self.installation.environment);
        sqlx::query(
            "INSERT INTO api_keys (tenant_id, id, project_id, user_id, name, role, prefix, digest, issued_by, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        )
        .bind(tenant.id())
        .bind(id)
        .bind(order.project)
        .bind(order.user)
        .bind(&order.name)
        .bind(order.role.as_str())
        .bind(&prefix)
        .bind(digest)
        .bind(tenant.actor().staff_id())
        .bind(order.expires_at)
        .execute(&mut *connection)
        .await
        .map_err(check::conflict("The key's project or user no longer exists."))?;
        if let Some(old) = &order.replaces {
            let overlap = sqlx::query(
                "UPDATE api_keys SET expires_at = least(expires_at, now() + make_interval(secs => $2)) WHERE id = $1",
            );
            overlap.bind(old.id).bind(f64::from(old.overlap_seconds)).execute(&mut *connection).await?;
        }
        let action = if order.replaces.is_some() { "rotate_key" } else { "issue_key" };
        let summary =
            format!("issued the key {} ({prefix}) for {}{}", order.name, tenant.slug(), replacing(order));
        let entry = tenant.entry(AuditTopic::Key, action, summary).object(id).reason(reason);
        entry.change(Value::Null, json!(order)).record(connection, tenant.actor()).await?;
        Ok(IssuedKey { id, secret: Some(Sensitive(secret.expose().to_owned())), approval: None })
    }
}

fn replacing(order: &KeyOrder) -> String {
    let told =
        |old: &Replaced| format!(", to replace {} after {}", old.prefix, duration(old.overlap_seconds));
    order.replaces.as_ref().map(told).unwrap_or_default()
}

/// The ids of a key's project and user.
async fn owners(
    connection: &mut PgConnection,
    tenant: Uuid,
    project: &str,
    subject: Option<&str>,
) -> Result<(Uuid, Option<Uuid>)> {
    let (project_id, user): (Uuid, Option<Uuid>) = sqlx::query_as(
        "SELECT id, (SELECT user_id FROM memberships JOIN users ON users.id = user_id
                     WHERE users.tenant_id = $1 AND subject = $3 AND workspace_id = p.workspace_id)
         FROM projects p WHERE tenant_id = $1 AND name = $2",
    )
    .bind(tenant)
    .bind(project)
    .bind(subject)
    .fetch_optional(connection)
    .await?
    .ok_or_else(|| Error::Invalid(format!("There is no project {project:?}.")))?;
    if let Some(subject) = subject {
        require(
            user.is_some(),
            format!("The user {subject:?} is not a member of the workspace of the project {project}."),
        )?;
    }
    Ok((project_id, user))
}
