//! Instruction counts, from Callgrind. They are the same on every run, where times are not.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use dissent_oracles::Case;
use dissent_subjects::Flavour;

use super::frames::{Frame, Symbols};
use super::places::Places;
use super::unmeasured::Unmeasured;
use super::valgrind;
use crate::campaign::Lineup;
use crate::worker::Timed;

const FLAGS: [&str; 6] = [
    "--tool=callgrind",
    "--collect-atstart=no",
    "--combine-dumps=yes",
    "--dump-line=no",
    "--compress-pos=no",
    "--compress-strings=no",
];

/// The instructions of each call.
pub fn each(lineup: &Lineup, subject: usize, cases: &[Case]) -> Result<Vec<u64>> {
    let groups = cases.iter().map(|case| vec![case.clone()]).collect();
    let output = valgrind::run(lineup, subject, &FLAGS[..4], "--callgrind-out-file", Timed::Count(groups))?;
    let totals = output.lines().filter_map(|line| line.strip_prefix("totals: ")?.trim().parse().ok());
    let totals: Vec<u64> = totals.take(cases.len()).collect();
    ensure!(
        totals.len() == cases.len() && !totals.contains(&0),
        Unmeasured::Broken("Callgrind didn't count every call".to_owned())
    );
    Ok(totals)
}

/// The instructions of an average call, by the function that they were written in.
pub fn by_function(lineup: &Lineup, subject: usize, cases: &[Case]) -> Result<BTreeMap<String, u64>> {
    let flags = [&FLAGS[..], &["--dump-instr=yes"]].concat();
    let output =
        valgrind::run(lineup, subject, &flags, "--callgrind-out-file", Timed::Count(vec![cases.to_vec()]))?;
    let subject = &lineup.subjects[subject];
    let artifact = subject.artifact(Flavour::Plain);
    let (library, places) = (artifact.library(), Places::new(subject, artifact, &lineup.spec().name));
    let symbols = Symbols::of(&library)?;
    let (mut counts, mut names) = (BTreeMap::<String, u64>::new(), BTreeMap::new());
    let (mut object, mut function, mut lines) = ("", "", output.lines());
    while let Some(line) = lines.next() {
        match line.split_once('=') {
            Some(("ob", name)) => object = name,
            Some(("fn", name)) => function = name.split('\'').next().unwrap_or(name),
            // The next line holds the cost of the whole call, which is counted where it is spent.
            Some(("calls", _)) => drop(lines.next()),
            _ => {
                let Some((address, count)) = line.strip_prefix("0x").and_then(|rest| rest.split_once(' '))
                else {
                    continue;
                };
                let (Ok(address), Ok(count)) =
                    (u64::from_str_radix(address, 16), count.trim().parse::<u64>())
                else {
                    continue;
                };
                let written_in = (Path::new(object) == library)
                    .then(|| written_in(&places, &symbols, address, &mut names))
                    .flatten();
                let total =
                    counts.entry(written_in.unwrap_or_else(|| valgrind::bare_name(function))).or_default();
                *total = total.saturating_add(count);
            }
        }
    }
    ensure!(!counts.is_empty(), Unmeasured::Broken("Callgrind counted nothing".to_owned()));
    counts.values_mut().for_each(|count| *count /= cases.len() as u64);
    Ok(counts)
}

/// The innermost function of a crate at this address, though it was inlined. `files` remembers where each path leads.
pub(super) fn written_in(
    places: &Places,
    symbols: &Symbols,
    address: u64,
    files: &mut BTreeMap<PathBuf, Option<String>>,
) -> Option<String> {
    for Frame { function, path, .. } in symbols.frames(address) {
        let name = valgrind::bare_name(&function);
        let file = files.entry(path).or_insert_with_key(|path| {
            places.locate(path).map(|(package, file)| format!("{} {}", package.name, file.display()))
        });
        if let Some(file) = file.as_ref().filter(|_| name != "a closure") {
            return Some(format!("{name} ({file})"));
        }
    }
    None
}
