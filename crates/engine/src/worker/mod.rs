//! The disposable child process in which subjects run.
//!
//! It shares its memory with code that we don't trust, and libFuzzer ends it as it pleases. So it
//! owns nothing: the parent holds a [`Worker`], checks all that it is told, and reads the case in
//! hand from the [`board`] when the child dies.

mod board;
mod burst;
mod caller;
mod compares;
mod counters;
mod cpu_clock;
mod engine;
mod examiner;
mod footprints;
mod handle;
mod kept_profile;
mod mutator;
mod old_answers;
mod programs;
pub mod protocol;
mod pulse;
mod request;
mod serve;
pub(crate) mod stress;
mod tally;
mod timed;

pub use handle::{BlockedCall, Event, LoadFailure, Target, Worker};
pub use old_answers::OldAnswers;
pub use pulse::OWN_TIME_DIVISOR;
pub use request::Request;
pub use serve::main;
pub use tally::{Counts, Mark, Tally};
pub use timed::{
    CANARY, Climb, Climbed, DIVISION_CANARY, DIVISION_CHECK, Division, LeakTest, Timed, contest,
};
