//! Changes of cost between two sides. Faster is as suspicious as slower: a check may have gone.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use dissent_oracles::{Case, Kind, Panel, Status};
use dissent_results::{Disposition, Evidence, Finding, Function, Ratio, Report, plural};
use dissent_subjects::Flavour;
use dissent_timing::cost::{Change, CostReport, SideCost, Slope};
use dissent_timing::parallelism::{ThreadUse, Usage};

use super::measure::{self, measured};
use super::{Unmeasured, counts};
use crate::campaign::Lineup;
use crate::session::in_parallel;
use crate::worker::{Timed, Worker};
use dissent_results::nanoseconds;

pub const DEFAULT_THRESHOLD: f64 = 0.03;
pub const PARALLEL: &str = "other-threads";
pub const SIZES: [usize; 3] = [32, 1024, 8192];
/// The mode of an adapter whose functions only parse their inputs.
pub const PARSING: &str = "parsing";
/// Where instructions differ by less than this share, and time by less than the ratio below, the
/// difference is one of where the code lies in memory.
const SAME_INSTRUCTIONS: f64 = 0.002;
const MOST_FROM_LAYOUT: f64 = 1.5;
const COUNTED_CALLS: usize = 8;

pub struct Settings {
    pub time: Duration,
    pub threshold: f64,
    pub seed: u64,
}

pub fn compare(
    lineup: &Lineup,
    sides: [usize; 2],
    operation: u16,
    settings: &Settings,
    report: &mut Report,
) -> Result<Vec<Finding>> {
    let [old, new] = sides;
    let name = lineup.spec().operations[usize::from(operation)].name.as_str();
    let sizes = usable_sizes(lineup, &sides, operation)?;
    let mut findings = Vec::new();
    if let Some(mut finding) = parallelism(lineup, new, operation)? {
        parallelism(lineup, old, operation)?.inspect(|_| finding.share());
        findings.push(finding);
    }

    let first = ratios(lineup, &sides, operation, &sizes, settings, None)?;
    if first.candidates[0].sizes.iter().all(|at| at.change == Change::Within) {
        return Ok(findings);
    }
    // Each process lays the code out anew, so a change must show in two, and the second gives its size.
    let again = |factor: u32, seed| {
        ratios(
            lineup,
            &sides,
            operation,
            &sizes,
            &Settings { time: settings.time * factor, seed, ..*settings },
            None,
        )
    };
    let is_changed = |report: &CostReport| {
        report.candidates[0].sizes.iter().any(|at| matches!(at.change, Change::Slower | Change::Faster))
    };
    let first = if is_changed(&first) { first } else { again(3, settings.seed ^ 1)? };
    if !is_changed(&first) {
        if first.candidates[0].sizes.iter().all(|at| at.change == Change::Inconclusive) {
            report.aside(format!("the cost of {name}"), "the measurement was too noisy to tell");
        }
        return Ok(findings);
    }
    let second = again(3, settings.seed ^ 2)?;
    let (before, now) = (&first.candidates[0], &second.candidates[0]);
    let confirmed = now
        .sizes
        .iter()
        .zip(&before.sizes)
        .filter(|(a, b)| a.change == b.change && matches!(a.change, Change::Slower | Change::Faster));
    let changes = confirmed.filter_map(|(at, _)| Some((at.size_bytes, at.ratio?.estimate)));
    let Some((size, ratio)) = changes.max_by(|a, b| a.1.ln().abs().total_cmp(&b.1.ln().abs())) else {
        return Ok(findings);
    };

    let mut evidence = Evidence {
        threshold: Some(settings.threshold),
        ratios: listed(now, &second.control),
        ..Evidence::default()
    };
    match measured(functions(lineup, sides, operation, size))? {
        Ok((_, share)) if share < SAME_INSTRUCTIONS && ratio.ln().abs() < MOST_FROM_LAYOUT.ln() => {
            return Ok(findings);
        }
        Ok((functions, _)) => evidence.functions = functions,
        Err(why) => report.aside("instruction counts", why),
    }
    if let Some(parsing) = parsing(lineup, &sides, operation, settings)? {
        let [was, is] = [(&parsing.baseline, &second.baseline), (&parsing.candidates[0], now)]
            .map(|(part, whole)| apart(part, whole));
        evidence.remarks.push(format!("old: {was}; new: {is}"));
    }
    let scaling = |side: &SideCost| side.scaling.map(|scaling| scaling.slope);
    let (class, mut deed) = match scaling(now).filter(|_| scaling(before) == scaling(now)) {
        Some(Slope::Steeper) => ("growth-rate", "slows down more steeply as its input grows".to_owned()),
        Some(Slope::Flatter) => ("growth-rate", "slows down less steeply as its input grows".to_owned()),
        _ if ratio > 1.0 => ("slower", format!("takes {:.0}% longer", (ratio - 1.0) * 100.0)),
        _ => ("faster", format!("takes {:.0}% less time", (1.0 - ratio) * 100.0)),
    };
    let is_laxer = |finding: &&Finding| {
        (finding.status, finding.summary.as_str(), finding.call.operation.as_str())
            == (Disposition::New, "now accepts", name)
            && finding.subject == lineup.subjects[new].label
    };
    if let Some(laxer) = report.findings.iter().find(is_laxer).filter(|_| ratio < 1.0) {
        deed += &format!(", and accepts what it used to reject ({})", laxer.class);
    }
    let mut finding = lineup.describe_conduct(
        new,
        Kind::Cost,
        class,
        name,
        Some(&honest(lineup, operation, size.min(SIZES[0]), 0)),
    );
    finding.summary = format!("now {deed}");
    "A change of cost that the changelog doesn't explain is work added or a check dropped. It is a hint, and no fault in itself.".clone_into(&mut finding.explanation);
    findings.push(Finding { timing: Some(evidence), ..finding });
    Ok(findings)
}

