//! `bulkhead sandbox`: everything on loopback, with demo data.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use bulkhead_sandbox::{Manifest, Sandbox};

use crate::shutdown;

#[derive(clap::Args)]
pub struct Args {
    /// Where its data lives. A folder used before is reopened
    #[arg(long)]
    dir: PathBuf,
    /// No demo tenants, providers or traffic
    #[arg(long)]
    empty: bool,
    /// Stop when standard input closes
    #[arg(long)]
    exit_with_stdin: bool,
}

pub async fn run(args: Args) -> Result<()> {
    let (began, stop) = (Instant::now(), shutdown::on_signal()?);
    if args.exit_with_stdin {
        shutdown::on_stdin_closed(stop.clone());
    }
    // Whoever started the sandbox may have stopped reading, which is no reason to fail.
    let progress =
        |step: &str| drop(writeln!(io::stderr(), "[{:4.1} s] {step}", began.elapsed().as_secs_f32()));
    let Some(opened) = stop.run_until_cancelled(Sandbox::open(&args.dir, args.empty, &progress)).await else {
        return Ok(());
    };
    let sandbox = opened?;
    progress("Ready");
    let _ = io::stdout().write_all(welcome(&sandbox.manifest, &args).as_bytes());
    sandbox.run(stop).await
}

fn welcome(manifest: &Manifest, args: &Args) -> String {
    let Manifest { gateway_url, control_url, .. } = manifest;
    let mut text = format!(
        "\nThe sandbox is running, with simulated providers. Ctrl+C stops it.\n\n  Gateway        {gateway_url}\n  \
         Control plane  {control_url}\n  Staff tokens   {}\n",
        args.dir.join("sandbox.json").display()
    );
    if let (Some(key), Some(model)) = (&manifest.demo_key, &manifest.demo_model) {
        text += &format!(
            "\nCall it as one of the invented tenants:\n\n  curl {gateway_url}/chat/completions -H 'Authorization: Bearer {key}' \
             -H 'Content-Type: application/json' -d '{{\"model\":\"{model}\",\"messages\":[{{\"role\":\"user\",\"content\":\"Hello\"}}]}}'\n"
        );
    }
    text
}
