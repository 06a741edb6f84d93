//! The desktop console: a window whose page reaches the control plane only through the commands here.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod address;
mod commands;
mod console;
mod control;
mod keychain;
mod problem;
mod profiles;
mod sandbox;
mod ui_dir;

use std::error::Error;
use std::path::PathBuf;

use bulkhead_api::Role;
use clap::Parser;
use tauri::{Manager, WebviewWindowBuilder};
use utoipa::OpenApi;

#[derive(Parser)]
#[command(version, about)]
struct Args {
    /// Use the sandbox in this directory, starting it if it is not running
    #[arg(long, value_name = "DIR")]
    sandbox: Option<PathBuf>,
    /// Open the sandbox as support, finance, security, operator or admin
    #[arg(long = "as", value_name = "ROLE", requires = "sandbox")]
    role: Option<Role>,
    /// Print the IPC types as an OpenAPI document
    #[arg(long, hide = true)]
    ipc_schema: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    if args.ipc_schema {
        println!("{}", commands::Schema::openapi().to_json()?);
        return Ok(());
    }
    tracing_subscriber::fmt().with_max_level(tracing::Level::WARN).with_writer(std::io::stderr).init();
    tauri::Builder::default()
        .invoke_handler(commands::handler())
        .setup(move |app| {
            app.manage(commands::Launch::new(app.path().app_local_data_dir()?, args.sandbox, args.role));
            // The CSP stops the page from fetching; this stops it from leaving.
            WebviewWindowBuilder::from_config(app, &app.config().app.windows[0])?
                .on_navigation(|url| url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost"))
                .build()?;
            Ok(())
        })
        .run(ui_dir::apply(tauri::generate_context!()))?;
    Ok(())
}
