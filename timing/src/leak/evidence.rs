//! The paired, anytime-valid test: an e-value against "the input has no effect on time".
//!
//! Each bet scores a pair from the times alone, and the coin then gives the score its sign. The
//! one assumption is that the coins are fair. If the input has no effect, the times are independent
//! of the coins, so given all the times the signed scores are independent and symmetric, whatever
//! the drift, tails or ties. With S their sum and V the sum of their squares, exp(λS − λ²V/2) is
//! then a supermartingale for any λ, since cosh x ≤ exp(x²/2). So is any average of such terms, and
//! by Ville's inequality the chance that it ever reaches T is at most 1/T.
//!
//! A score may therefore use any times seen so far, to centre and scale itself, but no coin.

use serde::{Deserialize, Serialize};

use super::peak::{Peak, Window};
use crate::pair::{Class, Pair};
use crate::quantile::median;

/// One false alarm in a million leaves room for years of nightly runs. The data needed grows only
/// with the logarithm of this.
const ALARM: f64 = 1e6;

/// λ is averaged over centred normal distributions with these precisions, which suit leaks that
/// show after tens, thousands and hundreds of thousands of pairs.
const PRECISIONS: [f64; 3] = [4.0, 256.0, 16384.0];

/// Each bet with its width, whose unit is given in [`Shape::score`]. A ladder of widths costs
/// little: doubling the number of bets needs about 4% more data.
const BETS: [(Bet, f64); 18] = [
    (Bet::Sign, 1.0),
    (Bet::Peak, 1.0),
    (Bet::Difference, 2.0),
    (Bet::Difference, 16.0),
    (Bet::CalmDifference, 8.0),
    (Bet::CalmDifference, 32.0),
    (Bet::CalmDifference, 128.0),
    (Bet::CalmDifference, 512.0),
    (Bet::CalmDifference, 2048.0),
    (Bet::Spread, 2.0),
    (Bet::Spread, 16.0),
    (Bet::Tail, 4.0),
    (Bet::Tail, 16.0),
    (Bet::Tail, 64.0),
    (Bet::Tail, 256.0),
    (Bet::Tail, -4.0),
    (Bet::Tail, -16.0),
    (Bet::Tail, -64.0),
];

/// The evidence so far, in two numbers per bet.
#[derive(Debug, Clone)]
pub(super) struct Evidence {
    clock_step_ns: f64,
    log10_threshold: f64,
    gaps_ns: Window,
    sums: [f64; BETS.len()],
    squares: [f64; BETS.len()],
    pairs: u64,
}

impl Evidence {
    /// The threshold is multiplied by the number of `tests`, which is Bonferroni's correction.
    pub fn new(tests: u32, clock_step_ns: f64) -> Self {
        assert!(clock_step_ns > 0.0, "the clock's step must be positive");
        Self {
            clock_step_ns,
            log10_threshold: (ALARM * f64::from(tests.max(1))).log10(),
            gaps_ns: Window::default(),
            sums: [0.0; BETS.len()],
            squares: [0.0; BETS.len()],
            pairs: 0,
        }
    }

    pub fn push(&mut self, batch: &[Pair]) {
        if batch.is_empty() {
            return;
        }
        let peak = self.gaps_ns.advance(batch.iter().map(Pair::gap_ns), self.clock_step_ns);
        let shape = Shape::of(batch, peak, self.clock_step_ns);
        let sign = |pair: &Pair| if pair.first == Class::Fixed { 1.0 } else { -1.0 };
        let signs: Vec<f64> = batch.iter().map(sign).collect();
        for (index, (bet, width)) in BETS.into_iter().enumerate() {
            for (pair, sign) in batch.iter().zip(&signs) {
                let score = shape.score(bet, width, pair);
                self.sums[index] += sign * score;
                self.squares[index] += score * score;
            }
        }
        self.pairs += batch.len() as u64;
    }

    pub fn pairs(&self) -> u64 {
        self.pairs
    }

    pub fn alarmed(&self) -> bool {
        self.log10_e_value() >= self.log10_threshold
    }

    pub fn log10_threshold(&self) -> f64 {
        self.log10_threshold
    }

    pub fn log10_e_value(&self) -> f64 {
        ln_mean_exp(&self.ln_e_values()) / std::f64::consts::LN_10
    }

    pub fn strongest_bet(&self) -> Bet {
        let bets = BETS.into_iter().zip(self.ln_e_values());
        bets.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Bet::Sign, |((bet, _), _)| bet)
    }

    fn ln_e_values(&self) -> [f64; BETS.len()] {
        std::array::from_fn(|index| {
            ln_mean_exp(&PRECISIONS.map(|precision| {
                let total = self.squares[index] + precision;
                (self.sums[index].powi(2) / total + (precision / total).ln()) / 2.0
            }))
        })
    }
}

