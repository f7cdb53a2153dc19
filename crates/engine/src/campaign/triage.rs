//! From a worker's lead to a finding: seen again, minimised, and confirmed in a fresh process.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::{Case, Kind, Lead, Novelty, Status, minimise};
use dissent_results::{Disposition, Finding, Needs, Report};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::lineup::Lineup;
use super::probes::Probes;
use crate::output::Output;
use crate::worker::protocol::ReportedLead;

/// Leads of one look that are followed up after it has given a finding. They may have other causes.
const MOST_ALIKE: u32 = 6;
const MINIMISING_TIME: Duration = Duration::from_secs(6);
/// While a hang is being minimised, a call that takes this long counts as one.
const SHORT_PATIENCE: Duration = Duration::from_millis(100);

pub struct Triage<'a> {
    pub lineup: &'a Lineup<'a>,
    output: &'a Output,
    pub witnesses: Probes<'a>,
    /// For each look of lead: how many were followed up.
    followed: HashMap<Look, u32>,
    /// The looks that have given a finding of their own class.
    settled: HashSet<Look>,
    /// By subject and id: the status and the size of the finding so far.
    best: HashMap<(usize, String), (Disposition, usize)>,
    /// Ids of what old sides do on cases that may go either way.
    old_ids: HashSet<String>,
    /// Findings on such cases, held back until the old sides have had their chance.
    pending: Vec<(usize, Finding)>,
    /// Faults that both sides show.
    shared: Vec<(Case, Lead)>,
    /// Faults on cases that the old side doesn't offer, held back until all the shared ones are known.
    newly_offered: Vec<(Case, Lead, Finding)>,
    /// Leads that a fresh process doesn't show.
    pub unconfirmed: Vec<ReportedLead>,
}

type Look = (usize, Kind, u16, u16, &'static str, Status, bool);

impl Lineup<'_> {
    /// Makes a finding of a wrong answer that came up outside a search.
    pub fn pursue(&self, subject: usize, case: &Case, output: &Output, report: &mut Report) -> Result<()> {
        let mut triage = Triage::new(self, output);
        triage.pursue(subject, case, report)?;
        triage.close(report)
    }
}

impl<'a> Triage<'a> {
    pub fn new(lineup: &'a Lineup<'a>, output: &'a Output) -> Self {
        Triage {
            lineup,
            output,
            witnesses: lineup.probes(Flavour::Plain),
            followed: HashMap::new(),
            settled: HashSet::new(),
            best: HashMap::new(),
            old_ids: HashSet::new(),
            pending: Vec::new(),
            shared: Vec::new(),
            newly_offered: Vec::new(),
            unconfirmed: Vec::new(),
        }
    }

    pub fn pursue(&mut self, subject: usize, case: &Case, report: &mut Report) -> Result<()> {
        let seen = self.lineup.observe(&mut self.witnesses, subject, case, |_| true);
        seen.iter().try_for_each(|seen| self.follow(ReportedLead::of(case, seen), report))
    }

    pub fn follow(&mut self, lead: ReportedLead, report: &mut Report) -> Result<()> {
        let reading = self.lineup.judge.primitive.read(&lead.case);
        let (class, is_repeatable) = (reading.class(), reading.is_repeatable());
        drop(reading);
        // Each hang costs seconds, so its class makes no difference to how many are followed.
        let class = if lead.kind == Kind::Hang { "" } else { class };
        let look =
            (lead.subject, lead.kind, lead.case.operation(), lead.route, class, lead.observed, lead.is_new);
        let followed = self.followed.entry(look).or_default();
        let allowed = match (self.settled.contains(&look), lead.is_new && lead.kind != Kind::Hang) {
            (true, true) => MOST_ALIKE,
            (true, false) => 0,
            (false, _) => MOST_ALIKE * 8,
        };
        if *followed >= allowed {
            return Ok(());
        }
        *followed += 1;

        let subject = if is_repeatable { self.lineup.answerable_for(lead.subject) } else { lead.subject };
        let Some((case, shown, flavour)) = self.confirm(&lead, subject)? else {
            if lead.is_new && is_repeatable && self.unconfirmed.len() < 256 {
                self.unconfirmed.push(lead);
            }
            return Ok(());
        };
        if shown.novelty == Novelty::NewlyOffered && lead.kind != Kind::Hang {
            // It may come to nothing, so it mustn't use up the turns of changes that look like it.
            self.followed.entry(look).and_modify(|followed| *followed -= 1);
        } else if lead.kind == Kind::Hang || shown.class == class {
            self.settled.insert(look);
        }
        let mut finding = self.lineup.describe(&case, &shown, &mut self.witnesses);
        self.witnesses.check()?;
        finding.needs = (flavour == Flavour::Guided).then_some(Needs::OverflowChecks);
        if self.lineup.judge.roles[subject].is_old_side {
            self.old_ids.insert(finding.id);
        } else if !is_repeatable && self.lineup.baseline(subject).is_some() && shown.observed.is_answer() {
            self.pending.push((subject, finding));
        } else if shown.novelty == Novelty::NewlyOffered {
            self.newly_offered.push((case, shown, finding));
        } else {
            if shown.novelty == Novelty::Shared {
                self.shared.push((case, shown));
            }
            self.record(subject, finding, report)?;
        }
        Ok(())
    }

