//! Answers that depend on earlier calls: provoking them, and finding what it takes to see one again.

use std::collections::HashMap;

use anyhow::Result;
use dissent_oracles::{Case, Kind, Outcome, PLAIN, Panel, Status};
use dissent_results::{Call, Finding, Needs, Report};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::describe::deed;
use super::lineup::Lineup;
use super::probes::Probes;
use super::triage::Triage;
use crate::worker::protocol::{ReportedLead, Stress};

pub const CLASS: &str = "earlier-calls";

/// Every function is called this often in one process, time allowing, and then for a moment longer.
const SOAK_CALLS: u64 = 20_000;
const SOAK_LIMIT_MS: u64 = 5000;
const SOAK_EXTRA_MS: u64 = 100;
/// Leads that are tried for one operation of a subject, before it is listed as unexplained.
const MOST_TRIES: usize = 2;

/// An answer that changed as calls were repeated.
pub struct Recurrence {
    earlier: Vec<Case>,
    rounds: u64,
    usual: Outcome,
    observed: Outcome,
}

/// Calls each function of a subject many times over, and returns leads where its answer changed.
pub fn soak(
    lineup: &Lineup,
    subject: usize,
    samples: &[(Case, Outcome)],
    report: &mut Report,
) -> Result<(Vec<ReportedLead>, Vec<crate::worker::BlockedCall>)> {
    let mut functions: Vec<&(Case, Outcome)> = samples.iter().filter(|(_, usual)| usual.is_ok()).collect();
    functions.sort_by_key(|(case, usual)| {
        (case.operation(), case.route(), usual.bytes.is_empty(), case.wire().len().abs_diff(96))
    });
    functions.dedup_by_key(|(case, _)| (case.operation(), case.route()));
    let (mut probes, mut leads) = (lineup.probes(Flavour::Plain), Vec::new());
    let share_ms = SOAK_LIMIT_MS / functions.len().max(1) as u64;
    for (case, usual) in functions.into_iter().take_while(|_| !interrupted()) {
        // A function that has no hope of making the count gets only its share of the time.
        let mut stress = repeating(&[], case, usual, SOAK_CALLS, share_ms);
        let mut stressed = probes.stress(subject, &stress);
        let has_hope = stressed.rounds * SOAK_LIMIT_MS >= SOAK_CALLS * share_ms;
        if stressed.slip.is_none() && stressed.rounds < SOAK_CALLS && has_hope {
            stress.most_ms = SOAK_LIMIT_MS;
            stressed = probes.stress(subject, &stress);
        }
        if stressed.slip.is_none() && stressed.rounds < SOAK_CALLS {
            let what =
                format!("{} {}", lineup.subjects[subject].label, lineup.spec().operation_of(case).name);
            report.aside(what, format!("it is too slow to be called {SOAK_CALLS} times over"));
        } else if stressed.slip.is_none() {
            (stress.most_rounds, stress.most_ms) = (u64::MAX, SOAK_EXTRA_MS);
            stressed = probes.stress(subject, &stress);
        }
        leads.extend(stressed.slip.map(|(_, observed)| lead(subject, case, &observed, Vec::new())));
    }
    probes.check()?;
    Ok((leads, probes.blocked_calls()))
}

pub fn lead(subject: usize, case: &Case, observed: &Outcome, history: Vec<Case>) -> ReportedLead {
    let (case, route) = (case.clone(), case.route());
    ReportedLead {
        key: 0,
        subject,
        case,
        kind: Kind::Divergence,
        route,
        observed: observed.status,
        is_new: true,
        history,
    }
}

