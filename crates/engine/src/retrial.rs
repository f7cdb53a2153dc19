//! Sees whether a stored finding shows on a subject, which may not be the one that it was made on.

use anyhow::{Context, Result, ensure};
use dissent_oracles::{Caller, Case, Kind, Lead, Primitive};
use dissent_results::{Call, Disposition, Finding, Needs};
use dissent_subjects::Flavour;

use crate::campaign::{Lineup, effects, race, stall, state};
use crate::finding_file::FindingFile;
use crate::session::Session;
use crate::subject::{self, Subject};
use crate::vectors;
use crate::worker::BlockedCall;

/// Calls are repeated for at most this long.
const REPEATING_MS: u64 = 20_000;

pub struct Retrial<'a> {
    session: &'a Session,
    file: &'a FindingFile,
    baseline: Option<Subject>,
}

impl<'a> Retrial<'a> {
    pub fn new(session: &'a Session, file: &'a FindingFile) -> Result<Self> {
        let mut retrial = Retrial { session, file, baseline: None };
        if let Some(stored) =
            file.reproduction.baseline.as_ref().filter(|_| !file.finding.kind.is_of_source())
        {
            let build = |mut subject: Subject| subject.build(session, &retrial.flavours()).map(|()| subject);
            retrial.baseline = Some(
                stored.resolve(session, &file.finding.primitive).and_then(build).context("the old side")?,
            );
        }
        Ok(retrial)
    }

    pub fn on(&self, subject: Subject) -> Result<Option<Finding>> {
        let is_same_library = subject.library.name == self.file.reproduction.subject.library;
        let mut shown = self.show_on(subject)?;
        if let Some(shown) = shown.as_mut().filter(|_| is_same_library) {
            keep_cause(&self.file.finding, shown);
        }
        Ok(shown)
    }

    fn show_on(&self, mut subject: Subject) -> Result<Option<Finding>> {
        let finding = &self.file.finding;
        let primitive = subject::primitive(&finding.primitive)?;
        subject.build(self.session, &self.flavours())?;
        let profile = finding.specification.as_ref().and_then(|model| primitive.spec().rule(&model.profile));
        let lineup = Lineup::of_audit(
            self.session,
            primitive,
            profile,
            vec![(self.baseline.clone(), subject)],
            finding.audited.clone(),
        );
        let (at, mut witnesses) = (lineup.subjects.len() - 1, lineup.probes(Flavour::Plain));
        let case =
            (!finding.call.operation.is_empty()).then(|| read(primitive, &finding.call)).transpose()?;
        if let Some(case) = &case {
            let is_offered = witnesses.offers(at, case.operation(), case.route());
            witnesses.check()?;
            let Call { operation, route, .. } = &finding.call;
            ensure!(
                is_offered,
                "{} doesn't offer {operation} by the route `{route}`; name a subject that does",
                lineup.subjects[at].label
            );
        }
        if matches!(finding.kind, Kind::Leak | Kind::Cost) {
            return crate::timing::retry(&lineup, finding);
        }
        let all = |calls: &[Call]| calls.iter().map(|call| read(primitive, call)).collect::<Result<Vec<_>>>();
        if finding.kind == Kind::SideEffect {
            ensure!(
                self.session.confines_workers(),
                "a side effect is seen only in a confined subject; replay it without --no-sandbox, on Linux"
            );
            let rounds =
                if let Some(Needs::EarlierCalls { rounds, .. }) = finding.needs { rounds } else { 1 };
            let seen = effects::provoke(&lineup, at, case.as_ref(), rounds, effects::LINGER)?;
            let blocked = seen.into_iter().find(|blocked| blocked.effect.kind.name() == finding.class);
            let blocked = blocked.map(|blocked| BlockedCall { case, ..blocked });
            return blocked
                .map(|blocked| effects::describe(&lineup, &blocked, rounds, &mut witnesses))
                .transpose();
        }
        let case = case.context("the finding has no input; rerun the command that wrote it")?;
        if let Some(expected) = finding.expected.as_ref().filter(|_| finding.class == vectors::CLASS) {
            let observed = witnesses.call(at, &case, case.route());
            witnesses.check()?;
            let differs = observed.status != expected.status;
            return Ok(differs
                .then(|| vectors::contradiction(&lineup, at, &case, &expected.status.into(), observed)));
        }
        match &finding.needs {
            Some(Needs::Threads { calls }) => {
                let mut answered = |case: Case| (case.clone(), witnesses.call(at, &case, case.route()));
                let calls: Vec<_> = [case].into_iter().chain(all(calls)?).map(&mut answered).collect();
                race::provoke(&lineup, at, &calls, race::CONFIRMING_MS, &mut witnesses)
            }
            Some(Needs::EarlierCalls { rounds, calls }) => {
                let recurrence =
                    state::recur(&lineup, at, &all(calls)?, &case, rounds.saturating_mul(2), REPEATING_MS)?;
                recurrence
                    .map(|recurrence| state::describe(&lineup, at, &case, &recurrence, &mut witnesses))
                    .transpose()
            }
            None if finding.kind == Kind::Hang => {
                let seen = stall::examine(&lineup, at, &case, &mut witnesses)?
                    .filter(|seen| seen.kind == Kind::Hang);
                Ok(seen.map(|seen| lineup.describe(&case, &seen, &mut witnesses)))
            }
            Some(Needs::OverflowChecks) | None => {
                let status = finding.observed.as_ref().map(|observed| observed.status);
                let is_it = |seen: &Lead| {
                    (seen.kind, seen.route, Some(seen.observed.status))
                        == (finding.kind, case.route(), status)
                };
                let mut probes = lineup.probes(self.flavours()[0]);
                let seen = lineup.observe(&mut probes, at, &case, is_it);
                probes.check()?;
                Ok(seen.map(|seen| Finding {
                    needs: finding.needs.clone(),
                    ..lineup.describe(&case, &seen, &mut witnesses)
                }))
            }
        }
    }

    /// The first is the one that shows it.
    fn flavours(&self) -> Vec<Flavour> {
        let needs_checks = matches!(self.file.finding.needs, Some(Needs::OverflowChecks));
        needs_checks.then_some(Flavour::Guided).into_iter().chain([Flavour::Plain]).collect()
    }
}

/// Only an audit traces a cause, so what it found is carried over. Its lines are those of one source.
fn keep_cause(stored: &Finding, shown: &mut Finding) {
    if shown.status == Disposition::Shared && stored.status != Disposition::Shared {
        return;
    }
    if subject::primitive(&stored.primitive).is_ok_and(|primitive| !primitive.spec().has_model()) {
        shown.id.clone_from(&stored.id);
        shown.class.clone_from(&stored.class);
    }
    shown.change.clone_from(&stored.change);
    if shown.subject == stored.subject {
        shown.lines.clone_from(&stored.lines);
        shown.suspects.clone_from(&stored.suspects);
    }
}

fn read(primitive: &dyn Primitive, call: &Call) -> Result<Case> {
    call.case(primitive.spec()).context("the finding's input is damaged")
}
