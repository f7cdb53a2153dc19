//! blst before its groups could be used from Rust.

use super::family::{keys_in_g1, keys_in_g2};
use crate::api::Entry;

pub const ENTRIES: &[&[&[Entry]]] =
    &[keys_in_g1::ENTRIES[0], keys_in_g1::ENTRIES[1], keys_in_g2::ENTRIES[0], keys_in_g2::ENTRIES[1]];
