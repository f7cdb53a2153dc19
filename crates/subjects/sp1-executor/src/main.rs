//! Runs one guest in SP1's executor, and prints as JSON what it wrote and what it spent. Nothing is proved.
//!
//! Usage: `dissent-sp1-executor GUEST INPUT MOST_CYCLES`. The guest gets the file `INPUT` as one hint, and
//! answers in its public values. Each time that it writes to [`MARK`], the executor's counters are noted.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::sync::mpsc;

use serde::Serialize;
use sp1_core_executor::{ExecutionError, Executor, HookEnv, Program, SP1Context};
use sp1_stark::SP1CoreOpts;

/// A file descriptor that SP1 doesn't use. The guest's runtime has the same number.
const MARK: u32 = 1000;

#[derive(Serialize)]
struct Run {
    /// In hex.
    output: String,
    marks: Vec<Mark>,
    end: End,
}

/// The counters, from the start of the run.
#[derive(Serialize)]
struct Mark {
    cycles: u64,
    /// The calls of each that was called.
    precompiles: BTreeMap<String, u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
enum End {
    Halted,
    OutOfCycles,
    Failed(String),
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [guest, input, most_cycles] = &arguments[..] else {
        return Err("usage: dissent-sp1-executor GUEST INPUT MOST_CYCLES".into());
    };
    let run = execute(Program::from(&fs::read(guest)?)?, &fs::read(input)?, most_cycles.parse()?);
    println!("{}", serde_json::to_string(&run)?);
    Ok(())
}

fn execute(guest: Program, input: &[u8], most_cycles: u64) -> Run {
    let (sender, marks) = mpsc::channel();
    let note = move |hook: HookEnv, _: &[u8]| {
        sender.send(Mark::of(hook.runtime)).expect("the receiver outlives the executor");
        Vec::new()
    };
    let context = SP1Context::builder().hook(MARK, note).max_cycles(most_cycles).build();
    // The default options would look through the machine's processes. None of them changes a count.
    let mut executor = Executor::with_context(guest, SP1CoreOpts::max(), context);
    executor.write_stdin_slice(input);
    let end = match executor.run_fast() {
        Ok(()) => End::Halted,
        Err(ExecutionError::ExceededCycleLimit(_) | ExecutionError::UnconstrainedCycleLimitExceeded(_)) => {
            End::OutOfCycles
        }
        Err(error) => End::Failed(error.to_string()),
    };
    Run { output: hex::encode(&executor.state.public_values_stream), marks: marks.try_iter().collect(), end }
}

impl Mark {
    fn of(executor: &Executor) -> Self {
        let mut precompiles = BTreeMap::new();
        for (call, &count) in executor.report.syscall_counts.iter() {
            // A precompile is a system call that has a table of its own in a proof.
            if count > 0 && call.should_send() == 1 {
                precompiles.insert(call.to_string(), count);
            }
        }
        Mark { cycles: executor.state.global_clk, precompiles }
    }
}
