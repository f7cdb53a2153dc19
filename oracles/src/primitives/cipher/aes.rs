//! The block cipher of FIPS 197. A pinned library stands as its model, and the modes over it are our own.

use aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use aes::{Aes128, Aes192, Aes256, Block};

pub const BLOCK: usize = 16;
pub const KEY_LENGTHS: &[usize] = &[16, 32, 24];

/// An expanded key. Each function works on every whole block of its buffer, in place.
pub trait Aes {
    fn encrypt(&self, blocks: &mut [u8]);
    fn decrypt(&self, blocks: &mut [u8]);
}

/// `None` if the key is of no defined length.
pub fn with_key(key: &[u8]) -> Option<Box<dyn Aes>> {
    Some(match key.len() {
        16 => Box::new(Aes128::new_from_slice(key).ok()?),
        24 => Box::new(Aes192::new_from_slice(key).ok()?),
        _ => Box::new(Aes256::new_from_slice(key).ok()?),
    })
}

impl<C: BlockCipherEncrypt<BlockSize = aes::cipher::consts::U16> + BlockCipherDecrypt> Aes for C {
    fn encrypt(&self, blocks: &mut [u8]) {
        self.encrypt_blocks(Block::slice_as_chunks_mut(blocks).0);
    }

    fn decrypt(&self, blocks: &mut [u8]) {
        self.decrypt_blocks(Block::slice_as_chunks_mut(blocks).0);
    }
}

/// The part of a counter block that counts. It wraps, and the rest never changes (SP 800-38A, appendix B.1).
#[derive(Clone, Copy)]
pub struct Counter {
    pub bits: u32,
    /// It is then the first bytes of the block, as in RFC 8452, and otherwise the last.
    pub is_little_endian: bool,
}

impl Counter {
    pub fn largest(self) -> u128 {
        u128::MAX >> (128 - self.bits)
    }

    /// The block as a number whose lowest bits are the counter.
    pub fn read(self, block: [u8; BLOCK]) -> u128 {
        if self.is_little_endian { u128::from_le_bytes(block) } else { u128::from_be_bytes(block) }
    }

    pub fn write(self, number: u128) -> [u8; BLOCK] {
        if self.is_little_endian { number.to_le_bytes() } else { number.to_be_bytes() }
    }

    /// `count` blocks of the keystream that starts from `initial`, beginning with the one at `first`.
    pub fn keystream(self, aes: &dyn Aes, initial: [u8; BLOCK], first: u64, count: usize) -> Vec<u8> {
        let (initial, mask) = (self.read(initial), self.largest());
        let mut blocks = Vec::with_capacity(count * BLOCK);
        for index in first..first + count as u64 {
            let counter = initial.wrapping_add(index.into()) & mask;
            blocks.extend_from_slice(&self.write(initial & !mask | counter));
        }
        aes.encrypt(&mut blocks);
        blocks
    }
}
