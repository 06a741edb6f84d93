//! Changes to the catalog and to tenants, each with its audit entry.

mod apply;
mod catalog;
mod changes;
mod entries;
mod increases;
mod issuer;
mod keys;
mod organization;
mod projects;
mod provider_keys;
mod tenants;
mod users;
mod workspaces;

pub(crate) use apply::apply_approved;
pub(crate) use increases::active_increases;
pub(crate) use issuer::{read_token_issuer, write_token_issuer};
pub(crate) use keys::KeyOrder;
pub(crate) use tenants::read_tenants;
pub(crate) use users::{Member, write_membership};

/// The name of the workspace and of the project that every tenant starts with.
const DEFAULT: &str = "default";
