//! Programs of calls, for a crate that no model describes: how they are written, changed, cut down and shown.

mod author;
mod burst;
mod makers;
mod mutate;
mod numbers;
mod primitive;
mod print;
mod program;
mod pump;
mod restraint;
mod rust;
mod shrink;
mod strings;
mod suggest;
pub mod transcript;

pub use crate::interface::{
    Access, Function, Helper, Interface, Kind, Observer, Output, Purpose, Shape, fill,
};
pub use author::Author;
pub use burst::Burst;
pub use makers::Makers;
pub use primitive::{Calls, NAME};
pub use print::{print, print_for_test};
pub use program::{Program, Step, Term};
pub use pump::Pump;
pub use restraint::Restraint;
pub use shrink::{drop_steps, shrink, start_plainly};
pub use strings::Vocabulary;
pub use suggest::{Compared, suggest};
