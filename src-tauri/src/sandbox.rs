//! Opens a sandbox: the one already running in a directory, or a new `bulkhead sandbox` that ends with the console.

use std::collections::HashMap;
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use bulkhead_api::Role;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStderr, Command};
use tokio::sync::Mutex;
use utoipa::ToSchema;

use crate::control::Control;
use crate::problem::{Problem, Result};

const POLL: Duration = Duration::from_millis(100);
/// Long enough for a first start that has to install PostgreSQL.
const START_MAX: Duration = Duration::from_secs(600);
/// How `bulkhead sandbox` exits when another has the directory.
const EXIT_ALREADY_RUNNING: i32 = 3;

/// What a running sandbox writes to `sandbox.json`.
#[derive(Deserialize)]
struct Manifest {
    control_url: String,
    tokens: HashMap<Role, String>,
    #[serde(default)]
    stories: Vec<Story>,
}

/// Something worth finding in the demo data.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Story {
    title: String,
    detail: String,
    #[schema(inline)]
    role: Role,
    tenant: String,
    /// `tenant`, `spend`, `break_glass` or `migration`.
    screen: String,
}

pub struct Sandbox {
    pub dir: PathBuf,
    /// Holds the child's stdin open: it stops when that closes, however the console ends.
    child: Mutex<Option<Child>>,
}

impl Sandbox {
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, child: Mutex::default() }
    }

    pub async fn open(&self, role: Role) -> Result<(Control, Vec<Story>)> {
        let mut owned = self.child.lock().await;
        if let Some(running) = self.attach(role).await {
            return Ok(running);
        }
        let mut child = self.spawn()?;
        let last_words = tokio::spawn(relay(child.stderr.take()));
        let started = async {
            loop {
                if let Some(running) = self.attach(role).await {
                    return Ok(running);
                }
                let exit = child.try_wait().map_err(Problem::local)?;
                if exit.is_some_and(|status| status.code() != Some(EXIT_ALREADY_RUNNING)) {
                    let reason = last_words.await.unwrap_or_default();
                    return Err(Problem::local(format!("The sandbox did not start. {reason}")));
                }
                tokio::time::sleep(POLL).await;
            }
        };
        let running = (tokio::time::timeout(START_MAX, started).await)
            .map_err(|_| Problem::local("The sandbox took too long to start."))??;
        // A sandbox of ours that was merely slow to answer must keep its stdin.
        if owned.as_mut().is_none_or(|earlier| !matches!(earlier.try_wait(), Ok(None))) {
            *owned = Some(child);
        }
        Ok(running)
    }

    /// A sandbox that was killed leaves its manifest behind, so only an answer counts.
    pub async fn attach(&self, role: Role) -> Option<(Control, Vec<Story>)> {
        let text = tokio::fs::read(self.dir.join("sandbox.json")).await.ok()?;
        let mut manifest: Manifest = serde_json::from_slice(&text).ok()?;
        let control = Control::new(&manifest.control_url, manifest.tokens.remove(&role)).ok()?;
        control.accepts_token().await.then_some((control, manifest.stories))
    }

    fn spawn(&self) -> Result<Child> {
        let name = format!("bulkhead{EXE_SUFFIX}");
        let beside = std::env::current_exe().ok().map(|console| console.with_file_name(&name));
        Command::new(beside.filter(|path| path.is_file()).unwrap_or_else(|| name.into()))
            .args(["sandbox", "--exit-with-stdin", "--dir"])
            .arg(&self.dir)
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| {
                Problem::local(format!(
                    "The sandbox needs the bulkhead program, beside the console or on PATH: {error}."
                ))
            })
    }
}

/// Copies the sandbox's progress to our own stderr, and returns its last lines.
async fn relay(stderr: Option<ChildStderr>) -> String {
    const KEPT_LINES: usize = 6;
    let mut kept = Vec::new();
    if let Some(mut lines) = stderr.map(|pipe| BufReader::new(pipe).lines()) {
        while let Ok(Some(line)) = lines.next_line().await {
            eprintln!("{line}");
            kept.push(line);
            kept.drain(..kept.len().saturating_sub(KEPT_LINES));
        }
    }
    kept.join("\n")
}
