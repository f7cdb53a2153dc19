//! Sifts the leads before the parent hears of them. One change can show in half of all programs, and a hash map's
//! order in many more, and here a call costs a microsecond.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use dissent_oracles::calls::{Program, Purpose, shrink, transcript};
use dissent_oracles::{Lead, Outcome, Status};

use super::runner::Runner;
use crate::worker::protocol::ReportedLead;
use crate::worker::tally::Mark;

/// How often both sides answer alike before a difference is taken to be steady.
const REPEATS: usize = 12;
/// How often the old side must, where the new one doesn't.
const REPEATS_IF_UNSTEADY: usize = 400;
const SHRINKING_TIME: Duration = Duration::from_millis(300);
const REPEATING_TIME: Duration = Duration::from_millis(500);
const MOST_LEADS: usize = 256;
/// Of those that show only at times, each of which takes the parent seconds to look into.
const MOST_UNSTEADY: usize = 3;

#[derive(Default)]
pub struct Sieve {
    times_seen: HashMap<Look, u64>,
    /// The counters near changes that the leads so far have hit.
    explained: HashSet<u32>,
    passed_on: HashSet<(Look, BTreeSet<u32>)>,
    /// The functions on which the old side has been seen to vary.
    noisy: HashSet<usize>,
    unsteady: usize,
    pub spent: Duration,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Look {
    subject: usize,
    function: usize,
    statuses: [Option<Status>; 2],
    /// Where it panicked.
    place: Option<String>,
}

#[derive(PartialEq)]
enum Steadiness {
    Steady,
    OldSideVaries,
    NewSideVaries,
}

impl Sieve {
    /// The runner has just run the program, and `lead` is one of those that it gave. With `has_time` false, only a
    /// lead of a new look is followed.
    pub fn sift(
        &mut self,
        runner: &mut Runner,
        program: &Program,
        lead: &Lead,
        has_time: bool,
    ) -> Option<ReportedLead> {
        let position = telling_step(runner, lead).min(program.steps.len() - 1);
        let look = Look::of(lead, program.steps[position].function);
        // Only an adapter's own functions promise not to panic.
        let is_change = lead.expected.as_ref().is_some_and(|old| *old != lead.observed);
        if !is_change && runner.interface.functions[look.function].purpose == Purpose::Support {
            return None;
        }
        let times = self.times_seen.entry(look.clone()).or_default();
        *times += 1;
        let fresh: Vec<u32> =
            runner.near_changes().filter(|counter| !self.explained.contains(counter)).collect();
        let is_due = *times == 1 || (has_time && (times.is_power_of_two() || !fresh.is_empty()));
        if !is_due || self.passed_on.len() >= MOST_LEADS {
            return None;
        }
        // A panic takes with it what the steps before it returned, which may differ already.
        let earlier = Program { steps: program.steps[..position].to_vec() };
        if let Some(lead) = first_lead(runner, &earlier) {
            *self.times_seen.entry(look).or_default() -= 1;
            return self.sift(runner, &earlier, &lead, has_time);
        }
        let started = Instant::now();
        let reported = self.follow(runner, program, position, lead, &look);
        // Noise explains nothing, but looking at each of its counters anew would take all the time.
        self.explained
            .extend(fresh.iter().filter(|_| reported.is_some() || !self.noisy.contains(&look.function)));
        self.spent += started.elapsed();
        reported
    }

