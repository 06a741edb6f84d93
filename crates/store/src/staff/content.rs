//! The only way from staff to a tenant's content.

use std::pin::pin;

use bulkhead_api::break_glass::{
    BreakGlassFile, BreakGlassFiles, BreakGlassScope, BreakGlassSession, BreakGlassState, TenantFile,
};
use bulkhead_api::{Paging, can};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use futures_util::TryStreamExt;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Grant, approvals, break_glass};
use crate::audit::Actor;
use crate::homes::files::{File, FileQuery, Files};
use crate::rows::Window;
use crate::wording::counted;
use crate::{Error, Result, Store};

const SHOWN_BYTES_MAX: usize = 1 << 20;

/// Reads one tenant's files in one session. Each read checks the clock and commits its audit entry before it returns.
pub struct BreakGlassReader {
    store: Store,
    session: Uuid,
    actor: Actor,
    files: Files,
}

impl Store {
    /// Only for the session's own requester.
    pub async fn break_glass_reader(
        &self,
        grant: &Grant<can::BreakGlass>,
        id: Uuid,
    ) -> Result<BreakGlassReader> {
        let session = break_glass::find(&self.control, id, grant.own_only()).await?;
        if session.requester.id != grant.staff_id() {
            return Err(Error::Forbidden("Only the person who asked for a session reads through it.".into()));
        }
        require_open(&session, BreakGlassScope::Files)?;
        let tenant = self.tenant_access(grant, &session.tenant).await?;
        let files = self.files_for_break_glass(tenant.id()).await?;
        Ok(BreakGlassReader { store: self.clone(), session: id, actor: grant.actor().clone(), files })
    }
}

impl BreakGlassReader {
    /// Newest first.
    pub async fn files(&self, paging: &Paging) -> Result<BreakGlassFiles> {
        let Window { after, limit } = Window::new(paging)?;
        let (files, more) =
            self.files.list(&FileQuery { purpose: None, after, oldest_first: false, limit }).await?;
        let ids: Vec<_> = files.iter().map(|file| file.id).collect();
        let session =
            self.record("list_files", &format!("listed {}", counted(ids.len() as i64, "file")), &ids).await?;
        let next = ids.last().filter(|_| more).map(Uuid::to_string);
        Ok(BreakGlassFiles { session, files: files.into_iter().map(described).collect(), next })
    }

    pub async fn file(&self, id: Uuid) -> Result<BreakGlassFile> {
        let (file, parts) = self.files.content(id).await?;
        let (mut parts, mut start) = (pin!(parts), Vec::new());
        while start.len() < SHOWN_BYTES_MAX
            && let Some(part) = parts.try_next().await?
        {
            start.extend_from_slice(&part);
        }
        start.truncate(SHOWN_BYTES_MAX);
        let truncated = file.bytes > start.len() as u64;
        let session = self.record("read_file", &format!("read the file {id}"), &[id]).await?;
        Ok(BreakGlassFile { session, file: described(file), text: as_text(&start, truncated), truncated })
    }

    /// Entries name files by id, because a file's name is content too.
    async fn record(&self, action: &str, deed: &str, files: &[Uuid]) -> Result<BreakGlassSession> {
        let mut transaction = self.store.control.begin().await?;
        let locked = approvals::lock(&mut transaction, self.session).await?;
        require_open(
            &break_glass::find(&mut *transaction, self.session, None).await?,
            BreakGlassScope::Files,
        )?;
        sqlx::query("UPDATE break_glass SET reads = reads + 1, started_at = coalesce(started_at, clock_timestamp()) WHERE id = $1")
            .bind(self.session)
            .execute(&mut *transaction)
            .await?;
        let session = break_glass::find(&mut *transaction, self.session, None).await?;
        let entry = locked.entry(action, format!("{deed} of {} under break-glass", session.tenant));
        entry
            .change(Value::Null, json!({ "files": files, "ticket": session.ticket }))
            .record(&mut transaction, &self.actor)
            .await?;
        transaction.commit().await?;
        Ok(session)
    }
}

fn require_open(session: &BreakGlassSession, scope: BreakGlassScope) -> Result<()> {
    let why = match session.state {
        BreakGlassState::Approved | BreakGlassState::Active if session.scopes.contains(&scope) => {
            return Ok(());
        }
        BreakGlassState::Approved | BreakGlassState::Active => "does not cover this",
        BreakGlassState::AwaitingApproval => "has not been approved yet",
        BreakGlassState::Denied => "was denied",
        BreakGlassState::Lapsed => "has lapsed",
        BreakGlassState::Expired => "has expired",
        BreakGlassState::Ended => "has ended",
    };
    Err(Error::Forbidden(format!("The break-glass session {why}.")))
}

fn described(file: File) -> TenantFile {
    let File { id, name, purpose, bytes, created_at, .. } = file;
    TenantFile { id: id.to_string(), filename: name, purpose, bytes: bytes as i64, created_at }
}

/// By its byte-order mark, else as UTF-8, else as Windows-1252. Anything with a NUL is not text.
fn as_text(bytes: &[u8], truncated: bool) -> Option<String> {
    let utf8 =
        std::str::from_utf8(bytes).map_or_else(|error| truncated && error.error_len().is_none(), |_| true);
    let encoding: &Encoding = if utf8 { UTF_8 } else { WINDOWS_1252 };
    Some(encoding.decode(bytes).0.into_owned()).filter(|text| !text.contains('\0'))
}
