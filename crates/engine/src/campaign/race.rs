//! Replays cases from several threads at once, and compares with the answers one at a time.

use anyhow::Result;
use dissent_oracles::{Caller, Case, Kind, Outcome};
use dissent_results::{Call, Deed, End, Fault, Finding, Needs, Report, Skip, Step};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::probes::Probes;
use super::runner::Runner;
use super::triage::Triage;
use super::{noise, state};
use crate::worker::protocol::{Stress, Stressed};
use crate::worker::stress::FEWEST_OVERLAPS;

pub const CLASS: &str = "concurrent-calls";
/// More than most runners have cores, so that threads are also stopped in the middle of a call.
const THREADS: usize = 4;
pub const CONFIRMING_MS: u64 = 3000;

/// Races each operation for `most_ms`, and then until its calls have overlapped.
pub fn check(
    triage: &mut Triage,
    subject: usize,
    samples: &[(Case, Outcome)],
    most_ms: u64,
    report: &mut Report,
) -> Result<()> {
    let runner = triage.runner;
    let unit = runner.unit(Step::Threads, subject);
    for calls in samples.chunk_by(|(a, _), (b, _)| a.operation() == b.operation()) {
        let end = match interrupted() {
            true => End::Failed(Fault::Interrupted),
            false => race(triage, subject, calls.to_vec(), most_ms, report)?,
        };
        tracing::debug!(subject = runner.label(subject), operation = calls[0].0.operation(), ?end, "raced");
        report.ledger.close(&runner.operation_unit(Step::Threads, subject, calls[0].0.operation()), end);
    }
    match samples.len() {
        0 => report.ledger.skip(&unit, Skip::NoSteadyCase),
        count => report.ledger.ran(&unit, count as u64),
    }
    Ok(())
}

/// The `calls` are of one operation.
fn race(
    triage: &mut Triage,
    subject: usize,
    mut calls: Vec<(Case, Outcome)>,
    most_ms: u64,
    report: &mut Report,
) -> Result<End> {
    let runner = triage.runner;
    let (at, observed, raced) = loop {
        if calls.is_empty() {
            return Ok(End::Skipped(Skip::NoSteadyCase));
        }
        let mut raced = run(runner, subject, &calls, THREADS, u64::MAX, most_ms)?;
        match raced.slip.take() {
            None if raced.overlaps < FEWEST_OVERLAPS => return Ok(End::Failed(Fault::NoOverlap)),
            None => return Ok(End::Ran { covered: raced.overlaps }),
            Some((at, observed)) if noise::varies(runner, subject, &calls[at].0, observed.status)? => {
                triage.note_noise(subject, calls.remove(at).0);
            }
            Some((at, observed)) => break (at, observed, raced),
        }
    };
    let ran = End::Ran { covered: raced.overlaps };
    // If as many calls on one thread do it too, the threads weren't the cause.
    if let Some((at, observed)) =
        run(runner, subject, &calls, 1, raced.rounds.saturating_mul(2), CONFIRMING_MS)?.slip
    {
        let history = calls.iter().map(|(case, _)| case.clone()).collect();
        triage.keep_unconfirmed(state::lead(subject, &calls[at].0, &observed, history), report);
        return Ok(ran);
    }
    let others = calls.iter().filter(|(_, usual)| usual.is_ok() && *usual != calls[at].1);
    let pairs = others.take(4).map(|other| (vec![calls[at].clone(), other.clone()], 200));
    for (calls, most_ms) in pairs.chain([(calls.clone(), CONFIRMING_MS)]) {
        if let Some(finding) = provoke(runner, subject, &calls, most_ms, &mut triage.witnesses)? {
            return triage.record(subject, finding, report).map(|()| ran);
        }
    }
    Ok(End::Failed(Fault::Unconfirmed { observed: observed.status }))
}

/// The finding, if these calls race in a fresh process.
pub fn provoke(
    runner: &dyn Runner,
    subject: usize,
    calls: &[(Case, Outcome)],
    most_ms: u64,
    witnesses: &mut Probes,
) -> Result<Option<Finding>> {
    let Some((at, observed)) = run(runner, subject, calls, THREADS, u64::MAX, most_ms)?.slip else {
        return Ok(None);
    };
    let (case, usual) = &calls[at];
    let mut finding = runner.describe_conduct(
        subject,
        Kind::Race,
        CLASS,
        &runner.spec().operation_of(case).name,
        Some(case),
    );
    runner.add_evidence(&mut finding, subject, case, &observed, witnesses);
    finding.expected = Some(usual.into());
    (finding.deed, finding.is_change) = (Some(Deed::Races), runner.audited().is_some());
    let others = calls.iter().filter(|(other, _)| other != case);
    finding.needs =
        Some(Needs::Threads { calls: others.map(|(case, _)| Call::of(runner.spec(), case)).collect() });
    if let Some(old) = runner.baseline(subject) {
        let calls: Vec<_> =
            calls.iter().map(|(case, _)| (case.clone(), witnesses.call(old, case, case.route()))).collect();
        if run(runner, old, &calls, THREADS, u64::MAX, CONFIRMING_MS)?.slip.is_some() {
            finding.share();
        }
    }
    witnesses.check().map(|()| Some(finding))
}

fn run(
    runner: &dyn Runner,
    subject: usize,
    calls: &[(Case, Outcome)],
    threads: usize,
    most_rounds: u64,
    most_ms: u64,
) -> Result<Stressed> {
    let calls = calls.iter().map(|(case, usual)| (case.clone(), Some(usual.clone()))).collect();
    let mut probes = Probes::new(runner, Flavour::Plain);
    let stressed = probes.stress(subject, &Stress { calls, threads, most_rounds, most_ms });
    probes.check().map(|()| stressed)
}
