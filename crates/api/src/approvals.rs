//! Requests that wait for a second person.

use bulkhead_domain::named_enum;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::Person;

named_enum! {
    pub enum ApprovalKind {
        BreakGlass,
        Migration,
        Server,
        Key,
        TokenIssuer,
        Membership,
        Configuration,
        Roles,
        PasswordReset,
    }
}

named_enum! {
    pub enum ApprovalState { Pending, Approved, Denied, Withdrawn, Lapsed }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    /// Also the id of the break-glass session, migration or key that it is for.
    pub id: Uuid,
    pub kind: ApprovalKind,
    pub state: ApprovalState,
    /// The tenant's slug.
    #[schema(required)]
    pub tenant: Option<String>,
    /// Completes "<requester> asks to …".
    pub summary: String,
    /// What else the approver should know, a line each.
    pub details: Vec<String>,
    #[schema(required)]
    pub reason: Option<String>,
    pub requester: Person,
    pub requested_at: DateTime<Utc>,
    /// When it lapses if nobody answers.
    pub expires_at: DateTime<Utc>,
    #[schema(required)]
    pub decider: Option<Person>,
    #[schema(required)]
    pub decided_at: Option<DateTime<Utc>>,
    #[schema(required)]
    pub decision_reason: Option<String>,
    /// An approved key whose requester can still collect its secret.
    pub collectable: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ApprovalFilter {
    pub state: Option<ApprovalState>,
    /// A tenant's slug.
    pub tenant: Option<String>,
}
