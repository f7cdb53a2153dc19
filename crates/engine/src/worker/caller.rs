//! The subjects that are loaded into this worker.

use anyhow::Result;
use dissent_oracles::{Caller, Case, Outcome, PLAIN, Status};
use dissent_subjects::{Callable, Loaded};

use super::board::Board;
use super::protocol::{Avoid, Member};

pub struct LocalCaller {
    pub board: Board,
    pub subjects: Vec<Callable>,
    pub avoid: Vec<Avoid>,
    /// Have errors put into words, which a search has no time for.
    pub explain: bool,
}

impl LocalCaller {
    pub fn load(board: Board, members: &[Member]) -> Result<Self> {
        let load = |(at, member): (usize, &Member)| {
            let spec = crate::primitives::primitive(&member.primitive)?.spec();
            board.enter(at, None);
            let callable = Loaded::open(&member.library)?.bind(spec, &member.mode);
            board.leave();
            Ok(callable?)
        };
        let subjects = members.iter().enumerate().map(load).collect::<Result<_>>()?;
        Ok(LocalCaller { board, subjects, avoid: Vec::new(), explain: true })
    }

    #[inline]
    pub fn withholds(&self, subject: usize, case: &Case, route: u16) -> bool {
        self.avoid.iter().any(|avoid| avoid.covers(subject, case, route))
    }

    #[inline]
    pub fn call_into(&self, subject: usize, case: &Case, route: u16, outcome: &mut Outcome) {
        let callable = &self.subjects[subject];
        if !callable.offers(case.operation(), route) || self.withholds(subject, case, route) {
            *outcome = Status::Unsupported.into();
            return;
        }
        self.board.enter(subject, Some((case, route)));
        callable.call_into(case, route, self.explain, outcome);
        self.board.leave();
    }
}

impl Caller for LocalCaller {
    fn call(&mut self, subject: usize, case: &Case, route: u16) -> Outcome {
        let mut outcome = Status::Unsupported.into();
        self.call_into(subject, case, route, &mut outcome);
        outcome
    }

    fn means_unsupported(&mut self, subject: usize, case: &Case, route: u16) -> bool {
        (route == PLAIN || self.subjects[subject].offers(case.operation(), route))
            && !self.withholds(subject, case, route)
    }
}
