//! The steps of a campaign, in order.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::Case;
use dissent_results::{End, Event, Fault, Note, Report, Run, Skip, Step, Unit};
use dissent_subjects::Flavour;
use dissent_subjects::confine::EffectKind;
use dissent_subjects::process::interrupted;

use super::account::{self, Account};
use super::budget::Budget;
use super::causes::{Causes, Example, Separation};
use super::corpus::{self, Corpus};
use super::effects::Effects;
use super::lineup::Lineup;
use super::obstacles::Obstacles;
use super::programs::{Aim, Called, Hazards};
use super::runner::Runner;
use super::search::{News, Search, Searched};
use super::triage::Triage;
use super::{groups, race, repeats, samples, unconfirmed, varying};
use crate::output::Output;
use crate::worker::BlockedCall;
use crate::worker::protocol::{Avoid, Guide, ReportedLead};

/// The builds that a campaign needs of every subject.
pub const FLAVOURS: [Flavour; 2] = [Flavour::Guided, Flavour::Plain];
/// The sweep gets this part of the search's budget, on top of it.
const SWEEP_DIVISOR: u32 = 10;
const RACE_MS: u64 = 60;
const AUDIT_RACE_MS: u64 = 200;
const SAVE_EVERY: Duration = Duration::from_secs(30);

pub struct Campaign<'a> {
    pub(super) lineup: &'a Lineup<'a>,
    pub(super) budget: Budget,
    pub(super) corpus: Corpus,
    obstacles: Mutex<Obstacles>,
    /// The rest are for programs.
    pub(super) hazards: Mutex<Hazards>,
    pub(super) heard: Mutex<HashSet<(usize, Case)>>,
    pub called: Called,
    /// Each change's examples.
    pub examples: Vec<Example>,
}

impl<'a> Campaign<'a> {
    /// Enters the steps in the ledger. [`run`](Self::run) does so too, for a caller that hasn't.
    pub fn plan(lineup: &Lineup, budget: &Budget, report: &mut Report) {
        match lineup.interface() {
            Some(_) => report.ledger.plan(&lineup.unit(Step::Search, lineup.subjects.len() - 1)),
            None => account::plan(lineup, budget.operation, report),
        }
        for step in [Step::Search, Step::Write, Step::Sweep, Step::SideEffects] {
            report.ledger.plan(&lineup.shared_unit(step));
        }
        let is_stressed = |&at: &usize| at < lineup.loaded() && !lineup.subjects[at].library.is_generated();
        for subject in lineup.accused().filter(is_stressed) {
            report.ledger.plan(&lineup.unit(Step::Threads, subject));
            if is_repeated(lineup, budget, subject) {
                report.ledger.plan(&lineup.unit(Step::Repeats, subject));
            }
        }
    }

    /// `words` are constants that may be triggers.
    pub fn run(
        lineup: &'a Lineup<'a>,
        budget: Budget,
        words: Vec<Vec<u8>>,
        output: &Output,
        report: &mut Report,
    ) -> Result<Self> {
        Self::run_with_causes(lineup, budget, Aim { words, ..Aim::default() }, None, output, report)
    }

    /// Where there is no model, `causes` makes a finding of each change, in place of one for all.
    pub fn run_with_causes(
        lineup: &'a Lineup<'a>,
        budget: Budget,
        mut aim: Aim,
        causes: Option<&dyn Causes>,
        output: &Output,
        report: &mut Report,
    ) -> Result<Self> {
        Self::plan(lineup, &budget, report);
        let corpus = Corpus::stage(lineup, output, &budget)?;
        let mut campaign = Campaign::new(lineup, budget, corpus);
        let (mut triage, mut effects) = (Triage::new(lineup, output), Effects::default());
        triage.time_left += campaign.budget.time.unwrap_or_default();
        triage.separation = causes.and_then(|causes| Separation::new(lineup, causes));
        if let Some(interface) = lineup.interface() {
            aim.seeds.extend(if campaign.budget.from_stored {
                corpus::users_seeds(lineup)?
            } else {
                Vec::new()
            });
            campaign.run_programs(interface, &aim, causes, &mut triage, report)?;
            campaign.examples = triage.separation.map(|it| it.examples).unwrap_or_default();
            return Ok(campaign);
        }
        let searched = campaign.hunt(aim.words.clone(), &mut triage, &mut effects, report)?;
        close_search(&lineup.shared_unit(Step::Search), &searched, report);
        report.add_run(campaign.summary(&searched));
        campaign.corpus.save()?;
        report.ledger.ran(&lineup.shared_unit(Step::Write), 1);

        let cases = samples::cases(lineup, &campaign.corpus.inputs(), &searched.offers, &campaign.budget);
        if !interrupted() {
            campaign.sweep(&aim, &mut triage, &mut effects, report)?;
            campaign.stress(&cases, &mut triage, &mut effects, report)?;
            campaign.group(&mut triage, report)?;
        }
        if !triage.varying.is_empty() {
            let cases = [campaign.cases(), samples::plainest(lineup), cases.clone()].concat();
            varying::compare_steady_cases(&mut triage, &cases, &campaign.avoided(), report)?;
        }
        unconfirmed::explain(&mut triage, &cases, report)?;
        triage.close(report)?;
        campaign.report_effects(effects, &mut triage, report)?;
        campaign.account(&searched, report);
        Ok(campaign)
    }

