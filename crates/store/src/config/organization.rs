//! A tenant as its own administrator sees it, and the bounds on what they may add.
//!
//! Every gateway reloads a tenant's whole policy at each change, so the bounds protect its neighbours.

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::keys::TokenIssuer;
use bulkhead_api::organization::Organization;
use bulkhead_api::{Changed, can};
use serde_json::json;

use super::entries::require;
use crate::rows::select;
use crate::staff::TenantAccess;
use crate::{Error, Result, Store, check};

type Manager = TenantAccess<can::ManageTenants>;

const CHANGES_PER_MINUTE_MAX: i64 = 300;
const ACTIVE_KEYS_MAX: i64 = 10_000;
const USERS_MAX: i64 = 10_000;

impl Store {
    pub async fn organization(&self, tenant: &TenantAccess<can::ViewDirectory>) -> Result<Organization> {
        let row = select("SELECT id, slug, name, trace_content FROM tenants WHERE id = $1");
        row.bind(tenant.id()).one(&self.control).await
    }

    pub async fn set_trace_consent(&self, tenant: &Manager, given: bool) -> Result<Changed> {
        let mut transaction = self.control.begin().await?;
        let update =
            sqlx::query("UPDATE tenants SET trace_content = $2 WHERE id = $1 AND trace_content <> $2");
        if update.bind(tenant.id()).bind(given).execute(&mut *transaction).await?.rows_affected() == 1 {
            let way = if given { "in to" } else { "out of" };
            let summary = format!("opted {} {way} content in traces", tenant.slug());
            let entry = tenant.entry(AuditTopic::Tenant, "set_trace_consent", summary).object(tenant.id());
            let entry = entry.change(json!({ "trace_content": !given }), json!({ "trace_content": given }));
            entry.record(&mut transaction, tenant.actor()).await?;
        }
        transaction.commit().await?;
        Ok(Changed::at_once(tenant.id()))
    }

    /// Counted in the audit trail, which all gateways share.
    pub async fn require_room_for_change(&self, tenant: &Manager) -> Result<()> {
        let recent = sqlx::query_scalar(
            "SELECT count(*) FROM (SELECT at FROM audit WHERE tenant_id = $1 ORDER BY position DESC LIMIT $2) latest
             WHERE at > now() - interval '1 minute'",
        );
        let recent: i64 =
            recent.bind(tenant.id()).bind(CHANGES_PER_MINUTE_MAX).fetch_one(&self.control).await?;
        if recent >= CHANGES_PER_MINUTE_MAX {
            let message = format!("An organisation can make {CHANGES_PER_MINUTE_MAX} changes a minute.");
            return Err(Error::Throttled(message));
        }
        Ok(())
    }

    /// Only staff let tenants share tokens. Otherwise one could enrol a neighbour's users and draw their calls to itself.
    pub async fn require_own_audience(&self, tenant: &Manager, wanted: &TokenIssuer) -> Result<()> {
        let taken = sqlx::query_scalar(
            "SELECT EXISTS (SELECT FROM token_issuers WHERE tenant_id <> $1 AND issuer = $2 AND audience = $3)",
        );
        let taken = taken.bind(tenant.id()).bind(check::name("issuer", &wanted.issuer)?);
        if taken.bind(check::name("audience", &wanted.audience)?).fetch_one(&self.control).await? {
            return Err(Error::Conflict(
                "That issuer and audience are in use. Choose an audience of your own, or contact support."
                    .into(),
            ));
        }
        Ok(())
    }

    pub async fn require_room_for_key(&self, tenant: &Manager) -> Result<()> {
        let active = sqlx::query_scalar(
            "SELECT count(*) FROM api_keys WHERE tenant_id = $1 AND revoked_at IS NULL AND coalesce(expires_at > now(), true)",
        );
        let active: i64 = active.bind(tenant.id()).fetch_one(&self.control).await?;
        require(
            active < ACTIVE_KEYS_MAX,
            format!("An organisation has at most {ACTIVE_KEYS_MAX} active keys."),
        )
    }

    pub async fn require_room_for_user(&self, tenant: &Manager) -> Result<()> {
        let users = sqlx::query_scalar("SELECT count(*) FROM users WHERE tenant_id = $1");
        let users: i64 = users.bind(tenant.id()).fetch_one(&self.control).await?;
        require(users < USERS_MAX, format!("An organisation has at most {USERS_MAX} users."))
    }
}