/// A way in which the classes might differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bet {
    /// One is the slower more often.
    Sign,
    /// One is slower on average, with large differences clipped.
    Difference,
    /// One is slower in the pairs that nothing disturbed. This keeps its power under load.
    CalmDifference,
    /// The same, with what counts as disturbed chosen from the data.
    Peak,
    /// One varies more.
    Spread,
    /// One has more of the rare slow calls, or of the rare fast ones.
    Tail,
}

/// The centres and scales of a batch, found without looking at its coins.
struct Shape {
    clock_step_ns: f64,
    /// Going first has a cost of its own, which would otherwise count as noise.
    gap_centre_ns: f64,
    gap_scale_ns: f64,
    gap_peak: Peak,
    time_centre_ns: f64,
    time_scale_ns: f64,
}

impl Shape {
    fn of(batch: &[Pair], gap_peak: Peak, clock_step_ns: f64) -> Self {
        let centre_and_scale = |of: fn(&Pair) -> f64| {
            let centre = median(batch.iter().map(of));
            let scale = median(batch.iter().map(|pair| (of(pair) - centre).abs()));
            (centre, scale.max(clock_step_ns))
        };
        let (gap_centre_ns, gap_scale_ns) = centre_and_scale(Pair::gap_ns);
        let (time_centre_ns, time_scale_ns) = centre_and_scale(|pair| pair.second_ns);
        Self { clock_step_ns, gap_centre_ns, gap_scale_ns, gap_peak, time_centre_ns, time_scale_ns }
    }

    /// How much the first call stands out from the second, from −1 to 1.
    fn score(&self, bet: Bet, width: f64, pair: &Pair) -> f64 {
        let gap_ns = pair.gap_ns() - self.gap_centre_ns;
        let excess = |ns: f64| (ns - self.time_centre_ns) * (width * self.time_scale_ns).recip();
        let (first, second) = (excess(pair.first_ns), excess(pair.second_ns));
        // The constant scales the biweight's largest pull to 1.
        let biweight =
            |width_ns: f64| Peak { width_ns, ..self.gap_peak }.pull_ns(pair.gap_ns()) * (3.49 / width_ns);
        match bet {
            Bet::Sign => (gap_ns / (width * self.clock_step_ns)).clamp(-1.0, 1.0),
            Bet::Difference => (gap_ns / (width * self.gap_scale_ns)).clamp(-1.0, 1.0),
            // This width doesn't follow the batch's, so noisy batches count for little.
            Bet::CalmDifference => biweight(width * self.clock_step_ns),
            Bet::Peak => biweight(width * self.gap_peak.width_ns),
            Bet::Spread => first.abs().min(1.0) - second.abs().min(1.0),
            Bet::Tail => f64::from(i8::from(first > 1.0) - i8::from(second > 1.0)),
        }
    }
}

fn ln_mean_exp(values: &[f64]) -> f64 {
    let largest = values.iter().copied().fold(f64::MIN, f64::max);
    let sum: f64 = values.iter().map(|value| (value - largest).exp()).sum();
    largest + (sum / values.len() as f64).ln()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic::{Machine, NOISES, Noise, STEP_NS, rare, shift, spread};

    fn alarm(noise: Noise, extra_ns: impl Fn(Class, &mut fastrand::Rng) -> f64) -> Option<Bet> {
        let (mut machine, mut evidence) = (Machine::new(noise, 1), Evidence::new(1, STEP_NS));
        (0..200).find_map(|_| {
            evidence.push(&machine.batch(&extra_ns));
            evidence.alarmed().then(|| evidence.strongest_bet())
        })
    }

    #[test]
    fn a_tenth_of_a_clock_step_is_found_in_every_noise() {
        for noise in NOISES {
            assert!(alarm(noise, shift(1.0)).is_some(), "{noise:?}");
            assert!(alarm(noise, shift(-1.0)).is_some(), "{noise:?}");
        }
    }

    #[test]
    fn leaks_that_leave_the_median_alone_are_found_and_named() {
        assert_eq!(alarm(Noise::Quiet, spread), Some(Bet::Spread));
        assert_eq!(alarm(Noise::Quiet, rare(1000)), Some(Bet::Tail));
    }

    /// The real threshold is too rare to test, so this checks the same bound at 20.
    #[test]
    fn without_a_leak_the_e_value_obeys_villes_bound() {
        for noise in NOISES {
            let reaches_twenty = |&seed: &u64| {
                let mut machine = Machine::new(noise, seed);
                let mut evidence = Evidence::new(1, STEP_NS);
                (0..8).any(|_| {
                    evidence.push(&machine.batch(shift(0.0)));
                    evidence.log10_e_value() >= 20f64.log10()
                })
            };
            assert!((0..40).filter(reaches_twenty).count() <= 2, "{noise:?}");
        }
    }

    #[test]
    fn more_tests_raise_the_threshold() {
        assert!((Evidence::new(100, STEP_NS).log10_threshold() - 8.0).abs() < 1e-9);
    }
}
