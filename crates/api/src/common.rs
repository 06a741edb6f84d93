//! Shapes that many routes share.

use std::fmt;

use bulkhead_domain::named_enum;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::approvals::Approval;

named_enum! {
    pub enum ProblemCode {
        Invalid,
        Unauthenticated,
        Forbidden,
        NotFound,
        Conflict,
        Throttled,
        Unavailable,
        Internal,
    }
}

/// The body of every error.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    pub code: ProblemCode,
    /// Fit to show to the person who made the request.
    pub message: String,
    pub request_id: Uuid,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `after` for the next page. Null on the last.
    #[schema(required)]
    pub next: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before.
    pub after: Option<String>,
    /// 50 by default, at most 500.
    pub limit: Option<u32>,
}

/// The answer to a change.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Changed {
    /// Of the object that was changed or made.
    pub id: Uuid,
    /// Set when the change waits for a second person.
    #[schema(required)]
    pub approval: Option<Approval>,
}

impl Changed {
    pub fn at_once(id: Uuid) -> Self {
        Self { id, approval: None }
    }
}

/// Why something is done, for the audit trail.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Reason {
    pub reason: Option<String>,
}

/// A member of staff, as named on something they did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Person {
    pub id: Uuid,
    pub name: String,
}

/// A password, token or key: text on the wire, hidden from `Debug`.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Sensitive(pub String);

impl fmt::Debug for Sensitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}
