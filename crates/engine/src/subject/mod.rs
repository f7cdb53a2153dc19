//! Subjects: choosing, resolving and building them.

mod choice;
mod release;

pub use choice::{Choice, Peers};
pub use release::{Subject, ends_audit, is_environmental, modes_for, name_of, source_of};

pub use crate::primitives::{family_of, members, primitive};
