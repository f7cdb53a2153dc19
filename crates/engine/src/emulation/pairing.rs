//! A guest, with what its answers are held to.

use anyhow::Result;
use dissent_oracles::{Caller, Case, Lead, Novelty, Outcome};
use dissent_subjects::Flavour;

use crate::campaign::{Lineup, Probes};
use crate::subject::Subject;
use crate::worker::OldAnswers;

/// The positions in a pairing's lineup.
pub(super) const BASELINE: usize = 0;
pub(super) const GUEST: usize = 1;

pub struct Pairing<'a> {
    /// The guest's baseline, then the guest. The baseline is the old side on the same processor, or else the same
    /// release on this machine.
    pub lineup: Lineup<'a>,
    pub(super) hosts: &'a Lineup<'a>,
    /// For each of the two, the position among the hosts of the same release.
    pub(super) twins: [usize; 2],
}

/// The processes of a pairing's subjects, here and there.
pub(super) struct Processes<'a> {
    pub guests: Probes<'a>,
    pub hosts: Probes<'a>,
}

/// What one case showed.
#[derive(Default)]
pub(super) struct Seen {
    pub was_compared: bool,
    pub was_accepted: bool,
    /// Those that the hosts don't account for.
    pub leads: Vec<Lead>,
}

impl<'a> Pairing<'a> {
    /// `guest` is the host at `twin`, built for another processor. In an audit, `old` is its baseline built so too.
    pub fn new(hosts: &'a Lineup<'a>, twin: usize, old: Option<Subject>, guest: Subject) -> Self {
        let (baseline, baseline_twin, audited) = match old.zip(hosts.baseline(twin)) {
            Some((old, old_twin)) => (old, old_twin, hosts.audited.clone()),
            None => (hosts.subjects[twin].clone(), twin, None),
        };
        let (primitive, profile) =
            (hosts.judge.primitive, hosts.enforces_profile.then_some(hosts.judge.profile));
        let mut lineup =
            Lineup::of_audit(hosts.session, primitive, profile, vec![(Some(baseline), guest)], audited);
        lineup.sources.clone_from(&hosts.sources);
        Pairing { lineup, hosts, twins: [baseline_twin, twin] }
    }

    pub fn guest(&self) -> &Subject {
        &self.lineup.subjects[GUEST]
    }

    /// Whether the baseline is an old side.
    pub fn has_sides(&self) -> bool {
        self.twins[BASELINE] != self.twins[GUEST]
    }

    pub(super) fn processes(&self) -> Processes<'_> {
        Processes { guests: self.lineup.probes(Flavour::Plain), hosts: self.hosts.probes(Flavour::Plain) }
    }

    /// The answer here of the guest's own release.
    pub(super) fn answer_here(&self, case: &Case, processes: &mut Processes) -> Outcome {
        processes.hosts.answer(self.twins[GUEST], case)
    }

    pub(super) fn examine(&self, case: &Case, processes: &mut Processes) -> Seen {
        let judge = &self.lineup.judge;
        let mut examination = judge.examine_one(case, GUEST, &mut processes.guests);
        let mut leads = std::mem::take(&mut examination.leads);
        // A guest lacks the routes that need a system, and the sizes that need 64 bits.
        leads.retain(|lead| lead.observed.is_answer() && !matches!(lead.novelty, Novelty::Known(_)));
        if examination.is_repeatable {
            leads.retain(|lead| self.is_of_the_processor(case, lead, processes));
        } else if !leads.is_empty() {
            let here = self.hosts.judge.examine_one(case, self.twins[GUEST], &mut processes.hosts).leads;
            leads.retain(|lead| here.iter().all(|other| other.kind != lead.kind));
            let before = judge.examine_one(case, BASELINE, &mut processes.guests).leads;
            for lead in leads.iter_mut().filter(|lead| before.iter().any(|other| other.kind == lead.kind)) {
                lead.novelty = Novelty::Shared;
            }
        }
        Seen {
            was_compared: judge.was_compared(&examination),
            was_accepted: examination.outcomes().any(Outcome::is_ok),
            leads,
        }
    }

    /// Whether the baseline's release always gives one answer here. A guest's addresses and hash maps are the same
    /// in every run, and may differ between two builds, so only this machine can tell.
    pub(super) fn is_steady(&self, case: &Case, lead: &Lead) -> Result<bool> {
        let mut answers = OldAnswers::against(lead.observed.status);
        let is_repeatable = self.lineup.judge.primitive.read(case).is_repeatable();
        for _ in (0..OldAnswers::ENOUGH).take_while(|_| is_repeatable) {
            let mut fresh = self.hosts.probes(Flavour::Plain);
            answers.add(fresh.call(self.twins[BASELINE], case, lead.route));
            fresh.check()?;
            if answers.is_noise() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What the hosts do too is for their own search to report.
    fn is_of_the_processor(&self, case: &Case, lead: &Lead, processes: &mut Processes) -> bool {
        let [before, here] = self.twins.map(|twin| processes.hosts.call(twin, case, lead.route));
        if !self.has_sides() {
            let (judge, reading) = (&self.lineup.judge, self.lineup.judge.primitive.read(case));
            let is_only_host_wrong =
                !lead.breaks_profile && (here.status.is_failure() || !reading.allows(judge.profile, &here));
            return lead.novelty.may_be_new() && here.is_answer() && !is_only_host_wrong;
        }
        let is_as_here = here == lead.observed;
        match lead.novelty {
            Novelty::Shared | Novelty::NewlyOffered => !is_as_here,
            // A harness may look at less of a value there, so its answers can't be set beside those here.
            _ if self.guest().library.is_generated() => before == here,
            _ => !is_as_here || processes.guests.call(BASELINE, case, lead.route) != before,
        }
    }
}

impl Processes<'_> {
    /// Must pass before anything is concluded from their answers.
    pub fn check(&mut self) -> Result<()> {
        self.guests.check().and(self.hosts.check())
    }
}
