//! A second look at operations whose answers vary on the old side.
//!
//! A worker can't see noise that is fixed for the life of a process, and passes on only a few leads of
//! one look. So a real change among the noise may not have been reported, though its input is in the corpus.

use anyhow::Result;
use dissent_oracles::{Caller, Case, Outcome};
use dissent_results::{Call, Fault, Report, Skip, Step};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::probes::Probes;
use super::triage::Triage;
use crate::worker::protocol::Avoid;

/// Compares the sides on each of the `cases` on which the old one is steady.
pub fn compare_steady_cases(
    triage: &mut Triage,
    cases: &[Case],
    avoid: &[Avoid],
    report: &mut Report,
) -> Result<()> {
    let runner = triage.runner;
    for ((subject, operation), example) in triage.varying.clone() {
        let Some(old) = runner.baseline(subject) else { continue };
        let unit = runner.operation_unit(Step::Search, subject, operation);
        let (mut probes, mut steady) = (Probes::new(runner, Flavour::Plain), 0);
        for case in cases.iter().filter(|case| case.operation() == operation).take_while(|_| !interrupted()) {
            if avoid.iter().any(|avoid| avoid.covers(subject, case, case.route())) {
                continue;
            }
            let answer = probes.call(subject, case, case.route());
            if !answer.is_answer() || triage.controls.vary(old, case, answer.status) {
                continue;
            }
            steady += u64::from(answer.is_ok());
            if answer != probes.call(old, case, case.route()) {
                triage.pursue(subject, case, report)?;
            }
        }
        probes.check()?;
        triage.controls.check()?;
        tracing::debug!(subject = runner.label(subject), operation, steady, "compared the steady cases");
        if steady == 0 {
            report.ledger.fail(&unit, Fault::AlwaysVaries);
        } else {
            let (primitive, example) = (runner.spec().name.clone(), Call::of(runner.spec(), &example));
            report.ledger.skip(&unit, Skip::Varies { primitive, example });
        }
    }
    Ok(())
}

/// Drops the samples on which the old side varies, in operations that are known to have some.
pub fn keep_steady(triage: &mut Triage, subject: usize, samples: &mut Vec<(Case, Outcome)>) -> Result<()> {
    let Some(old) = triage.runner.baseline(subject) else { return Ok(()) };
    samples.retain(|(case, usual)| {
        !triage.varying.contains_key(&(subject, case.operation()))
            || !triage.controls.vary(old, case, usual.status)
    });
    triage.controls.check()
}
