//! Reads rows straight into wire types, and pages through them.

use std::str::FromStr;

use bulkhead_api::{Page, Paging};
use serde::de::DeserializeOwned;
use sqlx::postgres::{PgArguments, PgRow};
use sqlx::query::Query;
use sqlx::types::Json;
use sqlx::{AssertSqlSafe, Encode, PgExecutor, Postgres, Row, Type};

use crate::{Error, Result};

const PAGE_ROWS_DEFAULT: u32 = 50;
const PAGE_ROWS_MAX: u32 = 500;

/// A query whose columns are named for a type's fields. Amounts must be cast to text.
pub(crate) struct Select(Query<'static, Postgres, PgArguments>);

/// `sql` is made of constants only: every value goes through `bind`.
pub(crate) fn select(sql: &str) -> Select {
    // Planned afresh each time, so that an optional filter which is absent costs nothing.
    Select(
        sqlx::query(AssertSqlSafe(format!("SELECT to_json(selected) FROM ({sql}) selected")))
            .persistent(false),
    )
}

impl Select {
    pub(crate) fn bind<'t>(self, value: impl Encode<'t, Postgres> + Type<Postgres>) -> Self {
        Self(self.0.bind(value))
    }

    pub(crate) async fn all<T: DeserializeOwned>(self, executor: impl PgExecutor<'_>) -> Result<Vec<T>> {
        self.0.fetch_all(executor).await?.into_iter().map(decode).collect()
    }

    pub(crate) async fn optional<T: DeserializeOwned>(
        self,
        executor: impl PgExecutor<'_>,
    ) -> Result<Option<T>> {
        self.0.fetch_optional(executor).await?.map(decode).transpose()
    }

    pub(crate) async fn one<T: DeserializeOwned>(self, executor: impl PgExecutor<'_>) -> Result<T> {
        decode(self.0.fetch_one(executor).await?)
    }
}

fn decode<T: DeserializeOwned>(row: PgRow) -> Result<T> {
    Ok(row.try_get::<Json<T>, _>(0)?.0)
}

/// One page of a list ordered by a key of type `K`.
pub(crate) struct Window<K> {
    pub after: Option<K>,
    pub limit: u32,
}

impl<K: FromStr + ToString> Window<K> {
    pub(crate) fn new(paging: &Paging) -> Result<Self> {
        let after = paging.after.as_deref().map(str::parse).transpose();
        let after = after.map_err(|_| Error::Invalid("after must be the next of an earlier page.".into()))?;
        Ok(Self { after, limit: page_rows(paging.limit)? })
    }

    /// For `LIMIT`: one more than the page holds, to tell whether another follows.
    pub(crate) fn fetch(&self) -> i64 {
        i64::from(self.limit) + 1
    }

    pub(crate) fn page<T>(&self, mut items: Vec<T>, key: impl Fn(&T) -> K) -> Page<T> {
        let more = items.len() > self.limit as usize;
        items.truncate(self.limit as usize);
        Page { next: items.last().filter(|_| more).map(|last| key(last).to_string()), items }
    }
}

pub(crate) fn page_rows(limit: Option<u32>) -> Result<u32> {
    crate::check::within("limit", limit.unwrap_or(PAGE_ROWS_DEFAULT), 1..=PAGE_ROWS_MAX)
}
