//! Finds a PostgreSQL that has pgvector, or installs one from conda-forge.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result, bail, ensure};

use super::account::is_root;

const MAJOR_MIN: u32 = 16;
/// Parents of versioned installations, with the start of each one's name.
const SYSTEM_PLACES: [(&str, &str); 4] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
];

pub struct Programs {
    pub bin: PathBuf,
    pub major: u32,
}

impl Programs {
    /// `major` is that of an existing cluster, which no other version can open.
    pub fn find_or_install(major: Option<u32>) -> Result<Self> {
        let fits = |programs: &Self| major.is_none_or(|major| programs.major == major);
        if let Some(bin) = env::var_os("BULKHEAD_POSTGRES_BIN") {
            return Self::inspect(Path::new(&bin)).filter(fits).with_context(|| {
                let version = major.map_or(format!("{MAJOR_MIN} or newer"), |major| major.to_string());
                format!(
                    "BULKHEAD_POSTGRES_BIN ({}) does not hold PostgreSQL {version} with pgvector",
                    bin.display()
                )
            });
        }
        if let Some(system) = system_folders()
            .iter()
            .filter_map(|bin| Self::inspect(bin))
            .filter(fits)
            .max_by_key(|found| found.major)
        {
            return Ok(system);
        }
        let installed = Self::install_once()?;
        ensure!(
            fits(&installed),
            "This data belongs to PostgreSQL {}, but only {} is installed. Set BULKHEAD_POSTGRES_BIN to that version's bin folder.",
            major.unwrap_or_default(),
            installed.major
        );
        Ok(installed)
    }

    fn inspect(bin: &Path) -> Option<Self> {
        let bin = bin.canonicalize().ok().filter(|bin| bin.join("postgres").is_file())?;
        let output = Command::new(bin.join("pg_config")).args(["--version", "--sharedir"]).output().ok()?;
        let text = String::from_utf8(output.stdout).ok()?;
        let (version, share) = text.trim().split_once('\n')?;
        let major =
            version.split(|c: char| !c.is_ascii_digit()).find(|part| !part.is_empty())?.parse().ok()?;
        (major >= MAJOR_MIN && Path::new(share).join("extension/vector.control").is_file())
            .then_some(Self { bin, major })
    }

    fn install_once() -> Result<Self> {
        let home = data_home()?;
        let (prefix, finished) = (home.join("postgres"), home.join("postgres/.installed"));
        let installed = || finished.exists().then(|| Self::inspect(&prefix.join("bin"))).flatten();
        if let Some(programs) = installed() {
            return Ok(programs);
        }
        let Some(installer) = ["micromamba", "mamba", "conda"]
            .into_iter()
            .find(|name| search_path().any(|dir| dir.join(name).is_file()))
        else {
            bail!("Bulkhead needs PostgreSQL {MAJOR_MIN} or newer with pgvector. {}", remedy());
        };
        ensure!(
            open_umask("mkdir").arg("-p").arg(&home).status()?.success(),
            "cannot create {}",
            home.display()
        );
        let lock = File::create(home.join("postgres.lock"))?;
        lock.lock()?;
        if let Some(programs) = installed() {
            return Ok(programs);
        }
        eprintln!(
            "Installing PostgreSQL and pgvector from conda-forge into {} (once; about 40 MB)",
            prefix.display()
        );
        if prefix.exists() {
            fs::remove_dir_all(&prefix)?;
        }
        let mut create = open_umask(installer);
        create
            .args([
                "create",
                "--yes",
                "--quiet",
                "--override-channels",
                "--channel",
                "conda-forge",
                "--prefix",
            ])
            .arg(&prefix);
        let status =
            create.args([&format!("postgresql>={MAJOR_MIN}"), "pgvector"]).stdout(io::stderr()).status()?;
        ensure!(status.success(), "{installer} could not install PostgreSQL. {}", remedy());
        File::create(&finished)?;
        installed()
            .with_context(|| format!("{} holds no PostgreSQL with pgvector. {}", prefix.display(), remedy()))
    }
}

/// Where Bulkhead keeps this user's things. Root's are outside its home, which the server's account cannot enter.
pub fn data_home() -> Result<PathBuf> {
    if is_root() {
        return Ok("/var/lib/bulkhead".into());
    }
    let chosen = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Ok(chosen
        .or_else(|| Some(env::home_dir()?.join(".local/share")))
        .context("HOME is not set")?
        .join("bulkhead"))
}

/// What root installs must be readable by the server's account, whatever root's own umask.
fn open_umask(program: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", r#"umask 022 && exec "$0" "$@""#, program]);
    command
}

fn search_path() -> impl Iterator<Item = PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>().into_iter()
}

fn system_folders() -> Vec<PathBuf> {
    let versioned = SYSTEM_PLACES.into_iter().flat_map(|(parent, start)| {
        let entries = fs::read_dir(parent).into_iter().flatten().flatten();
        entries
            .filter(move |entry| entry.file_name().to_string_lossy().starts_with(start))
            .map(|entry| entry.path().join("bin"))
    });
    versioned.chain(search_path()).collect()
}

fn remedy() -> String {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    let is = |line: &str| release.lines().any(|entry| entry == line);
    let line = if cfg!(target_os = "macos") {
        "brew install postgresql@17 pgvector"
    } else if is("VERSION_CODENAME=trixie") {
        "sudo apt-get install postgresql-17 postgresql-17-pgvector"
    } else if is("VERSION_CODENAME=noble") {
        "sudo apt-get install postgresql-16 postgresql-16-pgvector"
    } else if is("ID=fedora") {
        "sudo dnf install postgresql-server postgresql-server-devel pgvector"
    } else {
        return "Put micromamba, mamba or conda on PATH and run this again: Bulkhead installs the rest. \
                Or set BULKHEAD_POSTGRES_BIN to the bin folder of your own build."
            .into();
    };
    format!("Install it with: {line}")
}
