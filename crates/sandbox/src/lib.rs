//! Bulkhead on one machine with nothing to set up: a private PostgreSQL, a simulated provider, demo tenants and their traffic.

mod child;
pub mod installation;
pub mod postgres;
mod private_file;
pub mod simulator;

pub use child::Child;
