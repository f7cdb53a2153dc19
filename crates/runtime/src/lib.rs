//! What a generated harness is linked with. It reads a program, calls the harness's function for each step,
//! keeps the values that steps pass on, and writes down what they returned.
//!
//! It is compiled once, with no instrumentation, and has no dependencies. Finding files hold generated code
//! that calls it, so what is public here may be added to, and never changed.

mod memory;
mod plain;
mod program;
mod reader;
mod slots;
mod step;
mod transcript;
pub mod wire;

pub use memory::Allocator;
pub use plain::Plain;
pub use program::{Ending, Function, Harness};
pub use step::{Kind, Step};
pub use transcript::Transcript;

/// The files of `src/`.
#[cfg(feature = "sources")]
pub const SOURCES: [(&str, &str); 9] = [
    ("lib.rs", include_str!("lib.rs")),
    ("memory.rs", include_str!("memory.rs")),
    ("plain.rs", include_str!("plain.rs")),
    ("program.rs", include_str!("program.rs")),
    ("reader.rs", include_str!("reader.rs")),
    ("slots.rs", include_str!("slots.rs")),
    ("step.rs", include_str!("step.rs")),
    ("transcript.rs", include_str!("transcript.rs")),
    ("wire.rs", include_str!("wire.rs")),
];
