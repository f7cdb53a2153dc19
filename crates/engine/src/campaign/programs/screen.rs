//! Tells a death or a side effect that both sides share from one that is worth triage, which takes seconds.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use anyhow::Result;
use dissent_oracles::calls::{Interface, Program, transcript};
use dissent_oracles::{Case, Outcome, Status};
use dissent_subjects::Flavour;
use dissent_subjects::confine::{Effect, EffectKind};

use super::hazards::{Hazards, Object};
use crate::campaign::effects;
use crate::campaign::lineup::Lineup;
use crate::campaign::probes::STALL;
use crate::campaign::runner::Runner;
use crate::worker::BlockedCall;

/// Any crate has calls that block or take long, and each that is waited for is time lost to the search.
const PATIENCE: Duration = Duration::from_millis(120);
/// A stall may be a change if the other side takes less than this part of the patience.
const QUICK_DIVISOR: u32 = 4;

pub struct Screen<'a> {
    pub lineup: &'a Lineup<'a>,
    pub interface: &'a Interface,
    pub flavour: Flavour,
    pub hazards: &'a Mutex<Hazards>,
}

/// A crash or a hang.
pub struct Death {
    pub case: Case,
    pub status: Status,
}

/// For one call in a search.
pub fn patience(interface: Option<&Interface>, flavour: Flavour) -> Duration {
    // A build for line coverage isn't optimised.
    if interface.is_some_and(|it| !it.is_adapter) && flavour != Flavour::Reach { PATIENCE } else { STALL }
}

impl Screen<'_> {
    /// The subject died at this step of the case. Returns the death to follow up, if there is one.
    pub fn death(&self, subject: usize, death: Death, step: usize) -> Result<Option<Death>> {
        let lineup = self.lineup;
        if self.flavour == Flavour::Reach {
            return Ok(None);
        }
        if !self.call(subject, &death.case, self.flavour)?.0.status.is_fatal() {
            self.hazards().passing_deaths[usize::from(!lineup.is_old_side(subject))] +=
                u32::from(death.status == Status::Crash);
            return Ok(self.interface.is_adapter.then_some(death));
        }
        let mut program = Program::read(self.interface, &death.case).unwrap_or_default();
        program.steps.truncate(step + 1);
        if let Some(fatal) = program.steps.last() {
            self.hazards().restrain(self.interface, fatal);
        }
        let other = lineup
            .baseline(subject)
            .or(Some(lineup.answerable_for(subject)).filter(|&other| other != subject));
        let Some(other) = other.filter(|_| !self.interface.is_adapter) else { return Ok(Some(death)) };

        // The build that users ship may crash where the search's stalls, or merely be quicker.
        let mut attempts =
            vec![(program.case(self.interface), Flavour::Plain), (death.case.clone(), Flavour::Plain)];
        attempts.extend((death.status == Status::Crash).then_some((death.case, self.flavour)));
        attempts.dedup();
        for (case, flavour) in attempts {
            let own = self.call(subject, &case, flavour)?.0;
            if own.status.is_fatal() {
                let (outcome, took) = self.call(other, &case, flavour)?;
                let is_alone = outcome.is_answer()
                    && !outcome.status.is_fatal()
                    && (own.status == Status::Crash || took < PATIENCE / QUICK_DIVISOR);
                return Ok(is_alone.then_some(Death { case, status: own.status }));
            }
        }
        Ok(None)
    }

    /// Returns whether a function has been set aside for it.
    pub fn old_effect(&self, blocked: &BlockedCall) -> bool {
        self.hazards().add_old_effect(self.function_of(blocked), &blocked.effect)
    }

    /// Whether an effect of a new side may be one that its old side lacks.
    pub fn is_new_effect(&self, blocked: &BlockedCall) -> Result<bool> {
        if !self.hazards().is_worth_following(self.function_of(blocked), &blocked.effect) {
            return Ok(false);
        }
        let Some(old) = self.lineup.baseline(blocked.subject) else { return Ok(true) };
        if self.stops_short(old, blocked)? {
            return Ok(false);
        }
        let objects = || -> Result<BTreeSet<Object>> {
            let seen = effects::provoke(self.lineup, old, blocked.case.as_ref(), 1, Duration::ZERO)?;
            // To read what the old side wrote to is no more than it did.
            let (kind, is_read) = (blocked.effect.kind, blocked.effect.kind == EffectKind::FileRead);
            let covers = |old: &Effect| old.kind == kind || (is_read && old.kind == EffectKind::FileWrite);
            let effects = seen.into_iter().map(|it| it.effect).filter(covers);
            Ok(effects.map(|effect| Object::of(&Effect { kind, ..effect })).collect())
        };
        // A name that is made up afresh each time, as a temporary file's is, differs from itself.
        let first = objects()?;
        Ok(!first.contains(&Object::of(&blocked.effect)) && (first.is_empty() || first == objects()?))
    }

    /// Whether the old side never comes to that call, for want of a value. That is a change of its own.
    fn stops_short(&self, old: usize, blocked: &BlockedCall) -> Result<bool> {
        let Some(case) = &blocked.case else { return Ok(false) };
        let outcome = self.call(old, case, Flavour::Plain)?.0;
        Ok(transcript::steps(&outcome.bytes).get(blocked.step).is_some_and(|step| !step.was_called))
    }

    fn function_of(&self, blocked: &BlockedCall) -> Option<usize> {
        Some(Program::read(self.interface, blocked.case.as_ref()?)?.steps.get(blocked.step)?.function)
    }

    /// In a fresh process, with the time that it took.
    fn call(&self, subject: usize, case: &Case, flavour: Flavour) -> Result<(Outcome, Duration)> {
        let mut probes = self.lineup.probes(flavour);
        probes.patience = patience(Some(self.interface), flavour);
        let (outcome, took) = probes.timed_call(subject, case);
        probes.check().map(|()| (outcome, took))
    }

    fn hazards(&self) -> MutexGuard<'_, Hazards> {
        self.hazards.lock().expect("no job panics")
    }
}
