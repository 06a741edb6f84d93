//! Reading the trail. What is shown is decoded from each entry's canonical bytes.

use bulkhead_api::audit::{AuditEntry, AuditFilter, AuditOutcome, AuditRecord, AuditTopic};
use bulkhead_api::{Page, Paging, can};

use crate::rows::Window;
use crate::staff::{Grant, TenantAccess};
use crate::{Error, Result, Store, check};

/// What changed for a tenant, as opposed to who asked for or looked at something.
const TIMELINE_TOPICS: &[AuditTopic] =
    &[AuditTopic::Tenant, AuditTopic::Key, AuditTopic::Limit, AuditTopic::Migration];

impl Store {
    /// Newest first.
    pub async fn audit_trail(
        &self,
        _: &Grant<can::ViewAudit>,
        filter: &AuditFilter,
        paging: &Paging,
    ) -> Result<Page<AuditEntry>> {
        self.audit_page(filter, filter.topic.as_ref().map(std::slice::from_ref), paging).await
    }

    pub async fn timeline(
        &self,
        tenant: &TenantAccess<can::ViewTenants>,
        paging: &Paging,
    ) -> Result<Page<AuditEntry>> {
        let filter = AuditFilter {
            tenant: Some(tenant.slug().into()),
            outcome: Some(AuditOutcome::Done),
            ..AuditFilter::default()
        };
        self.audit_page(&filter, Some(TIMELINE_TOPICS), paging).await
    }

    async fn audit_page(
        &self,
        filter: &AuditFilter,
        topics: Option<&[AuditTopic]>,
        paging: &Paging,
    ) -> Result<Page<AuditEntry>> {
        filter.from.iter().chain(&filter.until).try_for_each(|at| check::year("from and until", at))?;
        let window = Window::<i64>::new(paging)?;
        let rows: Vec<(i64, Vec<u8>)> = sqlx::query_as(
            "SELECT position, entry FROM audit
             WHERE ($1 IS NULL OR position < $1) AND ($2 IS NULL OR tenant_id = $2) AND ($3 IS NULL OR actor_id = $3)
               AND ($4 IS NULL OR topic = ANY ($4)) AND ($5 IS NULL OR action = $5) AND ($6 IS NULL OR outcome = $6)
               AND ($7 IS NULL OR $7 IN (id, object_id, request_id)) AND ($8 IS NULL OR at >= $8) AND ($9 IS NULL OR at < $9)
             ORDER BY position DESC LIMIT $10",
        )
        .persistent(false)
        .bind(window.after)
        .bind(self.tenant_filter(filter.tenant.as_deref()).await?)
        .bind(filter.actor)
        .bind(topics.map(|topics| topics.iter().map(|topic| topic.as_str()).collect::<Vec<_>>()))
        .bind(&filter.action)
        .bind(filter.outcome.map(AuditOutcome::as_str))
        .bind(filter.id)
        .bind(filter.from)
        .bind(filter.until)
        .bind(window.fetch())
        .fetch_all(&self.control)
        .await?;
        let Page { items, next } = window.page(rows, |(position, _)| *position);
        Ok(Page { items: items.iter().map(|(_, bytes)| render(bytes)).collect::<Result<_>>()?, next })
    }
}

fn render(bytes: &[u8]) -> Result<AuditEntry> {
    let record: AuditRecord = serde_json::from_slice(bytes)
        .map_err(|error| Error::Internal(format!("an audit entry is damaged: {error}")))?;
    Ok(AuditEntry {
        sentence: format!("{} {}.", record.actor.name, record.summary.trim_end_matches('.')),
        record,
    })
}
