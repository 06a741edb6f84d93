//! Moving a tenant between homes while it reads and writes. One mover serves every pair of tiers.
//!
//! The source records the key of each row written. The mover copies everything, replays those keys, and compares
//! both homes. It then freezes writes, replays the last few keys, and records its decision in the register.
//! Before that decision a crash or a cancellation leaves the tenant where it was; after it, recovery rolls forward.

mod claim;
mod plan;
mod progress;
mod requests;
mod servers;
mod session;
mod steps;
mod transfer;

pub use claim::Mover;
