//! Bulkhead on one machine with nothing to set up: a private PostgreSQL, a simulated provider, demo tenants and their traffic.

mod child;
mod demo;
pub mod installation;
pub mod postgres;
mod private_file;
mod sandbox;
pub mod simulator;
mod staff;
mod state;

pub use child::Child;
pub use demo::Story;
pub use sandbox::{Manifest, Sandbox};
pub use staff::Staff;
