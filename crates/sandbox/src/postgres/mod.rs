//! A private PostgreSQL cluster, run as a child process: fsync on, SCRAM, and a socket that only its owner can reach.

mod account;
mod programs;

use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use account::Account;
use anyhow::{Context, Result, bail, ensure};
use bulkhead_store::vault::Secret;
use programs::Programs;
pub use programs::data_home;

use crate::{Child, private_file};

/// Long enough for crash recovery on a slow disk.
const START_WAIT: Duration = Duration::from_secs(120);
/// How long the server of a killed parent may take to shut itself down.
const PREDECESSOR_WAIT: Duration = Duration::from_secs(15);
const LOG_BYTES_MAX: u64 = 8 << 20;
/// Every password here is long and random, so stretching would only slow each new connection.
const SCRAM_ITERATIONS: &str = "scram_iterations=1";
const SETTINGS: [&str; 9] = [
    "listen_addresses=",
    "unix_socket_permissions=0700",
    "fsync=on",
    "max_connections=200",
    "jit=off",
    // Containers often give /dev/shm only 64 MB.
    "dynamic_shared_memory_type=mmap",
    // pgvector before 0.8.2 can overflow a buffer in a parallel index build.
    "max_parallel_maintenance_workers=0",
    "log_checkpoints=off",
    SCRAM_ITERATIONS,
];

/// The running server. It shuts down when dropped.
pub struct Postgres {
    server: Child,
    password: Secret,
    socket: SocketDir,
}

impl Postgres {
    /// Starts the cluster in `dir`, creating it first if need be.
    pub async fn start(dir: &Path) -> Result<Self> {
        let owned = dir.to_owned();
        let cluster = tokio::task::spawn_blocking(move || Cluster::open(&owned)).await??;
        let socket = SocketDir::create(&cluster)?;
        let began = Instant::now();
        let mut server = cluster.spawn(&socket.0)?;
        while !cluster.is_ready(server.id()) {
            if server.exited().is_some() {
                let blocked =
                    cluster.data().join("postmaster.pid").exists() && began.elapsed() < PREDECESSOR_WAIT;
                ensure!(blocked, "PostgreSQL did not start:\n{}", cluster.log_tail());
                tokio::time::sleep(Duration::from_millis(100)).await;
                server = cluster.spawn(&socket.0)?;
            }
            ensure!(began.elapsed() < START_WAIT, "PostgreSQL is still not ready:\n{}", cluster.log_tail());
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        Ok(Self { server, password: cluster.password, socket })
    }

    /// Creates the cluster without starting it. A copy of `dir` is a cluster of its own.
    pub fn create(dir: &Path) -> Result<()> {
        Cluster::open(dir).map(drop)
    }

    /// The folder of the PostgreSQL programs in use, installing them if need be.
    pub fn programs() -> Result<PathBuf> {
        Ok(Programs::find_or_install(None)?.bin)
    }

    /// Connects as the superuser. The same for as long as the cluster stays in its folder.
    pub fn admin_url(&self) -> Secret {
        let host = self.socket.0.to_string_lossy().replace('/', "%2F");
        Secret::new(format!("postgres://postgres:{}@{host}/postgres", self.password.expose()))
    }

    pub async fn stop(mut self) {
        self.server.stop(libc::SIGINT).await;
    }

    /// Stops without a checkpoint, as a crash would: the next start recovers from the write-ahead log.
    pub fn abort(mut self) {
        self.server.signal(libc::SIGQUIT);
    }
}

struct Cluster {
    dir: PathBuf,
    programs: Programs,
    account: Account,
    password: Secret,
}

impl Cluster {
    fn open(dir: &Path) -> Result<Self> {
        let dir = private_file::create_dir(dir)?;
        let major =
            fs::read_to_string(dir.join("data/PG_VERSION")).ok().and_then(|text| text.trim().parse().ok());
        let password = private_file::read_or_create(&dir.join("password"), || Secret::generate(""))?;
        let cluster = Self {
            dir,
            programs: Programs::find_or_install(major)?,
            account: Account::for_server()?,
            password,
        };
        if major.is_none() {
            cluster.initialise()?;
        } else if fs::metadata(cluster.data())?.uid() != cluster.account.uid {
            // A copy or a restored backup belongs to whoever made it.
            cluster
                .give_tree(&cluster.data())
                .with_context(|| format!("cannot take over {}", cluster.data().display()))?;
        }
        Ok(cluster)
    }

