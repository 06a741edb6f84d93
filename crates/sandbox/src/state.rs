//! What a sandbox remembers between openings.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;

use crate::private_file;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    #[serde(skip)]
    path: PathBuf,
    /// Made with `--empty`: it never gains demo tenants.
    pub empty: bool,
    ports: BTreeMap<String, u16>,
    /// The base URL last configured for each simulated provider.
    pub providers: BTreeMap<String, String>,
    pub tenants_created: bool,
    /// Each demo tenant's API key, by slug.
    pub keys: BTreeMap<String, String>,
    pub files_uploaded: bool,
    pub history_through: Option<DateTime<Utc>>,
    /// When the stories were last made true.
    pub stories_at: Option<DateTime<Utc>>,
}

impl State {
    pub fn load(dir: &Path, empty: bool) -> Result<Self> {
        let path = dir.join("state.json");
        let state = match private_file::read(&path)? {
            Some(text) => {
                serde_json::from_str(&text).with_context(|| format!("{} is damaged", path.display()))?
            }
            None => Self { empty, ..Self::default() },
        };
        Ok(Self { path, ..state })
    }

    pub fn save(&self) -> Result<()> {
        private_file::write(&self.path, &serde_json::to_string_pretty(self)?)
    }

    /// On the port that `name` had last time if that is free, so that open consoles and saved commands keep working.
    pub async fn listen(&mut self, name: &str) -> Result<TcpListener> {
        let port = self.ports.entry(name.into()).or_default();
        let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).await {
            Ok(listener) => listener,
            Err(_) => TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?,
        };
        *port = listener.local_addr()?.port();
        Ok(listener)
    }
}
