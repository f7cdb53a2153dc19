//! The jobs that need no adapter: a harness is generated from the API that a crate's two releases share.

mod adapters;
mod aim;
mod callable;
mod constants;
mod dependents;
mod exemption;
mod features;
mod implementors;
mod of_its_time;
mod paths;
mod prepare;
mod queue;

pub use adapters::write_harnesses;
pub use aim::{aim, is_same_function};
pub use dependents::Dependents;
pub use exemption::exempt;
pub use features::wider_features;
pub use of_its_time::{published_lockfile, recipe_of_its_time};
pub use prepare::{Focus, Preparation, functions, prepare};
pub use queue::Queue;
