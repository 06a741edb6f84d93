//! The real console, driven through WebKitWebDriver on a private display. docs/console.md says how to run these.

mod break_glass;
mod changes;
mod connection;
mod desktop;
mod generated_types;
mod tour;
mod window;
