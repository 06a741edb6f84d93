//! Approved, timed and recorded access to a tenant's content.

use bulkhead_domain::named_enum;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::Person;

named_enum! {
    pub enum BreakGlassScope { Files }
}

named_enum! {
    pub enum BreakGlassState {
        AwaitingApproval,
        /// The clock starts at the first read.
        Approved,
        Active,
        Denied,
        /// Never answered, or approved and not used within an hour.
        Lapsed,
        Expired,
        /// Ended early, or by signing out.
        Ended,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BreakGlassRequest {
    /// The tenant's slug.
    pub tenant: String,
    #[serde(deserialize_with = "one_or_several")]
    pub scopes: Vec<BreakGlassScope>,
    pub reason: String,
    pub ticket: String,
    /// 30 minutes by default, at most 4 hours.
    pub seconds: Option<u32>,
}

/// Takes `"files"` for `["files"]`. An untagged enum would not name a mistyped scope.
fn one_or_several<'de, D: Deserializer<'de>>(given: D) -> Result<Vec<BreakGlassScope>, D::Error> {
    let scopes = match Value::deserialize(given)? {
        one @ Value::String(_) => Value::Array(vec![one]),
        several => several,
    };
    serde_json::from_value(scopes).map_err(de::Error::custom)
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BreakGlassSession {
    pub id: Uuid,
    pub state: BreakGlassState,
    pub tenant: String,
    pub tenant_name: String,
    pub scopes: Vec<BreakGlassScope>,
    pub reason: String,
    pub ticket: String,
    pub seconds: u32,
    pub requester: Person,
    pub requested_at: DateTime<Utc>,
    #[schema(required)]
    pub decider: Option<Person>,
    #[schema(required)]
    pub decided_at: Option<DateTime<Utc>>,
    #[schema(required)]
    pub decision_reason: Option<String>,
    #[schema(required)]
    pub started_at: Option<DateTime<Utc>>,
    /// When an active session ends, or when one that is over did.
    #[schema(required)]
    pub ends_at: Option<DateTime<Utc>>,
    /// By the server's clock; count down from this. Null unless active.
    #[schema(required)]
    pub remaining_ms: Option<i64>,
    pub reads: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct BreakGlassFilter {
    pub state: Option<BreakGlassState>,
    /// A tenant's slug.
    pub tenant: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TenantFile {
    pub id: String,
    pub filename: String,
    pub purpose: String,
    pub bytes: i64,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BreakGlassFiles {
    pub session: BreakGlassSession,
    pub files: Vec<TenantFile>,
    /// Pass it as `after` for the next page.
    #[schema(required)]
    pub next: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BreakGlassFile {
    pub session: BreakGlassSession,
    pub file: TenantFile,
    /// Null when the file is not text.
    #[schema(required)]
    pub text: Option<String>,
    /// Whether the file goes on past its first mebibyte, which is all that `text` holds.
    pub truncated: bool,
}
