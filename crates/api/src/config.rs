//! Declarative configuration: the file that `bulkhead apply` reads, and the body of `POST /api/config`.
//!
//! An entry states all its own fields, so one left out takes its default. Entries left out stay as they are.

use bulkhead_domain::catalog::{Dialect, Entitlements, ProviderKind, Tier};
use bulkhead_domain::limits::Limits;
use bulkhead_domain::price::Tariff;
use bulkhead_domain::{Money, named_enum};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::Sensitive;
use crate::approvals::Approval;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub platform: Option<PlatformConfig>,
    #[serde(default, rename = "plan")]
    pub plans: Vec<PlanConfig>,
    #[serde(default, rename = "provider")]
    pub providers: Vec<ProviderConfig>,
    #[serde(default, rename = "model")]
    pub models: Vec<ModelConfig>,
    #[serde(default, rename = "tenant")]
    pub tenants: Vec<TenantConfig>,
}

/// Unlike other entries, it leaves an absent field as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PlatformConfig {
    /// Fixed once anything has been charged.
    pub currency: Option<String>,
    pub limits: Option<Limits>,
    /// The most that temporary increases may add to a limit, as a percentage of it.
    pub increase_percent_max: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PlanConfig {
    pub name: String,
    /// Its tenants' share of a busy provider: 1 by default, at most 1000.
    pub weight: Option<u32>,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub entitlements: Entitlements,
    /// What critical projects may spend past the monthly budget.
    #[serde(default)]
    pub grace: Money,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProviderConfig {
    pub name: String,
    pub kind: ProviderKind,
    pub base_url: String,
    pub dialect: Option<Dialect>,
    /// Azure's dated API.
    pub api_version: Option<String>,
    /// Never sent back. Absent keeps the stored key; empty removes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_key: Option<Sensitive>,
    pub region: Option<String>,
    /// 64 by default.
    pub max_concurrency: Option<u32>,
    /// The longest silence allowed: 600 by default.
    pub timeout_seconds: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelConfig {
    pub name: String,
    pub provider: String,
    /// The provider's name for it; `name` by default.
    pub upstream_model: Option<String>,
    #[serde(default)]
    pub fallbacks: Vec<Fallback>,
    /// An embedding model has `dimensions` instead.
    pub max_output_tokens: Option<u32>,
    pub dimensions: Option<u32>,
    /// Zero by default.
    pub cost: Option<Tariff>,
    /// Absent keeps the present price. Calls to a model that never had one are refused.
    pub price: Option<Tariff>,
    /// When a new price starts to apply; at once by default.
    pub effective_at: Option<DateTime<Utc>>,
}

/// Where a call goes when the providers before this one fail.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Fallback {
    pub provider: String,
    /// The model's own `upstream_model` by default.
    pub upstream_model: Option<String>,
}

named_enum! {
    pub enum CacheMode { Off, Exact, Semantic }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TenantConfig {
    pub slug: String,
    pub name: String,
    /// Where a new tenant starts: `pool` by default. Only a migration moves one that exists.
    pub tier: Option<Tier>,
    pub plan: Option<String>,
    /// An IANA name; `UTC` by default.
    pub time_zone: Option<String>,
    pub region: Option<String>,
    /// Absent allows all.
    pub allowed_providers: Option<Vec<String>>,
    pub embedding_model: Option<String>,
    pub cache: Option<CacheMode>,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default, rename = "project", skip_serializing_if = "Vec::is_empty")]
    pub projects: Vec<ProjectConfig>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectConfig {
    pub name: String,
    /// Where a new project goes: `default` if absent, and made if missing. A project never moves.
    pub workspace: Option<String>,
    #[serde(default)]
    pub limits: Limits,
    /// Whether it may use the plan's grace allowance.
    #[serde(default)]
    pub critical: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ApplyOptions {
    /// Report the changes and make none.
    pub dry_run: Option<bool>,
    /// Refuse if any entry exists already.
    pub only_new: Option<bool>,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Applied {
    pub changes: Vec<ConfigChange>,
    /// Set when some change needs a second person. Until they approve, none of the changes is made.
    #[schema(required)]
    pub approval: Option<Approval>,
}

named_enum! {
    pub enum EntryKind { Platform, Plan, Provider, Model, Tenant, Project }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ConfigChange {
    pub kind: EntryKind,
    pub name: String,
    pub created: bool,
    pub fields: Vec<FieldChange>,
    pub needs_approval: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FieldChange {
    /// Such as `limits.rpm`.
    pub field: String,
    pub before: Value,
    pub after: Value,
}

impl std::fmt::Display for FieldChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let plain = |value: &Value| match value {
            Value::Null => "none".to_owned(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        write!(f, "{} from {} to {}", self.field, plain(&self.before), plain(&self.after))
    }
}

impl std::fmt::Display for ConfigChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { kind, name, .. } = self;
        if self.created {
            return write!(f, "create {kind} {name}");
        }
        let fields: Vec<_> = self.fields.iter().map(ToString::to_string).collect();
        write!(f, "change {kind} {name}: {}", fields.join(", "))
    }
}

/// All configuration but the tenants, with defaults filled in.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Catalog {
    pub platform: PlatformConfig,
    pub plans: Vec<CatalogPlan>,
    pub providers: Vec<CatalogProvider>,
    pub models: Vec<CatalogModel>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CatalogPlan {
    pub settings: PlanConfig,
    pub tenants: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CatalogProvider {
    pub settings: ProviderConfig,
    pub has_api_key: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CatalogModel {
    /// With the newest cost and price, and no `effective_at`.
    pub settings: ModelConfig,
    /// Newest first.
    pub prices: Vec<PriceVersion>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PriceVersion {
    pub version: i32,
    pub effective_at: DateTime<Utc>,
    pub cost: Tariff,
    pub price: Tariff,
}
