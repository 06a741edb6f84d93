//! Every kind of thing that a tenant keeps in its home.
//!
//! A table gets its policy, its change trigger and its grant from this list, so one left out cannot be used at all.
//! The mover copies rows in any order: a store has no foreign key, and no unique index but its primary key.

use bulkhead_api::migrations::StoreSize;
use sqlx::{AssertSqlSafe, PgConnection};

use crate::Result;

pub struct TenantStore {
    pub table: &'static str,
    pub label: &'static str,
    /// The primary key after `tenant_id`. Not text, whose order differs between servers.
    pub key: &'static [&'static str],
    /// The column that makes up most of a row's size.
    pub(crate) bulk: &'static str,
}

pub const INVENTORY: &[TenantStore] = &[
    TenantStore { table: "files", label: "Files", key: &["id"], bulk: "name" },
    TenantStore {
        table: "file_parts",
        label: "File contents",
        key: &["file_id", "position"],
        bulk: "content",
    },
    TenantStore { table: "batches", label: "Batches", key: &["id"], bulk: "metadata" },
    TenantStore {
        table: "batch_lines",
        label: "Lines of open batches",
        key: &["batch_id", "line"],
        bulk: "content",
    },
];

/// The boundary's own tables: confined like the stores, but never moved.
pub const BOUNDARY_TABLES: &[&str] = &["tenant_states", "changes"];

pub(crate) fn confined_tables() -> impl Iterator<Item = &'static str> {
    INVENTORY.iter().map(|store| store.table).chain(BOUNDARY_TABLES.iter().copied())
}

/// The statements that confine every table to the transaction's tenant and open it to `role`.
pub(super) fn boundary(role: &str) -> String {
    let policies = confined_tables().map(|table| {
        format!(
            "ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
             CREATE POLICY own_rows ON {table} USING (tenant_id = nullif(current_setting('bulkhead.tenant', true), '')::uuid);
             GRANT SELECT, INSERT, UPDATE, DELETE ON {table} TO {role};"
        )
    });
    let triggers = INVENTORY.iter().map(|TenantStore { table, key, .. }| {
        let key = key.join(", ");
        format!(
            "CREATE TRIGGER record_change AFTER INSERT OR UPDATE OR DELETE ON {table} FOR EACH ROW
             WHEN (current_setting('bulkhead.moving', true) = 'true') EXECUTE FUNCTION record_change('{key}');"
        )
    });
    policies.chain(triggers).collect()
}

/// How much the transaction's tenant holds.
pub(crate) async fn sizes(home: &mut PgConnection) -> Result<Vec<StoreSize>> {
    let mut sizes = Vec::new();
    for TenantStore { table, label, bulk, .. } in INVENTORY {
        let query = format!("SELECT count(*), coalesce(sum(pg_column_size({bulk})), 0) FROM {table}");
        let (rows, bytes): (i64, i64) = sqlx::query_as(AssertSqlSafe(query)).fetch_one(&mut *home).await?;
        sizes.push(StoreSize {
            store: (*table).into(),
            label: (*label).into(),
            rows: rows as u64,
            bytes: bytes as u64,
        });
    }
    Ok(sizes)
}

/// Names the tables of the session's home that the inventory lacks, or whose row-level security is not as it was built.
pub(crate) async fn find_fault(home: &mut PgConnection) -> Result<Option<String>> {
    let tables = sqlx::query_scalar(
        "SELECT relname::text FROM pg_class c WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p')
         AND NOT (relname = ANY($1) AND relrowsecurity AND relforcerowsecurity
                  AND ARRAY(SELECT polname::text FROM pg_policy WHERE polrelid = c.oid) = '{own_rows}')",
    );
    let tables: Vec<String> = tables.bind(confined_tables().collect::<Vec<_>>()).fetch_all(home).await?;
    Ok((!tables.is_empty())
        .then(|| format!("Not in the inventory, or not under row-level security: {}.", tables.join(", "))))
}
