//! The platform-wide half of the policy: plans, providers, models and prices.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use bulkhead_domain::Money;
use bulkhead_domain::catalog::{Dialect, Entitlements, ProviderKind};
use bulkhead_domain::limits::Limits;
use bulkhead_domain::price::Tariff;
use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::PgConnection;
use sqlx::types::Json;
use url::Url;
use uuid::Uuid;

use crate::vault::{Secret, Vault};
use crate::{Error, Result};

#[derive(Default)]
pub struct Catalog {
    pub version: i64,
    pub platform_id: Uuid,
    pub currency: String,
    pub limits: Limits,
    pub(crate) plans: HashMap<Uuid, Arc<Plan>>,
    pub(crate) models: BTreeMap<String, Arc<Model>>,
}

#[derive(Default, Deserialize)]
pub struct Plan {
    id: Uuid,
    pub weight: u32,
    pub limits: Limits,
    pub entitlements: Entitlements,
    pub grace: Money,
}

pub struct Provider {
    pub id: Uuid,
    pub name: String,
    pub kind: ProviderKind,
    pub dialect: Dialect,
    pub base_url: Url,
    pub api_version: Option<String>,
    pub region: Option<String>,
    pub max_concurrency: u32,
    pub timeout: Duration,
    pub(crate) api_key: Option<Secret>,
}

pub struct Model {
    pub name: String,
    /// Absent for an embedding model.
    pub max_output_tokens: Option<u32>,
    pub created_at: DateTime<Utc>,
    /// Each provider that serves it, and its name there, in order of preference.
    pub(crate) routes: Vec<(Arc<Provider>, String)>,
    /// Newest first.
    prices: Vec<Arc<Price>>,
}

#[derive(Deserialize)]
pub struct Price {
    pub id: Uuid,
    effective_at: DateTime<Utc>,
    pub cost: Tariff,
    pub price: Tariff,
}

impl Model {
    pub fn price_at(&self, at: DateTime<Utc>) -> Option<&Arc<Price>> {
        self.prices.iter().find(|price| price.effective_at <= at)
    }
}

#[derive(sqlx::FromRow)]
struct ProviderRow {
    id: Uuid,
    name: String,
    #[sqlx(try_from = "String")]
    kind: ProviderKind,
    dialect: Option<String>,
    base_url: String,
    api_version: Option<String>,
    api_key: Option<Vec<u8>>,
    region: Option<String>,
    #[sqlx(try_from = "i32")]
    max_concurrency: u32,
    #[sqlx(try_from = "i32")]
    timeout_seconds: u64,
}

impl ProviderRow {
    fn open(self, vault: &Vault) -> Result<Provider> {
        let base_url =
            Url::parse(&self.base_url).map_err(|error| Error::Internal(format!("{}: {error}", self.name)))?;
        let is_vendor = self.kind == ProviderKind::Azure
            || base_url
                .domain()
                .is_some_and(|host| host.ends_with(".openai.com") || host.ends_with(".anthropic.com"));
        let usual = if is_vendor { Dialect::Openai } else { Dialect::Compatible };
        Ok(Provider {
            api_key: self.api_key.map(|sealed| vault.open_provider_key(self.id, &sealed)).transpose()?,
            dialect: self.dialect.and_then(|name| name.parse().ok()).unwrap_or(usual),
            timeout: Duration::from_secs(self.timeout_seconds),
            id: self.id,
            name: self.name,
            kind: self.kind,
            base_url,
            api_version: self.api_version,
            region: self.region,
            max_concurrency: self.max_concurrency,
        })
    }
}

#[derive(sqlx::FromRow)]
struct ModelRow {
    name: String,
    max_output_tokens: Option<i32>,
    created_at: DateTime<Utc>,
    routes: Json<Vec<(Uuid, String)>>,
    prices: Json<Vec<Arc<Price>>>,
}

impl Catalog {
    pub(crate) async fn load(connection: &mut PgConnection, vault: &Vault) -> Result<Self> {
        let (version, platform_id, currency, Json(limits), Json(plans)): (_, _, _, _, Json<Vec<Arc<Plan>>>) = sqlx::query_as(
            "SELECT catalog_version, id, currency, limits,
                    to_jsonb(ARRAY(SELECT to_jsonb(p) || jsonb_build_object('grace', grace::text) FROM plans p))
             FROM platform, policy_clock",
        )
        .fetch_one(&mut *connection)
        .await?;

        let mut providers = HashMap::new();
        for row in
            sqlx::query_as::<_, ProviderRow>("SELECT * FROM providers").fetch_all(&mut *connection).await?
        {
            // One unusable provider must not take the others down: its routes are simply absent.
            match row.open(vault) {
                Ok(provider) => drop(providers.insert(provider.id, Arc::new(provider))),
                Err(error) => tracing::error!(%error, "a provider is left out"),
            }
        }

        let rows: Vec<ModelRow> = sqlx::query_as(
            "SELECT name, max_output_tokens, created_at,
                    to_jsonb(ARRAY(SELECT jsonb_build_array(provider_id, upstream_model)
                                   FROM model_routes WHERE model_id = m.id ORDER BY position)) AS routes,
                    to_jsonb(ARRAY(SELECT p FROM prices p WHERE model_id = m.id ORDER BY version DESC)) AS prices
             FROM models m",
        )
        .fetch_all(connection)
        .await?;
        let models = rows.into_iter().map(|row| {
            let routes =
                row.routes.0.into_iter().filter_map(|(id, name)| Some((providers.get(&id)?.clone(), name)));
            let model = Model {
                name: row.name.clone(),
                max_output_tokens: row.max_output_tokens.map(i32::unsigned_abs),
                created_at: row.created_at,
                routes: routes.collect(),
                prices: row.prices.0,
            };
            (row.name, Arc::new(model))
        });

        let plans = plans.into_iter().map(|plan| (plan.id, plan)).collect();
        Ok(Self { version, platform_id, currency, limits, plans, models: models.collect() })
    }
}
