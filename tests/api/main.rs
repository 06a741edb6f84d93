//! Tests through the front door. Each starts its own installation: see the harness in `tests/src`.

mod apply;
mod audit;
mod batches;
mod break_glass;
mod desk;
mod dimes;
mod directory;
mod fairness;
mod faults;
mod files;
mod fleet;
mod homes;
mod identity;
mod issuer;
mod keys;
mod limits;
mod metering;
mod migrations;
mod organization;
mod providers;
mod real_model;
mod roles;
mod sandbox;
mod sdks;
mod staff;
mod support;
