//! Tells changes of answer apart where no model gives them a class.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::{Case, Identity, Kind, Lead, Novelty, Status};
use dissent_results::Finding;
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;
use tracing::debug;

use super::confirm::{Confirmed, is_reported};
use super::lineup::Lineup;
use super::noise::{self, Controls, Panel};
use super::runner::Runner;
use crate::worker::protocol::ReportedLead;

/// Workers pass on only leads that run something new, so a large diff gives a few hundred.
const MOST_LEADS: usize = 1024;
const MINIMISING_TIME: Duration = Duration::from_secs(8);

/// How triage asks what lies behind a lead. An audit knows the diff, which the engine doesn't.
pub trait Causes {
    /// Cuts `case` down to an example of each change that it is seen to run. `still_differs` holds
    /// for it, and for each example.
    fn separate(
        &self,
        subject: usize,
        case: &Case,
        still_differs: &mut dyn FnMut(&Case) -> bool,
    ) -> Vec<Case>;

    /// Names the changed functions that an example runs. `None` if it runs none, or can't be traced.
    fn class(&self, subject: usize, example: &Case, is_hang: bool) -> Option<String>;

    /// Whether every changed line that is compiled has run. `profile` gives a subject's line coverage.
    fn has_run_all(&self, profile: &dyn Fn(usize) -> Result<Option<Vec<u8>>>) -> bool;
}

/// Turns each lead into an example of each of its causes, and passes on those that are news.
pub struct Separation<'a> {
    lineup: &'a Lineup<'a>,
    causes: &'a dyn Causes,
    leads: usize,
    panel: Panel<'a>,
    /// The size of the smallest example so far.
    smallest: HashMap<Sort, usize>,
    pub examples: Vec<Example>,
}

/// A lead as it was cut down, whether or not it became a finding's own example.
pub struct Example {
    pub class: Option<String>,
    pub case: Case,
}

pub enum Split {
    /// Empty if each cause has as small an example already.
    Confirmed(Vec<Confirmed>),
    /// The minimiser came to this case, on which the old side varies.
    Noise(Case),
    /// It is no change of answer that a fresh process shows, so it is followed as any other lead.
    Declined,
}

/// What the findings of one id have in common.
#[derive(PartialEq, Eq, Hash)]
struct Sort {
    subject: usize,
    operation: u16,
    class: Option<String>,
    statuses: [Option<Status>; 2],
}

impl<'a> Separation<'a> {
    /// `None` if the primitive has a model, whose classes tell its findings apart.
    pub fn new(lineup: &'a Lineup<'a>, causes: &'a dyn Causes) -> Option<Self> {
        let separation = Separation {
            lineup,
            causes,
            leads: 0,
            panel: Panel::new(lineup),
            smallest: HashMap::new(),
            examples: Vec::new(),
        };
        (!lineup.spec().has_model()).then_some(separation)
    }

    /// `controls` keep the minimiser away from inputs on which the old side varies.
    pub fn split(&mut self, lead: &ReportedLead, controls: Option<&mut Controls>) -> Result<Split> {
        // A stall takes seconds to see, so it is minimised once, and only named.
        let is_answer = matches!(lead.kind, Kind::Divergence | Kind::Crash);
        if !lead.is_new || !is_answer || self.leads == MOST_LEADS || interrupted() {
            return Ok(Split::Declined);
        }
        self.leads += 1;
        let (lineup, subject) = (self.lineup, Runner::answerable_for(self.lineup, lead.subject));
        for flavour in [Flavour::Plain, Flavour::Guided] {
            if lineup.subjects[subject].has(flavour) {
                let mut probes = lineup.probes(flavour);
                let is_it = |shown: &Lead| is_reported(lead, shown) && self.is_change(shown);
                let seen = probes.observe(&lineup.judge, subject, &lead.case, is_it);
                probes.check()?;
                if let Some(seen) = seen {
                    let case = lead.case.clone().via(seen.route);
                    return self.cut_down(Confirmed { case, lead: seen, flavour }, controls);
                }
            }
        }
        Ok(Split::Declined)
    }

    /// Gives a change's finding the class that names its cause, and so another id.
    pub fn name(&self, finding: &mut Finding, Confirmed { case, lead, .. }: &Confirmed) {
        if !self.is_change(lead) {
            return;
        }
        let is_hang = statuses(lead).contains(&Some(Status::Hang));
        let Some(class) = self.causes.class(lead.subject, case, is_hang) else { return };
        let (spec, library) =
            (self.lineup.spec(), self.lineup.subjects[lead.subject].name.library_and_mode());
        finding.id =
            Identity { class: &class, ..lead.identity(&spec.name, spec.operation_of(case), &library) }.id();
        finding.class = class;
    }

    fn is_change(&self, shown: &Lead) -> bool {
        shown.novelty == Novelty::New
            && shown.kind != Kind::Violation
            && self.lineup.baseline(shown.subject).is_some()
    }

    fn cut_down(&mut self, whole: Confirmed, mut controls: Option<&mut Controls>) -> Result<Split> {
        let Confirmed { case, lead: seen, flavour } = whole;
        let (lineup, subject) = (self.lineup, seen.subject);
        let old = lineup.baseline(subject).expect("a change has an old side");
        let is_alike = |shown: &Lead| shown.resembles(&seen) && statuses(shown) == statuses(&seen);
        let (mut probes, deadline) = (lineup.probes(flavour), Instant::now() + MINIMISING_TIME);
        let whole = &case;
        let mut still_differs = |case: &Case| {
            Instant::now() < deadline
                && !interrupted()
                && probes.observe(&lineup.judge, subject, case, is_alike).is_some()
                && (case == whole || !probes.shows_lead_earlier(&lineup.judge, subject, case))
                && !controls.as_mut().is_some_and(|controls| controls.vary(old, case, seen.observed.status))
        };
        if !still_differs(&case) {
            return Ok(Split::Declined);
        }
        let examples = self.causes.separate(subject, &case, &mut still_differs);
        probes.check()?;

        let (mut confirmed, mut sorts) = (Vec::new(), Vec::new());
        for case in examples {
            let class = self.causes.class(subject, &case, false);
            let bytes = lineup.calls_of(&case).map_or(case.wire().len(), |calls| calls.len());
            debug!(subject, ?class, bytes, "cut a lead down to an example");
            let class = class.or_else(|| lineup.function_of(&case));
            self.examples.push(Example { class: class.clone(), case: case.clone() });
            let sort = Sort { subject, operation: case.operation(), class, statuses: statuses(&seen) };
            if self.smallest.get(&sort).is_some_and(|&smallest| smallest <= bytes) {
                continue;
            }
            // The minimiser's own calls may have changed the subject's state, and led it astray.
            let mut fresh = lineup.probes(flavour);
            let shown = fresh.observe(&lineup.judge, subject, &case, is_alike);
            fresh.check()?;
            let Some(lead) = shown else { return Ok(Split::Declined) };
            if !self.panel.bears_out(old, &case, &lead)? && noise::explains(lineup, &case, &lead, flavour)? {
                return Ok(Split::Noise(case));
            }
            sorts.push((sort, bytes));
            confirmed.push(Confirmed { case, lead, flavour });
        }
        self.smallest.extend(sorts);
        Ok(Split::Confirmed(confirmed))
    }
}

/// The old side's, and the new side's.
fn statuses(shown: &Lead) -> [Option<Status>; 2] {
    [shown.expected.as_ref().map(|expected| expected.status), Some(shown.observed.status)]
}
