//! Tenants' homes, the database servers they are on, and moves between them.

use bulkhead_domain::catalog::Tier;
use bulkhead_domain::named_enum;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::Sensitive;

/// Where a tenant's content lives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Home {
    pub tier: Tier,
    pub server: String,
    pub database: String,
    pub schema: String,
    pub role: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NewMigration {
    pub to: Tier,
    pub reason: String,
    /// The destination server's name. Absent: the tenant's present server if it suits, else the least used that does.
    #[serde(default)]
    pub server: Option<String>,
    /// How fast the copy may read. Absent: 64 MiB a second.
    #[serde(default)]
    pub bytes_per_second: Option<u32>,
    /// A move that has not switched by then rolls back. Absent: four hours.
    #[serde(default)]
    pub time_limit_seconds: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MigrationPlanQuery {
    pub to: Tier,
    pub server: Option<String>,
}

/// What a move would do. Asking for it changes nothing.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MigrationPlan {
    pub tenant: String,
    pub source: Home,
    pub routing_version: i64,
    pub to: Tier,
    /// Absent when no server suits; a failed check says why.
    pub server: Option<String>,
    /// The move is to a weaker tier, so security must agree.
    pub needs_approval: bool,
    pub stores: Vec<StoreSize>,
    /// The move can be requested only if all have passed.
    pub checks: Vec<PlanCheck>,
    /// The copy's duration at the default speed limit; verification comes on top.
    pub estimated_seconds: u64,
    /// What the destination tier keeps apart from other tenants, and what it shares with them.
    pub isolates: String,
    pub shares: String,
}

/// How much of one store belongs to the tenant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StoreSize {
    pub store: String,
    pub label: String,
    pub rows: u64,
    pub bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PlanCheck {
    pub name: String,
    pub passed: bool,
    pub detail: String,
}

named_enum! {
    pub enum MigrationState {
        AwaitingApproval,
        Queued,
        Running,
        /// Undoing a move that was cancelled or has failed. The tenant stays in its old home.
        RollingBack,
        Done,
        Failed,
        Cancelled,
        Denied,
    }
}

named_enum! {
    /// In the order they run.
    pub enum MigrationStepKind { Provision, Copy, CatchUp, Verify, Fence, Switch, Purge }
}

named_enum! {
    pub enum MigrationStepState { Pending, Running, Done, Stopped }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MigrationStep {
    pub step: MigrationStepKind,
    pub state: MigrationStepState,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
    /// Rows copied or verified; for `catch_up` and `fence`, changes replayed.
    pub rows: u64,
    /// Known for `copy` and `verify`. A tenant that is writing can take `rows` past it.
    pub rows_total: Option<u64>,
    pub bytes: u64,
}

/// One store in both homes, as of the same instant.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StoreVerification {
    pub store: String,
    pub label: String,
    pub source: StoreDigest,
    pub destination: StoreDigest,
    pub matches: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StoreDigest {
    pub rows: u64,
    /// Of every row, in key order.
    pub sha256: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Migration {
    pub id: Uuid,
    pub tenant: String,
    pub tenant_name: String,
    pub from: Tier,
    pub to: Tier,
    pub source: Home,
    pub destination: Home,
    pub reason: String,
    pub state: MigrationState,
    /// Why it failed, or why it is being retried.
    pub error: Option<String>,
    pub requested_by: String,
    /// Present when the move is to a weaker tier.
    pub approval_id: Option<Uuid>,
    pub created_at: DateTime<Utc>,
    pub started_at: Option<DateTime<Utc>>,
    /// When the register named the new home. From then on the move cannot be cancelled.
    pub switched_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
    /// The version of the route that the switch made.
    pub routing_version: Option<i64>,
    /// How long the tenant's writes waited at the fence.
    pub write_pause_ms: Option<u64>,
    /// Sizes when the move was requested.
    pub stores: Vec<StoreSize>,
    pub steps: Vec<MigrationStep>,
    pub verification: Vec<StoreVerification>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MigrationFilter {
    pub tenant: Option<String>,
    pub state: Option<MigrationState>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NewDatabaseServer {
    pub name: String,
    /// `postgres://user:password@host:port/database`, for a role that may create databases and roles. Never shown again.
    pub admin_url: Sensitive,
    /// Kept for one silo tenant, rather than shared by the other tiers.
    #[serde(default)]
    pub dedicated: bool,
    /// When set, tenants bound to another region are not placed here.
    #[serde(default)]
    pub region: Option<String>,
    pub reason: String,
}

named_enum! {
    pub enum DatabaseServerState {
        AwaitingApproval,
        Ready,
        /// Approved, but it could not be reached or is unfit. Register it again once that is put right.
        Failed,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DatabaseServer {
    pub id: Uuid,
    pub name: String,
    /// Host and port, or socket directory.
    pub address: String,
    pub dedicated: bool,
    pub region: Option<String>,
    pub state: DatabaseServerState,
    pub error: Option<String>,
    pub approval_id: Option<Uuid>,
    pub tenants: u64,
    /// Dedicated, ready and empty: it can take a silo tenant.
    pub spare: bool,
}
