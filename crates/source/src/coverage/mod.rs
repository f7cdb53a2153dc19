//! How often each piece of a crate's source ran, from an instrumented library and its profiles.
//!
//! The formats are read here because both inputs come from untrusted code, and `llvm_profparser`
//! panics on bytes that it doesn't expect.

pub(crate) mod counters;
mod files;
mod kept;
mod lines;
mod map;
mod mapping;
mod profile;
mod reader;
mod sums;

pub(crate) use files::normalise;
pub use map::CoverageMap;
pub use sums::Coverage;
pub(crate) use sums::{Counted, Stops};
