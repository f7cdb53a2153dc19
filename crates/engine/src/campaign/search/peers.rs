//! The search of a peer. Each has a thread and a pace of its own, so none holds up another.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::{Caller, Case, Generator, Kind, Outcome, PLAIN, Status};
use dissent_results::Fault;

use super::job::{Job, News, Searched};
use super::peer_inputs::Inputs;
use crate::campaign::lineup::Lineup;
use crate::campaign::peer::Peer;
use crate::campaign::probes::PATIENCE;
use crate::worker::Mark;
use crate::worker::protocol::ReportedLead;

/// Batches are sized to take about this long, so that a search ends on time and a hang is soon seen.
const BATCH_TIME: Duration = Duration::from_millis(40);
const LARGEST_BATCH: usize = 2048;
/// The recurrences of one unforeseen kind of answer that are looked into.
const RECURRENCES: [u64; 4] = [1, 8, 64, 4096];
/// The cases before a lead that go with it, in case its answer depended on them.
const HISTORY: usize = 16;
/// The Rust subjects come first when cores are short, since their coverage guides the others.
const NICENESS: i32 = 10;

/// A subject and its baseline, if it has one.
struct Hunt<'a> {
    lineup: &'a Lineup<'a>,
    members: Vec<(usize, Peer<'a>)>,
    times_seen: HashMap<u64, u64>,
    /// For each known difference: the length of the shortest case that was passed on.
    shortest: HashMap<(usize, Kind, u16, &'static str, Status), usize>,
}

/// Answers from a batch where it has them, and otherwise asks.
struct Recall<'h, 'a> {
    members: &'h mut [(usize, Peer<'a>)],
    case: &'h Case,
    answers: &'h [&'h Outcome],
}

pub(super) fn search(job: &Job, subject: usize) -> Result<Searched> {
    let (search, lineup) = (job.search, job.search.lineup);
    // On Linux this holds for the one thread, and what it starts.
    let _ = cfg!(target_os = "linux").then(|| rustix::process::nice(NICENESS));
    let members =
        lineup.baseline(subject).into_iter().chain([subject]).map(|at| (at, Peer::new(lineup, at))).collect();
    let mut hunt = Hunt { lineup, members, times_seen: HashMap::new(), shortest: HashMap::new() };
    let mut searched = Searched::default();
    for (at, peer) in &mut hunt.members {
        let offered: Vec<bool> = (0..lineup.spec().operations.len() as u16)
            .map(|operation| peer.offers(operation))
            .collect::<Result<_>>()?;
        searched.offers.resize(searched.offers.len().max(*at + 1), Vec::new());
        searched.offers[*at] =
            (0..).zip(&offered).filter(|offer| *offer.1).map(|(operation, _)| (operation, PLAIN)).collect();
    }
    let offers = searched.offers.concat();
    let is_wanted = |operation: u16, route| {
        route == PLAIN
            && offers.contains(&(operation, PLAIN))
            && search.operation.is_none_or(|wanted| wanted == operation)
    };
    let Some(generator) = Generator::new(lineup.judge.primitive, is_wanted) else { return Ok(searched) };

    let examples = lineup.judge.primitive.examples().into_iter().map(|example| example.case);
    let mut cases: Vec<Case> = examples.filter(|case| is_wanted(case.operation(), PLAIN)).collect();
    let (mut inputs, mut batch) =
        (Inputs::new(search.folders.1.clone(), search.seed ^ (subject as u64) << 40), Vec::<Vec<u8>>::new());
    let (mut runs_left, mut size) = (search.runs.unwrap_or(u64::MAX), 4);
    loop {
        let started = Instant::now();
        let answers: Vec<Vec<Outcome>> =
            hunt.members.iter_mut().map(|(_, peer)| peer.batch(&cases, PATIENCE)).collect::<Result<_>>()?;
        size = if started.elapsed() < BATCH_TIME { (2 * size).min(LARGEST_BATCH) } else { (size / 2).max(1) };
        // A batch ends at the case that kills the worker, and the rest only stand as `Unsupported`.
        let is_fatal = |answer: &Outcome| matches!(answer.status, Status::Crash | Status::Hang);
        let asked = answers[answers.len() - 1].iter().position(is_fatal).map_or(cases.len(), |at| at + 1);
        let before = searched.tally.comparisons;
        for (at, case) in cases.iter().enumerate() {
            let answers = [&answers[0][at], &answers[answers.len() - 1][at]];
            if answers[1].is_answer() {
                let mark = Mark::of_answer(answers[0].is_answer(), answers[1].is_ok());
                searched.tally.mark(subject, case.operation(), mark);
            }
            if answers[0].is_answer() && at < asked {
                if answers[1].is_answer() {
                    searched.tally.count_comparison(answers.iter().any(|answer| answer.is_ok()));
                }
                let (is_novel, leads) = hunt.examine(case, &answers[..hunt.members.len()]);
                batch.get(at).filter(|_| is_novel).inspect(|input| inputs.keep(input));
                let history = || cases[at.saturating_sub(HISTORY)..at].to_vec();
                leads
                    .into_iter()
                    .for_each(|lead| job.tell(News::Lead(ReportedLead { history: history(), ..lead })));
            }
        }
        job.count(searched.tally.comparisons - before);
        if runs_left == 0 || job.is_due() || job.is_cut_short() {
            break;
        }
        inputs.refresh();
        batch = (0..runs_left.min(size as u64)).map(|_| inputs.next()).collect();
        cases = batch.iter().map(|input| generator.case(input)).collect();
        runs_left -= batch.len() as u64;
    }
    for (at, peer) in hunt.members {
        let lost = |how| Fault::PeerLost { peer: lineup.subjects[at].label.clone(), how };
        searched.mishaps.extend(peer.mishaps.into_iter().next().map(lost));
    }
    searched.peers = vec![(subject, searched.tally.comparisons)];
    Ok(Searched { elapsed: job.started.elapsed(), ..searched })
}

