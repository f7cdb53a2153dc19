//! The primitives over pairing-friendly curves, and what they share: encodings, a reader that notes
//! what is odd, and generators of odd points and scalars.

pub mod bls;
pub mod bls12_381;
pub mod bn254;
mod classes;
mod form;
pub mod groth16;
mod points;
pub mod poseidon;
mod reader;
mod scalars;
