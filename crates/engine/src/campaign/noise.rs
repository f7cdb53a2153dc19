//! Answers that vary on the old side, as those in a hash map's order do. They can't be compared.

use anyhow::Result;
use dissent_oracles::{Caller, Case, Kind, Lead, Outcome, Status};
use dissent_subjects::Flavour;

use super::probes::Probes;
use super::runner::Runner;
use crate::worker::OldAnswers;

/// Old sides that stay running, to pass over most noise with no process to start.
const CONTROLS: usize = 8;

/// A search of programs meets many answers that come by chance one time in ten, so one that the new side doesn't
/// give this often in a row counts only if the old side never gives it in far more tries.
const STEADY: usize = 5;
const ENOUGH_IF_UNSTEADY: usize = 200;

/// A quick guess at what [`varies`] would say.
pub struct Controls<'a>(Vec<Probes<'a>>);

/// As many processes of each side as [`explains`] asks, kept running. A rewrite brings dozens of changes, and
/// starting those processes anew for each would take most of the audit's time.
pub struct Panel<'a> {
    old: Vec<Probes<'a>>,
    new: Vec<Probes<'a>>,
}

/// How often the old side is asked, and which build of it.
struct Asking {
    times: usize,
    flavour: Flavour,
}

/// Whether the subject's old side disagrees with itself in fresh processes, so that an answer of this
/// status from the subject shows no change.
pub fn varies(runner: &dyn Runner, subject: usize, case: &Case, status: Status) -> Result<bool> {
    let asking = Asking { times: OldAnswers::ENOUGH, flavour: Flavour::Plain };
    ask_old_side(runner, subject, case, status, asking, |_| false)
}

/// As [`varies`], or the old side turns out to give the very answer of the lead, which showed on `flavour`.
pub fn explains(runner: &dyn Runner, case: &Case, lead: &Lead, flavour: Flavour) -> Result<bool> {
    // An answer may break a property on one side alone, through the answers to other cases.
    let is_about_answer = lead.kind != Kind::Violation;
    let case = case.clone().via(lead.route);
    let is_unsteady = runner.judge().primitive.interface().is_some() && !is_steady(runner, &case, lead)?;
    let times = if is_unsteady { ENOUGH_IF_UNSTEADY } else { OldAnswers::ENOUGH };
    // Where an overflow was mended, the old side's plain build may well give the new answer.
    let old_panicked = lead.expected.as_ref().is_some_and(|old| old.status == Status::Panic);
    let asking = Asking { times, flavour: if old_panicked { flavour } else { Flavour::Plain } };
    ask_old_side(runner, lead.subject, &case, lead.observed.status, asking, |old| {
        is_about_answer && *old == lead.observed
    })
}

/// Whether the subject gives the lead's answer in several more fresh processes.
fn is_steady(runner: &dyn Runner, case: &Case, lead: &Lead) -> Result<bool> {
    // A hang would cost seconds each time, and an overflow check isn't in these builds.
    for _ in (0..STEADY).take_while(|_| !lead.observed.status.is_failure()) {
        let mut fresh = Probes::new(runner, Flavour::Plain);
        let answer = fresh.call(lead.subject, case, case.route());
        fresh.check()?;
        if answer != lead.observed {
            return Ok(false);
        }
    }
    Ok(true)
}

fn ask_old_side(
    runner: &dyn Runner,
    subject: usize,
    case: &Case,
    status: Status,
    asking: Asking,
    settles: impl Fn(&Outcome) -> bool,
) -> Result<bool> {
    let Some(old) = runner.baseline(subject) else { return Ok(false) };
    let mut answers = OldAnswers::against(status);
    for _ in 0..asking.times {
        let mut fresh = Probes::new(runner, asking.flavour);
        let answer = fresh.call(old, case, case.route());
        fresh.check()?;
        // A hang would cost seconds each time.
        if answer.status == Status::Hang {
            break;
        }
        let is_settled = settles(&answer);
        answers.add(answer);
        if is_settled || answers.is_noise() {
            return Ok(true);
        }
    }
    Ok(false)
}

impl<'a> Panel<'a> {
    pub fn new(runner: &'a dyn Runner) -> Self {
        let processes = |count| (0..count).map(|_| Probes::new(runner, Flavour::Plain)).collect();
        Panel { old: processes(OldAnswers::ENOUGH), new: processes(STEADY) }
    }

    /// Whether all of them answer as the lead says. If not, earlier calls may be why, so only fresh ones can tell.
    pub fn bears_out(&mut self, old: usize, case: &Case, lead: &Lead) -> Result<bool> {
        let Some(expected) =
            lead.expected.as_ref().filter(|it| !it.status.is_fatal() && !lead.observed.status.is_fatal())
        else {
            return Ok(false);
        };
        let agrees = self.old.iter_mut().all(|probes| probes.call(old, case, lead.route) == *expected)
            && self.new.iter_mut().all(|probes| probes.call(lead.subject, case, lead.route) == lead.observed);
        self.old.iter_mut().chain(&mut self.new).try_for_each(Probes::check)?;
        Ok(agrees)
    }
}

impl<'a> Controls<'a> {
    pub fn new(runner: &'a dyn Runner) -> Self {
        Controls((0..CONTROLS).map(|_| Probes::new(runner, Flavour::Plain)).collect())
    }

    pub fn vary(&mut self, old: usize, case: &Case, status: Status) -> bool {
        let mut answers = OldAnswers::against(status);
        self.0.iter_mut().any(|probes| {
            answers.add(probes.call(old, case, case.route()));
            answers.is_noise()
        })
    }

    pub fn check(&mut self) -> Result<()> {
        self.0.iter_mut().try_for_each(Probes::check)
    }
}
