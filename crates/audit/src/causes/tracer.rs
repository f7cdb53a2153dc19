//! Finds the cause of an example, by running it and inputs like it on a job's reach builds.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_engine::campaign::{Calls, Lineup};
use dissent_oracles::{Case, Status};
use dissent_source::{Coverage, Diff};
use dissent_subjects::process::interrupted;
use dissent_subjects::{Flavour, Package};

use super::cause::{Cause, Controls};
use super::controls;
use super::maps::Maps;
use super::trace::{Spot, Trace};
use crate::changed::ChangedCrate;

/// Ordinary inputs that are traced one by one.
const SAMPLES: usize = 10;
/// A control that takes longer is left out, and after this many such the rest are.
const CONTROL_PATIENCE: Duration = Duration::from_millis(250);
const MOST_HANGS: usize = 8;
/// For comparing one set of controls. Only slow subjects come near it.
const CONTROL_TIME: Duration = Duration::from_secs(4);

pub struct Tracer<'a> {
    pub lineup: &'a Lineup<'a>,
    pub crates: &'a [&'a ChangedCrate],
    /// Those of the subject that was traced last. They are large, and leads come subject by subject.
    maps: RefCell<Option<Rc<SidesMaps>>>,
    ordinary: RefCell<HashMap<Entry, Rc<Ordinary>>>,
}

/// What some calls ran. The coverage is by changed crate.
pub struct Traced {
    pub trace: Trace,
    pub old: Vec<Option<Coverage>>,
    pub new: Vec<Option<Coverage>>,
}

struct SidesMaps {
    subject: usize,
    /// Only where code was deleted.
    old: Option<Maps>,
    new: Maps,
}

#[derive(PartialEq, Eq, Hash)]
struct Entry {
    subject: usize,
    operation: u16,
    route: u16,
    /// The one that a program ends in.
    function: Option<usize>,
}

struct Ordinary {
    agreeing: Agreeing,
    trace: OnceCell<Option<Trace>>,
    samples: OnceCell<Vec<Trace>>,
}

/// Cases to which both sides give one answer.
#[derive(Default)]
struct Agreeing {
    all: Vec<Case>,
    accepted: Vec<Case>,
}

