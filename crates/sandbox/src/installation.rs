//! An installation that lives in one folder: its private cluster, its master key, and a lock so that one process runs it.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bulkhead_store::Store;
use bulkhead_store::vault::{MasterKey, Secret};

use crate::postgres::Postgres;
use crate::private_file;

const MASTER_KEY: &str = "master.key";
const SERVING_URL: &str = "database.url";

#[derive(Debug, thiserror::Error)]
#[error("{} is already in use by another bulkhead process.", .0.display())]
pub struct InUse(PathBuf);

/// A folder that no other process is running. The lock ends with the process, however that ends.
pub struct Folder {
    pub path: PathBuf,
    environment: &'static str,
    _lock: File,
}

impl Folder {
    /// Refuses a folder made for another environment, so that demo accounts and real data never meet.
    pub fn lock(dir: &Path, environment: &'static str) -> Result<Self> {
        let path = private_file::create_dir(dir)?;
        let found = private_file::read_or_create(&path.join("environment"), || Secret::new(environment))?;
        let found = found.expose();
        ensure!(
            found == environment,
            "{} holds a {found} installation, not a {environment} one.",
            path.display()
        );
        let lock = File::create(path.join("bulkhead.lock"))
            .with_context(|| format!("cannot write in {}", path.display()))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, environment, _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!(InUse(path)),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {}", path.display()))
            }
        }
    }
}

pub struct PrivateInstallation {
    pub store: Store,
    // The server must be down before the folder's lock is given up.
    _postgres: Postgres,
    _folder: Folder,
}

impl PrivateInstallation {
    /// Sets the folder up if it is new.
    pub async fn start(folder: Folder) -> Result<Self> {
        let file = |name| folder.path.join(name);
        ensure!(
            file(MASTER_KEY).exists() || !file(SERVING_URL).exists(),
            "{} is missing. The data cannot be read without it: restore it, or start in a new folder.",
            file(MASTER_KEY).display()
        );
        let master = MasterKey::from_hex(
            private_file::read_or_create(&file(MASTER_KEY), || MasterKey::generate().to_hex())?.expose(),
        )?;
        let postgres = Postgres::start(&file("postgres")).await?;
        let serving_url = Store::install(postgres.admin_url().expose(), &master, folder.environment).await?;
        private_file::write(&file(SERVING_URL), serving_url.expose())?;
        Ok(Self {
            store: Store::connect(serving_url.expose(), &master).await?,
            _postgres: postgres,
            _folder: folder,
        })
    }

    /// Connects to the installation that another process is running in `dir`.
    pub async fn join(dir: &Path) -> Result<Store> {
        let read = |name| {
            private_file::read(&dir.join(name))?
                .with_context(|| format!("{} is still being set up.", dir.display()))
        };
        Ok(Store::connect(&read(SERVING_URL)?, &MasterKey::from_hex(&read(MASTER_KEY)?)?).await?)
    }
}
