//! Leaks on another processor. An emulator writes down every branch and address of one call, and those must be
//! the same whatever the secret is.

mod align;
mod code;
pub(super) mod command;
mod instruction;
mod leaks;
mod record;
mod sides;

pub use code::Code;
pub(super) use leaks::Effort;
pub use leaks::shown;
pub use sides::audit;
pub(super) use sides::compare;
