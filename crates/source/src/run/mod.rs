//! Lays coverage over the changes: which of them ran, and why the others didn't.

mod counts;
mod gaps;
mod hits;
mod names;
mod rank;
mod reach;
mod release;
mod stops;
mod unreached;
mod usage;

pub use hits::{Hit, hits};
pub use reach::{FileReach, Reach, reach};
pub use release::Release;
pub use unreached::{Side, Unreached, Why};
