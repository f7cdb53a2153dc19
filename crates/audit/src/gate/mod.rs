//! `dissent gate`: all the checks of one side, on the libraries as the project has them.

mod shares;
mod stored;
mod subjects;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dissent_engine::campaign::{Budget, Campaign, Lineup};
use dissent_engine::finding_file::FindingFile;
use dissent_engine::options::{Narrowing, SearchOptions};
use dissent_engine::output::Output;
use dissent_engine::project::Project;
use dissent_engine::session::Session;
use dissent_engine::{saved, shard, timing};
use dissent_oracles::Generator;
use dissent_results::{
    Fault, HarnessKind, Note, Outlook, PlannedSearch, Product, Report, Shard, Skip, Step, Unit, View,
};
use dissent_subjects::process::interrupted;

use crate::outlook::BUILD_SECONDS;

const DEFAULT_TIME: Duration = Duration::from_secs(300);
/// Of the budget: leaks and costs get this share, and this much of the rest is left for the checks that follow a search.
const TIMING_SHARE: f64 = 0.2;
const RESERVED_SHARE: f64 = 0.25;
/// A search with less time than this has none to spare for calling each function many thousands of times.
const LEAST_FOR_SOAKING: Duration = Duration::from_secs(40);
const LEAST_SEARCH: Duration = Duration::from_millis(500);

pub struct Options<'a> {
    pub search: SearchOptions,
    pub shard: Option<Shard>,
    pub out: &'a Path,
    pub narrowing: Narrowing,
}

/// The gate's step that measures costs.
pub trait Costs {
    /// `offering` has each operation's subjects, and `time` is for one operation.
    fn measure(
        &mut self,
        lineup: &Lineup,
        offering: &[Vec<usize>],
        time: Duration,
        output: &Output,
        report: &mut Report,
    ) -> Result<()>;

    /// After the last measurement.
    fn finish(&mut self, lineups: &[Lineup], output: &Output, report: &mut Report) -> Result<()>;
}

pub fn run(session: &Session, options: &Options, costs: &mut dyn Costs, report: &mut Report) -> Result<()> {
    let root = root()?;
    let output = Output::open(options.out, report)?;
    let seed = shard::begin(options.shard, options.search.seed, &output, report);
    (report.view, report.seed) = (View::Table, Some(seed));
    let project = Unit::new(Step::Command).part(root.display());
    report.ledger.plan(&project);
    let lineups =
        subjects::of_project(session, &read(session, options, report)?, &options.narrowing, report)?;
    lineups.iter().for_each(|lineup| report.ledger.plan(&unit_of(lineup)));
    match lineups.len() {
        0 => report.ledger.fail(&project, Fault::NoLibrary),
        count => report.ledger.ran(&project, count as u64),
    }

    let stored = saved::findings(&output, report);
    let whole = Budget::of(&options.search, DEFAULT_TIME, 1, seed);
    let deadline = whole.time.map(|time| Instant::now() + time);
    let shares = shares::of(lineups.iter().map(|lineup| lineup.spec().name.as_str()));
    for (at, lineup) in lineups.iter().enumerate().take_while(|_| !interrupted()) {
        // What one primitive leaves over, or runs over, falls to those after it.
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let share = shares[at] / shares[at..].iter().sum::<f64>();
        let budget = Budget { time: left.map(|left| left.mul_f64(share)), ..whole.clone() };
        check(lineup, budget, &stored, costs, &output, report)?;
    }
    costs.finish(&lineups, &output, report)?;
    if !interrupted() && options.narrowing.is_whole() {
        note_unused_acceptances(session, report);
    }
    Ok(())
}

