//! Appends events to the ledger. Writing an event twice stores it once.

use bulkhead_domain::Money;
use bulkhead_domain::usage::{Attempt, Endpoint, EventKind, Lane, Outcome, Tokens};
use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor};
use uuid::Uuid;

use crate::policy::Price;
use crate::{Error, Result, Store};

/// One row of the ledger; the schema explains the fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub tenant_id: Uuid,
    pub occurred_at: DateTime<Utc>,
    pub id: Uuid,
    pub day: NaiveDate,
    pub kind: EventKind,
    pub corrects: Option<Uuid>,
    pub workspace_id: Uuid,
    pub project_id: Uuid,
    pub user_id: Option<Uuid>,
    pub key_id: Option<Uuid>,
    pub model: String,
    pub provider: String,
    pub provider_key_id: Option<Uuid>,
    pub price_id: Uuid,
    pub rate: String,
    pub endpoint: Endpoint,
    pub lane: Lane,
    pub tokens: Tokens,
    pub cost: Money,
    pub charge: Money,
    pub estimated: bool,
    pub outcome: Outcome,
    pub queue_ms: u32,
    pub waited_for: Option<String>,
    pub provider_ms: u32,
    pub attempts: Option<Vec<Attempt>>,
    pub policy_version: i64,
    pub run_id: Option<String>,
}

impl Event {
    /// Sets the tokens, and the cost and charge that follow from them.
    pub fn meter(&mut self, price: &Price, tokens: Tokens, service_tier: Option<&str>) {
        let [cost, charge] =
            [&price.cost, &price.price].map(|tariff| tariff.select(service_tier, tokens.all_input()));
        self.cost = if self.provider_key_id.is_some() { Money::ZERO } else { cost.amount(&tokens) };
        self.charge = charge.amount(&tokens);
        (self.price_id, self.rate, self.tokens) = (price.id, charge.name(), tokens);
    }

    /// A linked entry in the same period, which adds these amounts and no tokens.
    pub fn correction(&self, kind: EventKind, cost: Money, charge: Money) -> Self {
        Self {
            id: Uuid::now_v7(),
            kind,
            corrects: Some(self.id),
            tokens: Tokens::default(),
            cost,
            charge,
            ..self.clone()
        }
    }
}

/// Builds the one insert statement from a list of column, SQL type and value, and binds an array for each column.
macro_rules! insert_columns {
    ($events:ident, $gateway:expr, $writer:expr, $batch:expr, |$event:ident| { $($column:ident: $sql:literal = $value:expr,)* }) => {{
        static SQL: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
            let arrays = [$($sql),*].iter().zip(4..).map(|(sql, index)| format!("${index}::{sql}[]")).collect::<Vec<_>>();
            // The row lock keeps the gateway from being reclaimed until these events are visible.
            format!(
                "WITH holder AS (SELECT $1::uuid IS NULL OR EXISTS (SELECT FROM gateways WHERE id = $1 FOR KEY SHARE) AS alive),
                      added AS (INSERT INTO ledger (writer, batch, {}) SELECT $2, $3, * FROM unnest({})
                                WHERE (SELECT alive FROM holder) ON CONFLICT DO NOTHING)
                 SELECT alive FROM holder",
                [$(stringify!($column)),*].join(", "),
                arrays.join(", "),
            )
        });
        sqlx::query_scalar(SQL.as_str()).bind($gateway).bind($writer).bind($batch)
            $(.bind($events.iter().map(|$event| $value).collect::<Vec<_>>()))*
    }};
}

