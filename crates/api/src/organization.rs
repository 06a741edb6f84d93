//! What only a tenant's own administrator sees and sets, through the gateway.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Organization {
    pub id: Uuid,
    pub slug: String,
    pub name: String,
    pub trace_content: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TraceConsent {
    pub trace_content: bool,
}

/// A provider that serves the tenant, or that it has stored a key for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TenantProvider {
    pub name: String,
    pub region: Option<String>,
    pub key: Option<ProviderKey>,
}

/// The tenant's own key for a provider, without its secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProviderKey {
    /// New at each rotation.
    pub id: Uuid,
    /// The only region where it is used.
    pub region: Option<String>,
    pub created_at: DateTime<Utc>,
}