/// Says what [`run`] would do, and builds nothing.
pub fn plan(session: &Session, options: &Options, report: &mut Report) -> Result<()> {
    let project = read(session, options, report)?;
    let wanted = subjects::wanted(session, &project, &options.narrowing, report);
    let primitives: BTreeSet<&str> = wanted.iter().map(|it| it.primitive).collect();
    let shares: BTreeMap<&str, f64> =
        primitives.iter().copied().zip(shares::of(primitives.iter().copied())).collect();
    let whole = Budget::of(&options.search, DEFAULT_TIME, 1, 0).time.map(|time| time.as_secs_f64());
    let search = |it: &subjects::Wanted| PlannedSearch {
        package: it.library.package.clone(),
        old: None,
        new: it.place.map(|at| project.graph.packages[at].version.to_string()).unwrap_or_default(),
        harness: HarnessKind::Adapter,
        library: it.library.name.clone(),
        primitive: it.primitive.to_owned(),
        search_seconds: whole.map(|whole| whole * shares[it.primitive]),
        if_needed: false,
    };
    let libraries: BTreeSet<&str> = wanted.iter().map(|it| it.library.name.as_str()).collect();
    let seconds = whole.unwrap_or_default() + libraries.len() as f64 * BUILD_SECONDS;
    let searches = wanted.iter().map(search).collect();
    report.product = Some(Product::Plan(Outlook { searches, seconds, ..Outlook::default() }));
    Ok(())
}

fn root() -> Result<PathBuf> {
    Project::root()?.context("there is no Cargo.lock here or above; run this in a Cargo project")
}

fn read(session: &Session, options: &Options, report: &mut Report) -> Result<Project> {
    let project = Project::read(session, &root()?)?;
    options.narrowing.check(&project.locked)?;
    project.build.account(session, report)?;
    Ok(project)
}

/// All the steps for one primitive. With no model, each library is checked apart.
fn unit_of(lineup: &Lineup) -> Unit {
    let unit = Unit::new(Step::Command).primitive(&lineup.spec().name);
    if lineup.spec().has_model() { unit } else { unit.subject(&lineup.subjects[0].label) }
}

fn check(
    lineup: &Lineup,
    budget: Budget,
    stored: &[FindingFile],
    costs: &mut dyn Costs,
    output: &Output,
    report: &mut Report,
) -> Result<()> {
    let started = Instant::now();
    let stored: Vec<&FindingFile> =
        stored.iter().filter(|file| file.finding.primitive == lineup.spec().name).collect();
    stored::replay(lineup, &stored, output, report)?;
    if lineup.interface().is_some() {
        report.ledger.skip(&Unit { step: Step::Cost, ..unit_of(lineup) }, Skip::NoUsableInput);
    } else if lineup.is_typical() {
        let (offering, time) =
            (timing::offering(lineup)?, budget.time.map(|time| time.mul_f64(TIMING_SHARE)));
        let time_each = timing::gate_leaks(lineup, &offering, time, budget.seed, output, report)?;
        costs.measure(lineup, &offering, time_each, output, report)?;
    } else {
        timing::leave_out(lineup, report);
    }

    let left = budget.time.map(|time| time.saturating_sub(started.elapsed()));
    let time = left.map(|left| left.mul_f64(1.0 - RESERVED_SHARE).max(LEAST_SEARCH));
    let soaks = time.is_none_or(|time| time >= LEAST_FOR_SOAKING);
    if !soaks {
        report.ledger.skip(&Unit { step: Step::Repeats, ..unit_of(lineup) }, Skip::TooSlow);
    }
    let cases = stored.iter().filter_map(|file| file.finding.call.case(lineup.spec()).ok());
    let extra_inputs = cases.map(|case| Generator::spell(&case)).collect();
    let budget = Budget { time, soaks: soaks && lineup.is_typical(), extra_inputs, ..budget };
    let before = report.comparisons;
    let campaign = Campaign::run(lineup, budget, Vec::new(), output, report)?;
    match report.comparisons - before {
        0 => report.ledger.fail(&unit_of(lineup), Fault::NoComparison),
        comparisons => report.ledger.ran(&unit_of(lineup), comparisons),
    }
    if !interrupted() {
        campaign.prune()?;
    }
    Ok(())
}

fn note_unused_acceptances(session: &Session, report: &mut Report) {
    let mut ids: Vec<String> =
        session.config.acceptances.iter().map(|acceptance| acceptance.id.clone()).collect();
    ids.retain(|id| !report.findings.iter().any(|finding| finding.id.eq_ignore_ascii_case(id)));
    if !ids.is_empty() {
        report.note(Note::UnusedAcceptances { ids });
    }
}
