//! `dissent replay`.

use anyhow::{Context, Result, ensure};
use dissent_engine::campaign::Lineup;
use dissent_engine::files;
use dissent_engine::finding_file::FindingFile;
use dissent_engine::output::Output;
use dissent_engine::retrial::Retrial;
use dissent_engine::session::Session;
use dissent_engine::subject::{self, Choice, Peers, Subject};
use dissent_oracles::{Generator, Kind};
use dissent_results::{Finding, Report, View};
use dissent_subjects::{Flavour, Origin, Recipe, SubjectName, write_atomically};

use super::emit_test;
use crate::cli::Replay;

pub fn run(arguments: &Replay, report: &mut Report) -> Result<()> {
    report.view = View::Full;
    if let Some(primitive) = &arguments.primitive {
        return crash_file(arguments, primitive, report);
    }
    let path = Output::locate(&arguments.common.out, &arguments.finding)?;
    let file = FindingFile::read(&path)?;
    let session = arguments.common.trust.open(report)?;
    if let Some(target) = &arguments.emit_test {
        let test = emit_test::source(&session, &file)?;
        let target = match target {
            Some(target) => target.clone(),
            None => Output::open(&arguments.common.out, report)?
                .path(&format!("tests/{}.rs", emit_test::name(&file.finding))),
        };
        write_atomically(&target, test.as_bytes())?;
        report.remark(format!("Wrote a test to {}.", target.display()));
        report.detail("test", target);
    }

    let (started, retrial) = (std::time::Instant::now(), Retrial::new(&session, &file)?);
    let named: Vec<Option<&SubjectName>> = if arguments.subjects.is_empty() {
        vec![None]
    } else {
        arguments.subjects.iter().map(Some).collect()
    };
    for name in named {
        let (label, shown) = if file.finding.kind == Kind::BuildChange {
            let stored = &file.reproduction.subject;
            let recipe = name.map_or_else(
                || stored.recipe(&session),
                |name| Ok(Recipe { origin: name.origin.clone(), ..Recipe::default() }),
            )?;
            (
                format!("{}@{}", stored.library, recipe.origin),
                dissent_audit::build_change::retry(&session, &file, &recipe)?,
            )
        } else {
            let subject = candidate(&session, &file, name)?;
            (subject.label.clone(), retrial.on(subject)?)
        };
        report.comparisons += 1;
        match shown {
            Some(finding) => {
                report.findings.push(Finding { fails: true, file: Some(path.clone()), ..finding })
            }
            None => report.page.line(0, format!("{} doesn't show on {label}.", file.finding.id)),
        }
    }
    report.seconds = started.elapsed().as_secs_f64();
    Ok(())
}

/// The finding's own subject, or the one named in its place.
fn candidate(session: &Session, file: &FindingFile, name: Option<&SubjectName>) -> Result<Subject> {
    let (stored, primitive) = (&file.reproduction.subject, &file.finding.primitive);
    let Some(name) = name else { return stored.resolve(session, primitive) };
    // The user's adapter came in the file, and needn't be configured here.
    if name.library == stored.library && stored.adapter.is_some() && name.origin != Origin::Pinned {
        let recipe = Recipe {
            origin: name.origin.clone(),
            features: name.features.clone(),
            source_settings: session.mirrors.clone(),
            ..Recipe::default()
        };
        return Subject::resolve(session, &stored.library(session, primitive)?, name, primitive, recipe)
            .with_context(|| name.to_string());
    }
    Subject::named(session, name, primitive)
}

/// Explains an input that a cargo-fuzz target crashed on.
fn crash_file(arguments: &Replay, primitive: &str, report: &mut Report) -> Result<()> {
    let input = files::read(&arguments.finding, 4)?;
    let (primitive, input) = match dissent_oracles::family(primitive) {
        Some(family) => (family.members[family.route(&input).0], family.route(&input).1),
        None => (subject::primitive(primitive)?, input.as_slice()),
    };
    let generator = Generator::new(primitive, |_, _| true).context("the primitive has no operation")?;
    let case = generator.case(input);
    let session = arguments.common.trust.open(report)?;
    // The targets link every mode, and no heavy library.
    let light: Vec<_> = session.libraries.iter().filter(|library| !library.heavy).cloned().collect();
    let named = Choice { named: &arguments.subjects, all: true, peers: Peers::Named }
        .names(&light, &primitive.spec().name);
    let choice = Choice {
        named: if arguments.subjects.is_empty() { &named } else { &arguments.subjects },
        all: false,
        peers: Peers::Named,
    };
    choice.check(&session, &[&primitive.spec().name])?;
    let subjects = choice.build(&session, &primitive.spec().name, &[Flavour::Plain], report)?;
    ensure!(!subjects.is_empty(), "no subject could be built; see what `dissent try` says");
    let (lineup, output) =
        (Lineup::new(&session, primitive, None, subjects), Output::open(&arguments.common.out, report)?);
    let mut probes = lineup.probes(Flavour::Plain);
    for subject in lineup.accused() {
        for lead in lineup.judge.examine_one(&case, subject, &mut probes).leads {
            output.record(
                &session,
                lineup.describe(&case, &lead, &mut probes),
                lineup.reproduction(subject),
                report,
            )?;
        }
    }
    report.comparisons = 1;
    probes.check()
}
