//! From batches of pairs to one of three conclusions.

use dissent_results::SLIGHT_LEAK_NS;
use serde::{Deserialize, Serialize};

use super::control::Control;
use super::evidence::{Bet, Evidence};
use super::options::LeakOptions;
use super::size::{LeakSize, Sizer, at_least_ns, at_most_ns};
use super::welch::{Welch, WelchT};
use crate::pair::Pair;

/// A leak test in constant memory. It is valid to look, and to stop, after any batch.
///
/// Batches before the alarm are evidence, and those after it measure the leak.
#[derive(Debug, Clone)]
pub struct LeakTest {
    evidence: Evidence,
    control: Control,
    sizer: Sizer,
    welch: Welch,
    required_bound_ns: f64,
    sizing_pairs: u64,
}

impl LeakTest {
    /// Starts a test of times from a clock that moves in steps of `clock_step_ns`. Keeping to the
    /// budgets in `options` is left to the caller.
    ///
    /// # Panics
    ///
    /// If the step isn't positive.
    pub fn new(options: &LeakOptions, clock_step_ns: f64) -> Self {
        Self {
            evidence: Evidence::new(options.tests, clock_step_ns),
            control: Control::new(options.tests, clock_step_ns, options.seed),
            sizer: Sizer::new(clock_step_ns),
            welch: Welch::default(),
            required_bound_ns: options.required_bound_ns.unwrap_or(f64::INFINITY),
            sizing_pairs: 0,
        }
    }

    /// Adds pairs that were timed close together. A few hundred at a time suits it best.
    pub fn push(&mut self, batch: &[Pair]) {
        self.welch.push(batch);
        if self.alarmed() {
            self.sizer.push(batch);
            self.sizing_pairs += batch.len() as u64;
        } else {
            self.evidence.push(batch);
            self.control.push(batch);
        }
    }

    /// Whether a leak has been shown. Once true, it stays true.
    pub fn alarmed(&self) -> bool {
        self.evidence.alarmed()
    }

    /// Whether some view of the leak's size is known to within a tenth.
    pub fn sized(&self) -> bool {
        let mut views = self.sizer.settled_size().into_iter().flat_map(|size| size.views());
        views.any(|view| view.half_width() < 0.1 * view.estimate.abs())
    }

    /// Whether the leak is surely over [`SLIGHT_LEAK_NS`] in some view, or surely under it in all.
    pub fn settled(&self) -> bool {
        let Some(size) = self.sizer.settled_size() else { return false };
        size.views().into_iter().any(|view| at_least_ns(view) > SLIGHT_LEAK_NS)
            || size.views().into_iter().all(|view| at_most_ns(view) < SLIGHT_LEAK_NS)
    }

    /// The result so far.
    pub fn report(&self) -> LeakReport {
        let detection = match self.control.bound_ns() {
            _ if self.alarmed() => Detection::Leak { size: self.sizer.size() },
            Some(bound_ns) if bound_ns <= self.required_bound_ns => Detection::NothingAbove { bound_ns },
            bound_ns => Detection::Inconclusive { bound_ns },
        };
        LeakReport {
            detection,
            search_pairs: self.evidence.pairs(),
            sizing_pairs: self.sizing_pairs,
            log10_e_value: self.evidence.log10_e_value(),
            log10_threshold: self.evidence.log10_threshold(),
            strongest_bet: self.alarmed().then(|| self.evidence.strongest_bet()),
            welch: self.welch.largest(),
        }
    }
}

/// The result of a leak test.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LeakReport {
    /// What the run showed.
    #[serde(flatten)]
    pub detection: Detection,
    /// The pairs up to the alarm, or all of them if there was none.
    pub search_pairs: u64,
    /// The pairs after the alarm.
    pub sizing_pairs: u64,
    /// The evidence. With no leak, the chance of ever reaching `x` is at most 10^−x.
    pub log10_e_value: f64,
    /// The evidence that raises the alarm, after correction for the number of tests.
    pub log10_threshold: f64,
    /// The bet that did most to raise the alarm.
    pub strongest_bet: Option<Bet>,
    /// dudect's statistic on all the pairs, unless they were too few or all tied.
    pub welch: Option<WelchT>,
}

