//! The pinned releases, with a function for each family that their declarations name. `build.rs` writes these.

use crate::Subject;

include!(concat!(env!("OUT_DIR"), "/subjects.rs"));
