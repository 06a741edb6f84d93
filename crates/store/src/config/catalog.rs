//! The platform's settings, plans, providers, models and prices.

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::config::{
    Catalog, CatalogModel, CatalogPlan, CatalogProvider, Config, EntryKind, ModelConfig, PlanConfig,
    PlatformConfig, ProviderConfig,
};
use bulkhead_api::{Changed, Sensitive, can};
use serde::Deserialize;
use sqlx::PgConnection;
use sqlx::types::Json;
use uuid::Uuid;

use super::changes::{Editor, Subject};
use super::entries::{in_entry, require};
use crate::audit::Entry;
use crate::rows::select;
use crate::staff::Grant;
use crate::vault::Secret;
use crate::{Error, Result, Store, check};

const PLATFORM: &str = "SELECT currency, limits, increase_percent_max FROM platform";

const PLANS: &str = "
    SELECT id, (SELECT count(*) FROM tenants WHERE plan_id = plans.id) AS tenants,
           to_jsonb(plans) - 'id' || jsonb_build_object('grace', grace::text) AS settings
    FROM plans ORDER BY name";

const PROVIDERS: &str = "SELECT id, api_key IS NOT NULL AS has_api_key, to_jsonb(providers) - 'id' - 'api_key' AS settings FROM providers ORDER BY name";

const MODELS: &str = "
    SELECT id, prices,
           routes -> 0 || jsonb_build_object('name', name, 'max_output_tokens', max_output_tokens, 'dimensions', dimensions,
               'fallbacks', routes - 0, 'cost', prices -> 0 -> 'cost', 'price', prices -> 0 -> 'price') AS settings
    FROM models,
         LATERAL (SELECT jsonb_agg(jsonb_build_object('provider', p.name, 'upstream_model', upstream_model) ORDER BY position) AS routes
                  FROM model_routes JOIN providers p ON p.id = provider_id WHERE model_id = models.id) r,
         LATERAL (SELECT coalesce(jsonb_agg(to_jsonb(v) ORDER BY version DESC), '[]') AS prices FROM prices v WHERE model_id = models.id) v
    ORDER BY name";

#[derive(Deserialize)]
struct Stored<T> {
    id: Uuid,
    #[serde(flatten)]
    entry: T,
}

impl Store {
    pub async fn catalog(&self, _: &Grant<can::ViewTenants>) -> Result<Catalog> {
        Ok(Catalog {
            platform: select(PLATFORM).one(&self.control).await?,
            plans: select(PLANS).all(&self.control).await?,
            providers: select(PROVIDERS).all(&self.control).await?,
            models: select(MODELS).all(&self.control).await?,
        })
    }

    pub(crate) async fn currency(&self) -> Result<String> {
        Ok(sqlx::query_scalar("SELECT currency FROM platform").fetch_one(&self.control).await?)
    }

    pub async fn delete_plan(&self, grant: &Grant<can::Configure>, name: &str) -> Result<Changed> {
        let delete = "DELETE FROM plans WHERE name = $1 RETURNING id";
        self.delete_entry(grant, EntryKind::Plan, name, delete, "tenants are on it").await
    }

    pub async fn delete_provider(&self, grant: &Grant<can::Configure>, name: &str) -> Result<Changed> {
        let delete = "DELETE FROM providers WHERE name = $1 RETURNING id";
        self.delete_entry(grant, EntryKind::Provider, name, delete, "a model or a tenant's own key uses it")
            .await
    }

    /// A priced model stays, so its name cannot be given a new route without approval.
    pub async fn delete_model(&self, grant: &Grant<can::Configure>, name: &str) -> Result<Changed> {
        let delete = "DELETE FROM models WHERE name = $1 RETURNING id";
        self.delete_entry(grant, EntryKind::Model, name, delete, "it has prices, which the ledger refers to")
            .await
    }

    async fn delete_entry(
        &self,
        grant: &Grant<can::Configure>,
        kind: EntryKind,
        name: &str,
        delete: &'static str,
        in_use: &str,
    ) -> Result<Changed> {
        let mut transaction = self.control.begin().await?;
        Editor::new(self, &mut transaction, grant.actor(), None).take_turn().await?;
        let id = (sqlx::query_scalar(delete).bind(name).fetch_optional(&mut *transaction).await)
            .map_err(check::conflict(format!("The {kind} {name} cannot be deleted: {in_use}.")))?
            .ok_or_else(|| Error::NotFound(format!("The {kind} {name:?}")))?;
        let entry = Entry::new(
            AuditTopic::Configuration,
            format!("delete_{kind}"),
            format!("deleted the {kind} {name}"),
        );
        entry.object(id).record(&mut transaction, grant.actor()).await?;
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }
}

