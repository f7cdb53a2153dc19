//! The steps of a campaign whose cases are programs. It searches in rounds, and may stop after any but the first.

use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::Case;
use dissent_oracles::calls::{Interface, Program};
use dissent_results::{Event, Fault, Report, Step};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::causes::Causes;
use super::effects::Effects;
use super::programs::{self, Aim, Called};
use super::run::{Campaign, close_search};
use super::runner::Runner;
use super::search::{News, Search, Searched};
use super::triage::Triage;
use super::unconfirmed;

/// Each round's share of the time, in sixths.
const ROUNDS: [u32; 4] = [1, 1, 2, 2];
/// A round has found nothing new if the corpus grew by no more than this part, and a few besides.
const GROWTH_DIVISOR: usize = 100;
const FEW_INPUTS: usize = 2;
/// A search that has made fewer doesn't stop early. A line that ran may still go wrong in another state.
const FEWEST_COMPARISONS: u64 = 500_000;
/// Once a finding fails, triage may hold the search up for this long in all.
const TRIAGE_GRACE: Duration = Duration::from_secs(25);
/// The programs that are tried for answers that depend on earlier calls.
const MOST_EARLIER: usize = 64;

impl Campaign<'_> {
    pub(super) fn run_programs(
        &mut self,
        interface: &Interface,
        aim: &Aim,
        causes: Option<&dyn Causes>,
        triage: &mut Triage,
        report: &mut Report,
    ) -> Result<()> {
        let (lineup, mut effects) = (self.lineup, Effects::default());
        lineup.session.reporter.event(Event::Searching { primitive: &lineup.subjects[0].library.name });
        let mut searched = self.search_in_rounds(aim, causes, triage, &mut effects, report)?;
        close_search(&lineup.shared_unit(Step::Search), &searched, report);
        report.add_run(self.summary(&searched));
        self.corpus.save()?;
        report.ledger.ran(&lineup.shared_unit(Step::Write), 1);

        let cases = self.programs();
        if !interrupted() {
            self.sweep(aim, triage, &mut effects, report)?;
        }
        if interface.is_adapter && !interrupted() {
            self.stress(&cases, triage, &mut effects, report)?;
        }
        let mut called = Called::of(interface, &searched.tally);
        let last_function = |case: &Case| Some(Program::read(interface, case)?.steps.last()?.function);
        called.varying.extend(
            triage.varying.values().filter_map(last_function).map(|at| interface.functions[at].name.clone()),
        );
        triage.is_chancy = !called.varying.is_empty();
        unconfirmed::explain(triage, &cases[..cases.len().min(MOST_EARLIER)], report)?;
        triage.close(report)?;

        let hazards = self.hazards.lock().expect("no job panics");
        effects.retain(|blocked| !hazards.old_side_has(&blocked.effect));
        self.report_effects(effects, triage, report)?;
        programs::close(
            lineup,
            interface,
            &std::mem::take(&mut searched.tally),
            &hazards,
            called.varying.clone(),
            report,
        );
        drop(hazards);
        self.called = called;
        Ok(())
    }

    /// The corpus as it now is, the shortest first.
    pub fn programs(&self) -> Vec<Case> {
        self.corpus.programs(self.lineup)
    }

    fn search_in_rounds(
        &self,
        aim: &Aim,
        causes: Option<&dyn Causes>,
        triage: &mut Triage,
        effects: &mut Effects,
        report: &mut Report,
    ) -> Result<Searched> {
        let (budget, reporter, started) = (&self.budget, self.lineup.session.reporter, Instant::now());
        let shares: &[u32] = if budget.time.is_some() && budget.runs.is_none() { &ROUNDS } else { &[6] };
        let (mut whole, mut unfollowed) = (Searched::default(), Vec::new());
        let earlier = report.findings.len();
        for (round, &share) in (0_u64..).zip(shares) {
            let (inputs, findings) = (self.corpus.count(), report.findings.len());
            // What one round runs over comes off the next.
            let left =
                |time: Duration| if budget.is_strict { time.saturating_sub(whole.elapsed) } else { time };
            if budget.time.is_some_and(|time| left(time).is_zero()) {
                break;
            }
            let search = Search {
                guide: Some(aim.guide()),
                aim: Some(aim),
                jobs: budget.jobs,
                time: budget.time.map(|time| (time * share / 6).min(left(time))),
                seed: budget.seed ^ round << 24,
                ..self.search(Flavour::Guided)
            };
            let searched = search.run(|news| {
                let is_late = budget.time.is_some_and(|time| started.elapsed() > time + TRIAGE_GRACE);
                match news {
                    News::Lead(lead) if is_late && report.findings[earlier..].iter().any(|it| it.fails) => {
                        unfollowed.push(lead)
                    }
                    News::Lead(lead) if self.is_first_time(&lead) => triage.follow(lead, report)?,
                    News::Lead(_) => {}
                    News::Blocked(blocked) => effects.add(blocked),
                    News::Progress(_, comparisons) => reporter.event(Event::Searched {
                        share: budget.time.map_or(0.0, |time| started.elapsed().div_duration_f64(time)),
                        comparisons: whole.tally.comparisons + comparisons,
                        findings: report.findings.len(),
                    }),
                }
                Ok(())
            })?;
            whole.follow_with(searched);
            self.corpus.save()?;
            let has_grown = self.corpus.count() > inputs + inputs / GROWTH_DIVISOR + FEW_INPUTS;
            let may_stop = budget.stops_early
                && round > 0
                && whole.tally.comparisons >= FEWEST_COMPARISONS
                && report.findings.len() == findings;
            let has_run_all = || causes.is_some_and(|causes| causes.has_run_all(&|at| self.profile(at)));
            // After two thirds of the time, either will do.
            let is_done = may_stop
                && if round == 1 { !has_grown && has_run_all() } else { !has_grown || has_run_all() };
            tracing::debug!(
                round,
                inputs = self.corpus.count(),
                whole.tally.comparisons,
                is_done,
                "ended a round"
            );
            if is_done || interrupted() || !whole.mishaps.is_empty() || !unfollowed.is_empty() {
                break;
            }
        }
        if let Some(lead) = unfollowed.first() {
            report.ledger.fail(
                &self.lineup.unit(Step::Lead, self.lineup.answerable_for(lead.subject)),
                Fault::TooManyChanges,
            );
        }
        Ok(whole)
    }
}
