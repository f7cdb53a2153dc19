//! The steps of a campaign, in order.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_results::Event;
use dissent_results::{Report, Run};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::budget::Budget;
use super::corpus::Corpus;
use super::effects::Effects;
use super::lineup::Lineup;
use super::obstacles::Obstacles;
use super::search::{News, Search, Searched};
use super::triage::Triage;
use super::{groups, race, samples, state};
use crate::output::Output;
use crate::worker::protocol::Guide;

/// The builds that a campaign needs of every subject.
pub const FLAVOURS: [Flavour; 2] = [Flavour::Guided, Flavour::Plain];
/// The sweep gets this part of the search's budget, on top of it.
const SWEEP_DIVISOR: u32 = 10;
const RACE_MS: u64 = 60;
const AUDIT_RACE_MS: u64 = 200;
const SAVE_EVERY: Duration = Duration::from_secs(30);

pub struct Campaign<'a> {
    lineup: &'a Lineup<'a>,
    budget: Budget,
    corpus: Corpus,
    obstacles: Mutex<Obstacles>,
}

impl<'a> Campaign<'a> {
    /// `words` are constants that may be triggers.
    pub fn run(
        lineup: &'a Lineup<'a>,
        budget: Budget,
        words: Vec<Vec<u8>>,
        output: &Output,
        report: &mut Report,
    ) -> Result<Self> {
        let corpus = Corpus::stage(lineup, output, &budget)?;
        let mut campaign = Campaign { lineup, budget, corpus, obstacles: Mutex::default() };
        let (mut triage, mut effects) = (Triage::new(lineup, output), Effects::default());
        let searched = campaign.hunt(words, &mut triage, &mut effects, report)?;
        campaign.account(&searched, report);
        campaign.corpus.save()?;

        let cases = samples::cases(lineup, &campaign.corpus.inputs(), &searched.offers, &campaign.budget);
        if !interrupted() {
            campaign.sweep(&mut triage, &mut effects, report)?;
            campaign.stress(&cases, &mut triage, &mut effects, report)?;
            campaign.group(&mut triage, report)?;
        }
        triage.close(report)?;
        state::explain(&mut triage, &cases, report)?;
        effects.report(&mut triage, report)?;
        campaign.obstacles.get_mut().expect("no job panics").report(lineup, report);
        if !lineup.session.confines_workers() {
            report.aside("side effects", "they are seen only in confined subjects");
        }
        Ok(campaign)
    }

    /// Fuzzes only for the inputs that reach new code, and returns them as cases on the plain route.
    pub fn explore(
        lineup: &'a Lineup<'a>,
        budget: Budget,
        output: &Output,
    ) -> Result<Vec<dissent_oracles::Case>> {
        let corpus = Corpus::stage(lineup, output, &budget)?;
        let guide = Guide {
            dictionary: corpus.dictionary(),
            words: Vec::new(),
            longest_input: corpus.longest_input,
            reload: budget.jobs > 1,
        };
        let campaign = Campaign { lineup, budget, corpus, obstacles: Mutex::default() };
        let searched =
            Search { guide: Some(guide), jobs: campaign.budget.jobs, ..campaign.search(Flavour::Guided) }
                .run(|_| Ok(()))?;
        let cases = samples::cases(lineup, &campaign.corpus.inputs(), &searched.offers, &campaign.budget);
        Ok(cases.into_iter().map(|case| case.via(0)).collect())
    }

