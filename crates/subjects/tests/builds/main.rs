//! Builds of tiny crates: what is compiled once, what a build can't touch, and whose fault a failure is.

#![cfg(target_os = "linux")]

mod failures;
mod fidelity;
mod gaps;
mod isolation;
mod projects;
mod reuse;
mod yard;
