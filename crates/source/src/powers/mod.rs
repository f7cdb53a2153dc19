//! Reads what a release can do: use the network, start a process, touch files, and the rest.
//!
//! It works on tokens and not on syntax, so that a macro's body is read as any other code is, and every
//! `cfg` but `test` counts. `code` gathers a target's files, `names` follows its imports, and `scan` looks
//! the results up in `table`. For code that runs at build time, `origin` also works out which program,
//! host or file each use is about.

mod code;
mod file;
mod lex;
mod macros;
mod names;
mod origin;
mod path;
mod reading;
mod scan;
mod scope;
mod symbols;
mod table;
mod target;
mod usage;

pub use reading::{Reading, Script, uses_in_generated};
pub use symbols::words_of;
pub use usage::{Target, Use};
