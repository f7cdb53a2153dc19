//! Ratios of cost with intervals, and the decision against a threshold.
//!
//! A round gives one log ratio per side, in which drift cancels. The median of a few rounds drops
//! those that were interrupted, and [`SpanMean`] gives the interval of these medians. This assumes
//! that the sides ran in random order, so that a disturbance is as likely to hit one as another.
//! Being medians, the ratios ignore a cost that falls on fewer than half of the inputs.

use std::collections::BTreeMap;

use super::report::{Change, CostReport, Scaling, SideCost, SizeCost};
use super::scaling;
use crate::interval::SpanMean;
use crate::quantile::median;
use dissent_results::Interval;

/// Odd, so that the median is unbiased, and enough to outvote three interrupted rounds.
pub(super) const GROUP_ROUNDS: usize = 7;

const BASELINE: usize = 0;
const CONTROL: usize = 1;
const FIRST_CANDIDATE: usize = 2;

/// Stands in for a reading of zero, which has no logarithm.
const LEAST_NS: f64 = 1e-3;

/// A comparison of costs, in memory that doesn't grow with the number of rounds.
#[derive(Debug, Clone)]
pub struct CostTest {
    sides: usize,
    threshold: f64,
    sizes: BTreeMap<usize, Rounds>,
}

impl CostTest {
    /// Starts a comparison of a baseline, its control and this many `candidates`.
    pub fn new(candidates: usize, threshold: f64) -> Self {
        Self { sides: FIRST_CANDIDATE + candidates, threshold, sizes: BTreeMap::new() }
    }

    /// Adds one round's time per call: the baseline's, the control's, then each candidate's.
    ///
    /// # Panics
    ///
    /// Unless there is one time per side.
    pub fn push(&mut self, size_bytes: usize, round_ns: &[f64]) {
        assert_eq!(round_ns.len(), self.sides, "a round needs one time per side");
        self.sizes.entry(size_bytes).or_insert_with(|| Rounds::new(self.sides)).push(round_ns);
    }

    /// The result so far. Look once: stopping on a result that one likes would bias it.
    pub fn report(&self) -> CostReport {
        CostReport {
            baseline: self.side(BASELINE),
            control: self.side(CONTROL),
            candidates: (FIRST_CANDIDATE..self.sides).map(|side| self.side(side)).collect(),
        }
    }

    fn side(&self, side: usize) -> SideCost {
        let at_size = |(&size_bytes, rounds): (&usize, &Rounds)| {
            let ln_ratio = rounds.ln_ratios[side].interval();
            let both = ln_ratio.zip(rounds.ln_ratios[CONTROL].interval());
            SizeCost {
                size_bytes,
                rounds: rounds.count,
                call_ns: rounds.ln_times[side].interval().map(Interval::exp),
                ratio: ln_ratio.map(Interval::exp),
                change: both.map_or(Change::Inconclusive, |(ln_ratio, ln_control)| {
                    judge(ln_ratio, ln_control, self.threshold.ln_1p())
                }),
            }
        };
        let sizes: Vec<SizeCost> = self.sizes.iter().map(at_size).collect();
        SideCost { fit: scaling::fit(&sizes), scaling: Scaling::of(&sizes), sizes }
    }
}

/// All arguments are logarithms of ratios.
fn judge(ratio: Interval, control: Interval, threshold: f64) -> Change {
    // Any gap that the control surely has is error of the method, so a change must clear it too.
    let bias = control.low.max(-control.high).max(0.0);
    if ratio.low > threshold + bias {
        Change::Slower
    } else if ratio.high < -threshold - bias {
        Change::Faster
    } else if ratio.low >= -threshold && ratio.high <= threshold && bias <= threshold {
        Change::Within
    } else {
        Change::Inconclusive
    }
}

/// The rounds at one size.
#[derive(Debug, Clone)]
struct Rounds {
    count: u64,
    group: Vec<Vec<f64>>,
    ln_times: Vec<SpanMean>,
    ln_ratios: Vec<SpanMean>,
}

impl Rounds {
    fn new(sides: usize) -> Self {
        let means = vec![SpanMean::default(); sides];
        Self { count: 0, group: Vec::new(), ln_times: means.clone(), ln_ratios: means }
    }