    /// The standard's examples, and the cases of the corpus as it now is.
    pub fn cases(&self) -> Vec<dissent_oracles::Case> {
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

    fn search(&self, flavour: Flavour) -> Search<'_> {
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
            runs: self.budget.runs,
            jobs: 1,
            obstacles: &self.obstacles,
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
    fn sweep(&self, triage: &mut Triage, effects: &mut Effects, report: &mut Report) -> Result<()> {
        self.lineup.session.reporter.event(Event::Sweeping);
        let time = self.budget.time.map(|time| time / SWEEP_DIVISOR);
        let runs = self.budget.runs.map(|runs| runs / u64::from(SWEEP_DIVISOR));
        let swept = Search { time, runs, ..self.search(Flavour::Plain) }.run(|news| {
            match news {
                News::Lead(lead) => triage.follow(lead, report)?,
                News::Blocked(blocked) => effects.add(blocked),
                News::Progress(..) => {}
            }
            Ok(())
        })?;
        self.report_mishaps(&swept, report);
        Ok(())
    }

    fn stress(
        &self,
        cases: &[dissent_oracles::Case],
        triage: &mut Triage,
        effects: &mut Effects,
        report: &mut Report,
    ) -> Result<()> {
        let lineup = self.lineup;
        lineup.session.reporter.event(Event::Stressing);
        let avoid = self.obstacles.lock().expect("no job panics").avoid.clone();
        for subject in lineup.accused().take_while(|&at| at < lineup.loaded() && !interrupted()) {
            let samples = samples::answered(lineup, subject, cases, &avoid)?;
            // This takes seconds, so fuzzing spares our own pinned releases.
            if self.budget.soaks && (lineup.audited.is_some() || !lineup.subjects[subject].plan.is_trusted) {
                let (leads, blocked_calls) = state::soak(lineup, subject, &samples, report)?;
                triage.unconfirmed.extend(leads);
                blocked_calls.into_iter().for_each(|blocked| effects.add(blocked));
            }
            race::check(
                triage,
                subject,
                &samples,
                if lineup.audited.is_some() { AUDIT_RACE_MS } else { RACE_MS },
                report,
            )?;
        }
        Ok(())
    }

    fn group(&self, triage: &mut Triage, report: &mut Report) -> Result<()> {
        let lineup = self.lineup;
        if lineup.loaded() == lineup.subjects.len() {
            return Ok(());
        }
        report.aside(
            "threads and side effects behind a pipe",
            "a worker takes one call at a time, and isn't watched",
        );
        if lineup.audited.is_none() && lineup.subjects.len() > 1 && !lineup.spec().rules.is_empty() {
            lineup.session.reporter.event(Event::Grouping);
            let groups = groups::find(triage, &self.corpus.inputs(), &self.budget, report)?;
            report.runs.last_mut().expect("the search has been accounted for").groups = Some(groups);
        }
        Ok(())
    }

    /// Says how much was done, and what was asked for and wasn't.
    fn account(&self, searched: &Searched, report: &mut Report) {
        let (lineup, spec, tally) = (self.lineup, self.lineup.spec(), searched.tally);
        let offers = |subject: usize, operation: u16| {
            searched.offers[subject].iter().any(|offer| offer.0 == operation)
        };
        let wanted = || {
            (0..spec.operations.len() as u16)
                .filter(|&at| self.budget.operation.is_none_or(|wanted| wanted == at))
        };
        for at in wanted() {
            let what = format!("{} {}", spec.name, spec.operations[usize::from(at)].name);
            match lineup.accused().any(|subject| offers(subject, at)) {
                true if tally.accepted & 1 << at != 0 => {}
                true => report
                    .gap(what, "no subject ever answered `ok`; search for longer, or give the adapter seeds"),
                false if self.budget.operation.is_some() => report.gap(what, "no subject offers it"),
                // An audit is of what the library offers.
                false if lineup.audited.is_some() => {}
                false => report.aside(what, "no subject offers it"),
            }
        }
        for subject in lineup.accused() {
            let label = &lineup.subjects[subject].label;
            if !wanted().any(|at| offers(subject, at)) {
                report.aside(label, "it doesn't offer the operation");
            } else if tally.answered & 1 << subject == 0 {
                report.gap(label, "its adapter answered no case");
            }
            if let Some(why) = lineup.subjects[subject].lacks_feedback(lineup.session) {
                report.aside(format!("coverage in {}", lineup.subjects[subject].library.name), why);
            }
            let old_offers = lineup.baseline(subject).into_iter().flat_map(|old| &searched.offers[old]);
            for (operation, route) in old_offers.filter(|offer| !searched.offers[subject].contains(offer)) {
                let operation = &spec.operations[usize::from(*operation)];
                report.aside(
                    format!("{label} {} via {}", operation.name, operation.route_name(*route)),
                    "only the old side offers it",
                );
            }
        }
        self.report_mishaps(searched, report);
        report.add_run(Run {
            primitive: spec.name.clone(),
            audited: lineup.audited.clone(),
            profile: spec.rules.get(lineup.judge.profile).map(|rule| rule.name.to_owned()),
            subjects: lineup.subjects.iter().map(|subject| subject.label.clone()).collect(),
            operations: (0..lineup.subjects.len())
                .map(|subject| {
                    wanted()
                        .filter(|&at| offers(subject, at))
                        .map(|at| spec.operations[usize::from(at)].name.clone())
                        .collect()
                })
                .collect(),
            comparisons: tally.comparisons,
            accepted: tally.successes,
            seconds: searched.elapsed.as_secs_f64(),
            share_in_subjects: searched.looks.0 as f64 / searched.looks.1.max(1) as f64,
            piped: searched
                .peers
                .iter()
                .map(|&(at, count)| (lineup.subjects[at].label.clone(), count))
                .collect(),
            groups: None,
        });
    }

    fn report_mishaps(&self, searched: &Searched, report: &mut Report) {
        for mishap in &searched.mishaps {
            report.gap(
                &self.lineup.spec().name,
                format!("a worker was lost {mishap}; a subject may have damaged its memory"),
            );
        }
    }
}
