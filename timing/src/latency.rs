//! The spread of single calls' times, with warm caches and with evicted ones.
//!
//! These are descriptions and not tests. The worst time includes whatever else the machine did
//! during that call, as a real deadline would.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Duration;

pub use dissent_results::{Latency, Quantiles};
use fastrand::Rng;

use crate::budget::Budget;
use crate::error::Error;
use crate::harness::{Call, Harness};

/// Warm calls are cheap beside an eviction, so each set gets this many for every evicted one.
const WARM_CALLS: usize = 16;
/// The smallest cache line in common use.
const LINE_BYTES: usize = 64;
/// The ratio between the edges of a histogram's bin.
const BIN_RATIO: f64 = 1.005;

/// Settings for [`measure`].
#[derive(Debug, Clone)]
pub struct LatencyOptions {
    /// All of it is used, and every set gets at least one evicted call.
    pub budget: Budget,
    /// The memory walked to evict the caches, which should exceed the largest of them. The walk
    /// leaves the branch predictors trained, and may leave code in the first-level cache.
    pub eviction_bytes: usize,
    /// Seeds the choice of inputs and the order of the sets.
    pub seed: u64,
}

impl Default for LatencyOptions {
    fn default() -> Self {
        Self { budget: Budget::time(Duration::from_secs(5)), eviction_bytes: 64 << 20, seed: 0 }
    }
}

/// Times calls on inputs drawn from each set, such as random inputs and the worst ones known.
///
/// The sets are interleaved, so their results can be compared. These come in the order given.
///
/// # Errors
///
/// If there are no sets, or one has no inputs.
pub fn measure(
    call: &mut Call,
    sets: &[&[Vec<u8>]],
    options: &LatencyOptions,
) -> Result<Vec<Latency>, Error> {
    if sets.is_empty() || sets.iter().any(|set| set.is_empty()) {
        return Err(Error::Empty("inputs"));
    }
    let (mut harness, mut rng) = (Harness::new(), Rng::with_seed(options.seed));
    // Not zeros, which the system could back with a single page.
    let mut ballast = vec![1u8; options.eviction_bytes];
    let mut histograms = vec![(Histogram::default(), Histogram::default()); sets.len()];
    let mut order: Vec<usize> = (0..sets.len()).collect();

    // A first call may build tables or fault pages in, which is neither of the cases measured.
    harness.load(&sets[0][0]);
    harness.time_ns(call, 1);

    let mut allowance = options.budget.start();
    loop {
        rng.shuffle(&mut order);
        for &index in &order {
            let (set, (warm, evicted)) = (sets[index], &mut histograms[index]);
            harness.load(&set[rng.usize(..set.len())]);
            evict(&mut ballast);
            evicted.push(harness.time_ns(call, 1));
            // One more call, because the second is still slower than those after it.
            harness.time_ns(call, 1);
            for _ in 0..WARM_CALLS {
                harness.load(&set[rng.usize(..set.len())]);
                warm.push(harness.time_ns(call, 1));
            }
        }
        allowance.spend(1);
        if !allowance.remains() {
            break;
        }
    }
    let summarise = |(warm, evicted): &(Histogram, Histogram)| {
        Some(Latency { warm: warm.quantiles()?, evicted: evicted.quantiles()? })
    };
    Ok(histograms.iter().filter_map(summarise).collect())
}

fn evict(ballast: &mut [u8]) {
    for byte in ballast.iter_mut().step_by(LINE_BYTES) {
        *byte = byte.wrapping_add(1);
    }
    black_box(ballast);
}

/// Counts times in bins 0.5% wide, of which a nanosecond to an hour needs fewer than 6,000.
#[derive(Debug, Clone, Default)]
pub struct Histogram {
    bins: BTreeMap<i32, u64>,
    worst_ns: f64,
}

impl Histogram {
    /// Adds one call's time.
    pub fn push(&mut self, time_ns: f64) {
        *self.bins.entry(time_ns.max(1.0).log(BIN_RATIO).ceil() as i32).or_default() += 1;
        self.worst_ns = self.worst_ns.max(time_ns);
    }

    /// `None` if there are no times.
    pub fn quantiles(&self) -> Option<Quantiles> {
        let calls: u64 = self.bins.values().sum();
        let percentile_ns = |percent: u64| {
            let mut seen = 0;
            let (&bin, _) = self.bins.iter().find(|&(_, count)| {
                seen += count;
                seen * 100 >= calls * percent
            })?;
            Some(BIN_RATIO.powi(bin).min(self.worst_ns))
        };
        Some(Quantiles {
            calls,
            median_ns: percentile_ns(50)?,
            p90_ns: percentile_ns(90)?,
            p99_ns: percentile_ns(99)?,
            worst_ns: self.worst_ns,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic::{Machine, NOISES};

    #[test]
    fn quantiles_are_within_half_a_percent_above_the_exact_ones() {
        assert_eq!(Histogram::default().quantiles(), None);
        for noise in NOISES {
            let (mut machine, mut histogram) = (Machine::new(noise, 1), Histogram::default());
            let mut times_ns: Vec<f64> = (0..10_000).map(|_| machine.read_ns(2e4)).collect();
            times_ns.iter().for_each(|&ns| histogram.push(ns));
            times_ns.sort_by(f64::total_cmp);
            let found = histogram.quantiles().unwrap();
            for (ns, rank) in [(found.median_ns, 5000), (found.p90_ns, 9000), (found.p99_ns, 9900)] {
                assert!((1.0..=BIN_RATIO).contains(&(ns / times_ns[rank - 1])), "{noise:?}");
            }
            assert_eq!(found.worst_ns, times_ns[9999]);
        }
    }
}
