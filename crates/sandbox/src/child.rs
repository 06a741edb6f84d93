//! Child processes that never outlive this one.
#![expect(unsafe_code, reason = "the standard library has no signals and no parent-death notice")]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::mpsc;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(5);
/// How long a dropped child may take to obey its last signal before it is killed.
const DROP_GRACE: Duration = Duration::from_secs(10);

pub struct Child {
    process: std::process::Child,
    last_signal: i32,
    /// Linux sends the parent-death signal when the spawning *thread* ends, so that thread waits on this.
    _keeper: mpsc::Sender<()>,
}

impl Child {
    /// The child is killed when this handle is dropped or, on Linux, when this process dies.
    pub fn spawn(command: Command) -> io::Result<Self> {
        Self::spawn_ending_with(command, libc::SIGKILL)
    }

    /// Like [`Self::spawn`], for a child that should get the chance to tidy up.
    pub fn spawn_ending_with(mut command: Command, last_signal: i32) -> io::Result<Self> {
        // A group of its own keeps a terminal's Ctrl+C from it: the parent decides the order of stopping.
        command.process_group(0);
        #[cfg(target_os = "linux")]
        signal_on_parent_death(&mut command, last_signal);
        let (spawned, result) = mpsc::channel();
        let (keeper, dropped) = mpsc::channel::<()>();
        std::thread::Builder::new().name("child keeper".into()).spawn(move || {
            let _ = spawned.send(command.spawn());
            let _ = dropped.recv();
        })?;
        Ok(Self { process: result.recv().map_err(io::Error::other)??, last_signal, _keeper: keeper })
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// `None` while it runs.
    pub fn exited(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().ok().flatten()
    }

    pub fn signal(&mut self, signal: i32) {
        if self.exited().is_none() {
            // SAFETY: the child has not been reaped, so the id is still its own.
            unsafe { libc::kill(self.id() as libc::pid_t, signal) };
        }
    }

    pub async fn wait(&mut self) -> ExitStatus {
        loop {
            match self.exited() {
                Some(status) => return status,
                None => tokio::time::sleep(POLL).await,
            }
        }
    }

    pub async fn stop(&mut self, signal: i32) -> ExitStatus {
        self.signal(signal);
        self.wait().await
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.signal(self.last_signal);
        let deadline = Instant::now() + DROP_GRACE;
        while self.exited().is_none() && Instant::now() < deadline {
            std::thread::sleep(POLL);
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[cfg(target_os = "linux")]
fn signal_on_parent_death(command: &mut Command, signal: i32) {
    let parent = std::process::id() as libc::pid_t;
    // SAFETY: both calls are async-signal-safe, and nothing is allocated.
    unsafe {
        command.pre_exec(move || {
            if libc::prctl(libc::PR_SET_PDEATHSIG, signal as libc::c_ulong) != 0 {
                return Err(io::Error::last_os_error());
            }
            // The parent may have died before the request above.
            if libc::getppid() == parent { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
        })
    };
}