    /// Fuzzes only for the inputs that reach new code, and returns them as cases on the plain route.
    pub fn explore(lineup: &'a Lineup<'a>, budget: Budget, output: &Output) -> Result<Vec<Case>> {
        let corpus = Corpus::stage(lineup, output, &budget)?;
        let guide = Guide {
            dictionary: corpus.dictionary(),
            words: Vec::new(),
            longest_input: corpus.longest_input,
            reload: budget.jobs > 1,
        };
        let campaign = Campaign::new(lineup, budget, corpus);
        let searched =
            Search { guide: Some(guide), jobs: campaign.budget.jobs, ..campaign.search(Flavour::Guided) }
                .run(|_| Ok(()))?;
        let cases = samples::cases(lineup, &campaign.corpus.inputs(), &searched.offers, &campaign.budget);
        Ok(cases.into_iter().map(|case| case.via(0)).collect())
    }

    /// The corpus as it now is.
    pub fn inputs(&self) -> Vec<Vec<u8>> {
        self.corpus.inputs()
    }

    /// The standard's examples, and the cases of the corpus as it now is.
    pub fn cases(&self) -> Vec<Case> {
        let primitive = self.lineup.judge.primitive;
        let is_wanted = |operation: u16| self.budget.operation.is_none_or(|wanted| wanted == operation);
        let generator =
            dissent_oracles::Generator::new(primitive, |operation, route| is_wanted(operation) && route == 0);
        let inputs = self.corpus.inputs();
        let generated =
            generator.iter().flat_map(|generator| inputs.iter().map(|input| generator.case(input)));
        primitive
            .examples()
            .into_iter()
            .map(|example| example.case)
            .filter(|case| is_wanted(case.operation()))
            .chain(generated)
            .collect()
    }

    /// Drops the stored inputs that reach nothing which shorter ones don't.
    pub fn prune(&self) -> Result<()> {
        let replayed = Search { time: Some(Duration::ZERO), runs: Some(0), ..self.search(Flavour::Guided) }
            .run(|_| Ok(()))?;
        // What a search has set aside reaches nothing now, and may again once the subject is mended.
        if replayed.mishaps.is_empty() && self.obstacles.lock().expect("no job panics").avoid.is_empty() {
            self.corpus.save_pruned();
        }
        Ok(())
    }

    /// Replays the corpus on a subject's reach build, and returns its line coverage.
    pub fn profile(&self, subject: usize) -> Result<Option<Vec<u8>>> {
        // Random inputs have had their turn, and all that reached anything new are in the corpus.
        let search = Search {
            members: vec![subject],
            time: Some(Duration::ZERO),
            runs: Some(0),
            ..self.search(Flavour::Reach)
        };
        Ok(search.run(|_| Ok(()))?.profiles.pop())
    }

    fn new(lineup: &'a Lineup<'a>, budget: Budget, corpus: Corpus) -> Self {
        let (obstacles, hazards, heard, called, examples) = Default::default();
        Campaign { lineup, budget, corpus, obstacles, hazards, heard, called, examples }
    }

