//! What each changed or added crate can newly do.
//!
//! `gains` sets two lists of uses against each other, and `judge` decides from those what
//! fails and what is listed. None of that builds anything. `watch` then runs the build-time code of both sides.

mod charge;
mod check;
mod gains;
mod judge;
mod listing;
mod near_miss;
mod retry;
mod watch;

pub use charge::{Resolvers, recipe_under};
pub use check::{check, unless_it_fails, watch};
pub use retry::retry;
