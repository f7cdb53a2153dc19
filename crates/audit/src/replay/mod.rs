//! `dissent replay`: whether a stored finding still shows.

mod adapter_test;
mod brief;
mod crash_input;
mod emit_advisory;
mod emit_test;
mod entry;
mod program_test;
mod sides;

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use dissent_engine::finding_file::{FindingFile, Stored};
use dissent_engine::output::Output;
use dissent_engine::retrial::Retrial;
use dissent_engine::session::Session;
use dissent_engine::subject::{Subject, guests};
use dissent_engine::timing::measure::measured;
use dissent_results::{Finding, Note, Report, Step, Unit, View};
use dissent_subjects::{Origin, Recipe, SubjectName};

pub use self::crash_input::run as crash_input;
pub use self::sides::Side;
use crate::{powers, relocate};

pub struct Options<'a> {
    /// A file or an id.
    pub finding: &'a Path,
    pub out: &'a Path,
    /// To try in place of the finding's own.
    pub subjects: &'a [SubjectName],
    /// Where to write a test. `Some(None)` is the output folder.
    pub emit_test: Option<Option<&'a Path>>,
    /// The same for an advisory.
    pub emit_advisory: Option<Option<&'a Path>>,
    /// The side whose answer those are to call right.
    pub expected: Option<Side>,
}

pub fn run(session: &Session, options: &Options, report: &mut Report) -> Result<()> {
    report.view = View::Full;
    let path = Output::locate(options.out, options.finding)?;
    let mut file = FindingFile::read(&path)?;
    let names: Vec<Option<&SubjectName>> = match options.subjects {
        [] => vec![None],
        named => named.iter().map(Some).collect(),
    };
    names.iter().for_each(|&name| report.ledger.plan(&unit_of(&file, name)));
    relocate::sources(session, &mut file, report)?;
    if let Some(target) = options.emit_test {
        let output = Output::open(options.out, report)?;
        report.product = Some(emit_test::write(session, &file, options.expected, target, &output)?);
    }
    if let Some(target) = options.emit_advisory {
        let output = Output::open(options.out, report)?;
        report.product = Some(emit_advisory::write(session, &file, options.expected, target, &output)?);
    }

    let started = Instant::now();
    let retrial = Retrial::new(session, &file)?;
    for name in names {
        let (label, shown) = if file.finding.kind.is_of_source() {
            let recipe = match name {
                Some(name) => recipe_of(session, name),
                None => file.reproduction.subject.recipe(session)?,
            };
            let label = format!("{}@{}", file.reproduction.subject.library, recipe.origin);
            (label, powers::retry(session, &file, &recipe)?)
        } else {
            let subject = candidate(session, &file, name)?;
            match (subject.label.clone(), measured(retrial.on(subject))?) {
                (label, Ok(shown)) => (label, shown),
                (_, Err(why)) => {
                    report.ledger.fail(&unit_of(&file, name), why.fault());
                    continue;
                }
            }
        };
        report.comparisons += 1;
        report.ledger.ran(&unit_of(&file, name), 1);
        match shown {
            Some(finding) => {
                report.findings.push(Finding { fails: true, file: Some(path.clone()), ..finding })
            }
            None => report.note(Note::DoesNotShow { id: file.finding.id.clone(), subject: label }),
        }
    }
    report.seconds = started.elapsed().as_secs_f64();
    Ok(())
}

fn unit_of(file: &FindingFile, name: Option<&SubjectName>) -> Unit {
    Unit { subject: name.map(ToString::to_string), ..Unit::new(Step::Replay).part(&file.finding.id) }
}

/// The finding's own subject, or the one named in its place.
fn candidate(session: &Session, file: &FindingFile, name: Option<&SubjectName>) -> Result<Subject> {
    let (stored, primitive) = (&file.reproduction.subject, &file.finding.primitive);
    let Some(name) = name else { return stored.resolve(session, primitive) };
    let host = named(session, stored, name, primitive)?;
    match stored.recipe.processor {
        Some(processor) => guests::build(session, &[&host], primitive, processor).remove(0),
        None => Ok(host),
    }
}

fn named(session: &Session, stored: &Stored, name: &SubjectName, primitive: &str) -> Result<Subject> {
    // The user's adapter came in the file, and needn't be configured here.
    if name.library == stored.library && stored.adapter.is_some() && name.origin != Origin::Pinned {
        let library = stored.library(session, primitive)?;
        return Subject::resolve(session, &library, name, primitive, recipe_of(session, name))
            .with_context(|| name.to_string());
    }
    Subject::named(session, name, primitive)
}

fn recipe_of(session: &Session, name: &SubjectName) -> Recipe {
    Recipe {
        origin: name.origin.clone(),
        features: name.features.clone(),
        source_settings: session.mirrors.clone(),
        ..Recipe::default()
    }
}
