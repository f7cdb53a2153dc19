//! The oracles, through the interface that the engine uses.

mod base64;
mod bech32;
mod cases;
mod changes;
mod ciphers;
mod constructions;
mod ecdh;
mod ed25519;
mod identity;
mod judge;
mod lattice;
mod low_s;
mod minimiser;
mod modelless;
mod nonces;
mod passwords;
mod rsa;
mod support;
