//! Asks for and returns slices of limits. The rules are in the schema's `take_leases`.

use bulkhead_domain::account::{LeaseAnswer, LeaseRequest};
use sqlx::types::Json;
use uuid::Uuid;

use crate::{Result, Store};

impl Store {
    /// One answer for each request, in order; none at all when the gateway has been reclaimed.
    pub async fn take_leases(
        &self,
        gateway: Uuid,
        turn: i64,
        requests: &[LeaseRequest],
    ) -> Result<Vec<LeaseAnswer>> {
        let query = sqlx::query_as("SELECT * FROM take_leases($1, $2, $3)")
            .bind(gateway)
            .bind(turn)
            .bind(Json(requests));
        let answers = query.fetch_all(&self.control).await?.into_iter();
        let answers = answers.map(|(granted, recorded, used, held_elsewhere, contended, short)| {
            LeaseAnswer { granted, recorded, used, held_elsewhere, contended, short }
        });
        Ok(answers.collect())
    }
}
