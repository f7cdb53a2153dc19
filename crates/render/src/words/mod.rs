//! The sentences for each kind of result.

pub mod back_end;
pub mod confinement;
pub mod evidence;
pub mod finding;
pub mod history;
pub mod ledger;
pub mod note;
pub mod powers;
pub mod size;
mod timing;
