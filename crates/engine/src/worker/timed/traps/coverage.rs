//! Which of a plain build's code runs, and how much of it, with no help from Valgrind.

#![allow(unsafe_code)]

use std::arch::asm;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64};

use anyhow::{Result, ensure};
use dissent_subjects::Callable;

use super::breakpoints::{self, BREAKPOINT};

/// With this flag set, the processor traps after each instruction.
const TRAP_FLAG: i64 = 0x100;

struct Block {
    address: usize,
    first_byte: u8,
    is_reached: AtomicBool,
}

/// In the order of their addresses.
static BLOCKS: OnceLock<Vec<Block>> = OnceLock::new();
static STEPS_LEFT: AtomicU64 = AtomicU64::new(0);
static LAST_STEP: AtomicI64 = AtomicI64::new(0);

/// Those of the addresses, in the subject's file, that `work` reaches. Each breakpoint goes when it is first hit.
pub fn reached_blocks(subject: &Callable, mut addresses: Vec<u64>, work: impl FnOnce()) -> Result<Vec<u64>> {
    let (base, mut blocks) = (breakpoints::base_of(subject)?, Vec::new());
    addresses.sort_unstable();
    breakpoints::handle_with(note_block)?;
    let loaded = addresses.iter().map(|&address| base + address as usize);
    breakpoints::unlock(loaded.clone())?;
    for address in loaded {
        // SAFETY: the parent decoded an instruction here, and the handler has the list before the subject runs.
        let first_byte = unsafe { breakpoints::replace(address, BREAKPOINT) };
        blocks.push(Block { address, first_byte, is_reached: AtomicBool::new(false) });
    }
    ensure!(BLOCKS.set(blocks).is_ok(), "blocks are watched already");
    work();
    let reached = BLOCKS.get().into_iter().flatten().filter(|block| block.is_reached.load(Relaxed));
    Ok(reached.map(|block| (block.address - base) as u64).collect())
}

extern "C" fn note_block(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: this is a handler, with its own context.
    let next = unsafe { breakpoints::register(context, libc::REG_RIP) };
    *next -= 1;
    let blocks = BLOCKS.get().map_or(&[][..], Vec::as_slice);
    let found = blocks.binary_search_by_key(&(*next as usize), |block| block.address);
    // The subject's own breakpoint would have ended it too.
    let Some(block) = found.ok().map(|at| &blocks[at]).filter(|block| block.first_byte != BREAKPOINT) else {
        std::process::abort()
    };
    block.is_reached.store(true, Relaxed);
    // SAFETY: it puts back what was there.
    unsafe { breakpoints::replace(block.address, block.first_byte) };
}

/// The instructions that `work` runs on this thread, or `None` if they are more than `most`.
pub fn count_steps(most: u64, work: impl FnOnce()) -> Result<Option<u64>> {
    breakpoints::handle_with(note_step)?;
    STEPS_LEFT.store(most, Relaxed);
    // SAFETY: it leaves the stack as it was, and the traps have a handler.
    unsafe { asm!("pushfq", "or qword ptr [rsp], {flag}", "popfq", flag = const TRAP_FLAG) };
    work();
    let left = STEPS_LEFT.swap(0, Relaxed);
    Ok((left > 0).then(|| most - left))
}

extern "C" fn note_step(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: this is a handler, with its own context, and they are two registers.
    let (next, flags) = unsafe {
        (*breakpoints::register(context, libc::REG_RIP), breakpoints::register(context, libc::REG_EFL))
    };
    match STEPS_LEFT.load(Relaxed) {
        0 => *flags &= !TRAP_FLAG,
        // An instruction with a `rep` prefix traps after each of its turns.
        _ if LAST_STEP.swap(next, Relaxed) == next => {}
        left => STEPS_LEFT.store(left - 1, Relaxed),
    }
}
