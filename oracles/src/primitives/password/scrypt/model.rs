//! scrypt, as in RFC 7914.

use sha2::Sha256;

use crate::primitives::password::pbkdf2;

/// 64 bytes, as little-endian words.
type Block = [u32; 16];

#[derive(Clone, Copy)]
pub struct Costs {
    /// N is two to this power.
    pub log_n: usize,
    pub r: usize,
    pub p: usize,
}

pub fn scrypt(password: &[u8], salt: &[u8], Costs { log_n, r, p }: Costs, length: usize) -> Vec<u8> {
    let mut mixed = Vec::new();
    for lane in pbkdf2::derive::<Sha256>(password, salt, 1, 128 * r * p).chunks(128 * r) {
        let block_of = |bytes: &[u8]| std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]));
        let blocks = ro_mix(lane.chunks(64).map(block_of).collect(), 1 << log_n);
        mixed.extend(blocks.iter().flatten().flat_map(|word| word.to_le_bytes()));
    }
    pbkdf2::derive::<Sha256>(password, &mixed, 1, length)
}

/// Section 5.
fn ro_mix(mut x: Vec<Block>, n: usize) -> Vec<Block> {
    let mut table = Vec::with_capacity(n);
    for _ in 0..n {
        let next = block_mix(&x);
        table.push(std::mem::replace(&mut x, next));
    }
    for _ in 0..n {
        // No N that fits in memory needs more than the first word of the last block.
        let chosen = &table[x[x.len() - 1][0] as usize % n];
        x.iter_mut().zip(chosen).for_each(|(block, other)| *block = xor(*block, *other));
        x = block_mix(&x);
    }
    x
}

/// Section 4. The results at even places come first.
fn block_mix(input: &[Block]) -> Vec<Block> {
    let (mut output, mut x) = (input.to_vec(), input[input.len() - 1]);
    for (at, &block) in input.iter().enumerate() {
        x = salsa20_8(xor(x, block));
        output[at / 2 + at % 2 * input.len() / 2] = x;
    }
    output
}

/// Section 3.
fn salsa20_8(input: Block) -> Block {
    let mut x = input;
    for _ in 0..4 {
        quarter_round(&mut x, [0, 4, 8, 12]);
        quarter_round(&mut x, [5, 9, 13, 1]);
        quarter_round(&mut x, [10, 14, 2, 6]);
        quarter_round(&mut x, [15, 3, 7, 11]);
        quarter_round(&mut x, [0, 1, 2, 3]);
        quarter_round(&mut x, [5, 6, 7, 4]);
        quarter_round(&mut x, [10, 11, 8, 9]);
        quarter_round(&mut x, [15, 12, 13, 14]);
    }
    std::array::from_fn(|at| x[at].wrapping_add(input[at]))
}

#[inline(always)]
fn quarter_round(x: &mut Block, [a, b, c, d]: [usize; 4]) {
    x[b] ^= x[a].wrapping_add(x[d]).rotate_left(7);
    x[c] ^= x[b].wrapping_add(x[a]).rotate_left(9);
    x[d] ^= x[c].wrapping_add(x[b]).rotate_left(13);
    x[a] ^= x[d].wrapping_add(x[c]).rotate_left(18);
}

fn xor(a: Block, b: Block) -> Block {
    std::array::from_fn(|at| a[at] ^ b[at])
}
