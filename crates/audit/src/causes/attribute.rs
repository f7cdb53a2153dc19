//! Gives an audit's findings their `crate`, `lines` and `change`, once a job has made them.

use anyhow::Result;
use dissent_engine::campaign::{Calls, Lineup};
use dissent_engine::finding_file::{FindingFile, Stored};
use dissent_engine::primitives::family_of;
use dissent_oracles::{Case, Kind, Status};
use dissent_results::{Disposition, Finding, Needs, Remark, Report, share_acceptances};
use dissent_source::{Coverage, Diff};
use dissent_subjects::process::interrupted;
use dissent_subjects::write_atomically;

use super::blame::{self, Candidate};
use super::cause::Cause;
use super::group;
use super::kin::{self, Example};
use super::lines::Sources;
use super::single_bump::SingleBumps;
use super::trace::Trace;
use super::tracer::{Traced, Tracer};
use crate::coverage::BothSides;

/// A finding that sets a new side against its old one.
struct Accusation<'a> {
    finding: &'a mut Finding,
    subject: usize,
    cause: Option<Cause>,
}

/// The job's findings are those that have no `change` yet. Returns what their inputs run of each changed crate, which a replay
/// of the corpus misses where they panic, crash or hang.
pub fn attribute(tracer: &Tracer, report: &mut Report) -> Result<Vec<BothSides>> {
    let lineup = tracer.lineup;
    let mut coverage: Vec<BothSides> = tracer.crates.iter().map(|_| BothSides::default()).collect();
    let mut bumps = SingleBumps::new(lineup, tracer.crates);
    let mut accusations = Vec::new();
    let is_the_jobs =
        |finding: &&mut Finding| finding.change.is_none() && finding.primitive == lineup.spec().name;
    let mut findings: Vec<&mut Finding> = report.findings.iter_mut().filter(is_the_jobs).collect();
    findings.sort_by(|a, b| a.subject.cmp(&b.subject));
    for finding in findings {
        let Some(subject) = lineup.accused().find(|&at| lineup.subjects[at].label == finding.subject) else {
            continue;
        };
        let is_change = finding.status <= Disposition::Accepted && lineup.baseline(subject).is_some();
        let is_fatal = matches!(finding.kind, Kind::Crash | Kind::Hang);
        let traced = if is_change || is_fatal { trace(tracer, subject, finding) } else { None };
        if is_change {
            let mut accusation = Accusation { finding, subject, cause: None };
            accusation.lay(tracer, traced.as_ref(), &mut bumps);
            accusations.push(accusation);
        }
        if let Some(Traced { old, new, .. }) = traced {
            for ((sum, old), new) in coverage.iter_mut().zip(old).zip(new) {
                sum.merge(BothSides { old, new: new.unwrap_or_default(), ..BothSides::default() });
            }
        }
    }

    let untraced = Cause::untold(Trace::new());
    let causes: Vec<&Cause> = accusations.iter().map(|it| it.cause.as_ref().unwrap_or(&untraced)).collect();
    let changes = group::group(&causes);
    let mut sources = Sources::new(tracer.crates);
    for (at, Accusation { finding, cause, .. }) in accusations.iter_mut().enumerate() {
        let change = changes.iter().find(|change| change.members.contains(&at));
        finding.change = change.map(|change| change.id.clone());
        finding.lines =
            sources.lines(cause.as_ref().unwrap_or(&untraced), change, finding.audited.as_deref());
    }
    join_kin(&mut accusations);
    for Accusation { finding, subject, .. } in accusations {
        lineup.session.reporter.word(finding);
        amend_file(finding, |file| name_release_underneath(file, lineup, subject))?;
    }
    name_other_changes(report)?;
    Ok(coverage)
}

