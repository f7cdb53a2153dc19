//! Hex, base32, base58 and bech32.

pub mod base32;
pub mod base58;
pub mod bech32;
mod common;
pub mod hex;

pub use self::common::Buffered;
