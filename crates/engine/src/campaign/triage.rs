//! From a worker's lead to a finding, or to an entry in the ledger that says why it is none.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::{Case, Kind, Novelty, Status};
use dissent_results::{Disposition, Fault, Finding, Needs, Report, Step};
use dissent_subjects::Flavour;
use tracing::debug;

use super::causes::{Separation, Split};
use super::confirm::{Confirmed, confirm};
use super::lineup::Lineup;
use super::look::Look;
use super::noise::{self, Controls};
use super::probes::Probes;
use super::rare::{self, Sides};
use super::runner::Runner;
use super::stall;
use crate::output::Output;
use crate::worker::protocol::ReportedLead;

/// Leads of one look that are followed up once it has given a finding. They may have other causes.
const MOST_ALIKE: u32 = 6;
/// Those that are followed up while it gives none.
const MOST_FRUITLESS: u32 = 64;
/// For confirming and minimising in all, beyond the time of the search that they go on beside.
const OWN_TIME: Duration = Duration::from_secs(120);

pub struct Triage<'a> {
    pub runner: &'a dyn Runner,
    output: &'a Output,
    pub witnesses: Probes<'a>,
    pub controls: Controls<'a>,
    /// In an audit with no model.
    pub separation: Option<Separation<'a>>,
    looks: HashMap<Look, Progress>,
    /// By subject and id: the status and the size of the finding so far.
    best: HashMap<(usize, String), (Disposition, usize)>,
    /// By subject and id: the length of the shortest changed case on which the old side agreed with itself.
    steady: HashMap<(usize, String), usize>,
    /// Ids of what old sides do on cases that may go either way.
    old_ids: HashSet<String>,
    /// Findings on such cases, held back until the old sides have had their chance.
    pending: Vec<(Confirmed, Finding)>,
    /// Faults that both sides show.
    shared: Vec<Confirmed>,
    /// Faults on cases that the old side doesn't offer, held back until all the shared ones are known.
    newly_offered: Vec<(Confirmed, Finding)>,
    /// Leads that a fresh process doesn't show. The look of each has an open unit in the ledger.
    pub unconfirmed: Vec<ReportedLead>,
    /// By subject and operation: the shortest case on which the old side was seen to vary.
    pub varying: BTreeMap<(usize, u16), Case>,
    /// The old side of a generated harness has been seen to answer by chance.
    pub is_chancy: bool,
    /// For following leads.
    pub time_left: Duration,
}

/// What has come of the leads of one look.
#[derive(Clone, Copy, Default)]
struct Progress {
    followed: u32,
    /// It has given a finding of its own class.
    is_settled: bool,
    /// It has given a finding that both sides don't share, of whatever class.
    has_told: bool,
}

enum Fate {
    Confirmed(Box<Confirmed>),
    /// A change that is recorded already, with a case as short.
    Repeated(Box<Confirmed>),
    /// The old side disagrees with itself on this case.
    Noise(Case),
    /// The call is slow enough to stall under instrumentation or on a busy machine, and no slower than that.
    MerelySlow,
    Unconfirmed,
}

impl Lineup<'_> {
    /// Makes a finding of a wrong answer that came up outside a search.
    pub fn pursue(&self, subject: usize, case: &Case, output: &Output, report: &mut Report) -> Result<()> {
        let mut triage = Triage::new(self, output);
        triage.pursue(subject, case, report)?;
        triage.close(report)
    }
}

impl<'a> Triage<'a> {
    pub fn new(runner: &'a dyn Runner, output: &'a Output) -> Self {
        Triage {
            runner,
            output,
            witnesses: Probes::new(runner, Flavour::Plain),
            controls: Controls::new(runner),
            separation: None,
            looks: HashMap::new(),
            best: HashMap::new(),
            steady: HashMap::new(),
            old_ids: HashSet::new(),
            pending: Vec::new(),
            shared: Vec::new(),
            newly_offered: Vec::new(),
            unconfirmed: Vec::new(),
            varying: BTreeMap::new(),
            is_chancy: false,
            time_left: OWN_TIME,
        }
    }

