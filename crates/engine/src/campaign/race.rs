//! Replays cases from several threads at once, and compares with the answers one at a time.

use anyhow::Result;
use dissent_oracles::{Case, Kind, Outcome, Panel};
use dissent_results::{Call, Finding, Needs, Report};
use dissent_subjects::Flavour;

use super::lineup::Lineup;
use super::probes::Probes;
use super::state;
use super::triage::Triage;
use crate::worker::protocol::{Stress, Stressed};

pub const CLASS: &str = "concurrent-calls";
/// More than most runners have cores, so that threads are also stopped in the middle of a call.
const THREADS: usize = 4;
pub const CONFIRMING_MS: u64 = 3000;

/// Races each operation for `most_ms`.
pub fn check(
    triage: &mut Triage,
    subject: usize,
    samples: &[(Case, Outcome)],
    most_ms: u64,
    report: &mut Report,
) -> Result<()> {
    let lineup = triage.lineup;
    for calls in samples.chunk_by(|(a, _), (b, _)| a.operation() == b.operation()) {
        let Stressed { rounds, slip: Some((at, observed)) } =
            run(lineup, subject, calls, THREADS, u64::MAX, most_ms)?
        else {
            continue;
        };
        // If as many calls on one thread do it too, the threads weren't the cause.
        if let Some((at, observed)) =
            run(lineup, subject, calls, 1, rounds.saturating_mul(2), CONFIRMING_MS)?.slip
        {
            let history = calls.iter().map(|(case, _)| case.clone()).collect();
            triage.unconfirmed.push(state::lead(subject, &calls[at].0, &observed, history));
            continue;
        }
        let others = || calls.iter().filter(|(_, usual)| usual.is_ok() && *usual != calls[at].1);
        let pairs = others().take(4).map(|other| (vec![calls[at].clone(), other.clone()], 200));
        let mut confirmed = None;
        for (calls, most_ms) in pairs.chain([(calls.to_vec(), CONFIRMING_MS)]) {
            confirmed = provoke(lineup, subject, &calls, most_ms, &mut triage.witnesses)?;
            if confirmed.is_some() {
                break;
            }
        }
        match confirmed {
            Some(finding) => triage.record(subject, finding, report)?,
            None => report.gap(
                format!(
                    "{} {}",
                    lineup.subjects[subject].label,
                    lineup.spec().operation_of(&calls[at].0).name
                ),
                format!(
                    "one answer from several threads was wrong ({}), and none was in a fresh process",
                    observed.status.name()
                ),
            ),
        }
    }
    Ok(())
}

/// The finding, if these calls race in a fresh process.
pub fn provoke(
    lineup: &Lineup,
    subject: usize,
    calls: &[(Case, Outcome)],
    most_ms: u64,
    witnesses: &mut Probes,
) -> Result<Option<Finding>> {
    let Some((at, observed)) = run(lineup, subject, calls, THREADS, u64::MAX, most_ms)?.slip else {
        return Ok(None);
    };
    let (case, usual) = &calls[at];
    let mut finding = lineup.describe_conduct(
        subject,
        Kind::Race,
        CLASS,
        &lineup.spec().operation_of(case).name,
        Some(case),
    );
    lineup.add_evidence(&mut finding, subject, case, &observed, witnesses);
    finding.expected = Some(usual.into());
    finding.summary = format!(
        "{}answers differently from several threads",
        if lineup.audited.is_some() { "now " } else { "" }
    );
    "One call at a time gives the usual answer, so calls share state. Concurrent requests can get each other's data.".clone_into(&mut finding.explanation);
    let others = calls.iter().filter(|(other, _)| other != case);
    finding.needs =
        Some(Needs::Threads { calls: others.map(|(case, _)| Call::of(lineup.spec(), case)).collect() });
    if let Some(old) = lineup.baseline(subject) {
        let calls: Vec<_> =
            calls.iter().map(|(case, _)| (case.clone(), witnesses.call(old, case, case.route()))).collect();
        if run(lineup, old, &calls, THREADS, u64::MAX, most_ms.max(1000))?.slip.is_some() {
            finding.share();
        }
    }
    witnesses.check().map(|()| Some(finding))
}

fn run(
    lineup: &Lineup,
    subject: usize,
    calls: &[(Case, Outcome)],
    threads: usize,
    most_rounds: u64,
    most_ms: u64,
) -> Result<Stressed> {
    let calls = calls.iter().map(|(case, usual)| (case.clone(), Some(usual.clone()))).collect();
    let mut probes = lineup.probes(Flavour::Plain);
    let stressed = probes.stress(subject, &Stress { calls, threads, most_rounds, most_ms });
    probes.check().map(|()| stressed)
}
