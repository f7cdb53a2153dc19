//! AES-GCM-SIV, as in RFC 8452.

use ghash::GHash;
use ghash::universal_hash::UniversalHash;

use super::cipher::{Keys, Opened, Sealed, masked};
use crate::primitives::cipher::aes::{self, Aes, BLOCK, Counter};
use crate::source::Source;

const COUNTER: Counter = Counter { bits: 32, is_little_endian: true };
const TOP_BIT: u128 = 1 << 127;

/// The keys for one nonce. Blocks are little-endian numbers here, as in the RFC.
pub struct GcmSiv {
    authentication: u128,
    encryption: Box<dyn Aes>,
    nonce: u128,
}

impl GcmSiv {
    pub fn derive(key: &[u8], nonce: &[u8]) -> Option<Self> {
        let aes = aes::with_key(key).filter(|_| key.len() != 24 && nonce.len() == 12)?;
        let nonce = number_of(nonce);
        let blocks = COUNTER.keystream(&*aes, (nonce << 32).to_le_bytes(), 0, 2 + key.len() / 8);
        let halves: Vec<u8> = blocks.chunks(BLOCK).flat_map(|block| &block[..8]).copied().collect();
        let (authentication, encryption) = halves.split_at(BLOCK);
        Some(GcmSiv {
            authentication: number_of(authentication),
            encryption: aes::with_key(encryption)?,
            nonce,
        })
    }

    fn tag(&self, aad: &[u8], plaintext: &[u8]) -> Vec<u8> {
        let mut block = ((self.hash(aad, plaintext) ^ self.nonce) & !TOP_BIT).to_le_bytes();
        self.encryption.encrypt(&mut block);
        block.to_vec()
    }

    fn crypt(&self, tag: &[u8], text: &[u8]) -> Vec<u8> {
        let initial = (number_of(tag) | TOP_BIT).to_le_bytes();
        masked(text, &COUNTER.keystream(&*self.encryption, initial, 0, text.len().div_ceil(BLOCK)))
    }

    fn hash(&self, aad: &[u8], plaintext: &[u8]) -> u128 {
        let lengths = ((plaintext.len() as u128) << 64 | aad.len() as u128) << 3;
        let blocks = aad.chunks(BLOCK).chain(plaintext.chunks(BLOCK)).map(number_of);
        polyval(self.authentication, &mut blocks.chain([lengths]))
    }
}

impl Keys for GcmSiv {
    fn seal(&self, aad: &[u8], plaintext: &[u8]) -> Sealed {
        let tag = self.tag(aad, plaintext);
        Sealed { ciphertext: self.crypt(&tag, plaintext), tag }
    }

    /// The tag is also the first counter, so one of another length decrypts to noise.
    fn open(&self, aad: &[u8], ciphertext: &[u8], tag: &[u8]) -> Opened {
        let plaintext = self.crypt(&tag[..tag.len().min(BLOCK)], ciphertext);
        Opened { right_tag: self.tag(aad, &plaintext), plaintext }
    }

    /// At times makes the plaintext whole blocks, and solves for the last, so that the counter wraps within it.
    fn steer(&self, aad: &[u8], plaintext: &mut Vec<u8>, source: &mut Source) {
        // The inverse takes as long as dozens of cases.
        if source.dice.u8(..4) > 0 {
            return;
        }
        let blocks = (plaintext.len() / BLOCK).max(2);
        plaintext.resize(blocks * BLOCK, 0);
        // Only half of all tags are the encryption of a block whose top bit is clear.
        let wanted = loop {
            let counter = u32::MAX - source.dice.u32(..blocks as u32 - 1);
            let mut block = (source.dice.u128(..) << 32 | u128::from(counter)).to_le_bytes();
            self.encryption.decrypt(&mut block);
            if number_of(&block) & TOP_BIT == 0 {
                break number_of(&block) ^ self.nonce;
            }
        };
        // The last block is multiplied by the key twice, as the lengths follow it.
        let divisor = inverse(dot(self.authentication, self.authentication));
        let change = dot(wanted ^ self.hash(aad, plaintext), divisor);
        let last = &mut plaintext[(blocks - 1) * BLOCK..];
        last.copy_from_slice(&(number_of(last) ^ change).to_le_bytes());
    }
}

/// Through GHASH, on reversed bytes and with the key times x, as appendix A gives it.
fn polyval(key: u128, blocks: &mut dyn Iterator<Item = u128>) -> u128 {
    let times_x = (key >> 1) ^ ((key & 1) * (0xe1 << 120));
    let mut hash = GHash::new(&times_x.to_be_bytes().into());
    let reversed: Vec<[u8; BLOCK]> = blocks.map(u128::to_be_bytes).collect();
    hash.update_padded(reversed.as_flattened());
    u128::from_be_bytes(hash.finalize().into())
}

/// The field's product, times x^-128.
fn dot(a: u128, b: u128) -> u128 {
    polyval(a, &mut [b].into_iter())
}

/// Under `dot`, by Fermat: the power 2^128 - 2.
fn inverse(element: u128) -> u128 {
    let mut power = element;
    for _ in 1..127 {
        power = dot(dot(power, power), element);
    }
    dot(power, power)
}

/// Of up to a block, padded with zeros.
fn number_of(bytes: &[u8]) -> u128 {
    let mut block = [0; BLOCK];
    block[..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(block)
}
