//! Puts one case to every subject, and says what is wrong with the answers.

mod alone;
mod change;
mod examination;
mod examine;
mod role;

pub use examination::Examination;
pub use examine::Judge;
pub use role::{Caller, Role};
