//! Memory that a worker and its parent share. It says what the worker is doing, and outlives it.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize};

use dissent_oracles::{Case, Spec};
use memmap2::MmapRaw;

pub struct Board(MmapRaw);

/// Any bytes are a valid value of this, as a subject may overwrite it.
#[repr(C)]
struct Cells {
    stop: AtomicU8,
    inside: AtomicU8,
    subject: AtomicUsize,
    calls: AtomicU64,
    comparisons: AtomicU64,
    successes: AtomicU64,
    runs: AtomicU64,
    accepted: AtomicU64,
    answered: AtomicU64,
    route: AtomicUsize,
    length: AtomicUsize,
    case: [AtomicU8; Case::LIMIT],
}

/// How much a search really did.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub comparisons: u64,
    /// Those of them in which some subject answered `ok`.
    pub successes: u64,
    /// A bit for each operation on which some subject answered `ok`.
    pub accepted: u64,
    /// A bit for each subject that answered anything.
    pub answered: u64,
}

impl Board {
    /// A new board, and the file through which a child can have it too.
    pub fn create() -> io::Result<(Self, File)> {
        let file = tempfile::tempfile()?;
        file.set_len(size_of::<Cells>() as u64)?;
        Ok((Self::open(&file)?, file))
    }

    pub fn open(file: &File) -> io::Result<Self> {
        let map = MmapRaw::map_raw(file)?;
        if map.len() == size_of::<Cells>() { Ok(Board(map)) } else { Err(io::ErrorKind::InvalidInput.into()) }
    }

    fn cells(&self) -> &Cells {
        // SAFETY: the mapping is page-aligned, has this size and lives as long as `self`. `Cells`
        // is all atomic integers, so the other process's writes can't make it invalid.
        unsafe { &*self.0.as_ptr().cast::<Cells>() }
    }

    /// Says that the subject's code is about to run: on a case, or with none as it is loaded.
    /// Only one thread may call this.
    pub fn enter(&self, subject: usize, call: Option<(&Case, u16)>) {
        let cells = self.cells();
        let wire = call.map_or(&[][..], |(case, _)| case.wire());
        let length = wire.len().min(Case::LIMIT);
        // SAFETY: `length` fits both sides, and atomics may be written through a shared reference.
        // The parent reads these bytes only when this thread is dead or blocked.
        unsafe {
            std::ptr::copy_nonoverlapping(wire.as_ptr(), cells.case.as_ptr().cast_mut().cast(), length)
        };
        cells.route.store(call.map_or(0, |(_, route)| route.into()), Relaxed);
        cells.length.store(length, Relaxed);
        cells.subject.store(subject, Relaxed);
        cells.inside.store(1, Relaxed);
        self.beat();
    }

    pub fn leave(&self) {
        self.cells().inside.store(0, Relaxed);
    }

    /// Shows that the worker is alive. Threads may lose each other's beats, which does no harm.
    pub fn beat(&self) {
        self.cells().calls.store(self.calls().wrapping_add(1), Relaxed);
    }

    pub fn calls(&self) -> u64 {
        self.cells().calls.load(Relaxed)
    }

    pub fn is_inside(&self) -> bool {
        self.cells().inside.load(Relaxed) != 0
    }

    /// The subject that ran last, and the case that it was given.
    pub fn last_call(&self, spec: &Spec) -> (usize, Option<Case>) {
        let cells = self.cells();
        let wire = cells.case.iter().take(cells.length.load(Relaxed)).map(|byte| byte.load(Relaxed));
        let route = cells.route.load(Relaxed);
        let case = Case::from_wire(spec, &wire.collect::<Vec<u8>>())
            .filter(|case| route < spec.operation_of(case).routes.len());
        (cells.subject.load(Relaxed), case.map(|case| case.via(route as u16)))
    }

    pub fn stop(&self) {
        self.cells().stop.store(1, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.cells().stop.load(Relaxed) != 0
    }

    /// Counts one of the fuzzer's inputs.
    pub fn count_run(&self) {
        self.cells().runs.store(self.runs().wrapping_add(1), Relaxed);
    }

    pub fn runs(&self) -> u64 {
        self.cells().runs.load(Relaxed)
    }

    pub fn post(&self, tally: Tally) {
        let cells = self.cells();
        cells.comparisons.store(tally.comparisons, Relaxed);
        cells.successes.store(tally.successes, Relaxed);
        cells.accepted.store(tally.accepted, Relaxed);
        cells.answered.store(tally.answered, Relaxed);
    }

    pub fn tally(&self) -> Tally {
        let Cells { comparisons, successes, accepted, answered, .. } = self.cells();
        let [comparisons, successes, accepted, answered] =
            [comparisons, successes, accepted, answered].map(|cell| cell.load(Relaxed));
        Tally { comparisons, successes, accepted, answered }
    }
}

impl Tally {
    /// The most subjects in one run, as each has a bit.
    pub const MOST_SUBJECTS: usize = 64;

    pub fn count(&mut self, case: &Case, subject: usize, is_accepted: bool) {
        let accepted = u64::from(is_accepted);
        self.add(Tally {
            comparisons: 1,
            successes: accepted,
            accepted: accepted << case.operation(),
            answered: 1 << subject,
        });
    }

    pub fn add(&mut self, other: Tally) {
        self.comparisons = self.comparisons.saturating_add(other.comparisons);
        self.successes = self.successes.saturating_add(other.successes);
        self.accepted |= other.accepted;
        self.answered |= other.answered;
    }
}
