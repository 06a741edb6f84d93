//! Proof of who is calling, and everything their policy says.

use std::sync::Arc;

use bulkhead_domain::catalog::{Entitlements, Feature, TenantRole, allows};
use bulkhead_domain::limits::{Level, LimitKind};
use chrono::Utc;
use chrono_tz::Tz;
use rust_decimal::Decimal;
use uuid::Uuid;

use crate::policy::{Catalog, Model, Plan, Provider, Selection, TenantPolicy};
use crate::vault::{DataKeys, Secret};
use crate::{Error, Result};

/// A verified caller under one version of the policy. Only [`crate::policy::Policy`] makes one, from a credential or a claimed job.
#[derive(Clone)]
pub struct TenantContext {
    request_id: Uuid,
    identity: Identity,
    role: TenantRole,
    tenant: Arc<TenantPolicy>,
    plan: Option<Arc<Plan>>,
    catalog: Arc<Catalog>,
}

/// Who within a tenant: a key, a user with a token, or a user's key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Identity {
    pub key_id: Option<Uuid>,
    pub user_id: Option<Uuid>,
    pub project_id: Uuid,
}

/// A provider that may serve a caller, with the credential to use there.
#[derive(Clone)]
pub struct Route {
    pub provider: Arc<Provider>,
    pub upstream_model: String,
    pub api_key: Option<Secret>,
    /// Set when the key is the tenant's own.
    pub own_key_id: Option<Uuid>,
}

static EVERYTHING: Entitlements =
    Entitlements { models: None, features: None, regions: None, data_classes: None, tools: None };

/// Whether `given` is this thing's name or id.
pub(crate) fn names(given: &str, id: Uuid, name: &str) -> bool {
    given == name || Uuid::try_parse(given) == Ok(id)
}

impl TenantContext {
    pub(crate) fn new(
        request_id: Uuid,
        identity: Identity,
        role: TenantRole,
        tenant: Arc<TenantPolicy>,
        plan: Option<Arc<Plan>>,
        catalog: Arc<Catalog>,
    ) -> Self {
        Self { request_id, identity, role, tenant, plan, catalog }
    }

    pub fn request_id(&self) -> Uuid {
        self.request_id
    }

    pub fn identity(&self) -> Identity {
        self.identity
    }

    pub fn tenant_id(&self) -> Uuid {
        self.tenant.settings.id
    }

    pub fn workspace_id(&self) -> Uuid {
        self.tenant.settings.projects[&self.identity.project_id].workspace_id
    }

    pub fn project_id(&self) -> Uuid {
        self.identity.project_id
    }

    pub fn user_id(&self) -> Option<Uuid> {
        self.identity.user_id
    }

    pub fn key_id(&self) -> Option<Uuid> {
        self.identity.key_id
    }

    pub fn role(&self) -> TenantRole {
        self.role
    }

    pub fn time_zone(&self) -> Tz {
        self.tenant.settings.time_zone
    }

    pub fn currency(&self) -> &str {
        &self.catalog.currency
    }

    /// The last change to anything that governs this caller.
    pub fn policy_version(&self) -> i64 {
        self.tenant.version.max(self.catalog.version)
    }

    /// The tenant's share of a busy provider, relative to other tenants.
    pub fn weight(&self) -> u32 {
        self.plan.as_ref().map_or(1, |plan| plan.weight)
    }

    pub fn cache_salt(&self) -> &str {
        &self.tenant.cache_salt
    }

    pub fn entitlements(&self) -> &Entitlements {
        self.plan.as_ref().map_or(&EVERYTHING, |plan| &plan.entitlements)
    }

    pub(crate) fn data_keys(&self) -> &DataKeys {
        &self.tenant.data_keys
    }

    pub fn require(&self, feature: Feature) -> Result<()> {
        if allows(&self.entitlements().features, &feature) {
            return Ok(());
        }
        Err(Error::Forbidden(format!("Your plan does not include {feature}.")))
    }

