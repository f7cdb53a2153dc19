//! Costs from run to run: the folder that holds them, and the change points in them.

mod cause;
mod entry;
mod recorder;

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;

use dissent_engine::session::in_parallel;
use dissent_results::Report;
use dissent_timing::change::{self, Measure, Sample};
use jiff::Timestamp;
use serde::Serialize;

pub use self::cause::Cause;
use self::entry::{Entry, Machine, Made, Reading};
pub use self::recorder::Recorder;
use crate::table;

/// Files are read this many at a time, so that only their numbers stay in memory.
const FILES_AT_ONCE: usize = 64;

#[derive(Default)]
pub struct History {
    pub runs: Vec<Run>,
    pub series: Vec<Series>,
    /// By subject, baseline, primitive and operation: the positions of its series.
    rows: HashMap<[String; 4], Vec<usize>>,
    machines: Interned<Machine>,
    tools: Interned<Vec<String>>,
    subjects: Interned<Made>,
    contexts: Interned<Context>,
}

pub struct Run {
    pub time: Timestamp,
    pub commit: Option<String>,
}

/// One operation of one subject at one point, over the runs that measured it.
#[derive(Serialize)]
pub struct Series {
    pub subject: String,
    pub baseline: String,
    pub primitive: String,
    pub operation: String,
    pub size_bytes: Option<u32>,
    pub batch: Option<u32>,
    #[serde(skip)]
    values: Vec<Values>,
}

/// Zero stands for no count.
struct Values {
    run: u32,
    /// The subject's own, and that of it and the baseline.
    contexts: [u32; 2],
    call_ns: f32,
    ratio: f32,
    noise: f32,
    instructions: f32,
}

/// All that is known to bear on a measurement, by positions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    machine: u32,
    tools: u32,
    subjects: [u32; 2],
}

/// A change point. Every name here is a part of the published format.
#[derive(Serialize)]
pub struct Shift<'a> {
    #[serde(flatten)]
    pub series: &'a Series,
    pub measure: Measure,
    /// The position of the first run after it.
    #[serde(skip)]
    pub run: usize,
    pub time: Timestamp,
    pub commit: Option<&'a str>,
    /// The new level over the old.
    pub factor: f64,
    /// What changed with it. Empty if nothing that we know of did.
    pub causes: Vec<Cause>,
    pub detail: String,
    /// Nothing explains it, and it still holds in the last run.
    #[serde(rename = "open")]
    pub is_open: bool,
}

struct Interned<T>(Vec<T>, HashMap<T, u32>);

impl History {
    /// A file that can't be read is reported, and the rest are used.
    pub fn read(folder: &Path, report: &mut Report) -> Self {
        let mut history = History::default();
        for files in Entry::files(folder).chunks(FILES_AT_ONCE) {
            for (file, entry) in files.iter().zip(in_parallel(files, |file| Entry::read(file))) {
                match entry {
                    Ok(entry) => history.push(entry),
                    Err(error) => report.gap(file.display(), format!("{error:#}")),
                }
            }
        }
        history
    }

    fn push(&mut self, entry: Entry) {
        let run = self.runs.len() as u32;
        self.runs.push(Run { time: entry.time, commit: entry.commit });
        let (machine, tools) = (self.machines.id(&entry.machine), self.tools.id(&entry.tools));
        let made: Vec<u32> = entry.subjects.iter().map(|subject| self.subjects.id(subject)).collect();
        for row in entry.rows {
            let contexts = [row.subject, row.baseline].map(|other| {
                self.contexts.id(&Context { machine, tools, subjects: [made[row.subject], made[other]] })
            });
            let [subject, baseline] = [row.subject, row.baseline].map(|at| entry.subjects[at].name.clone());
            let key = [subject, baseline, row.primitive, row.operation];
            if !self.rows.contains_key(&key) {
                self.rows.insert(key.clone(), Vec::new());
            }
            let known = self.rows.get_mut(&key).expect("it is there now");
            for Reading(size_bytes, batch, call_ns, ratio, noise, instructions) in row.points {
                let is_it =
                    |&at: &usize| (self.series[at].size_bytes, self.series[at].batch) == (size_bytes, batch);
                let at = known.iter().copied().find(is_it).unwrap_or_else(|| {
                    let [subject, baseline, primitive, operation] = key.clone();
                    self.series.push(Series {
                        subject,
                        baseline,
                        primitive,
                        operation,
                        size_bytes,
                        batch,
                        values: Vec::new(),
                    });
                    known.push(self.series.len() - 1);
                    self.series.len() - 1
                });
                let instructions = instructions.unwrap_or(0) as f32;
                self.series[at].values.push(Values { run, contexts, call_ns, ratio, noise, instructions });
            }
        }
    }

