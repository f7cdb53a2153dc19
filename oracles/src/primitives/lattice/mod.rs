//! ML-KEM and ML-DSA, and what the two have in common.

mod bits;
mod examples;
mod hashes;
mod keys;
mod memo;
pub mod ml_dsa;
pub mod ml_kem;
mod open;
mod ring;
