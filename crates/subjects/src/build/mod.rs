//! From a plan to a library, compiling each crate once.
//!
//! Cargo says what is to be compiled, and we run the compiler and the build scripts ourselves. Cargo would
//! run them all with one writable folder, where a build script could replace any other crate's output,
//! and so nothing in that folder could be used again. Here each task writes only its own entry of the
//! cache, and reads only what it depends on, all of which is in the entry's key.

mod artifact;
mod diagnosis;
mod directives;
mod flavour;
mod guest_flags;
mod jobs;
mod launch;
mod project_flags;
mod run;
mod schedule;
mod snapshot;
mod watched;

pub use artifact::Artifact;
pub use flavour::Flavour;
pub use watched::Watched;