    pub fn pursue(&mut self, subject: usize, case: &Case, report: &mut Report) -> Result<()> {
        let seen = self.witnesses.observe(self.runner.judge(), subject, case, |_| true);
        self.witnesses.check()?;
        seen.iter().try_for_each(|seen| self.follow(ReportedLead::of(case, seen), report))
    }

    pub fn follow(&mut self, lead: ReportedLead, report: &mut Report) -> Result<()> {
        let look = Look::of(self.runner, &lead);
        if self.time_left.is_zero() {
            if lead.is_new {
                report.ledger.fail(&look.unit(self.runner), Fault::TooManyChanges);
            }
            return Ok(());
        }
        let started = Instant::now();
        self.follow_in_time(lead, look, report)?;
        self.time_left = self.time_left.saturating_sub(started.elapsed());
        Ok(())
    }

    fn follow_in_time(&mut self, lead: ReportedLead, look: Look, report: &mut Report) -> Result<()> {
        let subject = self.runner.label(lead.subject);
        let _span = tracing::debug_span!("lead", subject, ?look, bytes = lead.case.wire().len()).entered();
        if self.follow_by_cause(&lead, report)? {
            return Ok(());
        }
        let mut progress = *self.looks.entry(look).or_default();
        let allowed = match (progress.is_settled, lead.is_new && lead.kind != Kind::Hang) {
            (true, true) => MOST_ALIKE,
            (true, false) => 0,
            (false, _) => MOST_FRUITLESS,
        };
        if progress.followed >= allowed {
            debug!(progress.followed, progress.is_settled, "not followed, as enough like it were");
            if lead.is_new && !progress.is_settled && !progress.has_told {
                report.ledger.fail(&look.unit(self.runner), Fault::TooManyLeads);
            }
            return Ok(());
        }

        let fate = self.investigate(&lead, progress.followed == 0)?;
        let is_repeated = matches!(fate, Fate::Repeated(_));
        match fate {
            Fate::Confirmed(fault) | Fate::Repeated(fault) => {
                let shown = &fault.lead;
                debug!(shown.class, ?shown.novelty, bytes = fault.case.wire().len(), is_repeated, "confirmed");
                // A death is reported as new before anyone knows. One that isn't mustn't stand for those that are.
                let is_as_reported = shown.novelty.may_be_new() == lead.is_new;
                // This one may come to nothing, so it mustn't use up the turns of changes that look like it.
                let is_doubtful = shown.novelty == Novelty::NewlyOffered && lead.kind != Kind::Hang;
                if !is_doubtful {
                    progress.followed += 1;
                    progress.has_told |= shown.novelty != Novelty::Shared;
                    progress.is_settled |=
                        is_as_reported && (lead.kind == Kind::Hang || shown.class == look.class);
                }
                if !is_repeated {
                    self.accept(*fault, report)?;
                }
            }
            Fate::Noise(case) => self.note_noise(self.runner.answerable_for(lead.subject), case),
            Fate::MerelySlow => {
                debug!("dismissed: it is slow, and no stall on the plain build");
                progress.followed += 1;
                report.ledger.ran(&self.runner.operation_unit(Step::Lead, lead.subject, look.operation), 1);
            }
            Fate::Unconfirmed => {
                progress.followed += 1;
                self.keep_unconfirmed(lead, report);
            }
        }
        self.looks.insert(look, progress);
        Ok(())
    }

    /// Makes a finding of a fault, now or when [`close`](Self::close) can tell whether it is new.
    pub fn accept(&mut self, fault: Confirmed, report: &mut Report) -> Result<()> {
        let (subject, novelty) = (fault.lead.subject, fault.lead.novelty);
        let mut finding = self.runner.describe(&fault.case, &fault.lead, &mut self.witnesses);
        self.witnesses.check()?;
        if let Some(separation) = &self.separation {
            separation.name(&mut finding, &fault);
        }
        finding.needs = (fault.flavour == Flavour::Guided).then_some(Needs::OverflowChecks);
        let is_randomised = !self.is_repeatable(&fault.case) && fault.lead.observed.is_answer();
        if self.runner.is_old_side(subject) {
            self.old_ids.insert(finding.id);
        } else if is_randomised && self.runner.baseline(subject).is_some() {
            self.pending.push((fault, finding));
        } else if novelty == Novelty::NewlyOffered {
            self.newly_offered.push((fault, finding));
        } else {
            self.shared.extend((novelty == Novelty::Shared).then_some(fault));
            self.record(subject, finding, report)?;
        }
        Ok(())
    }

