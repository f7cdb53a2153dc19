//! Whether a new version leaks more than the old one.
//!
//! "Both leak exactly alike" is never true of code at two addresses, so enough data would always
//! reject it. The null here is wider: in every view of size, the new leak is at most a factor times
//! the old one, plus a margin. To reject it, the new side must also raise the exact alarm of
//! [`Evidence`], so a side with no leak is blamed at most once in a million.
//!
//! The comparison of sizes is approximate. It takes the two sides' errors as independent and
//! normal, and allows for looking after every batch by widening the intervals.

use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::options::GrowthOptions;
use super::size::{LeakSize, Sizer, WIDENING};
use crate::pair::Pair;

/// A comparison of two sides' leaks, in constant memory.
#[derive(Debug, Clone)]
pub struct GrowthTest {
    old: Side,
    new: Side,
    factor: f64,
    margin_ns: f64,
}

impl GrowthTest {
    /// Starts a test of times from a clock that moves in steps of `clock_step_ns`. Keeping to the
    /// budget in `options` is left to the caller.
    ///
    /// # Panics
    ///
    /// If the step isn't positive.
    pub fn new(options: &GrowthOptions, clock_step_ns: f64) -> Self {
        let side =
            Side { evidence: Evidence::new(options.tests, clock_step_ns), sizer: Sizer::new(clock_step_ns) };
        Self { old: side.clone(), new: side, factor: options.factor, margin_ns: options.margin_ns }
    }

    /// Adds a batch from each side, timed one straight after the other.
    pub fn push(&mut self, old: &[Pair], new: &[Pair]) {
        self.old.push(old);
        self.new.push(new);
    }

    /// Whether a change has been shown, so that sampling can stop.
    pub fn decided(&self) -> bool {
        matches!(self.growth(), Growth::Grew | Growth::Shrank)
    }

    /// The result so far.
    pub fn report(&self) -> GrowthReport {
        GrowthReport { growth: self.growth(), old: self.old.report(), new: self.new.report() }
    }

    fn growth(&self) -> Growth {
        let (Some(old), Some(new)) = (self.old.sizer.settled_size(), self.new.sizer.settled_size()) else {
            return Growth::Inconclusive;
        };
        if self.new.evidence.alarmed() && self.exceeds(&new, &old) {
            Growth::Grew
        } else if self.old.evidence.alarmed() && self.exceeds(&old, &new) {
            Growth::Shrank
        } else {
            Growth::NoChangeShown
        }
    }

    fn exceeds(&self, larger: &LeakSize, smaller: &LeakSize) -> bool {
        // Layout can move a leak from one view to another, so what a side surely leaks in any view
        // counts for it in all.
        let sure_ns = smaller.views().map(|view| view.estimate.abs() - view.half_width());
        let sure_ns = sure_ns.into_iter().fold(0.0, f64::max);
        larger.views().into_iter().zip(smaller.views()).any(|(larger, smaller)| {
            let allowed_ns = self.factor * smaller.estimate.abs().max(sure_ns) + self.margin_ns;
            let error_ns = larger.half_width().hypot(self.factor * smaller.half_width());
            larger.estimate.abs() > allowed_ns + WIDENING * error_ns
        })
    }
}

/// The result of comparing two sides' leaks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GrowthReport {
    /// What the run showed.
    pub growth: Growth,
    /// The old side by itself.
    pub old: SideLeak,
    /// The new side by itself.
    pub new: SideLeak,
}

/// How the new side's leak compares with the old side's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Growth {
    /// The new side leaks, and by more than the old side explains.
    Grew,
    /// The same, the other way round.
    Shrank,
    /// Neither was shown. The sizes' intervals say how large a change could remain.
    NoChangeShown,
    /// The budget allowed too few batches to compare.
    Inconclusive,
}

/// One side of a [`GrowthReport`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SideLeak {
    /// Whether this side raised the alarm in this run.
    pub leaks: bool,
    /// Its size. A run that stopped on a change somewhat overstates that change.
    pub size: Option<LeakSize>,
    /// The pairs timed.
    pub pairs: u64,
}

#[derive(Debug, Clone)]
struct Side {
    evidence: Evidence,
    sizer: Sizer,
}

impl Side {
    fn push(&mut self, batch: &[Pair]) {
        self.evidence.push(batch);
        self.sizer.push(batch);
    }

    fn report(&self) -> SideLeak {
        SideLeak { leaks: self.evidence.alarmed(), size: self.sizer.size(), pairs: self.evidence.pairs() }
    }
}

#[cfg(test)]
mod tests {
    use super::Growth::{Grew, Inconclusive, NoChangeShown, Shrank};
    use super::*;
    use crate::pair::Class;
    use crate::synthetic::{Machine, NOISES, Noise, STEP_NS, rare, shift, spread};

    fn run(
        noise: Noise,
        old: impl Fn(Class, &mut fastrand::Rng) -> f64,
        new: impl Fn(Class, &mut fastrand::Rng) -> f64,
    ) -> Growth {
        let mut machine = Machine::new(noise, 1);
        let mut test = GrowthTest::new(&GrowthOptions::default(), STEP_NS);
        assert_eq!(test.growth(), Inconclusive);
        for _ in 0..50 {
            if !test.decided() {
                test.push(&machine.batch(&old), &machine.batch(&new));
            }
        }
        test.growth()
    }

    #[test]
    fn a_leak_on_one_side_only_is_a_change() {
        for noise in NOISES {
            assert_eq!(run(noise, shift(0.0), shift(5.0)), Grew, "{noise:?}");
            assert_eq!(run(noise, shift(-5.0), shift(0.0)), Shrank, "{noise:?}");
        }
    }

    #[test]
    fn growth_shows_in_any_view_and_on_top_of_an_obvious_leak() {
        assert_eq!(run(Noise::Quiet, shift(0.0), spread), Grew);
        assert_eq!(run(Noise::Quiet, shift(0.0), rare(100)), Grew);
        assert_eq!(run(Noise::Quiet, shift(100.0), shift(400.0)), Grew);
    }

    #[test]
    fn leaks_that_differ_only_as_layout_might_make_them_are_no_change() {
        for noise in NOISES {
            for (old_ns, new_ns) in [(0.0, 0.0), (10.0, 18.0), (10.0, -10.0)] {
                assert_eq!(run(noise, shift(old_ns), shift(new_ns)), NoChangeShown, "{noise:?}");
            }
        }
        assert_eq!(run(Noise::Quiet, spread, shift(25.0)), NoChangeShown);
    }

    #[test]
    fn a_slower_version_is_not_a_leakier_one() {
        let slower = |class, rng: &mut _| 200.0 + shift(10.0)(class, rng);
        assert_eq!(run(Noise::Drift, shift(10.0), slower), NoChangeShown);
    }
}
