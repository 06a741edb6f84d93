//! The `bulkhead` command.

mod accounts;
mod apply;
mod database;
mod sandbox;
mod serve;
mod shutdown;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;
use bulkhead_sandbox::installation::InUse;
use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Lets a caller tell "already running" from a failure.
const EXIT_IN_USE: u8 = 3;

/// The gateway and control plane of a multi-tenant LLM service.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run everything on free loopback ports, with simulated providers and invented tenants
    Sandbox(sandbox::Args),
    /// Run the gateway and the control plane
    Serve(serve::Args),
    /// Set up your own PostgreSQL for Bulkhead, and print the URL to serve with
    Init(database::InitArgs),
    /// Apply a TOML configuration through the control plane
    Apply(apply::Args),
    /// Manage staff accounts directly in the database
    Account {
        #[command(flatten)]
        database: database::DatabaseArgs,
        #[command(subcommand)]
        command: accounts::Command,
    },
    /// Print the control API's OpenAPI document
    Openapi,
}

#[tokio::main]
async fn main() -> ExitCode {
    let command = Cli::parse().command;
    start_logging(if matches!(command, Command::Serve(_)) { "info,sqlx=error" } else { "warn,sqlx=error" });
    // Every waiting call is an open socket, and the usual soft limit of 1,024 is less than one tenant's queue.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%error, "cannot raise the limit on open files");
    }
    match run(command).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("bulkhead: {error:#}");
            if error.is::<InUse>() { ExitCode::from(EXIT_IN_USE) } else { ExitCode::FAILURE }
        }
    }
}

async fn run(command: Command) -> Result<()> {
    match command {
        Command::Sandbox(args) => sandbox::run(args).await,
        Command::Serve(args) => serve::run(args).await,
        Command::Init(args) => database::init(args).await,
        Command::Apply(args) => apply::run(args).await,
        Command::Account { database, command } => accounts::run(command, &database.open().await?.store).await,
        Command::Openapi => Ok(writeln!(io::stdout(), "{}", bulkhead_control::openapi().to_pretty_json()?)?),
    }
}

fn start_logging(default: &str) {
    let filter = EnvFilter::try_from_env("BULKHEAD_LOG").unwrap_or_else(|_| EnvFilter::new(default));
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .log_internal_errors(false)
        .init();
}
