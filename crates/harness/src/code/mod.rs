//! Writes the Rust for each call: how its arguments are read, and how its result is compared and kept.

mod arguments;
mod closures;
mod function;
mod helpers;
mod kinds;
mod results;
mod seeing;

pub use function::{Care, Writer};
pub use helpers::helpers;
pub use kinds::Kinds;
