//! The audit trail. An entry is written in the transaction of the change that it describes, so both happen or neither.

mod trail;

use bulkhead_api::audit::{ActorKind, AuditActor, AuditOutcome, AuditRecord, AuditTopic};
use chrono::{SubsecRound, Utc};
use serde_json::{Value, json};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::staff::Staff;
use crate::{Result, Store};

/// Who is acting, and in which request.
#[derive(Clone, Debug)]
pub struct Actor {
    pub(crate) who: AuditActor,
    pub(crate) request_id: Option<Uuid>,
}

impl Actor {
    pub(crate) fn new(
        kind: ActorKind,
        id: Option<Uuid>,
        name: impl Into<String>,
        request_id: Option<Uuid>,
    ) -> Self {
        Self { who: AuditActor { kind, id, name: name.into() }, request_id }
    }

    pub(crate) fn system() -> Self {
        Self::new(ActorKind::System, None, "Bulkhead", None)
    }

    pub(crate) fn staff_id(&self) -> Option<Uuid> {
        self.who.id.filter(|_| self.who.kind == ActorKind::Staff)
    }
}

#[must_use]
pub(crate) struct Entry {
    topic: AuditTopic,
    action: String,
    summary: String,
    outcome: AuditOutcome,
    tenant: Option<(Uuid, String)>,
    object_id: Option<Uuid>,
    reason: Option<String>,
    before: Value,
    after: Value,
}

impl Entry {
    /// `summary` follows the actor's name in a sentence: "revoked the key ci of acme".
    pub(crate) fn new(topic: AuditTopic, action: impl Into<String>, summary: impl Into<String>) -> Self {
        Self {
            topic,
            action: action.into(),
            summary: summary.into(),
            outcome: AuditOutcome::Done,
            tenant: None,
            object_id: None,
            reason: None,
            before: Value::Null,
            after: Value::Null,
        }
    }

    pub(crate) fn tenant(self, id: Uuid, slug: &str) -> Self {
        self.maybe_tenant(Some((id, slug.to_owned())))
    }

    pub(crate) fn maybe_tenant(self, tenant: Option<(Uuid, String)>) -> Self {
        Self { tenant, ..self }
    }

    pub(crate) fn object(self, id: Uuid) -> Self {
        Self { object_id: Some(id), ..self }
    }

    pub(crate) fn reason(self, reason: Option<&str>) -> Self {
        Self { reason: reason.map(str::to_owned), ..self }
    }

    pub(crate) fn change(self, before: Value, after: Value) -> Self {
        Self { before, after, ..self }
    }

    pub(crate) fn refused(self, why: &str) -> Self {
        Self { outcome: AuditOutcome::Refused, ..self.reason(Some(why)) }
    }

    pub(crate) async fn record(self, connection: &mut PgConnection, actor: &Actor) -> Result<()> {
        let Self { topic, action, summary, outcome, tenant, object_id, reason, before, after } = self;
        let (tenant_id, tenant) = tenant.unzip();
        let record = AuditRecord {
            id: Uuid::now_v7(),
            at: Utc::now().trunc_subsecs(6),
            actor: actor.who.clone(),
            topic,
            action,
            outcome,
            summary,
            tenant_id,
            tenant,
            object_id,
            reason,
            before,
            after,
            request_id: actor.request_id,
        };
        sqlx::query(
            "INSERT INTO audit (entry, id, at, actor_id, tenant_id, topic, action, outcome, object_id, request_id)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        )
        .bind(canonical_bytes(&record))
        .bind(record.id)
        .bind(record.at)
        .bind(record.actor.id)
        .bind(tenant_id)
        .bind(topic.as_str())
        .bind(&record.action)
        .bind(outcome.as_str())
        .bind(object_id)
        .bind(record.request_id)
        .execute(connection)
        .await?;
        Ok(())
    }
}

/// One line of UTF-8 JSON with sorted keys and no spaces. The stored bytes are the entry: they are never written again.
fn canonical_bytes(record: &AuditRecord) -> Vec<u8> {
    let mut value = json!(record);
    value.sort_all_objects();
    value.to_string().into_bytes()
}

/// A request that a member of staff was refused.
pub struct Refusal<'a> {
    pub topic: AuditTopic,
    pub action: &'a str,
    /// Completes "tried to …".
    pub attempt: &'a str,
    pub why: &'a str,
    pub tenant_slug: Option<&'a str>,
    pub object_id: Option<Uuid>,
}

impl Store {
    /// In a transaction of its own, since the request's has rolled back.
    pub async fn record_refusal(&self, staff: &Staff, refusal: Refusal<'_>) -> Result<()> {
        let mut connection = self.control.acquire().await?;
        let tenant: Option<(Uuid, String)> =
            sqlx::query_as("SELECT id, slug FROM tenants WHERE slug = $1 OR id = (SELECT tenant_id FROM approvals WHERE id = $2)")
                .bind(refusal.tenant_slug.filter(|slug| !slug.contains('\0')))
                .bind(refusal.object_id)
                .fetch_optional(&mut *connection)
                .await?;
        let place = tenant.as_ref().map(|(_, slug)| format!(" ({slug})")).unwrap_or_default();
        let summary = format!("tried to {}{place} and was refused", refusal.attempt);
        let entry =
            Entry { object_id: refusal.object_id, ..Entry::new(refusal.topic, refusal.action, summary) };
        entry.maybe_tenant(tenant).refused(refusal.why).record(&mut connection, staff.actor()).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_has_one_spelling() {
        let canonical = concat!(
            r#"{"action":"suspend_tenant","actor":{"id":null,"kind":"system","name":"Zoë"},"after":{"a":1,"b":"\n"},"#,
            r#""at":"2027-01-03T10:00:00.000001Z","before":null,"id":"00000000-0000-0000-0000-000000000000","#,
            r#""object_id":null,"outcome":"done","reason":null,"request_id":null,"summary":"suspended acme","#,
            r#""tenant":"acme","tenant_id":null,"topic":"tenant"}"#,
        );
        let mut record: AuditRecord = serde_json::from_str(canonical).unwrap();
        record.after = json!({"b": "\n", "a": 1});
        assert_eq!(String::from_utf8(canonical_bytes(&record)).unwrap(), canonical);
    }
}