    fn follow(
        &mut self,
        runner: &mut Runner,
        whole: &Program,
        position: usize,
        lead: &Lead,
        look: &Look,
    ) -> Option<ReportedLead> {
        let case = whole.case(runner.interface);
        match steadiness(runner, whole, lead) {
            Steadiness::Steady => {}
            Steadiness::OldSideVaries => return self.note_noise(runner, look),
            Steadiness::NewSideVaries
                if self.noisy.contains(&look.function) || self.unsteady == MOST_UNSTEADY =>
            {
                return None;
            }
            Steadiness::NewSideVaries => {
                self.unsteady += 1;
                return Some(ReportedLead::of(&case, lead));
            }
        }
        let (interface, deadline, is_wary) =
            (runner.interface, Instant::now() + SHRINKING_TIME, !self.noisy.is_empty());
        let mut holds = |program: &Program| {
            let ends_alike = program.steps.last().is_some_and(|step| step.function == look.function);
            let mut shows = || shown(runner, program, look);
            let Some(first) = (ends_alike && Instant::now() < deadline).then(&mut shows).flatten() else {
                return false;
            };
            (!is_wary || (0..3).all(|_| shows().is_some_and(|again| is_same(&again, &first))))
                && program.before_last_step().is_none_or(|earlier| first_lead(runner, &earlier).is_none())
        };
        let start = Some(Program { steps: whole.steps[..=position].to_vec() }).filter(|start| holds(start));
        let small = start.map(|start| shrink(interface, start, &mut holds));
        let small = small.and_then(|small| Some((shown(runner, &small, look)?, small)));
        let small = small.filter(|(lead, small)| steadiness(runner, small, lead) == Steadiness::Steady);
        let (lead, program) = small.unwrap_or_else(|| (lead.clone(), whole.clone()));
        let case = runner.run(&program);
        self.passed_on
            .insert((look.clone(), runner.near_changes().collect()))
            .then(|| ReportedLead::of(&case, &lead))
    }

    fn note_noise(&mut self, runner: &Runner, look: &Look) -> Option<ReportedLead> {
        self.noisy.insert(look.function);
        runner.caller.board.mark(
            runner.judge.roles.len(),
            look.subject,
            look.function as u16,
            Mark::Withheld,
        );
        None
    }
}

impl Look {
    fn of(lead: &Lead, function: usize) -> Look {
        let place = [&lead.observed]
            .into_iter()
            .chain(&lead.expected)
            .find(|outcome| outcome.status == Status::Panic)
            .and_then(|outcome| outcome.detail.rsplit_once(" at "))
            .map(|(_, place)| place.to_owned());
        let statuses = [lead.expected.as_ref().map(|it| it.status), Some(lead.observed.status)];
        Look { subject: lead.subject, function, statuses, place }
    }
}

/// The first step on which the sides differ, or the one at which a side panicked.
fn telling_step(runner: &Runner, lead: &Lead) -> usize {
    let old = lead.expected.as_ref().filter(|old| old.status != Status::Panic);
    let differing = old.and_then(|old| transcript::first_difference(&old.bytes, &lead.observed.bytes));
    differing.unwrap_or_else(|| {
        match runner.judge.roles[lead.subject].baseline.filter(|_| lead.observed.status != Status::Panic) {
            Some(old) => runner.caller.steps[old],
            None => runner.caller.steps[lead.subject],
        }
    })
}

fn first_lead(runner: &mut Runner, program: &Program) -> Option<Lead> {
    if program.steps.is_empty() {
        return None;
    }
    runner.run(program);
    runner.examination.leads.first().cloned()
}

/// The lead of this look that the program gives.
fn shown(runner: &mut Runner, program: &Program, look: &Look) -> Option<Lead> {
    runner.run(program);
    // Steps after the telling one decide whether an answer counts as a refusal.
    let is_alike = |lead: &&Lead| {
        let own = Look::of(lead, look.function);
        (own.subject, &own.place) == (look.subject, &look.place)
    };
    runner.examination.leads.iter().find(is_alike).cloned()
}

fn is_same(one: &Lead, other: &Lead) -> bool {
    (&one.expected, &one.observed) == (&other.expected, &other.observed)
}

/// Both sides are always called together, so that whatever state they keep stays in step.
fn steadiness(runner: &mut Runner, program: &Program, lead: &Lead) -> Steadiness {
    let (old, deadline) = (runner.judge.roles[lead.subject].baseline, Instant::now() + REPEATING_TIME);
    let mut found = Steadiness::Steady;
    for round in 0..REPEATS_IF_UNSTEADY {
        if (found == Steadiness::Steady && round == REPEATS) || (round >= 2 && Instant::now() > deadline) {
            break;
        }
        runner.run(program);
        let usual: Option<&Outcome> = lead.expected.as_ref();
        if old.zip(usual).is_some_and(|(old, usual)| runner.outcome(old) != usual) {
            return Steadiness::OldSideVaries;
        }
        if *runner.outcome(lead.subject) != lead.observed {
            found = Steadiness::NewSideVaries;
        }
    }
    found
}
