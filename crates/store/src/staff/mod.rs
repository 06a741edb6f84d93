//! Staff: who they are, what they may do, and what needs a second person.

mod accounts;
pub mod approvals;
mod break_glass;
mod content;
mod grant;
mod passwords;
mod proposal;
mod sign_in;

pub use content::BreakGlassReader;
pub use grant::{Delegated, Grant, Staff, TenantAccess};
pub(crate) use proposal::Proposal;
