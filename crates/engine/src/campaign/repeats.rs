//! Calls each function of a subject many thousands of times in one process.

use anyhow::Result;
use dissent_oracles::{Caller, Case, Outcome};
use dissent_results::{Fault, Report, Skip, Step};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::probes::{PATIENCE, Probes};
use super::triage::Triage;
use super::{noise, state};
use crate::worker::BlockedCall;

/// Every function is called this often, time allowing, and then for a moment longer.
const CALLS: u64 = 20_000;
const LIMIT_MS: u64 = 5000;
const EXTRA_MS: u64 = 100;
/// Cases of about this many bytes go through a function's usual path.
const TYPICAL_LENGTH: usize = 96;

/// An answer that changes becomes an unconfirmed lead. Returns the side effects.
pub fn check(
    triage: &mut Triage,
    subject: usize,
    samples: &[(Case, Outcome)],
    report: &mut Report,
) -> Result<Vec<BlockedCall>> {
    let runner = triage.runner;
    let unit = runner.unit(Step::Repeats, subject);
    let mut functions: Vec<&(Case, Outcome)> = samples.iter().filter(|(_, usual)| usual.is_ok()).collect();
    functions.sort_by_key(|(case, usual)| {
        (case.operation(), case.route(), usual.bytes.is_empty(), case.wire().len().abs_diff(TYPICAL_LENGTH))
    });
    functions.dedup_by_key(|(case, _)| (case.operation(), case.route()));
    if functions.is_empty() {
        report.ledger.skip(&unit, Skip::NoSteadyCase);
    }
    let mut probes = Probes::new(runner, Flavour::Plain);
    let share_ms = LIMIT_MS / functions.len().max(1) as u64;
    for (case, usual) in functions {
        if interrupted() {
            report.ledger.fail(&unit, Fault::Interrupted);
            break;
        }
        probes.patience = PATIENCE;
        probes.call(subject, case, case.route());
        probes.patience = probes.patience_for_repeats();
        // A function that has no hope of making the count gets only its share of the time.
        let mut stress = state::repeating(&[], case, usual, CALLS, share_ms);
        let mut stressed = probes.stress(subject, &stress);
        let has_hope = stressed.rounds.saturating_mul(LIMIT_MS) >= CALLS * share_ms;
        if stressed.slip.is_none() && stressed.rounds < CALLS && has_hope {
            stress.most_ms = LIMIT_MS;
            stressed = probes.stress(subject, &stress);
        }
        probes.check()?;
        report.ledger.ran(&unit, stressed.rounds);
        if stressed.slip.is_none() && stressed.rounds < CALLS {
            report
                .ledger
                .skip(&runner.operation_unit(Step::Repeats, subject, case.operation()), Skip::TooSlow);
        } else if stressed.slip.is_none() {
            (stress.most_rounds, stress.most_ms) = (u64::MAX, EXTRA_MS);
            stressed = probes.stress(subject, &stress);
        }
        let Some((_, observed)) = stressed.slip else { continue };
        if noise::varies(runner, subject, case, observed.status)? {
            triage.note_noise(subject, case.clone());
        } else {
            triage.keep_unconfirmed(state::lead(subject, case, &observed, Vec::new()), report);
        }
    }
    probes.check().map(|()| probes.blocked_calls())
}
