//! A guess at what the compiler knows of types: what they are called, which traits they have, and which would
//! do for a generic parameter. The compiler has the last word, so a wrong guess only costs a call.

mod answers;
mod candidates;
mod names;
mod standard;
mod traits;
mod world;

pub use answers::Truth;
pub use candidates::{Chooser, SIZES};
pub use names::Lifetimes;
pub use standard::{RECORDER, SEEDED, is_generator, is_helper, is_of_serde, item_of, number_type, owner_of};
pub use world::World;
