//! Loads calls from the past, priced and folded by the same code as live ones.

use std::collections::HashMap;

use bulkhead_domain::Money;
use bulkhead_domain::period::local_day;
use bulkhead_domain::usage::{Endpoint, EventKind, Lane, Outcome, Tokens};
use chrono::{DateTime, TimeDelta, Utc};
use uuid::{NoContext, Timestamp, Uuid};

use super::ledger::{Event, append_folded};
use super::traffic::{Traffic, add_minutes};
use crate::policy::{Catalog, TenantPolicy};
use crate::{Error, Result, Store};

/// Older calls get no minute-by-minute figures.
const TRAFFIC_DAYS: i64 = 7;

pub struct PastCall {
    /// The tenant's slug.
    pub tenant: String,
    pub project: String,
    pub model: String,
    pub at: DateTime<Utc>,
    pub tokens: Tokens,
    pub queue_ms: u32,
    pub provider_ms: u32,
}

impl Store {
    pub async fn record_history(&self, calls: &[PastCall]) -> Result<()> {
        self.ensure_months_of(calls.iter().map(|call| call.at).collect()).await?;
        let mut transaction = self.control.begin().await?;
        let catalog = Catalog::load(&mut transaction, &self.vault).await?;
        let tenants = TenantPolicy::changed_since(&mut transaction, &self.vault, 0).await?;
        let tenants: HashMap<_, _> = tenants
            .iter()
            .flat_map(|(_, tenant)| tenant)
            .map(|tenant| (&tenant.settings.slug, tenant))
            .collect();
        let events = calls.iter().map(|call| {
            let event = tenants.get(&call.tenant).and_then(|tenant| event(call, tenant, &catalog));
            event.ok_or_else(|| {
                Error::Invalid(format!(
                    "{}/{} has no priced model {} at {}",
                    call.tenant, call.project, call.model, call.at
                ))
            })
        });
        let events = events.collect::<Result<Vec<_>>>()?;

        let mut minutes = HashMap::new();
        let recent = Utc::now() - TimeDelta::days(TRAFFIC_DAYS);
        for event in events.iter().filter(|event| event.occurred_at > recent) {
            Traffic::count(&mut minutes, event.occurred_at, event, event.provider_ms);
        }
        add_minutes(&mut *transaction, &minutes).await?;
        append_folded(&mut transaction, &events.iter().collect::<Vec<_>>()).await?;
        Ok(transaction.commit().await?)
    }
}

fn event(call: &PastCall, tenant: &TenantPolicy, catalog: &Catalog) -> Option<Event> {
    let (project_id, project) =
        tenant.settings.projects.iter().find(|(_, project)| project.name == call.project)?;
    let model = catalog.models.get(&call.model)?;
    let price = model.price_at(call.at)?;
    let mut event = Event {
        tenant_id: tenant.settings.id,
        occurred_at: call.at,
        id: Uuid::new_v7(Timestamp::from_unix(
            NoContext,
            call.at.timestamp().try_into().ok()?,
            call.at.timestamp_subsec_nanos(),
        )),
        day: local_day(call.at, tenant.settings.time_zone),
        kind: EventKind::Call,
        corrects: None,
        workspace_id: project.workspace_id,
        project_id: *project_id,
        user_id: None,
        key_id: None,
        model: model.name.clone(),
        provider: model.routes.first()?.0.name.clone(),
        provider_key_id: None,
        price_id: price.id,
        rate: String::new(),
        endpoint: if model.max_output_tokens.is_some() { Endpoint::Chat } else { Endpoint::Embeddings },
        lane: Lane::Interactive,
        tokens: Tokens::default(),
        cost: Money::ZERO,
        charge: Money::ZERO,
        estimated: false,
        outcome: Outcome::Ok,
        queue_ms: call.queue_ms,
        waited_for: None,
        provider_ms: call.provider_ms,
        attempts: None,
        policy_version: tenant.version.max(catalog.version),
        run_id: None,
    };
    event.meter(price, call.tokens, None);
    Some(event)
}
