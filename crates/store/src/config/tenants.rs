//! Creating tenants, and changing their settings and status.

use std::collections::HashMap;

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::config::{EntryKind, TenantConfig};
use bulkhead_api::{Changed, can};
use bulkhead_domain::catalog::{TenantStatus, Tier};
use serde::Deserialize;
use serde_json::json;
use sqlx::PgExecutor;
use sqlx::types::Json;
use uuid::Uuid;

use super::changes::{Editor, Subject};
use super::entries::{in_entry, require};
use super::{DEFAULT, projects};
use crate::rows::select;
use crate::staff::TenantAccess;
use crate::{Result, Store, check, homes};

#[derive(Deserialize)]
pub(crate) struct StoredTenant {
    id: Uuid,
    pub settings: TenantConfig,
}

pub(crate) async fn read_tenants(
    executor: impl PgExecutor<'_>,
    slugs: Vec<&str>,
) -> Result<Vec<StoredTenant>> {
    select(
        "SELECT t.id, jsonb_build_object('slug', slug, 'name', t.name, 'tier', tier, 'plan', plans.name, 'time_zone', time_zone, 'region', region,
                    'allowed_providers', allowed_providers, 'embedding_model', embedding_model, 'cache', cache, 'limits', t.limits) AS settings
         FROM tenants t JOIN tenant_homes ON tenant_id = t.id LEFT JOIN plans ON plans.id = plan_id WHERE slug = ANY ($1)",
    )
    .bind(slugs)
    .all(executor)
    .await
}

/// The names that a tenant's settings can refer to.
#[derive(Deserialize)]
struct Known {
    plans: Vec<String>,
    providers: Vec<String>,
    text_models: Vec<String>,
}

impl Known {
    fn check(&self, tenant: &TenantConfig) -> Result<()> {
        if let Some(plan) = &tenant.plan {
            require(self.plans.contains(plan), format!("there is no plan {plan:?}."))?;
        }
        for provider in tenant.allowed_providers.iter().flatten() {
            require(self.providers.contains(provider), format!("there is no provider {provider:?}."))?;
        }
        let generates = tenant.embedding_model.as_ref().is_some_and(|model| self.text_models.contains(model));
        require(!generates, "embedding_model names a model that has no dimensions.")
    }
}

pub(super) async fn write(editor: &mut Editor<'_>, tenants: &[TenantConfig]) -> Result<()> {
    let known: Known = select(
        "SELECT array(SELECT name FROM plans) AS plans, array(SELECT name FROM providers) AS providers,
                array(SELECT name FROM models WHERE dimensions IS NULL) AS text_models",
    )
    .one(&mut *editor.connection)
    .await?;
    let slugs = tenants.iter().map(|tenant| tenant.slug.as_str()).collect();
    let stored = read_tenants(&mut *editor.connection, slugs).await?;
    let stored: HashMap<_, _> =
        stored.into_iter().map(|tenant| (tenant.settings.slug.clone(), tenant)).collect();
    for tenant in tenants {
        write_tenant(editor, &known, stored.get(&tenant.slug), tenant)
            .await
            .map_err(in_entry("tenant", &tenant.slug))?;
    }
    Ok(())
}

async fn write_tenant(
    editor: &mut Editor<'_>,
    known: &Known,
    stored: Option<&StoredTenant>,
    given: &TenantConfig,
) -> Result<()> {
    known.check(given)?;
    let id = stored.map_or_else(Uuid::now_v7, |stored| stored.id);
    let before = stored.map(|stored| &stored.settings);
    let tier = before.unwrap_or(given).tier.unwrap_or(Tier::Pool);
    let wanted = TenantConfig { tier: Some(tier), projects: Vec::new(), ..given.clone() };
    let subject = Subject { kind: EntryKind::Tenant, name: &given.slug, id, tenant: Some((id, &given.slug)) };
    if editor.differs(subject, before, &wanted).await? {
        sqlx::query(
            "INSERT INTO tenants AS t (id, slug, name, time_zone, plan_id, region, allowed_providers, limits, embedding_model, cache)
             VALUES ($1, $2, $3, $4, (SELECT id FROM plans WHERE name = $5), $6, $7, $8, $9, $10)
             ON CONFLICT (id) DO UPDATE SET name = $3, time_zone = $4, plan_id = excluded.plan_id, region = $6, allowed_providers = $7,
                                            limits = $8, embedding_model = $9, cache = $10",
        )
        .bind(id)
        .bind(&wanted.slug)
        .bind(&wanted.name)
        .bind(&wanted.time_zone)
        .bind(&wanted.plan)
        .bind(&wanted.region)
        .bind(&wanted.allowed_providers)
        .bind(Json(&wanted.limits))
        .bind(&wanted.embedding_model)
        .bind(wanted.cache.map(|cache| cache.as_str()))
        .execute(&mut *editor.connection)
        .await?;
    }
    if stored.is_none() {
        furnish(editor, id, tier).await?;
    }
    projects::write_listed(editor, (id, &given.slug), &given.projects).await
}

/// Gives a new tenant its data key, its first workspace and project, and a home.
async fn furnish(editor: &mut Editor<'_>, tenant: Uuid, tier: Tier) -> Result<()> {
    editor.store.vault.add_data_key(editor.connection, tenant).await?;
    sqlx::query(
        "WITH workspace AS (INSERT INTO workspaces (tenant_id, id, name) VALUES ($1, $2, $4))
         INSERT INTO projects (tenant_id, id, workspace_id, name) VALUES ($1, $3, $2, $4)",
    )
    .bind(tenant)
    .bind(Uuid::now_v7())
    .bind(Uuid::now_v7())
    .bind(DEFAULT)
    .execute(&mut *editor.connection)
    .await?;
    homes::settle_new_tenant(editor.store, editor.connection, tenant, tier).await
}

impl Store {
    /// Setting the status that a tenant has changes nothing.
    pub async fn set_tenant_status(
        &self,
        tenant: &TenantAccess<can::Configure>,
        status: TenantStatus,
        reason: Option<&str>,
    ) -> Result<Changed> {
        let reason = check::reason(reason)?;
        let mut transaction = self.control.begin().await?;
        let update = sqlx::query("UPDATE tenants SET status = $2 WHERE id = $1 AND status <> $2");
        if update.bind(tenant.id()).bind(status.as_str()).execute(&mut *transaction).await?.rows_affected()
            == 1
        {
            let (action, deed, before) = match status {
                TenantStatus::Suspended => ("suspend_tenant", "suspended", TenantStatus::Active),
                TenantStatus::Active => ("resume_tenant", "resumed", TenantStatus::Suspended),
            };
            let entry = tenant
                .entry(AuditTopic::Tenant, action, format!("{deed} {}", tenant.slug()))
                .object(tenant.id());
            let entry = entry.reason(reason).change(json!({ "status": before }), json!({ "status": status }));
            entry.record(&mut transaction, tenant.actor()).await?;
        }
        transaction.commit().await?;
        Ok(Changed::at_once(tenant.id()))
    }
}
