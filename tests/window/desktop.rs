//! A private desktop: its own display, session bus, keyring and home directory.

use std::env;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use bulkhead_sandbox::Child;
use bulkhead_tests::*;
use tempfile::TempDir;
use tokio::sync::{Mutex, MutexGuard};

use crate::window::Window;

/// Software rendering takes a core, so desktops take turns.
static TURN: Mutex<()> = Mutex::const_new(());

pub struct Desktop {
    services: Vec<Child>,
    display: String,
    home: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Desktop {
    /// With no session bus, and so no keyring.
    pub async fn start() -> Self {
        let turn = TURN.lock().await;
        binary("bulkhead");
        binary("bulkhead-console");
        let home = TempDir::new().unwrap();
        let mut desktop = Self { services: Vec::new(), display: String::new(), home, _turn: turn };
        let mut xvfb = desktop.command("Xvfb");
        xvfb.args(["-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]);
        desktop.run(xvfb, libc::SIGTERM);
        let number = eventually_some("Xvfb to pick a display", async || {
            desktop.log("Xvfb").lines().find_map(|line| line.parse::<u32>().ok())
        })
        .await;
        desktop.display = format!(":{number}");
        desktop
    }

    pub async fn with_keyring(mut self) -> Self {
        let mut bus = self.command("dbus-daemon");
        bus.args(["--session", "--nofork", "--address", &self.bus_address()]);
        self.run(bus, libc::SIGTERM);
        eventually("the session bus", async || self.path("bus").exists()).await;

        fs::write(self.path("keyring-password"), "test").unwrap();
        let mut keyring = self.command("gnome-keyring-daemon");
        keyring.args(["--foreground", "--unlock", "--components=secrets"]);
        keyring.stdin(File::open(self.path("keyring-password")).unwrap());
        self.run(keyring, libc::SIGKILL);
        let mut wait = self.command("gdbus");
        wait.args(["wait", "--session", "--timeout", "60", "org.freedesktop.secrets"]);
        assert!(wait.status().unwrap().success(), "no keyring: {}", self.log("gnome-keyring-daemon"));
        self
    }

    /// Starts a console. Those of one `person` share their saved data.
    pub async fn open(&self, person: &str, arguments: &[&str]) -> Window {
        if fs::create_dir(self.path(person)).is_ok() {
            // Where the sandbox finds the PostgreSQL that it installed, if it had to.
            let usual = env::home_dir().unwrap_or_default().join(".local/share");
            let installed = env::var_os("XDG_DATA_HOME").map_or(usual, PathBuf::from).join("bulkhead");
            symlink(installed, self.path(person).join("bulkhead")).unwrap();
        }
        let mut driver = self.command("WebKitWebDriver");
        driver.env("TAURI_WEBVIEW_AUTOMATION", "true").env("XDG_DATA_HOME", self.path(person));
        Window::open(driver, arguments).await
    }

    /// Opens a console on `world` in this role, by describing the world as a running sandbox.
    pub async fn open_as(&self, world: &World, role: &str) -> Window {
        let dir = self.path(&format!("{role}-sandbox"));
        let manifest = json!({"control_url": world.control().url, "tokens": {role: world.staff(role).token}});
        fs::create_dir_all(&dir).unwrap();
        fs::write(dir.join("sandbox.json"), manifest.to_string()).unwrap();
        self.open(role, &["--sandbox", dir.to_str().unwrap(), "--as", role]).await
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn bus_address(&self) -> String {
        format!("unix:path={}", self.path("bus").display())
    }

    fn command(&self, program: &str) -> Command {
        let log =
            File::options().create(true).append(true).open(self.path(&format!("{program}.log"))).unwrap();
        let mut command = Command::new(program);
        command.stdout(log.try_clone().unwrap()).stderr(log);
        let private = ["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];
        command.envs(private.map(|name| (name, self.home.path())));
        command.env("DISPLAY", &self.display).env("DBUS_SESSION_BUS_ADDRESS", self.bus_address());
        command.env("GDK_BACKEND", "x11").env("NO_AT_BRIDGE", "1").env("TZ", "UTC");
        command
    }

    fn run(&mut self, command: Command, last_signal: i32) {
        let program = command.get_program().to_owned();
        let child = Child::spawn_ending_with(command, last_signal);
        self.services
            .push(child.unwrap_or_else(|error| panic!("{program:?}: {error}; `make test` installs it")));
    }

    fn log(&self, program: &str) -> String {
        fs::read_to_string(self.path(&format!("{program}.log"))).unwrap_or_default()
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the consoles' log\n{}", self.log("WebKitWebDriver"));
        }
    }
}
