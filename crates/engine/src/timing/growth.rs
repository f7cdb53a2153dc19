//! Measures one secret on both sides of an audit, for `rule::compare` to judge.

use std::time::Duration;

use anyhow::Result;
use dissent_results::{End, Finding, Measured, Note, Remark, Report, Site, SizeLevel, Step, Taint};
use dissent_timing::leak::{Growth, GrowthReport};

use super::clock::{self, CONFIRMING, Clock, Limits};
use super::leak::{self, DEFAULT_TIME, Settings};
use super::rule::{self, LeakChange, Sides, Together, Weight};
use super::target::Target;
use super::unmeasured::{Unmeasured, measured};
use super::{classes, measure, sites, taint};
use crate::session::in_parallel;
use crate::worker::{LeakTest, Timed};

/// A leak has grown if it is over this multiple of the old one, plus these nanoseconds. Where the old
/// side leaks too, any rewrite moves the size about, so it takes more.
const TOLERANCE: (f64, f64) = (2.0, 0.5);
const TOLERANCE_IF_LEAKY: (f64, f64) = (3.0, 5.0);

/// Once taint has said that there is something to find, the clock gets this long to find it.
const AFTER_TAINT: Duration = Duration::from_secs(20);
/// The most that the two sides are timed in turn, on the class in which only the new one was seen to leak.
const AFTER_ALARM: Duration = Duration::from_secs(10);

/// Closes the target's two units. `old` is the subject that it is held to.
pub fn compare(
    new: Target,
    old: usize,
    time: Duration,
    size_levels: &[SizeLevel],
    seed: u64,
    report: &mut Report,
) -> Result<Option<Finding>> {
    let (old, limits) = (Target { subject: old, ..new }, Limits { time, ..Settings::usual(seed).limits });
    let old_classes = measured(classes::usable(old))?;
    if let Err(why) = measured(classes::usable(new))? {
        // A fault that both sides have on ordinary input is no change, and leaves nothing to time.
        let end = if old_classes.is_err() { Unmeasured::NoUsableInput.end() } else { why.end() };
        report.ledger.close(&new.unit(Step::Leak), end.clone());
        report.ledger.close(&new.unit(Step::Taint), end);
        return Ok(None);
    }
    let old_classes = old_classes.unwrap_or_default();

    let taints = taints(old, new, size_levels, !old_classes.is_empty())?;
    let end = taints.as_ref().map_or_else(Unmeasured::end, |_| End::Ran { covered: new.tests().into() });
    report.ledger.close(&new.unit(Step::Taint), end);
    let has_taint = taints.is_ok();
    let [old_taint, new_taint] = taints.unwrap_or_default();
    let gained = sites::gained(&old_taint, &new_taint);
    let lost_division = sites::gained(&new_taint, &old_taint).into_iter().find(Site::is_division);
    if has_taint {
        taint::note_gaps(new, &new_taint, report);
    }

    // The old side's own test only adds to what is said of the new side, so its doubts fail nothing.
    let old_clock = clock::run(old, limits, None)?;
    // Most processors divide in too steady a time for more of it to help.
    let time = if gained.iter().all(Site::is_division) { time } else { time.max(AFTER_TAINT) };
    let new_clock = clock::run(new, Limits { time, ..limits }, None)?;
    let unit = new.unit(Step::Leak);
    report
        .ledger
        .close(&unit, new_clock.doubt().map_or(End::Ran { covered: new_clock.pairs }, Unmeasured::end));

    let old_weight = rule::weigh(old_clock.leak.as_ref(), &old_taint.sites);
    let new_weight = rule::weigh(new_clock.leak.as_ref(), &new_taint.sites);
    let contest = Contest { old, new, old_classes, was_leaky: old_weight == Some(Weight::Fails), limits };
    let (together, grown) = measured(contest.run(&new_clock))?.unwrap_or_else(|why| {
        report.ledger.close(&unit, why.end());
        (Together::NotTimed, None)
    });
    let sides = Sides { old: old_weight, new: new_weight, gained_sites: !gained.is_empty(), together };
    let change = rule::compare(sides);
    tracing::debug!(subject = new.label(), operation = new.operation(), ?sides, ?change, "compared leaks");

    let (secret, operation) = (new.field().to_owned(), new.operation().to_owned());
    if let Some(site) = lost_division {
        report.note(Note::DivisionMended { secret, operation, site });
    } else if change == LeakChange::Mended && new_clock.doubt().is_none() {
        report.note(Note::LeakMended { secret, operation });
    }
    let taint = if gained.is_empty() { new_taint } else { Taint { sites: gained, ..new_taint } };
    let finding = leak::finding(new, grown.or(new_clock.leak), has_taint.then_some(taint));
    Ok(finding.map(|finding| with_change(finding, change)))
}