    pub(super) fn search(&self, flavour: Flavour) -> Search<'_> {
        Search {
            lineup: self.lineup,
            members: (0..self.lineup.loaded()).collect(),
            peers: Vec::new(),
            flavour,
            folders: (self.corpus.root().to_owned(), self.corpus.folder()),
            guide: None,
            operation: self.budget.operation,
            seed: self.budget.seed,
            time: self.budget.time,
            makes_up_stalls: !self.budget.is_strict,
            runs: self.budget.runs,
            jobs: 1,
            obstacles: &self.obstacles,
            aim: None,
            hazards: &self.hazards,
        }
    }

    fn hunt(
        &self,
        words: Vec<Vec<u8>>,
        triage: &mut Triage,
        effects: &mut Effects,
        report: &mut Report,
    ) -> Result<Searched> {
        let (reporter, jobs) = (self.lineup.session.reporter, self.budget.jobs);
        let guide = Guide {
            dictionary: self.corpus.dictionary(),
            words,
            longest_input: self.corpus.longest_input,
            reload: jobs > 1,
        };
        reporter.event(Event::Searching { primitive: &self.lineup.spec().name });
        let mut saved = Instant::now();
        let peers = self.lineup.accused().filter(|&at| at >= self.lineup.loaded()).collect();
        Search { guide: Some(guide), jobs, peers, ..self.search(Flavour::Guided) }.run(|news| {
            match news {
                News::Lead(lead) => triage.follow(lead, report)?,
                News::Blocked(blocked) => effects.add(blocked),
                News::Progress(share, comparisons) => {
                    reporter.event(Event::Searched { share, comparisons, findings: report.findings.len() })
                }
            }
            if saved.elapsed() > SAVE_EVERY {
                saved = Instant::now();
                self.corpus.save()?;
            }
            Ok(())
        })
    }

    /// The plain builds are what users ship, and may not behave as the instrumented ones do.
    pub(super) fn sweep(
        &self,
        aim: &Aim,
        triage: &mut Triage,
        effects: &mut Effects,
        report: &mut Report,
    ) -> Result<()> {
        self.lineup.session.reporter.event(Event::Sweeping);
        let time = self.budget.time.map(|time| time / SWEEP_DIVISOR);
        let runs = self.budget.runs.map(|runs| runs / u64::from(SWEEP_DIVISOR));
        let swept = Search { time, runs, aim: Some(aim), ..self.search(Flavour::Plain) }.run(|news| {
            match news {
                News::Lead(lead) if self.lineup.interface().is_some() && !self.is_first_time(&lead) => {}
                News::Lead(lead) => triage.follow(lead, report)?,
                News::Blocked(blocked) => effects.add(blocked),
                News::Progress(..) => {}
            }
            Ok(())
        })?;
        close_search(&self.lineup.shared_unit(Step::Sweep), &swept, report);
        Ok(())
    }

    pub(super) fn stress(
        &self,
        cases: &[Case],
        triage: &mut Triage,
        effects: &mut Effects,
        report: &mut Report,
    ) -> Result<()> {
        let lineup = self.lineup;
        lineup.session.reporter.event(Event::Stressing);
        let race_ms = if lineup.audited.is_some() { AUDIT_RACE_MS } else { RACE_MS };
        for subject in lineup.accused().take_while(|&at| at < lineup.loaded() && !interrupted()) {
            let mut samples = samples::answered(lineup, subject, cases, &self.avoided())?;
            varying::keep_steady(triage, subject, &mut samples)?;
            if is_repeated(lineup, &self.budget, subject) {
                for blocked in repeats::check(triage, subject, &samples, report)? {
                    effects.add(blocked);
                }
            }
            race::check(triage, subject, &samples, race_ms, report)?;
        }
        Ok(())
    }

    fn group(&self, triage: &mut Triage, report: &mut Report) -> Result<()> {
        let lineup = self.lineup;
        let has_peers = lineup.loaded() < lineup.subjects.len();
        if has_peers
            && lineup.audited.is_none()
            && lineup.subjects.len() > 1
            && !lineup.spec().rules.is_empty()
        {
            lineup.session.reporter.event(Event::Grouping);
            let groups = groups::find(lineup, triage, &self.corpus.inputs(), &self.budget, report)?;
            report.runs.last_mut().expect("the search has its summary").groups = Some(groups);
        }
        Ok(())
    }

    pub(super) fn report_effects(
        &self,
        mut effects: Effects,
        triage: &mut Triage,
        report: &mut Report,
    ) -> Result<()> {
        effects.retain(|blocked| {
            let note = self.settings_note(blocked);
            note.map(|note| report.note(note)).is_none()
        });
        let end = effects.report(triage, report)?;
        let unit = self.lineup.shared_unit(Step::SideEffects);
        report.ledger.close(&unit, end);
        if !self.lineup.session.confines_workers() {
            report.ledger.skip(&unit, Skip::Unconfined);
        }
        if self.lineup.loaded() < self.lineup.subjects.len() {
            report.ledger.skip(&Unit::new(Step::Threads).part("peers"), Skip::Peer);
            report.ledger.skip(&Unit::new(Step::SideEffects).part("peers"), Skip::Peer);
        }
        Ok(())
    }

    /// A library's reading of its own settings is no finding.
    fn settings_note(&self, blocked: &BlockedCall) -> Option<Note> {
        let (library, effect) = (&self.lineup.subjects[blocked.subject].library, &blocked.effect);
        let file = library.traits.settings_file.clone()?;
        (effect.kind == EffectKind::FileRead && effect.call.ends_with(&format!("/{file})")))
            .then(|| Note::SettingsWithheld { library: library.name.clone(), file })
    }

    /// Says what was asked for and wasn't done.
    fn account(&self, searched: &Searched, report: &mut Report) {
        let lineup = self.lineup;
        let obstacles = &self.obstacles.lock().expect("no job panics");
        let Searched { tally, offers, .. } = searched;
        Account { runner: lineup, operation: self.budget.operation, tally, offers, obstacles }.close(report);
        for subject in lineup.accused().map(|at| &lineup.subjects[at]) {
            if let Some(why) = subject.lacks_feedback(lineup.session) {
                report.ledger.skip(&Unit::new(Step::Coverage).subject(&subject.library.name), why);
            }
        }
    }

    pub(super) fn summary(&self, searched: &Searched) -> Run {
        let (lineup, spec) = (self.lineup, self.lineup.spec());
        let operations = (0..lineup.subjects.len()).map(|subject| {
            let offers = searched.offers.get(subject).map_or(&[][..], Vec::as_slice);
            account::wanted(lineup, self.budget.operation)
                .filter(|&at| offers.iter().any(|offer| offer.0 == at))
                .map(|at| spec.operations[usize::from(at)].name.clone())
                .collect()
        });
        Run {
            primitive: spec.name.clone(),
            audited: lineup.audited.clone(),
            profile: spec.rules.get(lineup.judge.profile).map(|rule| rule.name.to_owned()),
            subjects: lineup.subjects.iter().map(|subject| subject.label.clone()).collect(),
            operations: operations.collect(),
            comparisons: searched.tally.comparisons,
            accepted: searched.tally.successes,
            seconds: searched.elapsed.as_secs_f64(),
            share_in_subjects: searched.looks.0 as f64 / searched.looks.1.max(1) as f64,
            piped: searched
                .peers
                .iter()
                .map(|&(at, count)| (lineup.subjects[at].label.clone(), count))
                .collect(),
            calls: lineup.interface().map(|it| Called::of(it, &searched.tally).counts).unwrap_or_default(),
            target: None,
            remembered: false,
            groups: None,
        }
    }

    /// Each search of programs finds the last one's leads again.
    pub(super) fn is_first_time(&self, lead: &ReportedLead) -> bool {
        self.heard.lock().expect("no job panics").insert((lead.subject, lead.case.clone()))
    }

    fn avoided(&self) -> Vec<Avoid> {
        self.obstacles.lock().expect("no job panics").avoid.clone()
    }
}

/// Calls by the thousand take seconds, so fuzzing spares our own pinned releases.
fn is_repeated(lineup: &Lineup, budget: &Budget, subject: usize) -> bool {
    budget.soaks && (lineup.audited.is_some() || !lineup.subjects[subject].plan.is_trusted)
}

pub(super) fn close_search(unit: &Unit, searched: &Searched, report: &mut Report) {
    let mishap = interrupted().then_some(Fault::Interrupted).or_else(|| searched.mishaps.first().cloned());
    report.ledger.close(unit, mishap.map_or(End::Ran { covered: searched.tally.comparisons }, End::Failed));
}
