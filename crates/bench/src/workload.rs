//! What is timed, at which sizes, and for how long.

use std::time::Duration;

use dissent_engine::campaign::Lineup;
use dissent_oracles::{Case, Primitive};
use dissent_results::{Step, Unit};

pub const SIZES: [usize; 5] = [128, 1 << 10, 8 << 10, 64 << 10, 1 << 20];
pub const BATCHES: [usize; 4] = [1, 4, 16, 64];
/// The length of each message in a batch.
const USUAL_SIZE: usize = 32;
/// Where the heap puts a buffer changes the instructions of allocating and copying by up to about this many.
pub const HEAP_JITTER: f64 = 120.0;

/// One operation of one subject.
pub struct Workload<'a> {
    pub name: String,
    pub lineup: &'a Lineup<'a>,
    pub subject: usize,
    pub operation: u16,
    /// Its time for parsing is taken off, as for keys that are read once and kept.
    pub less_parsing: bool,
}

/// A length of message, for an operation that takes one, and a count of items, for one that takes a list.
#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    pub size: Option<usize>,
    pub batch: Option<usize>,
}

pub struct Settings {
    pub time: Duration,
    pub seed: u64,
    pub counts_instructions: bool,
    /// A finding of cost fails the run.
    pub denies_cost: bool,
    /// Leave out the points at which one call would take very long.
    pub spares_slow_points: bool,
}

impl Point {
    /// Batches for an operation that takes a list, at each of `sizes` if `both` is set, and otherwise sizes.
    pub fn all(
        primitive: &dyn Primitive,
        operation: u16,
        sizes: &[usize],
        batches: &[usize],
        both: bool,
    ) -> Vec<Self> {
        let dice = || fastrand::Rng::with_seed(0);
        let length = |size| primitive.honest(operation, size, &mut dice()).wire().len();
        let has_size = length(4 * USUAL_SIZE) > length(USUAL_SIZE) + USUAL_SIZE;
        let has_batch = primitive.batch(operation, 1, USUAL_SIZE, &mut dice()).is_some();
        let listed = |values: &[usize], applies: bool| match applies {
            true => values.iter().copied().map(Some).collect(),
            false => vec![None],
        };
        let batches = listed(batches, has_batch);
        let sizes = listed(if has_batch && !both { &[USUAL_SIZE] } else { sizes }, has_size);
        sizes.into_iter().flat_map(|size| batches.iter().map(move |&batch| Point { size, batch })).collect()
    }

    /// `None` if the operation can't take so many items, or the case would be over the limit.
    pub fn case(self, workload: &Workload, seed: u64) -> Option<Case> {
        let (primitive, size) = (workload.lineup.judge.primitive, self.size.unwrap_or(USUAL_SIZE));
        let dice = || fastrand::Rng::with_seed(seed);
        let takes_list =
            || primitive.batch(workload.operation, 1, size.min(USUAL_SIZE), &mut dice()).is_some();
        match self.batch.filter(|_| takes_list()) {
            Some(count) if count * size > Case::LIMIT => None,
            Some(count) => primitive.batch(workload.operation, count, size, &mut dice()),
            None => Some(primitive.honest(workload.operation, size, &mut dice())),
        }
        .filter(|case| case.wire().len() <= Case::LIMIT)
    }
}

impl<'a> Workload<'a> {
    pub fn of(lineup: &'a Lineup<'a>, subject: usize, operation: u16) -> Self {
        Workload {
            name: lineup.subjects[subject].label.clone(),
            lineup,
            subject,
            operation,
            less_parsing: false,
        }
    }

    /// Its own part of the operation's measurement.
    pub fn unit(&self) -> Unit {
        Unit::new(Step::Cost)
            .subject(&self.name)
            .primitive(&self.lineup.spec().name)
            .part(self.operation_name())
    }

    /// The point is named by the options that ask for it.
    pub fn unit_at(&self, point: Point) -> Unit {
        let size = point.size.map(|size| format!(" --size {size}")).unwrap_or_default();
        let batch = point.batch.map(|batch| format!(" --batch {batch}")).unwrap_or_default();
        self.unit().part(format!("{}{size}{batch}", self.operation_name()))
    }

    pub fn operation_name(&self) -> &'static str {
        &self.lineup.spec().operations[usize::from(self.operation)].name
    }
}
