//! All that the page can ask of Rust. ui/src/api/tauri.ts is the other side.

use std::path::PathBuf;

use bulkhead_api::Role;
use bulkhead_charts::{Chart, Drawing};
use tauri::State;
use tauri::ipc::Invoke;
use tokio::process::Command;
use tokio::sync::{Mutex, OnceCell};
use utoipa::OpenApi;

use crate::console::{Console, Status};
use crate::control::{Request, Response};
use crate::problem::{Problem, Result};
use crate::profiles::Profile;

/// The types that cross the IPC boundary; `npm run generate` turns them into TypeScript.
#[derive(OpenApi)]
#[openapi(
    info(title = "Console IPC"),
    components(schemas(Status, Request, Response, Chart, Drawing, Problem))
)]
pub struct Schema;

/// Opens the console on first use, so that the window appears at once and can show why that failed.
pub struct Launch {
    data_dir: PathBuf,
    sandbox_dir: Option<PathBuf>,
    /// The role from the command line, until it has been tried.
    role: Mutex<Option<Role>>,
    console: OnceCell<Console>,
}

impl Launch {
    pub fn new(data_dir: PathBuf, sandbox_dir: Option<PathBuf>, role: Option<Role>) -> Self {
        Self { data_dir, sandbox_dir, role: Mutex::new(role), console: OnceCell::new() }
    }

    async fn console(&self) -> Result<&Console> {
        self.console.get_or_try_init(|| Console::open(&self.data_dir, self.sandbox_dir.clone())).await
    }
}

pub fn handler() -> impl Fn(Invoke) -> bool {
    tauri::generate_handler![
        status,
        sign_in,
        sign_out,
        forget,
        open_sandbox,
        open_window,
        request,
        draw_chart
    ]
}

#[tauri::command]
async fn status(launch: State<'_, Launch>) -> Result<Status> {
    let console = launch.console().await?;
    if let Some(role) = launch.role.lock().await.take() {
        console.open_sandbox(role).await?;
    }
    console.status().await
}

#[tauri::command]
async fn sign_in(launch: State<'_, Launch>, profile: Profile, password: String) -> Result<()> {
    launch.console().await?.sign_in(profile, password).await
}

#[tauri::command]
async fn sign_out(launch: State<'_, Launch>) -> Result<()> {
    launch.console().await?.sign_out().await;
    Ok(())
}

#[tauri::command]
async fn forget(launch: State<'_, Launch>, profile: Profile) -> Result<()> {
    launch.console().await?.forget(&profile).await
}

#[tauri::command]
async fn open_sandbox(launch: State<'_, Launch>, role: Role) -> Result<()> {
    launch.console().await?.open_sandbox(role).await
}

/// A second console on the same sandbox, for what takes two people.
#[tauri::command]
async fn open_window(launch: State<'_, Launch>, role: Role) -> Result<()> {
    let dir = &launch.console().await?.sandbox.dir;
    let mut command = Command::new(std::env::current_exe().map_err(Problem::local)?);
    command.args(["--as", role.as_str(), "--sandbox"]).arg(dir);
    command.spawn().map(drop).map_err(Problem::local)
}

#[tauri::command]
async fn request(launch: State<'_, Launch>, request: Request) -> Result<Response> {
    launch.console().await?.request(request).await
}

#[tauri::command]
async fn draw_chart(chart: Chart) -> Result<Drawing> {
    chart.draw().map(Drawing::themed).map_err(Problem::invalid)
}
