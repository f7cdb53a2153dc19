//! Side effects: whose each one was, whether the old side has it too, and the least input that causes it.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::{Caller, Case, Kind, minimise};
use dissent_results::{Deed, Disposition, End, Fault, Finding, Needs, Remark, Report};
use dissent_subjects::Flavour;
use dissent_subjects::confine::EffectKind;
use dissent_subjects::process::interrupted;
use tracing::debug;

use super::probes::Probes;
use super::runner::Runner;
use super::state;
use super::triage::Triage;
use crate::worker::{BlockedCall, Target};

/// Different side effects that a campaign keeps. With more it is incomplete.
const MOST_KEPT: usize = 4096;
/// Those that a finding names beside its own.
const MOST_NAMED: usize = 32;
/// How long a thread that a call started is given to act.
pub const LINGER: Duration = Duration::from_millis(50);
const MINIMISING_TIME: Duration = Duration::from_secs(3);
const ATTRIBUTING_TIME: Duration = Duration::from_secs(120);
const REPEATING_MS: u64 = 2000;

#[derive(Default)]
pub struct Effects {
    blocked: Vec<BlockedCall>,
    seen: HashSet<(usize, Target)>,
    has_overflowed: bool,
}

/// The one finding of a subject and a kind of effect, and the other calls that it stands for.
struct Draft {
    finding: Finding,
    others: Vec<String>,
}

impl Effects {
    pub fn add(&mut self, blocked: BlockedCall) {
        let key = (blocked.subject, blocked.target());
        if self.seen.contains(&key) {
            return;
        }
        if self.blocked.len() == MOST_KEPT {
            self.has_overflowed = true;
        } else {
            self.seen.insert(key);
            self.blocked.push(blocked);
        }
    }

    pub fn retain(&mut self, is_kept: impl FnMut(&BlockedCall) -> bool) {
        self.blocked.retain(is_kept);
    }

    /// Returns how the step ended. The kernel saw each effect, so one that doesn't recur is reported all the same.
    pub fn report(mut self, triage: &mut Triage, report: &mut Report) -> Result<End> {
        let (runner, started, count) = (triage.runner, Instant::now(), self.blocked.len());
        let mut drafts: BTreeMap<(usize, EffectKind), Draft> = BTreeMap::new();
        // What old sides have done while they ran alone. In a search, it may have been a new side's thread.
        let (mut old_sides, mut old_targets) = (Probes::new(runner, Flavour::Plain), HashSet::new());
        self.blocked.sort_by_key(|blocked| !runner.is_old_side(blocked.subject));
        let mut is_whole = !self.has_overflowed;
        for blocked in self.blocked {
            let suspect = runner.answerable_for(blocked.subject);
            let old = runner.baseline(suspect).filter(|&old| runner.is_old_side(old));
            if let Some(old) = old {
                let seen = provoke_in(&mut old_sides, old, blocked.case.as_ref(), 1, Duration::ZERO)?;
                old_targets.extend(seen.iter().map(|seen| (old, seen.target())));
            }
            let is_old = old.is_some_and(|old| old_targets.contains(&(old, blocked.target())));
            debug!(subject = runner.label(blocked.subject), call = ?blocked.effect.call, is_old, "side effect");
            if is_old && blocked.subject != suspect {
                continue;
            }
            if let Some(draft) = drafts.get_mut(&(blocked.subject, blocked.effect.kind)) {
                let is_shared = draft.finding.status == Disposition::Shared;
                if is_shared == is_old {
                    draft.others.push(blocked.effect.call);
                    continue;
                } else if is_old {
                    continue;
                }
            }
            if started.elapsed() > ATTRIBUTING_TIME {
                is_whole = false;
                continue;
            }
            let (blocked, rounds) = attribute(runner, blocked)?;
            if runner.is_old_side(blocked.subject) {
                old_targets.insert((blocked.subject, blocked.target()));
                continue;
            }
            let blocked = if rounds == Some(1) { shrink(runner, blocked) } else { blocked };
            let mut finding = describe(runner, &blocked, rounds.unwrap_or(1), &mut triage.witnesses)?;
            finding.remarks.extend(rounds.is_none().then_some(Remark::DidNotRecur));
            if runner
                .baseline(blocked.subject)
                .is_some_and(|old| old_targets.contains(&(old, blocked.target())))
            {
                finding.share();
            }
            let key = (blocked.subject, blocked.effect.kind);
            if drafts.get(&key).is_none_or(|draft| finding.status < draft.finding.status) {
                drafts.insert(key, Draft { finding, others: Vec::new() });
            }
        }
        for ((subject, _), Draft { mut finding, mut others }) in drafts {
            if !others.is_empty() {
                let unnamed = others.drain(MOST_NAMED.min(others.len())..).count();
                finding.remarks.push(Remark::AlsoBlocked { calls: others, unnamed });
            }
            triage.record(subject, finding, report)?;
        }
        Ok(if is_whole { End::Ran { covered: count as u64 } } else { End::Failed(Fault::TooManySideEffects) })
    }
}

