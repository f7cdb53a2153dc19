//! Drives a search: with libFuzzer, or by replaying the corpus on builds that give no feedback.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::{CString, c_char, c_int};
use std::sync::atomic::{AtomicU8, Ordering};

use anyhow::{Result, bail};
use dissent_oracles::{Case, Generator};
use libfuzzer_sys as _;

use super::burst::Burst;
use super::compares;
use super::counters::Counters;
use super::examiner::Examiner;
use super::mutator::Mutator;
use super::protocol::{Guide, Search};

/// libFuzzer takes these for coverage counters, so a new pattern of answers keeps its input.
#[cfg_attr(target_os = "linux", unsafe(link_section = "__libfuzzer_extra_counters"))]
#[used]
static PATTERNS: Patterns = Patterns([const { AtomicU8::new(0) }; 2048]);

#[repr(align(64))]
struct Patterns([AtomicU8; 2048]);

/// Where all subjects agree, the model sees one case in this many: enough to find a fault that they share.
const MODEL_EVERY: u64 = 12;

thread_local!(static ENGINE: RefCell<Option<Engine>> = const { RefCell::new(None) });

struct Engine {
    examiner: Examiner,
    generator: Generator,
    mutator: Mutator,
    burst: Option<Burst>,
    samples_model: bool,
    runs_left: u64,
}

type Callback = unsafe extern "C" fn(data: *const u8, size: usize) -> c_int;

unsafe extern "C" {
    fn LLVMFuzzerRunDriver(
        count: *mut c_int,
        arguments: *mut *mut *const c_char,
        callback: Callback,
    ) -> c_int;
}

/// Returns only if the search can't start.
pub fn run(mut examiner: Examiner, search: Search) -> Result<()> {
    let primitive = examiner.judge.primitive;
    examiner.caller.avoid.clone_from(&search.avoid);
    let is_wanted = |operation| search.operation.is_none_or(|wanted| wanted == operation);
    let offered = |operation, route| {
        is_wanted(operation)
            && examiner.caller.subjects.iter().any(|subject| subject.offers(operation, route))
    };
    let Some(generator) = Generator::new(primitive, offered) else { examiner.finish() };
    let mut openers: Vec<Case> = primitive.examples().into_iter().map(|example| example.case).collect();
    // An operation that is seldom generated, and has no example, is still tried once.
    for operation in
        (0..primitive.spec().operations.len() as u16).filter(|_| !primitive.spec().rules.is_empty())
    {
        if openers.iter().all(|case| case.operation() != operation) {
            openers.push(primitive.honest(operation, 32, &mut fastrand::Rng::with_seed(0)));
        }
    }
    for case in openers.into_iter().filter(|case| is_wanted(case.operation())) {
        examiner.examine(case);
    }
    let runs_left = search.runs.unwrap_or(u64::MAX);
    match &search.guide {
        None => replay(examiner, &generator, &search, runs_left),
        Some(guide) => {
            let mutator = Mutator::new(primitive.spec(), guide.words.clone(), search.seed);
            // A lone subject has only the model to be compared with, and a count of cases is best spent on whole ones.
            let filler =
                primitive.filler().filter(|_| examiner.caller.subjects.len() > 1 && search.runs.is_none());
            let burst = filler.map(|filler| Burst::new(filler, search.seed));
            let samples_model = burst.is_none() && search.runs.is_none();
            ENGINE.set(Some(Engine { examiner, generator, mutator, burst, samples_model, runs_left }));
            drive(&search, guide)
        }
    }
}

fn replay(mut examiner: Examiner, generator: &Generator, search: &Search, runs: u64) -> Result<()> {
    let mut files: Vec<_> = std::fs::read_dir(&search.corpus)?.flatten().map(|entry| entry.path()).collect();
    files.sort_by_cached_key(|file| (file.metadata().map_or(0, |about| about.len()), file.clone()));
    let (mut counters, mut patterns) = (Counters::new().with_c_blocks(), HashSet::new());
    for file in files {
        let is_new_pattern = patterns.insert(examiner.examine(generator.case(&std::fs::read(&file)?)));
        // As for libFuzzer, a count of another magnitude is another feature.
        let is_new_code =
            counters.show_news(|count| count.checked_ilog2().map_or(0, |magnitude| 1 << magnitude));
        if search.prunes && !is_new_pattern && !is_new_code {
            std::fs::remove_file(file)?;
        }
    }
    let (mut dice, mut input) = (fastrand::Rng::with_seed(search.seed), [0; 128]);
    for _ in 0..runs {
        if examiner.caller.board.is_stopped() {
            break;
        }
        examiner.caller.board.count_run();
        let length = Generator::fresh(&mut input, &mut dice);
        examiner.examine(generator.case(&input[..length]));
    }
    examiner.finish()
}

