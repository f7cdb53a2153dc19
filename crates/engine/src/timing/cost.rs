//! Changes of cost between two sides. Faster is as suspicious as slower: a check may have gone.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use dissent_oracles::{Caller, Case, Kind, Status};
use dissent_results::{Deed, End, Evidence, Finding, Function, Observation, Parsed, Ratio, Report, Step};
use dissent_subjects::Flavour;
use dissent_timing::cost::{CostReport, SideCost};
use dissent_timing::parallelism::{ThreadUse, Usage};

use super::shift::{self, Changed, Seen};
use super::target::operation_unit;
use super::unmeasured::{Unmeasured, measured};
use super::{counts, measure, placement};
use crate::campaign::Lineup;
use crate::session::in_parallel;
use crate::worker::{Timed, Worker};

pub const DEFAULT_THRESHOLD: f64 = 0.03;
pub const PARALLEL: &str = "other-threads";
pub const SIZES: [usize; 3] = [32, 1024, 8192];
/// The mode of an adapter whose functions only parse their inputs.
pub const PARSING: &str = "parsing";
const COUNTED_CALLS: usize = 8;

pub struct Settings {
    pub time: Duration,
    pub threshold: f64,
    pub seed: u64,
}

/// Closes the operation's unit. A measurement that stops short keeps the findings made before it.
pub fn compare(
    lineup: &Lineup,
    sides: [usize; 2],
    operation: u16,
    settings: &Settings,
    report: &mut Report,
) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    let rounds = measured(find(lineup, sides, operation, settings, &mut findings, report))?;
    let end = rounds.map_or_else(|why| why.end(), |covered| End::Ran { covered });
    report.ledger.close(&operation_unit(lineup, Step::Cost, sides[1], operation), end);
    Ok(findings)
}

/// Returns the rounds of the last comparison.
fn find(
    lineup: &Lineup,
    sides: [usize; 2],
    operation: u16,
    settings: &Settings,
    findings: &mut Vec<Finding>,
    report: &mut Report,
) -> Result<u64> {
    let ([old, new], sizes) = (sides, usable_sizes(lineup, sides, operation)?);
    let largest = sizes[sizes.len() - 1];
    if let Some(mut finding) = threads_at(lineup, new, operation, largest)? {
        if threads_at(lineup, old, operation, largest)?.is_some() {
            finding.share();
        }
        findings.push(finding);
    }

    let longer =
        |attempt: u64| Settings { time: settings.time * 3, seed: settings.seed ^ attempt, ..*settings };
    let mut last = ratios(lineup, &sides, operation, &sizes, settings, None)?;
    if matches!(shift::in_one(&last.candidates[0]), Seen::PartlySame | Seen::TooNoisy) {
        last = ratios(lineup, &sides, operation, &sizes, &longer(1), None)?;
    }
    let mut seen = shift::in_one(&last.candidates[0]);
    if let Seen::Changed(_) = seen {
        let second = ratios(lineup, &sides, operation, &sizes, &longer(2), None)?;
        seen = shift::in_both(&last.candidates[0], &second.candidates[0]);
        last = second;
    }
    tracing::debug!(subject = lineup.subjects[new].label, operation, ?seen, "compared costs");
    anyhow::ensure!(seen != Seen::TooNoisy, Unmeasured::TooNoisy);
    if let Seen::Changed(changed) = seen {
        findings.extend(explain(lineup, sides, operation, settings, changed, &last, report)?);
    }
    Ok(last.candidates[0].sizes.iter().map(|at| at.rounds).sum())
}

/// The finding for a confirmed change, unless instruction counts lay it to where the code lies.
fn explain(
    lineup: &Lineup,
    sides: [usize; 2],
    operation: u16,
    settings: &Settings,
    changed: Changed,
    whole: &CostReport,
    report: &mut Report,
) -> Result<Option<Finding>> {
    let ratios = listed(&whole.candidates[0], &whole.control);
    let mut evidence = Evidence { threshold: Some(settings.threshold), ratios, ..Evidence::default() };
    let counting = operation_unit(lineup, Step::Count, sides[1], operation);
    report.ledger.plan(&counting);
    let cases: Vec<Case> =
        (0..COUNTED_CALLS as u64).map(|seed| honest(lineup, operation, changed.size_bytes, seed)).collect();
    match measured(functions(lineup, sides, &cases))? {
        Ok((functions, share)) => {
            report.ledger.ran(&counting, COUNTED_CALLS as u64);
            let are_equal = changed.is_from_layout(share);
            let native = placement::Native::measure(lineup, sides, &cases, are_equal)?;
            if are_equal && native.bears_out_counts(changed) {
                tracing::debug!(?changed, share, "dropped a change of cost with the same instructions");
                return Ok(None);
            }
            evidence.functions = functions;
            native.add_to(&mut evidence);
        }
        Err(why) => report.ledger.close(&counting, why.end()),
    }
    match measured(parsing(lineup, &sides, operation, settings, whole))? {
        Ok(observation) => evidence.observations.push(observation),
        Err(why) if why.end().fails() => {
            report.ledger.close(&operation_unit(lineup, Step::Cost, sides[1], operation), why.end());
        }
        // Few adapters have parsing apart.
        Err(_) => {}
    }
    let finding = describe(lineup, sides[1], operation, changed.class(), evidence);
    let laxer = shift::laxer_class(&report.findings, &finding).filter(|_| changed.ratio < 1.0);
    let deed = Deed::ChangesCost { shift: changed.shift, laxer: laxer.map(str::to_owned) };
    Ok(Some(Finding { deed: Some(deed), ..finding }))
}

