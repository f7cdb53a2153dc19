//! Looks into the leads that a fresh process didn't show, and closes the unit of each.

use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::{Case, Status};
use dissent_results::{Disposition, End, Fault, Note, Report, Skip};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;
use tracing::debug;

use super::confirm::{Confirmed, is_reported};
use super::look::Look;
use super::triage::Triage;
use super::{rare, state};
use crate::worker::protocol::ReportedLead;

/// Leads that are left after this long stay unexplained.
const TIME: Duration = Duration::from_secs(60);
/// Once this many leads of one operation have had no explanation, the rest aren't tried.
const MOST_FAILURES: usize = 2;
/// A machine can hold a call up once or twice, as when it swaps. More is the subject's doing.
const MOST_PASSING_STALLS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Explanation {
    /// A new finding, which stands for the other leads of the operation too.
    Finding,
    /// It says nothing of the other leads.
    Harmless,
    None,
}

/// `corpus` holds calls that may have come before a lead's.
pub fn explain(triage: &mut Triage, corpus: &[Case], report: &mut Report) -> Result<()> {
    let (runner, started) = (triage.runner, Instant::now());
    let operation_of = |lead: &ReportedLead| (runner.answerable_for(lead.subject), lead.case.operation());
    let mut leads = std::mem::take(&mut triage.unconfirmed);
    leads.sort_by_key(operation_of);
    for group in leads.chunk_by(|a, b| operation_of(a) == operation_of(b)) {
        let stalls = group.iter().filter(|lead| lead.observed == Status::Hang).count();
        let (mut has_finding, mut failures) = (false, 0);
        for lead in group {
            let look = Look::of(runner, lead);
            let explanation = if has_finding {
                Explanation::Finding
            } else if failures >= MOST_FAILURES || started.elapsed() > TIME || interrupted() {
                Explanation::None
            } else if triage.is_repeatable(&lead.case) {
                by_earlier_calls(triage, lead, corpus, report)?
            } else {
                by_chance(triage, lead, report)?
            };
            debug!(
                subject = runner.label(lead.subject),
                ?look,
                ?explanation,
                "looked into an unconfirmed lead"
            );
            has_finding |= explanation == Explanation::Finding;
            failures += usize::from(explanation == Explanation::None);
            let end = match explanation {
                Explanation::Finding | Explanation::Harmless => End::Ran { covered: 1 },
                _ if interrupted() => End::Failed(Fault::Interrupted),
                _ if lead.observed == Status::Hang && stalls <= MOST_PASSING_STALLS => {
                    End::Skipped(Skip::PassingStall)
                }
                _ if triage.is_chancy => End::Skipped(Skip::ByChance),
                _ => End::Failed(Fault::Unconfirmed { observed: lead.observed }),
            };
            report.ledger.close(&look.unit(runner), end);
        }
    }
    Ok(())
}

fn by_earlier_calls(
    triage: &mut Triage,
    lead: &ReportedLead,
    corpus: &[Case],
    report: &mut Report,
) -> Result<Explanation> {
    let runner = triage.runner;
    let subject = runner.answerable_for(lead.subject);
    let case = lead.case.clone().via(lead.route);
    // The worker blames the new side for any change, though it may be the old one that wavered.
    for side in [subject].into_iter().chain(runner.baseline(subject)) {
        let Some(recurrence) = state::search(runner, side, &case, &lead.history, corpus)? else { continue };
        if runner.is_old_side(side) {
            let operation = runner.spec().operation_of(&case).name.clone();
            report.note(Note::OldSideKeepsState { subject: runner.label(subject).to_owned(), operation });
            return Ok(Explanation::Harmless);
        }
        // Where answers are known to come by chance, as from a pool of threads, only a count that holds shows state.
        if triage.is_chancy && !state::is_exact(runner, side, &case, &recurrence)? {
            return Ok(Explanation::None);
        }
        let finding = state::describe(runner, side, &case, &recurrence, &mut triage.witnesses)?;
        let is_new = finding.status == Disposition::New;
        triage.record(side, finding, report)?;
        return Ok(if is_new { Explanation::Finding } else { Explanation::Harmless });
    }
    Ok(Explanation::None)
}

fn by_chance(triage: &mut Triage, lead: &ReportedLead, report: &mut Report) -> Result<Explanation> {
    if triage.old_side_had(Look::of(triage.runner, lead)) {
        return Ok(Explanation::Harmless);
    }
    let Some(shown) = rare::retry(triage.runner, lead.subject, &lead.case, |shown| is_reported(lead, shown))?
    else {
        return Ok(Explanation::None);
    };
    // Triage has yet to say whether it is new.
    triage.accept(Confirmed { case: lead.case.clone(), lead: shown, flavour: Flavour::Plain }, report)?;
    Ok(Explanation::Harmless)
}