/// A program can reach one change by many ways, and each seed finds others. So they share an entry, and an acceptance.
fn join_kin(accusations: &mut [Accusation]) {
    accusations.sort_by_key(|it| it.finding.calls.as_ref().map(String::len));
    // For each, the first one that shows the same change. That may be itself.
    let mut firsts: Vec<usize> = Vec::new();
    for (at, own) in accusations.iter().enumerate() {
        let is_kin = |other: &Accusation| {
            let Some((plain, own)) = other.example().zip(own.example()) else { return false };
            let is_one_trigger =
                plain.cause.is_told() && own.cause.is_told() && plain.finding.change == own.finding.change;
            kin::is_same_change(&plain, &own)
                || (is_one_trigger && kin::is_same_sort(plain.finding, own.finding))
        };
        let first = accusations[..at].iter().position(is_kin).map_or(at, |other| firsts[other]);
        firsts.push(first);
    }
    for (at, &first) in firsts.iter().enumerate() {
        let plain = &accusations[first].finding;
        let change = plain
            .change
            .clone()
            .or_else(|| (first != at || firsts[at + 1..].contains(&at)).then(|| group::id_of(&plain.class)));
        let (lines, kin) = (plain.lines.clone(), format!("{} {}", plain.id, plain.subject));
        let finding = &mut accusations[at].finding;
        (finding.change, finding.lines, finding.kin) = (change, lines, Some(kin));
    }
    share_acceptances(&mut Vec::from_iter(accusations.iter_mut().map(|it| &mut *it.finding)));
}

/// Findings that no lines gather are one change where they are one class of one operation, or end in one function.
pub fn name_other_changes(report: &mut Report) -> Result<()> {
    for finding in report.findings.iter_mut().filter(|finding| finding.change.is_none()) {
        let parts = [
            finding.audited.as_deref().unwrap_or_default(),
            if finding.primitive.is_empty() { &finding.subject } else { "" },
            family_of(&finding.primitive).unwrap_or(&finding.primitive),
            &finding.call.operation,
            finding.function.as_ref().filter(|_| !finding.lines.is_empty()).unwrap_or(&finding.class),
            if finding.status <= Disposition::Accepted { "" } else { finding.status.name() },
        ];
        finding.change = Some(group::id_of(&parts.join("\n")));
        amend_file(finding, |_| {})?;
    }
    Ok(())
}

impl Accusation<'_> {
    fn example(&self) -> Option<Example<'_>> {
        Some(Example { finding: self.finding, cause: self.cause.as_ref()? })
    }

    /// Finds the cause, and the crate that it lies in.
    fn lay(&mut self, tracer: &Tracer, traced: Option<&Traced>, bumps: &mut SingleBumps) {
        let (finding, subject) = (&mut *self.finding, self.subject);
        let example = finding.call.case(tracer.lineup.spec()).ok();
        let cause =
            traced.zip(example).map(|(traced, case)| tracer.cause(subject, &case, traced.trace.clone()));

        let candidates = candidates(tracer, traced);
        let blame = blame::blame(&candidates, cause.as_ref(), |name| bumps.try_alone(subject, finding, name));
        tracing::debug!(id = finding.id, ?blame, "laid to a crate");
        if let Some(hosts) = hosts_that_differ(tracer, subject)
            && finding.status == Disposition::New
            && may_be_the_hosts(finding, cause.as_ref())
        {
            finding.fails = false;
            finding.remarks.push(hosts);
        }
        self.cause = match (&blame.package, blame.suspects.is_empty()) {
            (Some(guilty), true) => cause.map(|cause| cause.within(guilty)),
            _ => cause,
        };
        // Among so many, lines that seem to tell say little, and the crate that was called is the one to name.
        let is_crowded = blame.suspects.len() > blame::MOST_SINGLE_BUMPS
            && finding.audited.as_ref().is_some_and(|called| blame.suspects.contains(called));
        finding.audited = blame.package.filter(|_| !is_crowded).or(finding.audited.take());
        finding.suspects = blame.suspects;
    }
}

