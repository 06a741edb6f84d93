//! The database servers that homes can be placed on.

use bulkhead_domain::catalog::Tier;
use sqlx::PgConnection;
use uuid::Uuid;

use super::address::ServerUrl;
use super::provision;
use crate::vault::Vault;
use crate::{Error, Result, Store};

/// The server that holds the control database.
pub(crate) const PRIMARY: &str = "primary";

pub(crate) fn seal_url(vault: &Vault, name: &str, url: &ServerUrl) -> Vec<u8> {
    vault.seal(&format!("URL of server {name}"), url.expose().as_bytes())
}

pub(crate) fn open_url(vault: &Vault, name: &str, sealed: &[u8]) -> Result<ServerUrl> {
    ServerUrl::parse(&String::from_utf8_lossy(&vault.open(&format!("URL of server {name}"), sealed)?))
}

pub(crate) async fn admin_url(store: &Store, server: Uuid) -> Result<ServerUrl> {
    let row = sqlx::query_as("SELECT name, admin_url FROM servers WHERE id = $1").bind(server);
    let (name, sealed): (String, Vec<u8>) = row.fetch_one(&store.control).await?;
    open_url(&store.vault, &name, &sealed)
}

/// Registers a server, or updates its address, on the word of whoever holds the master key.
pub(crate) async fn install(
    control: &mut PgConnection,
    vault: &Vault,
    name: &str,
    url: &ServerUrl,
    dedicated: bool,
) -> Result<Uuid> {
    let server = sqlx::query_scalar(
        "INSERT INTO servers (id, name, url, address, admin_url, dedicated, state) VALUES ($1, $2, $3, $4, $5, $6, 'ready')
         ON CONFLICT (name) DO UPDATE SET url = $3, address = $4, admin_url = $5 RETURNING id",
    )
    .bind(Uuid::now_v7())
    .bind(name)
    .bind(url.without_credentials().expose().to_owned())
    .bind(url.address()?)
    .bind(seal_url(vault, name, url))
    .bind(dedicated);
    Ok(server.fetch_one(control).await?)
}

/// The id and name of the server for a tenant's next home: the one `named`, else its present one, else the least used.
pub(crate) async fn choose(
    control: &mut PgConnection,
    tenant: Uuid,
    tier: Tier,
    named: Option<&str>,
) -> Result<(Uuid, String)> {
    let chosen = sqlx::query_as(
        "SELECT s.id, s.name FROM servers s, tenants t
         WHERE t.id = $1 AND s.state = 'ready' AND s.dedicated = $2 AND s.name = coalesce($3, s.name)
           AND coalesce(s.region = t.region, true)
           AND NOT (s.dedicated AND EXISTS (SELECT FROM homes WHERE server_id = s.id))
         ORDER BY EXISTS (SELECT FROM routes JOIN homes ON homes.id = home_id WHERE tenant_id = t.id AND server_id = s.id) DESC,
                  s.region = t.region IS TRUE DESC, (SELECT count(*) FROM homes WHERE server_id = s.id), s.id
         LIMIT 1",
    )
    .bind(tenant)
    .bind(tier == Tier::Silo)
    .bind(named);
    chosen.fetch_optional(control).await?.ok_or_else(|| {
        let kind = if tier == Tier::Silo { "spare dedicated" } else { "shared" };
        Error::Conflict(match named {
            Some(name) => format!("{name} is not an approved, {kind} database server open to the tenant's region."),
            None => format!("The {tier} tier needs a {kind} database server open to the tenant's region. Register one first."),
        })
    })
}

impl Store {
    /// Makes a server available for one silo tenant without an approval, for the sandbox's own second server.
    pub async fn install_spare_server(&self, name: &str, admin_url: &str) -> Result<()> {
        let url = ServerUrl::parse(admin_url)?;
        provision::check_administrator(&mut provision::open(&url.options()?).await?).await?;
        install(&mut *self.control.acquire().await?, &self.vault, name, &url, true).await?;
        Ok(())
    }
}
