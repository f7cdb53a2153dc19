//! Answers on another processor. The search runs here, and what it found is replayed under an emulator.

mod cases;
mod pairing;
mod replay;

pub use pairing::Pairing;
pub use replay::Replay;
