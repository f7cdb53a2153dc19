//! Leaks by the clock: each fixed class of a secret against random ones.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use dissent_results::{ClockResult, Conclusion, Measured};
use dissent_subjects::Flavour;
use dissent_timing::leak::{Class, Detection, LeakReport, LeakSize, Pair};

use super::rule::{self, Weight};
use super::target::Target;
use super::unmeasured::{Unmeasured, measured};
use super::{classes, measure};
use crate::worker::{LeakTest, Timed};

pub const CSV_HEADER: &str = "subject,operation,secret,fixed_class,first,fixed_ns,random_ns";
/// An alarm is given this long to come back in a fresh process, and at least as long again to be sized.
pub const CONFIRMING: Duration = Duration::from_secs(3);
const SIZING: Duration = Duration::from_millis(500);
const MOST_SETTLING: Duration = Duration::from_secs(60);
/// Of a confirmation, for a picture of the two distributions.
const MOST_KEPT_PAIRS: usize = 200_000;

/// The limits on the test of each class.
#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub pairs: u64,
    /// How many tests share one chance in a million of a false alarm.
    pub tests: u32,
    pub seed: u64,
}

/// What the clock saw, over all the classes of one secret.
#[derive(Default)]
pub struct Clock {
    /// The weightiest one.
    pub leak: Option<Measured>,
    pub pairs: u64,
    classes: Vec<String>,
    bound_ns: Option<f64>,
    doubt: Option<Unmeasured>,
    welch_t: Option<f64>,
}

impl Clock {
    pub fn unmeasured(why: Unmeasured) -> Self {
        Clock { doubt: Some(why), ..Clock::default() }
    }

    pub fn weight(&self) -> Option<Weight> {
        rule::weigh(self.leak.as_ref(), &[])
    }

    /// Why the test is unfinished. A leak that fails finishes it, whatever other classes showed.
    pub fn doubt(&self) -> Option<&Unmeasured> {
        self.doubt.as_ref().filter(|_| self.weight() != Some(Weight::Fails))
    }

    pub fn result(&self) -> ClockResult {
        let conclusion = match (self.doubt(), self.leak.clone(), self.bound_ns) {
            (Some(why), ..) => Conclusion::Inconclusive { why: why.fault() },
            (_, Some(leak), _) if self.weight() == Some(Weight::Fails) => Conclusion::Leak(leak),
            (_, Some(leak), _) => Conclusion::Slight(leak),
            (_, None, Some(bound_ns)) => Conclusion::NothingAbove { bound_ns },
            (_, None, None) => Conclusion::Inconclusive { why: Unmeasured::NoUsableInput.fault() },
        };
        let cpu_features = crate::cpu::all_features();
        ClockResult {
            conclusion,
            classes: self.classes.clone(),
            pairs: self.pairs,
            welch_t: self.welch_t,
            cpu_features,
        }
    }

    /// Adds the last word on one class: that of the fresh process, if there was an alarm.
    fn add(&mut self, class: &str, report: &LeakReport, samples: &[Pair]) {
        let welch_t = report.welch.map(|welch| welch.t);
        self.classes.push(class.to_owned());
        self.pairs += report.search_pairs + report.sizing_pairs;
        self.welch_t = self.welch_t.into_iter().chain(welch_t).max_by(|a, b| a.abs().total_cmp(&b.abs()));
        match report.detection {
            Detection::Leak { size } => {
                let leak = Measured { welch_t, percentiles_ns: percentiles(samples), ..sized(class, size) };
                let weight = rule::weigh(Some(&leak), &[]);
                if weight == Some(Weight::Unsized) {
                    self.doubt = Some(Unmeasured::TooNoisy);
                }
                if weight > self.weight() {
                    self.leak = Some(leak);
                }
            }
            Detection::NothingAbove { bound_ns } => {
                self.bound_ns = Some(self.bound_ns.map_or(bound_ns, |worst| worst.max(bound_ns)));
            }
            Detection::Inconclusive { .. } => self.doubt = Some(Unmeasured::TooNoisy),
        }
    }
}

/// `csv` receives a line for each pair.
pub fn run(target: Target, limits: Limits, mut csv: Option<&mut dyn Write>) -> Result<Clock> {
    let classes = match measured(classes::timed(target))? {
        Ok(classes) => classes,
        Err(why) => return Ok(Clock::unmeasured(why)),
    };
    let mut clock = Clock::default();
    for fixed in classes {
        let mut kept = Vec::new();
        let report = confirmed(first_test(target, fixed, limits), |test| {
            let keeps = !test.sizing.is_zero();
            let request = Timed::Leak { test, sends_samples: csv.is_some() || keeps };
            let mut worker = target.lineup.start(&[target.subject], Flavour::Plain, None)?;
            measure::on(&mut worker, request, &mut |pairs| {
                if keeps {
                    kept.extend(pairs.iter().take(MOST_KEPT_PAIRS - kept.len()));
                }
                csv.iter_mut().try_for_each(|csv| write_samples(*csv, target, fixed, pairs))
            })
        });
        match measured(report)? {
            Ok(report) => clock.add(target.declared().fixed[fixed].name, &report, &kept),
            Err(why) => return Ok(Clock { doubt: Some(why), ..clock }),
        }
        // A slight leak in one class must not hide a real one in the next.
        if clock.weight() == Some(Weight::Fails) {
            break;
        }
    }
    Ok(clock)
}

/// A search for an alarm, with no sizing.
pub fn first_test(target: Target, fixed: usize, limits: Limits) -> LeakTest {
    let Limits { time, pairs, tests, seed } = limits;
    let (sizing, settling, seed) = (Duration::ZERO, Duration::ZERO, seed.wrapping_add(fixed as u64));
    LeakTest { secret: target.secret, fixed, time, pairs, sizing, settling, tests, seed }
}

