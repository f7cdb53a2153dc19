//! Requests to Valgrind, from the program that it runs. Outside Valgrind they do nothing.
//!
//! The instruction sequences and the numbers are Valgrind's published client interface.

#![allow(unsafe_code)]

use std::hint::black_box;

/// The function in which memcheck must report a branch, or it wasn't watching.
pub const CANARY: &str = "dissent_taint_canary";

const MEMCHECK: usize = (b'M' as usize) << 24 | (b'C' as usize) << 16;
const CALLGRIND: usize = (b'C' as usize) << 24 | (b'T' as usize) << 16;
const MAKE_UNDEFINED: usize = MEMCHECK + 1;
const DISCARD_TRANSLATIONS: usize = 0x1002;
const DUMP: usize = CALLGRIND;
const TOGGLE_COLLECTION: usize = CALLGRIND + 2;

/// Memcheck then reports each branch and each address that depends on these bytes.
pub fn mark_secret(bytes: &[u8]) {
    request([MAKE_UNDEFINED, bytes.as_ptr().addr(), bytes.len(), 0, 0, 0]);
}

#[inline(never)]
pub fn dissent_taint_canary() {
    let secret = black_box([1u8]);
    mark_secret(&secret);
    // A call that can't be dropped keeps this a branch.
    if black_box(&secret)[0] == 1 {
        request([0x1001, 0, 0, 0, 0, 0]);
    }
}

/// Valgrind would otherwise go on running the instruction that used to be here.
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), allow(dead_code))]
pub fn forget_code_at(address: usize) {
    request([DISCARD_TRANSLATIONS, address, 1, 0, 0, 0]);
}

pub fn count(work: impl FnOnce()) {
    request([TOGGLE_COLLECTION, 0, 0, 0, 0, 0]);
    work();
    request([TOGGLE_COLLECTION, 0, 0, 0, 0, 0]);
}

/// Writes out the counts so far, and starts again from zero.
pub fn dump_counts() {
    request([DUMP, 0, 0, 0, 0, 0]);
}

fn request(arguments: [usize; 6]) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the rotations add up to two whole turns and the exchange is with itself, so a real
    // processor changes only the flags. Valgrind reads the six words, and writes `rdx`.
    unsafe {
        std::arch::asm!("rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") arguments.as_ptr(), inout("rdx") 0usize => _, options(nostack));
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above, with the answer in `x3`.
    unsafe {
        std::arch::asm!("ror x12, x12, #3", "ror x12, x12, #13", "ror x12, x12, #51", "ror x12, x12, #61",
            "orr x10, x10, x10", in("x4") arguments.as_ptr(), inout("x3") 0usize => _, options(nostack));
    }
    black_box(arguments);
}
