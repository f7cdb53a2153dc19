//! ChaCha's keystream: RFC 8439, Bernstein's original with its nonce of 8 bytes, and XChaCha with one of 24.

pub const BLOCK: usize = 64;

type State = [u32; 16];

pub struct ChaCha {
    /// The input of block zero.
    state: State,
    rounds: usize,
}

/// What follows the block whose counter is 2^32 - 1. The original carries, as libsodium's XChaCha does.
/// In RFC 8439 a carry would change the nonce.
#[derive(Clone, Copy)]
pub enum Overflow {
    Carry,
    Wrap,
}

impl ChaCha {
    /// The nonce's length chooses the variant. `None` if it, or the key's, isn't defined.
    pub fn new(key: &[u8], nonce: &[u8], rounds: usize) -> Option<Self> {
        if key.len() != 32 {
            return None;
        }
        let state = match nonce.len() {
            8 | 12 => state_of(key, nonce),
            24 => {
                // HChaCha makes a key from the first 16 bytes, with no final addition.
                let mixed = mix(state_of(key, &nonce[..16]), rounds);
                let mut state = state_of(key, &nonce[16..]);
                state[4..8].copy_from_slice(&mixed[..4]);
                state[8..12].copy_from_slice(&mixed[12..]);
                state
            }
            _ => return None,
        };
        Some(ChaCha { state, rounds })
    }

    /// `count` blocks, beginning with the one at `first`.
    pub fn keystream(&self, first: u64, count: usize, overflow: Overflow) -> Vec<u8> {
        let mut stream = Vec::with_capacity(count * BLOCK);
        for counter in first..first + count as u64 {
            let mut input = self.state;
            input[12] = counter as u32;
            if let Overflow::Carry = overflow {
                input[13] = input[13].wrapping_add((counter >> 32) as u32);
            }
            for (mixed, word) in mix(input, self.rounds).into_iter().zip(input) {
                stream.extend_from_slice(&mixed.wrapping_add(word).to_le_bytes());
            }
        }
        stream
    }
}

/// The nonce takes the last words, and leaves any before it to the counter.
fn state_of(key: &[u8], nonce: &[u8]) -> State {
    let mut bytes = [0; BLOCK];
    bytes[..16].copy_from_slice(b"expand 32-byte k");
    bytes[16..48].copy_from_slice(key);
    bytes[BLOCK - nonce.len()..].copy_from_slice(nonce);
    std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]))
}

fn mix(mut state: State, rounds: usize) -> State {
    for _ in 0..rounds / 2 {
        quarter_round(&mut state, [0, 4, 8, 12]);
        quarter_round(&mut state, [1, 5, 9, 13]);
        quarter_round(&mut state, [2, 6, 10, 14]);
        quarter_round(&mut state, [3, 7, 11, 15]);
        quarter_round(&mut state, [0, 5, 10, 15]);
        quarter_round(&mut state, [1, 6, 11, 12]);
        quarter_round(&mut state, [2, 7, 8, 13]);
        quarter_round(&mut state, [3, 4, 9, 14]);
    }
    state
}

#[inline(always)]
fn quarter_round(x: &mut State, [a, b, c, d]: [usize; 4]) {
    x[a] = x[a].wrapping_add(x[b]);
    x[d] = (x[d] ^ x[a]).rotate_left(16);
    x[c] = x[c].wrapping_add(x[d]);
    x[b] = (x[b] ^ x[c]).rotate_left(12);
    x[a] = x[a].wrapping_add(x[b]);
    x[d] = (x[d] ^ x[a]).rotate_left(8);
    x[c] = x[c].wrapping_add(x[d]);
    x[b] = (x[b] ^ x[c]).rotate_left(7);
}
