//! Times batches of pairs in such a way that only an input's bytes can give away its class.

use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::error::Error;
use crate::harness::{Call, Harness};
use crate::pair::{Class, Pair};

/// Makes one input of a class. It is called ahead of each batch, never between timed calls.
pub type Inputs<'a> = dyn FnMut(Class) -> Vec<u8> + 'a;

/// Short enough for load to be roughly steady within a batch, and for budgets to be kept.
const BATCH_TIME: Duration = Duration::from_millis(10);
/// Fewer would give no usable median of each order.
const MIN_PAIRS: usize = 16;
const MAX_PAIRS: usize = 1024;
/// Keeps the inputs from pushing the subject out of a second-level cache.
const MAX_ARENA_BYTES: usize = 256 << 10;
/// Pairs that are run and dropped, because preparing a batch leaves the subject cold.
const WARM_UP_PAIRS: usize = 2;

pub(super) struct Sampler {
    harness: Harness,
    rng: Rng,
    pairs: usize,
    /// The batch's inputs in the order of use, so that the timed loop never looks at a class.
    arena: Vec<u8>,
    lengths: Vec<usize>,
}

impl Sampler {
    pub fn new(seed: u64) -> Self {
        Self {
            harness: Harness::new(),
            // Forked, so that a caller who reuses the seed doesn't draw our coins as inputs.
            rng: Rng::with_seed(seed).fork(),
            pairs: MIN_PAIRS,
            arena: Vec::new(),
            lengths: Vec::new(),
        }
    }

    pub fn batch(&mut self, call: &mut Call, inputs: &mut Inputs) -> Result<Vec<Pair>, Error> {
        let started = Instant::now();
        let batch = self.sample(call, inputs)?;
        self.resize(started.elapsed());
        Ok(batch)
    }

    /// One batch of the same size from each side, taken in random order.
    pub fn batch_each(
        &mut self,
        old: &mut Call,
        new: &mut Call,
        inputs: &mut Inputs,
    ) -> Result<[Vec<Pair>; 2], Error> {
        let started = Instant::now();
        let sides: [&mut Call; 2] = [old, new];
        let mut batches = [Vec::new(), Vec::new()];
        let first = self.rng.usize(..2);
        for side in [first, 1 - first] {
            batches[side] = self.sample(sides[side], inputs)?;
        }
        self.resize(started.elapsed());
        Ok(batches)
    }

    fn sample(&mut self, call: &mut Call, inputs: &mut Inputs) -> Result<Vec<Pair>, Error> {
        let coins = self.prepare(inputs)?;
        let times_ns = self.time(call);
        let pairs = coins.into_iter().zip(times_ns.chunks(2)).skip(WARM_UP_PAIRS);
        Ok(pairs.map(|(first, ns)| Pair { first, first_ns: ns[0], second_ns: ns[1] }).collect())
    }

    fn prepare(&mut self, inputs: &mut Inputs) -> Result<Vec<Class>, Error> {
        self.arena.clear();
        self.lengths.clear();
        let prepare_pair = |_| {
            // Made in one order whatever the coin says, so that the heap doesn't record it.
            let (fixed, random) = (inputs(Class::Fixed), inputs(Class::Random));
            let (fixed_bytes, random_bytes) = (fixed.len(), random.len());
            if fixed_bytes != random_bytes {
                return Err(Error::UnequalLengths { fixed_bytes, random_bytes });
            }
            let first = Class::flip(&mut self.rng);
            for class in [first, first.other()] {
                self.arena.extend(if class == Class::Fixed { &fixed } else { &random });
                self.lengths.push(fixed_bytes);
            }
            Ok(first)
        };
        (0..WARM_UP_PAIRS + self.pairs).map(prepare_pair).collect()
    }

    #[inline(never)]
    fn time(&mut self, call: &mut Call) -> Vec<f64> {
        let mut rest = self.arena.as_slice();
        let time_next = |&length: &usize| {
            let input;
            (input, rest) = rest.split_at(length);
            self.harness.load(input);
            self.harness.time_ns(call, 1)
        };
        self.lengths.iter().map(time_next).collect()
    }

    fn resize(&mut self, took: Duration) {
        let by_time = self.pairs as f64 * BATCH_TIME.div_duration_f64(took);
        let by_space = self.pairs * MAX_ARENA_BYTES / self.arena.len().max(1);
        // Shrinking slowly keeps one descheduled batch from making the next one tiny.
        let wanted = (by_time as usize).max(self.pairs * 3 / 4).min(by_space);
        self.pairs = wanted.clamp(MIN_PAIRS, MAX_PAIRS);
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn inputs_come_first_and_calls_share_one_buffer_in_the_order_reported() {
        let seen = RefCell::new(Vec::new());
        let mut call = |input: &[u8]| seen.borrow_mut().push((input.as_ptr(), input[0]));
        let mut inputs = |class| {
            assert!(seen.borrow().is_empty(), "an input was made between calls");
            vec![class as u8; 32]
        };
        let batch = Sampler::new(1).batch(&mut call, &mut inputs).unwrap();

        let seen = seen.into_inner();
        assert!(seen.iter().all(|(address, _)| *address == seen[0].0));
        let called: Vec<u8> = seen[2 * WARM_UP_PAIRS..].iter().map(|(_, class)| *class).collect();
        let reported = batch.iter().flat_map(|pair| [pair.first as u8, pair.first.other() as u8]);
        assert_eq!(called, reported.collect::<Vec<_>>());
        assert!(batch.iter().any(|pair| pair.first != batch[0].first));
    }

    #[test]
    fn classes_of_different_lengths_are_refused() {
        let result = Sampler::new(1).batch(&mut |_| (), &mut |class| vec![0; class as usize]);
        assert_eq!(result, Err(Error::UnequalLengths { fixed_bytes: 0, random_bytes: 1 }));
    }
}
