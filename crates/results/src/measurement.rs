//! What `bench` gives out. Every name here is a part of the published format.

use serde::{Deserialize, Serialize};

use crate::cycles::CycleCount;
use crate::statistics::{Fit, Interval};

#[derive(Default)]
pub struct Benchmark {
    pub measurements: Vec<Measurement>,
    pub cycles: Vec<CycleCount>,
    pub study: Option<StudyResult>,
}

pub struct StudyResult {
    pub name: String,
    pub about: String,
    pub source: String,
    pub figures: Vec<Figure>,
}

/// Our figure beside the paper's.
pub struct Figure {
    pub what: String,
    pub paper: String,
    /// Absent if a measurement that it needs is missing.
    pub ours: Option<FigureValue>,
}

#[derive(Debug, PartialEq)]
pub enum FigureValue {
    Times(f64),
    Cycles(u64),
    /// The batch from which one way is the faster.
    CrossesAt(f64),
    /// It is the faster at the smallest batch, which is this.
    CrossedBy(usize),
    /// It is still the slower at the largest batch, which is this.
    NoCrossingUpTo(usize),
    /// Names, the fastest first, with their times over the fastest's.
    Ranking(Vec<(String, f64)>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Measurement {
    pub subject: String,
    pub primitive: String,
    pub operation: String,
    /// Of the message, if the operation takes one.
    pub size_bytes: Option<usize>,
    /// The items, if the operation takes a list.
    pub batch: Option<usize>,
    pub call_ns: Interval,
    pub ns_per_byte: Option<f64>,
    /// Of the call, the time to parse the inputs, where the adapter has that apart.
    pub parsing_ns: Option<Interval>,
    /// A call of a subject that does nothing. It is a part of every time here.
    pub floor_ns: Option<Interval>,
    pub baseline: String,
    /// Its time over the baseline's, and that of an identical copy of the baseline.
    pub ratio: Interval,
    pub control: Option<Interval>,
    pub instructions: Option<u64>,
    /// Only such a count goes into a history.
    #[serde(skip)]
    pub count_is_steady: bool,
    pub threads: Option<usize>,
    pub rounds: usize,
}

/// Time as a fixed cost, and a cost for each byte or each item.
#[derive(Serialize)]
pub struct Line {
    pub subject: String,
    pub primitive: String,
    pub operation: String,
    pub fixed_ns: f64,
    pub ns_per_unit: f64,
    /// `byte` or `item`.
    pub unit: &'static str,
    /// Its largest error at any point, as a fraction. If that is large, the cost isn't a line.
    pub worst_misfit: f64,
}

impl Measurement {
    /// Those of one operation of one subject, which follow each other.
    pub fn by_subject(all: &[Self]) -> impl Iterator<Item = &[Self]> {
        all.chunk_by(|a, b| {
            (&a.subject, &a.primitive, &a.operation) == (&b.subject, &b.primitive, &b.operation)
        })
    }

    /// What grows from point to point.
    pub fn extent(&self) -> Option<usize> {
        self.batch.or(self.size_bytes)
    }
}

impl Line {
    /// For one subject's measurements, if only the size or only the batch varies among them.
    pub fn through(points: &[Measurement]) -> Option<Self> {
        let first = points.first().filter(|first| {
            first.batch.is_none() || points.iter().all(|at| at.size_bytes == first.size_bytes)
        })?;
        let fit = Fit::through(points.iter().filter_map(|at| Some((at.extent()?, at.call_ns.estimate))))?;
        Some(Line {
            subject: first.subject.clone(),
            primitive: first.primitive.clone(),
            operation: first.operation.clone(),
            fixed_ns: fit.fixed_ns,
            ns_per_unit: fit.per_byte_ns,
            unit: if first.batch.is_some() { "item" } else { "byte" },
            worst_misfit: fit.worst_misfit,
        })
    }
}
