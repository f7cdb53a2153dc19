//! Gives triage an example and a class for each change under an adapter that has no model.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_engine::campaign::{Calls, Causes};
use dissent_oracles::{Case, minimise};

use super::cause::{self, Cause};
use super::separate::{Separator, Trial};
use super::trace::Trace;
use super::tracer::Tracer;
use crate::coverage;

/// In one job, for cutting leads down with a trace at each step. It takes that long only on a huge diff.
const STEERING_TIME: Duration = Duration::from_secs(15);

pub struct Namer<'a> {
    tracer: &'a Tracer<'a>,
    separator: RefCell<Separator>,
    /// Many leads are cut down to one example, and many examples run the same changed code.
    traces: RefCell<HashMap<(usize, Case), Option<Trace>>>,
    causes: RefCell<HashMap<(usize, Trace), Cause>>,
    steering_spent: Cell<Duration>,
}

impl<'a> Namer<'a> {
    pub fn new(tracer: &'a Tracer<'a>) -> Self {
        Namer {
            tracer,
            separator: RefCell::default(),
            traces: RefCell::default(),
            causes: RefCell::default(),
            steering_spent: Cell::default(),
        }
    }

    fn trace(&self, subject: usize, case: &Case, is_hang: bool) -> Option<Trace> {
        let calls = Calls { is_hang, ..Calls::once(std::slice::from_ref(case)) };
        let mut traces = self.traces.borrow_mut();
        traces.entry((subject, case.clone())).or_insert_with(|| self.tracer.trace(subject, calls)).clone()
    }

    /// `None` once the time for steering is spent.
    fn steering_trace(&self, subject: usize, case: &Case) -> Option<Trace> {
        let (spent, started) = (self.steering_spent.get(), Instant::now());
        if spent > STEERING_TIME {
            return None;
        }
        let trace = self.trace(subject, case, false);
        self.steering_spent.set(spent + started.elapsed());
        trace
    }

    fn cause(&self, subject: usize, example: &Case, is_hang: bool) -> Option<Cause> {
        let ran = self.trace(subject, example, is_hang)?;
        let mut causes = self.causes.borrow_mut();
        Some(
            causes
                .entry((subject, ran.clone()))
                .or_insert_with(|| self.tracer.cause(subject, example, ran))
                .clone(),
        )
    }
}

impl Causes for Namer<'_> {
    fn separate(
        &self,
        subject: usize,
        case: &Case,
        still_differs: &mut dyn FnMut(&Case) -> bool,
    ) -> Vec<Case> {
        self.separator.borrow_mut().separate(&mut Lead { namer: self, subject, case, still_differs })
    }

    fn class(&self, subject: usize, example: &Case, is_hang: bool) -> Option<String> {
        cause::name(&self.cause(subject, example, is_hang)?.spots)
    }

    fn has_run_all(&self, profile: &dyn Fn(usize) -> Result<Option<Vec<u8>>>) -> bool {
        coverage::has_run_all(self.tracer.lineup, profile, self.tracer.crates)
    }
}

struct Lead<'a> {
    namer: &'a Namer<'a>,
    subject: usize,
    case: &'a Case,
    still_differs: &'a mut dyn FnMut(&Case) -> bool,
}

impl Trial for Lead<'_> {
    fn minimise(&mut self, keeps: Option<&dyn Fn(&Trace) -> bool>) -> Case {
        let (namer, subject) = (self.namer, self.subject);
        minimise(namer.tracer.lineup.judge.primitive, self.case.clone(), &mut |case| {
            (self.still_differs)(case)
                && keeps.is_none_or(|keeps| {
                    namer.steering_trace(subject, case).is_some_and(|trace| keeps(&trace))
                })
        })
    }

    fn lead_trace(&self) -> Option<Trace> {
        self.namer.steering_trace(self.subject, self.case)
    }

    fn ordinary_trace(&self) -> Trace {
        self.namer.tracer.ordinary_trace(self.subject, self.case).unwrap_or_default()
    }

    fn cause(&self, example: &Case) -> Option<Cause> {
        self.namer.cause(self.subject, example, false)
    }
}