fn with_change(mut finding: Finding, change: LeakChange) -> Finding {
    match change {
        LeakChange::New => finding.is_change = true,
        LeakChange::Shared => finding.share(),
        LeakChange::SeenOnlyOnNew if finding.fails => {
            finding.fails = false;
            finding.remarks.push(Remark::LeakNotShownToGrow);
        }
        LeakChange::SeenOnlyOnNew | LeakChange::Mended | LeakChange::None => {}
    }
    finding
}

/// The old side's reports and the new side's. An old side that gives no answer has none.
fn taints(
    old: Target,
    new: Target,
    size_levels: &[SizeLevel],
    old_answers: bool,
) -> Result<Result<[Taint; 2], Unmeasured>> {
    let mut runs = in_parallel([(old, old_answers), (new, true)], |(side, answers)| {
        if answers { taint::run(side, size_levels) } else { Ok(Taint::default()) }
    });
    let (new, old) = (measured(runs.remove(1))?, measured(runs.remove(0))?);
    Ok(new.and_then(|new| Ok([old?, new])))
}

/// The two sides, timed in turn in one process.
struct Contest<'a> {
    old: Target<'a>,
    new: Target<'a>,
    old_classes: Vec<usize>,
    was_leaky: bool,
    limits: Limits,
}

impl Contest<'_> {
    /// A leak grew if some class shows that twice, each time in a fresh process. The second gives its size.
    fn run(&self, clock: &Clock) -> Result<(Together, Option<Measured>)> {
        let Some(leak) = clock.leak.as_ref().filter(|_| clock.weight() > Some(Weight::Slight)) else {
            return Ok((Together::NotTimed, None));
        };
        let mut together = Together::NothingShown;
        for fixed in classes::timed(self.new)? {
            let class = self.new.declared().fixed[fixed].name;
            let is_alarmed = class == leak.fixed;
            if !self.old_classes.contains(&fixed) {
                together = if is_alarmed { Together::OldHasNoAnswer } else { together };
                continue;
            }
            let time = match (self.was_leaky, is_alarmed) {
                (true, _) => DEFAULT_TIME / 2,
                (false, true) => AFTER_ALARM,
                (false, false) => CONFIRMING,
            };
            let limits = Limits { time, seed: self.limits.seed ^ 0x5555, ..self.limits };
            let test = clock::first_test(self.new, fixed, limits);
            let mut report = self.time(test.clone())?;
            if report.growth == Growth::Grew {
                report = self.time(LeakTest { time: time.max(CONFIRMING), seed: !test.seed, ..test })?;
            }
            if report.growth == Growth::Grew {
                let grown = clock::sized(class, report.new.size);
                let old_size_ns = report.old.size.and_then(|size| size.view(&grown.view));
                // The picture of the new side holds for a leak that grew too.
                let percentiles_ns = leak.percentiles_ns.clone();
                return Ok((Together::Grew, Some(Measured { old_size_ns, percentiles_ns, ..grown })));
            }
            if is_alarmed && report.old.leaks {
                together = Together::BothLeak;
            }
        }
        Ok((together, None))
    }

    fn time(&self, test: LeakTest) -> Result<GrowthReport> {
        let tolerance = if self.was_leaky { TOLERANCE_IF_LEAKY } else { TOLERANCE };
        measure::fresh(
            self.new.lineup,
            &[self.old.subject, self.new.subject],
            Timed::Growth { test, tolerance },
        )
    }
}