fn drive(search: &Search, guide: &Guide) -> Result<()> {
    // The parent watches for crashes, hangs and memory, so libFuzzer needs no handler and no thread.
    let signals = ["segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz", "usr1", "usr2"];
    let fixed =
        ["dissent", "-verbosity=0", "-rss_limit_mb=0", "-timeout=0", "-detect_leaks=0", "-print_funcs=0"];
    let mut flags: Vec<String> = fixed.map(String::from).into();
    flags.extend(signals.map(|signal| format!("-handle_{signal}=0")));
    flags.extend(guide.dictionary.iter().map(|file| format!("-dict={}", file.display())));
    flags.extend([
        format!("-max_len={}", guide.longest_input),
        "-report_slow_units=1000000".to_owned(),
        // Weighing inputs by their rare features took a quarter of the time, with so many counters.
        "-entropic=0".to_owned(),
        format!("-reload={}", u8::from(guide.reload)),
        // A seed of zero would have libFuzzer choose its own.
        format!("-seed={}", fastrand::Rng::with_seed(search.seed).u32(1..1 << 31)),
        search.corpus.display().to_string(),
    ]);
    let flags = flags.into_iter().map(CString::new).collect::<Result<Vec<_>, _>>()?;
    let mut pointers: Vec<*const c_char> =
        flags.iter().map(|flag| flag.as_ptr()).chain([std::ptr::null()]).collect();
    let (mut count, mut arguments) = (flags.len() as c_int, pointers.as_mut_ptr());
    // SAFETY: these are `count` C strings that outlive the call, and `test` reads only what it is given.
    let status = unsafe { LLVMFuzzerRunDriver(&raw mut count, &raw mut arguments, test) };
    bail!("libFuzzer gave up with status {status}")
}

impl Engine {
    /// Returns whether the input may join the corpus.
    fn test(&mut self, input: &[u8]) -> bool {
        if self.runs_left == 0 || self.examiner.caller.board.is_stopped() {
            self.examiner.finish();
        }
        self.runs_left -= 1;
        self.examiner.caller.board.count_run();
        let turn = self.mutator.turn();
        if turn.is_mutation {
            self.burst();
        }
        let input = turn.stand_in.as_deref().unwrap_or(input);
        let needs_model =
            !(turn.is_mutation && self.samples_model) || self.runs_left.is_multiple_of(MODEL_EVERY);
        compares::trace(turn.depth.is_some());
        let pattern = self.examiner.examine_if(self.generator.case(input), needs_model);
        compares::trace(false);
        PATTERNS.0[(pattern >> 32) as usize % PATTERNS.0.len()].store(1, Ordering::Relaxed);
        if let (Some(depth), Some(case)) = (turn.depth, self.examiner.last_case()) {
            self.mutator.learn(input, case, depth);
        }
        turn.stand_in.is_none()
    }

    fn burst(&mut self) {
        let (Some(burst), Some(case)) = (&mut self.burst, self.examiner.last_case()) else { return };
        if burst.refill(&self.generator, self.examiner.judge.primitive.spec(), case) {
            self.examiner.compare(&burst.cases);
            if burst.reached_new_code() {
                self.mutator.offer(burst.inputs().into_iter());
            }
        }
    }
}

/// # Safety
/// `data` points to `size` readable bytes.
unsafe extern "C" fn test(data: *const u8, size: usize) -> c_int {
    // SAFETY: as the function requires.
    let input = if size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data, size) } };
    let may_be_kept =
        ENGINE.with_borrow_mut(|engine| engine.as_mut().is_some_and(|engine| engine.test(input)));
    if may_be_kept { 0 } else { -1 }
}

/// # Safety
/// `data` points to `room` writable bytes that nothing else uses, of which the first `size` are the input.
#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMFuzzerCustomMutator(data: *mut u8, size: usize, room: usize, _seed: u32) -> usize {
    // SAFETY: as the function requires. libFuzzer's buffer is `-max_len` bytes from `new`, and the
    // part past the input is written before it is read.
    let buffer = unsafe { std::slice::from_raw_parts_mut(data, room.max(size)) };
    ENGINE.with_borrow_mut(|engine| {
        engine
            .as_mut()
            .map_or(size, |engine| engine.mutator.mutate(&engine.generator, buffer, size).min(room))
    })
}
