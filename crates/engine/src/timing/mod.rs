//! Timing on the plain builds: leaks of secrets, changes of cost, and worst cases.
//!
//! `rule`, `sites` and `shift` decide, from measurements alone. The other modules measure, or run the
//! steps of one command.

mod audit;
pub mod back_end;
mod classes;
mod clock;
pub mod cost;
pub mod counts;
pub mod depth;
mod frames;
mod functions;
mod gate;
mod growth;
pub mod growth_rate;
pub mod leak;
pub mod leak_command;
mod machine_code;
pub mod measure;
mod placement;
mod places;
mod retry;
mod rule;
mod shift;
mod sites;
mod size_levels;
pub mod taint;
mod target;
pub mod trace;
mod unmeasured;
pub mod valgrind;
pub mod worst;
pub mod worst_command;

pub use self::audit::{audit, leave_out};
pub use self::frames::Symbols;
pub use self::gate::{gate_leaks, offering};
pub use self::retry::retry;
pub use self::unmeasured::Unmeasured;
