//! Who runs PostgreSQL. It refuses to run as root, so root lends the job to an unprivileged account.
#![expect(
    unsafe_code,
    reason = "the standard library cannot look up accounts, nor change user after changing directory"
)]

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

#[derive(Clone, Copy)]
pub struct Account {
    pub uid: u32,
    gid: u32,
}

pub fn is_root() -> bool {
    own_account().uid == 0
}

fn own_account() -> Account {
    // SAFETY: neither call can fail or touches memory.
    unsafe { Account { uid: libc::geteuid(), gid: libc::getegid() } }
}

impl Account {
    pub fn for_server() -> Result<Self> {
        if !is_root() {
            return Ok(own_account());
        }
        [c"bulkhead", c"postgres", c"nobody"]
            .into_iter()
            .find_map(Self::named)
            .context("PostgreSQL does not run as root. Create an account for it: useradd --system bulkhead")
    }

    fn named(name: &std::ffi::CStr) -> Option<Self> {
        let (mut entry, mut text) = (std::mem::MaybeUninit::uninit(), [0; 4096]);
        let mut found = std::ptr::null_mut();
        // SAFETY: every pointer is to a live local, and `found` is either null or points at the filled entry.
        unsafe {
            libc::getpwnam_r(name.as_ptr(), entry.as_mut_ptr(), text.as_mut_ptr(), text.len(), &mut found);
            found.as_ref().map(|entry| Self { uid: entry.pw_uid, gid: entry.pw_gid })
        }
    }

    pub fn give(self, path: &Path) -> io::Result<()> {
        if is_root() { std::os::unix::fs::lchown(path, Some(self.uid), Some(self.gid)) } else { Ok(()) }
    }

    /// A command that runs as this account inside `dir`, and the path by which it can reach `dir`.
    ///
    /// The account may have no way through the parents of `dir` (root's home, say). So the child enters `dir`
    /// while it is still root, and afterwards names it through /proc, which does not walk the parents.
    pub fn command_in(self, program: &Path, dir: &Path) -> (Command, PathBuf) {
        let mut command = Command::new(program);
        command.current_dir(dir).env_clear().env("PATH", "/usr/bin:/bin").env("LC_ALL", "C");
        if !is_root() {
            return (command, dir.to_owned());
        }
        // SAFETY: the child has one thread, and these calls allocate nothing.
        unsafe {
            command.pre_exec(move || {
                let changed = libc::setgroups(0, std::ptr::null()) == 0
                    && libc::setgid(self.gid) == 0
                    && libc::setuid(self.uid) == 0;
                if changed { Ok(()) } else { Err(io::Error::last_os_error()) }
            })
        };
        (command, if cfg!(target_os = "linux") { "/proc/self/cwd".into() } else { dir.to_owned() })
    }
}