impl<'a> Tracer<'a> {
    /// It costs nothing until there is something to trace.
    pub fn new(lineup: &'a Lineup<'a>, crates: &'a [&'a ChangedCrate]) -> Self {
        Tracer { lineup, crates, maps: RefCell::default(), ordinary: RefCell::default() }
    }

    /// `subject` is a new side.
    pub fn run(&self, subject: usize, calls: Calls) -> Result<Traced> {
        let maps = self.maps(subject)?;
        let new = maps.new.coverage(self.lineup, calls)?;
        let old = match &maps.old {
            Some(maps) => maps.coverage(self.lineup, calls)?,
            None => vec![None; new.len()],
        };
        let mut trace = Trace::new();
        for (at, changed) in self.crates.iter().enumerate() {
            if let (Ok(diff), Some(new)) = (&changed.diff, &new[at]) {
                let hits = diff.ran(old[at].as_ref(), new);
                trace.extend(hits.into_iter().map(|hit| Spot { package: changed.new.name.clone(), hit }));
            }
        }
        Ok(Traced { trace, old, new })
    }

    /// `None` if there are no cases, or they can't be traced.
    pub fn trace(&self, subject: usize, calls: Calls) -> Option<Trace> {
        if calls.cases.is_empty() {
            return None;
        }
        let traced = self.run(subject, calls).inspect_err(|error| tracing::debug!("no trace: {error:#}"));
        traced.ok().map(|traced| traced.trace)
    }

    /// `ran` is the example's trace.
    pub fn cause(&self, subject: usize, example: &Case, ran: Trace) -> Cause {
        let cause =
            Cause::narrow(ran, &Around { tracer: self, subject, example, neighbours: OnceCell::new() });
        tracing::debug!(strength = ?cause.strength, ran = cause.ran.len(), first = ?cause.spots.first(), "narrowed");
        cause
    }

    /// What ordinary inputs run, by the operation and the route of this one.
    pub fn ordinary_trace(&self, subject: usize, like: &Case) -> Option<Trace> {
        let ordinary = self.ordinary(subject, like);
        ordinary.trace.get_or_init(|| self.trace(subject, Calls::once(&ordinary.agreeing.all))).clone()
    }

    fn ordinary(&self, subject: usize, like: &Case) -> Rc<Ordinary> {
        let (operation, route) = (like.operation(), like.route());
        let mut known = self.ordinary.borrow_mut();
        let function = self.lineup.program(like).and_then(|program| Some(program.steps.last()?.function));
        let ordinary = known.entry(Entry { subject, operation, route, function }).or_insert_with(|| {
            let cases = match self.lineup.interface().zip(function) {
                Some((interface, function)) => controls::ordinary_programs(interface, function),
                None => controls::ordinary(self.lineup.judge.primitive, operation, route),
            };
            let agreeing = self.agreeing(subject, cases);
            Rc::new(Ordinary { agreeing, trace: OnceCell::new(), samples: OnceCell::new() })
        });
        Rc::clone(ordinary)
    }

    fn agreeing(&self, subject: usize, cases: Vec<Case>) -> Agreeing {
        let mut agreeing = Agreeing::default();
        let Some(old) = self.lineup.baseline(subject) else { return agreeing };
        let mut probes = self.lineup.probes(Flavour::Plain);
        probes.patience = CONTROL_PATIENCE;
        let (deadline, mut hangs) = (Instant::now() + CONTROL_TIME, 0);
        for case in cases {
            if hangs == MOST_HANGS || Instant::now() > deadline || interrupted() {
                break;
            }
            let answer = probes.answer(subject, &case);
            hangs += usize::from(answer.status == Status::Hang);
            if answer.is_answer() && !answer.status.is_failure() && answer == probes.answer(old, &case) {
                agreeing.accepted.extend(answer.is_ok().then(|| case.clone()));
                agreeing.all.push(case);
            }
        }
        agreeing
    }

    fn maps(&self, subject: usize) -> Result<Rc<SidesMaps>> {
        let mut held = self.maps.borrow_mut();
        if let Some(maps) = held.take().filter(|maps| maps.subject == subject) {
            return Ok(Rc::clone(held.insert(maps)));
        }
        let with_deletions: Vec<Option<&Package>> = self
            .crates
            .iter()
            .map(|changed| changed.diff.as_ref().is_ok_and(Diff::has_deletions).then_some(&changed.old))
            .collect();
        let old = self.lineup.baseline(subject).filter(|&old| self.lineup.subjects[old].has(Flavour::Reach));
        let old = old.map(|old| Maps::read(self.lineup, old, &with_deletions)).transpose()?;
        let changed: Vec<Option<&Package>> =
            self.crates.iter().map(|changed| (!changed.is_same_code).then_some(&changed.new)).collect();
        let new = Maps::read(self.lineup, subject, &changed)?;
        Ok(Rc::clone(held.insert(Rc::new(SidesMaps { subject, old, new }))))
    }
}

/// The controls of one example.
struct Around<'a> {
    tracer: &'a Tracer<'a>,
    subject: usize,
    example: &'a Case,
    neighbours: OnceCell<Agreeing>,
}

impl Around<'_> {
    fn trace_of(&self, part: fn(&Agreeing) -> &[Case]) -> Option<Trace> {
        let Around { tracer, subject, example, .. } = *self;
        let neighbours = self.neighbours.get_or_init(|| {
            tracer.agreeing(subject, controls::neighbours(tracer.lineup.judge.primitive, example))
        });
        let cases = [part(neighbours), part(&tracer.ordinary(subject, example).agreeing)].concat();
        tracer.trace(subject, Calls::once(&cases))
    }
}

impl Controls for Around<'_> {
    fn agreeing(&self) -> Option<Trace> {
        self.trace_of(|agreeing| &agreeing.all)
    }

    fn accepted(&self) -> Option<Trace> {
        self.trace_of(|agreeing| &agreeing.accepted)
    }

    fn ordinary(&self) -> Option<Trace> {
        self.tracer.ordinary_trace(self.subject, self.example)
    }

    fn earlier_steps(&self) -> Option<Trace> {
        let lineup = self.tracer.lineup;
        let earlier = lineup.program(self.example)?.before_last_step()?.case(lineup.interface()?);
        self.tracer.trace(self.subject, Calls::once(&[earlier]))
    }

    fn samples(&self) -> Vec<Trace> {
        let ordinary = self.tracer.ordinary(self.subject, self.example);
        let samples = ordinary.samples.get_or_init(|| {
            let each = ordinary.agreeing.all.chunks(1).take(SAMPLES);
            each.filter_map(|case| self.tracer.trace(self.subject, Calls::once(case))).collect()
        });
        samples.clone()
    }
}
