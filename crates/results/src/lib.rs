//! What a run found, as typed data: findings, the ledger and the verdict.
//!
//! Nothing here reads a file or words a sentence.

mod abridge;
mod acceptance;
mod changed_line;
mod confinement;
mod crates;
mod deed;
mod event;
mod evidence;
mod finding;
mod groups;
mod history;
mod ledger;
mod measurement;
mod note;
mod powers;
mod product;
mod reasons;
mod report;
mod review;
mod run;
mod saved;
mod shard;
mod source;
mod statistics;
mod timing;
mod tried;
mod verdict;

pub use abridge::*;
pub use acceptance::*;
pub use changed_line::*;
pub use confinement::*;
pub use crates::*;
pub use deed::*;
pub use event::*;
pub use evidence::*;
pub use finding::*;
pub use groups::*;
pub use history::*;
pub use ledger::*;
pub use measurement::*;
pub use note::*;
pub use powers::*;
pub use product::*;
pub use reasons::*;
pub use report::*;
pub use review::*;
pub use run::*;
pub use saved::*;
pub use shard::*;
pub use source::*;
pub use statistics::*;
pub use timing::*;
pub use tried::*;
pub use verdict::*;
