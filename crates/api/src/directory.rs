//! What is inside a tenant: workspaces, projects, users and memberships.

use bulkhead_domain::catalog::TenantRole;
use bulkhead_domain::limits::Limits;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Workspace {
    pub id: Uuid,
    pub name: String,
    pub members: i64,
    pub projects: Vec<Project>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkspaceName {
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Project {
    pub id: Uuid,
    pub name: String,
    pub limits: Limits,
    pub critical: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TenantUser {
    pub id: Uuid,
    pub subject: String,
    pub limits: Limits,
    pub memberships: Vec<Membership>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    /// The `sub` claim of the user's tokens. It never changes.
    pub subject: String,
    #[serde(default)]
    pub limits: Limits,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UserFilter {
    /// Part of a subject.
    pub q: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Membership {
    pub workspace_id: Uuid,
    pub workspace: String,
    pub role: TenantRole,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MemberRole {
    pub role: TenantRole,
    pub reason: Option<String>,
}
