//! Instruction counts, from Callgrind. They are the same on every run, where times are not.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use dissent_oracles::Case;
use dissent_subjects::Flavour;

use super::unmeasured::Unmeasured;
use super::valgrind;
use crate::campaign::Lineup;
use crate::subject::Subject;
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
    let library = subject.artifact(Flavour::Plain).library();
    let symbols = addr2line::Loader::new(&library)
        .map_err(|cause| Unmeasured::Broken(format!("its debug information is unreadable: {cause}")))?;
    let (mut counts, mut names) = (BTreeMap::<String, u64>::new(), BTreeMap::<String, Option<String>>::new());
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
                    .then(|| written_in(subject, &symbols, address, &mut names))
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
fn written_in(
    subject: &Subject,
    symbols: &addr2line::Loader,
    address: u64,
    files: &mut BTreeMap<String, Option<String>>,
) -> Option<String> {
    let mut frames = symbols.find_frames(address).ok()?;
    while let Some(frame) = frames.next().ok()? {
        let Some((path, function)) = frame.location.and_then(|location| location.file).zip(frame.function)
        else {
            continue;
        };
        let locate = || {
            valgrind::locate(subject, path.as_ref())
                .map(|(package, file)| format!("{} {}", package.name, file.display()))
        };
        let name = valgrind::bare_name(&function.demangle().ok()?);
        if let Some(file) =
            files.entry(path.to_owned()).or_insert_with(locate).as_ref().filter(|_| name != "a closure")
        {
            return Some(format!("{name} ({file})"));
        }
    }
    None
}