fn describe(lineup: &Lineup, subject: usize, operation: u16, class: &str, evidence: Evidence) -> Finding {
    let (name, shown) =
        (&lineup.spec().operations[usize::from(operation)].name, honest(lineup, operation, SIZES[0], 0));
    Finding {
        is_change: lineup.baseline(subject).is_some(),
        timing: Some(evidence),
        ..lineup.describe_conduct(subject, Kind::Cost, class, name, Some(&shown))
    }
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
    threads_at(lineup, subject, operation, SIZES[2])
}

fn threads_at(lineup: &Lineup, subject: usize, operation: u16, size: usize) -> Result<Option<Finding>> {
    let usage = usage(lineup, subject, honest(lineup, operation, size, 0))?;
    if usage.thread_use() == ThreadUse::Serial {
        return Ok(None);
    }
    let threads = Observation::Threads {
        elsewhere: (1.0 - usage.caller_cpu_ns / usage.process_cpu_ns).max(0.0),
        cores: usage.cores(),
        left: usage.new_threads.unwrap_or(0),
    };
    let evidence = Evidence { observations: vec![threads], ..Evidence::default() };
    let finding = describe(lineup, subject, operation, PARALLEL, evidence);
    Ok(Some(Finding { deed: Some(Deed::UsesOtherThreads), ..finding }))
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
    let mut worker = Worker::start(&setup).map_err(|cause| match mode {
        // An adapter that lacks the mode refuses to load in it.
        Some(_) => Unmeasured::NotOffered,
        None => Unmeasured::Broken(cause.to_string()),
    })?;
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

/// The cost of parsing alone, beside that of the `whole` call.
fn parsing(
    lineup: &Lineup,
    subjects: &[usize],
    operation: u16,
    settings: &Settings,
    whole: &CostReport,
) -> Result<Observation> {
    let settings = Settings { time: settings.time / 4, ..*settings };
    let part = ratios(lineup, subjects, operation, &SIZES[..1], &settings, Some(PARSING))?;
    Ok(Observation::Parsing {
        old: apart(&part.baseline, &whole.baseline),
        new: apart(&part.candidates[0], &whole.candidates[0]),
    })
}

fn apart(parsing: &SideCost, whole: &SideCost) -> Option<Parsed> {
    let (parsing_ns, whole_ns) = (parsing.sizes[0].call_ns?.estimate, whole.sizes[0].call_ns?.estimate);
    Some(Parsed { parsing_ns, rest_ns: (whole_ns - parsing_ns).max(0.0) })
}

/// The sizes at which the operation's input differs and every subject answers rightly, or all alike. A fast wrong answer is no result.
fn usable_sizes(lineup: &Lineup, sides: [usize; 2], operation: u16) -> Result<Vec<usize>> {
    let mut sizes = SIZES.to_vec();
    sizes.dedup_by_key(|size| honest(lineup, operation, *size, 0).wire().len());
    let (mut probes, mut crash) = (lineup.probes(Flavour::Plain), None);
    sizes.retain(|&size| {
        let case = honest(lineup, operation, size, 0);
        let outcomes = sides.map(|side| probes.call(side, &case, 0));
        if matches!(outcomes[1].status, Status::Crash | Status::Hang) && !outcomes[0].status.is_failure() {
            crash = Some(Unmeasured::Crashed(outcomes[1].detail.clone()));
        }
        let reading = lineup.judge.primitive.read(&case);
        // Signatures may differ and all be right.
        let is_right = |outcome| reading.allows(0, outcome) && !lineup.spec().rules.is_empty();
        outcomes.iter().all(|outcome| outcome.is_ok() && is_right(outcome))
            || outcomes.iter().all(|outcome| {
                *outcome == outcomes[0] && matches!(outcome.status, Status::Ok | Status::Rejected)
            })
    });
    probes.check()?;
    crash.map_or(Ok(()), Err)?;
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
fn functions(lineup: &Lineup, sides: [usize; 2], cases: &[Case]) -> Result<(Vec<Function>, f64)> {
    let counts = in_parallel(sides, |side| counts::by_function(lineup, side, cases))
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
