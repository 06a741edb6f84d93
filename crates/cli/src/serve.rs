//! `bulkhead serve`: the gateway and the control plane, together or apart.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use bulkhead_gateway::{Gateway, Options};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::database::DatabaseArgs;
use crate::shutdown;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Gateway,
    Control,
}

#[derive(clap::Args)]
pub struct Args {
    /// Run one part, not both
    #[arg(long)]
    only: Option<Part>,
    /// Where tenants' applications connect
    #[arg(long, env = "BULKHEAD_GATEWAY_LISTEN", default_value = "127.0.0.1:8700", value_name = "ADDRESS")]
    gateway_listen: SocketAddr,
    /// Where consoles and `bulkhead apply` connect
    #[arg(long, env = "BULKHEAD_CONTROL_LISTEN", default_value = "127.0.0.1:8701", value_name = "ADDRESS")]
    control_listen: SocketAddr,
    /// Let tenants name a token issuer on this machine. For development only
    #[arg(long)]
    trust_loopback_issuers: bool,
    /// Shifts the gateway's clock, to test the ends of periods.
    #[cfg(debug_assertions)]
    #[arg(long, hide = true, default_value_t = 0, allow_negative_numbers = true)]
    clock_offset_seconds: i32,
    #[command(flatten)]
    database: DatabaseArgs,
}

pub async fn run(args: Args) -> Result<()> {
    let gateway_listener = args.listen(Part::Gateway, args.gateway_listen).await?;
    let control_listener = args.listen(Part::Control, args.control_listen).await?;
    let database = args.database.open().await?;
    let (stop, mut servers) = (shutdown::on_signal()?, JoinSet::new());
    if let Some(listener) = gateway_listener {
        let (gateway, stop) =
            (Gateway::start(database.store.clone(), args.gateway_options()).await?, stop.clone());
        println!("Gateway listening on http://{}", listener.local_addr()?);
        servers.spawn(async move { gateway.serve(listener, stop).await });
    }
    if let Some(listener) = control_listener {
        println!("Control plane listening on http://{}", listener.local_addr()?);
        servers.spawn(bulkhead_control::serve(database.store.clone(), listener, stop.clone()));
    }
    // When one part ends, for whatever reason, the other drains too.
    let mut outcome = Ok(());
    while let Some(ended) = servers.join_next().await {
        stop.cancel();
        outcome = outcome.and(ended?);
    }
    Ok(outcome?)
}

impl Args {
    async fn listen(&self, part: Part, address: SocketAddr) -> Result<Option<TcpListener>> {
        if self.only.is_some_and(|only| only != part) {
            return Ok(None);
        }
        TcpListener::bind(address).await.map(Some).with_context(|| format!("cannot listen on {address}"))
    }

    fn gateway_options(&self) -> Options {
        let options = Options { trust_loopback_issuers: self.trust_loopback_issuers, ..Options::default() };
        #[cfg(debug_assertions)]
        let options =
            Options { clock_offset: chrono::TimeDelta::seconds(self.clock_offset_seconds.into()), ..options };
        options
    }
}
