//! Every tenant at a glance.

use std::cmp::{Ordering, Reverse};

use bulkhead_api::can;
use bulkhead_api::tenants::{Fleet, FleetQuery, FleetSort, FleetTotals, TenantSummary};

use super::roster::{Entry, Roster};
use super::standing::Standing;
use crate::rows::page_rows;
use crate::staff::Grant;
use crate::{Result, Store};

impl Store {
    pub async fn fleet(&self, _: &Grant<can::ViewTenants>, query: &FleetQuery) -> Result<Fleet> {
        let limit = page_rows(query.limit)? as usize;
        let (mut page, total, totals) = {
            let roster = self.roster().await?;
            let summaries = roster.entries.values().map(|tenant| &tenant.standing.summary);
            let (page, total) = page(&roster, query, limit);
            (page, total, summaries.fold(FleetTotals::default(), add))
        };
        self.add_trends(&mut page).await?;
        Ok(Fleet { items: page.into_iter().map(|tenant| tenant.summary).collect(), total, totals })
    }
}

/// The page, and how many tenants match. Only the page itself is put in order.
fn page(roster: &Roster, query: &FleetQuery, limit: usize) -> (Vec<Standing>, usize) {
    let words = query.q.as_deref().unwrap_or_default().trim().to_lowercase();
    let mut tenants: Vec<_> =
        roster.entries.values().filter(|tenant| matches(tenant, query, &words)).collect();
    let total = tenants.len();
    let (sort, reverse) = (query.sort.unwrap_or(FleetSort::Attention), query.reverse.unwrap_or(false));
    let order = |a: &&Entry, b: &&Entry| {
        let order = weigh(sort, b, a)
            .then_with(|| a.lowercase_name.cmp(&b.lowercase_name))
            .then_with(|| a.standing.summary.id.cmp(&b.standing.summary.id));
        if reverse { order.reverse() } else { order }
    };
    let start = total.min(query.offset.unwrap_or(0) as usize);
    if start + limit < total {
        tenants.select_nth_unstable_by(start + limit, order);
        tenants.truncate(start + limit);
    }
    if start < total {
        tenants.select_nth_unstable_by(start, order);
    }
    tenants[start..].sort_unstable_by(order);
    (tenants[start..].iter().map(|tenant| tenant.standing.clone()).collect(), total)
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

fn matches(entry: &Entry, query: &FleetQuery, words: &str) -> bool {
    let tenant = &entry.standing.summary;
    (tenant.slug.contains(words) || entry.lowercase_name.contains(words))
        && query.tier.is_none_or(|tier| tier == tenant.tier)
        && query.status.is_none_or(|status| status == tenant.status)
        && query.quota.is_none_or(|state| state == tenant.quota_state)
        && (query.plan.is_none() || query.plan == tenant.plan)
        && query.attention.is_none_or(|needed| needed != tenant.attention.is_empty())
}

/// The heavier comes first, and equals stay in order of name.
fn weigh(sort: FleetSort, first: &Entry, second: &Entry) -> Ordering {
    let (a, b) = (&first.standing.summary, &second.standing.summary);
    let urgency =
        |tenant: &TenantSummary| (tenant.attention.first().copied().map(Reverse), tenant.spend.charged);
    match sort {
        FleetSort::Attention => urgency(a).cmp(&urgency(b)),
        FleetSort::Name => Ordering::Equal,
        FleetSort::Spend => a.spend.charged.cmp(&b.spend.charged),
        FleetSort::Forecast => a.forecast.cmp(&b.forecast),
        FleetSort::BudgetUsed => first.budget_used.cmp(&second.budget_used),
        FleetSort::QueueAge => a.queue.oldest_ms.cmp(&b.queue.oldest_ms),
        FleetSort::Quota => a.quota_state.cmp(&b.quota_state),
        FleetSort::Tier => a.tier.cmp(&b.tier),
    }
}
