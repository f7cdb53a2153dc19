//! Subjects as guests of the SP1 zkVM, whose executor counts their cycles.

mod executor;
mod fork;
mod program;

pub use crate::sp1_target::VERSION;
pub use executor::Executor;
pub use fork::{Fork, fork_of};
pub use program::{Counted, GuestProgram, MOST_CYCLES, Spent};
