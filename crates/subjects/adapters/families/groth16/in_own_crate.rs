//! From bellman 0.15, Groth16 is a crate.

pub use ::groth16 as scheme;
