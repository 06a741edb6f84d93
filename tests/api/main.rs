//! Tests through the front door. Each starts its own installation: see the harness in `tests/src`.

mod apply;
mod audit;
mod batches;
mod break_glass;
mod desk;
mod directory;
mod faults;
mod files;
mod fleet;
mod homes;
mod keys;
mod migrations;
mod real_model;
mod roles;
mod sandbox;
mod sdks;
mod staff;
mod support;
