//! Tests through the front door. Each starts its own installation: see the harness in `tests/src`.

mod apply;
mod audit;
mod break_glass;
mod desk;
mod directory;
mod faults;
mod fleet;
mod keys;
mod real_model;
mod roles;
mod sandbox;
mod sdks;
mod staff;
mod support;
