//! The real processes behind the probes: workers, peers and emulators.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use dissent_oracles::{Case, Lead, Outcome, PLAIN, Status};
use dissent_subjects::Flavour;

use super::guest::{Emulated, GUEST_PATIENCE};
use super::lineup::Lineup;
use super::peer::Peer;
use super::probes::{Launcher, PATIENCE, Probes, Process, STALL};
use crate::subject::Subject;
use crate::worker::protocol::{Reply, Stress, Stressed};
use crate::worker::{BlockedCall, Request, Worker};

struct TimedPeer<'a> {
    peer: Peer<'a>,
    /// Only a hang counts, as the clock can't tell a slow peer from a busy machine.
    longest_call: Duration,
}

impl Lineup<'_> {
    pub fn probes(&self, flavour: Flavour) -> Probes<'_> {
        Probes::new(self, flavour)
    }

    /// Examines one subject, and returns the lead that `wanted` picks.
    pub fn observe(
        &self,
        probes: &mut Probes,
        subject: usize,
        case: &Case,
        wanted: impl Fn(&Lead) -> bool,
    ) -> Option<Lead> {
        probes.observe(&self.judge, subject, case, wanted)
    }
}

impl Launcher for Lineup<'_> {
    fn launch(&self, subject: usize, flavour: Flavour) -> Result<Box<dyn Process + '_>> {
        if self.subjects[subject].is_guest() {
            return Ok(Box::new(Emulated::new(self.guest(subject)?)));
        }
        if !self.subjects[subject].library.is_peer() {
            return Ok(Box::new(self.start(&[subject], flavour, None)?));
        }
        Ok(Box::new(TimedPeer { peer: Peer::new(self, subject), longest_call: Duration::ZERO }))
    }

    /// Each hang is waited for several times, and one fault of a crate can hang dozens of its functions.
    fn patience(&self) -> Duration {
        match self.interface() {
            _ if self.subjects.iter().any(Subject::is_guest) => GUEST_PATIENCE,
            Some(interface) if !interface.is_adapter => STALL * 2,
            _ => PATIENCE,
        }
    }
}

impl Process for Worker {
    fn offers(&mut self, operation: u16, route: u16) -> Result<bool> {
        Ok(self.offers[0].contains(&(operation, route)))
    }

    fn call(&mut self, case: &Case, patience: Duration) -> Result<Outcome> {
        self.send(&Request::Call(case.clone()));
        outcome_of(self.wait(patience))
    }

    fn stress(&mut self, stress: &Stress, patience: Duration) -> Result<Stressed> {
        self.send(&Request::Stress(stress.clone()));
        let end = match self.wait(patience) {
            Ok(Reply::Stressed(done))
                if done.slip.as_ref().is_none_or(|(at, _)| *at < stress.calls.len()) =>
            {
                return Ok(done);
            }
            other => outcome_of(other)?,
        };
        Ok(Stressed { rounds: stress.most_rounds, overlaps: 0, slip: Some((stress.calls.len() - 1, end)) })
    }

    fn longest_call(&self) -> Duration {
        self.longest_call
    }

    fn cpu_time(&self) -> Option<Duration> {
        Worker::cpu_time(self)
    }

    fn blocked_calls(&mut self) -> Vec<BlockedCall> {
        Worker::blocked_calls(self).collect()
    }
}

impl Process for TimedPeer<'_> {
    fn offers(&mut self, operation: u16, route: u16) -> Result<bool> {
        Ok(self.peer.offers(operation)? && route == PLAIN)
    }

    fn call(&mut self, case: &Case, patience: Duration) -> Result<Outcome> {
        if case.route() != PLAIN {
            return Ok(Status::Unsupported.into());
        }
        let outcome = self.peer.call(case, patience)?;
        if outcome.status == Status::Hang {
            self.longest_call = self.longest_call.max(patience);
        }
        Ok(outcome)
    }

    fn batch(&mut self, cases: &[Case], patience: Duration) -> Result<Option<Vec<Outcome>>> {
        self.peer.batch(cases, patience).map(Some)
    }

    /// On one thread, from here, and with the full patience.
    fn stress(&mut self, stress: &Stress, _: Duration) -> Result<Stressed> {
        let deadline = Instant::now() + Duration::from_millis(stress.most_ms);
        let mut stressed = Stressed::default();
        while stressed.rounds < stress.most_rounds && Instant::now() < deadline {
            stressed.rounds += 1;
            for (at, (case, usual)) in stress.calls.iter().enumerate() {
                let outcome = self.call(case, PATIENCE)?;
                if outcome.status.is_fatal() || usual.as_ref().is_some_and(|usual| *usual != outcome) {
                    return Ok(Stressed { slip: Some((at, outcome)), ..stressed });
                }
            }
        }
        Ok(stressed)
    }

    fn longest_call(&self) -> Duration {
        self.longest_call
    }
}

/// A failure of the worker's own code must not pass for the subject's crash, which both sides would share.
fn outcome_of(reply: Result<Reply, Outcome>) -> Result<Outcome> {
    match reply {
        Ok(Reply::Answer(outcome)) | Err(outcome) => Ok(outcome),
        Ok(Reply::Failed(cause)) => bail!("a worker failed: {cause}"),
        Ok(_) => Ok(Outcome::explained(Status::Crash, "it garbled the worker's messages")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_of_the_worker_is_an_error_and_a_death_in_the_subject_is_an_outcome() {
        let error = outcome_of(Ok(Reply::Failed("dissent has a bug".to_owned()))).unwrap_err();
        assert!(error.to_string().contains("dissent has a bug"));
        assert_eq!(outcome_of(Err(Status::Crash.into())).unwrap().status, Status::Crash);
    }
}
