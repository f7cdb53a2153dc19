//! A peer, started again whenever it fails.

use std::time::Duration;

use anyhow::{Context, Result};
use dissent_oracles::{Case, Outcome, Status};
use dissent_subjects::PeerConnection;

use super::lineup::Lineup;

pub struct Peer<'a> {
    lineup: &'a Lineup<'a>,
    subject: usize,
    pipe: Option<PeerConnection>,
    /// How batches failed in which no case then failed alone.
    pub mishaps: Vec<String>,
}

impl<'a> Peer<'a> {
    pub fn new(lineup: &'a Lineup, subject: usize) -> Self {
        Peer { lineup, subject, pipe: None, mishaps: Vec::new() }
    }

    pub fn offers(&mut self, operation: u16) -> Result<bool> {
        Ok(self.pipe()?.offers(operation))
    }

    pub fn call(&mut self, case: &Case, patience: Duration) -> Result<Outcome> {
        let answer = self.pipe()?.ask(std::slice::from_ref(case), patience);
        self.pipe.take_if(|_| answer.is_err());
        Ok(answer.map_or_else(|failure| failure, |mut answers| answers.remove(0)))
    }

    /// A worker that buffers its answers can't show which case of a batch it failed on. So a batch that
    /// fails is put again one case at a time, up to the first that fails alone. The rest are `Unsupported`.
    pub fn batch(&mut self, cases: &[Case], patience: Duration) -> Result<Vec<Outcome>> {
        let failure = match self.pipe()?.ask(cases, patience) {
            Ok(answers) => return Ok(answers),
            Err(failure) => failure,
        };
        self.pipe = None;
        let mut answers = Vec::new();
        for case in cases.iter().filter(|_| failure.is_answer()) {
            answers.push(if cases.len() == 1 { failure.clone() } else { self.call(case, patience)? });
            if self.pipe.is_none() {
                break;
            }
        }
        // A batch that was only too long for its patience is no fault of the worker's.
        self.mishaps
            .extend((self.pipe.is_some() && failure.status == Status::Crash).then_some(failure.detail));
        answers.resize(cases.len(), Status::Unsupported.into());
        Ok(answers)
    }

    fn pipe(&mut self) -> Result<&mut PeerConnection> {
        let subject = &self.lineup.subjects[self.subject];
        let pipe = match self.pipe.take() {
            Some(pipe) => pipe,
            None => {
                let program = subject.plan.program.as_ref().context("it is no program")?;
                let pipe = PeerConnection::start(
                    &self.lineup.session.workshop,
                    program,
                    self.lineup.spec(),
                    subject.policy(),
                );
                pipe.with_context(|| subject.label.clone())?
            }
        };
        Ok(self.pipe.insert(pipe))
    }
}
