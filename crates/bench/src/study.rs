//! The papers' studies. Each is a file in `studies/`: who runs, at which points, and the figures to take.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result};
use dissent_engine::campaign::{Budget, FLAVOURS, Lineup};
use dissent_engine::output::Output;
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::{self, Subject};
use dissent_engine::timing::worst::{self, Worst};
use dissent_oracles::Input;
use dissent_results::{
    Benchmark, CycleCount, Event, Fault, Figure, FigureValue, Measurement, Report, Skip, Step, StudyResult,
    Unit,
};
use dissent_subjects::{Flavour, SubjectName};
use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::cycles::Counter;
use crate::measure;
use crate::workload::{Point, Settings, Workload};

static STUDIES: Dir = include_dir!("$CARGO_MANIFEST_DIR/studies");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Study {
    about: String,
    source: String,
    #[serde(default)]
    sizes: Vec<usize>,
    #[serde(default)]
    batches: Vec<usize>,
    workloads: Vec<Declared>,
    #[serde(rename = "figure")]
    figures: Vec<Wanted>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Declared {
    name: String,
    /// A subject, a primitive and an operation.
    runs: [String; 3],
    #[serde(default)]
    less_parsing: bool,
}

#[derive(Deserialize)]
struct Wanted {
    what: String,
    paper: String,
    /// The size or the batch, if it isn't the first.
    at: Option<usize>,
    #[serde(flatten)]
    rule: Rule,
}

/// Workloads are named by their positions, from zero.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Rule {
    /// The first's time over the second's.
    Ratio([usize; 2]),
    Instructions([usize; 2]),
    /// The batch from which the first is the faster.
    Crossing([usize; 2]),
    /// The fastest first.
    Ranking(Vec<usize>),
    /// The worst input's 90th percentile with cold caches, over this statistic of random inputs with warm ones.
    ColdWorstOver(Statistic),
    Cycles(InSp1),
    /// The first's cycles over the second's.
    CycleRatio([InSp1; 2]),
}

/// One of a workload's two counts in SP1.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InSp1 {
    workload: usize,
    #[serde(default)]
    precompiles: bool,
}

