//! Audits: what behaves differently between an old side and a new one.
//!
//! Two dependency graphs become a [`plan`], which is data. [`execute`] runs it and fills the ledger.

mod accept;
mod advisories;
mod background;
mod base;
pub mod bisect;
mod build_failure;
mod causes;
mod changed;
mod changelog;
mod changes;
mod command;
mod context;
mod coverage;
mod elsewhere;
mod excerpt;
mod execute;
mod folders;
pub mod gate;
mod generated;
mod git;
mod govern;
mod known;
mod memory;
mod outlook;
mod pair;
mod peers;
mod placement;
mod plan;
mod powers;
mod rebuilt;
mod record;
mod relocate;
pub mod replay;
pub mod reproduce;
mod reviewed;
mod revision;
mod runner;
mod scope;
mod shelf;
mod sides;
mod snippets;
mod standing;
pub mod underneath;

pub use accept::{Chosen, accept};
pub use command::{Target, audit};
pub use context::{AuditOptions, Harnesses};
pub use generated::write_harnesses;