    /// Keeps the finding unless one of its id is as grave and as small.
    pub fn record(&mut self, subject: usize, finding: Finding, report: &mut Report) -> Result<()> {
        let rank = (finding.status, serde_json::to_vec(&(&finding.call, &finding.needs))?.len());
        let key = (subject, finding.id.clone());
        if self.best.get(&key).is_some_and(|best| *best <= rank) {
            return Ok(());
        }
        self.best.insert(key, rank);
        self.output.record(self.lineup.session, finding, self.lineup.reproduction(subject), report)
    }

    /// Settles what was held back. Call it once no more leads can come.
    pub fn close(&mut self, report: &mut Report) -> Result<()> {
        for (case, lead, finding) in std::mem::take(&mut self.newly_offered) {
            let primitive = self.lineup.judge.primitive;
            if !self
                .shared
                .iter()
                .any(|(other_case, other)| lead.is_fault_of(&case, other, other_case, primitive))
            {
                self.record(lead.subject, finding, report)?;
            }
        }
        for (subject, mut finding) in std::mem::take(&mut self.pending) {
            let case = finding.call.case(self.lineup.spec())?;
            let old = self.lineup.baseline(subject).unwrap_or(subject);
            let alike = |shown: &Lead| shown.kind == finding.kind;
            if self.old_ids.contains(&finding.id)
                || self.lineup.observe(&mut self.witnesses, old, &case, alike).is_some()
            {
                finding.share();
            }
            self.record(subject, finding, report)?;
        }
        self.witnesses.check()
    }

    fn confirm(&self, lead: &ReportedLead, subject: usize) -> Result<Option<(Case, Lead, Flavour)>> {
        let is_it = |shown: &Lead| match lead.observed {
            // The worker died before the judge could speak, and it may have been the old side's doing.
            Status::Crash | Status::Hang => {
                shown.expected.iter().chain([&shown.observed]).any(|outcome| outcome.status == lead.observed)
            }
            status => {
                (shown.kind, shown.route, shown.observed.status) == (lead.kind, lead.route, status)
                    && shown.novelty.may_be_new() == lead.is_new
            }
        };
        for flavour in
            [Flavour::Plain, Flavour::Guided].into_iter().filter(|&it| self.lineup.subjects[subject].has(it))
        {
            let mut probes = self.lineup.probes(flavour);
            if lead.kind == Kind::Hang {
                probes.patience = SHORT_PATIENCE;
            }
            let seen = self.lineup.observe(&mut probes, subject, &lead.case, is_it);
            probes.check()?;
            let Some(seen) = seen else { continue };

            let deadline =
                Instant::now() + if interrupted() { MINIMISING_TIME / 20 } else { MINIMISING_TIME };
            let resembles = |shown: &Lead| shown.resembles(&seen) && same_expectation(shown, &seen);
            let mut still_fails = |case: &Case| {
                Instant::now() < deadline
                    && self.lineup.observe(&mut probes, subject, case, resembles).is_some()
            };
            let small =
                minimise(self.lineup.judge.primitive, lead.case.clone().via(seen.route), &mut still_fails);
            probes.check()?;
            // The minimiser's own calls may have changed the subject's state, and led it astray.
            for case in [small, lead.case.clone()] {
                let mut fresh = self.lineup.probes(flavour);
                let confirmed = self.lineup.observe(&mut fresh, subject, &case, resembles);
                fresh.check()?;
                if let Some(shown) = confirmed {
                    return Ok(Some((case, shown, flavour)));
                }
            }
            if lead.kind == Kind::Hang {
                break;
            }
        }
        Ok(None)
    }
}

/// An old side that panicked and one that answered otherwise are two changes, though the new side does the same.
fn same_expectation(a: &Lead, b: &Lead) -> bool {
    let old_side_failed = |shown: &Lead| shown.expected.as_ref().is_some_and(|old| old.status.is_failure());
    old_side_failed(a) == old_side_failed(b)
}