    /// Oldest first. Of the shifts of one operation in one run, the one that says most stands for all.
    pub fn shifts(&self) -> Vec<Shift<'_>> {
        let of_series = |series| {
            [Measure::Ratio, Measure::Instructions, Measure::Time]
                .into_iter()
                .flat_map(move |measure| self.shifts_in(series, measure))
        };
        let parts =
            in_parallel(self.series.chunks(64), |some| some.iter().flat_map(of_series).collect::<Vec<_>>());
        let mut shifts: Vec<Shift> = parts.into_iter().flatten().collect();
        let size = |shift: &Shift| shift.factor.ln().abs();
        shifts.sort_by(|a, b| {
            let by_weight =
                (!a.is_open, a.measure).cmp(&(!b.is_open, b.measure)).then(size(b).total_cmp(&size(a)));
            (a.run, a.series.operation_key()).cmp(&(b.run, b.series.operation_key())).then(by_weight)
        });
        shifts.dedup_by(|a, b| (a.run, a.series.operation_key()) == (b.run, b.series.operation_key()));
        shifts
    }

    fn shifts_in<'a>(&'a self, series: &'a Series, measure: Measure) -> Vec<Shift<'a>> {
        let sample = |(values, value): (&Values, f32)| {
            let (context, noise) = match measure {
                Measure::Ratio => (values.contexts[1], values.noise.into()),
                Measure::Instructions => (values.contexts[0], crate::HEAP_JITTER / 2.0 / f64::from(value)),
                Measure::Time => (values.contexts[0], 0.0),
            };
            (values.run as usize, Sample { context, value: value.ln().into(), noise })
        };
        let (runs, samples): (Vec<usize>, Vec<Sample>) = series.measured(measure).map(sample).unzip();
        let context = |id: u32| &self.contexts.0[id as usize];
        let shift = |change: change::Change| {
            let (run, to) = (runs[change.at], context(samples[change.at].context));
            let (causes, detail) = self.causes(change.from_context.map_or(to, context), to);
            let is_open = change.is_open && runs.last() == Some(&(self.runs.len() - 1));
            let (time, commit) = (self.runs[run].time, self.runs[run].commit.as_deref());
            Shift { series, measure, run, time, commit, factor: change.factor, causes, detail, is_open }
        };
        change::changes(&samples, measure, |a, b| context(a).machine == context(b).machine)
            .into_iter()
            .map(shift)
            .collect()
    }
}

impl Series {
    pub fn operation_key(&self) -> [&str; 3] {
        [&self.primitive, &self.operation, &self.subject]
    }

    pub fn title(&self) -> String {
        format!("{} {} {} ({})", self.subject, self.primitive, self.operation, self.place())
    }

    pub fn place(&self) -> String {
        table::place(self.size_bytes.map(|size| size as usize), self.batch.map(|count| count as usize))
    }

    /// The position of each run that has this measure, and its value.
    pub fn points(&self, measure: Measure) -> Vec<(f64, f64)> {
        self.measured(measure).map(|(values, value)| (values.run.into(), value.into())).collect()
    }

    fn measured(&self, measure: Measure) -> impl Iterator<Item = (&Values, f32)> {
        let has_ratio = self.subject != self.baseline;
        self.values.iter().filter_map(move |values| match measure {
            Measure::Ratio => has_ratio.then_some((values, values.ratio)),
            Measure::Instructions => (values.instructions > 0.0).then_some((values, values.instructions)),
            Measure::Time => Some((values, values.call_ns)),
        })
    }
}

impl Shift<'_> {
    /// Such as "takes 12% longer, against ring".
    pub fn deed(&self) -> String {
        let (percent, rose) = ((self.factor - 1.0).abs() * 100.0, self.factor > 1.0);
        let time = format!("takes {percent:.0}% {}", if rose { "longer" } else { "less time" });
        match self.measure {
            Measure::Ratio => format!("{time}, against {}", self.series.baseline),
            Measure::Instructions => {
                format!("takes {percent:.0}% {} instructions", if rose { "more" } else { "fewer" })
            }
            Measure::Time => time,
        }
    }

    pub fn when(&self) -> String {
        let commit = self.commit.map(|commit| format!(" ({commit:.8})")).unwrap_or_default();
        format!("{}{commit}", self.time.strftime("%Y-%m-%d"))
    }
}

impl<T: Clone + Eq + Hash> Interned<T> {
    fn id(&mut self, value: &T) -> u32 {
        self.1.get(value).copied().unwrap_or_else(|| {
            let id = self.0.len() as u32;
            self.0.push(value.clone());
            self.1.insert(value.clone(), id);
            id
        })
    }
}

impl<T> Default for Interned<T> {
    fn default() -> Self {
        Interned(Vec::new(), HashMap::new())
    }
}
