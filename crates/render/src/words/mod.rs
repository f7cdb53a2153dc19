//! The sentences for each kind of result.

pub mod evidence;
pub mod finding;
pub mod ledger;
pub mod note;
