//! The hash functions that the paddings can use, and what RFC 8017 builds from one.

use super::der;
use crate::primitives::hash::Algorithm;

pub struct Hash {
    pub name: &'static str,
    /// The contents of its object identifier.
    pub identifier: &'static [u8],
}

/// Under 2.16.840.1.101.3.4.2.
macro_rules! nist {
    ($name:literal, $last:literal) => {
        Hash { name: $name, identifier: &[0x60, 0x86, 0x48, 1, 0x65, 3, 4, 2, $last] }
    };
}

/// The options of the field `hash`. Adapters know them by position.
pub static HASHES: [Hash; 11] = [
    nist!("sha256", 1),
    nist!("sha384", 2),
    nist!("sha512", 3),
    Hash { name: "sha1", identifier: &[0x2b, 0x0e, 3, 2, 0x1a] },
    nist!("sha224", 4),
    nist!("sha512-224", 5),
    nist!("sha512-256", 6),
    nist!("sha3-224", 7),
    nist!("sha3-256", 8),
    nist!("sha3-384", 9),
    nist!("sha3-512", 10),
];
pub const SHA1: usize = 3;

impl Hash {
    pub fn size(&self) -> usize {
        Algorithm::named(self.name).size
    }

    pub fn digest(&self, parts: &[&[u8]]) -> Vec<u8> {
        Algorithm::named(self.name).digest(parts)
    }

    /// `bytes`, XORed with the MGF1 of `seed` (appendix B.2.1).
    pub fn mask(&self, seed: &[u8], bytes: &[u8]) -> Vec<u8> {
        let mask = (0u32..).flat_map(|counter| self.digest(&[seed, &counter.to_be_bytes()]));
        bytes.iter().zip(mask).map(|(byte, mask)| byte ^ mask).collect()
    }

    /// The `DigestInfo` of section 9.2. The right `parameters` are [`der::NULL`].
    pub fn digest_info(&self, parameters: &[u8], digest: &[u8]) -> Vec<u8> {
        let algorithm = der::sequence(&[&der::element(der::IDENTIFIER, self.identifier), parameters]);
        der::sequence(&[&algorithm, &der::element(der::OCTETS, digest)])
    }
}
