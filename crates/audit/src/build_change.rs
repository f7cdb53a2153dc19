//! Code that newly runs at build time. It is found by reading, before anything is compiled.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context as _, Result};
use dissent_engine::finding_file::{FindingFile, Reproduction, Stored};
use dissent_engine::session::Session;
use dissent_engine::subject::source_of;
use dissent_oracles::{Identity, Kind};
use dissent_results::{BuildCode, Deed, Event, Finding, Report, Review, ReviewKind};
use dissent_subjects::{Package, Plan, Recipe, files_of};

use crate::build_failure;
use crate::changes::{Changes, Pair, is_same_release, release};
use crate::context::Context;

/// As Git does, a file is taken for binary if a zero byte comes this early in it.
const SNIFFED_BYTES: u64 = 8000;

/// `suspects` are the changed crates that someone else wrote.
pub(crate) fn check(
    context: Context,
    changes: &Changes,
    suspects: &[Pair],
    report: &mut Report,
) -> Result<()> {
    for &pair in suspects {
        let (before, now) = changes.packages(pair);
        if let Some(finding) = finding(Some(before), now, None) {
            record(context, finding, Some(before), now, report)?;
        }
        if !(is_same_release(before, now) && now.is_downloaded()) {
            report.review.extend(for_review(before, now));
        }
    }
    for &at in &changes.added {
        let added = &changes.new.packages[at];
        // The nearest changed crate above it is the one that gained it.
        let above = suspects.iter().filter(|pair| changes.new.closure(pair.new).contains(&at));
        let gainer = above.min_by_key(|pair| changes.new.closure(pair.new).len());
        if let Some(finding) =
            gainer.and_then(|pair| finding(None, added, Some(&changes.new.packages[pair.new])))
        {
            record(context, finding, None, added, report)?;
        }
        if !added.is_member {
            report.review.push(Review {
                build_code: gained_code(None, added),
                ..review(ReviewKind::Added, added, release(added))
            });
        }
    }
    for removed in
        changes.removed.iter().map(|&at| &changes.old.packages[at]).filter(|package| !package.is_member)
    {
        report.review.push(review(ReviewKind::Removed, removed, release(removed)));
    }
    Ok(())
}

/// How the graphs under two releases differ.
pub(crate) fn between_plans<'a>(before: &'a Plan, now: &'a Plan) -> Changes<'a> {
    let is_edited = |a: &Package, b: &Package| !is_same_source(&a.folder, &b.folder);
    Changes::between((&before.graph, &[before.own]), (&now.graph, &[now.own]), is_edited)
}

fn record(
    context: Context,
    mut finding: Finding,
    before: Option<&Package>,
    now: &Package,
    report: &mut Report,
) -> Result<()> {
    // Each primitive's graph shows it again.
    if report.findings.iter().any(|other| other.id == finding.id && other.versions == finding.versions) {
        return Ok(());
    }
    context.session.reporter.word(&mut finding);
    context.session.reporter.event(Event::Urgent(&finding));
    finding.sources =
        before.into_iter().chain([now]).map(|package| source_of(package, true)).collect::<Result<_>>()?;
    let reproduction =
        Reproduction { subject: Stored::of_package(now), baseline: before.map(Stored::of_package) };
    context.output.record(context.session, finding, reproduction, report)
}

/// The finding, if `now` runs code at build time that `before` didn't.
fn finding(before: Option<&Package>, now: &Package, gained_by: Option<&Package>) -> Option<Finding> {
    let (class, script) = match gained_code(before, now)? {
        BuildCode::ProceduralMacro => ("new-procedural-macro", None),
        BuildCode::BuildScript => {
            ("new-build-script", now.build_script.as_ref().map(|script| within(now, script)))
        }
    };
    let kind = Kind::BuildChange;
    let id = Identity { kind: kind.name(), library: &now.name, class: &now.name, ..Identity::default() }.id();
    Some(Finding {
        deed: Some(Deed::RunsAtBuildTime { gained_by: gained_by.map(label), script }),
        is_change: before.is_some(),
        versions: before.into_iter().chain([now]).map(label).collect(),
        audited: Some(now.name.clone()),
        ..Finding::bare(id, kind, &label(now), class)
    })
}

fn gained_code(before: Option<&Package>, now: &Package) -> Option<BuildCode> {
    if now.is_proc_macro && before.is_none_or(|before| !before.is_proc_macro) {
        Some(BuildCode::ProceduralMacro)
    } else if now.build_script.is_some() && before.is_none_or(|before| before.build_script.is_none()) {
        Some(BuildCode::BuildScript)
    } else {
        None
    }
}

fn label(package: &Package) -> String {
    format!("{}@{}", package.name, package.version)
}

fn within(package: &Package, file: &Path) -> String {
    file.strip_prefix(&package.folder).unwrap_or(file).display().to_string()
}

fn review(what: ReviewKind, package: &Package, detail: String) -> Review {
    Review { what, package: package.name.clone(), detail, build_code: None }
}

/// What a person should read, though it fails nothing.
fn for_review(before: &Package, now: &Package) -> Vec<Review> {
    let mut reviews = Vec::new();
    if let (Some(old), Some(new)) = (&before.build_script, &now.build_script)
        && !is_same_file(old, new)
    {
        reviews.push(review(ReviewKind::ChangedBuildScript, now, within(now, new)));
    }
    let is_new = |file: &Path| {
        !file.strip_prefix(&now.folder).is_ok_and(|name| is_same_file(&before.folder.join(name), file))
    };
    let binaries = files_of(&now.folder).filter(|file| is_binary(file) && is_new(file));
    reviews.extend(binaries.map(|file| review(ReviewKind::NewBinaryFile, now, within(now, &file))));
    reviews
}

/// Whether two folders hold the same source.
pub(crate) fn is_same_source(a: &Path, b: &Path) -> bool {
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
    if file.finding.class == build_failure::CLASS {
        return build_failure::retry(session, file, recipe);
    }
    let inspect = |recipe: &Recipe| session.workshop.inspect(&file.reproduction.subject.library, recipe);
    let baseline = file.reproduction.baseline.as_ref().map(|stored| stored.recipe(session)).transpose()?;
    let before = baseline.as_ref().map(inspect).transpose().context("the old side")?;
    Ok(finding(before.as_ref().map(|plan| plan.package()), inspect(recipe)?.package(), None))
}
