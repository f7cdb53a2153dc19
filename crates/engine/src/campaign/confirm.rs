//! Sees a lead again in a fresh process, and cuts its case down.

use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::{Case, Lead, Status, minimise};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::noise::Controls;
use super::probes::Probes;
use super::runner::Runner;
use crate::worker::protocol::ReportedLead;

const MINIMISING_TIME: Duration = Duration::from_secs(6);

/// A fault that a fresh process has shown.
pub struct Confirmed {
    pub case: Case,
    pub lead: Lead,
    pub flavour: Flavour,
}

/// `controls` keep the minimiser away from inputs on which the old side varies.
pub fn confirm(
    runner: &dyn Runner,
    lead: &ReportedLead,
    subject: usize,
    mut controls: Option<&mut Controls>,
) -> Result<Option<Confirmed>> {
    let judge = runner.judge();
    for flavour in [Flavour::Plain, Flavour::Guided].into_iter().filter(|&it| runner.has(subject, it)) {
        let mut probes = Probes::new(runner, flavour);
        let seen = probes.observe(judge, subject, &lead.case, |shown| is_reported(lead, shown));
        probes.check()?;
        let Some(seen) = seen else { continue };

        let resembles = |shown: &Lead| shown.resembles(&seen) && same_expectation(shown, &seen);
        let small = shrink(runner, lead.case.clone().via(seen.route), |case| {
            probes.observe(judge, subject, case, resembles).is_some()
                && !probes.shows_lead_earlier(judge, subject, case)
                && !controls
                    .as_mut()
                    .zip(runner.baseline(subject))
                    .is_some_and(|(controls, old)| controls.vary(old, case, seen.observed.status))
        });
        probes.check()?;
        controls.as_mut().map_or(Ok(()), |controls| controls.check())?;
        // The minimiser's own calls may have changed the subject's state, and led it astray.
        for case in [small, lead.case.clone()] {
            let mut fresh = Probes::new(runner, flavour);
            let shown = fresh.observe(judge, subject, &case, resembles);
            fresh.check()?;
            if let Some(lead) = shown {
                return Ok(Some(Confirmed { case, lead, flavour }));
            }
        }
    }
    Ok(None)
}

/// Minimises for a few seconds at most.
pub fn shrink(runner: &dyn Runner, case: Case, mut still_fails: impl FnMut(&Case) -> bool) -> Case {
    let started = Instant::now();
    minimise(runner.judge().primitive, case, &mut |case| {
        let time = if interrupted() { MINIMISING_TIME / 20 } else { MINIMISING_TIME };
        started.elapsed() < time && still_fails(case)
    })
}

/// Whether the judge now sees what the search reported.
pub fn is_reported(lead: &ReportedLead, shown: &Lead) -> bool {
    match lead.observed {
        // The worker died before the judge could speak, and it may have been the old side's doing.
        Status::Crash | Status::Hang => {
            shown.expected.iter().chain([&shown.observed]).any(|outcome| outcome.status == lead.observed)
        }
        status => {
            (shown.kind, shown.route, shown.observed.status) == (lead.kind, lead.route, status)
                && shown.novelty.may_be_new() == lead.is_new
        }
    }
}

/// An old side that panicked and one that answered otherwise are two changes, though the new side does the same.
fn same_expectation(a: &Lead, b: &Lead) -> bool {
    let old_side_failed = |shown: &Lead| shown.expected.as_ref().is_some_and(|old| old.status.is_failure());
    old_side_failed(a) == old_side_failed(b)
}
