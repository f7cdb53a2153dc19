//! Compares two packages, with no regard to what ran.

mod align;
mod c;
mod declarations;
mod imports;
mod marks;
mod unmeasured;

pub use declarations::ChangedDeclaration;
pub use marks::{Change, Marks, compare};
pub use unmeasured::{Reason, Unmeasured, list_unmeasured};
