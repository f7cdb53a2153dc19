//! Where a generator gets its choices.

use arbitrary::Unstructured;
use xxhash_rust::xxh3::xxh3_64;

/// The longest message or text that generators make.
pub const LONGEST: usize = 64 << 10;

/// Two streams of choices from one input of the fuzzer.
///
/// Shapes and contents are *read* from the input, so that a mutation changes one thing and the
/// fuzzer can climb. Lengths and filler are *rolled* from a hash of the whole input, so that it
/// can't: long inputs always hit more counters, and would otherwise take over the run.
pub struct Source<'a> {
    input: Unstructured<'a>,
    pub dice: fastrand::Rng,
}

impl<'a> Source<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Source { input: Unstructured::new(input), dice: fastrand::Rng::with_seed(xxh3_64(input)) }
    }

    pub fn byte(&mut self) -> u8 {
        self.input.arbitrary().unwrap_or(0)
    }

    /// Reads a number below `bound`, which is at most 256.
    pub fn below(&mut self, bound: usize) -> usize {
        usize::from(self.byte()) % bound
    }

    /// Reads a number below any `bound`, from as many bytes as that takes: one, up to 256.
    pub fn position(&mut self, bound: usize) -> usize {
        let number =
            (0..position_width(bound)).fold(0, |number, at| number | usize::from(self.byte()) << (8 * at));
        number % bound
    }

    /// Reads up to `length` bytes unchanged.
    pub fn take(&mut self, length: usize) -> &'a [u8] {
        self.input.bytes(length.min(self.input.len())).unwrap_or_default()
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// Reads `N` bytes unchanged, and rolls those that the input is too short for.
    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        let mut array = [0; N];
        let read = self.input.bytes(N.min(self.input.len())).unwrap_or_default();
        array[..read.len()].copy_from_slice(read);
        self.dice.fill(&mut array[read.len()..]);
        array
    }

    /// All the rest of the input, unchanged. Compare tracing depends on such a path.
    pub fn rest(&mut self) -> &'a [u8] {
        self.input.bytes(self.input.len()).unwrap_or_default()
    }

    /// The rest of the input, at times carried on to a rolled length.
    /// About one payload in `rarity` is longer than 4 KiB.
    pub fn payload(&mut self, rarity: u32) -> Vec<u8> {
        let mut payload = self.rest().to_vec();
        let length = match self.dice.u32(..rarity) {
            0 => self.length_within(4 << 10, LONGEST),
            1..8 => self.length_within(256, 4 << 10),
            _ if self.dice.u8(..8) == 0 => self.length_within(32, 256),
            _ => return payload,
        };
        let start = payload.len().min(length);
        payload.resize(length, 0);
        self.dice.fill(&mut payload[start..]);
        payload
    }

    /// The rest of the input, carried on to a rolled length: often beside a multiple of `block`, where
    /// padding and buffering change, and about once in `rarity` longer than 4 KiB.
    pub fn blocks(&mut self, block: usize, rarity: u32) -> Vec<u8> {
        let length = match self.dice.u8(..8) {
            _ if self.dice.u32(..rarity) == 0 => self.length_within(4 << 10, LONGEST),
            0 => self.dice.usize(..4),
            1..4 => (block * self.dice.usize(1..=5) + 1).saturating_sub(self.dice.usize(..=block / 8 + 2)),
            4 => self.dice.usize(..=2 * block),
            _ => self.length_within(256, 4 << 10),
        };
        let start = self.rest();
        let mut bytes = self.filler(length);
        bytes.iter_mut().zip(start).for_each(|(byte, read)| *byte = *read);
        bytes
    }

    /// Rolled bytes. Now and then they are all zeros or all ones, on which carries run furthest.
    pub fn filler(&mut self, length: usize) -> Vec<u8> {
        let roll = self.dice.u8(..32);
        let mut bytes = vec![if roll == 0 { 0 } else { 0xff }; length];
        if roll > 1 {
            self.dice.fill(&mut bytes);
        }
        bytes
    }

    /// Rolled bytes, of one of these lengths.
    pub fn one_of(&mut self, lengths: &[usize]) -> Vec<u8> {
        let length = self.roll(lengths);
        self.filler(length)
    }

    /// Rolled bytes, up to this many.
    pub fn up_to(&mut self, longest: usize) -> Vec<u8> {
        let length = self.dice.usize(..=longest);
        self.filler(length)
    }

    pub fn roll<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.dice.usize(..options.len())]
    }

    /// Flips one bit, if there is any.
    pub fn flip(&mut self, bytes: &mut [u8]) {
        let at = self.dice.usize(..bytes.len().max(1));
        bytes.get_mut(at).into_iter().for_each(|byte| *byte ^= 1 << self.dice.u8(..8));
    }

    /// Half of the time, a length beside a multiple of a likely block or buffer size.
    fn length_within(&mut self, shortest: usize, longest: usize) -> usize {
        let length = self.dice.usize(shortest..=longest);
        if self.dice.bool() {
            return length;
        }
        let block = self.dice.usize(3..=4) << self.dice.u32(2..shortest.ilog2() + 2);
        (length.next_multiple_of(block) + self.dice.usize(..7) - 3).min(longest)
    }

    /// Sizes for a streaming route to cut its data by. They include zero.
    pub fn chunks(&mut self) -> Vec<usize> {
        let count = self.dice.usize(1..=4);
        let size = |dice: &mut fastrand::Rng| match dice.u8(..8) {
            0..4 => dice.usize(..9),
            4..6 => dice.usize(..200),
            _ => (1 << dice.u32(4..13)) + dice.usize(..3) - 1,
        };
        (0..count).map(|_| size(&mut self.dice)).collect()
    }
}

/// The bytes from which [`Source::position`] reads `position`.
pub fn spell_position(position: usize, bound: usize) -> Vec<u8> {
    position.to_le_bytes()[..position_width(bound)].to_vec()
}

#[inline]
fn position_width(bound: usize) -> usize {
    ((bound - 1) | 1).ilog2() as usize / 8 + 1
}
