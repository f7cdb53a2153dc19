//! The choices that RSA adapters receive.

// An adapter may ignore them.
#![allow(dead_code)]

use crate::api::Field;

#[derive(Clone, Copy, PartialEq)]
pub enum Hash {
    Sha256,
    Sha384,
    Sha512,
    Sha1,
    Sha224,
    Sha512_224,
    Sha512_256,
    Sha3_224,
    Sha3_256,
    Sha3_384,
    Sha3_512,
}

/// The hash function of MGF1.
#[derive(Clone, Copy)]
pub enum MaskHash {
    Same,
    Other(Hash),
}

const HASHES: [Hash; 11] = {
    use Hash::*;
    [Sha256, Sha384, Sha512, Sha1, Sha224, Sha512_224, Sha512_256, Sha3_224, Sha3_256, Sha3_384, Sha3_512]
};

impl MaskHash {
    pub fn beside(self, hash: Hash) -> Hash {
        match self {
            MaskHash::Same => hash,
            MaskHash::Other(other) => other,
        }
    }
}

impl Field<'_> for Hash {
    fn read(bytes: &[u8]) -> Self {
        HASHES[usize::read(bytes)]
    }
}

impl Field<'_> for MaskHash {
    fn read(bytes: &[u8]) -> Self {
        usize::read(bytes).checked_sub(1).map_or(MaskHash::Same, |at| MaskHash::Other(HASHES[at]))
    }
}
