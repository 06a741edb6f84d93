//! The real console, driven through WebKitWebDriver on a private display. docs/console.md says how to run these.

mod break_glass;
mod changes;
mod connection;
mod desktop;
mod editing;
mod generated_types;
mod support;
mod tour;
mod window;
