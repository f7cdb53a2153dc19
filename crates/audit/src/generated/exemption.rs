//! In `audit --base`, a change that the project plainly can't meet is listed and doesn't fail. It can't if the
//! functions that its dependents could call neither show the change nor run its lines. When in doubt, it can.

use std::collections::BTreeSet;

use anyhow::Result;
use dissent_engine::campaign::{Aim, Calls, Campaign};
use dissent_oracles::{Case, Kind, Status};
use dissent_results::{ChangedLine, Finding, Needs, Remark};

use super::callable::{callable_functions, with_makers};
use super::constants::{constants_of, named_constants_differ, only_constant};
use super::dependents::Dependents;
use crate::causes::{Trace, Tracer};

/// Lets those of a generated job's `findings` pass that the dependents can't meet. Returns their positions.
pub fn exempt(
    tracer: &Tracer,
    campaign: &Campaign,
    aim: &Aim,
    dependents: &Dependents,
    findings: &mut [Finding],
) -> Result<Vec<usize>> {
    let lineup = tracer.lineup;
    let (subject, package) = (lineup.subjects.len() - 1, &lineup.subjects[0].library.package);
    if !findings.iter().any(|it| it.fails && may_pass(it, package)) {
        return Ok(Vec::new());
    }
    let (Some(words), Some(interface)) = (dependents.words(), lineup.interface()) else {
        return Ok(Vec::new());
    };
    let callable = callable_functions(interface, words);
    let is_theirs = |case: &Case| {
        lineup.program(case).is_none_or(|it| it.steps.iter().all(|step| callable[step.function]))
    };
    let is_met_outright = |finding: &Finding| {
        if let Some(function) = constants_of(lineup, finding).filter(|_| may_pass(finding, package)) {
            return named_constants_differ(lineup, interface, function, words);
        }
        let mut others = campaign.examples.iter().filter(|it| it.class.as_ref() == Some(&finding.class));
        !may_pass(finding, package)
            || !finding
                .call
                .case(lineup.spec())
                .is_ok_and(|case| !is_theirs(&case) && !lies_in_last_call(tracer, finding, &case, &callable))
            || others.any(|example| is_theirs(&example.case))
    };
    let mut met = changes_of(findings, is_met_outright);
    if findings.iter().all(|it| !it.fails || met.contains(&it.change)) {
        return Ok(Vec::new());
    }

    // A function that they can call may lead to the same code, though the example doesn't go through it.
    let Some(mut within) = campaign.search_within(&with_makers(interface, &callable), aim)? else {
        return Ok(Vec::new());
    };
    // Those that they name have all been compared.
    within.differing.retain(|case| only_constant(lineup, case).is_none());
    let programs = [within.programs, within.differing.clone()].concat();
    let ran = match programs.is_empty() {
        true => Some(Default::default()),
        false => tracer.trace(subject, Calls::once(&programs)),
    };
    let Some(ran) = ran else { return Ok(Vec::new()) };
    let is_reached = |finding: &Finding| match finding.lines.is_empty() {
        true => !ran.is_empty() || !within.differing.is_empty(),
        false => runs_any(&ran, &finding.lines),
    };
    met.extend(changes_of(findings, is_reached));

    let mut exempted = Vec::new();
    for (at, finding) in
        findings.iter_mut().enumerate().filter(|(_, it)| it.fails && !met.contains(&it.change))
    {
        finding.fails = false;
        finding.remarks.push(Remark::NotMet { dependents: dependents.names() });
        exempted.push(at);
    }
    Ok(exempted)
}

/// Whether they can make the example's last call, and the change is in that call. They may come by its values in
/// ways that no harness knows.
fn lies_in_last_call(tracer: &Tracer, finding: &Finding, example: &Case, callable: &[bool]) -> bool {
    let lineup = tracer.lineup;
    let Some((program, interface)) = lineup.program(example).zip(lineup.interface()) else { return true };
    if !program.steps.last().is_some_and(|step| callable[step.function]) {
        return false;
    }
    let earlier = Vec::from_iter(program.before_last_step().map(|earlier| earlier.case(interface)));
    tracer
        .trace(lineup.subjects.len() - 1, Calls::once(&earlier))
        .is_none_or(|ran| !runs_any(&ran, &finding.lines))
}

fn runs_any(ran: &Trace, lines: &[ChangedLine]) -> bool {
    lines.iter().any(|line| ran.iter().any(|it| it.hit.file == line.file && it.hit.line == line.line))
}

/// Only a changed answer or a panic of the crate itself.
fn may_pass(finding: &Finding, package: &String) -> bool {
    matches!(finding.kind, Kind::Divergence | Kind::Crash)
        && finding.outcomes.values().all(|it| !matches!(it.status, Status::Crash | Status::Hang))
        && !matches!(finding.needs, Some(Needs::Threads { .. }))
        && finding.audited.as_ref() == Some(package)
}

fn changes_of(findings: &[Finding], holds: impl Fn(&Finding) -> bool) -> BTreeSet<Option<String>> {
    findings.iter().filter(|it| holds(it)).map(|it| it.change.clone()).collect()
}
