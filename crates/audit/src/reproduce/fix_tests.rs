//! Runs the tests that a fix brought on the affected release. They know inputs that no search would come to.

use anyhow::{Context, Result};
use dissent_engine::session::Session;
use dissent_engine::subject::{Subject, ends_audit, name_of};
use dissent_oracles::{Caller, Kind, Outcome, PLAIN, Status, calls};
use dissent_results::{Answer, Deed, Event, Finding};
use dissent_source::words_of;
use dissent_subjects::{DEFAULT_MODE, Flavour, Library, Origin, Recipe};
use semver::Version;

use super::graft::{self, ENTRY, Test};
use crate::generated::published_lockfile;
use crate::snippets;

/// Each takes a build of both releases.
const MOST_TESTS: usize = 3;
/// Each side must do the same so many times.
const REPEATS: usize = 2;

/// The first test that names one of the advisory's `functions`, passes on the fixed release, and fails on the
/// affected one.
pub fn run(
    session: &Session,
    package: &str,
    releases: [&Version; 2],
    functions: &[String],
) -> Result<Option<Finding>> {
    let [affected, fixed] = releases.map(|it| {
        subject(session, package, Recipe { origin: Origin::Release(it.clone()), ..Recipe::default() })
    });
    let (affected, fixed) = (affected?, fixed?);
    let folders = [&affected, &fixed].map(|it| it.plan.package().folder.as_path());
    let names: Vec<&str> = functions.iter().filter_map(|path| path.rsplit("::").next()).collect();
    let mut tests = graft::new_tests(folders[0], folders[1]);
    tests.retain(|test| words_of(&test.source).any(|word| names.contains(&word)));
    for test in &mut tests {
        // A module that takes a feature most often has its name.
        let modules = test.file.with_extension("");
        let offered = fixed.plan.package().offered_features.iter();
        test.features
            .extend(offered.filter(|it| modules.iter().any(|module| module == it.as_str())).cloned());
    }
    for test in tests.iter().take(MOST_TESTS) {
        session.reporter.event(Event::RunningTest { name: &test.name });
        match try_test(session, [&affected, &fixed], test) {
            Ok(Some(outcomes)) => return Ok(Some(describe(session, test, &fixed, outcomes))),
            Ok(None) => {}
            Err(error) if ends_audit(&error) => return Err(error),
            // It may well use something that only the fixed release has.
            Err(error) => tracing::debug!(test.name, "it can't be run: {error:#}"),
        }
    }
    Ok(None)
}

/// What it comes to on each side, if it tells them apart.
fn try_test(session: &Session, releases: [&Subject; 2], test: &Test) -> Result<Option<[Outcome; 2]>> {
    let (package, folders) =
        (&releases[0].library.package, releases.map(|it| it.plan.package().folder.as_path()));
    let lockfile = published_lockfile(releases[1].plan.package());
    let (scratch, crate_name) = (session.workshop.cache.scratch()?, package.replace('-', "_"));
    let mut sides = Vec::new();
    for (folder, side) in folders.into_iter().zip(["old", "new"]) {
        let copy = scratch.path().join(side);
        test.graft(folder, folders[1], &copy, &crate_name)?;
        let recipe = Recipe {
            origin: Origin::Path(copy),
            features: test.features.clone(),
            lockfile: lockfile.clone(),
            ..Recipe::default()
        };
        sides.push(subject(session, package, recipe)?);
    }
    let lineup = snippets::build(session, &sides, &[format!("{crate_name}::{ENTRY}::run()")], false)?;
    let case = snippets::case(&lineup, 0).context("the test wasn't built")?;
    let passes = |it: &Outcome| it.status == if test.should_panic { Status::Panic } else { Status::Ok };
    // As `cargo test` would, it also runs the test with overflow checks.
    'flavours: for flavour in [Flavour::Plain, Flavour::Guided] {
        let mut last = None;
        for _ in 0..REPEATS {
            let mut probes = lineup.probes(flavour);
            let outcomes = [0, 1].map(|side| probes.call(side, &case, PLAIN));
            probes.check()?;
            if passes(&outcomes[0]) || !passes(&outcomes[1]) {
                continue 'flavours;
            }
            last = Some(outcomes);
        }
        return Ok(last);
    }
    Ok(None)
}

fn subject(session: &Session, package: &str, recipe: Recipe) -> Result<Subject> {
    let library = Library::generated(package);
    let watched = Some(vec![package.to_owned()]);
    let recipe = Recipe { watched, source_settings: session.mirrors.clone(), ..recipe };
    Subject::resolve(session, &library, &name_of(&library, DEFAULT_MODE), calls::NAME, recipe)
}

fn describe(session: &Session, test: &Test, fixed: &Subject, [old, new]: [Outcome; 2]) -> Finding {
    let (package, class) = (fixed.plan.package(), format!("{} in {}", test.name, test.file.display()));
    let answer = |it: &Outcome| Answer { hex: None, ..it.into() };
    let id = format!("{:012x}", xxhash_rust::xxh3::xxh3_64(class.as_bytes()) >> 16);
    let mut finding = Finding {
        audited: Some(package.name.clone()),
        calls: Some(test.source.clone()),
        function: Some(class.clone()),
        outcomes: [("old".to_owned(), answer(&old)), ("new".to_owned(), answer(&new))].into(),
        deed: Some(Deed::PassesItsOwnTest),
        ..Finding::bare(id, Kind::Divergence, &format!("{}@{}", package.name, package.version), &class)
    };
    session.reporter.word(&mut finding);
    finding
}
