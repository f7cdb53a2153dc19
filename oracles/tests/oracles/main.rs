//! The oracles, through the interface that the engine uses.

mod base64;
mod cases;
mod constructions;
mod ed25519;
mod identity;
mod judge;
mod minimiser;
mod modelless;
mod nonces;
mod support;