/// Looks into the leads that a fresh process didn't show. None is dropped in silence.
pub fn explain(triage: &mut Triage, corpus: &[Case], report: &mut Report) -> Result<()> {
    let lineup = triage.lineup;
    let mut groups: HashMap<(usize, u16), Vec<ReportedLead>> = HashMap::new();
    for lead in std::mem::take(&mut triage.unconfirmed) {
        groups.entry((lead.subject, lead.case.operation())).or_default().push(lead);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(key, _)| *key);
    'groups: for ((subject, _), leads) in groups {
        let what =
            format!("{} {}", lineup.subjects[subject].label, lineup.spec().operation_of(&leads[0].case).name);
        let only_stalled = leads.iter().all(|lead| lead.observed == Status::Hang);
        // The worker blames the new side for any change, though it may be the old one that wavered.
        let sides = [Some(subject), lineup.baseline(subject)];
        for (lead, side) in leads
            .iter()
            .take(MOST_TRIES)
            .flat_map(|lead| sides.into_iter().flatten().map(move |side| (lead, side)))
        {
            let case = lead.case.clone().via(lead.route);
            let Some(recurrence) = search(lineup, side, &case, &lead.history, corpus)? else { continue };
            if lineup.judge.roles[side].is_old_side {
                report.remark(format!("The old side of {what} answers differently after earlier calls."));
            } else {
                let finding = describe(lineup, side, &case, &recurrence, &mut triage.witnesses)?;
                triage.record(side, finding, report)?;
            }
            continue 'groups;
        }
        match only_stalled {
            true => report
                .aside(what, "a call took over a second in the search, and returned when it was tried again"),
            false => report.gap(
                what,
                "it gave a wrong answer or crashed in the search, and didn't again in a fresh process",
            ),
        }
    }
    Ok(())
}

/// Tries ever longer pasts, each in a fresh process.
fn search(
    lineup: &Lineup,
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
        let Some(mut best) = recur(lineup, subject, &earlier, case, u64::MAX, most_ms)? else { continue };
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
                .map(|part| recur(lineup, subject, &without(part), case, calls, 300))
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
    lineup: &Lineup,
    subject: usize,
    earlier: &[Case],
    case: &Case,
    most_rounds: u64,
    most_ms: u64,
) -> Result<Option<Recurrence>> {
    let usual = lineup.probes(Flavour::Plain).call(subject, case, case.route());
    let mut probes = lineup.probes(Flavour::Plain);
    // An earlier call that is fatal by itself is another finding.
    let earlier: Vec<Case> = earlier
        .iter()
        .filter(|case| !probes.call(subject, case, case.route()).status.is_failure())
        .cloned()
        .collect();
    probes.check()?;
    let mut probes = lineup.probes(Flavour::Plain);
    let stressed = probes.stress(subject, &repeating(&earlier, case, &usual, most_rounds, most_ms));
    probes.check()?;
    let changed = stressed.slip.filter(|(_, observed)| *observed != usual);
    Ok(changed.map(|(_, observed)| Recurrence { earlier, rounds: stressed.rounds, usual, observed }))
}

pub fn describe(
    lineup: &Lineup,
    subject: usize,
    case: &Case,
    recurrence: &Recurrence,
    witnesses: &mut Probes,
) -> Result<Finding> {
    let Recurrence { earlier, rounds, usual, observed } = recurrence;
    let kind = match observed.status {
        Status::Panic | Status::Crash => Kind::Crash,
        Status::Hang => Kind::Hang,
        _ => Kind::Divergence,
    };
    let mut finding =
        lineup.describe_conduct(subject, kind, CLASS, &lineup.spec().operation_of(case).name, Some(case));
    lineup.add_evidence(&mut finding, subject, case, observed, witnesses);
    finding.expected = Some(usual.into());
    finding.summary = format!(
        "{}{} after earlier calls",
        if lineup.audited.is_some() { "now " } else { "" },
        deed(Some(usual), observed)
    );
    "A fresh process gives the usual answer, so the library keeps state from call to call. Tests that make few calls won't see it."
        .clone_into(&mut finding.explanation);
    finding.needs = Some(Needs::EarlierCalls {
        rounds: *rounds,
        calls: earlier.iter().map(|case| Call::of(lineup.spec(), case)).collect(),
    });
    if let Some(old) = lineup.baseline(subject)
        && recur(lineup, old, earlier, case, rounds.saturating_mul(2), SOAK_LIMIT_MS)?.is_some()
    {
        finding.share();
    }
    witnesses.check().map(|()| finding)
}

pub fn repeating(earlier: &[Case], case: &Case, usual: &Outcome, most_rounds: u64, most_ms: u64) -> Stress {
    let calls = earlier.iter().map(|case| (case.clone(), None)).chain([(case.clone(), Some(usual.clone()))]);
    Stress { calls: calls.collect(), threads: 1, most_rounds, most_ms }
}
