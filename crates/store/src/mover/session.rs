//! The mover's connection to one home. It uses the home's serving role, so it can touch only the moving tenant's rows.

use sqlx::{AssertSqlSafe, Connection, PgConnection, Postgres, Transaction};
use uuid::Uuid;

use crate::homes::inventory::{self, INVENTORY};
use crate::homes::provision;
use crate::homes::register::Location;
use crate::{Error, Result, Store};

const DELETE_ROWS: usize = 500;

/// What a home's state row can say of a tenant.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Presence {
    /// Being copied here; not served.
    Arriving,
    Active,
    /// Served, and the key of each row written is recorded.
    Moving,
    /// Reads are served; writes wait.
    Frozen,
    Retired,
}

pub(super) struct Session {
    pub connection: PgConnection,
    tenant: Uuid,
    turn: i64,
}

pub(super) fn superseded() -> Error {
    Error::Unavailable("Another control plane has taken over the move.".into())
}

impl Session {
    pub(super) async fn open(store: &Store, home: &Location, tenant: Uuid, turn: i64) -> Result<Self> {
        let mut connection = provision::open(&home.options(&store.homes.logins)?).await?;
        // The tenant's requests queue behind a lock that the mover waits for. A new table has no statistics to plan by.
        let settings = format!(
            "SET search_path = {}, pg_temp; SET bulkhead.tenant = '{tenant}'; SET lock_timeout = '2s';
             SET default_transaction_isolation = 'read committed'; SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off",
            home.schema
        );
        provision::run(&mut connection, settings).await?;
        Ok(Self { connection, tenant, turn })
    }

    /// Returns once no transaction that began under the former state is open.
    pub(super) async fn set(&mut self, state: Presence) -> Result<()> {
        let change = sqlx::query_scalar("SELECT set_tenant_state($1, $2, $3)")
            .bind(self.tenant)
            .bind(<&str>::from(state));
        if change.bind(self.turn).fetch_one(&mut self.connection).await? { Ok(()) } else { Err(superseded()) }
    }

    pub(super) async fn snapshot(&mut self) -> Result<Transaction<'_, Postgres>> {
        Ok(self.connection.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ").await?)
    }

    /// A transaction that only the mover in charge can begin, and that its successor waits for.
    pub(super) async fn write(&mut self) -> Result<Transaction<'_, Postgres>> {
        let mut transaction = self.connection.begin().await?;
        let state = sqlx::query("SELECT FROM tenant_states WHERE turn = $1 FOR SHARE").bind(self.turn);
        state.fetch_optional(&mut *transaction).await?.ok_or_else(superseded)?;
        Ok(transaction)
    }

    /// PostgreSQL refuses COPY into a table under row-level security, so rows pass through temporary ones.
    pub(super) async fn prepare_to_receive(&mut self) -> Result<()> {
        let tables = INVENTORY.iter().map(|store| {
            format!(
                "CREATE TEMPORARY TABLE incoming_{0} (LIKE {0} INCLUDING STORAGE) ON COMMIT DELETE ROWS;",
                store.table
            )
        });
        provision::run(&mut self.connection, tables.collect()).await
    }

    pub(super) async fn check_boundary(&mut self) -> Result<()> {
        provision::check_serving_role(&mut self.connection).await?;
        inventory::find_fault(&mut self.connection).await?.map_or(Ok(()), |fault| Err(Error::Conflict(fault)))
    }

    /// Deletes the tenant's rows from `table`, in transactions short enough not to trouble its neighbours.
    pub(super) async fn empty(&mut self, table: &str) -> Result<()> {
        loop {
            let mut transaction = self.write().await?;
            let page = format!(
                "DELETE FROM {table} WHERE ctid = ANY(ARRAY(SELECT ctid FROM {table} LIMIT {DELETE_ROWS}))"
            );
            let deleted = sqlx::query(AssertSqlSafe(page)).execute(&mut *transaction).await?.rows_affected();
            transaction.commit().await?;
            if deleted == 0 {
                return Ok(());
            }
        }
    }
}
