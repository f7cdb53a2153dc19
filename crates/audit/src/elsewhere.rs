//! Changed lines that this machine can't run, and the other processors that can.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use dissent_engine::emulation::LineRun;
use dissent_engine::subject::Subject;
use dissent_results::{TargetLines, Unreached, Why};
use dissent_source::{Diff, Line, Platform, Side};
use dissent_subjects::{Flavour, Package, Processor, Workshop, features_without_std};
use serde::{Deserialize, Serialize};

use crate::changed::ChangedCrate;

/// By target, the lines that ran there, in the files of one crate that changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RanElsewhere(BTreeMap<String, BTreeSet<Line>>);

/// What one guest ran.
pub struct GuestRun {
    pub guest: Subject,
    pub processor: Processor,
    pub side: Side,
    pub lines: BTreeSet<LineRun>,
}

impl RanElsewhere {
    pub fn of(runs: &[GuestRun], changed: &ChangedCrate) -> Result<Self> {
        let (files, mut ran) = (changed.changed_files(), RanElsewhere::default());
        for GuestRun { guest, processor, side, lines } in runs {
            let own = ran.0.entry(processor.to_string()).or_default();
            let package = changed.side(*side);
            let mut linked = guest.plan.linked(&package.name);
            let Some(linked) = linked.find(|linked| linked.version == package.version) else { continue };
            let folder = guest.artifact(Flavour::Plain).compiled_in(linked)?;
            for LineRun { path, line } in lines {
                let file = path.strip_prefix(&folder).ok().and_then(|file| file.to_str());
                if let Some(file) = file.filter(|file| files.contains(file)) {
                    own.insert(Line { side: *side, file: file.to_owned(), line: *line });
                }
            }
        }
        Ok(ran)
    }

    pub fn merge(&mut self, other: RanElsewhere) {
        for (target, lines) in other.0 {
            self.0.entry(target).or_default().extend(lines);
        }
    }
}

/// Finds the targets of the lines that never ran here, and marks those lines. The targets are those of `named`
/// that have any, and then as few others as have the rest.
pub fn lay_to_targets(
    workshop: &Workshop,
    changed: &ChangedCrate,
    named: &[Processor],
    ran: &RanElsewhere,
    unreached: &mut [Unreached],
) -> Result<Vec<TargetLines>> {
    let Some(diff) = changed.diff.as_ref().ok().filter(|_| !unreached.is_empty()) else {
        return Ok(Vec::new());
    };
    let mut candidates = Vec::new();
    for &processor in named.iter().chain(Processor::USUAL.iter().filter(|it| !named.contains(it))) {
        let mut lines = BTreeSet::new();
        for side in [Side::Old, Side::New] {
            lines.extend(lines_only_on(workshop, diff, side, changed.side(side), processor)?);
        }
        lines.retain(|line| unreached.iter().any(|place| holds(place, line)));
        candidates.push(Candidate { processor, lines });
    }
    let mut others = candidates.split_off(named.len());
    let mut targets = Vec::new();
    for Candidate { processor, lines } in candidates {
        others.iter_mut().for_each(|other| other.lines.retain(|line| !lines.contains(line)));
        let ran: Option<BTreeSet<Line>> = ran.0.get(processor.triple).map(|ran| ran & &lines);
        targets.extend(mark(processor, true, &lines, ran.as_ref(), unreached));
    }
    // Of equals, `max_by_key` takes the last.
    while let Some(best) = (0..others.len()).rev().max_by_key(|&at| others[at].lines.len()) {
        let Candidate { processor, lines } = others.remove(best);
        others.iter_mut().for_each(|other| other.lines.retain(|line| !lines.contains(line)));
        targets.extend(mark(processor, false, &lines, None, unreached));
    }
    Ok(targets)
}

struct Candidate {
    processor: Processor,
    lines: BTreeSet<Line>,
}

fn lines_only_on(
    workshop: &Workshop,
    diff: &Diff,
    side: Side,
    package: &Package,
    processor: Processor,
) -> Result<BTreeSet<Line>> {
    let features = match processor.is_bare {
        true => features_without_std(package, &package.features).into_iter().collect(),
        false => package.features.clone(),
    };
    let there = Platform { cfg: &workshop.cfg_on(processor)?, features: &features };
    let here = Platform { cfg: workshop.cfg(), features: &package.features };
    Ok(diff.lines_only_on(side, there, here))
}

/// `None` if the processor has no lines of its own.
fn mark(
    processor: Processor,
    is_named: bool,
    lines: &BTreeSet<Line>,
    ran: Option<&BTreeSet<Line>>,
    unreached: &mut [Unreached],
) -> Option<TargetLines> {
    for place in unreached.iter_mut().filter(|place| !place.ran_on_target) {
        place.ran_on_target = ran.is_some_and(|ran| ran.iter().any(|line| holds(place, line)));
        if place.ran_on_target || (place.target.is_none() && lines.iter().any(|line| holds(place, line))) {
            place.target = Some(processor.to_string());
        }
        if place.ran_on_target {
            place.why = Why::NoCoverage;
        }
    }
    (!lines.is_empty()).then(|| TargetLines {
        target: processor.to_string(),
        changed_lines: lines.len(),
        named: is_named,
        ran_lines: ran.map(BTreeSet::len),
    })
}

fn holds(place: &Unreached, line: &Line) -> bool {
    (place.line..=place.end_line).contains(&line.line)
        && place.deleted == (line.side == Side::Old)
        && place.file == line.file
}
