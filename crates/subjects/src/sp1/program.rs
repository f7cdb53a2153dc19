//! A subject that is built for SP1, and what one call of it costs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use dissent_oracles::{Case, Outcome, Spec, Status};

use super::executor::{End, Executor, Mark, Run};
use crate::entries::{self, Entries, LIST};
use crate::guest::{GuestCall, answer};
use crate::{Error, Flavour, Plan, Workshop, confine};

/// A few minutes' work for the executor.
pub const MOST_CYCLES: u64 = 10_000_000_000;

pub struct GuestProgram {
    file: PathBuf,
    is_confined: bool,
    entries: Entries,
}

/// How one call ended. Nothing here says that an answer is right.
#[derive(Debug)]
pub enum Counted {
    Answered {
        outcome: Outcome,
        spent: Spent,
    },
    /// `said` is untrusted text.
    Failed {
        said: String,
    },
    OutOfCycles,
}

/// From the entry to the adapter's function until its return.
#[derive(Debug)]
pub struct Spent {
    pub cycles: u64,
    /// Of each that was called.
    pub precompile_calls: BTreeMap<String, u64>,
}

impl GuestProgram {
    /// Builds a plan for [`Processor::SP1`](crate::Processor::SP1), and runs it once to learn its functions.
    pub fn build(
        workshop: &Workshop,
        executor: &Executor,
        plan: &Plan,
        spec: &Spec,
        mode: &str,
        announce: impl FnOnce(),
    ) -> Result<Self, Error> {
        let mut program = GuestProgram {
            file: workshop.build(plan, &[Flavour::Plain], announce)?[0].library(),
            is_confined: workshop.must_confine(plan) || (workshop.sandbox && confine::level().is_ok()),
            entries: Entries::new(),
        };
        program.entries = match program.run(executor, &GuestCall::new(LIST, &[]))? {
            Counted::Answered { outcome, .. } => entries::bind(&outcome.bytes, spec, mode)?,
            Counted::Failed { said } => return Err(Error::Load(format!("in SP1: {said}"))),
            Counted::OutOfCycles => return Err(Error::Load("in SP1 it never starts".to_owned())),
        };
        Ok(program)
    }

    /// Each call has a run of its own, and so pays for any table that the subject builds on first use.
    pub fn call(&self, executor: &Executor, case: &Case) -> Result<Counted, Error> {
        match GuestCall::of(&self.entries, case) {
            Some(call) => self.run(executor, &call),
            None => Ok(Counted::Failed { said: "its adapter has no such function there".to_owned() }),
        }
    }

    fn run(&self, executor: &Executor, call: &GuestCall) -> Result<Counted, Error> {
        Ok(Counted::of(executor.run(&self.file, call.bytes(), MOST_CYCLES, self.is_confined)?))
    }
}

impl Counted {
    fn of(run: Run) -> Self {
        match run.end {
            End::Halted => {}
            End::OutOfCycles => return Counted::OutOfCycles,
            End::Failed(said) => return Counted::Failed { said },
        }
        let failed = |said: &str| Counted::Failed { said: said.to_owned() };
        let Some(outcome) = run.output.rsplit(|&byte| byte == b'\n').find_map(answer) else {
            return failed("it halted with no answer");
        };
        match &run.marks[..] {
            _ if outcome.status == Status::Panic => failed(&outcome.detail),
            [start, end] => Counted::Answered { outcome, spent: Spent::between(start, end) },
            _ => failed("it didn't mark one start and one end of the call"),
        }
    }
}

impl Spent {
    fn between(start: &Mark, end: &Mark) -> Self {
        let mut precompile_calls = end.precompiles.clone();
        for (name, calls) in &mut precompile_calls {
            *calls = calls.saturating_sub(start.precompiles.get(name).copied().unwrap_or(0));
        }
        precompile_calls.retain(|_, calls| *calls > 0);
        Spent { cycles: end.cycles.saturating_sub(start.cycles), precompile_calls }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANSWER: &str = "\ndissent 0 2a \n";

    fn counted(output: &str, cycles: &[u64], end: End) -> Counted {
        let mark = |&cycles: &u64| {
            let precompiles = [("BEFORE".to_owned(), 1), ("DURING".to_owned(), cycles / 100)].into();
            Mark { cycles, precompiles }
        };
        Counted::of(Run { output: output.into(), marks: cycles.iter().map(mark).collect(), end })
    }

    #[test]
    fn only_what_lies_between_the_marks_is_counted() {
        let Counted::Answered { outcome, spent } = counted(ANSWER, &[100, 750], End::Halted) else {
            panic!("no count")
        };
        assert_eq!((outcome.bytes, spent.cycles), (vec![42], 650));
        assert_eq!(spent.precompile_calls, [("DURING".to_owned(), 6)].into());
    }

    #[test]
    fn a_run_that_is_not_whole_has_no_count() {
        let broken = [
            counted("", &[100, 750], End::Halted),
            counted("\ndissent 3  \n", &[100, 750], End::Halted),
            counted(ANSWER, &[100], End::Halted),
            counted(ANSWER, &[100, 101, 750], End::Halted),
            counted(ANSWER, &[100, 750], End::Failed("breakpoint".to_owned())),
        ];
        for counted in broken {
            assert!(matches!(counted, Counted::Failed { .. }), "{counted:?}");
        }
        assert!(matches!(counted(ANSWER, &[100, 750], End::OutOfCycles), Counted::OutOfCycles));
    }
}
