//! The system of a program for the SP1 zkVM. SP1's own runtime starts it, and supplies its allocator, its
//! `memcpy` and the precompiles. `sp1-executor/src/main.rs` is the other side.

use std::io::Read;
use std::sync::Mutex;

use sp1_zkvm::syscalls::{syscall_halt, syscall_write};

// File descriptors.
const PUBLIC_VALUES: u32 = 13;
const MARK: u32 = 1000;

static UNREAD: Mutex<&[u8]> = Mutex::new(&[]);

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    // All is read now, since a subject passes hints to itself through the same stream.
    let input = sp1_zkvm::read_vec_raw();
    if !input.ptr.is_null() {
        // SAFETY: the runtime has just filled this memory, and never frees it.
        *UNREAD.lock().unwrap() = unsafe { std::slice::from_raw_parts(input.ptr, input.len) };
    }
    crate::serve::serve()
}

pub fn read(buffer: &mut [u8]) -> isize {
    UNREAD.lock().unwrap().read(buffer).map_or(-1, |count| count as isize)
}

pub fn write(bytes: &[u8]) -> isize {
    syscall_write(PUBLIC_VALUES, bytes.as_ptr(), bytes.len());
    bytes.len() as isize
}

pub fn exit() -> ! {
    syscall_halt(0)
}

/// Cycles are counted for as long as it lives.
pub struct Counting;

impl Counting {
    pub fn start() -> Self {
        mark();
        Counting
    }
}

impl Drop for Counting {
    fn drop(&mut self) {
        mark();
    }
}

fn mark() {
    syscall_write(MARK, core::ptr::null(), 0);
}
