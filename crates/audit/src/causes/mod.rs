//! One cause, one entry: which changed lines lie behind a finding, and in which crate.
//!
//! A finding's example is run on the reach builds, and so are inputs like it on which both sides
//! agree. What only the example runs is its cause. `tracer` and `single_bump` run subjects. The
//! decisions are pure functions over traces, in `cause`, `group`, `kin`, `separate` and `blame`.

mod attribute;
mod blame;
mod cause;
mod controls;
mod group;
mod kin;
mod lines;
mod maps;
mod namer;
mod separate;
mod single_bump;
mod trace;
mod tracer;

pub use attribute::{amend_file, attribute, name_other_changes};
pub use group::id_of;
pub use namer::Namer;
pub use trace::Trace;
pub use tracer::Tracer;