async fn insert(
    database: impl PgExecutor<'_>,
    gateway: Option<Uuid>,
    writer: Uuid,
    batch: i64,
    events: &[&Event],
) -> Result<bool> {
    let query = insert_columns!(events, gateway, writer, batch, |event| {
        tenant_id: "uuid" = event.tenant_id,
        occurred_at: "timestamptz" = event.occurred_at,
        id: "uuid" = event.id,
        day: "date" = event.day,
        kind: "text" = event.kind.as_str(),
        corrects: "uuid" = event.corrects,
        workspace_id: "uuid" = event.workspace_id,
        project_id: "uuid" = event.project_id,
        user_id: "uuid" = event.user_id,
        key_id: "uuid" = event.key_id,
        model: "text" = event.model.as_str(),
        provider: "text" = event.provider.as_str(),
        provider_key_id: "uuid" = event.provider_key_id,
        price_id: "uuid" = event.price_id,
        rate: "text" = event.rate.as_str(),
        endpoint: "text" = event.endpoint.as_str(),
        lane: "text" = event.lane.as_str(),
        input: "bigint" = event.tokens.input,
        cached_input: "bigint" = event.tokens.cached_input,
        cache_write: "bigint" = event.tokens.cache_write,
        cache_write_long: "bigint" = event.tokens.cache_write_long,
        output: "bigint" = event.tokens.output,
        reasoning: "bigint" = event.tokens.reasoning,
        cost: "numeric" = event.cost.0,
        charge: "numeric" = event.charge.0,
        estimated: "boolean" = event.estimated,
        outcome: "text" = event.outcome.as_str(),
        queue_ms: "bigint" = i64::from(event.queue_ms),
        waited_for: "text" = event.waited_for.as_deref(),
        provider_ms: "bigint" = i64::from(event.provider_ms),
        attempts: "jsonb" = event.attempts.as_ref().map(Json),
        policy_version: "bigint" = event.policy_version,
        run_id: "text" = event.run_id.as_deref(),
    });
    Ok(query.fetch_one(database).await?)
}

/// Appends and folds within the caller's transaction, for writers off the hot path. The events' months must exist.
pub(crate) async fn append_folded(transaction: &mut PgConnection, events: &[&Event]) -> Result<()> {
    let writer = Uuid::now_v7();
    insert(&mut *transaction, None, writer, 1, events).await?;
    sqlx::query("SELECT fold_batches($1, 0, 1)").bind(writer).execute(transaction).await?;
    Ok(())
}

impl Store {
    /// Commits a gateway's next batch. `false`, with nothing written, when its leases have been reclaimed.
    /// `Invalid` means that trying these events again is pointless.
    pub async fn append(&self, gateway: Uuid, batch: i64, events: &[&Event]) -> Result<bool> {
        let insert = || insert(&self.control, Some(gateway), gateway, batch, events);
        let is_bad_data = |error: &sqlx::Error| {
            error
                .as_database_error()
                .and_then(|cause| cause.code())
                .is_some_and(|code| code.starts_with("22") || code.starts_with("23"))
        };
        match insert().await {
            Err(Error::Database(error)) if is_bad_data(&error) => {}
            result => return result,
        }
        // A missing month looks the same as bad data.
        self.ensure_months_of(events.iter().map(|event| event.occurred_at).collect()).await?;
        insert().await.map_err(|error| match error {
            Error::Database(error) if is_bad_data(&error) => Error::Invalid(error.to_string()),
            error => error,
        })
    }

    pub(super) async fn ensure_months_of(&self, times: Vec<DateTime<Utc>>) -> Result<()> {
        let Some((first, last)) = times.iter().min().zip(times.iter().max()) else { return Ok(()) };
        self.ensure_ledger_months(*first, *last).await
    }

    /// The cost and charge that the ledger has under this event's id.
    pub async fn recorded(&self, event: &Event) -> Result<(Money, Money)> {
        let row = sqlx::query_as(
            "SELECT cost, charge FROM ledger WHERE (tenant_id, occurred_at, id) = ($1, $2, $3)",
        );
        let (cost, charge) =
            row.bind(event.tenant_id).bind(event.occurred_at).bind(event.id).fetch_one(&self.control).await?;
        Ok((Money(cost), Money(charge)))
    }

    /// Adds what the gateway has committed to the rollups.
    pub async fn fold(&self, gateway: Uuid) -> Result<()> {
        sqlx::query("SELECT fold_gateway($1)").bind(gateway).execute(&self.control).await?;
        Ok(())
    }

    pub async fn ensure_ledger_months(&self, first: DateTime<Utc>, last: DateTime<Utc>) -> Result<()> {
        sqlx::query("SELECT ensure_ledger_months($1, $2)")
            .bind(first)
            .bind(last)
            .execute(&self.control)
            .await?;
        Ok(())
    }
}
