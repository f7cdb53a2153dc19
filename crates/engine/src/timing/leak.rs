//! Whether time depends on a secret in one subject.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use dissent_oracles::{Kind, Panel, Secret};
use dissent_results::{Evidence, Finding, Measured, Site};
use dissent_subjects::Flavour;
use dissent_timing::Interval;
use dissent_timing::leak::{Class, Detection, LeakReport, LeakSize, Pair};
use serde::Serialize;

use super::measure::{self, measured};
use super::taint::{self, Taint};
use crate::campaign::Lineup;
use crate::worker::{LeakTest, Timed};

/// For each class of each secret, unless `--time` is given.
pub const DEFAULT_TIME: Duration = Duration::from_secs(1);
/// An alarm is given this long, at least, to come back in a fresh process.
pub(super) const CONFIRMING: Duration = Duration::from_secs(3);
/// Of a confirmation, for a picture of the two distributions.
const MOST_KEPT_PAIRS: usize = 200_000;
const SIZING: Duration = Duration::from_millis(500);

pub struct Settings {
    pub by_timing: bool,
    pub by_taint: bool,
    pub time: Duration,
    pub pairs: u64,
    /// How many tests share one chance in a million of a false alarm.
    pub tests: u32,
    pub seed: u64,
}

/// All that was learnt of one secret in one subject.
#[derive(Default, Serialize)]
pub struct Examined {
    pub timing: Option<Timing>,
    /// The places that memcheck reports, or why it couldn't.
    #[serde(skip)]
    pub taint: Option<Result<Taint, super::Unmeasured>>,
    #[serde(skip)]
    pub finding: Option<Finding>,
}

#[derive(Serialize)]
pub struct Timing {
    #[serde(flatten)]
    pub verdict: Conclusion,
    pub pairs: u64,
    /// dudect's statistic, on the class where it is largest.
    pub welch_t: Option<f64>,
}

#[derive(Serialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Conclusion {
    Leak(Measured),
    NothingAbove { bound_ns: f64 },
    Inconclusive { why: String },
}

impl Settings {
    pub fn usual(seed: u64) -> Self {
        Settings {
            by_timing: true,
            by_taint: taint::is_installed(),
            time: DEFAULT_TIME,
            pairs: u64::MAX,
            tests: 4,
            seed,
        }
    }
}

/// `samples` receives a line of CSV for each pair.
pub fn examine(
    lineup: &Lineup,
    subject: usize,
    secret: usize,
    settings: &Settings,
    samples: Option<&mut dyn Write>,
) -> Result<Examined> {
    let mut examined = Examined::default();
    if settings.by_timing {
        examined.timing = Some(by_timing(lineup, subject, secret, settings, samples)?);
    }
    if settings.by_taint {
        examined.taint = Some(measured(taint::run(lineup, subject, secret))?);
    }
    let sites = examined.taint.iter().flatten().flat_map(|taint| taint.sites.clone()).collect();
    examined.finding =
        finding(lineup, subject, secret, examined.timing.as_ref().and_then(Timing::leak), sites);
    Ok(examined)
}

pub(super) fn by_timing(
    lineup: &Lineup,
    subject: usize,
    secret: usize,
    settings: &Settings,
    mut samples: Option<&mut dyn Write>,
) -> Result<Timing> {
    let declared = &lineup.judge.primitive.secrets()[secret];
    let mut timing = Timing { verdict: inconclusive("it accepts no fixed secret"), pairs: 0, welch_t: None };
    let (mut bound_ns, mut doubt) = (None::<f64>, None);
    for fixed in usable_classes(lineup, subject, declared)? {
        let mut kept: Vec<Pair> = Vec::new();
        let mut run = |test: LeakTest| -> Result<Result<LeakReport, super::Unmeasured>> {
            let is_confirming = !test.sizing.is_zero();
            let request = Timed::Leak { test, sends_samples: samples.is_some() || is_confirming };
            let mut write = |pairs: &[Pair]| {
                kept.extend(pairs.iter().take(if is_confirming { MOST_KEPT_PAIRS - kept.len() } else { 0 }));
                samples
                    .iter_mut()
                    .try_for_each(|csv| write_samples(*csv, lineup, subject, declared, fixed, pairs))
            };
            measured(measure::on(&mut lineup.start(&[subject], Flavour::Plain, None)?, request, &mut write))
        };
        let Settings { time, pairs, tests, seed, .. } = *settings;
        let test = LeakTest {
            secret,
            fixed,
            time,
            pairs,
            sizing: Duration::ZERO,
            tests,
            seed: seed.wrapping_add(fixed as u64),
        };
        let mut report = run(test.clone())?;
        let was_alarmed =
            report.as_ref().is_ok_and(|report| matches!(report.detection, Detection::Leak { .. }));
        if was_alarmed {
            let time = time.saturating_mul(2).max(CONFIRMING.min(time.saturating_mul(4)));
            report = run(LeakTest {
                time,
                pairs: pairs.saturating_mul(4),
                sizing: SIZING.min(time / 8),
                seed: !test.seed,
                ..test
            })?;
        }
        let report = match report {
            Ok(report) => report,
            Err(why) => return Ok(Timing { verdict: inconclusive(&why.to_string()), ..timing }),
        };
        timing.pairs += report.search_pairs + report.sizing_pairs;
        let welch_t = report.welch.map(|welch| welch.t);
        timing.welch_t = timing.welch_t.into_iter().chain(welch_t).max_by(|a, b| a.abs().total_cmp(&b.abs()));
        match report.detection {
            Detection::Leak { size } => {
                let view = size.as_ref().map(clearest);
                let size_ns = size.zip(view).map(|(size, (_, view))| view(&size));
                let (fixed, view) =
                    (declared.fixed[fixed].name.to_owned(), view.map_or("typical", |view| view.0).to_owned());
                return Ok(Timing {
                    verdict: Conclusion::Leak(Measured {
                        fixed,
                        size_ns,
                        view,
                        old_size_ns: None,
                        welch_t,
                        percentiles_ns: percentiles(&kept),
                    }),
                    ..timing
                });
            }
            _ if was_alarmed => {
                doubt = Some("an alarm didn't come back in a fresh process; allow more --time")
            }
            Detection::NothingAbove { bound_ns: bound } => {
                bound_ns = Some(bound_ns.map_or(bound, |worst| worst.max(bound)))
            }
            Detection::Inconclusive { .. } => {
                doubt = Some("the run was too short or too noisy to find a planted leak; allow more --time")
            }
        }
    }
    timing.verdict = doubt
        .map(inconclusive)
        .or(bound_ns.map(|bound_ns| Conclusion::NothingAbove { bound_ns }))
        .unwrap_or(timing.verdict);
    Ok(timing)
}