/// What a leak test showed, for these two classes on this machine.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Detection {
    /// Time depends on the class.
    Leak {
        /// From fresh pairs. `None` if the budget allowed fewer than eight batches of them.
        size: Option<LeakSize>,
    },
    /// No alarm, in a run that did find a planted leak.
    NothingAbove {
        /// The planted delay, which every call of one class had. A rarer leak could be larger.
        bound_ns: f64,
    },
    /// No alarm, but the run was too short or too noisy for that to mean enough.
    Inconclusive {
        /// The smallest planted delay found, if any: it is larger than the bound required.
        bound_ns: Option<f64>,
    },
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic::{Machine, NOISES, Noise, STEP_NS, shift};

    fn run(options: &LeakOptions, noise: Noise, size_ns: f64, batches: usize) -> LeakReport {
        let (mut machine, mut test) = (Machine::new(noise, 1), LeakTest::new(options, STEP_NS));
        (0..batches).for_each(|_| test.push(&machine.batch(shift(size_ns))));
        test.report()
    }

    #[test]
    fn no_leak_gives_a_bound_in_every_noise() {
        for noise in NOISES {
            let detection = run(&LeakOptions::default(), noise, 0.0, 60).detection;
            assert!(matches!(detection, Detection::NothingAbove { bound_ns: ..=4.0 }), "{detection:?}");
        }
    }

    #[test]
    fn a_leak_is_sized_only_from_pairs_after_the_alarm() {
        let at_alarm = run(&LeakOptions::default(), Noise::Quiet, 20.0, 1);
        assert_eq!(at_alarm.detection, Detection::Leak { size: None });

        let report = run(&LeakOptions::default(), Noise::Quiet, 20.0, 21);
        assert_eq!((report.search_pairs, report.sizing_pairs), (500, 10_000));
        let Detection::Leak { size: Some(size) } = report.detection else { panic!("{report:?}") };
        assert!(size.typical_ns.contains(20.0), "{size:?}");
    }

    #[test]
    fn sizing_until_settled_puts_one_nanosecond_over_the_limit_and_a_fifth_under_it() {
        for noise in NOISES {
            for (seed, size_ns) in [(1, 0.2), (2, -0.2), (3, 1.0), (4, -1.0)] {
                let mut machine = Machine::new(noise, seed);
                let mut test = LeakTest::new(&LeakOptions::default(), STEP_NS);
                // A gross leak raises the alarm at once, and has no bearing on the size.
                while !test.alarmed() {
                    test.push(&machine.batch(shift(50.0)));
                }
                for _ in 0..400 {
                    if !test.settled() {
                        test.push(&machine.batch(shift(size_ns)));
                    }
                }
                let (_, size) = test.sizer.size().unwrap().clearest();
                assert_eq!(at_least_ns(size) > SLIGHT_LEAK_NS, size_ns.abs() > 0.5, "{noise:?} {size:?}");
            }
        }
    }

    #[test]
    fn too_little_data_is_inconclusive() {
        let detection = run(&LeakOptions::default(), Noise::Quiet, 0.0, 1).detection;
        assert_eq!(detection, Detection::Inconclusive { bound_ns: None });

        let strict = LeakOptions { required_bound_ns: Some(0.5), ..LeakOptions::default() };
        let detection = run(&strict, Noise::Quiet, 0.0, 10).detection;
        assert!(matches!(detection, Detection::Inconclusive { bound_ns: Some(_) }), "{detection:?}");
    }

    #[test]
    fn reports_survive_json() {
        for (size_ns, batches, name) in
            [(0.0, 0, "inconclusive"), (0.0, 10, "nothing-above"), (20.0, 10, "leak")]
        {
            let report = run(&LeakOptions::default(), Noise::Quiet, size_ns, batches);
            let json = serde_json::to_value(&report).unwrap();
            assert_eq!(json["verdict"], name);
            assert_eq!(serde_json::from_value::<LeakReport>(json).unwrap(), report);
        }
    }
}
