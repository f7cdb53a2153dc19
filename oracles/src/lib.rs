//! What to ask a library, and how to judge its answer. Nothing here touches a file, a clock or a process.
//!
//! This crate is a part of the `dissent` command. Its items are not a stable interface.

mod binding;
pub mod calls;
mod case;
pub mod catalogue;
mod generator;
mod input;
mod interface;
mod judge;
mod lead;
mod lowest;
mod minimise;
mod modelless;
mod outcome;
mod primitive;
mod primitives;
mod secret;
mod source;
mod spec;
pub mod wycheproof;

pub use binding::Binding;
pub use case::Case;
pub use generator::Generator;
pub use input::{Input, InputError, Value};
pub use judge::{Caller, Examination, Judge, Role};
pub use lead::{Identity, Kind, Lead, Novelty};
pub use minimise::{minimise, shorten};
pub use modelless::Modelless;
pub use outcome::{Outcome, Status};
pub use primitive::{Breach, Example, Filler, Primitive, Reading, Related};
pub use primitives::{FAMILIES, Family, PRIMITIVES, family, primitive};
pub use secret::{Fixed, Secret};
pub use spec::{Class, Field, FieldKind, Operation, PLAIN, Rule, Spec, SpecError};
