//! The planted control: how small a leak this very run would have found.
//!
//! Power varies sharply with load, so silence means nothing by itself. The control takes the run's
//! own times, flips new coins to erase any real leak, adds a delay to one class and runs the same
//! test. Each time the delay is found, it starts afresh with half of it.
//!
//! The delay is added to the readings and not executed, since a processor can hide a few planted
//! instructions or turn them into a mispredicted branch, and their true size would be unknown.

use fastrand::Rng;

use super::evidence::Evidence;
use crate::pair::{Class, Pair};
use crate::quantile::median;

/// The first delay, in scales of the noise, is one that a few dozen pairs reveal.
const FIRST_DELAY_SCALES: f64 = 2.0;
/// Less than a processor cycle. No smaller bound is claimed.
const LEAST_DELAY_NS: f64 = 0.125;
/// A delay that was only just found would be missed about half the time. So it counts only once
/// the real test has had this many times the pairs that finding it took.
const HEADROOM: u64 = 3;

#[derive(Debug, Clone)]
pub(super) struct Control {
    rng: Rng,
    clock_step_ns: f64,
    blank: Evidence,
    evidence: Evidence,
    delay_ns: Option<f64>,
    /// Each delay found, largest first, with the pairs that it took.
    found: Vec<(f64, u64)>,
    pairs: u64,
}

impl Control {
    pub fn new(tests: u32, clock_step_ns: f64, seed: u64) -> Self {
        let blank = Evidence::new(tests, clock_step_ns);
        Self {
            // Its coins must be independent of the sampler's.
            rng: Rng::with_seed(!seed),
            clock_step_ns,
            evidence: blank.clone(),
            blank,
            delay_ns: None,
            found: Vec::new(),
            pairs: 0,
        }
    }

    pub fn push(&mut self, batch: &[Pair]) {
        self.pairs += batch.len() as u64;
        let Some(delay_ns) = self.delay_ns.or_else(|| self.first_delay_ns(batch)) else { return };
        if delay_ns < LEAST_DELAY_NS {
            return;
        }
        let planted: Vec<Pair> = batch.iter().map(|pair| self.plant(pair, delay_ns)).collect();
        self.evidence.push(&planted);
        self.delay_ns = Some(delay_ns);
        if self.evidence.alarmed() {
            self.found.push((delay_ns, self.evidence.pairs()));
            self.evidence = self.blank.clone();
            self.delay_ns = Some(delay_ns / 2.0);
        }
    }

    /// The smallest planted delay that was found with data to spare.
    pub fn bound_ns(&self) -> Option<f64> {
        let safe = self.found.iter().rfind(|(_, pairs)| pairs * HEADROOM <= self.pairs);
        safe.map(|&(delay_ns, _)| delay_ns)
    }

    fn first_delay_ns(&self, batch: &[Pair]) -> Option<f64> {
        // A clock that stands still would make any planted delay obvious, and no real one.
        if batch.iter().all(|pair| pair.first_ns == 0.0 && pair.second_ns == 0.0) {
            return None;
        }
        let scale_ns = median(batch.iter().map(|pair| pair.gap_ns().abs())).max(self.clock_step_ns);
        Some((FIRST_DELAY_SCALES * scale_ns).log2().ceil().exp2().max(LEAST_DELAY_NS))
    }

    fn plant(&mut self, pair: &Pair, delay_ns: f64) -> Pair {
        // A real 1 ns shows on a 10 ns clock as a whole step one time in ten. Adding it exactly
        // would break every tie the same way, and overstate the run's power.
        let shown_ns = (delay_ns / self.clock_step_ns + self.rng.f64()).floor() * self.clock_step_ns;
        let mut planted = Pair { first: Class::flip(&mut self.rng), ..*pair };
        match planted.first {
            Class::Fixed => planted.first_ns += shown_ns,
            Class::Random => planted.second_ns += shown_ns,
        }
        planted
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic::{Machine, NOISES, Noise, STEP_NS, shift};

    fn bound_ns(noise: Noise, seed: u64, batches: usize) -> f64 {
        let (mut machine, mut control) = (Machine::new(noise, seed), Control::new(1, STEP_NS, seed));
        (0..batches).for_each(|_| control.push(&machine.batch(shift(0.0))));
        control.bound_ns().unwrap()
    }

    #[test]
    fn a_real_leak_of_the_size_ruled_out_is_found_in_as_many_pairs() {
        for noise in NOISES {
            for seed in 0..5 {
                let leak = shift(bound_ns(noise, seed, 20));
                let mut machine = Machine::new(noise, seed);
                let mut evidence = Evidence::new(1, STEP_NS);
                (0..20).for_each(|_| evidence.push(&machine.batch(leak)));
                assert!(evidence.alarmed(), "{noise:?}, seed {seed}");
            }
        }
    }

    #[test]
    fn the_bound_tightens_with_data() {
        assert!(bound_ns(Noise::Quiet, 1, 100) < bound_ns(Noise::Quiet, 1, 10));
    }

    #[test]
    fn a_stopped_clock_rules_out_nothing() {
        let mut control = Control::new(1, STEP_NS, 1);
        let batch = [Pair { first: Class::Fixed, first_ns: 0.0, second_ns: 0.0 }; 500];
        (0..10).for_each(|_| control.push(&batch));
        assert_eq!(control.bound_ns(), None);
    }
}
