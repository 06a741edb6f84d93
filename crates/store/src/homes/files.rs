//! A tenant's files, kept in sealed parts so that memory stays flat and no transaction waits for a client.

use std::sync::Arc;

use bytes::Bytes;
use chrono::{DateTime, TimeDelta, Utc};
use futures_util::{Stream, StreamExt, stream};
use sqlx::PgConnection;
use uuid::Uuid;

use super::{Access, Scope};
use crate::{Error, Result};

pub const FILE_BYTES_MAX: u64 = 512 << 20;
const NAME_BYTES_MAX: usize = 1024;
const PART_BYTES: usize = 256 << 10;
/// An upload that has stored nothing for this long is abandoned.
const UPLOAD_SILENCE_MAX: TimeDelta = TimeDelta::hours(1);

#[derive(Clone, Debug)]
pub struct File {
    pub id: Uuid,
    pub workspace_id: Uuid,
    pub name: String,
    pub purpose: String,
    pub bytes: u64,
    pub created_at: DateTime<Utc>,
    pub expires_at: Option<DateTime<Utc>>,
}

#[derive(sqlx::FromRow)]
struct SealedFile {
    id: Uuid,
    workspace_id: Uuid,
    name: Vec<u8>,
    purpose: String,
    bytes: i64,
    created_at: DateTime<Utc>,
    expires_at: Option<DateTime<Utc>>,
}

pub struct FileQuery {
    pub purpose: Option<String>,
    /// The last id of the page before. It need not exist any more.
    pub after: Option<Uuid>,
    pub oldest_first: bool,
    pub limit: u32,
}

/// Files of workspace `$1`, or of every workspace when that is NULL. Row-level security adds the tenant.
macro_rules! visible_files {
    ($rest:literal) => {
        concat!(
            "SELECT * FROM files WHERE ($1::uuid IS NULL OR workspace_id = $1) AND complete AND coalesce(expires_at > now(), true) ",
            $rest
        )
    };
}

fn not_found() -> Error {
    Error::NotFound("The file".into())
}

fn name_context(file: Uuid) -> String {
    format!("name of file {file}")
}

fn part_context(file: Uuid, position: i32) -> String {
    format!("part {position} of file {file}")
}

/// The files that one caller can reach.
#[derive(Clone)]
pub struct Files(pub(crate) Arc<Scope>);

impl Files {
    fn open(&self, sealed: SealedFile) -> Result<File> {
        let SealedFile { id, workspace_id, name, purpose, bytes, created_at, expires_at } = sealed;
        let name = String::from_utf8_lossy(&self.0.keys().open(&name_context(id), &name)?).into_owned();
        Ok(File { id, workspace_id, name, purpose, bytes: bytes as u64, created_at, expires_at })
    }

    /// A page, and whether more follow.
    pub async fn list(&self, query: &FileQuery) -> Result<(Vec<File>, bool)> {
        let statement = if query.oldest_first {
            visible_files!("AND purpose = coalesce($2, purpose) AND id > $3 ORDER BY id LIMIT $4")
        } else {
            visible_files!("AND purpose = coalesce($2, purpose) AND id < $3 ORDER BY id DESC LIMIT $4")
        };
        let mut home = self.0.enter(Access::Read).await?;
        let rows: Vec<SealedFile> = sqlx::query_as(statement)
            .bind(self.0.workspace())
            .bind(&query.purpose)
            .bind(query.after.unwrap_or(if query.oldest_first { Uuid::nil() } else { Uuid::max() }))
            .bind(i64::from(query.limit) + 1)
            .fetch_all(&mut *home)
            .await?;
        home.commit().await?;
        let more = rows.len() > query.limit as usize;
        Ok((
            rows.into_iter().take(query.limit as usize).map(|row| self.open(row)).collect::<Result<_>>()?,
            more,
        ))
    }

    pub async fn get(&self, id: Uuid) -> Result<File> {
        self.find(&mut *self.0.enter(Access::Read).await?, id).await
    }

    async fn find(&self, home: &mut PgConnection, id: Uuid) -> Result<File> {
        let row = sqlx::query_as(visible_files!("AND id = $2"))
            .bind(self.0.workspace())
            .bind(id)
            .fetch_optional(home);
        self.open(row.await?.ok_or_else(not_found)?)
    }

    async fn part(&self, home: &mut PgConnection, file: Uuid, position: i32) -> Result<Bytes> {
        let row = sqlx::query_scalar("SELECT content FROM file_parts WHERE file_id = $1 AND position = $2");
        let sealed: Vec<u8> =
            row.bind(file).bind(position).fetch_optional(home).await?.ok_or_else(not_found)?;
        Ok(self.0.keys().open(&part_context(file, position), &sealed)?.into())
    }

    /// The stream follows the tenant through a move. It ends in an error if the file is deleted meanwhile.
    pub async fn content(
        &self,
        id: Uuid,
    ) -> Result<(File, impl Stream<Item = Result<Bytes>> + Send + use<>)> {
        let mut home = self.0.enter(Access::Read).await?;
        let file = self.find(&mut home, id).await?;
        let first = self.part(&mut home, id, 0).await?;
        let files = self.clone();
        let rest = stream::iter(1..file.bytes.div_ceil(PART_BYTES as u64) as i32).then(move |position| {
            let files = files.clone();
            async move { files.part(&mut *files.0.enter(Access::Read).await?, id, position).await }
        });
        Ok((file, stream::iter([Ok(first)]).chain(rest)))
    }

