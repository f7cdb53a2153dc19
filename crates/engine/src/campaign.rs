//! All that is done to the subjects of one primitive: a guided search, a sweep of the plain builds,
//! calls from several threads and calls by the thousand.

mod budget;
mod corpus;
mod describe;
pub(crate) mod effects;
mod groups;
mod lineup;
mod obstacles;
mod peer;
mod probes;
pub(crate) mod race;
mod run;
mod samples;
mod search;
pub(crate) mod state;
mod triage;
mod witnesses;

pub use budget::Budget;
pub use corpus::merge as merge_corpora;
pub use lineup::Lineup;
pub use probes::Probes;
pub use run::{Campaign, FLAVOURS};
