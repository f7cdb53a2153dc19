//! The subjects that are loaded into this worker.

use std::os::unix::net::UnixStream;

use anyhow::Result;
use dissent_oracles::{Caller, Case, Outcome, PLAIN, Status, calls};
use dissent_subjects::{Callable, Loaded};

use super::board::Board;
use super::protocol::{self, Avoid, Member, Reply};

pub struct LocalCaller {
    pub board: &'static Board,
    pub subjects: Vec<Callable>,
    pub avoid: Vec<Avoid>,
    /// Have errors put into words, which a search has no time for.
    pub explain: bool,
    /// By subject: the step at which its last program ended.
    pub steps: Vec<usize>,
}

impl LocalCaller {
    pub fn load(board: Board, members: &[Member]) -> Result<Self> {
        // A subject's library is never unloaded, and may keep a reference.
        let board: &'static Board = Box::leak(Box::new(board));
        let load = |(at, member): (usize, &Member)| {
            let spec = crate::primitives::primitive(&member.primitive)?.spec();
            board.enter(at, None);
            let callable = Loaded::open(&member.library)?.bind(spec, &member.mode);
            board.leave();
            if member.primitive == calls::NAME && callable.is_ok() {
                Loaded::watch_steps(&member.library, board.step_cell())?;
            }
            Ok(callable?)
        };
        let subjects = members.iter().enumerate().map(load).collect::<Result<_>>()?;
        Ok(LocalCaller { board, subjects, avoid: Vec::new(), explain: true, steps: vec![0; members.len()] })
    }

    /// Sends the completion marker of a search, and ends the process.
    #[allow(unsafe_code)]
    pub fn finish(&self, parent: &UnixStream) -> ! {
        let done = Reply::Done(self.subjects.iter().map(Callable::profile).collect());
        protocol::send(parent, &done).expect("the parent outlives its workers");
        // SAFETY: this only ends the process. `exit` would run libFuzzer's handler, and the subjects'.
        unsafe { libc::_exit(0) }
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
        self.steps[subject] = self.board.step();
        outcome
    }

    fn means_unsupported(&mut self, subject: usize, case: &Case, route: u16) -> bool {
        (route == PLAIN || self.subjects[subject].offers(case.operation(), route))
            && !self.withholds(subject, case, route)
    }
}
