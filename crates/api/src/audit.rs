//! The audit trail.

use bulkhead_domain::named_enum;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

named_enum! {
    pub enum ActorKind {
        Staff,
        /// A tenant's own administrator.
        Tenant,
        /// A background job, or a command run with the database's credentials.
        System,
        /// Someone who failed to sign in.
        Anonymous,
    }
}

named_enum! {
    pub enum AuditTopic {
        SignIn,
        Staff,
        Approval,
        BreakGlass,
        Migration,
        Tenant,
        Key,
        Limit,
        Configuration,
        Report,
    }
}

named_enum! {
    pub enum AuditOutcome { Done, Refused }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AuditActor {
    pub kind: ActorKind,
    #[schema(required)]
    pub id: Option<Uuid>,
    pub name: String,
}

/// What is kept for ever. It holds no content and no secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AuditRecord {
    pub id: Uuid,
    pub at: DateTime<Utc>,
    pub actor: AuditActor,
    pub topic: AuditTopic,
    /// Such as `issue_key`.
    pub action: String,
    pub outcome: AuditOutcome,
    /// Follows the actor's name in a sentence.
    pub summary: String,
    #[schema(required)]
    pub tenant_id: Option<Uuid>,
    /// The tenant's slug at the time.
    #[schema(required)]
    pub tenant: Option<String>,
    #[schema(required)]
    pub object_id: Option<Uuid>,
    /// The actor's reason, or why they were refused.
    #[schema(required)]
    pub reason: Option<String>,
    pub before: Value,
    pub after: Value,
    #[schema(required)]
    pub request_id: Option<Uuid>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    pub sentence: String,
    #[serde(flatten)]
    pub record: AuditRecord,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AuditFilter {
    /// A tenant's slug.
    pub tenant: Option<String>,
    pub actor: Option<Uuid>,
    pub topic: Option<AuditTopic>,
    pub action: Option<String>,
    pub outcome: Option<AuditOutcome>,
    /// The id of an entry, of what it is about, or of the request that caused it.
    pub id: Option<Uuid>,
    pub from: Option<DateTime<Utc>>,
    /// Exclusive.
    pub until: Option<DateTime<Utc>>,
}
