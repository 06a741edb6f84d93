//! Registering a database server. Nothing connects to it until security has approved.

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::can;
use bulkhead_api::migrations::{DatabaseServer, NewDatabaseServer};
use serde_json::json;
use sqlx::{Connection, PgExecutor};
use uuid::Uuid;

use crate::homes::address::ServerUrl;
use crate::homes::{provision, servers};
use crate::rows::select;
use crate::staff::{Grant, Proposal, approvals};
use crate::{Error, Result, Store, audit, check};

const URL_MAX: usize = 1000;

async fn list(control: impl PgExecutor<'_>, only: Option<Uuid>) -> Result<Vec<DatabaseServer>> {
    select(
        "SELECT id, name, address, dedicated, region, state, error, approval_id,
                (SELECT count(*) FROM routes JOIN homes ON homes.id = home_id WHERE server_id = s.id) AS tenants,
                dedicated AND state = 'ready' AND NOT EXISTS (SELECT FROM homes WHERE server_id = s.id) AS spare
         FROM servers s WHERE id = coalesce($1, id) ORDER BY id",
    )
    .bind(only)
    .all(control)
    .await
}

impl Store {
    pub async fn database_servers(&self, _: &Grant<can::ViewTenants>) -> Result<Vec<DatabaseServer>> {
        list(&self.control, None).await
    }

    pub async fn register_server(
        &self,
        grant: &Grant<can::Migrate>,
        server: &NewDatabaseServer,
    ) -> Result<DatabaseServer> {
        let NewDatabaseServer { name, admin_url, dedicated, region, reason } = server;
        let (name, reason) = (check::name("name", name)?, check::text("reason", reason, check::REASON_MAX)?);
        let region = region.as_deref().map(|region| check::name("region", region)).transpose()?;
        let url = ServerUrl::parse(check::text("admin_url", &admin_url.0, URL_MAX)?)?;
        let (id, address) = (Uuid::now_v7(), url.address()?);

        let mut transaction = self.control.begin().await?;
        let earlier =
            sqlx::query("DELETE FROM servers WHERE state = 'failed' AND (name = $1 OR address = $2)");
        earlier.bind(name).bind(&address).execute(&mut *transaction).await?;
        sqlx::query(
            "INSERT INTO servers (id, name, url, address, admin_url, dedicated, region, state, approval_id)
             VALUES ($1, $2, $3, $4, $5, $6, $7, 'awaiting_approval', $1) ON CONFLICT DO NOTHING",
        )
        .bind(id)
        .bind(name)
        .bind(url.without_credentials().expose().to_owned())
        .bind(&address)
        .bind(servers::seal_url(&self.vault, name, &url))
        .bind(dedicated)
        .bind(region)
        .execute(&mut *transaction)
        .await?;
        let taken = || Error::Conflict("A server with that name or address is already registered.".into());
        let registered = list(&mut *transaction, Some(id)).await?.pop().ok_or_else(taken)?;

        let details = vec![
            format!("Address: {address}"),
            format!("Region: {}", region.unwrap_or("any")),
            format!(
                "It can hold {}.",
                if *dedicated { "one silo tenant" } else { "pool, shard and bridge tenants" }
            ),
        ];
        let summary = format!("add the database server {name}");
        let approval = approvals::Request {
            id,
            details,
            ..approvals::Request::new(Proposal::Server, summary, Some(reason))
        };
        approval.submit(self, &mut transaction, grant.actor()).await?;
        transaction.commit().await?;
        Ok(registered)
    }

    /// Checks each server that security has approved, and forgets those it has not.
    pub async fn review_servers(&self) -> Result<()> {
        let decided: Vec<(Uuid, String, bool)> = sqlx::query_as(
            "SELECT id, name, a.state = 'approved' FROM servers s JOIN approval_states a USING (id)
             WHERE s.state = 'awaiting_approval' AND a.state <> 'pending'",
        )
        .fetch_all(&self.control)
        .await?;
        for (id, name, approved) in decided {
            if !approved {
                sqlx::query("DELETE FROM servers WHERE id = $1").bind(id).execute(&self.control).await?;
                continue;
            }
            let fault =
                self.inspect(&servers::admin_url(self, id).await?).await.err().map(|error| error.to_string());
            let (state, summary) = match fault {
                None => ("ready", format!("checked the database server {name} and put it into service")),
                Some(_) => ("failed", format!("found the database server {name} unfit for use")),
            };
            let mut transaction = self.control.begin().await?;
            let update = sqlx::query(
                "UPDATE servers SET state = $2, error = $3 WHERE id = $1 AND state = 'awaiting_approval'",
            );
            if update.bind(id).bind(state).bind(&fault).execute(&mut *transaction).await?.rows_affected() == 1
            {
                audit::Entry::new(AuditTopic::Migration, "check_server", summary)
                    .object(id)
                    .reason(fault.as_deref())
                    .change(json!({ "state": "awaiting_approval" }), json!({ "state": state }))
                    .record(&mut transaction, &audit::Actor::system())
                    .await?;
            }
            transaction.commit().await?;
        }
        Ok(())
    }

    async fn inspect(&self, url: &ServerUrl) -> Result<()> {
        let mut admin = provision::open(&url.options()?).await?;
        provision::check_administrator(&mut admin).await?;
        // Otherwise a second address for a server in use would pass for a silo.
        let ours = sqlx::query_scalar("SELECT EXISTS (SELECT FROM pg_roles WHERE starts_with(rolname, $1))");
        if ours.bind(self.homes.logins.name("")).fetch_one(&mut admin).await? {
            return Err(Error::Conflict(
                "This installation already uses that server, at another address.".into(),
            ));
        }
        Ok(admin.close().await?)
    }
}
