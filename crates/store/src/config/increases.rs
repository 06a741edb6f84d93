//! Temporary increases to a limit. Gateways stop counting one when it expires, with no job's help.

use bulkhead_api::audit::AuditTopic;
use bulkhead_api::quotas::{Increase, NewIncrease};
use bulkhead_api::{Changed, can};
use bulkhead_domain::Money;
use bulkhead_domain::limits::{LimitKind, Limits};
use rust_decimal::Decimal;
use serde_json::{Value, json};
use sqlx::PgExecutor;
use sqlx::types::Json;
use uuid::Uuid;

use super::entries::require;
use crate::rows::select;
use crate::staff::TenantAccess;
use crate::wording::{duration, figure};
use crate::{Error, Result, Store, check};

const SECONDS_MAX: u32 = 31 * 86_400;

pub(crate) async fn active_increases(executor: impl PgExecutor<'_>, tenant: Uuid) -> Result<Vec<Increase>> {
    select(
        "SELECT id, scope_id, kind, amount::text, reason, person(granted_by) AS granted_by, created_at, expires_at
         FROM limit_increases WHERE tenant_id = $1 AND expires_at > now() ORDER BY expires_at",
    )
    .bind(tenant)
    .all(executor)
    .await
}

impl Store {
    /// The ceiling binds all of a limit's increases together.
    pub async fn grant_increase(
        &self,
        tenant: &TenantAccess<can::GrantIncreases>,
        increase: &NewIncrease,
    ) -> Result<Changed> {
        let reason = check::text("reason", &increase.reason, check::REASON_MAX)?;
        let seconds = check::within("seconds", increase.seconds, 1..=SECONDS_MAX)?;
        let (kind, scope) = (increase.kind, increase.scope_id.unwrap_or(tenant.id()));
        let amount = increase
            .amount
            .parse()
            .and_then(Money::check_entered)
            .map_err(|why| Error::Invalid(format!("amount: {why}.")))?
            .0;
        require(amount > Decimal::ZERO, "amount must be above zero.")?;
        require(kind.is_budget() || amount.is_integer(), "amount must be a whole number for this limit.")?;

        let mut transaction = self.control.begin().await?;
        sqlx::query("SELECT FROM tenants WHERE id = $1 FOR NO KEY UPDATE")
            .bind(tenant.id())
            .execute(&mut *transaction)
            .await?;
        let (owner, own, plan, percent, granted): (String, Json<Limits>, Json<Limits>, i32, Decimal) = sqlx::query_as(
            "SELECT scopes.*, (SELECT increase_percent_max FROM platform),
                    (SELECT coalesce(sum(amount), 0) FROM limit_increases WHERE tenant_id = $1 AND scope_id = $2 AND kind = $3 AND expires_at > now())
             FROM (SELECT slug, t.limits, coalesce(plans.limits, '{}') FROM tenants t LEFT JOIN plans ON plans.id = plan_id WHERE t.id = $1 AND $1 = $2
                   UNION ALL SELECT 'the project ' || name, limits, '{}' FROM projects WHERE tenant_id = $1 AND id = $2
                   UNION ALL SELECT 'the user ' || subject, limits, '{}' FROM users WHERE tenant_id = $1 AND id = $2) scopes",
        )
        .bind(tenant.id())
        .bind(scope)
        .bind(kind.as_str())
        .fetch_optional(&mut *transaction)
        .await?
        .ok_or_else(|| Error::NotFound("The project or user".into()))?;
        let label = kind.label();
        let limit = own
            .or(&plan)
            .get(kind)
            .ok_or_else(|| Error::Invalid(format!("There is no limit on {label} for {owner} to raise.")))?;
        let room = (limit * Decimal::from(percent) / Decimal::ONE_HUNDRED - granted).max(Decimal::ZERO);
        let room_shown = figure(kind, if kind.is_budget() { room } else { room.floor() });
        require(
            amount <= room,
            format!("Increases may add at most {percent}% to a limit, which leaves {room_shown} here."),
        )?;

        let id = Uuid::now_v7();
        let shown = figure(kind, amount);
        sqlx::query(
            "INSERT INTO limit_increases (tenant_id, id, scope_id, kind, amount, reason, granted_by, expires_at)
             VALUES ($1, $2, $3, $4, $5::numeric, $6, $7, now() + make_interval(secs => $8))",
        )
        .bind(tenant.id())
        .bind(id)
        .bind(scope)
        .bind(kind.as_str())
        .bind(&shown)
        .bind(reason)
        .bind(tenant.actor().staff_id())
        .bind(f64::from(seconds))
        .execute(&mut *transaction)
        .await?;
        let summary = format!("raised the {label} of {owner} by {shown} for {}", duration(seconds));
        let entry =
            tenant.entry(AuditTopic::Limit, "grant_increase", summary).object(id).reason(Some(reason));
        let entry = entry.change(
            Value::Null,
            json!({ "scope_id": scope, "kind": kind, "amount": shown, "seconds": seconds }),
        );
        entry.record(&mut transaction, tenant.actor()).await?;
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }

    pub async fn end_increase(
        &self,
        tenant: &TenantAccess<can::GrantIncreases>,
        id: Uuid,
    ) -> Result<Changed> {
        let mut transaction = self.control.begin().await?;
        let (kind, amount): (String, String) =
            sqlx::query_as("UPDATE limit_increases SET expires_at = now() WHERE tenant_id = $1 AND id = $2 AND expires_at > now() RETURNING kind, amount::text")
                .bind(tenant.id())
                .bind(id)
                .fetch_optional(&mut *transaction)
                .await?
                .ok_or_else(|| Error::NotFound("The increase".into()))?;
        let label = kind.parse().map_or("limit", LimitKind::label);
        let summary = format!("ended an increase of {amount} to the {label} in {} early", tenant.slug());
        tenant
            .entry(AuditTopic::Limit, "end_increase", summary)
            .object(id)
            .record(&mut transaction, tenant.actor())
            .await?;
        transaction.commit().await?;
        Ok(Changed::at_once(id))
    }
}
