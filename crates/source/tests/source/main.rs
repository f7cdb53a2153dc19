//! Tests through the public API. Those that need coverage compile a tiny crate and run it.

mod branches;
mod coverage;
mod fixture;
mod literals;
mod sources;