/// The threads that a call uses, in a process of its own.
pub fn usage(lineup: &Lineup, subject: usize, case: Case) -> Result<Usage> {
    let mut worker = lineup.start(&[subject], Flavour::Plain, None)?;
    let usage: Usage = measure::on(&mut worker, Timed::Usage(case), &mut |_| Ok(()))?;
    // A worker has one thread of its own.
    Ok(Usage { new_threads: worker.threads().map(|threads| threads.saturating_sub(1)), ..usage })
}

/// The finding, if the operation starts threads or has others do its work.
pub fn parallelism(lineup: &Lineup, subject: usize, operation: u16) -> Result<Option<Finding>> {
    let usage = usage(lineup, subject, honest(lineup, operation, SIZES[2], 0))?;
    if usage.thread_use() == ThreadUse::Serial {
        return Ok(None);
    }
    let (name, shown) =
        (&lineup.spec().operations[usize::from(operation)].name, honest(lineup, operation, SIZES[0], 0));
    let mut finding = lineup.describe_conduct(subject, Kind::Cost, PARALLEL, name, Some(&shown));
    finding.summary =
        format!("{}uses other threads", if lineup.baseline(subject).is_some() { "now " } else { "" });
    "Its time by the clock hides work done elsewhere, and a thread can go on after the call has returned."
        .clone_into(&mut finding.explanation);
    let elsewhere = 100.0 * (1.0 - usage.caller_cpu_ns / usage.process_cpu_ns).max(0.0);
    let left = plural(usage.new_threads.unwrap_or(0), "thread");
    let remark = format!(
        "{elsewhere:.0}% of its CPU time is on other threads, {:.1} cores are busy, and {left} stayed behind",
        usage.cores()
    );
    Ok(Some(Finding { timing: Some(Evidence { remarks: vec![remark], ..Evidence::default() }), ..finding }))
}

/// Times the subjects in turn against the first, with a copy of that one as the control.
fn ratios(
    lineup: &Lineup,
    subjects: &[usize],
    operation: u16,
    sizes: &[usize],
    settings: &Settings,
    mode: Option<&str>,
) -> Result<CostReport> {
    let scratch = lineup.session.workshop.cache.scratch()?;
    let mut setup = lineup.setup(&[&subjects[..1], subjects].concat(), Flavour::Plain, None);
    // A library is loaded once for each path, so every side gets a file of its own.
    for (at, member) in setup.members.iter_mut().enumerate() {
        let copy = scratch.path().join(format!("side{at}"));
        std::fs::copy(&member.library, &copy)?;
        setup.access.iter_mut().for_each(|access| access.read.push(copy.clone()));
        (member.library, member.mode) = (copy, mode.unwrap_or(&member.mode).to_owned());
    }
    let mut worker = Worker::start(&setup).map_err(|cause| Unmeasured::Broken(cause.to_string()))?;
    anyhow::ensure!(
        worker.offers.iter().all(|offers| offers.contains(&(operation, 0))),
        Unmeasured::NotOffered
    );
    let Settings { time, threshold, seed } = *settings;
    let report: CostReport = measure::on(
        &mut worker,
        Timed::Cost { operation, sizes: sizes.to_vec(), time, threshold, seed },
        &mut |_| Ok(()),
    )?;
    let is_whole = report.candidates.len() + 1 == subjects.len()
        && report.candidates.iter().chain([&report.baseline]).all(|side| side.sizes.len() == sizes.len());
    anyhow::ensure!(is_whole, Unmeasured::TooSlow);
    Ok(report)
}

