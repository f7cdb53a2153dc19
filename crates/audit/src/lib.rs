//! Audits: what behaves differently between an old side and a new one.
//!
//! Two dependency graphs become a [`plan`], which is data. [`execute`] runs it and fills the ledger.

mod accept;
mod base;
pub mod build_change;
mod build_failure;
mod changed;
mod changes;
mod command;
mod context;
mod coverage;
mod execute;
mod git;
mod govern;
mod pair;
mod peers;
mod placement;
mod plan;
mod revision;
mod runner;
mod sides;
mod standing;
pub mod underneath;

pub use accept::accept;
pub use command::{Target, audit};
pub use context::AuditOptions;