pub(super) async fn write(editor: &mut Editor<'_>, config: &Config) -> Result<()> {
    if let Some(platform) = &config.platform {
        write_platform(editor, platform).await?;
    }
    let plans: Vec<Stored<CatalogPlan>> = select(PLANS).all(&mut *editor.connection).await?;
    for plan in &config.plans {
        write_plan(editor, plans.iter().find(|stored| stored.entry.settings.name == plan.name), plan).await?;
    }
    let providers: Vec<Stored<CatalogProvider>> = select(PROVIDERS).all(&mut *editor.connection).await?;
    for provider in &config.providers {
        write_provider(
            editor,
            providers.iter().find(|stored| stored.entry.settings.name == provider.name),
            provider,
        )
        .await?;
    }
    let models: Vec<Stored<CatalogModel>> = select(MODELS).all(&mut *editor.connection).await?;
    for model in &config.models {
        let stored = models.iter().find(|stored| stored.entry.settings.name == model.name);
        write_model(editor, stored, model).await.map_err(in_entry("model", &model.name))?;
    }
    Ok(())
}

fn id_of<T>(stored: Option<&Stored<T>>) -> Uuid {
    stored.map_or_else(Uuid::now_v7, |stored| stored.id)
}

async fn write_platform(editor: &mut Editor<'_>, given: &PlatformConfig) -> Result<()> {
    let stored: PlatformConfig = select(PLATFORM).one(&mut *editor.connection).await?;
    let wanted = PlatformConfig {
        currency: given.currency.clone().or(stored.currency.clone()),
        limits: given.limits.clone().or(stored.limits.clone()),
        increase_percent_max: given.increase_percent_max.or(stored.increase_percent_max),
    };
    if wanted.currency != stored.currency {
        let charged: bool = sqlx::query_scalar("SELECT EXISTS (SELECT FROM ledger)")
            .fetch_one(&mut *editor.connection)
            .await?;
        require(!charged, "platform: the currency cannot change once the ledger has events.")?;
    }
    let subject = Subject {
        kind: EntryKind::Platform,
        name: "settings",
        id: editor.store.installation.id,
        tenant: None,
    };
    if editor.differs(subject, Some(&stored), &wanted).await? {
        sqlx::query("UPDATE platform SET currency = $1, limits = $2, increase_percent_max = $3")
            .bind(wanted.currency)
            .bind(Json(wanted.limits))
            .bind(wanted.increase_percent_max.map(i64::from))
            .execute(&mut *editor.connection)
            .await?;
    }
    Ok(())
}

async fn write_plan(
    editor: &mut Editor<'_>,
    stored: Option<&Stored<CatalogPlan>>,
    plan: &PlanConfig,
) -> Result<()> {
    let id = id_of(stored);
    let subject = Subject { kind: EntryKind::Plan, name: &plan.name, id, tenant: None };
    if editor.differs(subject, stored.map(|stored| &stored.entry.settings), plan).await? {
        sqlx::query(
            "INSERT INTO plans (id, name, weight, limits, entitlements, grace) VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (id) DO UPDATE SET weight = $3, limits = $4, entitlements = $5, grace = $6",
        )
        .bind(id)
        .bind(&plan.name)
        .bind(plan.weight.map(i64::from))
        .bind(Json(&plan.limits))
        .bind(Json(&plan.entitlements))
        .bind(plan.grace.0)
        .execute(&mut *editor.connection)
        .await?;
    }
    Ok(())
}

