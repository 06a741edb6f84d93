//! Moving and comparing rows. One operation serves both copy and catch-up: make the destination's rows with
//! these keys the same as the source's. It can be repeated, and it carries deletions too.

use std::time::{Duration, Instant};

use aws_lc_rs::digest;
use bulkhead_api::migrations::{StoreDigest, StoreVerification};
use futures_util::TryStreamExt;
use sqlx::{AssertSqlSafe, PgConnection};

use super::progress::Progress;
use super::session::Session;
use crate::homes::inventory::{INVENTORY, TenantStore};
use crate::homes::provision::run;
use crate::{Error, Result};

const SEND_BYTES: usize = 256 << 10;
/// What one transaction of the copy takes. Under a low speed limit pages are smaller, so that the load is even.
const PAGE_ROWS: usize = 4000;
const PAGE_BYTES: i64 = 8 << 20;
const PAGES_PER_SECOND_MIN: i64 = 4;
const PAGE_CHANGES: i64 = 256;

/// Counts and hashes the output of a binary COPY, which is a message for each row and one to end.
struct Tally {
    hash: digest::Context,
    messages: u64,
    bytes: u64,
}

impl Tally {
    fn new() -> Self {
        Self { hash: digest::Context::new(&digest::SHA256), messages: 0, bytes: 0 }
    }

    fn add(&mut self, message: &[u8]) {
        self.hash.update(message);
        self.messages += 1;
        self.bytes += message.len() as u64;
    }

    fn digest(self) -> StoreDigest {
        StoreDigest { rows: self.messages.saturating_sub(1), sha256: hex::encode(self.hash.finish()) }
    }
}

/// Selects `columns` of the rows whose keys are in `bulkhead.keys`; COPY takes no parameters. LIMIT forces a lookup per key.
fn listed_rows(store: &TenantStore, columns: &str) -> String {
    let table = store.table;
    let same_key =
        store.key.iter().map(|column| format!("{column} = k.{column}")).collect::<Vec<_>>().join(" AND ");
    format!(
        "SELECT r.* FROM jsonb_populate_recordset(NULL::{table}, current_setting('bulkhead.keys')::jsonb) k,
         LATERAL (SELECT {columns} FROM {table} WHERE {same_key} LIMIT 1) r"
    )
}

fn export(store: &TenantStore, rows: &str) -> String {
    format!("COPY ({rows} ORDER BY {}) TO STDOUT (FORMAT binary)", store.key.join(", "))
}

/// `keys` is a JSON array. The destination must be in a transaction.
async fn mirror(
    source: &mut PgConnection,
    destination: &mut PgConnection,
    store: &TenantStore,
    keys: &str,
) -> Result<Tally> {
    for side in [&mut *source, &mut *destination] {
        sqlx::query("SELECT set_config('bulkhead.keys', $1, false)").bind(keys).execute(side).await?;
    }
    let table = store.table;
    let mut tally = Tally::new();
    let mut rows = source.copy_out_raw(&export(store, &listed_rows(store, "*"))).await?;
    let mut sink =
        destination.copy_in_raw(&format!("COPY incoming_{table} FROM STDIN (FORMAT binary)")).await?;
    let mut pending = Vec::new();
    while let Some(row) = rows.try_next().await? {
        tally.add(&row);
        pending.extend_from_slice(&row);
        if pending.len() >= SEND_BYTES {
            sink.send(std::mem::take(&mut pending)).await?;
        }
    }
    sink.send(pending).await?;
    sink.finish().await?;
    let stale = listed_rows(store, "ctid AS place");
    let replace = format!(
        "DELETE FROM {table} WHERE ctid = ANY(ARRAY({stale})); INSERT INTO {table} SELECT * FROM incoming_{table}"
    );
    run(destination, replace).await?;
    Ok(tally)
}

async fn digest_of(
    home: &mut PgConnection,
    statement: &str,
    progress: Option<&Progress>,
) -> Result<StoreDigest> {
    let mut tally = Tally::new();
    let mut rows = home.copy_out_raw(statement).await?;
    while let Some(row) = rows.try_next().await? {
        if let Some(progress) = progress {
            progress.advance(tally.messages.min(1), row.len() as u64);
        }
        tally.add(&row);
    }
    Ok(tally.digest())
}

pub(super) fn mismatch(label: &str) -> Error {
    Error::Conflict(format!("Verification failed: the copy of \"{label}\" differs from the original."))
}

/// Groups keys so that each group's rows just reach `page_bytes`.
fn pages(rows: &[(String, i32)], page_bytes: i64) -> Vec<Vec<&str>> {
    let (mut pages, mut room) = (Vec::<Vec<&str>>::new(), 0);
    for (key, bytes) in rows {
        match pages.last_mut() {
            Some(page) if room > 0 => page.push(key),
            _ => {
                pages.push(vec![key]);
                room = page_bytes;
            }
        }
        room -= i64::from(*bytes);
    }
    pages
}

