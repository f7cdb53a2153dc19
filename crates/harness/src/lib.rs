//! Generates a harness from the public API that two releases of a crate share.
//!
//! 1. [`Documents`] has the API, from rustdoc's JSON.
//! 2. `calls` lists what there is to call, and `types` chooses types for its generic parameters.
//! 3. `code` writes a function for each call, and the shapes of its arguments.
//! 4. [`generate`] asks the compiler, drops what it refuses, and asks again.
//!
//! This crate is a part of the `dissent` command. Its items are not a stable interface.

#![forbid(unsafe_code)]

mod api;
mod calls;
mod code;
mod documents;
mod error;
mod focus;
mod generator;
mod late_errors;
mod rustdoc;
mod seeds;
mod ty;
mod types;

pub use documents::{Documented, Documents};
pub use error::Error;
pub use generator::{Census, Check, Request, generate};
pub use seeds::Seeds;
