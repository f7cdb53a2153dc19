//! Runs a few calls on a reach build, for the lines that they run.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use dissent_oracles::{Case, PLAIN};
use dissent_subjects::Flavour;
use dissent_subjects::process::TICK;

use super::lineup::Lineup;
use crate::worker::protocol::{Reply, Stress};
use crate::worker::{Event, Request, Worker};

/// For whatever isn't known to hang.
const PATIENCE: Duration = Duration::from_secs(10);
/// A call that is known to hang is stopped after this long.
const HANG_PATIENCE: Duration = Duration::from_millis(300);

/// Calls to make in one fresh process.
#[derive(Clone, Copy)]
pub struct Calls<'a> {
    pub cases: &'a [Case],
    pub rounds: u64,
    pub is_hang: bool,
}

impl<'a> Calls<'a> {
    pub fn once(cases: &'a [Case]) -> Self {
        Calls { cases, rounds: 1, is_hang: false }
    }
}

impl Lineup<'_> {
    /// The profile of these calls, for `dissent_source::CoverageMap`. It is kept in a file that the
    /// worker maps, so it holds all that ran even if a call crashes or hangs.
    pub fn trace(&self, subject: usize, calls: Calls) -> Result<Vec<u8>> {
        if !self.subjects[subject].has(Flavour::Reach) {
            bail!("{} has no build for line coverage", self.subjects[subject].label);
        }
        let library = self.subjects[subject].artifact(Flavour::Reach).library();
        let scratch = self.session.workshop.cache.scratch()?;
        let path = scratch.path().join("profile");
        let file = std::fs::File::create_new(&path)?;
        // A profile is made of the library's own sections, with the counters twice. The file is sparse.
        file.set_len(2 * library.metadata()?.len() + (1 << 20))?;

        let mut worker = self.start(&[subject], Flavour::Reach, Some(scratch.path()))?;
        worker.send(&Request::KeepProfile { library, file: path });
        let length = match worker.wait(PATIENCE) {
            Ok(Reply::ProfileKept { length }) => length,
            Ok(Reply::Failed(cause)) => bail!("the profile can't be kept: {cause}"),
            _ => bail!("the worker was lost before its first call"),
        };
        make_calls(&mut worker, calls);
        drop(worker);

        let mut profile = Vec::new();
        file.take(length).read_to_end(&mut profile).context("the profile can't be read")?;
        Ok(profile)
    }
}

fn make_calls(worker: &mut Worker, calls: Calls) {
    let by_a_route_on_offer = |case: &Case| {
        let is_offered = worker.offers[0].contains(&(case.operation(), case.route()));
        (if is_offered { case.clone() } else { case.clone().via(PLAIN) }, None)
    };
    let stress = Stress {
        calls: calls.cases.iter().map(by_a_route_on_offer).collect(),
        threads: 1,
        most_rounds: calls.rounds,
        most_ms: PATIENCE.as_millis() as u64,
    };
    worker.send(&Request::Stress(stress));
    if !ends_within(worker, if calls.is_hang { HANG_PATIENCE } else { PATIENCE }) {
        // The subject notes its stack on this signal, without which a loop seems never to be entered.
        worker.terminate();
        ends_within(worker, Duration::from_secs(2));
    }
}

/// Whether the worker answers or dies in that time.
fn ends_within(worker: &mut Worker, patience: Duration) -> bool {
    let mut ticks = 0..patience.div_duration_f64(TICK) as u64;
    ticks.any(|_| !matches!(worker.poll(PATIENCE * 6), Event::Quiet))
}
