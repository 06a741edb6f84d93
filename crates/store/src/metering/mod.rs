//! What gateways write: the ledger, leases, heartbeats, runs and traffic records.

mod gateways;
mod history;
mod leases;
mod ledger;
mod runs;
mod traffic;

pub use gateways::{Heartbeat, Load};
pub use history::PastCall;
pub use ledger::Event;
pub use runs::{RunLimits, RunState};
pub use traffic::{RefusalRecord, Traffic, TrafficKey};
