//! Runs one program on every subject, and notes what it covered and how long it took.

use std::time::{Duration, Instant};

use dissent_oracles::calls::{Interface, Program};
use dissent_oracles::{Case, Examination, Judge, Outcome, Status};

use super::features::{Feature, Features};
use crate::worker::caller::LocalCaller;

pub struct Runner {
    pub interface: &'static Interface,
    pub judge: Judge,
    pub caller: LocalCaller,
    pub features: Features,
    /// The rest are of the last program.
    pub examination: Examination,
    pub covered: Vec<Feature>,
    pub took: Duration,
}

impl Runner {
    pub fn run(&mut self, program: &Program) -> Case {
        let started = Instant::now();
        let case = self.run_unmeasured(program);
        self.took = started.elapsed();
        self.features.take(&mut self.covered);
        case
    }

    /// What it covers is left in the counters, to be taken with that of later programs.
    pub fn run_unmeasured(&mut self, program: &Program) -> Case {
        let case = program.case(self.interface);
        self.judge.examine_if_disputed(&case, &mut self.caller, &mut self.examination);
        case
    }

    /// Whether the unmeasured programs have hit a counter that none before them did.
    pub fn reached_new_code(&mut self) -> bool {
        self.features.take(&mut self.covered);
        self.covered.iter().any(|feature| !self.features.has_seen(feature.counter))
    }

    pub fn outcome(&self, subject: usize) -> &Outcome {
        self.examination.outcomes().nth(subject).expect("every subject has an outcome")
    }

    /// That of the subject that ran last, which in an audit is the new side.
    pub fn last_outcome(&self) -> &Outcome {
        self.outcome(self.judge.roles.len() - 1)
    }

    /// The step at which that subject panicked.
    pub fn panicking_step(&self) -> Option<usize> {
        (self.last_outcome().status == Status::Panic).then(|| self.caller.board.step())
    }

    /// The counters near changed lines that the last program hit.
    pub fn near_changes(&self) -> impl Iterator<Item = u32> {
        self.covered
            .iter()
            .map(|feature| feature.counter)
            .filter(|&counter| self.features.hunk_of(counter).is_some())
    }
}
