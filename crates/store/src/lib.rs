//! Everything Bulkhead keeps in PostgreSQL. No other crate can reach a connection.

pub mod audit;
mod check;
mod config;
mod context;
mod error;
pub mod homes;
mod install;
pub mod metering;
pub mod mover;
pub mod policy;
mod reports;
mod rows;
pub mod staff;
pub mod vault;
mod wording;

use std::sync::Arc;

pub use context::{Identity, Route, TenantContext};
pub use error::{Error, Result};
use sqlx::PgPool;
use uuid::Uuid;
use vault::Vault;

/// A handle on the control database and, through it, every tenant's home. Cheap to clone.
#[derive(Clone)]
pub struct Store {
    /// Connects as the serving role, which owns no table.
    pub(crate) control: PgPool,
    pub(crate) vault: Arc<Vault>,
    pub(crate) installation: Arc<Installation>,
    pub(crate) homes: Arc<homes::Homes>,
    pub(crate) roster: Arc<reports::roster::KeptRoster>,
}

/// What never changes once a database is set up.
#[derive(Debug, sqlx::FromRow)]
pub struct Installation {
    pub id: Uuid,
    pub environment: String,
}