async fn write_provider(
    editor: &mut Editor<'_>,
    stored: Option<&Stored<CatalogProvider>>,
    provider: &ProviderConfig,
) -> Result<()> {
    let (id, vault) = (id_of(stored), &editor.store.vault);
    let sealed =
        sqlx::query_scalar("SELECT api_key FROM providers WHERE id = $1 AND api_key IS NOT NULL").bind(id);
    let sealed: Option<Vec<u8>> = sealed.fetch_optional(&mut *editor.connection).await?;
    let old_key = sealed.map(|sealed| vault.open_provider_key(id, &sealed)).transpose()?;
    let key = match &provider.api_key {
        Some(given) => (!given.0.is_empty()).then(|| Secret::new(&given.0)),
        None => old_key.clone(),
    };
    // Changes are shown and audited, so a word stands in for the key.
    let masked = |settings: &ProviderConfig, key: &Option<Secret>| ProviderConfig {
        api_key: key
            .as_ref()
            .map(|_| Sensitive(if *key == old_key { "a secret" } else { "a new secret" }.into())),
        ..settings.clone()
    };
    let before = stored.map(|stored| masked(&stored.entry.settings, &old_key));
    let subject = Subject { kind: EntryKind::Provider, name: &provider.name, id, tenant: None };
    if editor.differs(subject, before.as_ref(), &masked(provider, &key)).await? {
        sqlx::query(
            "INSERT INTO providers (id, name, kind, dialect, base_url, api_version, api_key, region, max_concurrency, timeout_seconds)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
             ON CONFLICT (id) DO UPDATE SET kind = $3, dialect = $4, base_url = $5, api_version = $6, api_key = $7, region = $8,
                                            max_concurrency = $9, timeout_seconds = $10",
        )
        .bind(id)
        .bind(&provider.name)
        .bind(provider.kind.as_str())
        .bind(provider.dialect.map(|dialect| dialect.as_str()))
        .bind(&provider.base_url)
        .bind(&provider.api_version)
        .bind(key.map(|key| vault.seal_provider_key(id, &key)))
        .bind(&provider.region)
        .bind(provider.max_concurrency.map(i64::from))
        .bind(provider.timeout_seconds.map(i64::from))
        .execute(&mut *editor.connection)
        .await?;
    }
    Ok(())
}

async fn write_model(
    editor: &mut Editor<'_>,
    stored: Option<&Stored<CatalogModel>>,
    given: &ModelConfig,
) -> Result<()> {
    let id = id_of(stored);
    let newest = stored.and_then(|stored| stored.entry.prices.first());
    let mut wanted = given.clone();
    if given.price.is_none() {
        require(
            newest.is_none_or(|newest| given.cost.as_ref().is_none_or(|cost| *cost == newest.cost)),
            "a new cost needs its price beside it.",
        )?;
        (wanted.cost, wanted.price) =
            newest.map(|newest| (newest.cost.clone(), newest.price.clone())).unzip();
        wanted.effective_at = None;
    }
    // The stored date counts only when the entry gives one.
    let effective_at = wanted.effective_at.and(newest.map(|newest| newest.effective_at));
    let before = stored.map(|stored| ModelConfig { effective_at, ..stored.entry.settings.clone() });
    require(
        before.as_ref().is_none_or(|before| before.dimensions.is_some() == wanted.dimensions.is_some()),
        "a model cannot change between text and embeddings. Give the other kind a new name.",
    )?;
    if !editor
        .differs(
            Subject { kind: EntryKind::Model, name: &given.name, id, tenant: None },
            before.as_ref(),
            &wanted,
        )
        .await?
    {
        return Ok(());
    }
    sqlx::query(
        "INSERT INTO models (id, name, max_output_tokens, dimensions) VALUES ($1, $2, $3, $4)
         ON CONFLICT (id) DO UPDATE SET max_output_tokens = $3, dimensions = $4",
    )
    .bind(id)
    .bind(&wanted.name)
    .bind(wanted.max_output_tokens.map(i64::from))
    .bind(wanted.dimensions.map(i64::from))
    .execute(&mut *editor.connection)
    .await?;
    write_routes(editor.connection, id, &wanted).await?;

    let terms = |model: &ModelConfig| (model.cost.clone(), model.price.clone(), model.effective_at);
    if wanted.price.is_some() && before.as_ref().map(terms) != Some(terms(&wanted)) {
        sqlx::query("INSERT INTO prices (id, model_id, version, effective_at, cost, price) VALUES ($1, $2, $3, coalesce($4, now()), $5, $6)")
            .bind(Uuid::now_v7())
            .bind(id)
            .bind(newest.map_or(1, |newest| newest.version + 1))
            .bind(wanted.effective_at)
            .bind(Json(&wanted.cost))
            .bind(Json(&wanted.price))
            .execute(&mut *editor.connection)
            .await?;
    }
    Ok(())
}

async fn write_routes(connection: &mut PgConnection, id: Uuid, model: &ModelConfig) -> Result<()> {
    sqlx::query("DELETE FROM model_routes WHERE model_id = $1").bind(id).execute(&mut *connection).await?;
    let mut routes = vec![(&model.provider, &model.upstream_model)];
    routes.extend(model.fallbacks.iter().map(|fallback| (&fallback.provider, &fallback.upstream_model)));
    for (position, (provider, upstream_model)) in (0..).zip(routes) {
        let added =
            sqlx::query("INSERT INTO model_routes SELECT $1, $2, id, $3 FROM providers WHERE name = $4")
                .bind(id)
                .bind::<i32>(position)
                .bind(upstream_model)
                .bind(provider)
                .execute(&mut *connection)
                .await?;
        require(added.rows_affected() == 1, format!("there is no provider {provider:?}."))?;
    }
    Ok(())
}
