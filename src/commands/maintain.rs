//! `dissent maintain`: chores for a checkout of dissent itself.

use std::path::Path;

use anyhow::{Result, ensure};
use dissent_engine::campaign::Lineup;
use dissent_engine::catalogue::ADVISORIES;
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::{self, Subject, is_environmental, modes_for, name_of};
use dissent_oracles::Panel;
use dissent_results::{Report, plural};
use dissent_subjects::process::interrupted;
use dissent_subjects::{DEFAULT_MODE, Flavour, Library, Origin, SubjectName, write_atomically};

use super::reproduce::release_of;
use crate::cli::{Maintain, Trust};

pub fn run(task: &Maintain, report: &mut Report) -> Result<()> {
    let session = Trust::default().open(report)?;
    match task {
        Maintain::Matrix { libraries } => matrix(&session, libraries, report),
        Maintain::Pin { checkout } => pin(&session, checkout, report),
    }
}

fn matrix(session: &Session, named: &[String], report: &mut Report) -> Result<()> {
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
        let checked = in_parallel(&versions, |&version| check(session, library, version));
        ensure!(!interrupted(), dissent_subjects::Error::Interrupted);
        let mut passed = 0;
        for (version, checked) in versions.iter().zip(checked) {
            match checked {
                Ok(()) => passed += 1,
                Err(error) if is_environmental(&error) => return Err(error),
                Err(error) => report.gap(format!("{}@{version}", library.name), format!("{error:#}")),
            }
        }
        report.page.line(
            0,
            format!(
                "{} ({}): {passed} of {} give the standard's examples",
                library.name,
                library.family,
                plural(versions.len(), "release")
            ),
        );
    }
    Ok(())
}

fn check(session: &Session, library: &Library, version: &semver::Version) -> Result<()> {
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

fn pin(session: &Session, checkout: &Path, report: &mut Report) -> Result<()> {
    ensure!(
        checkout.join("crates/subjects/adapters").is_dir(),
        "{} is not a checkout of dissent",
        checkout.display()
    );
    let mut write = |file: String, resolve: &dyn Fn() -> Result<Subject>| {
        if !checkout.join(&file).exists() {
            write_atomically(&checkout.join(&file), resolve()?.plan.lockfile.as_bytes())?;
            report.page.line(0, format!("Wrote {file}"));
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
        for release in [&advisory.affected_release, &advisory.fixed_release] {
            write(format!("findings/{}", advisory.lockfile_name(release)), &|| {
                release_of(session, advisory, release)
            })?;
        }
    }
    for file in dissent_subjects::renew_derived_files(checkout)? {
        report.page.line(0, format!("Wrote {file}"));
    }
    Ok(())
}
