//! Single calls on subjects, each in a process of its own that starts when it is first needed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::calls::Program;
use dissent_oracles::{Caller, Case, Judge, Lead, Outcome, PLAIN, Status};
use dissent_subjects::Flavour;

use crate::worker::protocol::{Stress, Stressed};
use crate::worker::{BlockedCall, OWN_TIME_DIVISOR};

/// A call that takes longer is a hang.
pub const PATIENCE: Duration = Duration::from_secs(5);
/// A call that takes longer is a stall, if it can be shown that the machine isn't to blame.
pub const STALL: Duration = Duration::from_secs(1);
/// A call is slow beside another if it takes this many times its own time.
pub const SLOWDOWN: u32 = 4;
/// How often a case that may go either way is tried.
const RETRIES: usize = 48;

pub struct Probes<'a> {
    launcher: &'a dyn Launcher,
    flavour: Flavour,
    pub patience: Duration,
    /// The most own time that a call has taken. Waiting for a processor is no part of it.
    pub longest_call: Duration,
    processes: BTreeMap<usize, Box<dyn Process + 'a>>,
    /// By subject and case: answers that took seconds, and so aren't asked for again.
    pub(super) recalled: Vec<(usize, Case, Outcome)>,
    blocked_calls: Vec<BlockedCall>,
    /// The first failure of our own. The judge has no way to pass it on.
    failure: Option<anyhow::Error>,
}

pub trait Launcher {
    /// A fresh process with this subject alone.
    fn launch(&self, subject: usize, flavour: Flavour) -> Result<Box<dyn Process + '_>>;

    /// A call that takes longer is a hang.
    fn patience(&self) -> Duration {
        PATIENCE
    }
}

/// One subject, however it is run. An error is our own failure; the subject's is an outcome.
pub trait Process {
    fn offers(&mut self, operation: u16, route: u16) -> Result<bool>;

    /// By the case's own route. After a crash or a hang, the process is of no more use.
    fn call(&mut self, case: &Case, patience: Duration) -> Result<Outcome>;

    /// By the plain route. `None` if it is no quicker than a call for each.
    fn batch(&mut self, _cases: &[Case], _patience: Duration) -> Result<Option<Vec<Outcome>>> {
        Ok(None)
    }

    /// A crash or a hang counts as a slip.
    fn stress(&mut self, stress: &Stress, patience: Duration) -> Result<Stressed>;

    fn longest_call(&self) -> Duration;

    /// All that the process has used, if that can be told.
    fn cpu_time(&self) -> Option<Duration> {
        None
    }

    /// Those since this was last asked.
    fn blocked_calls(&mut self) -> Vec<BlockedCall> {
        Vec::new()
    }
}

impl<'a> Probes<'a> {
    pub fn new(launcher: &'a dyn Launcher, flavour: Flavour) -> Self {
        Probes {
            launcher,
            flavour,
            patience: launcher.patience(),
            longest_call: Duration::ZERO,
            processes: BTreeMap::new(),
            recalled: Vec::new(),
            blocked_calls: Vec::new(),
            failure: None,
        }
    }

    /// Must pass before anything is concluded from the answers so far.
    pub fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub fn offers(&mut self, subject: usize, operation: u16, route: u16) -> bool {
        self.on(subject, |process, _| process.offers(operation, route)) == Some(true)
    }

    /// By the case's route if the subject has it, and by the plain one if not.
    pub fn answer(&mut self, subject: usize, case: &Case) -> Outcome {
        let route = if self.offers(subject, case.operation(), case.route()) { case.route() } else { PLAIN };
        self.call(subject, case, route)
    }

    /// By the plain route, with the processor time that it took. For a call that ended the process, that is by the clock.
    pub fn timed_call(&mut self, subject: usize, case: &Case) -> (Outcome, Duration) {
        let before = self.on(subject, |process, _| Ok(process.cpu_time())).flatten();
        let started = Instant::now();
        let (outcome, waited) = (self.call(subject, case, PLAIN), started.elapsed());
        let after = self.processes.get(&subject).and_then(|process| process.cpu_time());
        (outcome, before.zip(after).map_or(waited, |(before, after)| after.saturating_sub(before)))
    }

