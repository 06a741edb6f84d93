//! Files that only their owner can read, and that appear whole or not at all.

use std::fs::{self, DirBuilder};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bulkhead_store::vault::Secret;
use tempfile::NamedTempFile;

/// Creates the folder if it is missing, and returns its full path.
pub fn create_dir(dir: &Path) -> Result<PathBuf> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(dir).and_then(|()| dir.canonicalize());
    created.with_context(|| format!("cannot create the folder {}", dir.display()))
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    let attempt = || -> Result<()> {
        let mut file = NamedTempFile::new_in(path.parent().context("it has no folder")?)?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

pub fn read_or_create(path: &Path, generate: impl FnOnce() -> Secret) -> Result<Secret> {
    if let Some(text) = read(path)? {
        return Ok(Secret::new(text.trim()));
    }
    let secret = generate();
    write(path, secret.expose())?;
    Ok(secret)
}