impl Rule {
    fn in_sp1(&self) -> &[InSp1] {
        match self {
            Rule::Cycles(count) => std::slice::from_ref(count),
            Rule::CycleRatio(counts) => counts,
            _ => &[],
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Statistic {
    Median,
    P99,
}

pub fn names() -> Vec<&'static str> {
    let mut names: Vec<&str> = STUDIES.files().filter_map(|file| file.path().file_stem()?.to_str()).collect();
    names.sort_unstable();
    names
}

impl Study {
    pub fn named(name: &str) -> Result<Self> {
        let file = STUDIES.get_file(format!("{name}.toml"));
        let file =
            file.with_context(|| format!("unknown study `{name}`; choose from: {}", names().join(", ")))?;
        Ok(toml::from_slice(file.contents())?)
    }

    /// With no `counter`, the figures in cycles are skipped.
    pub fn run(
        &self,
        name: &str,
        session: &Session,
        settings: &Settings,
        counter: Option<&Counter>,
        output: &Output,
        report: &mut Report,
    ) -> Result<Benchmark> {
        let seeks_worst = self.figures.iter().any(|figure| matches!(figure.rule, Rule::ColdWorstOver(_)));
        let flavours =
            if seeks_worst { [&FLAVOURS[..], &[Flavour::Reach]].concat() } else { vec![Flavour::Plain] };
        let build = |declared: &Declared| {
            let [name, primitive, _] = &declared.runs;
            let mut subject = Subject::named(session, &name.parse::<SubjectName>()?, primitive)?;
            subject.build(session, &flavours)?;
            Ok(Lineup::new(session, subject::primitive(primitive)?, None, vec![subject]))
        };
        let lineups: Vec<Lineup> = in_parallel(&self.workloads, build).into_iter().collect::<Result<_>>()?;
        let mut workloads = Vec::new();
        for (declared, lineup) in self.workloads.iter().zip(&lineups) {
            let workload = Workload::of(lineup, 0, Input::operation(lineup.spec(), &declared.runs[2])?);
            let name = format!("{} ({})", declared.name, workload.name);
            workloads.push(Workload { name, less_parsing: declared.less_parsing, ..workload });
        }
        session.reporter.event(Event::Timing { what: &self.about });
        let measurements = measure::run(&workloads, &self.points(), settings, output, report)?;
        let budget = Budget::of_time(settings.time.max(Duration::from_secs(1)), settings.seed);
        let search =
            || worst::explore(&lineups[0], workloads[0].operation, self.sizes[0], budget, None, output);
        let worst = seeks_worst.then(search).transpose()?;
        let cycles = counter.map(|counter| self.count_cycles(counter, &workloads, report)).transpose()?;
        let cycles = cycles.unwrap_or_default();
        let mut figures = Vec::new();
        for wanted in &self.figures {
            let ours = self.take(wanted, &workloads, &measurements, &cycles, worst.as_ref());
            let unit = Unit::new(Step::Command).part(&wanted.what);
            match ours {
                Some(_) => report.ledger.ran(&unit, 1),
                None if counter.is_none() && !wanted.rule.in_sp1().is_empty() => {
                    report.ledger.skip(&unit, Skip::NotInstalled { name: "rust-src".to_owned() });
                }
                None => report.ledger.fail(&unit, Fault::NothingMeasured),
            }
            figures.push(Figure { what: wanted.what.clone(), paper: wanted.paper.clone(), ours });
        }
        let study = StudyResult {
            name: name.to_owned(),
            about: self.about.clone(),
            source: self.source.clone(),
            figures,
        };
        Ok(Benchmark { measurements, cycles, study: Some(study) })
    }

    pub fn counts_instructions(&self) -> bool {
        self.figures.iter().any(|figure| matches!(figure.rule, Rule::Instructions(_)))
    }

    pub fn counts_cycles(&self) -> bool {
        self.figures.iter().any(|figure| !figure.rule.in_sp1().is_empty())
    }

    /// Of the workloads that a figure needs.
    fn count_cycles(
        &self,
        counter: &Counter,
        workloads: &[Workload],
        report: &mut Report,
    ) -> Result<Vec<CycleCount>> {
        let wanted = self.figures.iter().flat_map(|figure| figure.rule.in_sp1());
        let wanted: BTreeSet<usize> = wanted.map(|count| count.workload).collect();
        let mut all = Vec::new();
        for workload in wanted.into_iter().map(|at| &workloads[at]) {
            let (subject, spec) = (&workload.lineup.subjects[workload.subject], workload.lineup.spec());
            let Some(guests) = counter.build(subject, spec, report)? else { continue };
            for point in self.points() {
                all.extend(counter.count(workload, &guests, point, report)?);
            }
        }
        Ok(all)
    }

    fn points(&self) -> Vec<Point> {
        let listed = |values: &[usize]| {
            if values.is_empty() { vec![None] } else { values.iter().copied().map(Some).collect() }
        };
        let batches = listed(&self.batches);
        listed(&self.sizes)
            .into_iter()
            .flat_map(|size| batches.iter().map(move |&batch| Point { size, batch }))
            .collect()
    }

    fn take(
        &self,
        wanted: &Wanted,
        workloads: &[Workload],
        all: &[Measurement],
        cycles: &[CycleCount],
        worst: Option<&Worst>,
    ) -> Option<FigureValue> {
        let of = |workload: usize| all.iter().filter(move |at| at.subject == workloads[workload].name);
        let at_point =
            |workload: usize| of(workload).find(|at| wanted.at.is_none() || at.extent() == wanted.at);
        let cycles_of = |which: &InSp1| {
            let count = cycles.iter().find(|count| {
                count.subject == workloads[which.workload].name
                    && (wanted.at.is_none() || count.batch.or(count.size_bytes) == wanted.at)
            })?;
            if which.precompiles { count.with_precompiles } else { count.without_precompiles }
        };
        Some(match &wanted.rule {
            Rule::Cycles(which) => FigureValue::Cycles(cycles_of(which)?),
            Rule::CycleRatio([a, b]) => FigureValue::Times(cycles_of(a)? as f64 / cycles_of(b)? as f64),
            Rule::Ratio([a, b]) => {
                FigureValue::Times(at_point(*a)?.ratio.estimate / at_point(*b)?.ratio.estimate)
            }
            Rule::Instructions([a, b]) => {
                FigureValue::Times(at_point(*a)?.instructions? as f64 / at_point(*b)?.instructions? as f64)
            }
            Rule::Crossing([a, b]) => {
                let gap = |(a, b): (&Measurement, &Measurement)| {
                    Some((a.batch?, (a.ratio.estimate / b.ratio.estimate).ln()))
                };
                crossing(&of(*a).zip(of(*b)).map(gap).collect::<Option<Vec<_>>>()?)?
            }
            Rule::Ranking(ranked) => {
                let mut ranked: Vec<(usize, f64)> = ranked
                    .iter()
                    .map(|&at| Some((at, at_point(at)?.ratio.estimate)))
                    .collect::<Option<_>>()?;
                ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
                let relative =
                    ranked.iter().map(|&(at, ratio)| (self.workloads[at].name.clone(), ratio / ranked[0].1));
                FigureValue::Ranking(relative.collect())
            }
            Rule::ColdWorstOver(statistic) => {
                let (random, worst) = worst?.sets.split_first()?;
                let cold_ns = worst.iter().map(|set| set.latency.evicted.p90_ns).reduce(f64::max)?;
                FigureValue::Times(match statistic {
                    Statistic::Median => cold_ns / random.latency.warm.median_ns,
                    Statistic::P99 => cold_ns / random.latency.warm.p99_ns,
                })
            }
        })
    }
}

/// Where the logarithm of a ratio, given at each batch, goes below zero for good.
fn crossing(gaps: &[(usize, f64)]) -> Option<FigureValue> {
    let Some(last) = gaps.iter().rposition(|gap| gap.1 > 0.0) else {
        return Some(FigureValue::CrossedBy(gaps.first()?.0));
    };
    let (from, Some(to)) = (gaps[last], gaps.get(last + 1)) else {
        return Some(FigureValue::NoCrossingUpTo(gaps[last].0));
    };
    let batch = from.0 as f64 * (to.0 as f64 / from.0 as f64).powf(from.1 / (from.1 - to.1));
    Some(FigureValue::CrossesAt(batch))
}

#[cfg(test)]
mod tests {
    use dissent_subjects::Library;

    use super::*;

    #[test]
    fn every_study_names_subjects_and_operations_that_exist() {
        assert_eq!(names().len(), 14);
        for study in names().into_iter().map(|name| Study::named(name).unwrap()) {
            for [subject, primitive, operation] in study.workloads.iter().map(|workload| &workload.runs) {
                let name: SubjectName = subject.parse().unwrap();
                let offers = |library: &Library| {
                    library.name == name.library
                        && library.adapters_for(primitive, &name.mode).next().is_some()
                };
                assert!(
                    Library::built_in().iter().chain(Library::for_studies()).any(offers),
                    "{subject} {primitive}"
                );
                Input::operation(subject::primitive(primitive).unwrap().spec(), operation).unwrap();
            }
        }
    }

    #[test]
    fn a_crossing_is_interpolated_or_said_to_be_absent() {
        assert_eq!(crossing(&[(1, 2.0), (16, 0.5), (64, -0.5)]), Some(FigureValue::CrossesAt(32.0)));
        assert_eq!(crossing(&[(1, 2.0), (16, 0.5)]), Some(FigureValue::NoCrossingUpTo(16)));
        assert_eq!(crossing(&[(1, -1.0), (16, -0.5)]), Some(FigureValue::CrossedBy(1)));
    }
}
