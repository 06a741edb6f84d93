//! Checks each entry of a configuration on its own, and fills in its defaults so that it compares with what is stored.

use std::collections::HashSet;

use bulkhead_api::config::{
    CacheMode, Config, ModelConfig, PlanConfig, PlatformConfig, ProjectConfig, ProviderConfig, TenantConfig,
};
use bulkhead_domain::Money;
use bulkhead_domain::catalog::ProviderKind;
use bulkhead_domain::price::Tariff;
use chrono::SubsecRound;
use chrono_tz::Tz;

use crate::{Error, Result, check};

const LIST_ITEMS_MAX: usize = 1000;
const FALLBACKS_MAX: usize = 8;
const API_KEY_BYTES_MAX: usize = 8192;
const SLUG_BYTES_MAX: usize = 63;

pub(super) fn complete(config: &mut Config) -> Result<()> {
    config.platform.as_ref().map_or(Ok(()), platform).map_err(|error| prefixed("platform", error))?;
    each("plan", &mut config.plans, |plan| &plan.name, plan)?;
    each("provider", &mut config.providers, |provider| &provider.name, provider)?;
    each("model", &mut config.models, |model| &model.name, model)?;
    each("tenant", &mut config.tenants, |tenant| &tenant.slug, tenant)
}

/// For `map_err`: says which entry an error is about.
pub(super) fn in_entry(kind: &str, name: &str) -> impl FnOnce(Error) -> Error + use<> {
    let label = format!("{kind} {:?}", name.chars().take(check::NAME_MAX).collect::<String>());
    move |error| prefixed(&label, error)
}

fn prefixed(label: &str, error: Error) -> Error {
    match error {
        Error::Invalid(why) => Error::Invalid(format!("{label}: {why}")),
        Error::Conflict(why) => Error::Conflict(format!("{label}: {why}")),
        other => other,
    }
}

fn each<T>(
    kind: &str,
    entries: &mut [T],
    name: fn(&T) -> &String,
    complete: fn(&mut T) -> Result<()>,
) -> Result<()> {
    let mut seen = HashSet::new();
    for entry in entries {
        let named = in_entry(kind, name(entry));
        let completed =
            complete(entry).and_then(|()| require(seen.insert(name(entry).clone()), "it is listed twice."));
        completed.map_err(named)?;
    }
    Ok(())
}

pub(super) fn require(holds: bool, otherwise: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(otherwise.into())) }
}

fn tidy(field: &str, value: &mut String) -> Result<()> {
    *value = check::name(field, value)?.to_owned();
    Ok(())
}

fn tidy_optional(field: &str, value: &mut Option<String>) -> Result<()> {
    value.as_mut().map_or(Ok(()), |value| tidy(field, value))
}

fn tidy_list(field: &str, list: &mut Option<Vec<String>>) -> Result<()> {
    let Some(list) = list else { return Ok(()) };
    require(list.len() <= LIST_ITEMS_MAX, format!("{field} has more than {LIST_ITEMS_MAX} items."))?;
    list.iter_mut().try_for_each(|item| tidy(field, item))
}

fn platform(platform: &PlatformConfig) -> Result<()> {
    let is_code = |code: &String| code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_uppercase());
    require(
        platform.currency.as_ref().is_none_or(is_code),
        "currency is three capital letters, such as EUR.",
    )?;
    check::within("increase_percent_max", platform.increase_percent_max.unwrap_or(0), 0..=10_000)?;
    platform.limits.as_ref().map_or(Ok(()), check::limits)
}

fn plan(plan: &mut PlanConfig) -> Result<()> {
    tidy("name", &mut plan.name)?;
    check::within("weight", *plan.weight.get_or_insert(1), 1..=1000)?;
    plan.grace.check_entered().map_err(|why| Error::Invalid(format!("grace: {why}.")))?;
    let entitlements = &mut plan.entitlements;
    tidy_list("entitlements.models", &mut entitlements.models)?;
    tidy_list("entitlements.regions", &mut entitlements.regions)?;
    tidy_list("entitlements.data_classes", &mut entitlements.data_classes)?;
    tidy_list("entitlements.tools", &mut entitlements.tools)?;
    if let Some(features) = &mut entitlements.features {
        features.sort();
        features.dedup();
    }
    check::limits(&plan.limits)
}