    /// Refuses a tenant, workspace or project that is not the credential's.
    pub fn confirm(&self, selection: Selection<'_>) -> Result<()> {
        let (settings, workspace) = (&self.tenant.settings, self.workspace_id());
        for (what, given, id, name) in [
            ("tenant", selection.tenant, settings.id, settings.slug.as_str()),
            ("workspace", selection.workspace, workspace, &settings.workspaces[&workspace]),
            ("project", selection.project, self.project_id(), self.name_at(Level::Project)),
        ] {
            if given.is_some_and(|given| !names(given, id, name)) {
                return Err(Error::Forbidden(format!(
                    "The request names a {what} that is not the credential's."
                )));
            }
        }
        Ok(())
    }

    /// The name of the caller's tenant, project or user.
    pub fn name_at(&self, level: Level) -> &str {
        let settings = &self.tenant.settings;
        match level {
            Level::Tenant => &settings.slug,
            Level::Project => &settings.projects[&self.identity.project_id].name,
            Level::User => self.identity.user_id.map_or("", |user| &settings.users[&user].subject),
            Level::Platform | Level::Provider => level.as_str(),
        }
    }

    /// Each limit of this kind that binds the caller, widest level first, with its scope's id and any increase in force.
    pub fn limit(&self, kind: LimitKind) -> Vec<(Level, Uuid, Decimal)> {
        let settings = &self.tenant.settings;
        let project = &settings.projects[&self.identity.project_id];
        let user = self.identity.user_id.map(|id| (Level::User, id, settings.users[&id].limits.get(kind)));
        let of_tenant = settings.limits.get(kind).or_else(|| self.plan.as_ref()?.limits.get(kind));
        let levels = [
            (Level::Platform, self.catalog.platform_id, self.catalog.limits.get(kind)),
            (Level::Tenant, settings.id, of_tenant),
            (Level::Project, self.identity.project_id, project.limits.get(kind)),
        ];
        let increase = |scope| {
            let granted =
                settings.increases.iter().filter(|more| more.scope_id == scope && more.kind == kind);
            granted.filter(|more| more.expires_at > Utc::now()).map(|more| more.amount.0).sum::<Decimal>()
        };
        levels
            .into_iter()
            .chain(user)
            .filter_map(|(level, scope, limit)| Some((level, scope, limit? + increase(scope))))
            .collect()
    }

    /// What the plan lets critical projects spend past the monthly budget, and whether the caller's is one.
    pub fn grace(&self) -> Option<(Decimal, bool)> {
        let grace = self.plan.as_ref().map(|plan| plan.grace.0).filter(|grace| !grace.is_zero())?;
        Some((grace, self.tenant.settings.projects[&self.identity.project_id].critical))
    }

    /// The models in the caller's plan.
    pub fn models(&self) -> impl Iterator<Item = &Arc<Model>> {
        self.catalog.models.values().filter(|model| allows(&self.entitlements().models, &model.name))
    }

    pub fn model(&self, name: &str) -> Option<&Arc<Model>> {
        self.catalog.models.get(name).filter(|model| allows(&self.entitlements().models, &model.name))
    }

    /// The model's providers that the tenant's region and allow-list admit, in order of preference.
    pub fn routes(&self, model: &Model) -> Vec<Route> {
        let settings = &self.tenant.settings;
        let regions = &self.entitlements().regions;
        let admitted = model.routes.iter().filter(|(provider, _)| {
            allows(&settings.allowed_providers, &provider.name)
                && (settings.region.is_none() || settings.region == provider.region)
                && provider.region.as_ref().map_or(regions.is_none(), |region| allows(regions, region))
        });
        let routes = admitted.filter_map(|(provider, upstream_model)| {
            let own = self.tenant.own_keys.get(&provider.id).filter(|_| self.require(Feature::Byok).is_ok());
            // A tenant that brought a key must not be moved to ours, nor its key to another region.
            own.is_none_or(|own| own.region == provider.region).then(|| Route {
                provider: provider.clone(),
                upstream_model: upstream_model.clone(),
                api_key: own.map(|own| &own.secret).or(provider.api_key.as_ref()).cloned(),
                own_key_id: own.map(|own| own.id),
            })
        });
        routes.collect()
    }
}
