//! `dissent gate`: all the checks of one side, on the libraries as the project has them.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dissent_bench::history::Recorder;
use dissent_engine::campaign::{Budget, Campaign, FLAVOURS, Lineup};
use dissent_engine::finding_file::FindingFile;
use dissent_engine::output::Output;
use dissent_engine::project::Project;
use dissent_engine::retrial::Retrial;
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::{self, Subject, is_environmental, modes_for, name_of};
use dissent_engine::{shard, timing};
use dissent_oracles::{Generator, Kind};
use dissent_results::{Finding, Report, View};
use dissent_subjects::process::interrupted;
use dissent_subjects::{DEFAULT_MODE, Error, Library, Origin, files_of};

use crate::cli::Gate;

const DEFAULT_TIME: Duration = Duration::from_secs(300);
/// Of the budget: leaks and costs get this share, and this much of the rest is left for the checks that follow a search.
const TIMING_SHARE: f64 = 0.2;
const RESERVED_SHARE: f64 = 0.25;
/// A search with less time than this has none to spare for calling each function many thousands of times.
const LEAST_FOR_SOAKING: Duration = Duration::from_secs(40);
const LEAST_SEARCH: Duration = Duration::from_millis(500);

pub fn run(arguments: &Gate, report: &mut Report) -> Result<()> {
    let session = arguments.common.trust.open(report)?;
    let root =
        Project::root()?.context("there is no Cargo.lock here or above; run this in a Cargo project")?;
    let output = Output::open(&arguments.common.out, report)?;
    let seed = shard::begin(arguments.shard, arguments.search.seed(), &output, report);
    (report.view, report.seed) = (View::Table, Some(seed));
    let mut history =
        arguments.history.as_deref().map(|folder| Recorder::open(&session, folder)).transpose()?;
    let lineups = lineups(&session, &Project::read(&session, &root)?, report)?;
    let stored: Vec<FindingFile> = files_of(&output.path("findings"))
        .filter_map(|file| {
            FindingFile::read(&file)
                .inspect_err(|error| report.gap("a stored finding", format!("{error:#}")))
                .ok()
        })
        .collect();

    let whole = arguments.search.budget(DEFAULT_TIME, 1, seed);
    let deadline = whole.time.map(|time| Instant::now() + time);
    for (at, lineup) in lineups.iter().enumerate().take_while(|_| !interrupted()) {
        // What one step leaves over, or runs over, falls to those after it.
        let share = || {
            deadline.map(|deadline| {
                deadline.saturating_duration_since(Instant::now()) / (lineups.len() - at) as u32
            })
        };
        let (started, allowed) = (Instant::now(), share());
        let stored: Vec<&FindingFile> =
            stored.iter().filter(|file| file.finding.primitive == lineup.spec().name).collect();
        replay(lineup, &stored, &output, report)?;
        if lineup.is_typical() {
            let time = allowed.map(|time| time.mul_f64(TIMING_SHARE));
            dissent_bench::gate::run(
                lineup,
                time,
                arguments.deny.is_some(),
                history.as_mut(),
                seed,
                &output,
                report,
            )?;
        } else {
            timing::leave_out(lineup, report);
        }
        let time = allowed.map(|time| {
            time.saturating_sub(started.elapsed()).mul_f64(1.0 - RESERVED_SHARE).max(LEAST_SEARCH)
        });
        let soaks = time.is_none_or(|time| time >= LEAST_FOR_SOAKING);
        if !soaks {
            report.aside("answers that change after thousands of calls", "that takes a longer --time");
        }
        let cases = stored.iter().filter_map(|file| file.finding.call.case(lineup.spec()).ok());
        let budget = Budget {
            time,
            soaks: soaks && lineup.is_typical(),
            extra_inputs: cases.map(|case| Generator::spell(&case)).collect(),
            ..whole.clone()
        };
        let campaign = Campaign::run(lineup, budget, Vec::new(), &output, report)?;
        if !interrupted() {
            campaign.prune()?;
        }
    }
    if let Some(history) = history {
        history.close(&lineups, arguments.deny.is_some(), &output, report)?;
    }
    let is_used = |id: &str| report.findings.iter().any(|finding| finding.id.eq_ignore_ascii_case(id));
    let unused: Vec<&str> = session
        .config
        .acceptances
        .iter()
        .map(|acceptance| acceptance.id.as_str())
        .filter(|id| !is_used(id))
        .collect();
    if !unused.is_empty() && !interrupted() {
        report.remark(format!(
            "dissent.toml accepts {}, which this run didn't find. Remove what no audit still needs.",
            unused.join(", ")
        ));
    }
    Ok(())
}

