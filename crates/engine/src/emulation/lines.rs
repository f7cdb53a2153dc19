//! The lines of source that a guest runs. No counters are built into it, so they come from the emulator's log.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::Case;
use dissent_subjects::process::interrupted;
use dissent_subjects::{Guest, Logged, Logging};

use crate::campaign::GUEST_PATIENCE;
use crate::timing::Symbols;
use crate::timing::trace::Code;

/// For all of the cases.
const MOST_TIME: Duration = Duration::from_secs(5);

/// A line from which an instruction ran. The optimiser may have chosen without a branch, so it needn't have mattered.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct LineRun {
    /// As the compiler saw it.
    pub path: PathBuf,
    pub line: usize,
}

/// What the first of `cases` run, as many as there is time for. The guest must be one that can be traced.
pub fn lines_run(guest: &Guest, cases: &[Case]) -> Result<BTreeSet<LineRun>> {
    let code = Code::of(guest)?;
    let mut instructions = BTreeSet::new();
    for start in blocks_run(guest, cases)? {
        let end = code.exit_after(start).map_or(start, |exit| exit.address);
        let mut address = start;
        while address <= end && instructions.insert(address) {
            let Some(instruction) = code.at(address) else { break };
            address += instruction.length;
        }
    }
    let symbols = Symbols::of(&guest.program)?;
    let frames = instructions.into_iter().flat_map(|address| symbols.frames(address.into()));
    Ok(frames.map(|frame| LineRun { path: frame.path, line: frame.line }).collect())
}

fn blocks_run(guest: &Guest, cases: &[Case]) -> Result<BTreeSet<u32>> {
    let (started, mut blocks) = (Instant::now(), BTreeSet::new());
    let mut running = None;
    for call in cases.iter().filter_map(|case| guest.call_for(case)) {
        if interrupted() || started.elapsed() > MOST_TIME {
            break;
        }
        let mut process = running.take().map_or_else(|| guest.start(Some(Logging::NewBlocks)), Ok)?;
        process.send(&call);
        while started.elapsed() < MOST_TIME + GUEST_PATIENCE {
            match process.next(GUEST_PATIENCE) {
                Logged::Line(line) => blocks.extend(translated_address(line)),
                Logged::Answer(outcome) => {
                    running = Some(process).filter(|_| !outcome.status.is_failure());
                    break;
                }
            }
        }
    }
    Ok(blocks)
}

/// From a line such as `0x000200f4:  b580  push {r7, lr}`. A QEMU with no disassembler has one for each block.
fn translated_address(line: &[u8]) -> Option<u32> {
    let (digits, _) = std::str::from_utf8(line.strip_prefix(b"0x")?).ok()?.split_once(':')?;
    u32::from_str_radix(digits, 16).ok()
}
