//! `bulkhead apply`: sends a configuration file to the control plane.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use bulkhead_api::Client;
use bulkhead_api::config::{Applied, Config};

/// Thousands of new tenants take a while.
const TIMEOUT: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct Args {
    /// A TOML file of plans, providers, models and tenants
    file: PathBuf,
    /// Show the changes and make none
    #[arg(long)]
    dry_run: bool,
    /// Why, for the audit trail
    #[arg(long)]
    reason: Option<String>,
    /// The control plane's address
    #[arg(long, env = "BULKHEAD_URL")]
    url: String,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    // Not a flag, since other users can see a command line.
    let Ok(token) = std::env::var("BULKHEAD_TOKEN") else {
        bail!("set BULKHEAD_TOKEN to an operator's token")
    };
    let file = args.file.display();
    let text = std::fs::read_to_string(&args.file).with_context(|| format!("cannot read {file}"))?;
    let config = Config::from_toml(&text, |name| std::env::var(name).ok())
        .with_context(|| format!("cannot use {file}"))?;
    let query = url::form_urlencoded::Serializer::new(String::new())
        .append_pair("dry_run", &args.dry_run.to_string())
        .extend_pairs(args.reason.map(|reason| ("reason", reason)))
        .finish();
    let client = Client::new(&args.url)?.with_token(token.trim()).with_timeout(TIMEOUT);
    let applied: Applied = client
        .post(&format!("/api/config?{query}"), &config)
        .await
        .with_context(|| format!("cannot apply {file}"))?;

    for change in &applied.changes {
        println!("{change}{}", if change.needs_approval { " (needs approval)" } else { "" });
    }
    match (applied.changes.len(), applied.approval) {
        (0, _) => println!("No changes."),
        (_, Some(approval)) => {
            println!("Nothing is applied until security approves request {}.", approval.id)
        }
        (_, None) if args.dry_run => println!("This was a dry run: nothing was applied."),
        (1, None) => println!("Applied 1 change."),
        (count, None) => println!("Applied {count} changes."),
    }
    Ok(())
}