/// After an alarm, only a second and longer test counts. `run` starts a fresh process for each.
fn confirmed(test: LeakTest, mut run: impl FnMut(LeakTest) -> Result<LeakReport>) -> Result<LeakReport> {
    let first = run(test.clone())?;
    if !matches!(first.detection, Detection::Leak { .. }) {
        return Ok(first);
    }
    let time = test.time.saturating_mul(2).max(CONFIRMING.min(test.time.saturating_mul(4)));
    let second = run(LeakTest {
        time,
        pairs: test.pairs.saturating_mul(4),
        sizing: SIZING.min(time / 8),
        settling: time.clamp(CONFIRMING, MOST_SETTLING),
        seed: !test.seed,
        ..test
    })?;
    tracing::debug!(class = test.fixed, detection = ?second.detection, "tried an alarm again in a fresh process");
    Ok(second)
}

/// A leak by the view that shows it best.
pub fn sized(class: &str, size: Option<LeakSize>) -> Measured {
    let clearest = size.as_ref().map(LeakSize::clearest);
    Measured {
        fixed: class.to_owned(),
        rival: None,
        size_ns: clearest.map(|(_, size)| size),
        view: clearest.map_or("typical", |(view, _)| view).to_owned(),
        old_size_ns: None,
        welch_t: None,
        percentiles_ns: None,
    }
}

fn percentiles(pairs: &[Pair]) -> Option<[Vec<f32>; 2]> {
    let of = |class: Class| {
        let mut times: Vec<f64> = pairs.iter().map(|pair| pair.time_ns(class)).collect();
        times.sort_by(f64::total_cmp);
        (1..100).map(|percent| times[times.len() * percent / 100] as f32).collect()
    };
    (!pairs.is_empty()).then(|| [Class::Fixed, Class::Random].map(of))
}

fn write_samples(csv: &mut dyn Write, target: Target, fixed: usize, pairs: &[Pair]) -> Result<()> {
    // A label starts with a library's name, so it can't be taken for a formula unless that starts with a dash.
    let label = target.label().trim_start_matches('-').replace(char::is_control, " ").replace('"', "\"\"");
    let test = format!(
        "\"{label}\",{},{},{}",
        target.operation(),
        target.field(),
        target.declared().fixed[fixed].name
    );
    for pair in pairs {
        let first = if pair.first == Class::Fixed { "fixed" } else { "random" };
        writeln!(csv, "{test},{first},{:.1},{:.1}", pair.time_ns(Class::Fixed), pair.time_ns(Class::Random))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use dissent_results::Interval;

    use super::*;

    const QUIET: Detection = Detection::NothingAbove { bound_ns: 0.5 };
    const NOISY: Detection = Detection::Inconclusive { bound_ns: None };
    const ALARM: Detection = Detection::Leak { size: None };

    fn leak(low: f64, high: f64) -> Detection {
        let (typical_ns, vague) = (Interval { estimate: low.midpoint(high), low, high }, 50.0);
        let mean_ns = Interval { estimate: 0.0, low: -vague, high: vague };
        Detection::Leak { size: Some(LeakSize { typical_ns, mean_ns, spread_ns: mean_ns }) }
    }

    /// Each class has what its processes report, in turn.
    fn conclusion(classes: &[&[Detection]]) -> String {
        let mut clock = Clock::default();
        for processes in classes {
            let (mut processes, zero) = (processes.iter(), Duration::ZERO);
            let test = LeakTest {
                secret: 0,
                fixed: 0,
                time: CONFIRMING,
                pairs: 9,
                sizing: zero,
                settling: zero,
                tests: 1,
                seed: 1,
            };
            let report = confirmed(test, |_| {
                Ok(LeakReport {
                    detection: *processes.next().unwrap(),
                    search_pairs: 9,
                    sizing_pairs: 0,
                    log10_e_value: 0.0,
                    log10_threshold: 6.0,
                    strongest_bet: None,
                    welch: None,
                })
            });
            assert_eq!(processes.next(), None);
            clock.add("zero", &report.unwrap(), &[]);
        }
        let verdict = serde_json::to_value(clock.result()).unwrap()["verdict"].as_str().unwrap().to_owned();
        assert_eq!(clock.doubt().is_some(), verdict == "inconclusive");
        verdict
    }

    #[test]
    fn only_the_fresh_process_decides_an_alarm() {
        assert_eq!(conclusion(&[&[QUIET]]), "nothing-above");
        assert_eq!(conclusion(&[&[leak(9.0, 11.0), QUIET]]), "nothing-above");
        assert_eq!(conclusion(&[&[ALARM, NOISY]]), "inconclusive");
        assert_eq!(conclusion(&[&[leak(9.0, 11.0), leak(-0.4, 0.4)]]), "slight");
        assert_eq!(conclusion(&[&[ALARM, leak(-30.0, 40.0)]]), "inconclusive");
        assert_eq!(conclusion(&[&[ALARM, leak(0.9, 1.1)]]), "leak");
    }

    #[test]
    fn a_slight_leak_in_one_class_hides_nothing_in_another() {
        let (slight, real) = ([ALARM, leak(0.1, 0.3)], [ALARM, leak(4.0, 6.0)]);
        assert_eq!(conclusion(&[&slight, &[QUIET]]), "slight");
        assert_eq!(conclusion(&[&slight, &[NOISY]]), "inconclusive");
        assert_eq!(conclusion(&[&slight, &[NOISY], &real]), "leak");
    }
}