/// Copies the rows that exist as each store's turn comes. Any written since the move began are in the queue of changes too.
pub(super) async fn copy(
    source: &mut Session,
    destination: &mut Session,
    bytes_per_second: i64,
    progress: &Progress,
) -> Result<()> {
    let source = &mut source.connection;
    for store in INVENTORY {
        let (table, key, bulk) = (store.table, store.key.join(", "), store.bulk);
        // WITH HOLD keeps the keys on the server without keeping a snapshot open.
        let keys = format!(
            "SELECT (SELECT to_jsonb(k)::text FROM (SELECT {key}) k), pg_column_size({bulk}) FROM {table} ORDER BY {key}"
        );
        run(source, format!("DECLARE keys NO SCROLL CURSOR WITH HOLD FOR {keys}")).await?;
        loop {
            let fetch =
                sqlx::query_as(AssertSqlSafe(format!("FETCH {PAGE_ROWS} FROM keys"))).persistent(false);
            let rows: Vec<(String, i32)> = fetch.fetch_all(&mut *source).await?;
            if rows.is_empty() {
                break;
            }
            for keys in pages(&rows, PAGE_BYTES.min(bytes_per_second / PAGES_PER_SECOND_MIN)) {
                let started = Instant::now();
                let mut transaction = destination.write().await?;
                let bytes =
                    mirror(source, &mut transaction, store, &format!("[{}]", keys.join(","))).await?.bytes;
                transaction.commit().await?;
                progress.advance(keys.len() as u64, bytes);
                let allowed = Duration::from_secs_f64(bytes as f64 / bytes_per_second as f64);
                tokio::time::sleep(allowed.saturating_sub(started.elapsed())).await;
            }
        }
        run(source, "CLOSE keys".into()).await?;
    }
    Ok(())
}

/// Brings the destination up to `snapshot`, reading back what it writes. Returns how many changes that took.
///
/// Exactly the entries read are deleted: one with a lower id may still commit later.
async fn replay(
    snapshot: &mut PgConnection,
    destination: &mut Session,
    progress: Option<&Progress>,
) -> Result<u64> {
    let mut replayed = 0;
    for store in INVENTORY {
        loop {
            let (changes, keys): (i64, Option<String>) = sqlx::query_as(
                "WITH page AS (DELETE FROM changes WHERE id = ANY(ARRAY(SELECT id FROM changes WHERE store = $1 ORDER BY id LIMIT $2)) RETURNING key)
                 SELECT count(*), jsonb_agg(DISTINCT key)::text FROM page",
            )
            .bind(store.table)
            .bind(PAGE_CHANGES)
            .fetch_one(&mut *snapshot)
            .await?;
            let Some(keys) = keys else { break };
            let mut transaction = destination.write().await?;
            let sent = mirror(snapshot, &mut transaction, store, &keys).await?;
            if let Some(progress) = progress {
                progress.advance(changes as u64, sent.bytes);
            }
            if digest_of(&mut transaction, &export(store, &listed_rows(store, "*")), None).await?
                != sent.digest()
            {
                return Err(mismatch(store.label));
            }
            transaction.commit().await?;
            replayed += changes as u64;
            if changes < PAGE_CHANGES {
                break;
            }
        }
    }
    Ok(replayed)
}

/// One round of catching up. The changes leave the queue only after the destination has committed them.
pub(super) async fn catch_up(
    source: &mut Session,
    destination: &mut Session,
    progress: &Progress,
) -> Result<u64> {
    let mut snapshot = source.snapshot().await?;
    let replayed = replay(&mut snapshot, destination, Some(progress)).await?;
    snapshot.commit().await?;
    Ok(replayed)
}

/// Compares every row of both homes as of one instant, while the tenant goes on writing.
pub(super) async fn compare(
    source: &mut Session,
    destination: &mut Session,
    progress: &Progress,
) -> Result<Vec<StoreVerification>> {
    let mut snapshot = source.snapshot().await?;
    replay(&mut snapshot, destination, None).await?;
    let mut stores = Vec::new();
    for store in INVENTORY {
        let everything = export(store, &format!("SELECT * FROM {}", store.table));
        let (source, destination) = tokio::try_join!(
            digest_of(&mut snapshot, &everything, Some(progress)),
            digest_of(&mut destination.connection, &everything, None)
        )?;
        let (store, label) = (store.table.into(), store.label.into());
        stores.push(StoreVerification { store, label, matches: source == destination, source, destination });
    }
    snapshot.commit().await?;
    Ok(stores)
}
