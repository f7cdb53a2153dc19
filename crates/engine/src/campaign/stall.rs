//! Calls that take over a second, whether or not they ever return.
//!
//! A busy machine makes any call slow by the clock. So a stall is also judged by the call's own time,
//! beside the old side's on the same input.

use std::time::Duration;

use anyhow::Result;
use dissent_oracles::{Caller, Case, Kind, Lead, Novelty, Outcome, Status};
use dissent_subjects::Flavour;

use super::confirm::{self, Confirmed};
use super::probes::{Probes, SLOWDOWN, STALL};
use super::runner::Runner;
use crate::worker::OWN_TIME_DIVISOR;

/// While a stall is being minimised, a call that takes this long counts as one.
const SHORT_PATIENCE: Duration = Duration::from_millis(100);

/// One call in a fresh process.
struct TimedCall {
    outcome: Outcome,
    own_time: Duration,
}

/// The stall, if the case shows one. The answers that took so long are recalled by the `witnesses` from now on.
pub fn examine(
    runner: &dyn Runner,
    subject: usize,
    case: &Case,
    witnesses: &mut Probes,
) -> Result<Option<Lead>> {
    let new = time(runner, subject, case)?;
    let old = runner.baseline(subject).map(|old| time(runner, old, case)).transpose()?;
    tracing::debug!(
        subject = runner.label(subject),
        own_time = ?new.own_time,
        old_own_time = ?old.as_ref().map(|old| old.own_time),
        "timed a stall again"
    );
    // It takes the clock too, in a second process, since own time says little of a call that is quick.
    let is_slower = old.as_ref().is_some_and(|old| new.own_time > old.own_time * SLOWDOWN)
        && (new.outcome.status == Status::Hang || outlasts_limit(runner, subject, case)?);
    let stalls = is_slower || new.own_time >= STALL;

    let mut probes = Probes::new(runner, Flavour::Plain);
    probes.recalled.push((subject, case.clone(), if stalls { stalled(new.outcome) } else { new.outcome }));
    if let Some((at, old)) = runner.baseline(subject).zip(old) {
        // An old side that was about as slow shares the stall, on whichever side of the limit it fell.
        let outcome = if stalls && !is_slower { stalled(old.outcome) } else { old.outcome };
        probes.recalled.push((at, case.clone(), outcome));
    }
    let is_it = |lead: &Lead| {
        lead.kind == Kind::Hang || lead.expected.as_ref().is_some_and(|old| old.status == Status::Hang)
    };
    let lead = probes.observe(runner.judge(), subject, case, is_it);
    witnesses.recalled.append(&mut probes.recalled);
    probes.check().map(|()| lead)
}

/// The same stall on a smaller case, if there is one.
pub fn minimise(runner: &dyn Runner, stall: Confirmed, witnesses: &mut Probes) -> Result<Confirmed> {
    let subject = stall.lead.subject;
    let old = runner.baseline(subject);
    let (slow, quick) = match old {
        Some(old) if stall.lead.kind != Kind::Hang => (old, Some(subject)),
        _ => (subject, old.filter(|_| stall.lead.novelty == Novelty::New)),
    };
    let mut probes = Probes::new(runner, Flavour::Plain);
    probes.patience = SHORT_PATIENCE;
    let small = confirm::shrink(runner, stall.case.clone(), |case| {
        let mut is_slow = |side| probes.call(side, case, case.route()).status == Status::Hang;
        is_slow(slow) && !quick.is_some_and(is_slow)
    });
    probes.check()?;
    if small == stall.case {
        return Ok(stall);
    }
    Ok(match examine(runner, subject, &small, witnesses)? {
        Some(lead) if lead.resembles(&stall.lead) => Confirmed { case: small, lead, ..stall },
        _ => stall,
    })
}

/// Whether the instrumented build takes enough time of its own to have stalled on a busy machine.
pub fn is_slow_in_search(runner: &dyn Runner, subject: usize, case: &Case) -> Result<bool> {
    if !runner.has(subject, Flavour::Guided) {
        return Ok(false);
    }
    let mut probes = Probes::new(runner, Flavour::Guided);
    probes.patience = STALL;
    probes.call(subject, case, case.route());
    probes.check().map(|()| probes.longest_call >= STALL / OWN_TIME_DIVISOR / SLOWDOWN)
}

fn time(runner: &dyn Runner, subject: usize, case: &Case) -> Result<TimedCall> {
    let mut probes = Probes::new(runner, Flavour::Plain);
    let outcome = probes.call(subject, case, case.route());
    probes.check().map(|()| TimedCall { outcome, own_time: probes.longest_call })
}

fn outlasts_limit(runner: &dyn Runner, subject: usize, case: &Case) -> Result<bool> {
    let mut probes = Probes::new(runner, Flavour::Plain);
    probes.patience = STALL;
    let outcome = probes.call(subject, case, case.route());
    probes.check().map(|()| outcome.status == Status::Hang)
}

fn stalled(outcome: Outcome) -> Outcome {
    match outcome.status {
        Status::Hang => outcome,
        _ => Outcome::explained(Status::Hang, format!("no answer in {}", humantime::format_duration(STALL))),
    }
}
