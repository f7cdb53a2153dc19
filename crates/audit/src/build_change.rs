//! Code that newly runs at build time. It is found by reading, before anything is compiled.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use dissent_engine::finding_file::FindingFile;
use dissent_engine::finding_file::{Reproduction, Stored};
use dissent_engine::session::Session;
use dissent_oracles::{Identity, Kind};
use dissent_results::Event;
use dissent_results::{Finding, Report, Review, ReviewKind};
use dissent_subjects::{Package, Recipe, files_of};

use super::Auditor;
use super::changes::{Changes, Pair, is_same_release, release};

/// As Git does, a file is taken for binary if a zero byte comes this early in it.
const SNIFFED_BYTES: u64 = 8000;

impl Auditor<'_> {
    /// `suspects` are the changed crates that someone else wrote.
    pub(super) fn check_builds(
        &self,
        changes: &Changes,
        suspects: &[Pair],
        report: &mut Report,
    ) -> Result<()> {
        for &pair in suspects {
            let (before, now) = changes.packages(pair);
            if let Some(finding) = finding(Some(before), now, None) {
                self.record(finding, Some(before), now, report)?;
            }
            if !(is_same_release(before, now) && now.is_downloaded()) {
                report.review.extend(for_review(before, now));
            }
        }
        for &at in &changes.added {
            let added = &changes.new.packages[at];
            // The nearest changed crate above it is the one that gained it.
            let closures = suspects
                .iter()
                .map(|&(_, now)| (now, changes.new.closure(now)))
                .filter(|(_, closure)| closure.contains(&at));
            let gainer =
                closures.min_by_key(|(_, closure)| closure.len()).map(|(now, _)| &changes.new.packages[now]);
            if let Some(finding) = gainer.and_then(|gainer| finding(None, added, Some(gainer))) {
                self.record(finding, None, added, report)?;
            }
            let remark = build_code(added).map(|(_, what)| format!(" (it {what})")).unwrap_or_default();
            let detail = format!("{}{remark}", release(added));
            report.review.extend((!added.is_member).then(|| Review {
                package: added.name.clone(),
                what: ReviewKind::Added,
                detail,
            }));
        }
        let removed =
            changes.removed.iter().map(|&at| &changes.old.packages[at]).filter(|package| !package.is_member);
        report.review.extend(removed.map(|package| Review {
            package: package.name.clone(),
            what: ReviewKind::Removed,
            detail: release(package),
        }));
        Ok(())
    }

    fn record(
        &self,
        finding: Finding,
        before: Option<&Package>,
        now: &Package,
        report: &mut Report,
    ) -> Result<()> {
        // Each primitive's graph shows it again.
        if !report.findings.iter().any(|other| other.id == finding.id && other.subject == finding.subject) {
            self.session.reporter.event(Event::Urgent(&finding));
        }
        let stored = |package: &Package| {
            Stored::of_recipe(
                &package.name,
                &package.version,
                Recipe { origin: package.origin(), ..Recipe::default() },
            )
        };
        self.output.record(
            self.session,
            finding,
            Reproduction { subject: stored(now), baseline: before.map(stored) },
            report,
        )
    }
}

/// The finding, if `now` runs code at build time that `before` didn't.
pub fn finding(before: Option<&Package>, now: &Package, gained_by: Option<&Package>) -> Option<Finding> {
    let (class, what) = build_code(&Package {
        build_script: now
            .build_script
            .clone()
            .filter(|_| before.is_none_or(|before| before.build_script.is_none())),
        is_proc_macro: now.is_proc_macro && before.is_none_or(|before| !before.is_proc_macro),
        ..now.clone()
    })?;
    let label = |package: &Package| format!("{}@{}", package.name, package.version);
    let id = Identity {
        kind: Kind::BuildChange.name(),
        library: &now.name,
        class: &now.name,
        ..Identity::default()
    }
    .id();
    let script = now
        .build_script
        .as_ref()
        .map(|script| script.strip_prefix(&now.folder).unwrap_or(script).display().to_string());
    Some(Finding {
        summary: match (before, gained_by) {
            (Some(_), _) => format!("now {what}"),
            (None, Some(gainer)) => format!("is a new dependency of {}, and {what}", label(gainer)),
            (None, None) => what.to_owned(),
        },
        explanation: format!(
            "Such code runs on every machine that compiles the crate, with that user's rights. Read {} before you build it.",
            script.map_or_else(|| "its source".to_owned(), |script| format!("its {script}"))
        ),
        versions: before.into_iter().chain([now]).map(label).collect(),
        audited: Some(now.name.clone()),
        ..Finding::bare(id, Kind::BuildChange, &label(now), class)
    })
}

fn build_code(package: &Package) -> Option<(&'static str, &'static str)> {
    match (&package.build_script, package.is_proc_macro) {
        (_, true) => Some(("new-procedural-macro", "is a procedural macro")),
        (Some(_), _) => Some(("new-build-script", "has a build script")),
        _ => None,
    }
}

/// What a person should read, though it fails nothing.
fn for_review(before: &Package, now: &Package) -> Vec<Review> {
    let review = |what, file: &Path| {
        let detail = file.strip_prefix(&now.folder).unwrap_or(file).display().to_string();
        Review { package: now.name.clone(), what, detail }
    };
    let mut reviews = Vec::new();
    if let (Some(old), Some(new)) = (&before.build_script, &now.build_script)
        && !is_same_file(old, new)
    {
        reviews.push(review(ReviewKind::ChangedBuildScript, new));
    }
    let is_new = |file: &Path| {
        !file.strip_prefix(&now.folder).is_ok_and(|name| is_same_file(&before.folder.join(name), file))
    };
    let binaries = files_of(&now.folder).filter(|file| is_binary(file) && is_new(file));
    reviews.extend(binaries.map(|file| review(ReviewKind::NewBinaryFile, &file)));
    reviews
}

/// Whether two folders hold the same source.
pub fn is_same_source(a: &Path, b: &Path) -> bool {
    let has_twin =
        |file: std::path::PathBuf| file.strip_prefix(a).is_ok_and(|name| is_same_file(&file, &b.join(name)));
    files_of(a).count() == files_of(b).count() && files_of(a).all(has_twin)
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    let size = |file: &Path| file.metadata().ok().filter(fs::Metadata::is_file).map(|about| about.len());
    size(a).is_some() && size(a) == size(b) && fs::read(a).ok() == fs::read(b).ok()
}

fn is_binary(file: &Path) -> bool {
    let mut start = Vec::new();
    File::open(file).and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut start)).is_ok()
        && start.contains(&0)
}

/// Whether a stored build change shows on this release.
pub fn retry(session: &Session, file: &FindingFile, recipe: &Recipe) -> Result<Option<Finding>> {
    let inspect = |recipe: &Recipe| session.workshop.inspect(&file.reproduction.subject.library, recipe);
    let baseline = file.reproduction.baseline.as_ref().map(|stored| stored.recipe(session)).transpose()?;
    let before = baseline.as_ref().map(inspect).transpose().context("the old side")?;
    Ok(finding(before.as_ref().map(|plan| plan.package()), inspect(recipe)?.package(), None))
}
