//! Which changed lines a build for another target has, worked out from the source alone.

mod lines;
mod presence;
mod settings;

pub use lines::{Line, can_build, lines_only_on};
pub use settings::Platform;
