//! Side effects: whose each one was, whether the old side has it too, and the least input that causes it.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::{Case, Kind, Panel, minimise};
use dissent_results::{Finding, Needs, Report};
use dissent_subjects::Flavour;
use dissent_subjects::confine::{Effect, EffectKind};
use dissent_subjects::process::interrupted;

use super::lineup::Lineup;
use super::probes::Probes;
use super::state;
use super::triage::Triage;
use crate::worker::BlockedCall;

/// Different effects of one kind that are kept for a subject.
const MOST_KEPT: usize = 8;
/// How long a thread that a call started is given to act.
pub const LINGER: Duration = Duration::from_millis(50);
const MINIMISING_TIME: Duration = Duration::from_secs(3);
const REPEATING_MS: u64 = 2000;

#[derive(Default)]
pub struct Effects(Vec<BlockedCall>);

impl Effects {
    pub fn add(&mut self, blocked: BlockedCall) {
        let kin = || {
            self.0
                .iter()
                .filter(|seen| (seen.subject, seen.effect.kind) == (blocked.subject, blocked.effect.kind))
        };
        if kin().count() < MOST_KEPT && !kin().any(|seen| is_alike(&seen.effect, &blocked.effect)) {
            self.0.push(blocked);
        }
    }

    /// The kernel saw each of these, so one that doesn't recur is reported all the same.
    pub fn report(mut self, triage: &mut Triage, report: &mut Report) -> Result<()> {
        let lineup = triage.lineup;
        self.0.retain(|BlockedCall { effect, subject, .. }| {
            let library = &lineup.subjects[*subject].library;
            let is_read = |file: &&String| {
                effect.kind == EffectKind::FileRead && effect.call.ends_with(&format!("/{file})"))
            };
            let settings = library.traits.settings_file.as_ref().filter(is_read);
            settings.inspect(|file| {
                report.remark(format!(
                    "{} was kept from reading {file}, so it ran with its defaults.",
                    library.name
                ))
            });
            settings.is_none()
        });
        let attributed =
            self.0.into_iter().map(|blocked| attribute(lineup, blocked)).collect::<Result<Vec<_>>>()?;
        for (blocked, rounds) in
            attributed.iter().filter(|(seen, _)| !lineup.judge.roles[seen.subject].is_old_side)
        {
            let mut blocked = blocked.clone();
            if let (Some(case), Some(1)) = (blocked.case.clone(), rounds) {
                let deadline = Instant::now() + MINIMISING_TIME;
                let mut recurs = |case: &Case| {
                    let seen = (Instant::now() < deadline && !interrupted())
                        .then(|| provoke(lineup, blocked.subject, Some(case), 1, Duration::ZERO));
                    seen.is_some_and(|seen| {
                        seen.is_ok_and(|seen| seen.iter().any(|effect| is_alike(effect, &blocked.effect)))
                    })
                };
                blocked.case = Some(minimise(lineup.judge.primitive, case, &mut recurs));
            }
            let mut finding = describe(lineup, &blocked, rounds.unwrap_or(1), &mut triage.witnesses)?;
            if rounds.is_none() {
                finding.remark = Some(
                    "It was seen during the search, and this input alone doesn't bring it back.".to_owned(),
                );
            }
            let by_old_side = |(seen, _): &(BlockedCall, _)| {
                Some(seen.subject) == lineup.baseline(blocked.subject)
                    && is_alike(&seen.effect, &blocked.effect)
            };
            if attributed.iter().any(by_old_side) {
                finding.share();
            }
            triage.record(blocked.subject, finding, report)?;
        }
        Ok(())
    }
}

/// Finds the subject that has the effect when it runs alone, and after how many calls.
/// A thread can act while another subject is being called, so the first suspect may be the wrong one.
fn attribute(lineup: &Lineup, blocked: BlockedCall) -> Result<(BlockedCall, Option<u64>)> {
    let others = (0..lineup.subjects.len()).filter(|&other| other != blocked.subject).map(|other| (other, 1));
    let repeats = [1, 1 << 10, 1 << 15, u64::MAX].map(|rounds| (blocked.subject, rounds));
    for (subject, rounds) in repeats.into_iter().chain(others).take_while(|_| !interrupted()) {
        if provoke(lineup, subject, blocked.case.as_ref(), rounds, LINGER)?
            .iter()
            .any(|effect| is_alike(effect, &blocked.effect))
        {
            return Ok((BlockedCall { subject, ..blocked }, Some(rounds)));
        }
    }
    Ok((blocked, None))
}

/// The effects of loading a subject in a fresh process, and giving it the case `rounds` times.
pub fn provoke(
    lineup: &Lineup,
    subject: usize,
    case: Option<&Case>,
    rounds: u64,
    linger: Duration,
) -> Result<Vec<Effect>> {
    let mut probes = lineup.probes(Flavour::Plain);
    probes.offers(subject, 0, 0);
    if let Some(case) = case {
        let usual = probes.call(subject, case, case.route());
        if rounds > 1 {
            probes.stress(subject, &state::repeating(&[], case, &usual, rounds - 1, REPEATING_MS));
        }
    }
    std::thread::sleep(linger);
    probes.check()?;
    Ok(probes.blocked_calls().into_iter().map(|blocked| blocked.effect).collect())
}

pub fn describe(
    lineup: &Lineup,
    blocked: &BlockedCall,
    rounds: u64,
    witnesses: &mut Probes,
) -> Result<Finding> {
    let BlockedCall { effect, subject, case } = blocked;
    let mut finding =
        lineup.describe_conduct(*subject, Kind::SideEffect, effect.kind.name(), "", case.as_ref());
    if let Some(case) = case {
        let observed = witnesses.answer(*subject, case);
        lineup.add_evidence(&mut finding, *subject, case, &observed, witnesses);
    }
    let deed = match effect.kind {
        EffectKind::FileRead => "reads a file",
        EffectKind::FileWrite => "writes a file",
        EffectKind::Socket => "opens a socket",
        EffectKind::Process => "starts or signals a process",
    };
    finding.summary = format!("{}{deed}", if lineup.audited.is_some() { "now " } else { "" });
    "The call was blocked. This primitive only computes, so read the code that makes it."
        .clone_into(&mut finding.explanation);
    finding.blocked = Some(effect.call.clone());
    finding.needs = (rounds > 1).then_some(Needs::EarlierCalls { rounds, calls: Vec::new() });
    if let Some(old) = lineup.baseline(*subject)
        && provoke(lineup, old, case.as_ref(), rounds, LINGER)?.iter().any(|old| is_alike(old, effect))
    {
        finding.share();
    }
    witnesses.check().map(|()| finding)
}

/// Temporary files get a new name each time, so two writes are alike if they are in one folder.
fn is_alike(a: &Effect, b: &Effect) -> bool {
    let place = |effect: &Effect| match Path::new(&effect.call).parent() {
        Some(folder) if effect.kind == EffectKind::FileWrite && !folder.as_os_str().is_empty() => {
            folder.to_owned()
        }
        _ => effect.call.clone().into(),
    };
    a.kind == b.kind && place(a) == place(b)
}
