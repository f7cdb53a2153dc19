//! A release that can't be built under confinement, where its predecessor could. Without this finding, a
//! release could opt out of its audit by failing to build in it.

use anyhow::Result;
use dissent_engine::finding_file::{FindingFile, Reproduction, Stored};
use dissent_engine::session::Session;
use dissent_engine::subject::Subject;
use dissent_oracles::{Identity, Kind};
use dissent_results::{Deed, Finding, Report, Source};
use dissent_subjects::{BuildFault, Error, Flavour, Recipe};

use crate::context::Context;
use crate::plan::Job;
use crate::sides::Sides;

pub const CLASS: &str = "fails-under-confinement";

/// `error` is the new side's, and the old side has been built. Returns whether that is a finding.
pub fn record(
    context: Context,
    job: &Job,
    sides: &Sides,
    error: &anyhow::Error,
    sources: Vec<Source>,
    report: &mut Report,
) -> Result<bool> {
    let (Some(old), new) = (sides.old_side(), sides.new_side()) else { return Ok(false) };
    let Some(finding) = finding(error, &job.primitive) else { return Ok(false) };
    let name = finding.audited.as_deref().unwrap_or_default();
    let before = old.plan.packages().filter(|package| package.name == name);
    let versions = before
        .map(|package| format!("{name}@{}", package.version))
        .chain([finding.subject.clone()])
        .collect();
    let reproduction =
        Reproduction { subject: Stored::of(new, Some(name)), baseline: Some(Stored::of(old, Some(name))) };
    context.output.record(context.session, Finding { versions, sources, ..finding }, reproduction, report)?;
    Ok(true)
}

/// Whether the stored finding's subject, built by this recipe, still fails so.
pub fn retry(session: &Session, file: &FindingFile, recipe: &Recipe) -> Result<Option<Finding>> {
    let (stored, primitive) = (&file.reproduction.subject, &file.finding.primitive);
    let library = stored.library(session, primitive)?;
    let mut subject = Subject::resolve(session, &library, &stored.name(), primitive, recipe.clone())?;
    match subject.build(session, &[Flavour::Plain]) {
        Ok(()) => Ok(None),
        Err(error) => finding(&error, primitive).map(Some).ok_or(error),
    }
}

/// A plain compiler error is no finding: it would fail anywhere, and only leaves the audit incomplete.
fn finding(error: &anyhow::Error, primitive: &str) -> Option<Finding> {
    let Some(Error::Build { fault, is_confined: true, blocked, .. }) = error.downcast_ref() else {
        return None;
    };
    let culprit = match &**fault {
        BuildFault::BuildScript(culprit) | BuildFault::ProcMacro(culprit) => culprit,
        BuildFault::Crate(culprit) if blocked.is_some() => culprit,
        _ => return None,
    };
    let kind = Kind::BuildChange;
    let id = Identity { kind: kind.name(), library: &culprit.name, class: CLASS, ..Identity::default() }.id();
    Some(Finding {
        deed: Some(Deed::FailsToBuildConfined),
        is_change: true,
        primitive: primitive.to_owned(),
        blocked: blocked.clone(),
        audited: Some(culprit.name.clone()),
        ..Finding::bare(id, kind, &format!("{}@{}", culprit.name, culprit.version), CLASS)
    })
}
