//! Before 0.15, Groth16 is a module of bellman.

pub use bellman::groth16 as scheme;
