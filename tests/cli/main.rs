//! End-to-end tests: the real binary, on real libraries and on fixtures with planted faults.
//!
//! `cargo test` runs the first tier. `cargo test -- --ignored` runs the second, which needs old
//! releases, heavy subjects or outside tools.

mod base;
mod configuration;
mod confinement;
mod differences;
mod elsewhere;
mod errors;
mod exchange;
mod families;
mod gate;
mod history;
mod hostile;
mod install;
mod interruption;
mod libraries;
mod page;
mod pairings;
mod peers;
mod planted;
mod programs;
mod releases;
mod replay;
mod sides;
mod support;
mod tables;
mod timing;
