//! Whose JWTs a tenant accepts.

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::keys::TokenIssuer;
use bulkhead_api::{Changed, can, is_loopback};
use serde_json::{Value, json};
use sqlx::{PgConnection, PgExecutor};
use uuid::Uuid;

use super::entries::require;
use super::keys::needs_approval;
use crate::rows::select;
use crate::staff::TenantAccess;
use crate::staff::approvals::{Proposal, Request};
use crate::{Error, Result, Store, check};

type Manager = TenantAccess<can::ManageTenants>;

pub(crate) async fn read_token_issuer(
    executor: impl PgExecutor<'_>,
    tenant: Uuid,
) -> Result<Option<TokenIssuer>> {
    select("SELECT issuer, audience, jwks_url FROM token_issuers WHERE tenant_id = $1")
        .bind(tenant)
        .optional(executor)
        .await
}

/// Stays true after a removal, which needs no approval and which the tenant is likely to undo.
pub(super) async fn has_had_issuer(connection: &mut PgConnection, tenant: Uuid) -> Result<bool> {
    let had = sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM audit WHERE tenant_id = $1 AND action = 'set_token_issuer' AND outcome = 'done')",
    );
    Ok(had.bind(tenant).fetch_one(connection).await?)
}

pub(crate) async fn write_token_issuer(
    connection: &mut PgConnection,
    tenant: &Manager,
    issuer: &TokenIssuer,
    reason: Option<&str>,
) -> Result<()> {
    let before = read_token_issuer(&mut *connection, tenant.id()).await?;
    sqlx::query("INSERT INTO token_issuers VALUES ($1, $2, $3, $4) ON CONFLICT (tenant_id) DO UPDATE SET issuer = $2, audience = $3, jwks_url = $4")
        .bind(tenant.id())
        .bind(&issuer.issuer)
        .bind(&issuer.audience)
        .bind(&issuer.jwks_url)
        .execute(&mut *connection)
        .await?;
    let entry = tenant.entry(
        AuditTopic::Key,
        "set_token_issuer",
        format!("set the token issuer of {} to {}", tenant.slug(), issuer.issuer),
    );
    entry.reason(reason).change(json!(before), json!(issuer)).record(connection, tenant.actor()).await
}

impl Store {
    pub async fn token_issuer(&self, tenant: &TenantAccess<can::ViewDirectory>) -> Result<TokenIssuer> {
        read_token_issuer(&self.control, tenant.id()).await?.ok_or_else(not_found)
    }

    pub async fn set_token_issuer(
        &self,
        tenant: &Manager,
        given: &TokenIssuer,
        reason: Option<&str>,
    ) -> Result<Changed> {
        let reason = check::reason(reason)?;
        let keys = check::web_address("jwks_url", &given.jwks_url)?;
        require(keys.scheme() == "https" || is_loopback(&keys), "jwks_url must be https.")?;
        let issuer = TokenIssuer {
            issuer: check::name("issuer", &given.issuer)?.to_owned(),
            audience: check::name("audience", &given.audience)?.to_owned(),
            jwks_url: keys.into(),
        };
        let mut transaction = self.control.begin().await?;
        let approval = if read_token_issuer(&mut *transaction, tenant.id()).await?.as_ref() == Some(&issuer) {
            None
        } else if needs_approval(&mut transaction, tenant).await? {
            let details =
                vec![format!("Audience: {}", issuer.audience), format!("Keys: {}", issuer.jwks_url)];
            let summary = format!("set the token issuer of {} to {}", tenant.slug(), issuer.issuer);
            let request = Request {
                details,
                ..Request::new(Proposal::TokenIssuer(issuer), summary, reason).about(tenant)
            };
            Some(request.submit(self, &mut transaction, tenant.actor()).await?)
        } else {
            write_token_issuer(&mut transaction, tenant, &issuer, reason).await?;
            None
        };
        transaction.commit().await?;
        Ok(Changed { id: tenant.id(), approval })
    }

    pub async fn remove_token_issuer(&self, tenant: &Manager) -> Result<Changed> {
        let mut transaction = self.control.begin().await?;
        let before = read_token_issuer(&mut *transaction, tenant.id()).await?.ok_or_else(not_found)?;
        sqlx::query("DELETE FROM token_issuers WHERE tenant_id = $1")
            .bind(tenant.id())
            .execute(&mut *transaction)
            .await?;
        let entry = tenant.entry(
            AuditTopic::Key,
            "remove_token_issuer",
            format!("removed the token issuer of {}", tenant.slug()),
        );
        entry.change(json!(before), Value::Null).record(&mut transaction, tenant.actor()).await?;
        transaction.commit().await?;
        Ok(Changed::at_once(tenant.id()))
    }
}

fn not_found() -> Error {
    Error::NotFound("The token issuer".into())
}
