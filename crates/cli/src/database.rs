//! How commands reach the database: by URL, or as a private cluster in a folder.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bulkhead_sandbox::installation::{Folder, InUse, PrivateInstallation};
use bulkhead_sandbox::postgres::data_home;
use bulkhead_store::Store;
use bulkhead_store::vault::MasterKey;

const DEFAULT_ENVIRONMENT: &str = "live";

#[derive(clap::Args)]
pub struct DatabaseArgs {
    /// The serving role's URL, as printed by `bulkhead init`. Without it, a private PostgreSQL runs in --dir
    #[arg(long, env = "BULKHEAD_DATABASE_URL", hide_env_values = true, global = true, value_name = "URL")]
    database_url: Option<String>,
    /// Where the private PostgreSQL and its master key live [default: bulkhead/server in the user's data folder]
    #[arg(long, env = "BULKHEAD_DIR", global = true)]
    dir: Option<PathBuf>,
}

pub struct Database {
    pub store: Store,
    /// Set when this process runs the cluster, which then ends with it.
    _private: Option<PrivateInstallation>,
}

impl DatabaseArgs {
    pub async fn open(&self) -> Result<Database> {
        if let Some(url) = &self.database_url {
            return Ok(Database { store: Store::connect(url, &master_key()?).await?, _private: None });
        }
        let dir = match &self.dir {
            Some(dir) => dir.clone(),
            None => data_home()?.join("server"),
        };
        match Folder::lock(&dir, DEFAULT_ENVIRONMENT) {
            Ok(folder) => {
                let private = PrivateInstallation::start(folder).await?;
                Ok(Database { store: private.store.clone(), _private: Some(private) })
            }
            Err(error) if error.is::<InUse>() => {
                Ok(Database { store: PrivateInstallation::join(&dir).await?, _private: None })
            }
            Err(error) => Err(error),
        }
    }
}

/// Never a flag, because other users can read a process's arguments.
fn master_key() -> Result<MasterKey> {
    let text = match std::env::var_os("BULKHEAD_MASTER_KEY_FILE") {
        Some(path) => std::fs::read_to_string(&path).with_context(|| format!("cannot read the master key from {}", path.display()))?,
        None => std::env::var("BULKHEAD_MASTER_KEY")
            .ok()
            .context("Set BULKHEAD_MASTER_KEY or BULKHEAD_MASTER_KEY_FILE. For a new installation, make a key with: openssl rand -hex 32")?,
    };
    Ok(MasterKey::from_hex(&text)?)
}

#[derive(clap::Args)]
pub struct InitArgs {
    /// An administrator's URL for the database to use, which is created if it is missing
    #[arg(long, env = "BULKHEAD_ADMIN_URL", hide_env_values = true, value_name = "URL")]
    admin_url: String,
    /// Part of every API key, so that keys of one installation are not mistaken for another's
    #[arg(long, default_value = DEFAULT_ENVIRONMENT)]
    environment: String,
}

pub async fn init(args: InitArgs) -> Result<()> {
    let serving_url = Store::install(&args.admin_url, &master_key()?, &args.environment).await?;
    eprintln!("Installed. Give `bulkhead serve` the same master key, and this as BULKHEAD_DATABASE_URL:");
    println!("{}", serving_url.expose());
    Ok(())
}
