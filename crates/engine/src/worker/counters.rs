//! Our own look at the guided builds' coverage counters, beside libFuzzer's.

#![allow(unsafe_code)]

use std::sync::Mutex;
use std::sync::atomic::AtomicU8;

/// The address and the length of each guided library's counters.
static REGIONS: Mutex<Vec<(usize, usize)>> = Mutex::new(Vec::new());

/// The blocks of bundled C code, counted by `runtime/coverage.h` in dissent-subjects. libFuzzer reads this section.
#[cfg_attr(target_os = "linux", unsafe(link_section = "__libfuzzer_extra_counters"))]
#[unsafe(export_name = "__wrap_c_blocks")]
#[used]
static C_BLOCKS: Blocks = Blocks([const { AtomicU8::new(0) }; 8192]);

#[repr(C, align(64))]
struct Blocks([AtomicU8; 8192]);

/// Most of a library never runs in one search, so its counters are passed over by so many at a time.
const CHUNK: usize = 512;
const IDLE: [u8; CHUNK] = [0; CHUNK];

/// For each region of counters, where it starts and the bits that each counter has yet to show.
pub struct Counters(Vec<(usize, Vec<u8>)>);

impl Counters {
    /// The subjects must be loaded.
    pub fn new() -> Self {
        let regions = REGIONS.lock().expect("nothing panics while it holds the lock");
        Counters(regions.iter().map(|&(start, length)| (start, vec![0xff; length])).collect())
    }

    pub fn with_c_blocks(mut self) -> Self {
        self.0.push((C_BLOCKS.0.as_ptr() as usize, vec![0xff; C_BLOCKS.0.len()]));
        self
    }

    /// Whether some counter shows a bit that it never did before, where `bits` says what a count shows.
    /// It clears the counters.
    #[inline]
    pub fn show_news(&mut self, bits: impl Fn(u8) -> u8) -> bool {
        let mut news = 0;
        for (start, unseen) in &mut self.0 {
            // SAFETY: this region is ours, or a library announced it and is never unloaded. Its own threads may race
            // with us for a counter, as they do with libFuzzer, and any byte is a valid count.
            let counters = unsafe { std::slice::from_raw_parts_mut(*start as *mut u8, unseen.len()) };
            for (counts, unseen) in counters.chunks_mut(CHUNK).zip(unseen.chunks_mut(CHUNK)) {
                if counts == &IDLE[..counts.len()] {
                    continue;
                }
                for (count, unseen) in counts.iter_mut().zip(unseen) {
                    let shown = bits(std::mem::take(count));
                    news |= shown & *unseen;
                    *unseen &= !shown;
                }
            }
        }
        news != 0
    }
}

/// The address and the length of each loaded subject's counters, and then of those of bundled C code.
pub fn regions() -> Vec<(usize, usize)> {
    let mut regions = REGIONS.lock().expect("nothing panics while it holds the lock").clone();
    if !regions.is_empty() {
        regions.push((C_BLOCKS.0.as_ptr() as usize, C_BLOCKS.0.len()));
    }
    regions
}

/// For each counter, whether `work` hits it. The counters are then left as they were.
pub fn footprint(work: impl FnOnce()) -> Vec<u8> {
    let regions = REGIONS.lock().expect("nothing panics while it holds the lock").clone();
    let mut held = vec![0; regions.iter().map(|&(_, length)| length).sum()];
    let exchange = |mut held: &mut [u8]| {
        for &(start, length) in &regions {
            // SAFETY: as in `show_news`.
            let counters = unsafe { std::slice::from_raw_parts_mut(start as *mut u8, length) };
            let (part, rest) = held.split_at_mut(length);
            part.swap_with_slice(counters);
            held = rest;
        }
    };
    exchange(&mut held);
    work();
    exchange(&mut held);
    held.iter_mut().for_each(|count| *count = u8::from(*count != 0));
    held
}

unsafe extern "C" {
    fn __sanitizer_cov_8bit_counters_init(start: *mut u8, end: *mut u8);
}

/// # Safety
/// The counters from `start` to `end` stay writable for as long as the process lives.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap___sanitizer_cov_8bit_counters_init(start: *mut u8, end: *mut u8) {
    let mut regions = REGIONS.lock().expect("nothing panics while it holds the lock");
    // Each crate in a library announces the whole library's counters.
    if regions.iter().all(|&(known, _)| known != start as usize) {
        regions.push((start as usize, end as usize - start as usize));
    }
    // SAFETY: libFuzzer requires the same.
    unsafe { __sanitizer_cov_8bit_counters_init(start, end) }
}
