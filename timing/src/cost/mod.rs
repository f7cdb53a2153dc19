//! How the cost of several sides compares, across input sizes.
//!
//! A shared machine's speed can drift by half within seconds, so only ratios of neighbouring
//! measurements decide anything. Sizes are interleaved as well as sides, so that drift doesn't bend
//! the curve of cost against size.

mod ratio;
mod report;
mod scaling;

use std::time::Duration;

use fastrand::Rng;

pub use ratio::CostTest;
pub use report::{Change, CostReport, Scaling, SideCost, SizeCost, Slope};

use crate::budget::Budget;
use crate::error::Error;
use crate::harness::{Call, Harness};
use crate::quantile::median;
use ratio::GROUP_ROUNDS;

/// Calls are repeated to fill this long: a thousand steps of a coarse clock, yet far less than a
/// scheduler's time slice, so that most blocks run undisturbed even under load.
const BLOCK_NS: f64 = 50_000.0;
/// Reached only by a call that takes no time at all.
const MAX_BLOCK_CALLS: u32 = 1 << 16;

/// The subjects to compare.
pub struct Sides<'a> {
    /// The side that all ratios are taken against.
    pub baseline: &'a mut Call<'a>,
    /// The same code as the baseline, best loaded as a second copy. That shows what placement alone
    /// does, and doesn't train the baseline's branch predictions on each input.
    pub control: &'a mut Call<'a>,
    /// The other sides.
    pub candidates: Vec<&'a mut Call<'a>>,
}

/// Settings for [`compare`].
#[derive(Debug, Clone)]
pub struct CostOptions {
    /// All of it is used. Intervals need at least 56 rounds.
    pub budget: Budget,
    /// The least change to flag, as a fraction. The default of 3% lies above the 1 to 2% by which
    /// near-identical releases differ, and leaves room to show a 5% change.
    pub threshold: f64,
    /// Seeds the order of the sides.
    pub seed: u64,
}

impl Default for CostOptions {
    fn default() -> Self {
        Self { budget: Budget::time(Duration::from_secs(1)), threshold: 0.03, seed: 0 }
    }
}

/// Times every side at every size. `inputs` makes one input for a size, ahead of its use.
///
/// In each round all sides get the same fresh input, in random order. A side is called once to warm
/// it and then repeatedly on that input, so these are the costs of warm code.
///
/// # Errors
///
/// If there are no sizes.
pub fn compare(
    sides: Sides,
    sizes_bytes: &[usize],
    inputs: &mut dyn FnMut(usize) -> Vec<u8>,
    options: &CostOptions,
) -> Result<CostReport, Error> {
    if sizes_bytes.is_empty() {
        return Err(Error::Empty("input sizes"));
    }
    let mut test = CostTest::new(sides.candidates.len(), options.threshold);
    let mut calls = vec![sides.baseline, sides.control];
    calls.extend(sides.candidates);
    let mut sampler = Sampler { harness: Harness::new(), rng: Rng::with_seed(options.seed), calls };

    let mut allowance = options.budget.start();
    let block_calls: Vec<_> = sizes_bytes.iter().map(|&n| sampler.calibrate(&inputs(n))).collect();
    while allowance.remains() {
        for (&size_bytes, block_calls) in sizes_bytes.iter().zip(&block_calls) {
            for input in [(); GROUP_ROUNDS].map(|()| inputs(size_bytes)) {
                test.push(size_bytes, &sampler.round_ns(&input, block_calls));
            }
        }
        allowance.spend(GROUP_ROUNDS);
    }
    Ok(test.report())
}

struct Sampler<'a> {
    harness: Harness,
    rng: Rng,
    calls: Vec<&'a mut Call<'a>>,
}

impl Sampler<'_> {
    /// How many calls fill a block, for each side.
    fn calibrate(&mut self, input: &[u8]) -> Vec<u32> {
        self.harness.load(input);
        let fill = |call: &mut &mut Call| {
            let mut calls = 1;
            while calls < MAX_BLOCK_CALLS
                && median((0..3).map(|_| self.harness.time_ns(call, calls))) < BLOCK_NS
            {
                calls *= 2;
            }
            calls
        };
        let counts: Vec<u32> = self.calls.iter_mut().map(fill).collect();
        // Sides of like speed share one count, since a longer block spreads its start-up thinner.
        let like_baseline = counts[0] / 4..=counts[0] * 4;
        counts.iter().map(|n| if like_baseline.contains(n) { counts[0] } else { *n }).collect()
    }

    /// The time per call of each side.
    fn round_ns(&mut self, input: &[u8], block_calls: &[u32]) -> Vec<f64> {
        let mut order: Vec<usize> = (0..self.calls.len()).collect();
        self.rng.shuffle(&mut order);
        let mut times_ns = vec![0.0; order.len()];
        self.harness.load(input);
        for side in order {
            self.harness.time_ns(self.calls[side], 1);
            let block_ns = self.harness.time_ns(self.calls[side], block_calls[side]);
            times_ns[side] = block_ns / f64::from(block_calls[side]);
        }
        times_ns
    }
}