    fn push(&mut self, round_ns: &[f64]) {
        self.count += 1;
        self.group.push(round_ns.iter().map(|ns| ns.max(LEAST_NS).ln()).collect());
        if self.group.len() < GROUP_ROUNDS {
            return;
        }
        for side in 0..round_ns.len() {
            let rounds = self.group.iter();
            self.ln_times[side].push(median(rounds.clone().map(|ln| ln[side])), 1.0);
            self.ln_ratios[side].push(median(rounds.map(|ln| ln[side] - ln[BASELINE])), 1.0);
        }
        self.group.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::Change::{Faster, Inconclusive, Slower, Within};
    use super::*;
    use crate::synthetic::{Machine, NOISES, Noise};

    /// The candidates' results, given the true cost of each side from the baseline on.
    fn run(noise: Noise, seed: u64, rounds: usize, costs: &[f64]) -> Vec<SizeCost> {
        let (mut machine, mut rng) = (Machine::new(noise, seed), fastrand::Rng::with_seed(!seed));
        let mut test = CostTest::new(costs.len() - FIRST_CANDIDATE, 0.03);
        let (mut order, mut round_ns) = (Vec::from_iter(0..costs.len()), costs.to_vec());
        for _ in 0..rounds {
            rng.shuffle(&mut order);
            order.iter().for_each(|&side| round_ns[side] = machine.read_ns(5e4 * costs[side]));
            test.push(64, &round_ns);
        }
        test.report().candidates.into_iter().flat_map(|side| side.sizes).collect()
    }

    fn changes(results: &[SizeCost]) -> Vec<Change> {
        results.iter().map(|result| result.change).collect()
    }

    #[test]
    fn five_percent_is_flagged_and_less_than_two_is_not_in_every_noise() {
        for noise in NOISES {
            let mut covered = 0;
            for seed in 0..20 {
                let results = run(noise, seed, 1000, &[1.0, 1.0, 1.05, 0.95, 1.0, 1.015]);
                assert_eq!(changes(&results), [Slower, Faster, Within, Within], "{noise:?} {seed}");
                covered += usize::from(results[0].ratio.unwrap().contains(1.05));
            }
            assert!(covered >= 18, "{noise:?}: {covered}");
        }
    }

    #[test]
    fn a_biased_control_withholds_all_but_gross_changes() {
        let results = run(Noise::Quiet, 1, 500, &[1.0, 1.06, 1.05, 1.0, 2.0]);
        assert_eq!(changes(&results), [Inconclusive, Inconclusive, Slower]);
    }

    #[test]
    fn too_few_rounds_are_inconclusive() {
        assert_eq!(changes(&run(Noise::Quiet, 1, 55, &[1.0, 1.0, 2.0])), [Inconclusive]);
        assert_eq!(changes(&run(Noise::Quiet, 1, 56, &[1.0, 1.0, 2.0])), [Slower]);
    }
}

#[cfg(test)]
mod scaling_tests {
    use super::{CostTest, SideCost};
    use crate::cost::report::Slope::{Alike, Flatter, Steeper};
    use crate::synthetic::{Machine, NOISES, Noise};

    fn linear_ns(bytes: f64) -> f64 {
        2000.0 + 3.0 * bytes
    }

    fn run(noise: Noise, sizes_bytes: &[usize], cost_ns: fn(f64) -> f64) -> SideCost {
        let (mut machine, mut test) = (Machine::new(noise, 1), CostTest::new(1, 0.03));
        for &size in sizes_bytes.iter().cycle().take(300 * sizes_bytes.len()) {
            let round = [linear_ns, linear_ns, cost_ns].map(|ns| machine.read_ns(ns(size as f64)));
            test.push(size, &round);
        }
        test.report().candidates.remove(0)
    }

    const SIZES: [usize; 5] = [0, 128, 1024, 16_384, 65_536];

    #[test]
    fn fit_recovers_both_costs_and_admits_a_curve() {
        let fit = run(Noise::Quiet, &SIZES, linear_ns).fit.unwrap();
        assert!((fit.fixed_ns - 2000.0).abs() < 20.0 && (fit.per_byte_ns - 3.0).abs() < 0.03);
        assert!(fit.worst_misfit < 0.01);
        assert!(run(Noise::Quiet, &SIZES, |n| 500.0 + n * n).fit.unwrap().worst_misfit > 0.5);
    }

    #[test]
    fn only_a_changed_power_is_a_changed_growth_rate() {
        for noise in NOISES {
            let slope = |cost_ns| run(noise, &SIZES, cost_ns).scaling.unwrap().slope;
            assert_eq!(slope(|n| linear_ns(n) + n * n / 1e4), Steeper);
            assert_eq!(slope(|n| linear_ns(n.min(4096.0))), Flatter);
            assert_eq!(slope(|n| 2000.0 + 9.0 * n), Alike);
            assert_eq!(slope(|n| 6000.0 + 3.0 * n), Alike);
        }
    }

    #[test]
    fn one_size_has_neither_fit_nor_growth_rate() {
        let side = run(Noise::Quiet, &[64], linear_ns);
        assert_eq!((side.fit, side.scaling), (None, None));
    }
}
