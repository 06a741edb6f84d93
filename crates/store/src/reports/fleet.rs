//! Every tenant at a glance.

use std::cmp::{Ordering, Reverse};

use bulkhead_api::can;
use bulkhead_api::tenants::{Fleet, FleetQuery, FleetSort, FleetTotals, TenantSummary};
use rust_decimal::Decimal;

use crate::rows::page_rows;
use crate::staff::Grant;
use crate::{Result, Store};

impl Store {
    pub async fn fleet(&self, _: &Grant<can::ViewTenants>, query: &FleetQuery) -> Result<Fleet> {
        let limit = page_rows(query.limit)? as usize;
        let mut tenants = self.standings(None).await?;
        let totals =
            tenants.iter().fold(FleetTotals::default(), |totals, tenant| add(totals, &tenant.summary));
        let words = query.q.as_deref().unwrap_or_default().trim().to_lowercase();
        tenants.retain(|tenant| matches(&tenant.summary, query, &words));
        let total = tenants.len();

        tenants.sort_by_cached_key(|tenant| (tenant.summary.name.to_lowercase(), tenant.summary.id));
        let sort = query.sort.unwrap_or(FleetSort::Attention);
        tenants.sort_by(|a, b| weigh(sort, &b.summary, &a.summary));
        if query.reverse.unwrap_or(false) {
            tenants.reverse();
        }
        let mut page: Vec<_> =
            tenants.into_iter().skip(query.offset.unwrap_or(0) as usize).take(limit).collect();
        self.add_trends(&mut page).await?;
        Ok(Fleet { items: page.into_iter().map(|tenant| tenant.summary).collect(), total, totals })
    }
}

fn add(mut totals: FleetTotals, tenant: &TenantSummary) -> FleetTotals {
    totals.tenants += 1;
    totals.needing_attention += usize::from(!tenant.attention.is_empty());
    totals.spend.charged += tenant.spend.charged;
    totals.spend.cost += tenant.spend.cost;
    totals.spend.held += tenant.spend.held;
    totals.spend.requests += tenant.spend.requests;
    totals.forecast += tenant.forecast;
    totals.queue.depth += tenant.queue.depth;
    totals.queue.running += tenant.queue.running;
    totals.queue.oldest_ms = totals.queue.oldest_ms.max(tenant.queue.oldest_ms);
    totals
}

fn matches(tenant: &TenantSummary, query: &FleetQuery, words: &str) -> bool {
    (tenant.slug.contains(words) || tenant.name.to_lowercase().contains(words))
        && query.tier.is_none_or(|tier| tier == tenant.tier)
        && query.status.is_none_or(|status| status == tenant.status)
        && query.quota.is_none_or(|state| state == tenant.quota_state)
        && (query.plan.is_none() || query.plan == tenant.plan)
        && query.attention.is_none_or(|needed| needed != tenant.attention.is_empty())
}

/// The heavier comes first, and equals stay in order of name.
fn weigh(sort: FleetSort, a: &TenantSummary, b: &TenantSummary) -> Ordering {
    let urgency =
        |tenant: &TenantSummary| (tenant.attention.first().copied().map(Reverse), tenant.spend.charged);
    let budget_used = |tenant: &TenantSummary| {
        tenant.budget.map(|budget| tenant.spend.charged.0.checked_div(budget.0).unwrap_or(Decimal::MAX))
    };
    match sort {
        FleetSort::Attention => urgency(a).cmp(&urgency(b)),
        FleetSort::Name => Ordering::Equal,
        FleetSort::Spend => a.spend.charged.cmp(&b.spend.charged),
        FleetSort::Forecast => a.forecast.cmp(&b.forecast),
        FleetSort::BudgetUsed => budget_used(a).cmp(&budget_used(b)),
        FleetSort::QueueAge => a.queue.oldest_ms.cmp(&b.queue.oldest_ms),
        FleetSort::Quota => a.quota_state.cmp(&b.quota_state),
        FleetSort::Tier => a.tier.cmp(&b.tier),
    }
}
