//! Single calls on subjects, each in a process of its own that starts when it is first needed.

use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::{Case, Outcome, PLAIN, Panel, Status};
use dissent_subjects::Flavour;

use super::lineup::Lineup;
use super::peer::Peer;
use crate::worker::protocol::{Reply, Stress, Stressed};
use crate::worker::{BlockedCall, Request, Worker};

/// A call that takes longer is a hang.
pub const PATIENCE: Duration = Duration::from_secs(5);

pub struct Probes<'a> {
    lineup: &'a Lineup<'a>,
    flavour: Flavour,
    pub patience: Duration,
    workers: Vec<Option<Worker>>,
    /// For the subjects that follow the workers'.
    peers: Vec<Peer<'a>>,
    blocked_calls: Vec<BlockedCall>,
    /// The first failure to start a worker. The judge has no way to pass it on.
    failure: Option<anyhow::Error>,
}

impl<'a> Probes<'a> {
    pub(super) fn new(lineup: &'a Lineup, flavour: Flavour) -> Self {
        let workers = (0..lineup.loaded()).map(|_| None).collect();
        let peers = (lineup.loaded()..lineup.subjects.len()).map(|at| Peer::new(lineup, at)).collect();
        Probes {
            lineup,
            flavour,
            patience: PATIENCE,
            workers,
            peers,
            blocked_calls: Vec::new(),
            failure: None,
        }
    }

    /// Must pass before anything is concluded from the answers so far.
    pub fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub fn offers(&mut self, subject: usize, operation: u16, route: u16) -> bool {
        if let Some(offers) = self.on_peer(subject, |peer| peer.offers(operation)) {
            return route == PLAIN && offers == Some(true);
        }
        self.worker(subject).is_some_and(|worker| worker.offers[0].contains(&(operation, route)))
    }

    /// By the case's route if the subject has it, and by the plain one if not.
    pub fn answer(&mut self, subject: usize, case: &Case) -> Outcome {
        let route = if self.offers(subject, case.operation(), case.route()) { case.route() } else { 0 };
        self.call(subject, case, route)
    }

    /// By the plain route.
    pub fn batch(&mut self, subject: usize, cases: &[Case]) -> Vec<Outcome> {
        let patience = self.patience;
        match self.on_peer(subject, |peer| peer.batch(cases, patience)) {
            Some(answers) => answers.unwrap_or_else(|| vec![Status::Unsupported.into(); cases.len()]),
            None => cases.iter().map(|case| self.call(subject, case, PLAIN)).collect(),
        }
    }

    /// A crash or a hang counts as a slip on the last of the calls.
    pub fn stress(&mut self, subject: usize, stress: &Stress) -> Stressed {
        if subject >= self.workers.len() {
            return self.repeat(subject, stress);
        }
        match self.ask(subject, &Request::Stress(stress.clone())) {
            Ok(Reply::Stressed(done))
                if done.slip.as_ref().is_none_or(|(at, _)| *at < stress.calls.len()) =>
            {
                done
            }
            Ok(_) => Stressed { rounds: stress.most_rounds, slip: Some((0, out_of_turn())) },
            Err(end) => Stressed { rounds: stress.most_rounds, slip: Some((stress.calls.len() - 1, end)) },
        }
    }

    /// The side effects since this was last asked.
    pub fn blocked_calls(&mut self) -> Vec<BlockedCall> {
        (0..self.workers.len()).for_each(|subject| self.collect(subject));
        std::mem::take(&mut self.blocked_calls)
    }

    /// A stress on one thread, from here.
    fn repeat(&mut self, subject: usize, stress: &Stress) -> Stressed {
        let (deadline, mut rounds) = (Instant::now() + Duration::from_millis(stress.most_ms), 0);
        while rounds < stress.most_rounds && Instant::now() < deadline {
            rounds += 1;
            for (at, (case, usual)) in stress.calls.iter().enumerate() {
                let outcome = self.call(subject, case, case.route());
                if matches!(outcome.status, Status::Crash | Status::Hang)
                    || usual.as_ref().is_some_and(|usual| *usual != outcome)
                {
                    return Stressed { rounds, slip: Some((at, outcome)) };
                }
            }
        }
        Stressed { rounds, slip: None }
    }

    /// `None` unless the subject is behind a pipe, and `Some(None)` if it couldn't be started.
    fn on_peer<T>(&mut self, subject: usize, ask: impl FnOnce(&mut Peer) -> Result<T>) -> Option<Option<T>> {
        let peer = &mut self.peers[subject.checked_sub(self.workers.len())?];
        Some(
            self.failure
                .is_none()
                .then(|| ask(peer).map_err(|error| self.failure = Some(error)).ok())
                .flatten(),
        )
    }

    fn collect(&mut self, subject: usize) {
        let seen = self.workers[subject].iter().flat_map(Worker::blocked_calls);
        self.blocked_calls.extend(seen.map(|blocked| BlockedCall { subject, ..blocked }));
    }

    fn worker(&mut self, subject: usize) -> Option<&mut Worker> {
        if self.workers[subject].is_none() && self.failure.is_none() {
            match self.lineup.start(&[subject], self.flavour, None) {
                Ok(worker) => self.workers[subject] = Some(worker),
                Err(error) => self.failure = Some(error),
            }
        }
        self.workers[subject].as_mut()
    }

    fn ask(&mut self, subject: usize, request: &Request) -> Result<Reply, Outcome> {
        let patience = self.patience;
        let worker = self.worker(subject).ok_or(Status::Unsupported)?;
        worker.send(request);
        let reply = worker.wait(patience);
        if !matches!(reply, Ok(Reply::Answer(_) | Reply::Stressed(_))) {
            self.collect(subject);
            self.workers[subject] = None;
        }
        reply
    }
}

impl Panel for Probes<'_> {
    fn call(&mut self, subject: usize, case: &Case, route: u16) -> Outcome {
        let patience = self.patience;
        let ask = |peer: &mut Peer| {
            if route == PLAIN { peer.call(case, patience) } else { Ok(Status::Unsupported.into()) }
        };
        if let Some(answer) = self.on_peer(subject, ask) {
            return answer.unwrap_or_else(|| Status::Unsupported.into());
        }
        match self.ask(subject, &Request::Call(case.clone().via(route))) {
            Ok(Reply::Answer(outcome)) | Err(outcome) => outcome,
            Ok(_) => out_of_turn(),
        }
    }

    fn means_unsupported(&mut self, subject: usize, case: &Case, route: u16) -> bool {
        self.failure.is_none() && (route == PLAIN || self.offers(subject, case.operation(), route))
    }
}

fn out_of_turn() -> Outcome {
    Outcome::explained(Status::Crash, "it garbled the worker's messages")
}
