//! `dissent maintain`: chores for a checkout of dissent itself.

use std::path::Path;

use anyhow::{Result, ensure};
use dissent_oracles::Caller;
use dissent_results::{Fault, Note, Report, Step, Unit};
use dissent_subjects::process::interrupted;
use dissent_subjects::{DEFAULT_MODE, Flavour, Library, Origin, SubjectName, write_atomically};
use semver::Version;

use crate::advisory_release;
use crate::campaign::Lineup;
use crate::catalogue::ADVISORIES;
use crate::session::{Session, in_parallel};
use crate::subject::{self, Subject, is_environmental, modes_for, name_of};

/// Builds every release that the adapters of these libraries cover, and checks it on the standard's examples.
pub fn matrix(session: &Session, named: &[String], report: &mut Report) -> Result<()> {
    for name in named {
        ensure!(
            Library::built_in().iter().any(|library| library.name == *name),
            "unknown library `{name}`; see `dissent list`"
        );
    }
    for library in
        Library::built_in().iter().filter(|library| named.is_empty() || named.contains(&library.name))
    {
        let releases = session.workshop.releases(&library.package)?;
        let is_covered = |version| library.adapters.iter().any(|adapter| adapter.versions.matches(version));
        // An older release that no adapter covers is out of scope. A later one is a hole.
        let versions: Vec<_> = releases
            .iter()
            .map(|release| &release.version)
            .skip_while(|version| !is_covered(version))
            .collect();
        if versions.is_empty() {
            report.ledger.fail(&Unit::new(Step::Build).subject(&library.name), Fault::NoComparison);
        }
        versions.iter().for_each(|version| report.ledger.plan(&unit_of(library, version)));
        let checked = in_parallel(&versions, |&version| check(session, library, version));
        ensure!(!interrupted(), dissent_subjects::Error::Interrupted);
        let passed = checked.iter().filter(|checked| checked.is_ok()).count();
        for (version, checked) in versions.iter().zip(checked) {
            match checked {
                Ok(()) => report.ledger.ran(&unit_of(library, version), 1),
                Err(error) if is_environmental(&error) => return Err(error),
                Err(error) => report.ledger.fail(&unit_of(library, version), Fault::error(error)),
            }
        }
        report.note(Note::ReleasesChecked {
            library: library.name.clone(),
            family: library.family.clone(),
            passed,
            all: versions.len(),
        });
    }
    Ok(())
}

fn unit_of(library: &Library, version: &Version) -> Unit {
    Unit::new(Step::Build).subject(format!("{}@{version}", library.name))
}

fn check(session: &Session, library: &Library, version: &Version) -> Result<()> {
    for name in library.primitives_in(&[version]) {
        let is_served = |mode: &&str| *mode == DEFAULT_MODE || library.adapter(name, mode, version).is_ok();
        for mode in modes_for(library, name).filter(is_served) {
            let mut subject = Subject::named(
                session,
                &SubjectName { origin: Origin::Release(version.clone()), ..name_of(library, mode) },
                name,
            )?;
            subject.build(session, &[Flavour::Plain])?;
            let lineup = Lineup::new(session, subject::primitive(name)?, None, vec![subject]);
            let (mut probes, mut answered) = (lineup.probes(Flavour::Plain), 0);
            for example in lineup.judge.primitive.examples() {
                let outcome = probes.call(0, &example.case, example.case.route());
                answered += usize::from(outcome.is_answer());
                ensure!(
                    !outcome.is_answer() || outcome == example.answer,
                    "the mode `{mode}` answers an example with {outcome:?}"
                );
            }
            probes.check()?;
            ensure!(answered > 0, "the mode `{mode}` answers no example");
        }
    }
    Ok(())
}

/// Writes the lockfiles and derived files that a checkout of dissent lacks.
pub fn pin(session: &Session, checkout: &Path, report: &mut Report) -> Result<()> {
    ensure!(
        checkout.join("crates/subjects/adapters").is_dir(),
        "{} is not a checkout of dissent",
        checkout.display()
    );
    let mut write = |file: String, resolve: &dyn Fn() -> Result<Subject>| {
        if !checkout.join(&file).exists() {
            write_atomically(&checkout.join(&file), resolve()?.plan.lockfile.as_bytes())?;
            report.note(Note::Wrote { file });
        }
        anyhow::Ok(())
    };
    for library in Library::built_in().iter().chain(Library::for_studies()) {
        let primitive = library.primitives_in(&Vec::from_iter(library.pinned.version()))[0];
        let name = name_of(library, DEFAULT_MODE);
        let file = format!("crates/subjects/adapters/{}", library.lockfile_name());
        write(file, &|| Subject::resolve(session, library, &name, primitive, Default::default()))?;
    }
    for advisory in ADVISORIES.iter() {
        for release in advisory.releases() {
            write(format!("findings/{}", advisory.lockfile_name(release)), &|| {
                advisory_release::resolve(session, advisory, release)
            })?;
        }
    }
    for file in dissent_subjects::renew_derived_files(checkout)? {
        report.note(Note::Wrote { file: file.to_owned() });
    }
    Ok(())
}