/// Stored findings that one call doesn't show. The others' inputs are the first that the search tries.
fn replay(lineup: &Lineup, stored: &[&FindingFile], output: &Output, report: &mut Report) -> Result<()> {
    let needs_more = |file: &&&FindingFile| {
        file.reproduction.baseline.is_none()
            && file.finding.needs.is_some()
            && file.finding.kind != Kind::Cost
    };
    for file in stored.iter().filter(needs_more) {
        let own = &file.reproduction.subject;
        for at in lineup.accused().filter(|&at| {
            (&lineup.subjects[at].name.library, &lineup.subjects[at].name.mode) == (&own.library, &own.mode)
        }) {
            match Retrial::new(lineup.session, file)?.on(lineup.subjects[at].clone()) {
                Ok(shown) => shown.into_iter().try_for_each(|finding: Finding| {
                    output.record(lineup.session, finding, lineup.reproduction(at), report)
                })?,
                Err(error) if is_environmental(&error) => return Err(error),
                Err(error) => {
                    report.aside(format!("the stored finding {}", file.finding.id), format!("{error:#}"))
                }
            }
        }
    }
    Ok(())
}

/// A lineup for each primitive that the project uses, built. What should be in one and isn't is reported.
fn lineups<'a>(session: &'a Session, project: &Project, report: &mut Report) -> Result<Vec<Lineup<'a>>> {
    let packages = &project.graph.packages;
    let shipped: std::collections::BTreeSet<usize> = (0..packages.len())
        .filter(|&at| packages[at].is_member)
        .flat_map(|at| project.graph.linked_closure(at))
        .collect();
    let mut wanted: Vec<(&Library, &str, Option<usize>)> = Vec::new();
    for library in session.libraries.iter().filter(|library| !library.is_control && !library.is_piped()) {
        let mut places: Vec<Option<usize>> =
            shipped.iter().filter(|&&at| packages[at].name == library.package).map(|&at| Some(at)).collect();
        // A user's adapter is always run, and may name a crate outside the project.
        if !library.is_built_in && (places.is_empty() || library.pinned != Origin::Pinned) {
            places = vec![None];
        }
        for place in places {
            let release = Vec::from_iter(place.map(|at| &packages[at].version));
            wanted.extend(
                library.primitives_in(&release).into_iter().map(|primitive| (library, primitive, place)),
            );
        }
    }
    let built = in_parallel(&wanted, |&(library, primitive, place)| {
        modes(session, project, library, primitive, place)
    });
    let mut groups: Vec<(&str, Vec<Subject>)> = Vec::new();
    for (&(library, primitive, _), subjects) in wanted.iter().zip(built) {
        let subjects = match subjects {
            Ok(subjects) => subjects,
            Err(error) if is_environmental(&error) => return Err(error),
            Err(error) => {
                report.gap(&library.name, format!("{error:#}"));
                continue;
            }
        };
        // With no model, two libraries have nothing in common.
        let has_model = !subject::primitive(primitive)?.spec().rules.is_empty();
        match groups.iter_mut().find(|group| group.0 == primitive && has_model) {
            Some(group) => group.1.extend(subjects),
            None => groups.push((primitive, subjects)),
        }
    }
    for name in &session.config.require {
        let subjects = || groups.iter().flat_map(|group| &group.1);
        let is_covered = subjects().any(|subject| {
            subject.library.package == *name
                || (subject.library.underneath.contains(name) && subject.plan.linked(name).next().is_some())
        });
        match (is_covered, shipped.iter().any(|&at| packages[at].name == *name)) {
            (true, _) => {}
            (false, true) => report.gap(name, format!("dissent.toml requires it, and no adapter calls it; write one with `dissent init --adapter {name}`")),
            (false, false) => report.remark(format!("dissent.toml requires {name}, which the project doesn't use.")),
        }
    }
    if groups.is_empty() {
        report.gap(
            "this project",
            "it uses no library that could be tested; write an adapter with `dissent init --adapter NAME`",
        );
    }
    groups
        .into_iter()
        .map(|(primitive, subjects)| Ok(Lineup::new(session, subject::primitive(primitive)?, None, subjects)))
        .collect()
}

/// The modes that a project may be using of the package at `place`. Other back ends, and modes that are meant to be lax, are left out.
fn modes(
    session: &Session,
    project: &Project,
    library: &Library,
    primitive: &str,
    place: Option<usize>,
) -> Result<Vec<Subject>> {
    let mut subjects = Vec::new();
    for mode in modes_for(library, primitive).filter(|mode| {
        library.modes.get(*mode).is_none_or(|mode| !mode.optional && mode.back_end_of.is_none())
    }) {
        let name = name_of(library, mode);
        let resolve = |recipe| Subject::resolve(session, library, &name, primitive, recipe);
        let resolved = match place {
            Some(at) => resolve(project.recipe(at))
                .or_else(|error| project.recipe_beyond_vendor(session, at).map_or(Err(error), resolve)),
            None => Subject::named(session, &name, primitive),
        };
        let mut subject = match resolved {
            Err(error)
                if mode != DEFAULT_MODE && matches!(error.downcast_ref(), Some(Error::NoAdapter { .. })) =>
            {
                continue;
            }
            other => other?,
        };
        if subject.is_in_use(primitive, &subject.recipe) {
            subject.build(session, &FLAVOURS)?;
            subjects.push(subject);
        }
    }
    Ok(subjects)
}
