//! The life of a gateway in the database: joining, heartbeats, and reclaiming what a departed one held.

use bulkhead_domain::Money;
use bulkhead_domain::account::AccountKey;
use bulkhead_domain::usage::Lane;
use serde::Serialize;
use sqlx::types::Json;
use uuid::Uuid;

use super::ledger::{Event, append_folded};
use crate::{Result, Store};

/// Longer than a gateway admits without an answer, so that it has stopped before its leases can go to another.
const LEASE_SECONDS: f64 = 8.0;

/// The calls open at one gateway for one tenant, provider and lane.
#[derive(Serialize)]
pub struct Load {
    pub tenant_id: Uuid,
    pub provider: String,
    pub lane: Lane,
    pub running: u32,
    pub held: Money,
    pub depth: u32,
    pub oldest_ms: u32,
}

#[derive(Default)]
pub struct Heartbeat {
    pub load: Vec<Load>,
    /// Long calls to put in the journal.
    pub opened: Vec<Event>,
    /// Journalled calls that are now in the ledger.
    pub closed: Vec<Uuid>,
}

impl Store {
    pub async fn join_gateway(&self) -> Result<Uuid> {
        let join = "WITH joined AS (INSERT INTO gateways (id, expires_at) VALUES ($1, now() + $2 * interval '1 s') RETURNING id)
                    INSERT INTO ledger_cursors (writer) SELECT id FROM joined RETURNING writer";
        Ok(sqlx::query_scalar(join).bind(Uuid::now_v7()).bind(LEASE_SECONDS).fetch_one(&self.control).await?)
    }

    /// Renews the gateway's leases, and returns those that another gateway is short of. `None` once it has been reclaimed.
    pub async fn heartbeat(&self, gateway: Uuid, beat: &Heartbeat) -> Result<Option<Vec<AccountKey>>> {
        let recalled: Option<Json<_>> = sqlx::query_scalar(
            "WITH alive AS (UPDATE gateways SET expires_at = now() + $2 * interval '1 s', load = $3 WHERE id = $1 RETURNING id),
                  opened AS (INSERT INTO open_calls SELECT id, (event ->> 'id')::uuid, event FROM alive, jsonb_array_elements($4) event
                             ON CONFLICT DO NOTHING),
                  closed AS (DELETE FROM open_calls WHERE gateway_id IN (SELECT id FROM alive) AND id = ANY($5))
             SELECT to_jsonb(ARRAY(
                 SELECT DISTINCT jsonb_build_object('scope_id', scope_id, 'kind', kind, 'period', period)
                 FROM leases theirs JOIN leases ours USING (scope_id, kind, period)
                 WHERE theirs.wanted > 0 AND theirs.gateway_id <> $1 AND ours.gateway_id = $1 AND ours.amount > 0))
             FROM alive",
        )
        .bind(gateway)
        .bind(LEASE_SECONDS)
        .bind(Json(&beat.load))
        .bind(Json(&beat.opened))
        .bind(&beat.closed)
        .fetch_optional(&self.control)
        .await?;
        Ok(recalled.map(|Json(keys)| keys))
    }

    /// Reclaims every expired gateway, and `leaving` whether expired or not.
    pub async fn reclaim_gateways(&self, leaving: Option<Uuid>) -> Result<()> {
        let departed = "SELECT id FROM gateways WHERE expires_at < now() OR id = $1";
        for gateway in sqlx::query_scalar(departed).bind(leaving).fetch_all(&self.control).await? {
            self.reclaim(gateway, leaving == Some(gateway)).await?;
        }
        Ok(())
    }

    /// Folding and dropping the leases commit together, so the ledger takes over exactly what was really spent.
    async fn reclaim(&self, gateway: Uuid, is_leaving: bool) -> Result<()> {
        let mut transaction = self.control.begin().await?;
        sqlx::query("SET LOCAL idle_in_transaction_session_timeout = '3s'")
            .execute(&mut *transaction)
            .await?;
        let lock =
            sqlx::query("SELECT FROM gateways WHERE id = $1 AND (expires_at < now() OR $2) FOR UPDATE");
        if lock.bind(gateway).bind(is_leaving).fetch_optional(&mut *transaction).await?.is_none() {
            return Ok(());
        }
        sqlx::query("SELECT fold_gateway($1)").bind(gateway).execute(&mut *transaction).await?;
        let journal = sqlx::query_scalar("SELECT event FROM open_calls WHERE gateway_id = $1").bind(gateway);
        let lost: Vec<Json<Event>> = journal.fetch_all(&mut *transaction).await?;
        append_folded(&mut transaction, &lost.iter().map(|event| &event.0).collect::<Vec<_>>()).await?;
        sqlx::query(
            "WITH rates AS (UPDATE leases SET amount = spent + held, spent = spent + held, held = 0, wanted = 0,
                                              expires_at = now() + interval '1 minute'
                            WHERE gateway_id = $1 AND kind IN ('rpm', 'tpm')),
                  others AS (DELETE FROM leases WHERE gateway_id = $1 AND kind NOT IN ('rpm', 'tpm'))
             DELETE FROM gateways WHERE id = $1",
        )
        .bind(gateway)
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }
}
