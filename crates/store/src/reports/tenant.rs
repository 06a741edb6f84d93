//! One tenant in detail.

use bulkhead_api::can;
use bulkhead_api::tenants::{TenantDetail, TenantHome};
use bulkhead_domain::period::Period;
use chrono::{DateTime, Utc};
use serde::Deserialize;

use super::billing_period;
use super::quotas::{GAUGES, Owner};
use super::standing::{Standing, read_facts, this_minute};
use crate::config::{active_increases, read_tenants, read_token_issuer};
use crate::rows::select;
use crate::staff::TenantAccess;
use crate::{Error, Result, Store};

/// Of the projects and users that have limits, those that spent the most.
const OWNERS_MAX: i64 = 100;

#[derive(Deserialize)]
struct Particulars {
    home: TenantHome,
    policy_version: i64,
    increase_percent_max: u32,
    has_credentials: bool,
    created_at: DateTime<Utc>,
}

impl Store {
    pub async fn tenant(&self, tenant: &TenantAccess<can::ViewTenants>) -> Result<TenantDetail> {
        let (id, missing) = (tenant.id(), || Error::NotFound("The tenant".into()));
        let minute = this_minute();
        let facts = read_facts(&mut *self.control.acquire().await?, Some(&[id]), minute).await?;
        let mut standings: Vec<_> = facts.iter().map(|facts| facts.standing(minute)).collect();
        self.add_trends(&mut standings).await?;
        let Standing { summary, mut quotas, zone, today } = standings.pop().ok_or_else(missing)?;
        let month = Period::month_of(today);

        let owners = select(&format!(
            "WITH {GAUGES},
             owners AS (SELECT id, 'project' AS level, name, limits FROM projects WHERE tenant_id = $1 AND limits <> '{{}}'
                        UNION ALL SELECT id, 'user', subject, limits FROM users WHERE tenant_id = $1 AND limits <> '{{}}'),
             spent AS (SELECT scope_id, sum(charge) AS month, sum(charge) FILTER (WHERE day = $2) AS today FROM spend_days
                       WHERE scope_id = ANY (array(SELECT id FROM owners)) AND day >= $3 AND day < $4 GROUP BY 1)
             SELECT owners.*, gauges, coalesce(month, 0)::text AS charged, coalesce(today, 0)::text AS charged_today
             FROM owners LEFT JOIN spent ON spent.scope_id = id LEFT JOIN gauges ON gauges.scope_id = id
             ORDER BY level, month DESC NULLS LAST, name LIMIT $5"
        ));
        let owners: Vec<Owner> = owners
            .bind(id)
            .bind(today)
            .bind(month.first)
            .bind(month.next)
            .bind(OWNERS_MAX)
            .all(&self.control)
            .await?;
        quotas.extend(owners.iter().flat_map(|owner| owner.quotas(None, today, zone)));

        let Particulars { home, policy_version, increase_percent_max, has_credentials, created_at } = select(
            "SELECT home || jsonb_build_object('routing_version', routing_version) AS home, created_at, increase_percent_max,
                    greatest(v.version, catalog_version) AS policy_version,
                    EXISTS (SELECT FROM credentialed_tenants WHERE tenant_id = $1) AS has_credentials
             FROM tenants t JOIN tenant_homes h ON h.tenant_id = t.id JOIN tenant_versions v ON v.tenant_id = t.id, platform, policy_clock
             WHERE t.id = $1",
        )
        .bind(id)
        .one(&self.control)
        .await?;
        Ok(TenantDetail {
            summary,
            period: billing_period(month, zone),
            quotas,
            increases: active_increases(&self.control, id).await?,
            increase_percent_max,
            home,
            policy_version,
            settings: read_tenants(&self.control, vec![tenant.slug()])
                .await?
                .pop()
                .ok_or_else(missing)?
                .settings,
            token_issuer: read_token_issuer(&self.control, id).await?,
            has_credentials,
            created_at,
        })
    }
}
