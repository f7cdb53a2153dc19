//! Records what guided subjects compare, so that the mutator can give them what they look for.
//!
//! Guided builds are linked to these hooks in place of libFuzzer's own, which cost more than the
//! arithmetic that they trace. Ours return at once on all but a sample of the cases.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

const SLOTS: usize = 1024;
const MOST_NUMBERS: usize = 512;
const MOST_VARIABLE: usize = 64;
const MOST_CASES: usize = 32;
const MOST_STRINGS: usize = 32;
const LONGEST_STRING: usize = 256;

static TRACING: AtomicBool = AtomicBool::new(false);

/// Tracing is on, and there is room for more comparisons of two variables. Arithmetic makes thousands in a case, and fills the log at once.
static HAS_ROOM: AtomicBool = AtomicBool::new(false);

thread_local!(static LOG: RefCell<Log> = const { RefCell::new(Log::new()) });

/// A comparison that came out unequal.
#[derive(Clone, Copy)]
pub struct Numbers {
    pub wanted: u64,
    pub found: u64,
    pub width: usize,
    /// The last constant that matched. It tells apart the steps of a comparison made byte by byte.
    pub after: u64,
}

pub struct Log {
    /// Comparisons with a constant, one for each constant and step.
    pub constant: Vec<Numbers>,
    /// Comparisons of two large values, of which either may be the wanted one.
    pub variable: Vec<Numbers>,
    pub strings: Vec<(Vec<u8>, Vec<u8>)>,
    taken: [u64; SLOTS],
    after: u64,
}

impl Log {
    const fn new() -> Self {
        Log { constant: Vec::new(), variable: Vec::new(), strings: Vec::new(), taken: [0; SLOTS], after: 0 }
    }

    fn constant(&mut self, wanted: u64, found: u64, width: usize) {
        if wanted == found {
            self.after = if width == 1 || wanted > 0xff { wanted } else { self.after };
            return;
        }
        let after = if width == 1 { self.after } else { 0 };
        // A small constant may be a length, and each value that it meets may be the field's.
        let kept = if width == 8 && wanted >> 21 == 0 && wanted > 0xff { found } else { after };
        let mark = (wanted ^ kept.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
        let slot = &mut self.taken[(mark >> 40) as usize % SLOTS];
        if std::mem::replace(slot, mark) != mark && self.constant.len() < MOST_NUMBERS {
            self.constant.push(Numbers { wanted, found, width, after });
        }
    }

    fn variable(&mut self, wanted: u64, found: u64, width: usize) {
        if wanted != found && wanted.min(found) >> 24 != 0 && self.variable.len() < MOST_VARIABLE {
            self.variable.push(Numbers { wanted, found, width, after: 0 });
            HAS_ROOM.store(self.variable.len() < MOST_VARIABLE, Ordering::Relaxed);
        }
    }
}

pub fn trace(on: bool) {
    TRACING.store(on, Ordering::Relaxed);
    HAS_ROOM.store(on, Ordering::Relaxed);
}

/// Hands over what this thread has recorded, and starts afresh.
pub fn take() -> Log {
    LOG.replace(Log::new())
}

#[inline(always)]
fn record(entry: impl FnOnce(&mut Log)) {
    record_if(&TRACING, entry);
}

#[inline(always)]
fn record_if(is_wanted: &AtomicBool, entry: impl FnOnce(&mut Log)) {
    #[cold]
    #[inline(never)]
    fn slowly(entry: impl FnOnce(&mut Log)) {
        // A subject's own thread may still compare things as it ends.
        let _ = LOG.try_with(|log| log.try_borrow_mut().map(|mut log| entry(&mut log)));
    }
    if is_wanted.load(Ordering::Relaxed) {
        slowly(entry);
    }
}

macro_rules! hooks {
    ($($name:ident: $method:ident($number:ty) if $is_wanted:ident,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(wanted: $number, found: $number) {
            record_if(&$is_wanted, move |log| log.$method(wanted.into(), found.into(), size_of::<$number>()));
        }
    )*};
}

hooks! {
    __wrap___sanitizer_cov_trace_const_cmp1: constant(u8) if TRACING,
    __wrap___sanitizer_cov_trace_const_cmp2: constant(u16) if TRACING,
    __wrap___sanitizer_cov_trace_const_cmp4: constant(u32) if TRACING,
    __wrap___sanitizer_cov_trace_const_cmp8: constant(u64) if TRACING,
    __wrap___sanitizer_cov_trace_cmp1: variable(u8) if HAS_ROOM,
    __wrap___sanitizer_cov_trace_cmp2: variable(u16) if HAS_ROOM,
    __wrap___sanitizer_cov_trace_cmp4: variable(u32) if HAS_ROOM,
    __wrap___sanitizer_cov_trace_cmp8: variable(u64) if HAS_ROOM,
}

/// # Safety
/// `cases` has their count, their width in bits, and then each of them, as the compiler lays them out.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap___sanitizer_cov_trace_switch(found: u64, cases: *const u64) {
    record(move |log| {
        // SAFETY: as the function requires.
        let (width, cases) = unsafe {
            (*cases.add(1) as usize / 8, std::slice::from_raw_parts(cases.add(2), *cases as usize))
        };
        // A small value is soon hit by chance, and is most often an enum's tag.
        for &wanted in cases.iter().filter(|&&wanted| wanted > 0xff).take(MOST_CASES) {
            log.constant(wanted, found, width.clamp(1, 8).next_power_of_two());
        }
    });
}

/// # Safety
/// As for `memcmp`.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_memcmp(a: *const c_void, b: *const c_void, length: usize) -> c_int {
    // SAFETY: the caller vouches for `length` readable bytes at both.
    let order = unsafe { libc::memcmp(a, b, length) };
    if order != 0 && length <= LONGEST_STRING {
        // SAFETY: as above. They differ, so neither is empty or null.
        let [a, b] = [a, b].map(|start| unsafe { std::slice::from_raw_parts(start.cast::<u8>(), length) });
        record(|log| {
            let is_repeat = log.strings.last().is_some_and(|(x, y)| x == a || y == b);
            if !is_repeat && log.strings.len() < MOST_STRINGS {
                log.strings.push((a.to_vec(), b.to_vec()));
            }
        });
    }
    order
}

/// # Safety
/// As for `memcmp`.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_bcmp(a: *const c_void, b: *const c_void, length: usize) -> c_int {
    // SAFETY: the requirements are the same.
    unsafe { __wrap_memcmp(a, b, length) }
}
