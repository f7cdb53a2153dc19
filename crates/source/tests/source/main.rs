//! Tests through the public API. Those that need coverage compile a tiny crate and run it.

mod branches;
mod changes;
mod coverage;
mod fixture;
mod literals;
mod pairs;
mod platforms;
mod powers;
mod sources;
#[cfg(target_os = "linux")]
mod unfinished;
