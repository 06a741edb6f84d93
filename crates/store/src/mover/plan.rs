//! What a move would do, and whether it may be asked for.

use bulkhead_api::can;
use bulkhead_api::migrations::{MigrationPlan, PlanCheck};
use bulkhead_domain::catalog::Tier;
use uuid::Uuid;

use crate::homes::register::Location;
use crate::homes::{Access, inventory, servers};
use crate::staff::TenantAccess;
use crate::{Error, Result, Store};

pub(super) const DEFAULT_BYTES_PER_SECOND: u32 = 64 << 20;

pub(super) struct Plan {
    pub shown: MigrationPlan,
    pub source_id: Uuid,
    pub server_id: Option<Uuid>,
}

/// What a tier keeps apart from other tenants, and what it shares with them.
fn boundary(tier: Tier) -> (&'static str, &'static str) {
    match tier {
        Tier::Pool => (
            "Rows, by row-level security, and the data key",
            "Tables, indexes, database, login role and server",
        ),
        Tier::Shard => ("Schema, tables, indexes and the data key", "Database, login role and server"),
        Tier::Bridge => (
            "Database, login role and the data key",
            "The server, with its memory, disk, log and administrator",
        ),
        Tier::Silo => (
            "The whole database server, and the data key",
            "Gateways, providers and the control database, as on every tier",
        ),
    }
}

fn check(name: &str, outcome: Result<String, String>) -> PlanCheck {
    PlanCheck { name: name.into(), passed: outcome.is_ok(), detail: outcome.unwrap_or_else(|why| why) }
}

pub(super) fn already_moving(slug: &str) -> String {
    format!("{slug} already has a move that is not finished.")
}

impl Store {
    pub async fn plan_migration(
        &self,
        tenant: &TenantAccess<can::ViewTenants>,
        to: Tier,
        server: Option<&str>,
    ) -> Result<MigrationPlan> {
        Ok(self.plan(tenant.id(), tenant.slug(), to, server).await?.shown)
    }

    pub(super) async fn plan(
        &self,
        tenant: Uuid,
        slug: &str,
        to: Tier,
        server: Option<&str>,
    ) -> Result<Plan> {
        let mut home = self.enter_home(tenant, Access::Read).await?;
        let (stores, fault) = (inventory::sizes(&mut home).await?, inventory::find_fault(&mut home).await?);
        home.commit().await?;

        let mut control = self.control.acquire().await?;
        let (source_id, routing_version, moving): (Uuid, i64, bool) = sqlx::query_as(
            "SELECT home_id, version, EXISTS (SELECT FROM migrations WHERE tenant_id = $1 AND finished_at IS NULL) FROM routes WHERE tenant_id = $1",
        )
        .bind(tenant)
        .fetch_one(&mut *control)
        .await?;
        let source = Location::find(&mut *control, source_id).await?;
        let chosen = match servers::choose(&mut control, tenant, to, server).await {
            Ok((id, _)) if (id, to) == (source.server_id, source.tier) => {
                Err(format!("{slug} is already in the {to} tier on that server."))
            }
            Ok(server) => Ok(server),
            Err(Error::Conflict(why)) => Err(why),
            Err(error) => return Err(error),
        };
        let checks = vec![
            check(
                "No other move",
                if moving {
                    Err(already_moving(slug))
                } else {
                    Ok("Nothing else is moving this tenant.".into())
                },
            ),
            check(
                "Destination",
                chosen.clone().map(|(_, name)| {
                    format!("The server {name} suits the {to} tier and the tenant's region.")
                }),
            ),
            check(
                "Inventory",
                fault.map_or(
                    Ok("Every table in the home is listed and under row-level security.".into()),
                    Err,
                ),
            ),
        ];
        let (server_id, server) = chosen.ok().unzip();
        let (isolates, shares) = boundary(to);
        let shown = MigrationPlan {
            tenant: slug.into(),
            routing_version,
            to,
            server,
            needs_approval: to < source.tier,
            source: source.home.0,
            estimated_seconds: stores
                .iter()
                .map(|store| store.bytes)
                .sum::<u64>()
                .div_ceil(DEFAULT_BYTES_PER_SECOND.into())
                .max(1),
            stores,
            checks,
            isolates: isolates.into(),
            shares: shares.into(),
        };
        Ok(Plan { shown, source_id, server_id })
    }
}
