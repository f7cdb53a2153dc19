//! In `audit --base`, a change that the project plainly can't meet is listed and doesn't fail. It can't if no
//! dependent's source names a function or a type that shows the change. When in doubt, it can.

use std::collections::{BTreeSet, HashSet};

use dissent_engine::campaign::{Calls, Campaign};
use dissent_oracles::calls::{Interface, Shape};
use dissent_oracles::{Case, Kind, Status};
use dissent_results::{Finding, Remark};

use super::dependents::Dependents;
use crate::causes::Tracer;

/// Lets those of a generated job's `findings` pass that the dependents can't meet. Returns their positions.
pub fn exempt(
    tracer: &Tracer,
    campaign: &Campaign,
    dependents: &Dependents,
    findings: &mut [Finding],
) -> Vec<usize> {
    let lineup = tracer.lineup;
    let (subject, package) = (lineup.subjects.len() - 1, &lineup.subjects[0].library.package);
    let may_pass = |finding: &Finding| {
        let is_answer =
            finding.outcomes.values().all(|it| !matches!(it.status, Status::Crash | Status::Hang));
        matches!(finding.kind, Kind::Divergence | Kind::Crash)
            && is_answer
            && finding.audited.as_ref() == Some(package)
    };
    if !findings.iter().any(|it| it.fails && may_pass(it)) {
        return Vec::new();
    }
    let (Some(words), Some(interface)) = (dependents.words(), lineup.interface()) else { return Vec::new() };
    let named = named_functions(interface, &words);
    let is_named =
        |case: &Case| lineup.program(case).is_none_or(|it| it.steps.iter().any(|step| named[step.function]));
    // A function that they do name may run the same lines, though no difference was seen through it.
    let programs: Vec<Case> = campaign.programs().into_iter().filter(is_named).collect();
    let theirs = if programs.is_empty() {
        Some(Default::default())
    } else {
        tracer.trace(subject, Calls::once(&programs))
    };
    let Some(theirs) = theirs else { return Vec::new() };

    let is_beyond_them = |finding: &Finding| {
        let others = campaign.examples.iter().filter(|it| it.class.as_ref() == Some(&finding.class));
        let is_run = |line: &dissent_results::ChangedLine| {
            theirs.iter().any(|it| it.hit.file == line.file && it.hit.line == line.line)
        };
        may_pass(finding)
            && finding.needs.iter().all(|needs| matches!(needs, dissent_results::Needs::OverflowChecks))
            && finding.call.case(lineup.spec()).is_ok_and(|case| !is_named(&case))
            && !others.into_iter().any(|example| is_named(&example.case))
            && !finding.lines.is_empty()
            && !finding.lines.iter().any(is_run)
    };
    let met: BTreeSet<Option<String>> =
        findings.iter().filter(|it| !is_beyond_them(it)).map(|it| it.change.clone()).collect();
    let mut exempted = Vec::new();
    for (at, finding) in
        findings.iter_mut().enumerate().filter(|(_, it)| it.fails && !met.contains(&it.change))
    {
        finding.fails = false;
        finding.remarks.push(Remark::NotMet { dependents: dependents.names() });
        exempted.push(at);
    }
    exempted
}

/// By function: whether source with these words could call it. It can if it names the function or its type, or can
/// get a value that the function takes.
fn named_functions(interface: &Interface, words: &HashSet<String>) -> Vec<bool> {
    let mut named: Vec<bool> =
        interface.functions.iter().map(|it| it.mentions.iter().any(|word| words.contains(word))).collect();
    loop {
        let makers = interface.functions.iter().zip(&named).filter(|(_, is_named)| **is_named);
        let had: HashSet<usize> =
            makers.flat_map(|(function, _)| &function.outputs).map(|output| output.kind).collect();
        let mut has_changed = false;
        for (function, is_named) in interface.functions.iter().zip(&mut named).filter(|(it, _)| it.is_member)
        {
            for argument in &function.arguments {
                argument.walk(&mut |shape| {
                    if matches!(shape, Shape::Value { kind, .. } if had.contains(kind)) {
                        has_changed |= !std::mem::replace(is_named, true);
                    }
                });
            }
        }
        if !has_changed {
            return named;
        }
    }
}