/// Finds the subject that has the effect when it runs alone, and after how many calls.
/// A thread can act while another subject is being called, so the first suspect may be the wrong one.
fn attribute(runner: &dyn Runner, blocked: BlockedCall) -> Result<(BlockedCall, Option<u64>)> {
    let others =
        (0..runner.judge().roles.len()).filter(|&other| other != blocked.subject).map(|other| (other, 1));
    let repeats = [1, 1 << 10, 1 << 15, u64::MAX].map(|rounds| (blocked.subject, rounds));
    for (subject, rounds) in repeats.into_iter().chain(others).take_while(|_| !interrupted()) {
        if includes(&provoke(runner, subject, blocked.case.as_ref(), rounds, LINGER)?, &blocked) {
            return Ok((BlockedCall { subject, ..blocked }, Some(rounds)));
        }
    }
    Ok((blocked, None))
}

fn shrink(runner: &dyn Runner, blocked: BlockedCall) -> BlockedCall {
    let deadline = Instant::now() + MINIMISING_TIME;
    let mut recurs = |case: &Case| {
        Instant::now() < deadline
            && !interrupted()
            && provoke(runner, blocked.subject, Some(case), 1, Duration::ZERO)
                .is_ok_and(|seen| includes(&seen, &blocked))
    };
    let case = blocked.case.clone().map(|case| minimise(runner.judge().primitive, case, &mut recurs));
    BlockedCall { case, ..blocked }
}

/// The effects of loading a subject in a fresh process, and giving it the case `rounds` times.
pub fn provoke(
    runner: &dyn Runner,
    subject: usize,
    case: Option<&Case>,
    rounds: u64,
    linger: Duration,
) -> Result<Vec<BlockedCall>> {
    provoke_in(&mut Probes::new(runner, Flavour::Plain), subject, case, rounds, linger)
}

fn provoke_in(
    probes: &mut Probes,
    subject: usize,
    case: Option<&Case>,
    rounds: u64,
    linger: Duration,
) -> Result<Vec<BlockedCall>> {
    // This starts the process.
    probes.offers(subject, 0, 0);
    if let Some(case) = case {
        let usual = probes.call(subject, case, case.route());
        if rounds > 1 {
            probes.stress(subject, &state::repeating(&[], case, &usual, rounds - 1, REPEATING_MS));
        }
    }
    std::thread::sleep(linger);
    probes.check()?;
    Ok(probes.blocked_calls().into_iter().filter(|blocked| blocked.subject == subject).collect())
}

pub fn describe(
    runner: &dyn Runner,
    blocked: &BlockedCall,
    rounds: u64,
    witnesses: &mut Probes,
) -> Result<Finding> {
    let BlockedCall { effect, subject, case, .. } = blocked;
    let mut finding =
        runner.describe_conduct(*subject, Kind::SideEffect, effect.kind.name(), "", case.as_ref());
    if let Some(case) = case {
        let observed = witnesses.answer(*subject, case);
        runner.add_evidence(&mut finding, *subject, case, &observed, witnesses);
    }
    (finding.deed, finding.is_change) = (Some(Deed::HasSideEffect), runner.audited().is_some());
    finding.blocked = Some(effect.call.clone());
    finding.needs = (rounds > 1).then_some(Needs::EarlierCalls { rounds, calls: Vec::new() });
    if let Some(old) = runner.baseline(*subject)
        && includes(&provoke(runner, old, case.as_ref(), rounds, LINGER)?, blocked)
    {
        finding.share();
    }
    witnesses.check().map(|()| finding)
}

fn includes(seen: &[BlockedCall], blocked: &BlockedCall) -> bool {
    seen.iter().any(|seen| seen.target() == blocked.target())
}
