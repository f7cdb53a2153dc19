//! Memory that a worker and its parent share. It says what the worker is doing, and outlives it.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize};

use dissent_oracles::{Case, Spec};
use memmap2::MmapRaw;

use super::tally::{Counts, Mark, Tally};

/// [`Cells`], and then [`CountCells`] for each operation and subject.
pub struct Board(MmapRaw);

type CountCells = [AtomicU64; Mark::COUNT];

/// Any bytes are a valid value of this, as a subject may overwrite it.
#[repr(C)]
struct Cells {
    stop: AtomicU8,
    inside: AtomicU8,
    /// A generated harness writes the position of its step in hand here.
    step: AtomicU8,
    subject: AtomicUsize,
    calls: AtomicU64,
    comparisons: AtomicU64,
    successes: AtomicU64,
    runs: AtomicU64,
    route: AtomicUsize,
    length: AtomicUsize,
    case: [AtomicU8; Case::LIMIT],
}

impl Board {
    /// A new board, and the file through which a child can have it too.
    pub fn create(subjects: usize, operations: usize) -> io::Result<(Self, File)> {
        let file = tempfile::tempfile()?;
        file.set_len((size_of::<Cells>() + subjects * operations * size_of::<CountCells>()) as u64)?;
        Ok((Self::open(&file)?, file))
    }

    pub fn open(file: &File) -> io::Result<Self> {
        let map = MmapRaw::map_raw(file)?;
        if map.len() >= size_of::<Cells>() { Ok(Board(map)) } else { Err(io::ErrorKind::InvalidInput.into()) }
    }

    fn cells(&self) -> &Cells {
        // SAFETY: the mapping is page-aligned, has at least this size and lives as long as `self`. `Cells`
        // is all atomic integers, so the other process's writes can't make it invalid.
        unsafe { &*self.0.as_ptr().cast::<Cells>() }
    }

    #[inline]
    fn counts(&self) -> &[CountCells] {
        let length = (self.0.len() - size_of::<Cells>()) / size_of::<CountCells>();
        // SAFETY: as for `cells`. These lie within the mapping, and the size of `Cells` is a multiple of
        // their alignment, since it holds the same type.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().add(size_of::<Cells>()).cast(), length) }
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

    pub fn step(&self) -> usize {
        self.cells().step.load(Relaxed).into()
    }

    pub fn step_cell(&'static self) -> &'static AtomicU8 {
        &self.cells().step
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

    #[inline]
    pub fn count_comparison(&self, is_accepted: bool) {
        add(&self.cells().comparisons, 1);
        add(&self.cells().successes, is_accepted.into());
    }

    pub fn comparisons(&self) -> u64 {
        self.cells().comparisons.load(Relaxed)
    }

    /// `subjects` is the count that the board was made for.
    #[inline]
    pub fn mark(&self, subjects: usize, subject: usize, operation: u16, mark: Mark) {
        add(&self.counts()[usize::from(operation) * subjects + subject][mark as usize], 1);
    }

    pub fn tally(&self, subjects: usize) -> Tally {
        let successes = self.cells().successes.load(Relaxed);
        let mut tally = Tally { comparisons: self.comparisons(), successes, ..Tally::default() };
        for (at, cells) in self.counts().iter().enumerate() {
            let counts = cells.each_ref().map(|cell| cell.load(Relaxed));
            if counts != [0; Mark::COUNT] {
                tally.counts.insert((at % subjects, (at / subjects) as u16), Counts(counts));
            }
        }
        tally
    }
}

/// Only the worker's main thread counts, so this needs no locked instruction.
#[inline]
fn add(cell: &AtomicU64, amount: u64) {
    cell.store(cell.load(Relaxed).wrapping_add(amount), Relaxed);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_operation_or_subject_stands_for_another() {
        let (subjects, operations) = (70, 300);
        let (parents, file) = Board::create(subjects, operations).unwrap();
        let workers = Board::open(&file).unwrap();
        workers.mark(subjects, 1, 64, Mark::ComparedOk);
        workers.mark(subjects, 69, 299, Mark::Withheld);
        let tally = parents.tally(subjects);
        assert_eq!(Vec::from_iter(tally.counts.keys()), [&(1, 64), &(69, 299)]);
        assert_eq!((tally.of(1, 64).accepted(), tally.of(69, 299).withheld()), (1, 1));
    }
}