fn percentiles(pairs: &[Pair]) -> Option<[Vec<f32>; 2]> {
    let of = |class: Class| {
        let mut times: Vec<f64> = pairs.iter().map(|pair| pair.time_ns(class)).collect();
        times.sort_by(f64::total_cmp);
        (1..100).map(|percent| times[times.len() * percent / 100] as f32).collect()
    };
    (!pairs.is_empty()).then(|| [Class::Fixed, Class::Random].map(of))
}

/// That a library refuses a secret is plain for all to see, so such a class can't leak by its time.
pub(super) fn usable_classes(lineup: &Lineup, subject: usize, secret: &Secret) -> Result<Vec<usize>> {
    let mut probes = lineup.probes(Flavour::Plain);
    let mut status =
        |fixed| probes.call(subject, &secret.case(fixed, &mut fastrand::Rng::with_seed(0)), 0).status;
    let usual = status(None);
    let is_answer = usual != dissent_oracles::Status::Unsupported && !usual.is_failure();
    let usable = (0..secret.fixed.len()).filter(|&fixed| is_answer && status(Some(fixed)) == usual).collect();
    probes.check().map(|()| usable)
}

pub(super) fn finding(
    lineup: &Lineup,
    subject: usize,
    secret: usize,
    leak: Option<Measured>,
    sites: Vec<Site>,
) -> Option<Finding> {
    let (spec, secret) = (lineup.spec(), &lineup.judge.primitive.secrets()[secret]);
    let methods = [("timing", leak.is_some()), ("taint", !sites.is_empty())];
    let methods: Vec<String> =
        methods.into_iter().filter(|(_, saw)| *saw).map(|(method, _)| method.to_owned()).collect();
    let (field, case) = (secret.field_name(spec), secret.case(Some(0), &mut fastrand::Rng::with_seed(0)));
    methods.first()?;
    let mut finding =
        lineup.describe_conduct(subject, Kind::Leak, field, &spec.operation_of(&case).name, Some(&case));
    finding.summary = format!(
        "{}leaks, by {}",
        if lineup.baseline(subject).is_some() { "now " } else { "" },
        methods.join(" and by ")
    );
    finding.explanation = format!(
        "The time taken, or the memory touched, depends on `{field}`. Where that is a secret, someone who can measure either learns about it."
    );
    finding.timing = Some(Evidence { methods, leak, sites, ..Evidence::default() });
    Some(finding)
}

fn write_samples(
    csv: &mut dyn Write,
    lineup: &Lineup,
    subject: usize,
    secret: &Secret,
    fixed: usize,
    pairs: &[Pair],
) -> Result<()> {
    // A label starts with a library's name, so it can't be taken for a formula unless that starts with a dash.
    let label = dissent_results::printable(lineup.subjects[subject].label.trim_start_matches('-'))
        .replace('"', "\"\"");
    let test = format!(
        "\"{label}\",{},{},{}",
        lineup.spec().operations[usize::from(secret.operation)].name,
        secret.field_name(lineup.spec()),
        secret.fixed[fixed].name
    );
    for pair in pairs {
        let first = if pair.first == Class::Fixed { "fixed" } else { "random" };
        writeln!(csv, "{test},{first},{:.1},{:.1}", pair.time_ns(Class::Fixed), pair.time_ns(Class::Random))?;
    }
    Ok(())
}

pub const CSV_HEADER: &str = "subject,operation,secret,fixed_class,first,fixed_ns,random_ns";

fn inconclusive(why: &str) -> Conclusion {
    Conclusion::Inconclusive { why: why.to_owned() }
}

impl Timing {
    pub(super) fn leak(&self) -> Option<Measured> {
        if let Conclusion::Leak(measured) = &self.verdict { Some(measured.clone()) } else { None }
    }
}

/// A name, and how to take that view of a leak's size.
type View = (&'static str, fn(&LeakSize) -> Interval);

/// The view whose interval lies furthest from zero.
pub(super) fn clearest(size: &LeakSize) -> View {
    let views: [View; 3] = [
        ("typical", |size| size.typical_ns),
        ("mean", |size| size.mean_ns),
        ("spread", |size| size.spread_ns),
    ];
    let distance = |interval: Interval| interval.low.max(-interval.high);
    views
        .into_iter()
        .reduce(|best, view| if distance(view.1(size)) > distance(best.1(size)) { view } else { best })
        .expect("there are three")
}