impl Hunt<'_> {
    /// Returns whether the outcome is of a new kind. Only such a case, or a wrong answer, gets a whole
    /// hearing, whose further calls can't go in a batch.
    fn examine(&mut self, case: &Case, answers: &[&Outcome]) -> (bool, Vec<ReportedLead>) {
        let (judge, mut hasher) = (&self.lineup.judge, DefaultHasher::new());
        let reading = judge.primitive.read(case);
        let mut is_foreseen = !reading.is_repeatable() || answers.iter().all(|answer| *answer == answers[0]);
        (case.operation(), reading.class(), reading.variety(), is_foreseen).hash(&mut hasher);
        for ((member, _), answer) in self.members.iter().zip(answers) {
            let rule = judge.foresees(*member, case, &*reading, answer);
            (answer.status, rule).hash(&mut hasher);
            is_foreseen &= rule.is_some();
        }
        let key = hasher.finish();
        let times_seen = *self.times_seen.entry(key).and_modify(|count| *count += 1).or_insert(1);
        if times_seen > 1
            && !(RECURRENCES.contains(&times_seen) && (!is_foreseen || !reading.is_repeatable()))
        {
            return (false, Vec::new());
        }
        // Answers that vary are judged on each side alone.
        let judged: Vec<usize> = self
            .members
            .iter()
            .map(|member| member.0)
            .skip(if reading.is_repeatable() { answers.len() - 1 } else { 0 })
            .collect();
        let mut recall = Recall { members: &mut self.members, case, answers };
        let mut leads: Vec<_> = judged
            .into_iter()
            .flat_map(|subject| judge.examine_one(case, subject, &mut recall).leads)
            .collect();
        // Confirming takes fresh processes, so what fails nothing is passed on again only if it is much shorter.
        leads.retain(|it| {
            let shortest = self
                .shortest
                .entry((it.subject, it.kind, case.operation(), it.class, it.observed.status))
                .or_insert(usize::MAX);
            it.novelty.may_be_new()
                || (case.wire().len() < *shortest / 4 * 3).then(|| *shortest = case.wire().len()).is_some()
        });
        (
            times_seen == 1,
            leads.iter().map(|lead| ReportedLead { key, ..ReportedLead::of(case, lead) }).collect(),
        )
    }
}

impl Caller for Recall<'_, '_> {
    fn call(&mut self, subject: usize, case: &Case, _route: u16) -> Outcome {
        let Some(at) = self.members.iter().position(|member| member.0 == subject) else {
            return Status::Unsupported.into();
        };
        // The very case is the batch's. A copy of it is a question put anew, as to see if the answer is steady.
        if std::ptr::eq(case, self.case) {
            return self.answers[at].clone();
        }
        // A worker that can't be started again fails the next batch, with the reason.
        self.members[at].1.call(case, PATIENCE).unwrap_or_else(|_| Status::Unsupported.into())
    }
}
