//! Puts cases to a guest, and makes a finding of each way in which its answers are not the host's.

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::calls::transcript;
use dissent_oracles::{Case, Generator, Kind, Lead, Status};
use dissent_results::{End, Event, Fault, Finding, Remark, Report, Run, Skip, Step, Unit};
use dissent_subjects::Processor;
use dissent_subjects::process::interrupted;

use super::cases::Cases;
use super::pairing::{GUEST, Pairing, Processes};
use crate::campaign::{Aim, Budget, Lineup, shrink};
use crate::output::Output;
use crate::subject::label_on;

/// An emulator can be a thousand times slower than this machine, so a call that takes longer here isn't made there.
const SLOWEST_HERE: Duration = Duration::from_millis(25);
/// With `--runs`, the new cases are this part of the search's.
const RUNS_DIVISOR: u64 = 10;
const MOST_LEADS: usize = 24;
const MOST_KEPT_CASES: usize = 2000;

pub struct Replay<'a> {
    /// The host's corpus.
    pub inputs: &'a [Vec<u8>],
    pub aim: &'a Aim,
    /// For the new cases, which follow all of the corpus.
    pub budget: &'a Budget,
    pub output: &'a Output,
}

/// Leads that agree in all of this are taken for one.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    operation: u16,
    route: u16,
    kind: Kind,
    class: String,
    statuses: [Option<Status>; 2],
    is_new: bool,
}

/// One pairing's replay, so far.
struct Progress<'a> {
    pairing: &'a Pairing<'a>,
    processes: Processes<'a>,
    followed: HashSet<Likeness>,
    comparisons: u64,
    accepted: u64,
    end: Option<End>,
    /// The first that were compared, after any that gave a finding.
    kept: VecDeque<Case>,
}

impl Replay<'_> {
    /// For the guest of the host at `twin`, which may not be built yet.
    pub fn unit(hosts: &Lineup, twin: usize, processor: Processor) -> Unit {
        let label = label_on(&hosts.subjects[twin].label, processor);
        Unit { package: hosts.audited.clone(), ..Unit::new(Step::Emulate) }
            .subject(label)
            .primitive(&hosts.spec().name)
    }

    /// Returns some of the cases that were compared.
    pub fn run(&self, pairing: &Pairing, report: &mut Report) -> Result<Vec<Case>> {
        let (lineup, label) = (&pairing.lineup, &pairing.guest().label);
        lineup.session.reporter.event(Event::Emulating { subject: label });
        let guest = lineup.guest(GUEST)?;
        let unit = Self::unit(pairing.hosts, pairing.twins[GUEST], guest.processor);
        let is_wanted = |operation: u16| self.budget.operation.is_none_or(|wanted| wanted == operation);
        let is_offered = |operation: u16, route: u16| is_wanted(operation) && guest.offers(operation, route);
        let Some(generator) = Generator::new(lineup.judge.primitive, is_offered) else {
            report.ledger.skip(&unit, Skip::OperationNotOffered);
            return Ok(Vec::new());
        };
        let mut cases =
            Cases::new(lineup.judge.primitive, generator, self.inputs, self.aim, self.budget.seed);
        let (followed, kept, processes) = (HashSet::new(), VecDeque::new(), pairing.processes());
        let mut progress =
            Progress { pairing, processes, followed, comparisons: 0, accepted: 0, end: None, kept };

        let started = Instant::now();
        for case in cases.known() {
            self.put(&case, &mut progress, report)?;
        }
        let deadline = self.budget.time.map(|time| Instant::now() + time);
        for _ in 0..self.budget.runs.map_or(u64::MAX, |runs| runs / RUNS_DIVISOR) {
            if interrupted() || deadline.is_some_and(|deadline| Instant::now() > deadline) {
                break;
            }
            cases.fresh().map(|case| self.put(&case, &mut progress, report)).transpose()?;
        }

        report.ledger.close(&unit, progress.ending());
        let operations = (0..).zip(&lineup.spec().operations).filter(|&(at, _)| is_offered(at, 0));
        let operations: Vec<String> = operations.map(|(_, operation)| operation.name.clone()).collect();
        report.add_run(Run {
            primitive: lineup.spec().name.clone(),
            audited: lineup.audited.clone(),
            target: Some(guest.processor.to_string()),
            subjects: lineup.subjects.iter().map(|subject| subject.label.clone()).collect(),
            operations: vec![operations; lineup.subjects.len()],
            comparisons: progress.comparisons,
            accepted: progress.accepted,
            seconds: started.elapsed().as_secs_f64(),
            ..Run::default()
        });
        Ok(progress.kept.into())
    }

    fn put(&self, case: &Case, progress: &mut Progress, report: &mut Report) -> Result<()> {
        let pairing = progress.pairing;
        if interrupted() || !is_fit(pairing, case, &mut progress.processes) {
            return progress.processes.check();
        }
        let seen = pairing.examine(case, &mut progress.processes);
        progress.processes.check()?;
        progress.comparisons += u64::from(seen.was_compared);
        progress.accepted += u64::from(seen.was_compared && seen.was_accepted);
        if seen.was_compared && progress.kept.len() < MOST_KEPT_CASES {
            progress.kept.push_back(case.clone());
        }
        for lead in seen.leads {
            if progress.followed.len() >= MOST_LEADS
                && !progress.followed.contains(&likeness(pairing, case, &lead))
            {
                progress.end = Some(End::Failed(Fault::TooManyLeads));
            } else if let Some(finding) = progress.follow(case, &lead)? {
                progress.kept.push_front(case.clone());
                let lineup = &pairing.lineup;
                self.output.record(lineup.session, finding, lineup.reproduction(GUEST), report)?;
            }
        }
        Ok(())
    }
}

