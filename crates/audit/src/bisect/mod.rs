//! `dissent bisect`: the release of a finding's crate that changed its behaviour.

mod narrow;
mod own_host;
mod releases;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use dissent_engine::finding_file::FindingFile;
use dissent_engine::output::Output;
use dissent_engine::session::Session;
use dissent_results::{Bisection, Disposition, Fault, Product, Report, Step, Unit};
use semver::Version;

use self::narrow::{Trace, Trial};
use self::releases::Releases;
use crate::relocate;

/// `finding` is a file, or an id in `out`.
pub fn run(session: &Session, finding: &Path, out: &Path, report: &mut Report) -> Result<()> {
    let mut file = FindingFile::read(&Output::locate(out, finding)?)?;
    // What both sides do is no change between them, so it is traced as a fault of one release.
    if file.finding.status == Disposition::Shared {
        file.reproduction.baseline = None;
    }
    relocate::sources(session, &mut file, report)?;
    let stored = &file.reproduction.subject;
    ensure!(
        !session.libraries.iter().any(|library| library.is_peer() && library.name == stored.library),
        "{0} has no releases to fetch; try each that you have with `dissent replay --subject {0}@path:FILE`",
        stored.library
    );
    let package = file.finding.audited.as_deref().unwrap_or(stored.package());
    let unit = Unit::new(Step::Bisect).package(package);
    report.ledger.plan(&unit);

    let new = stored
        .version_of(package)
        .with_context(|| format!("the finding's subject has no crate {package}"))?;
    let old = file.reproduction.baseline.as_ref().and_then(|old| old.version_of(package));
    ensure!(
        old.as_ref() != Some(&new),
        "both sides are {package} {new}, so no release lies between them; use `git bisect` with `dissent replay`"
    );
    let all: Vec<Version> = session.workshop.releases(package)?.into_iter().map(|it| it.version).collect();
    let mut releases = Releases::new(session, &file, package, report)?;
    let finding = releases.attempt(&new).with_context(|| format!("{package} {new} can't be tried here"))?;
    let finding = finding.with_context(|| {
        format!("the finding doesn't show on the release {package} {new}, so it can't be traced to one")
    })?;
    // The crates above it may have changed too, and one of them may be the cause.
    if let Some(old) = old.as_ref().filter(|_| package != stored.package()) {
        ensure!(
            releases.shows(old)? != Some(true),
            "the finding also shows with {package} {old} under the new side, so its cause lies in another crate"
        );
    }

    match narrow::trace(&all, old.as_ref(), &new, &mut releases)? {
        Trace::Change { previous, first, first_shows, stepped_over } => {
            let package = package.to_owned();
            let bisection = Bisection { package, first, previous, first_shows, stepped_over, finding };
            report.product = Some(Product::Bisection(Box::new(bisection)));
            report.ledger.ran(&unit, report.comparisons);
        }
        Trace::Throughout { oldest, newest } => {
            let (oldest, newest) = (oldest.to_string(), newest.to_string());
            report.ledger.fail(&unit, Fault::ShownThroughout { oldest, newest });
        }
    }
    Ok(())
}