    /// Keeps a lead to be explained at the end. Until then the run is incomplete.
    pub fn keep_unconfirmed(&mut self, lead: ReportedLead, report: &mut Report) {
        // An old side's own fault can fail nothing, and a randomised call of it is judged alone.
        let is_old_sides_own = self.runner.is_old_side(lead.subject) && !self.is_repeatable(&lead.case);
        if !lead.is_new || is_old_sides_own {
            return debug!("dropped: a fresh process doesn't show it, and it couldn't have failed the run");
        }
        debug!("kept for later: a fresh process doesn't show it");
        report.ledger.plan(&Look::of(self.runner, &lead).unit(self.runner));
        self.unconfirmed.push(lead);
    }

    pub fn note_noise(&mut self, subject: usize, case: Case) {
        debug!(bytes = case.wire().len(), "not comparable: the old side disagrees with itself");
        let shortest = self.varying.entry((subject, case.operation())).or_insert_with(|| case.clone());
        if case.wire().len() < shortest.wire().len() {
            *shortest = case;
        }
    }

    /// Whether the search saw the subject's old side do what this look does.
    pub fn old_side_had(&self, look: Look) -> bool {
        self.runner
            .baseline(look.subject)
            .is_some_and(|old| self.looks.contains_key(&Look { subject: old, ..look }))
    }

    /// Keeps the finding unless one of its id is as grave and as small.
    pub fn record(&mut self, subject: usize, finding: Finding, report: &mut Report) -> Result<()> {
        let size = match &finding.calls {
            Some(calls) => serde_json::to_vec(&(calls, &finding.needs))?.len(),
            None => serde_json::to_vec(&(&finding.call, &finding.needs))?.len(),
        };
        let rank = (finding.status, size);
        let key = (subject, finding.id.clone());
        if self.best.get(&key).is_some_and(|best| *best <= rank) {
            debug!(finding.id, "recorded already");
            return Ok(());
        }
        debug!(finding.id, status = finding.status.name(), "recorded");
        self.best.insert(key, rank);
        self.runner.record(subject, finding, self.output, report)
    }

    /// Settles what was held back. Call it once no more leads can come.
    pub fn close(&mut self, report: &mut Report) -> Result<()> {
        let primitive = self.runner.judge().primitive;
        for (Confirmed { case, lead, .. }, finding) in std::mem::take(&mut self.newly_offered) {
            if self.shared.iter().any(|other| lead.is_fault_of(&case, &other.lead, &other.case, primitive)) {
                debug!(finding.id, "dropped: both sides show this fault on other cases");
            } else {
                self.record(lead.subject, finding, report)?;
            }
        }
        let mut compared = HashMap::new();
        for (fault, mut finding) in std::mem::take(&mut self.pending) {
            let subject = fault.lead.subject;
            let key = (subject, finding.id.clone());
            let sides = match (compared.get(&key), self.runner.baseline(subject)) {
                (Some(&sides), _) => sides,
                (None, Some(old)) if !self.old_ids.contains(&finding.id) => {
                    rare::compare(self.runner, old, &fault)?
                }
                _ => Sides::Both,
            };
            debug!(finding.id, ?sides, "set a randomised fault against the old side");
            compared.insert(key, sides);
            if sides == Sides::Both {
                finding.share();
            }
            if sides == Sides::Unknown {
                let look = Look::of(self.runner, &ReportedLead::of(&fault.case, &fault.lead));
                report.ledger.fail(&look.unit(self.runner), Fault::TooRare);
            } else {
                self.record(subject, finding, report)?;
            }
        }
        self.witnesses.check()
    }

    pub fn is_repeatable(&self, case: &Case) -> bool {
        self.runner.judge().primitive.read(case).is_repeatable()
    }

