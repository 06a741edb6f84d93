//! Reads a [`Config`] from TOML, naming the entry behind each mistake.

use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::config::Config;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

impl Config {
    /// `variable` looks up the environment variable that a provider's `api_key_env` names.
    pub fn from_toml(text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self, ConfigError> {
        let mut file: Table = text.parse().map_err(|error| ConfigError(format!("{error}")))?;
        let config = Self {
            platform: file.remove("platform").map(|entry| decode("platform", entry)).transpose()?,
            plans: section(&mut file, "plan", |_| Ok(()))?,
            providers: section(&mut file, "provider", |entry| read_api_key(entry, &variable))?,
            models: section(&mut file, "model", quote_effective_at)?,
            tenants: section(&mut file, "tenant", |_| Ok(()))?,
        };
        match file.keys().next() {
            Some(key) => Err(ConfigError(format!(
                "unknown section `{key}`; the sections are platform, plan, provider, model and tenant"
            ))),
            None => Ok(config),
        }
    }
}

fn section<T: DeserializeOwned>(
    file: &mut Table,
    kind: &str,
    prepare: impl Fn(&mut Table) -> Result<(), String>,
) -> Result<Vec<T>, ConfigError> {
    let entries = match file.remove(kind) {
        None => Vec::new(),
        Some(Value::Array(entries)) => entries,
        Some(_) => return Err(ConfigError(format!("begin each {kind} with [[{kind}]]"))),
    };
    let read = |(index, mut entry): (usize, Value)| {
        let label = match entry.get("slug").or(entry.get("name")).and_then(Value::as_str) {
            Some(name) => format!("{kind} {name:?}"),
            None => format!("{kind} number {}", index + 1),
        };
        entry
            .as_table_mut()
            .map_or(Ok(()), &prepare)
            .map_err(|why| ConfigError(format!("{label}: {why}")))?;
        decode(&label, entry)
    };
    entries.into_iter().enumerate().map(read).collect()
}

fn decode<T: DeserializeOwned>(label: &str, entry: Value) -> Result<T, ConfigError> {
    entry
        .try_into()
        .map_err(|error| ConfigError(format!("{label}: {}", error.to_string().trim().replace('\n', " "))))
}

fn read_api_key(provider: &mut Table, variable: impl Fn(&str) -> Option<String>) -> Result<(), String> {
    let Some(name) = provider.remove("api_key_env") else { return Ok(()) };
    let name = name.as_str().ok_or("api_key_env is the name of an environment variable, in quotes")?;
    let key = variable(name).filter(|key| !key.is_empty());
    let key = key.ok_or_else(|| format!("the environment variable {name} is not set"))?;
    provider.insert("api_key".into(), key.into());
    Ok(())
}

/// TOML has dates of its own, where the wire has strings. A bare date means its start in UTC.
fn quote_effective_at(model: &mut Table) -> Result<(), String> {
    if let Some(Value::Datetime(at)) = model.get("effective_at") {
        let text = match (at.time, at.offset) {
            (None, _) => format!("{at}T00:00:00Z"),
            (Some(_), Some(_)) => at.to_string(),
            (Some(_), None) => return Err("effective_at needs an offset, as in 2027-01-01T00:00:00Z".into()),
        };
        model.insert("effective_at".into(), text.into());
    }
    Ok(())
}
