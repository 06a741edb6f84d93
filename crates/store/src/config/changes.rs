//! Works out how an entry differs from what is stored, and puts the difference on record.

use std::collections::BTreeSet;

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::config::{ConfigChange, EntryKind, FieldChange};
use serde::Serialize;
use serde_json::{Value, json};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::audit::{Actor, Entry};
use crate::{Error, Result, Store};

/// Changing one of these sends tenants' prompts somewhere else.
const GUARDED_FIELDS: &[(EntryKind, &str)] = &[
    (EntryKind::Provider, "base_url"),
    (EntryKind::Model, "provider"),
    (EntryKind::Model, "upstream_model"),
    (EntryKind::Model, "fallbacks"),
];
const FIELDS_IN_SENTENCE_MAX: usize = 3;

/// One transaction's edits.
pub(super) struct Editor<'a> {
    pub store: &'a Store,
    pub connection: &'a mut PgConnection,
    pub only_new: bool,
    pub changes: Vec<ConfigChange>,
    actor: &'a Actor,
    reason: Option<&'a str>,
}

/// What an entry describes.
pub(super) struct Subject<'a> {
    pub kind: EntryKind,
    pub name: &'a str,
    pub id: Uuid,
    /// The id and slug of the tenant that it is, or belongs to.
    pub tenant: Option<(Uuid, &'a str)>,
}

impl<'a> Editor<'a> {
    pub(super) fn new(
        store: &'a Store,
        connection: &'a mut PgConnection,
        actor: &'a Actor,
        reason: Option<&'a str>,
    ) -> Self {
        Self { store, connection, only_new: false, changes: Vec::new(), actor, reason }
    }

    /// Waits for other edits of the catalog, so that what is compared is what is overwritten.
    pub(super) async fn take_turn(&mut self) -> Result<()> {
        sqlx::query("SELECT pg_advisory_xact_lock(hashtext('configuration'))")
            .execute(&mut *self.connection)
            .await?;
        Ok(())
    }

    /// Records any difference, and says whether there is one for the caller to write.
    pub(super) async fn differs<T: Serialize>(
        &mut self,
        subject: Subject<'_>,
        stored: Option<&T>,
        wanted: &T,
    ) -> Result<bool> {
        let Subject { kind, name, id, tenant } = subject;
        let name = match tenant {
            Some((_, slug)) if kind != EntryKind::Tenant => format!("{slug}/{name}"),
            _ => name.to_owned(),
        };
        let created = stored.is_none();
        if self.only_new && !created && kind != EntryKind::Project {
            return Err(Error::Conflict(format!("The {kind} {name} exists already.")));
        }
        let mut fields = Vec::new();
        compare("", &json!(stored), &json!(wanted), &mut fields);
        if fields.is_empty() {
            return Ok(false);
        }
        let needs_approval =
            !created && fields.iter().any(|change| GUARDED_FIELDS.contains(&(kind, &change.field)));
        let change = ConfigChange { kind, name, created, fields, needs_approval };
        let entry =
            audit_entry(&change).object(id).maybe_tenant(tenant.map(|(id, slug)| (id, slug.to_owned())));
        entry.reason(self.reason).record(self.connection, self.actor).await?;
        self.changes.push(change);
        Ok(true)
    }
}

fn compare(path: &str, before: &Value, after: &Value, fields: &mut Vec<FieldChange>) {
    if before.is_object() || after.is_object() {
        let keys: BTreeSet<_> = [before, after]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|object| object.keys())
            .collect();
        for key in keys {
            compare(format!("{path}.{key}").trim_start_matches('.'), &before[key], &after[key], fields);
        }
    } else if before != after {
        fields.push(FieldChange { field: path.to_owned(), before: before.clone(), after: after.clone() });
    }
}

fn audit_entry(change: &ConfigChange) -> Entry {
    let ConfigChange { kind, name, created, fields, .. } = change;
    let topic = match kind {
        EntryKind::Tenant | EntryKind::Project => AuditTopic::Tenant,
        _ => AuditTopic::Configuration,
    };
    let side = |pick: fn(&FieldChange) -> &Value| {
        fields.iter().map(|change| (change.field.clone(), pick(change).clone())).collect()
    };
    if *created {
        let entry = Entry::new(topic, format!("create_{kind}"), format!("created the {kind} {name}"));
        return entry.change(Value::Null, side(|change| &change.after));
    }
    let mut told: Vec<_> = fields.iter().take(FIELDS_IN_SENTENCE_MAX).map(ToString::to_string).collect();
    if fields.len() > told.len() {
        told.push(format!("and {} more", fields.len() - told.len()));
    }
    Entry::new(topic, format!("change_{kind}"), format!("changed the {kind} {name}: {}", told.join(", ")))
        .change(side(|change| &change.before), side(|change| &change.after))
}