/// The cost of parsing alone, where every subject's adapter has it apart.
fn parsing(
    lineup: &Lineup,
    subjects: &[usize],
    operation: u16,
    settings: &Settings,
) -> Result<Option<CostReport>> {
    let settings = Settings { time: settings.time / 4, ..*settings };
    Ok(measured(ratios(lineup, subjects, operation, &SIZES[..1], &settings, Some(PARSING)))?.ok())
}

fn apart(parsing: &SideCost, whole: &SideCost) -> String {
    match [parsing, whole].map(|side| side.sizes[0].call_ns) {
        [Some(parsing), Some(whole)] => format!(
            "{} to parse and {} for the rest",
            nanoseconds(parsing.estimate),
            nanoseconds((whole.estimate - parsing.estimate).max(0.0))
        ),
        _ => "too few rounds to time parsing apart".to_owned(),
    }
}

/// The sizes at which the operation's input differs and every subject answers rightly, or all alike. A fast wrong answer is no result.
fn usable_sizes(lineup: &Lineup, subjects: &[usize], operation: u16) -> Result<Vec<usize>> {
    let mut sizes = SIZES.to_vec();
    sizes.dedup_by_key(|size| honest(lineup, operation, *size, 0).wire().len());
    let mut probes = lineup.probes(Flavour::Plain);
    sizes.retain(|&size| {
        let case = honest(lineup, operation, size, 0);
        let outcomes: Vec<_> = subjects.iter().map(|&subject| probes.call(subject, &case, 0)).collect();
        let reading = lineup.judge.primitive.read(&case);
        // Signatures may differ and all be right.
        let is_right = |outcome| reading.allows(0, outcome) && !lineup.spec().rules.is_empty();
        outcomes.iter().all(|outcome| outcome.is_ok() && is_right(outcome))
            || outcomes.iter().all(|outcome| {
                *outcome == outcomes[0] && matches!(outcome.status, Status::Ok | Status::Rejected)
            })
    });
    probes.check()?;
    anyhow::ensure!(!sizes.is_empty(), Unmeasured::NoUsableInput);
    Ok(sizes)
}

fn listed(side: &SideCost, control: &SideCost) -> Vec<Ratio> {
    let sizes = side.sizes.iter().zip(&control.sizes);
    sizes
        .filter_map(|(at, control)| {
            Some(Ratio { size_bytes: at.size_bytes, ratio: at.ratio?, control: control.ratio })
        })
        .collect()
}

/// The functions whose counts differ, and all their differences as a share of the old total.
fn functions(
    lineup: &Lineup,
    sides: [usize; 2],
    operation: u16,
    size: usize,
) -> Result<(Vec<Function>, f64)> {
    let cases: Vec<Case> =
        (0..COUNTED_CALLS as u64).map(|seed| honest(lineup, operation, size, seed)).collect();
    let counts = in_parallel(sides, |side| counts::by_function(lineup, side, &cases))
        .into_iter()
        .collect::<Result<Vec<_>>>()?;
    let names: BTreeSet<&String> = counts.iter().flat_map(|counts| counts.keys()).collect();
    let count = |side: usize, name: &String| counts[side].get(name).copied().unwrap_or(0);
    let mut functions: Vec<Function> = names
        .into_iter()
        .map(|name| Function { name: name.clone(), old: count(0, name), new: count(1, name) })
        .collect();
    let difference = |function: &Function| function.old.abs_diff(function.new);
    let share = functions.iter().map(|function| difference(function) as f64).sum::<f64>()
        / functions.iter().map(|function| function.old as f64).sum::<f64>();
    functions.retain(|function| difference(function) > 0);
    functions.sort_by_key(|function| std::cmp::Reverse(difference(function)));
    functions.truncate(12);
    Ok((functions, share))
}

pub fn honest(lineup: &Lineup, operation: u16, size: usize, seed: u64) -> Case {
    lineup.judge.primitive.honest(operation, size, &mut fastrand::Rng::with_seed(seed))
}