/// `None` for a finding that no input shows, and if the trace fails.
fn trace(tracer: &Tracer, subject: usize, finding: &Finding) -> Option<Traced> {
    if is_measured(finding) || interrupted() {
        return None;
    }
    let (others, rounds) = match &finding.needs {
        Some(Needs::EarlierCalls { rounds, calls }) => (calls.as_slice(), (*rounds).max(1)),
        Some(Needs::Threads { calls }) => (calls.as_slice(), 1),
        _ => (&[][..], 1),
    };
    // A property may be broken by an answer other than the finding's own.
    let related = finding.property.iter().flat_map(|property| &property.related).map(|related| &related.call);
    let calls = others.iter().chain([&finding.call]).chain(related);
    let cases: Vec<Case> =
        calls.map(|call| call.case(tracer.lineup.spec())).collect::<Result<_, _>>().ok()?;
    let is_hang = finding.outcomes.values().any(|answer| answer.status == Status::Hang);
    let traced = tracer.run(subject, Calls { cases: &cases, rounds, is_hang });
    traced.inspect_err(|error| tracing::debug!(id = finding.id, "no trace: {error:#}")).ok()
}

fn is_measured(finding: &Finding) -> bool {
    matches!(finding.kind, Kind::Leak | Kind::Cost)
}

fn candidates(tracer: &Tracer, traced: Option<&Traced>) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (at, changed) in tracer.crates.iter().enumerate().filter(|(_, changed)| !changed.is_same_code) {
        let coverage = traced.and_then(|traced| traced.new[at].as_ref());
        let may_have_run = coverage.is_none_or(|coverage: &Coverage| coverage.ran() || coverage.is_empty());
        let old_was_traced = traced.is_some_and(|traced| traced.old[at].is_some());
        let shows_all = |diff: &Diff| {
            !diff.is_same_code() && diff.unmeasured().is_empty() && (old_was_traced || !diff.has_deletions())
        };
        let is_all_seen =
            changed.old.features == changed.new.features && changed.diff.as_ref().is_ok_and(shows_all);
        // Reading one of its constants runs none of its code.
        let is_read_for_constant = tracer.lineup.interface().is_some()
            && tracer.lineup.subjects[0].library.package == changed.new.name
            && traced.is_some_and(|traced| traced.trace.is_empty());
        candidates.push(Candidate {
            name: changed.new.name.clone(),
            has_unseen_changes: (may_have_run && !is_all_seen) || is_read_for_constant,
        });
    }
    candidates
}

/// Where we chose a host for each side of a guest, and no one release would do for both.
fn hosts_that_differ(tracer: &Tracer, subject: usize) -> Option<Remark> {
    let lineup = tracer.lineup;
    let (old, new) = (&lineup.subjects[lineup.baseline(subject)?], &lineup.subjects[subject]);
    // A project's own host comes with its exact features, and a change in it is the project's to meet.
    let is_ours = !new.recipe.exact_features
        && !new.recipe.pins.is_empty()
        && tracer.crates.iter().all(|changed| changed.new.name != new.library.package);
    let (before, now) = (old.plan.package(), new.plan.package());
    (is_ours && before.version != now.version).then(|| Remark::MayBeTheHosts {
        host: now.name.clone(),
        old: before.version.to_string(),
        new: now.version.to_string(),
    })
}

fn may_be_the_hosts(finding: &Finding, cause: Option<&Cause>) -> bool {
    if !is_measured(finding) {
        return blame::may_be_the_hosts(cause);
    }
    let mut sites = finding.timing.iter().flat_map(|evidence| &evidence.sites);
    !sites.any(|site| Some(&site.package) == finding.audited.as_ref())
}

/// `bisect` starts from these releases of the crate that the finding names.
fn name_release_underneath(file: &mut FindingFile, lineup: &Lineup, subject: usize) {
    let underneath = |at: usize| Stored::of(&lineup.subjects[at], file.finding.audited.as_deref()).underneath;
    file.reproduction.subject.underneath = underneath(subject);
    if let Some((stored, old)) = file.reproduction.baseline.as_mut().zip(lineup.baseline(subject)) {
        stored.underneath = underneath(old);
    }
}

/// A finding is saved as soon as it is made, so that a run which is killed loses none.
pub fn amend_file(finding: &Finding, edit: impl FnOnce(&mut FindingFile)) -> Result<()> {
    let Some(path) = &finding.file else { return Ok(()) };
    let mut file = FindingFile::read(path)?;
    file.finding = finding.clone();
    edit(&mut file);
    Ok(write_atomically(path, &serde_json::to_vec_pretty(&file)?)?)
}
