//! All that is done to the subjects of one primitive: a guided search, a sweep of the plain builds,
//! calls from several threads and calls by the thousand.

mod account;
mod budget;
mod causes;
mod confirm;
mod corpus;
mod describe;
pub(crate) mod effects;
mod groups;
mod guest;
mod lineup;
mod look;
mod noise;
mod obstacles;
mod peer;
mod probes;
mod processes;
mod programs;
pub(crate) mod race;
mod rare;
mod repeats;
mod rounds;
mod run;
mod runner;
mod samples;
mod search;
pub(crate) mod stall;
pub(crate) mod state;
#[cfg(test)]
mod tests;
mod trace;
mod triage;
mod unconfirmed;
mod varying;
mod within;
mod witnesses;

pub use budget::Budget;
pub use causes::{Causes, Example};
pub(crate) use confirm::shrink;
pub use corpus::merge as merge_corpora;
pub(crate) use guest::GUEST_PATIENCE;
pub use lineup::Lineup;
pub use probes::Probes;
pub use programs::{Aim, Called, Hunk};
pub use run::{Campaign, FLAVOURS};
pub(crate) use runner::Runner;
pub use trace::Calls;