    /// Leads of one look may have many causes here, so the look doesn't ration them. False if it is left unsettled.
    fn follow_by_cause(&mut self, lead: &ReportedLead, report: &mut Report) -> Result<bool> {
        let Some(separation) = &mut self.separation else { return Ok(false) };
        let subject = self.runner.answerable_for(lead.subject);
        let is_noisy = self.varying.contains_key(&(subject, lead.case.operation()));
        match separation.split(lead, is_noisy.then_some(&mut self.controls))? {
            Split::Confirmed(faults) => {
                faults.into_iter().try_for_each(|fault| self.accept(fault, report)).map(|()| true)
            }
            Split::Noise(case) if !is_noisy => {
                self.note_noise(subject, case);
                self.follow_by_cause(lead, report)
            }
            Split::Noise(_) | Split::Declined => Ok(false),
        }
    }

    fn key(&self, fault: &Confirmed) -> (usize, String) {
        let (spec, subject) = (self.runner.spec(), fault.lead.subject);
        (
            subject,
            fault.lead.identity(&spec.name, spec.operation_of(&fault.case), self.runner.label(subject)).id(),
        )
    }

    fn investigate(&mut self, lead: &ReportedLead, is_first: bool) -> Result<Fate> {
        let (runner, is_repeatable) = (self.runner, self.is_repeatable(&lead.case));
        let subject = if is_repeatable { runner.answerable_for(lead.subject) } else { lead.subject };
        let case = lead.case.clone().via(lead.route);
        if lead.observed == Status::Hang {
            let Some(shown) = stall::examine(runner, subject, &case, &mut self.witnesses)? else {
                let is_slow = stall::is_slow_in_search(runner, lead.subject, &case)?;
                return Ok(if is_slow { Fate::MerelySlow } else { Fate::Unconfirmed });
            };
            let is_worth_minimising = is_first || shown.novelty.may_be_new();
            let fault = Confirmed { case, lead: shown, flavour: Flavour::Plain };
            let fault = if is_worth_minimising {
                stall::minimise(runner, fault, &mut self.witnesses)?
            } else {
                fault
            };
            return Ok(Fate::Confirmed(Box::new(fault)));
        }

        let may_be_noise = is_repeatable && lead.is_new;
        let is_noisy = may_be_noise && self.varying.contains_key(&(subject, case.operation()));
        if is_noisy && noise::varies(runner, subject, &case, lead.observed)? {
            return Ok(Fate::Noise(case));
        }
        let Some(fault) = confirm(runner, lead, subject, is_noisy.then_some(&mut self.controls))? else {
            let varies = may_be_noise && !is_noisy && noise::varies(runner, subject, &case, lead.observed)?;
            return Ok(if varies { Fate::Noise(case) } else { Fate::Unconfirmed });
        };
        let is_change = may_be_noise && fault.lead.novelty == Novelty::New;
        if !is_change {
            return Ok(Fate::Confirmed(Box::new(fault)));
        }
        // One edit brings hundreds of leads, and asking the old side costs twenty processes each time.
        // With no model, one id may stand for several causes until the finding is named.
        let (key, length) = (self.key(&fault), fault.case.wire().len());
        if self.separation.is_none()
            && runner.judge().primitive.interface().is_none()
            && self.steady.get(&key).is_some_and(|&shortest| shortest <= length)
        {
            return Ok(Fate::Repeated(Box::new(fault)));
        }
        if !noise::explains(runner, &fault.case, &fault.lead, fault.flavour)? {
            self.steady.insert(key, length);
            return Ok(Fate::Confirmed(Box::new(fault)));
        }
        if is_noisy {
            // The minimiser has slipped into noise despite the controls. The first case was steady.
            let mut fresh = Probes::new(runner, fault.flavour);
            let shown = fresh.observe(runner.judge(), subject, &case, |shown| shown.resembles(&fault.lead));
            fresh.check()?;
            return Ok(match shown {
                Some(lead) if !noise::explains(runner, &case, &lead, fault.flavour)? => {
                    Fate::Confirmed(Box::new(Confirmed { case, lead, ..fault }))
                }
                _ => Fate::Noise(fault.case),
            });
        }
        // The minimiser may have gone from a real change to noise, so it starts again, forewarned.
        self.note_noise(subject, fault.case);
        self.investigate(lead, is_first)
    }
}
