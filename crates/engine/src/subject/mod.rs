//! Subjects: choosing, resolving and building them.

mod choice;
pub mod guests;
mod release;

pub use choice::{Choice, Peers};
pub use release::{Subject, ends_audit, is_environmental, label_on, modes_for, name_of, source_of};

pub use crate::primitives::{family_of, members, primitive};
