//! Puts the same cases to every subject, and finds who behaves alike and what tells the rest apart.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::{Case, Generator, Outcome, PLAIN};
use dissent_results::{Finding, Groups, Report};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::budget::Budget;
use super::lineup::Lineup;
use super::triage::Triage;
use super::witnesses;

const FRESH_CASES: usize = 3000;
const LONGEST_CASE: usize = 1024;
const CASES_AT_ONCE: usize = 64;
/// The inputs of findings are always put. Others are for this long, and shrinking takes as long again at most.
const TIME: Duration = Duration::from_secs(4);

/// A wrong answer that the search missed becomes a finding.
pub fn find(
    lineup: &Lineup,
    triage: &mut Triage,
    inputs: &[Vec<u8>],
    budget: &Budget,
    report: &mut Report,
) -> Result<Groups> {
    let (cases, needed) = cases(lineup, inputs, &report.findings, budget);
    let (mut probes, started) = (lineup.probes(Flavour::Plain), Instant::now());
    let (mut answers, mut asked): (Vec<Vec<Outcome>>, _) = (vec![Vec::new(); lineup.subjects.len()], 0);
    for some in cases.chunks(CASES_AT_ONCE) {
        if interrupted() || (asked >= needed && started.elapsed() > TIME) {
            break;
        }
        answers.iter_mut().enumerate().for_each(|(subject, own)| own.extend(probes.batch(subject, some)));
        asked += some.len();
    }
    probes.check()?;
    let mut pursued = HashSet::new();
    for (at, case) in cases[..asked].iter().enumerate() {
        let reading = lineup.judge.primitive.read(case);
        for (subject, answer) in
            answers.iter().map(|own| &own[at]).enumerate().filter(|(_, answer)| answer.is_answer())
        {
            let is_foreseen = lineup.judge.foresees(subject, case, &*reading, answer).is_some();
            if !is_foreseen && pursued.insert((subject, case.operation(), reading.class(), answer.status)) {
                triage.pursue(subject, case, report)?;
            }
        }
    }

    // What a subject can't be given says nothing about it, so a group's answer is that of any member that has one.
    let mut groups: Vec<(Vec<usize>, Vec<Outcome>)> = Vec::new();
    for (subject, own) in
        answers.into_iter().enumerate().filter(|(_, own)| own.iter().any(Outcome::is_answer))
    {
        let is_alike = |theirs: &[Outcome]| {
            own.iter().zip(theirs).all(|(a, b)| a == b || !a.is_answer() || !b.is_answer())
        };
        match groups.iter_mut().find(|group| is_alike(&group.1)) {
            Some((members, theirs)) => {
                members.push(subject);
                theirs
                    .iter_mut()
                    .zip(own)
                    .filter(|(theirs, _)| !theirs.is_answer())
                    .for_each(|(theirs, own)| *theirs = own);
            }
            None => groups.push((vec![subject], own)),
        }
    }
    let (members, answers): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
    let deadline = Instant::now() + TIME;
    let shrink = |at: usize| {
        let outcomes = answers.iter().map(|own| own[at].clone()).collect();
        witnesses::shrink(lineup, &mut probes, &members, &cases[at], outcomes, deadline)
    };
    let inputs = witnesses::choose(lineup, &cases[..asked], &answers).into_iter().map(shrink).collect();
    probes.check()?;
    let labels = |group: &Vec<usize>| group.iter().map(|&at| lineup.subjects[at].label.clone()).collect();
    Ok(Groups::new(members.iter().map(labels).collect(), asked, inputs))
}

/// The findings' inputs come first, and their count is returned too. A case that has killed a subject is left out.
fn cases(lineup: &Lineup, inputs: &[Vec<u8>], findings: &[Finding], budget: &Budget) -> (Vec<Case>, usize) {
    let primitive = lineup.judge.primitive;
    let own = findings.iter().filter(|finding| finding.primitive == lineup.spec().name);
    let is_fatal = |finding: &Finding| finding.outcomes.values().any(|answer| answer.status.is_failure());
    let mut cases: Vec<Case> = own
        .filter(|finding| !is_fatal(finding))
        .filter_map(|finding| finding.call.case(lineup.spec()).ok())
        .collect();
    let needed = cases.len();
    let is_wanted =
        |operation, route| route == PLAIN && budget.operation.is_none_or(|wanted| wanted == operation);
    if let Some(generator) = Generator::new(primitive, is_wanted) {
        let (mut dice, mut buffer) = (fastrand::Rng::with_seed(budget.seed), [0; 128]);
        cases.extend(inputs.iter().map(|input| generator.case(input)));
        for _ in 0..FRESH_CASES {
            let length = Generator::fresh(&mut buffer, &mut dice);
            cases.push(generator.case(&buffer[..length.min(if dice.bool() { 8 } else { 128 })]));
        }
    }
    let mut seen = HashSet::new();
    cases.retain(|case| {
        case.route() == PLAIN
            && case.wire().len() <= LONGEST_CASE
            && primitive.read(case).is_repeatable()
            && seen.insert(case.clone())
    });
    (cases, needed)
}
