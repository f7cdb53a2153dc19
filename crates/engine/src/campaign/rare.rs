//! Faults of a randomised operation, which a side may show on one call in hundreds.

use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::{Case, Lead};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::confirm::Confirmed;
use super::probes::Probes;
use super::runner::Runner;

/// Of two sides with one fault, the new one shows it this often before the old one does once in a million times.
const CONCLUSIVE: u32 = 20;
const MOST_TRIES: u32 = 100_000;
const CONTEST_TIME: Duration = Duration::from_secs(30);
const RETRYING_TIME: Duration = Duration::from_secs(5);

/// Which sides have a fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sides {
    Both,
    NewOnly,
    /// It is too rare to tell.
    Unknown,
}

/// Calls the sides in turn, until the old one shows the fault or the new one has shown it too often for chance.
pub fn compare(runner: &dyn Runner, old: usize, fault: &Confirmed) -> Result<Sides> {
    let Confirmed { case, lead: fault, flavour } = fault;
    let mut probes = Probes::new(runner, *flavour);
    let (started, mut shown) = (Instant::now(), 0);
    for _ in (0..MOST_TRIES).take_while(|_| started.elapsed() < CONTEST_TIME && !interrupted()) {
        let mut shows = |side| {
            runner.judge().examine_one(case, side, &mut probes).leads.iter().any(|lead| {
                (lead.kind, lead.route, lead.observed.status)
                    == (fault.kind, fault.route, fault.observed.status)
            })
        };
        let old_shows = shows(old);
        shown += u32::from(!old_shows && shows(fault.subject));
        probes.check()?;
        if old_shows {
            return Ok(Sides::Both);
        } else if shown == CONCLUSIVE {
            return Ok(Sides::NewOnly);
        }
    }
    // Half as many leave one chance in a thousand.
    Ok(if shown >= CONCLUSIVE / 2 { Sides::NewOnly } else { Sides::Unknown })
}

/// Tries a case for a few seconds, until it gives a lead that is `wanted`.
pub fn retry(
    runner: &dyn Runner,
    subject: usize,
    case: &Case,
    wanted: impl Fn(&Lead) -> bool,
) -> Result<Option<Lead>> {
    let (mut probes, started) = (Probes::new(runner, Flavour::Plain), Instant::now());
    for _ in (0..MOST_TRIES / 20).take_while(|_| started.elapsed() < RETRYING_TIME && !interrupted()) {
        let leads = runner.judge().examine_one(case, subject, &mut probes).leads;
        probes.check()?;
        if let Some(lead) = leads.into_iter().find(&wanted) {
            return Ok(Some(lead));
        }
    }
    Ok(None)
}
