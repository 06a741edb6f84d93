//! A tenant's own keys for providers (BYOK). They go in, and come out only on the way to that provider.

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::organization::TenantProvider;
use bulkhead_api::{Changed, can};
use bulkhead_domain::catalog::Feature;
use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::PgExecutor;
use uuid::Uuid;

use super::entries::require;
use crate::rows::select;
use crate::staff::TenantAccess;
use crate::vault::Secret;
use crate::{Error, Result, Store, TenantContext, check};

const KEY_CHARACTERS_MAX: usize = 8192;

#[derive(Deserialize)]
struct Stored {
    id: Uuid,
    #[serde(flatten)]
    provider: TenantProvider,
}

/// Other providers are not the tenant's to know of.
async fn read(executor: impl PgExecutor<'_>, context: &TenantContext) -> Result<Vec<Stored>> {
    let routes = context.models().flat_map(|model| context.routes(model));
    let serving: Vec<Uuid> = routes.map(|route| route.provider.id).collect();
    select(
        "SELECT p.id, name, p.region,
                CASE WHEN k.id IS NOT NULL THEN jsonb_build_object('id', k.id, 'region', k.region, 'created_at', k.created_at) END AS key
         FROM providers p LEFT JOIN provider_keys k ON provider_id = p.id AND tenant_id = $1
         WHERE p.id = ANY ($2) OR k.id IS NOT NULL ORDER BY name",
    )
    .bind(context.tenant_id())
    .bind(serving)
    .all(executor)
    .await
}

impl Store {
    pub async fn tenant_providers(&self, context: &TenantContext) -> Result<Vec<TenantProvider>> {
        TenantAccess::<can::ViewDirectory>::of_administrator(context)?;
        Ok(read(&self.control, context).await?.into_iter().map(|stored| stored.provider).collect())
    }

    /// Stores the key, or replaces the one before. The caller states the region, so that it is the one they meant.
    pub async fn set_provider_key(
        &self,
        context: &TenantContext,
        provider: &str,
        region: Option<&str>,
        key: &Secret,
    ) -> Result<Changed> {
        let tenant = TenantAccess::<can::ManageTenants>::of_administrator(context)?;
        context.require(Feature::Byok)?;
        let key = check::text("api_key", key.expose(), KEY_CHARACTERS_MAX)?;
        require(key.bytes().all(|byte| byte.is_ascii_graphic()), "api_key must be ASCII, with no spaces.")?;
        let mut transaction = self.control.begin().await?;
        let known = read(&mut *transaction, context).await?;
        let stored = known.into_iter().find(|stored| stored.provider.name == provider);
        let stored = stored.ok_or_else(|| Error::NotFound("The provider".into()))?;
        let its_region = &stored.provider.region;
        require(
            its_region.as_deref() == region,
            format!("region must be the provider's, which is {}.", json!(its_region)),
        )?;

        let id = Uuid::now_v7();
        sqlx::query(
            "INSERT INTO provider_keys (tenant_id, provider_id, id, region, secret) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (tenant_id, provider_id) DO UPDATE SET id = $3, region = $4, secret = $5, created_at = now()",
        )
        .bind(tenant.id())
        .bind(stored.id)
        .bind(id)
        .bind(region)
        .bind(context.data_keys().seal_provider_key(stored.id, region, &Secret::new(key))?)
        .execute(&mut *transaction)
        .await
        .map_err(check::conflict("The provider no longer exists."))?;
        let before = stored.provider.key.map(|key| json!({ "id": key.id, "region": key.region }));
        let (action, deed) = if before.is_some() {
            ("rotate_provider_key", "rotated")
        } else {
            ("set_provider_key", "stored")
        };
        let summary = format!("{deed} the key of {} for the provider {provider}", tenant.slug());
        let entry = tenant.entry(AuditTopic::Key, action, summary).object(id);
        let entry = entry.change(json!(before), json!({ "id": id, "region": region }));
        entry.record(&mut transaction, tenant.actor()).await?;
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }

    /// Needs no entitlement: a tenant whose plan has lost BYOK can still take its key back.
    pub async fn remove_provider_key(
        &self,
        tenant: &TenantAccess<can::RevokeKeys>,
        provider: &str,
    ) -> Result<Changed> {
        let mut transaction = self.control.begin().await?;
        let (id, region): (Uuid, Option<String>) = sqlx::query_as(
            "DELETE FROM provider_keys WHERE tenant_id = $1 AND provider_id = (SELECT id FROM providers WHERE name = $2) RETURNING id, region",
        )
        .bind(tenant.id())
        .bind(provider)
        .fetch_optional(&mut *transaction)
        .await?
        .ok_or_else(|| Error::NotFound("The provider key".into()))?;
        let summary = format!("removed the key of {} for the provider {provider}", tenant.slug());
        let entry = tenant.entry(AuditTopic::Key, "remove_provider_key", summary).object(id);
        let entry = entry.change(json!({ "id": id, "region": region }), Value::Null);
        entry.record(&mut transaction, tenant.actor()).await?;
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }
}