    fn data(&self) -> PathBuf {
        self.dir.join("data")
    }

    /// Builds the cluster under another name, so that an interrupted attempt is never taken for a whole one.
    fn initialise(&self) -> Result<()> {
        let staging = self.dir.join("initialising");
        if staging.exists() {
            fs::remove_dir_all(&staging)?;
        }
        let data = private_file::create_dir(&staging.join("data"))?;
        private_file::write(&staging.join("password"), self.password.expose())?;
        self.give_tree(&staging)?;
        let (mut initdb, here) = self.account.command_in(&self.programs.bin.join("initdb"), &data);
        initdb.arg("--pgdata").arg(here).arg("--pwfile=../password");
        initdb.args([
            "--username=postgres",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--no-locale",
            "--wal-segsize=4",
        ]);
        initdb
            .args(["--set", SCRAM_ITERATIONS, "--set", "timezone=UTC", "--set", "log_timezone=UTC"])
            .env("TZ", "UTC");
        let output = initdb
            .output()
            .with_context(|| format!("cannot run initdb from {}", self.programs.bin.display()))?;
        ensure!(output.status.success(), "initdb failed:\n{}", String::from_utf8_lossy(&output.stderr));
        fs::rename(data, self.data())?;
        Ok(fs::remove_dir_all(&staging)?)
    }

    fn give_tree(&self, path: &Path) -> Result<()> {
        if fs::symlink_metadata(path)?.is_dir() {
            for entry in fs::read_dir(path)? {
                self.give_tree(&entry?.path())?;
            }
        }
        Ok(self.account.give(path)?)
    }

    fn spawn(&self, socket: &Path) -> Result<Child> {
        let log = File::options().create(true).append(true).open(self.dir.join("log"))?;
        if log.metadata()?.len() > LOG_BYTES_MAX {
            log.set_len(0)?;
        }
        let (mut server, here) = self.account.command_in(&self.programs.bin.join("postgres"), &self.data());
        server
            .arg("-D")
            .arg(here)
            .arg("-k")
            .arg(socket)
            .args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]));
        server.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        Child::spawn_ending_with(server, libc::SIGINT)
            .with_context(|| format!("cannot run postgres from {}", self.programs.bin.display()))
    }

    /// Reads the server's own status file, as `pg_ctl` does.
    fn is_ready(&self, process: u32) -> bool {
        let status = fs::read_to_string(self.data().join("postmaster.pid")).unwrap_or_default();
        status.lines().next() == Some(&process.to_string())
            && status.lines().nth(7).is_some_and(|line| line.trim() == "ready")
    }

    fn log_tail(&self) -> String {
        let log = fs::read_to_string(self.dir.join("log")).unwrap_or_default();
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(10)..].join("\n")
    }
}

/// A socket's path may have only about 100 bytes, so it cannot live beside data that may be anywhere.
struct SocketDir(PathBuf);

impl SocketDir {
    fn create(cluster: &Cluster) -> Result<Self> {
        let mut name = DefaultHasher::new();
        (&cluster.dir, cluster.password.expose()).hash(&mut name);
        let path = PathBuf::from(format!("/tmp/bulkhead-{:016x}", name.finish()));
        match DirBuilder::new().mode(0o700).create(&path) {
            Ok(()) => cluster.account.give(&path)?,
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
                let found = fs::symlink_metadata(&path)?;
                let ours = found.is_dir() && found.uid() == cluster.account.uid && found.mode() & 0o077 == 0;
                ensure!(
                    ours,
                    "{} is in the way of PostgreSQL's socket, and is not private to its account",
                    path.display()
                );
            }
            Err(error) => bail!("cannot create {} for PostgreSQL's socket: {error}", path.display()),
        }
        Ok(Self(path))
    }
}

impl Drop for SocketDir {
    fn drop(&mut self) {
        // Fails, rightly, while another server still has its socket there.
        let _ = fs::remove_dir(&self.0);
    }
}
