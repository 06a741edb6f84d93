//! The demo's simulated providers, and the models and plans on offer.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use bulkhead_api::config::{Catalog, Config, ProviderConfig};
use bulkhead_domain::catalog::ProviderKind;
use chrono::{TimeDelta, Utc};

use super::history::HISTORY_DAYS;
use crate::simulator::{Behaviour, Simulator};
use crate::staff::Staff;
use crate::state::State;

pub const EVERYDAY_MODEL: &str = "sim-mini";
pub const STANDARD_MODEL: &str = "sim-standard";
pub const REASONING_MODEL: &str = "sim-reasoning";
pub const MESSAGES_MODEL: &str = "sim-messages";
pub const EMBEDDING_MODEL: &str = "sim-embed";
/// Served by a provider with so few slots that one tenant can fill them.
pub const SCARCE_MODEL: &str = "sim-open";

/// Name, kind, slots, and milliseconds for each token. The first is the main one.
const PROVIDERS: [(&str, ProviderKind, u32, u64); 4] = [
    ("simulated-main", ProviderKind::Openai, 64, 12),
    ("simulated-backup", ProviderKind::Openai, 32, 20),
    ("simulated-anthropic", ProviderKind::Anthropic, 32, 15),
    ("simulated-scarce", ProviderKind::Openai, 4, 40),
];

/// Starts a simulator for each provider, in the order of [`PROVIDERS`].
pub async fn start_providers(state: &mut State) -> Result<Vec<Simulator>> {
    let mut simulators = Vec::new();
    for (name, _, _, token_ms) in PROVIDERS {
        let simulator = Simulator::serve(state.listen(name).await?)?;
        let per_token = Duration::from_millis(token_ms);
        simulator.set(Behaviour {
            first_token: per_token * 15,
            per_token,
            output_tokens: 96,
            ..Behaviour::default()
        });
        simulators.push(simulator);
    }
    Ok(simulators)
}

pub fn plans_and_models() -> Result<Config> {
    Ok(Config::from_toml(include_str!("catalog.toml"), |_| None)?)
}

/// The first time, creates the catalogue. Later, only follows a simulator to a new port: a visitor's edits stay.
pub async fn configure(staff: &Staff, simulators: &[Simulator], state: &mut State) -> Result<()> {
    let urls: BTreeMap<_, _> = PROVIDERS
        .iter()
        .zip(simulators)
        .map(|((name, ..), simulator)| (name.to_string(), simulator.base_url()))
        .collect();
    if state.providers.is_empty() {
        let mut config = plans_and_models()?;
        let before_history = Utc::now() - TimeDelta::days(HISTORY_DAYS + 1);
        config.models.iter_mut().for_each(|model| model.effective_at = Some(before_history));
        let provider =
            |(&(name, kind, slots, _), simulator): (&(&str, _, _, _), &Simulator)| ProviderConfig {
                name: name.into(),
                kind,
                base_url: simulator.base_url(),
                dialect: None,
                api_version: None,
                api_key: None,
                region: None,
                max_concurrency: Some(slots),
                timeout_seconds: None,
            };
        config.providers = PROVIDERS.iter().zip(simulators).map(provider).collect();
        staff.apply(&config).await?;
    } else if state.providers != urls {
        let catalog: Catalog = staff.operator.get("/api/config").await?;
        let simulated =
            |provider: &ProviderConfig| state.providers.get(&provider.name) == Some(&provider.base_url);
        let moved =
            |provider: ProviderConfig| ProviderConfig { base_url: urls[&provider.name].clone(), ..provider };
        let providers = catalog
            .providers
            .into_iter()
            .map(|provider| provider.settings)
            .filter(simulated)
            .map(moved)
            .collect();
        staff.apply(&Config { providers, ..Config::default() }).await?;
    }
    state.providers = urls;
    state.save()
}
