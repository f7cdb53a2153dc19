//! Answers on another processor. The search runs here, and what it found is replayed under an emulator.

mod cases;
mod lines;
mod pairing;
mod replay;

pub use lines::{LineRun, lines_run};
pub use pairing::Pairing;
pub use replay::Replay;
