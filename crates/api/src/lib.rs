//! The control plane's wire types and their client.

pub mod approvals;
pub mod audit;
pub mod break_glass;
mod client;
mod common;
pub mod config;
mod config_file;
pub mod directory;
pub mod keys;
pub mod migrations;
pub mod organization;
mod permissions;
pub mod quotas;
pub mod requests;
pub mod series;
pub mod staff;
pub mod statements;
pub mod tenants;
pub mod traffic;

pub use client::{Client, ClientError, RawResponse, is_loopback};
pub use common::{Changed, Page, Paging, Person, Problem, ProblemCode, Reason, Sensitive};
pub use config_file::ConfigError;
pub use permissions::{Permission, Right, Role, can};
