//! Answers that depend on earlier calls: finding what it takes to see one again.

use anyhow::Result;
use dissent_oracles::{Caller, Case, Kind, Outcome, PLAIN, Status};
use dissent_results::{Call, Deed, Finding, Needs};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::probes::Probes;
use super::runner::Runner;
use crate::worker::protocol::{ReportedLead, Stress};

pub const CLASS: &str = "earlier-calls";

/// The old side gets this many times the new one's rounds to show the same. A fault that comes by chance
/// may have come early.
const OLD_SIDE_FACTOR: u64 = 20;
const OLD_SIDE_FEWEST_ROUNDS: u64 = 20_000;
const OLD_SIDE_MS: u64 = 5000;
const EXACT_REPEATS: usize = 4;

/// An answer that changed as calls were repeated.
pub struct Recurrence {
    earlier: Vec<Case>,
    rounds: u64,
    usual: Outcome,
    observed: Outcome,
}

pub fn lead(subject: usize, case: &Case, observed: &Outcome, history: Vec<Case>) -> ReportedLead {
    let (case, route) = (case.clone(), case.route());
    ReportedLead {
        key: 0,
        subject,
        case,
        kind: kind_of(observed),
        route,
        observed: observed.status,
        is_new: true,
        history,
    }
}

/// Tries ever longer pasts, each in a fresh process.
pub fn search(
    runner: &dyn Runner,
    subject: usize,
    case: &Case,
    history: &[Case],
    corpus: &[Case],
) -> Result<Option<Recurrence>> {
    let both_routes = |cases: &[Case]| -> Vec<Case> {
        let mut calls: Vec<Case> =
            cases.iter().flat_map(|case| [case.clone().via(PLAIN), case.clone()]).collect();
        calls.dedup();
        calls
    };
    let recent = both_routes(&[history, std::slice::from_ref(case)].concat());
    for (earlier, most_ms) in
        [(Vec::new(), 300), (recent, 300), (both_routes(corpus), 1000), (Vec::new(), 4000)]
    {
        if interrupted() {
            break;
        }
        let Some(mut best) = recur(runner, subject, &earlier, case, u64::MAX, most_ms)? else { continue };
        // Halves are dropped for as long as the rest still shows it.
        let calls = best.rounds.saturating_mul(earlier.len() as u64 + 1);
        let mut size = best.earlier.len().div_ceil(2);
        for _ in 0..24 {
            let parts = best.earlier.chunks(size.max(1)).len();
            let without = |part: usize| {
                best.earlier
                    .chunks(size)
                    .enumerate()
                    .filter(|(at, _)| *at != part)
                    .flat_map(|(_, cases)| cases.to_vec())
                    .collect::<Vec<_>>()
            };
            let smaller = (0..parts.min(4))
                .map(|part| recur(runner, subject, &without(part), case, calls, 300))
                .find_map(Result::transpose);
            match smaller.transpose()? {
                Some(smaller) => (size, best) = (smaller.earlier.len().div_ceil(2), smaller),
                None if size > 1 && parts < 4 => size = size.div_ceil(2),
                None => break,
            }
        }
        return Ok(Some(best));
    }
    Ok(None)
}

/// Makes the earlier calls and then the case, over and over, until its answer isn't a fresh process's.
pub fn recur(
    runner: &dyn Runner,
    subject: usize,
    earlier: &[Case],
    case: &Case,
    most_rounds: u64,
    most_ms: u64,
) -> Result<Option<Recurrence>> {
    let mut first = Probes::new(runner, Flavour::Plain);
    let usual = first.call(subject, case, case.route());
    // An earlier call that is fatal by itself is another finding.
    let earlier: Vec<Case> = earlier
        .iter()
        .filter(|case| !first.call(subject, case, case.route()).status.is_failure())
        .cloned()
        .collect();
    first.check()?;
    let mut probes = Probes::new(runner, Flavour::Plain);
    probes.patience = first.patience_for_repeats();
    let stressed = probes.stress(subject, &repeating(&earlier, case, &usual, most_rounds, most_ms));
    probes.check()?;
    let changed = stressed.slip.filter(|(_, observed)| *observed != usual);
    Ok(changed.map(|(_, observed)| Recurrence { earlier, rounds: stressed.rounds, usual, observed }))
}

/// Whether fresh processes give the same answer after the same number of rounds.
pub fn is_exact(runner: &dyn Runner, subject: usize, case: &Case, recurrence: &Recurrence) -> Result<bool> {
    for _ in 0..EXACT_REPEATS {
        let again = recur(runner, subject, &recurrence.earlier, case, recurrence.rounds, OLD_SIDE_MS)?;
        if !again.is_some_and(|it| (it.rounds, &it.observed) == (recurrence.rounds, &recurrence.observed)) {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn describe(
    runner: &dyn Runner,
    subject: usize,
    case: &Case,
    recurrence: &Recurrence,
    witnesses: &mut Probes,
) -> Result<Finding> {
    let Recurrence { earlier, rounds, usual, observed } = recurrence;
    let kind = kind_of(observed);
    let mut finding =
        runner.describe_conduct(subject, kind, CLASS, &runner.spec().operation_of(case).name, Some(case));
    runner.add_evidence(&mut finding, subject, case, observed, witnesses);
    finding.expected = Some(usual.into());
    (finding.deed, finding.is_change) = (Some(Deed::AnswersAfterEarlierCalls), runner.audited().is_some());
    finding.needs = Some(Needs::EarlierCalls {
        rounds: *rounds,
        calls: earlier.iter().map(|case| Call::of(runner.spec(), case)).collect(),
    });
    let old_rounds = rounds.saturating_mul(OLD_SIDE_FACTOR).max(OLD_SIDE_FEWEST_ROUNDS);
    if let Some(old) = runner.baseline(subject)
        && recur(runner, old, earlier, case, old_rounds, OLD_SIDE_MS)?
            .is_some_and(|old| old.observed.status == observed.status)
    {
        finding.share();
    }
    witnesses.check().map(|()| finding)
}

pub fn repeating(earlier: &[Case], case: &Case, usual: &Outcome, most_rounds: u64, most_ms: u64) -> Stress {
    let calls = earlier.iter().map(|case| (case.clone(), None)).chain([(case.clone(), Some(usual.clone()))]);
    Stress { calls: calls.collect(), threads: 1, most_rounds, most_ms }
}

fn kind_of(observed: &Outcome) -> Kind {
    match observed.status {
        Status::Panic | Status::Crash => Kind::Crash,
        Status::Hang => Kind::Hang,
        _ => Kind::Divergence,
    }
}