    /// By the plain route.
    pub fn batch(&mut self, subject: usize, cases: &[Case]) -> Vec<Outcome> {
        let answers = self.on(subject, |process, patience| process.batch(cases, patience)).flatten();
        answers.unwrap_or_else(|| cases.iter().map(|case| self.call(subject, case, PLAIN)).collect())
    }

    pub fn stress(&mut self, subject: usize, stress: &Stress) -> Stressed {
        let stressed =
            self.on(subject, |process, patience| process.stress(stress, patience)).unwrap_or_default();
        if let Some((_, outcome)) = &stressed.slip {
            self.bury_if_fatal(subject, outcome);
        }
        stressed
    }

    /// Whether the case is a program that shows a lead without its last step, which would then only mislead.
    pub fn shows_lead_earlier(&mut self, judge: &Judge, subject: usize, case: &Case) -> bool {
        let Some(interface) = judge.primitive.interface() else { return false };
        let earlier = Program::read(interface, case).and_then(|program| program.before_last_step());
        earlier.is_some_and(|it| self.observe(judge, subject, &it.case(interface), |_| true).is_some())
    }

    /// Examines one subject, and returns the lead that `wanted` picks.
    pub fn observe(
        &mut self,
        judge: &Judge,
        subject: usize,
        case: &Case,
        wanted: impl Fn(&Lead) -> bool,
    ) -> Option<Lead> {
        for _ in 0..RETRIES {
            let examination = judge.examine_one(case, subject, self);
            let found = examination.leads.into_iter().find(&wanted);
            if found.is_some() || examination.is_repeatable {
                return found;
            }
        }
        None
    }

    /// What the calls so far may be given when they are repeated. Only quick ones can be said to stall.
    pub fn patience_for_repeats(&self) -> Duration {
        if self.longest_call * SLOWDOWN < STALL / OWN_TIME_DIVISOR { STALL } else { PATIENCE }
    }

    /// The side effects since this was last asked.
    pub fn blocked_calls(&mut self) -> Vec<BlockedCall> {
        for (&subject, process) in &mut self.processes {
            self.blocked_calls.extend(blocked_calls_of(subject, process.as_mut()));
        }
        std::mem::take(&mut self.blocked_calls)
    }

    /// `None` after a failure.
    fn on<T>(
        &mut self,
        subject: usize,
        ask: impl FnOnce(&mut dyn Process, Duration) -> Result<T>,
    ) -> Option<T> {
        if self.failure.is_some() {
            return None;
        }
        let process =
            self.processes.remove(&subject).map_or_else(|| self.launcher.launch(subject, self.flavour), Ok);
        let answer = process.and_then(|mut process| {
            let answer = ask(process.as_mut(), self.patience)?;
            self.longest_call = self.longest_call.max(process.longest_call());
            self.processes.insert(subject, process);
            Ok(answer)
        });
        answer.map_err(|error| self.failure = Some(error)).ok()
    }

    fn bury_if_fatal(&mut self, subject: usize, outcome: &Outcome) {
        if outcome.status.is_fatal()
            && let Some(mut process) = self.processes.remove(&subject)
        {
            self.blocked_calls.extend(blocked_calls_of(subject, process.as_mut()));
        }
    }
}

impl Caller for Probes<'_> {
    fn call(&mut self, subject: usize, case: &Case, route: u16) -> Outcome {
        let case = case.clone().via(route);
        if let Some((.., outcome)) =
            self.recalled.iter().find(|(at, known, _)| *at == subject && *known == case)
        {
            return outcome.clone();
        }
        let outcome = self.on(subject, |process, patience| process.call(&case, patience));
        let outcome = outcome.unwrap_or_else(|| Status::Unsupported.into());
        self.bury_if_fatal(subject, &outcome);
        outcome
    }

    fn means_unsupported(&mut self, subject: usize, case: &Case, route: u16) -> bool {
        self.failure.is_none() && (route == PLAIN || self.offers(subject, case.operation(), route))
    }
}

fn blocked_calls_of(subject: usize, process: &mut dyn Process) -> Vec<BlockedCall> {
    process.blocked_calls().into_iter().map(|blocked| BlockedCall { subject, ..blocked }).collect()
}
