//! AES-GCM, as in NIST SP 800-38D.

use ghash::GHash;
use ghash::universal_hash::UniversalHash;

use super::cipher::{Keys, Opened, Sealed, masked};
use crate::primitives::cipher::aes::{self, Aes, BLOCK, Counter};

const COUNTER: Counter = Counter { bits: 32, is_little_endian: false };

pub struct Gcm {
    aes: Box<dyn Aes>,
    hash: GHash,
    /// The counter block that masks the tag. The text's follow it.
    start: [u8; BLOCK],
}

impl Gcm {
    pub fn derive(key: &[u8], nonce: &[u8]) -> Option<Self> {
        let aes = aes::with_key(key).filter(|_| !nonce.is_empty())?;
        let mut hash_key = [0; BLOCK];
        aes.encrypt(&mut hash_key);
        let mut keys = Gcm { aes, hash: GHash::new(&hash_key.into()), start: 1u128.to_be_bytes() };
        match nonce.len() {
            12 => keys.start[..12].copy_from_slice(nonce),
            _ => keys.start = keys.hash(&[], nonce),
        }
        Some(keys)
    }

    fn tag(&self, aad: &[u8], ciphertext: &[u8]) -> Vec<u8> {
        self.crypt(0, &self.hash(aad, ciphertext))
    }

    fn crypt(&self, first_block: u64, text: &[u8]) -> Vec<u8> {
        masked(text, &COUNTER.keystream(&*self.aes, self.start, first_block, text.len().div_ceil(BLOCK)))
    }

    fn hash(&self, first: &[u8], second: &[u8]) -> [u8; BLOCK] {
        let mut hash = self.hash.clone();
        let lengths = ((first.len() as u128) << 64 | second.len() as u128) << 3;
        [first, second, &lengths.to_be_bytes()].iter().for_each(|part| hash.update_padded(part));
        hash.finalize().into()
    }
}

impl Keys for Gcm {
    fn seal(&self, aad: &[u8], plaintext: &[u8]) -> Sealed {
        let ciphertext = self.crypt(1, plaintext);
        Sealed { tag: self.tag(aad, &ciphertext), ciphertext }
    }

    fn open(&self, aad: &[u8], ciphertext: &[u8], _tag: &[u8]) -> Opened {
        Opened { plaintext: self.crypt(1, ciphertext), right_tag: self.tag(aad, ciphertext) }
    }
}