fn provider(provider: &mut ProviderConfig) -> Result<()> {
    tidy("name", &mut provider.name)?;
    tidy_optional("region", &mut provider.region)?;
    tidy_optional("api_version", &mut provider.api_version)?;
    let url = check::web_address("base_url", &provider.base_url)?;
    require(
        url.query().is_none() && url.fragment().is_none(),
        "base_url cannot have a query or a fragment.",
    )?;
    provider.base_url = url.as_str().trim_end_matches('/').to_owned();
    require(
        provider.dialect.is_none() || provider.kind != ProviderKind::Azure,
        "dialect is not for kind azure.",
    )?;
    if let Some(version) = &provider.api_version {
        require(provider.kind == ProviderKind::Azure, "api_version is only for kind azure.")?;
        require(
            version.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'),
            "api_version looks like 2024-10-21.",
        )?;
    }
    if let Some(key) = &mut provider.api_key {
        key.0 = key.0.trim().to_owned();
        let fits_a_header =
            key.0.len() <= API_KEY_BYTES_MAX && key.0.bytes().all(|byte| byte.is_ascii_graphic());
        require(
            fits_a_header,
            format!("the API key must be at most {API_KEY_BYTES_MAX} ASCII characters, with no spaces."),
        )?;
    }
    check::within("max_concurrency", *provider.max_concurrency.get_or_insert(64), 1..=1_000_000)?;
    check::within("timeout_seconds", *provider.timeout_seconds.get_or_insert(600), 1..=86_400)?;
    Ok(())
}

fn model(model: &mut ModelConfig) -> Result<()> {
    tidy("name", &mut model.name)?;
    tidy("provider", &mut model.provider)?;
    let upstream = model.upstream_model.get_or_insert_with(|| model.name.clone());
    tidy("upstream_model", upstream)?;
    require(model.fallbacks.len() <= FALLBACKS_MAX, format!("it has more than {FALLBACKS_MAX} fallbacks."))?;
    for fallback in &mut model.fallbacks {
        tidy("fallbacks.provider", &mut fallback.provider)?;
        tidy("fallbacks.upstream_model", fallback.upstream_model.get_or_insert_with(|| upstream.clone()))?;
    }
    match (model.max_output_tokens, model.dimensions) {
        (Some(tokens), None) => check::within("max_output_tokens", tokens, 1..=10_000_000)?,
        (None, Some(dimensions)) => check::within("dimensions", dimensions, 1..=100_000)?,
        _ => {
            return Err(Error::Invalid(
                "give either max_output_tokens or, for an embedding model, dimensions.".into(),
            ));
        }
    };
    let generates = model.max_output_tokens.is_some();
    if model.price.is_some() {
        model.cost.get_or_insert(Tariff { output: generates.then_some(Money::ZERO), ..Tariff::default() });
    }
    for (field, tariff) in [("cost", &model.cost), ("price", &model.price)] {
        tariff
            .iter()
            .try_for_each(|tariff| tariff.check(generates))
            .map_err(|why| Error::Invalid(format!("{field}: {why}.")))?;
    }
    // PostgreSQL keeps microseconds, and a finer time would look changed at every apply.
    model.effective_at = model.effective_at.map(|at| at.trunc_subsecs(6));
    model.effective_at.map_or(Ok(()), |at| check::year("effective_at", &at))
}

fn tenant(tenant: &mut TenantConfig) -> Result<()> {
    let slug = &tenant.slug;
    let plain = slug.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    require(
        plain && !slug.starts_with('-') && (1..=SLUG_BYTES_MAX).contains(&slug.len()),
        format!(
            "slug is 1 to {SLUG_BYTES_MAX} lower-case letters, digits or hyphens, and does not start with a hyphen."
        ),
    )?;
    tidy("name", &mut tenant.name)?;
    tidy_optional("plan", &mut tenant.plan)?;
    tidy_optional("region", &mut tenant.region)?;
    tidy_optional("embedding_model", &mut tenant.embedding_model)?;
    tidy_list("allowed_providers", &mut tenant.allowed_providers)?;
    let zone = tenant.time_zone.get_or_insert_with(|| "UTC".into());
    tidy("time_zone", zone)?;
    require(
        zone.parse::<Tz>().is_ok(),
        format!("time_zone {zone:?} is not an IANA name, such as Europe/Berlin."),
    )?;
    let cache = *tenant.cache.get_or_insert(CacheMode::Off);
    require(
        cache != CacheMode::Semantic || tenant.embedding_model.is_some(),
        "a semantic cache needs an embedding_model.",
    )?;
    check::limits(&tenant.limits)?;
    each("project", &mut tenant.projects, |project| &project.name, project)
}

pub(super) fn project(project: &mut ProjectConfig) -> Result<()> {
    tidy("name", &mut project.name)?;
    tidy_optional("workspace", &mut project.workspace)?;
    check::limits(&project.limits)
}
