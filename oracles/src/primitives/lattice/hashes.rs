//! The functions of FIPS 202, each on the concatenation of some parts.

use tiny_keccak::{Hasher, Sha3, Shake, Xof};

pub fn sha3_256(parts: &[&[u8]]) -> [u8; 32] {
    let mut digest = [0; 32];
    absorb(Sha3::v256(), parts).finalize(&mut digest);
    digest
}

pub fn sha3_512(parts: &[&[u8]]) -> [u8; 64] {
    let mut digest = [0; 64];
    absorb(Sha3::v512(), parts).finalize(&mut digest);
    digest
}

pub fn shake256(parts: &[&[u8]], length: usize) -> Vec<u8> {
    let mut output = vec![0; length];
    absorb(Shake::v256(), parts).finalize(&mut output);
    output
}

/// The endless output of SHAKE, for sampling by rejection.
pub struct Stream {
    shake: Shake,
    buffer: [u8; 56],
    used: usize,
}

impl Stream {
    pub fn shake128(parts: &[&[u8]]) -> Self {
        Stream::of(absorb(Shake::v128(), parts))
    }

    pub fn shake256(parts: &[&[u8]]) -> Self {
        Stream::of(absorb(Shake::v256(), parts))
    }

    fn of(mut shake: Shake) -> Self {
        let mut buffer = [0; _];
        shake.squeeze(&mut buffer);
        Stream { shake, buffer, used: 0 }
    }

    pub fn byte(&mut self) -> u8 {
        if self.used == self.buffer.len() {
            self.shake.squeeze(&mut self.buffer);
            self.used = 0;
        }
        self.used += 1;
        self.buffer[self.used - 1]
    }

    /// Three bytes, the lowest first.
    pub fn triple(&mut self) -> u32 {
        u32::from_le_bytes([self.byte(), self.byte(), self.byte(), 0])
    }
}

fn absorb<H: Hasher>(mut hasher: H, parts: &[&[u8]]) -> H {
    parts.iter().for_each(|part| hasher.update(part));
    hasher
}
