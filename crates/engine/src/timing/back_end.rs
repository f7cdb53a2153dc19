//! Whether Valgrind sees the code that the clock measures.
//!
//! Valgrind presents a processor of its own, without the extensions that it can't run, and a library that
//! chooses its back end as it runs then takes another. So the same calls are made both ways, with a breakpoint on
//! each block of the subject, and the blocks that they reach are compared.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use anyhow::Result;
use dissent_oracles::Case;
use dissent_results::{BackEnd, Note, Report, SeenCode};
use dissent_subjects::Flavour;

use super::frames::Symbols;
use super::machine_code::{self, MachineCode};
use super::places::Places;
use super::unmeasured::measured;
use super::{counts, measure, valgrind};
use crate::campaign::Lineup;
use crate::cpu;
use crate::worker::Timed;

/// A block counts if this many processes all reach it, and one under Valgrind doesn't. That leaves out most of what
/// follows from a library's own random numbers, or from where its memory lies.
const PROCESSES: usize = 3;
const MOST_NAMED: usize = 12;
/// On a virtual machine a step takes about ten microseconds.
const MOST_STEPS: u64 = 250_000;

/// What Valgrind sees of the subject on these cases.
pub fn under_valgrind(lineup: &Lineup, subject: usize, cases: &[Case]) -> Result<BackEnd> {
    let cpu_features = features_under_valgrind(lineup, subject)?;
    let mut hidden_features: Vec<String> = cpu::all_features();
    hidden_features.retain(|feature| !cpu_features.contains(feature));
    let mut back_end = BackEnd { cpu_features, hidden_features, code: SeenCode::Unknown, unseen: Vec::new() };
    if !machine_code::IS_SUPPORTED {
        return Ok(back_end);
    }
    let code = MachineCode::of(&lineup.subjects[subject].artifact(Flavour::Plain).library())?;
    let unseen = if code.asks_processor {
        measured(native_blocks(lineup, subject, cases, &code))?
    } else {
        Ok(Vec::new())
    };
    match unseen {
        Ok(blocks) if !blocks.is_empty() => {
            (back_end.code, back_end.unseen) = (SeenCode::Other, functions(lineup, subject, &blocks)?);
        }
        Ok(_) if !code.links_system_library => back_end.code = SeenCode::Same,
        Ok(_) => {}
        Err(why) => tracing::debug!(%why, "couldn't compare the back ends"),
    }
    Ok(back_end)
}

/// Tells the reader, if Valgrind's counts of these cases may be of other code than the clock's times.
pub fn note_counts(lineup: &Lineup, subject: usize, cases: &[Case], report: &mut Report) -> Result<()> {
    let back_end = measured(under_valgrind(lineup, subject, cases))?;
    if let Some(back_end) = back_end.ok().filter(|back_end| back_end.code != SeenCode::Same) {
        report.note(Note::BackEndUncounted { subject: lineup.subjects[subject].label.clone(), back_end });
    }
    Ok(())
}

/// Whether anything in the subject could do on this processor what it doesn't do under Valgrind.
pub fn may_differ(lineup: &Lineup, subject: usize) -> bool {
    let library = lineup.subjects[subject].artifact(Flavour::Plain).library();
    !machine_code::IS_SUPPORTED
        || !MachineCode::of(&library).is_ok_and(|code| !code.asks_processor && !code.links_system_library)
}

/// The instructions of one call on the processor itself. `None` if they are too many, or can't be counted.
pub fn native_instructions(lineup: &Lineup, subject: usize, case: &Case) -> Result<Option<u64>> {
    let request = Timed::Steps { case: case.clone(), most: MOST_STEPS };
    Ok(measured(measure::fresh(lineup, &[subject], request))?.ok().flatten())
}

fn features_under_valgrind(lineup: &Lineup, subject: usize) -> Result<Vec<String>> {
    static FEATURES: OnceLock<Vec<String>> = OnceLock::new();
    if let Some(features) = FEATURES.get() {
        return Ok(features.clone());
    }
    let features = valgrind::ask(lineup, subject, Timed::Features)?;
    Ok(FEATURES.get_or_init(|| features).clone())
}

/// The blocks that run on the processor itself, and not under Valgrind.
fn native_blocks(lineup: &Lineup, subject: usize, cases: &[Case], code: &MachineCode) -> Result<Vec<u64>> {
    let request = |blocks: &[u64]| Timed::Reach { cases: cases.to_vec(), blocks: blocks.to_vec() };
    let mut blocks = Vec::from_iter(code.blocks.iter().copied());
    for _ in 0..PROCESSES {
        blocks = measure::fresh(lineup, &[subject], request(&blocks))?;
    }
    let seen: BTreeSet<u64> = valgrind::ask(lineup, subject, request(&blocks))?;
    blocks.retain(|block| !seen.contains(block));
    Ok(blocks)
}

/// The functions with the most of these blocks.
fn functions(lineup: &Lineup, subject: usize, blocks: &[u64]) -> Result<Vec<String>> {
    let subject = &lineup.subjects[subject];
    let artifact = subject.artifact(Flavour::Plain);
    let places = Places::new(subject, artifact, &lineup.spec().name);
    let symbols = Symbols::of(&artifact.library())?;
    let (mut sizes, mut files) = (BTreeMap::<String, usize>::new(), BTreeMap::new());
    for &block in blocks {
        let name = counts::written_in(&places, &symbols, block, &mut files).or_else(|| {
            symbols.frames(block).last().map(|outermost| valgrind::bare_name(&outermost.function))
        });
        *sizes.entry(name.unwrap_or_default()).or_default() += 1;
    }
    let mut names: Vec<String> = sizes.keys().cloned().collect();
    names.sort_by_key(|name| std::cmp::Reverse(sizes[name]));
    names.truncate(MOST_NAMED);
    Ok(names)
}
