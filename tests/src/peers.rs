//! Outside programs that tests run Bulkhead against.

use std::process::Command;

use crate::{Client, Ran, repository};

/// Has `scripts/peers.sh` install `peer` if need be, and returns the paths that it prints.
pub async fn peer(peer: &str) -> Vec<String> {
    let mut script = Command::new(repository().join("scripts/peers.sh"));
    script.arg(peer);
    Ran::of(script, "").await.ok().lines().map(str::to_owned).collect()
}

/// Runs Python in `tests/sdk`, with the official SDKs and these tenants' keys, and returns what it prints.
pub async fn python(arguments: &[&str], tenants: &[(&str, Client)]) -> String {
    let mut python = Command::new(&peer("sdks").await[0]);
    // The developer's own keys and proxies stay out of it.
    python.env_clear().current_dir(repository().join("tests/sdk")).arg("-B").args(arguments);
    for (tenant, client) in tenants {
        python.env("GATEWAY", &client.url).env(format!("KEY_{}", tenant.to_uppercase()), &client.token);
    }
    Ran::of(python, "").await.ok()
}
