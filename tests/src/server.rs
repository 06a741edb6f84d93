//! `bulkhead` processes: servers that a test can stop, kill and restart, and commands run to their end.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;

use bulkhead_sandbox::Child;
use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;

use crate::{binary, eventually_some};

pub(crate) type Environment = Vec<(String, String)>;

/// The command, without the developer's own settings: they must not point a test at a real installation.
pub fn bulkhead() -> Command {
    let mut command = Command::new(binary("bulkhead"));
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("BULKHEAD_") && name != "BULKHEAD_POSTGRES_BIN" {
            command.env_remove(name);
        }
    }
    command
}

/// One `bulkhead serve --only …`. Clones are handles on the same process.
#[derive(Clone)]
pub struct Server {
    /// With no path.
    pub url: String,
    process: Arc<Process>,
}

struct Process {
    part: &'static str,
    flags: Vec<String>,
    environment: Environment,
    log: PathBuf,
    child: Mutex<Option<Child>>,
}

impl Server {
    pub(crate) async fn start(
        part: &'static str,
        flags: Vec<String>,
        environment: Environment,
        log: PathBuf,
    ) -> Self {
        let process = Arc::new(Process { part, flags, environment, log, child: Mutex::default() });
        let mut server = Self { url: String::new(), process };
        server.url = server.launch("127.0.0.1:0").await;
        server
    }

    /// Returns the URL that the server announces.
    async fn launch(&self, address: &str) -> String {
        let Process { part, flags, environment, log, child } = &*self.process;
        let log = File::options().create(true).append(true).open(log).expect("a log file");
        let earlier = self.log().len();
        let mut command = bulkhead();
        command.envs(environment.iter().cloned());
        command.args(["serve", "--only", part, &format!("--{part}-listen"), address]).args(flags);
        command.stdin(Stdio::null()).stdout(log.try_clone().expect("a second handle")).stderr(log);
        *child.lock() = Some(Child::spawn(command).expect("bulkhead starts"));
        eventually_some("the server to listen", async || {
            assert!(self.is_running(), "the {part} ended at start:\n{}", self.log());
            Some(self.log()[earlier..].split_once("listening on ")?.1.split_once('\n')?.0.to_owned())
        })
        .await
    }

    fn exited(&self) -> Option<ExitStatus> {
        self.process.child.lock().as_mut()?.exited()
    }

    pub fn is_running(&self) -> bool {
        self.exited().is_none()
    }

    pub fn signal(&self, signal: i32) {
        self.process.child.lock().iter_mut().for_each(|child| child.signal(signal));
    }

    /// Ends it as a crash would.
    pub async fn kill(&self) {
        self.signal(libc::SIGKILL);
        self.ended().await;
    }

    /// Asks it to drain, and waits until it has.
    pub async fn stop(&self) -> ExitStatus {
        self.signal(libc::SIGTERM);
        self.ended().await
    }

    pub async fn ended(&self) -> ExitStatus {
        eventually_some("the server to end", async || self.exited()).await
    }

    /// Stops it if it is running, then starts it again on the same port.
    pub async fn restart(&self) {
        self.stop().await;
        self.launch(self.url.trim_start_matches("http://")).await;
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.process.log).unwrap_or_default()).into_owned()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Runs `command` to its end.
    pub async fn of(command: Command, stdin: &str) -> Self {
        let mut command = tokio::process::Command::from(command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command
            .spawn()
            .unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.as_std().get_program()));
        // A command may rightly end without reading its input.
        let _ = child.stdin.take().expect("piped").write_all(stdin.as_bytes()).await;
        let output = child.wait_with_output().await.expect("the command ends");
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { success: output.status.success(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.success, "the command failed:\n{}{}", self.stdout, self.stderr);
        self.stdout
    }
}
