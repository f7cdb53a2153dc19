//! Keeps one call from taking the machine's memory.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A program that asks for a larger block isn't compared, as two sides may rightly round a size differently.
const LARGE: usize = 8 << 20;
/// A larger block is refused. So a side dies of it only if it wants far more than one that gets compared.
const LARGEST: usize = 128 << 20;

static WAS_LARGE: AtomicBool = AtomicBool::new(false);

pub struct Allocator;

/// Whether a large block was asked for, since this was last called.
pub(crate) fn take_was_large() -> bool {
    WAS_LARGE.load(Relaxed) && WAS_LARGE.swap(false, Relaxed)
}

fn admits(size: usize) -> bool {
    if size > LARGE {
        WAS_LARGE.store(true, Relaxed);
    }
    size <= LARGEST
}

// SAFETY: each method passes its arguments on to the system's allocator, or fails as any allocator may.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        if admits(layout.size()) { unsafe { System.alloc(layout) } } else { std::ptr::null_mut() }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        if admits(layout.size()) { unsafe { System.alloc_zeroed(layout) } } else { std::ptr::null_mut() }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        if admits(size) { unsafe { System.realloc(block, layout, size) } } else { std::ptr::null_mut() }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
