//! What a campaign does differently when its cases are programs. Any call of a crate may exhaust the machine,
//! block or touch the system, on both sides alike, and the search has to go on.

mod account;
mod aim;
mod hazards;
mod screen;

pub use account::Called;
pub(super) use account::close;
pub use aim::{Aim, Hunk};
pub(super) use hazards::Hazards;
pub(super) use screen::{Death, Screen, patience};