    pub async fn delete(&self, id: Uuid) -> Result<()> {
        let mut home = self.0.enter(Access::Write).await?;
        self.find(&mut home, id).await?;
        remove(&mut home, &[id]).await?;
        home.commit().await
    }

    pub fn upload(&self, name: &str) -> Result<Upload> {
        if name.is_empty() || name.len() > NAME_BYTES_MAX {
            return Err(Error::Invalid(format!("A file's name is 1 to {NAME_BYTES_MAX} bytes long.")));
        }
        let id = Uuid::now_v7();
        let name = self.0.keys().seal(&name_context(id), name.as_bytes())?;
        Ok(Upload { files: self.clone(), id, name, pending: Vec::new(), parts: 0, bytes: 0 })
    }
}

/// The file's row goes first: an upload holds it while adding a part, so no part is left behind.
async fn remove(home: &mut PgConnection, ids: &[Uuid]) -> Result<()> {
    sqlx::query("DELETE FROM files WHERE id = ANY($1)").bind(ids).execute(&mut *home).await?;
    sqlx::query("DELETE FROM file_parts WHERE file_id = ANY($1)").bind(ids).execute(home).await?;
    Ok(())
}

/// Each upload clears a few of the tenant's expired files and abandoned uploads, which are already invisible.
async fn remove_expired(home: &mut PgConnection) -> Result<()> {
    let expired =
        sqlx::query_scalar("SELECT id FROM files WHERE expires_at < now() LIMIT 4 FOR UPDATE SKIP LOCKED");
    let expired: Vec<Uuid> = expired.fetch_all(&mut *home).await?;
    if expired.is_empty() { Ok(()) } else { remove(home, &expired).await }
}

/// A file being written. Nobody sees it until `finish`; dropping it first removes what was stored.
pub struct Upload {
    files: Files,
    id: Uuid,
    name: Vec<u8>,
    pending: Vec<u8>,
    /// Stored so far.
    parts: i32,
    bytes: u64,
}

impl Upload {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub async fn write(&mut self, mut data: &[u8]) -> Result<()> {
        while !data.is_empty() {
            // Only once more has come, so that `finish` always has the last part to store.
            if self.pending.len() == PART_BYTES {
                let mut home = self.files.0.enter(Access::Write).await?;
                self.store_part(&mut home, None, Some(UPLOAD_SILENCE_MAX)).await?;
                self.parts += 1;
                self.pending.clear();
                home.commit().await?;
            }
            let (taken, rest) = data.split_at(data.len().min(PART_BYTES - self.pending.len()));
            self.pending.extend_from_slice(taken);
            self.bytes += taken.len() as u64;
            data = rest;
        }
        Ok(())
    }

    pub async fn finish(mut self, purpose: &str, lifetime: Option<TimeDelta>) -> Result<File> {
        let mut home = self.files.0.enter(Access::Write).await?;
        let file = self.complete(&mut home, purpose, lifetime).await?;
        home.commit().await?;
        Ok(file)
    }

    /// If the caller's transaction then fails, what was stored expires like any abandoned upload.
    pub(super) async fn complete(
        &mut self,
        home: &mut PgConnection,
        purpose: &str,
        lifetime: Option<TimeDelta>,
    ) -> Result<File> {
        let row = self.store_part(home, Some(purpose), lifetime).await?;
        self.parts = 0;
        remove_expired(home).await?;
        self.files.open(row)
    }

    /// With a purpose, the part is the last and completes the file.
    async fn store_part(
        &self,
        home: &mut PgConnection,
        purpose: Option<&str>,
        lifetime: Option<TimeDelta>,
    ) -> Result<SealedFile> {
        let scope = &self.files.0;
        let statement = if self.parts == 0 {
            "INSERT INTO files (tenant_id, id, workspace_id, name, purpose, complete, bytes, expires_at)
             VALUES ($1, $2, $3, $4, coalesce($5, ''), $5 IS NOT NULL, $6, now() + $7) RETURNING *"
        } else {
            "UPDATE files SET name = $4, purpose = coalesce($5, ''), complete = $5 IS NOT NULL, bytes = $6,
                              created_at = now(), expires_at = now() + $7
             WHERE tenant_id = $1 AND id = $2 AND workspace_id = $3 RETURNING *"
        };
        let row = sqlx::query_as(statement)
            .bind(scope.tenant())
            .bind(self.id)
            .bind(scope.workspace())
            .bind(&self.name)
            .bind(purpose)
            .bind(self.bytes as i64)
            .bind(lifetime)
            .fetch_optional(&mut *home)
            .await?
            .ok_or_else(|| {
                Error::Invalid("The upload was silent for over an hour. Send the file again.".into())
            })?;
        sqlx::query("INSERT INTO file_parts VALUES ($1, $2, $3, $4)")
            .bind(scope.tenant())
            .bind(self.id)
            .bind(self.parts)
            .bind(scope.keys().seal(&part_context(self.id, self.parts), &self.pending)?)
            .execute(home)
            .await?;
        Ok(row)
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        if self.parts == 0 {
            return;
        }
        let (scope, id) = (self.files.0.clone(), self.id);
        let discard = async move {
            let mut home = scope.enter(Access::Write).await?;
            remove(&mut home, &[id]).await?;
            home.commit().await
        };
        tokio::spawn(async move {
            if let Err(error) = discard.await {
                tracing::warn!(%error, file = %id, "an unfinished upload stays until it expires");
            }
        });
    }
}
