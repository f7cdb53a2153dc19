//! Breakpoints in a subject's code, which a worker sets in its own memory and handles itself.
//!
//! They stay until the process ends, so a worker serves one such request.

mod breakpoints;
mod coverage;
mod divisions;

pub use self::coverage::{count_steps, reached_blocks};
pub use self::divisions::watch_divisions;
