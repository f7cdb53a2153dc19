//! Argon2, as in RFC 9106, and its earlier version 16.

/// 1 KiB, as little-endian words.
type Block = [u64; 128];

const SLICES: usize = 4;

/// With the numbers that stand for them in the hash.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    D = 0,
    I = 1,
    Id = 2,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub password: &'a [u8],
    pub salt: &'a [u8],
    pub secret: &'a [u8],
    pub associated_data: &'a [u8],
    pub memory_kib: usize,
    pub passes: usize,
    pub lanes: usize,
    pub length: usize,
    pub variant: Variant,
    /// 19 or 16.
    pub version: usize,
}

struct Segment {
    pass: usize,
    slice: usize,
    lane: usize,
}

impl Request<'_> {
    /// Section 3.2. The parameters must be within its limits.
    pub fn derive(&self) -> Vec<u8> {
        let (seed, columns) = (self.seed(), SLICES * self.segment_length());
        let mut memory = vec![vec![[0; 128]; columns]; self.lanes];
        for (lane, blocks) in memory.iter_mut().enumerate() {
            for (column, block) in blocks[..2].iter_mut().enumerate() {
                let bytes = long_hash(&[&seed[..], &word(column), &word(lane)].concat(), 1024);
                *block = std::array::from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at]));
            }
        }
        for pass in 0..self.passes {
            for slice in 0..SLICES {
                for lane in 0..self.lanes {
                    self.fill(&mut memory, &Segment { pass, slice, lane });
                }
            }
        }
        let last = memory.iter().fold([0; 128], |sum, lane| xor(&sum, &lane[columns - 1]));
        long_hash(last.map(u64::to_le_bytes).as_flattened(), self.length)
    }

    pub fn segment_length(&self) -> usize {
        self.memory_kib / (SLICES * self.lanes)
    }

    /// H_0.
    fn seed(&self) -> Vec<u8> {
        let numbers =
            [self.lanes, self.length, self.memory_kib, self.passes, self.version, self.variant as usize];
        let mut input = numbers.map(word).concat();
        for part in [self.password, self.salt, self.secret, self.associated_data] {
            input.extend(word(part.len()));
            input.extend(part);
        }
        blake2b(&input, 64)
    }

    fn fill(&self, memory: &mut [Vec<Block>], segment: &Segment) {
        let &Segment { pass, slice, lane } = segment;
        let (length, columns) = (self.segment_length(), memory[0].len());
        let is_independent =
            self.variant == Variant::I || (self.variant == Variant::Id && pass == 0 && slice < 2);
        let addresses = if is_independent { self.addresses(segment) } else { Vec::new() };
        let is_first = pass == 0 && slice == 0;
        for index in if is_first { 2..length } else { 0..length } {
            let column = slice * length + index;
            let previous = &memory[lane][(column + columns - 1) % columns];
            let random = if is_independent { addresses[index] } else { previous[0] };
            let other_lane = if is_first { lane } else { (random >> 32) as usize % self.lanes };

            // Section 3.4.2: the blocks that may be used, and one of them with a bias to the newest.
            let finished = length * if pass == 0 { slice } else { SLICES - 1 };
            let usable =
                if other_lane == lane { finished + index - 1 } else { finished - usize::from(index == 0) };
            let x = (random as u32 as u64).pow(2) >> 32;
            let age = ((usable as u64 * x) >> 32) as usize;
            let oldest = if pass == 0 { 0 } else { (slice + 1) * length };
            let mut block = compress(previous, &memory[other_lane][(oldest + usable - 1 - age) % columns]);

            if pass > 0 && self.version == 19 {
                block = xor(&block, &memory[lane][column]);
            }
            memory[lane][column] = block;
        }
    }

    /// Section 3.4.1.2: a number for each block of the segment, which no secret goes into.
    fn addresses(&self, &Segment { pass, slice, lane }: &Segment) -> Vec<u64> {
        let blocks = SLICES * self.segment_length() * self.lanes;
        let mut addresses = Vec::new();
        for counter in 1..=self.segment_length().div_ceil(128) {
            let mut input = [0; 128];
            let start = [pass, lane, slice, blocks, self.passes, self.variant as usize, counter];
            input[..7].copy_from_slice(&start.map(|number| number as u64));
            addresses.extend(compress(&[0; 128], &compress(&[0; 128], &input)));
        }
        addresses
    }
}

/// H', of section 3.3.
fn long_hash(input: &[u8], length: usize) -> Vec<u8> {
    let mut link = blake2b(&[&word(length), input].concat(), length.min(64));
    let mut output = Vec::new();
    while length - output.len() > 64 {
        output.extend(&link[..32]);
        link = blake2b(&link, (length - output.len()).min(64));
    }
    output.extend(link);
    output
}

/// G, of section 3.5. The block is a square of eight by eight pairs of words.
fn compress(x: &Block, y: &Block) -> Block {
    let sum = xor(x, y);
    let mut block = sum;
    for row in 0..8 {
        permute(&mut block, |at| 16 * row + at);
    }
    for column in 0..8 {
        permute(&mut block, |at| 2 * column + 16 * (at / 2) + at % 2);
    }
    xor(&block, &sum)
}

/// P, of section 3.6, on the 16 words that `place` picks.
fn permute(block: &mut Block, place: impl Fn(usize) -> usize) {
    let mut v: [u64; 16] = std::array::from_fn(|at| block[place(at)]);
    mix(&mut v, [0, 4, 8, 12]);
    mix(&mut v, [1, 5, 9, 13]);
    mix(&mut v, [2, 6, 10, 14]);
    mix(&mut v, [3, 7, 11, 15]);
    mix(&mut v, [0, 5, 10, 15]);
    mix(&mut v, [1, 6, 11, 12]);
    mix(&mut v, [2, 7, 8, 13]);
    mix(&mut v, [3, 4, 9, 14]);
    for (at, word) in v.into_iter().enumerate() {
        block[place(at)] = word;
    }
}

#[inline(always)]
fn mix(v: &mut [u64; 16], [a, b, c, d]: [usize; 4]) {
    let add =
        |x: u64, y: u64| x.wrapping_add(y).wrapping_add((x as u32 as u64 * y as u32 as u64).wrapping_mul(2));
    v[a] = add(v[a], v[b]);
    v[d] = (v[d] ^ v[a]).rotate_right(32);
    v[c] = add(v[c], v[d]);
    v[b] = (v[b] ^ v[c]).rotate_right(24);
    v[a] = add(v[a], v[b]);
    v[d] = (v[d] ^ v[a]).rotate_right(16);
    v[c] = add(v[c], v[d]);
    v[b] = (v[b] ^ v[c]).rotate_right(63);
}

fn xor(a: &Block, b: &Block) -> Block {
    std::array::from_fn(|at| a[at] ^ b[at])
}

fn blake2b(input: &[u8], length: usize) -> Vec<u8> {
    blake2b_simd::Params::new().hash_length(length).hash(input).as_bytes().to_vec()
}

fn word(number: usize) -> [u8; 4] {
    (number as u32).to_le_bytes()
}