impl Progress<'_> {
    /// `None` for a lead that is like an earlier one, or isn't borne out.
    fn follow(&mut self, case: &Case, lead: &Lead) -> Result<Option<Finding>> {
        let pairing = self.pairing;
        let own = likeness(pairing, case, lead);
        if self.followed.contains(&own) || !pairing.is_steady(case, lead)? {
            return Ok(None);
        }
        let shown = |case: &Case, processes: &mut Processes| {
            let leads = if is_fit(pairing, case, processes) {
                pairing.examine(case, processes).leads
            } else {
                Vec::new()
            };
            leads.into_iter().find(|shown| shown.resembles(lead))
        };
        let small = shrink(&pairing.lineup, case.clone().via(lead.route), |case| {
            shown(case, &mut self.processes).is_some()
        });
        self.processes.check()?;
        // Earlier calls may have changed a subject's state, and led the minimiser astray.
        for case in [&small, case] {
            let mut fresh = pairing.processes();
            let confirmed = shown(case, &mut fresh);
            fresh.check()?;
            let Some(lead) = confirmed else { continue };
            if pairing.is_steady(case, &lead)? {
                self.followed.extend([own, likeness(pairing, case, &lead)]);
                let mut finding = pairing.lineup.describe(case, &lead, &mut fresh.guests);
                finding.remarks.push(Remark::OnlyOnTarget);
                return fresh.check().map(|()| Some(finding));
            }
        }
        // With no model, a crate may rightly keep state from call to call.
        let has_model = pairing.lineup.spec().has_model();
        let unconfirmed = Fault::Unconfirmed { observed: lead.observed.status };
        self.end.get_or_insert(if has_model {
            End::Failed(unconfirmed)
        } else {
            End::Skipped(Skip::ByChance)
        });
        Ok(None)
    }

    fn ending(&self) -> End {
        match &self.end {
            _ if interrupted() => End::Failed(Fault::Interrupted),
            _ if self.comparisons == 0 => End::Failed(Fault::NoComparison),
            Some(end) => end.clone(),
            None => End::Ran { covered: self.comparisons },
        }
    }
}

/// A case that kills the subject here, or takes much time or memory, has had its turn in the search.
fn is_fit(pairing: &Pairing, case: &Case, processes: &mut Processes) -> bool {
    let mut try_here = || {
        let started = Instant::now();
        let outcome = pairing.answer_here(case, processes);
        (outcome.is_answer() && !outcome.status.is_fatal()).then(|| started.elapsed())
    };
    // The first try may have started the process, or waited for a core.
    try_here()
        .is_some_and(|taken| taken < SLOWEST_HERE || try_here().is_some_and(|taken| taken < SLOWEST_HERE))
}

fn likeness(pairing: &Pairing, case: &Case, lead: &Lead) -> Likeness {
    Likeness {
        operation: case.operation(),
        route: lead.route,
        kind: lead.kind,
        class: differing_function(pairing, case, lead).unwrap_or_else(|| lead.class.to_owned()),
        statuses: [lead.expected.as_ref().map(|expected| expected.status), Some(lead.observed.status)],
        is_new: lead.novelty.may_be_new(),
    }
}

/// For a program: the first call whose results differ, or the place where it panics.
fn differing_function(pairing: &Pairing, case: &Case, lead: &Lead) -> Option<String> {
    let (interface, program) = (pairing.lineup.interface()?, pairing.lineup.program(case)?);
    let expected = lead.expected.as_ref()?;
    if let Some(failure) = [&lead.observed, expected].into_iter().find(|it| it.status.is_failure()) {
        return Some(failure.detail.rsplit(" at ").next()?.to_owned());
    }
    let step = program.steps.get(transcript::first_difference(&expected.bytes, &lead.observed.bytes)?)?;
    Some(interface.functions[step.function].name.clone())
}
