//! The examples run to kilobytes, so only their digests are kept. The model makes the bytes, and is held to those.

use std::collections::BTreeMap;

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::keys::KeyPair;

/// SHA-256, in hex. `examples.toml` says of what.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Digests {
    public_key: String,
    secret_key: String,
    answer: String,
}

impl Digests {
    pub fn of(primitive: &str) -> Self {
        let mut all: BTreeMap<String, Digests> =
            toml::from_str(include_str!("examples.toml")).expect("tests read the examples");
        all.remove(primitive).expect("tests read the examples")
    }

    /// Panics if the model has made other bytes, which would be a bug that tests show.
    pub fn confirm(&self, keys: &KeyPair, answer: &[u8]) {
        let made = [&keys.public, &keys.secret, answer].map(|bytes| hex::encode(Sha256::digest(bytes)));
        assert_eq!(made.each_ref(), [&self.public_key, &self.secret_key, &self.answer], "the model is wrong");
    }
}
