//! A tenant's credentials: API keys and its token issuer.

use bulkhead_domain::catalog::TenantRole;
use bulkhead_domain::named_enum;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::approvals::Approval;
use crate::{Person, Sensitive};

named_enum! {
    pub enum KeyState { Active, Expired, Revoked }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ApiKey {
    pub id: Uuid,
    pub name: String,
    pub prefix: String,
    pub state: KeyState,
    pub project: String,
    /// The subject of the user that it acts for.
    #[schema(required)]
    pub user: Option<String>,
    pub role: TenantRole,
    /// Null when the tenant issued it.
    #[schema(required)]
    pub issued_by: Option<Person>,
    pub created_at: DateTime<Utc>,
    #[schema(required)]
    pub expires_at: Option<DateTime<Utc>>,
    #[schema(required)]
    pub revoked_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    pub name: String,
    /// A project's name; `default` if absent.
    pub project: Option<String>,
    /// A user's subject.
    pub user: Option<String>,
    /// `member` if absent.
    pub role: Option<TenantRole>,
    pub expires_at: Option<DateTime<Utc>>,
    pub reason: Option<String>,
}

/// Holds `secret`, shown only this once, or else `approval`, after which the requester collects it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct IssuedKey {
    pub id: Uuid,
    #[schema(required)]
    pub secret: Option<Sensitive>,
    #[schema(required)]
    pub approval: Option<Approval>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct KeyRotation {
    /// How long the old key works after the new one is issued: a day by default, at most 30.
    pub overlap_seconds: Option<u32>,
    /// Of the new key. If absent, it lasts as long as the old one was issued for.
    pub expires_at: Option<DateTime<Utc>>,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct KeyExpiry {
    /// No later than the key's present expiry.
    pub expires_at: DateTime<Utc>,
    pub reason: Option<String>,
}

/// Whose JWTs a tenant accepts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TokenIssuer {
    pub issuer: String,
    pub audience: String,
    pub jwks_url: String,
}
