//! Keeps one call from taking the machine's memory, and makes a misuse of memory show the same way each time.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A program that asks for a larger block isn't compared, as two sides may rightly round a size differently.
const LARGE: usize = 8 << 20;
/// A larger block is refused. So a side dies of it only if it wants far more than one that gets compared.
const LARGEST: usize = 128 << 20;

/// It follows each block, so that a write past the end harms nothing else, and is seen when the block is freed.
const GUARD: Guard = [0xd5; 64];
/// What the start of a block holds until it is written.
const FILLER: u8 = 0xa5;
const MOST_FILLED: usize = 1024;

type Guard = [u8; 64];

static WAS_LARGE: AtomicBool = AtomicBool::new(false);

pub struct Allocator;

/// Whether a large block was asked for, or a size given that this processor can't hold, since this was last called.
pub(crate) fn take_was_large() -> bool {
    // Small processors have no atomic swap.
    let was_large = WAS_LARGE.load(Relaxed);
    if was_large {
        WAS_LARGE.store(false, Relaxed);
    }
    was_large
}

pub(crate) fn note_large() {
    WAS_LARGE.store(true, Relaxed);
}

fn admits(size: usize) -> bool {
    if size > LARGE {
        note_large();
    }
    size <= LARGEST
}

/// `None` if the block is refused.
fn with_guard(size: usize, align: usize) -> Option<Layout> {
    admits(size).then(|| Layout::from_size_align(size + GUARD.len(), align).ok())?
}

/// # Safety
/// The block is null, or has `size` bytes and then room for the guard. Nothing has written from `fresh` on.
unsafe fn prepare(block: *mut u8, fresh: usize, size: usize) -> *mut u8 {
    if !block.is_null() {
        // SAFETY: both lie within the block.
        unsafe {
            block.add(fresh.min(size)).write_bytes(FILLER, size.saturating_sub(fresh).min(MOST_FILLED));
            block.add(size).cast::<Guard>().write(GUARD);
        }
    }
    block
}

/// The layout that the system knows a block by. Aborts if something wrote past its end.
///
/// # Safety
/// The block came from [`Allocator`], with this layout.
unsafe fn checked(block: *mut u8, layout: Layout) -> Layout {
    // SAFETY: the guard was put there, and this layout was valid when the block was made.
    unsafe {
        if block.add(layout.size()).cast::<Guard>().read() != GUARD {
            std::process::abort();
        }
        Layout::from_size_align_unchecked(layout.size() + GUARD.len(), layout.align())
    }
}

// SAFETY: each block is the system's, with a guard after it. A method may fail, as those of any allocator may.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(whole) = with_guard(layout.size(), layout.align()) else { return null_mut() };
        // SAFETY: the size isn't zero, and has room for the guard.
        unsafe { prepare(System.alloc(whole), 0, layout.size()) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let Some(whole) = with_guard(layout.size(), layout.align()) else { return null_mut() };
        // SAFETY: as above.
        unsafe { prepare(System.alloc_zeroed(whole), layout.size(), layout.size()) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let Some(whole) = with_guard(size, layout.align()) else { return null_mut() };
        // SAFETY: as above, and the caller vouches for the block.
        unsafe { prepare(System.realloc(block, checked(block, layout), whole.size()), layout.size(), size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller vouches for the block.
        unsafe { System.dealloc(block, checked(block, layout)) }
    }
}
