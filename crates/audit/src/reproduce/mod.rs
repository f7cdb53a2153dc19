//! `dissent reproduce`: an advisory's fault and its fix, and whether the project here is affected.

mod by_fix;
mod fix_tests;
mod graft;
mod named;
mod pairs;
mod project;
mod recorded;
mod unfixed;

pub use by_fix::run as by_fix;
pub use recorded::run as recorded;
