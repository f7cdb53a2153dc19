//! Makes memcheck report a division by a secret, which by itself it lets pass.
//!
//! Memcheck takes a whole quotient for undefined if any bit of either operand is. So each division becomes a
//! breakpoint, whose handler resumes in a stub. The stub divides, branches on the quotient, and jumps back.
//! A division leaves the flags undefined, so the branch disturbs nothing.

#![allow(unsafe_code)]

use std::arch::naked_asm;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::hint::black_box;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use dissent_subjects::Callable;
use memmap2::MmapMut;

use super::breakpoints::{self, BREAKPOINT};
use crate::worker::timed::division::Division;
use crate::worker::timed::valgrind;

const STUB_BYTES: usize = 80;

/// From the address of each division to that of its stub.
static STUBS: OnceLock<BTreeMap<usize, usize>> = OnceLock::new();

/// Sets the breakpoints, and springs the canary.
pub fn watch_divisions(subject: &Callable, divisions: &[Division]) -> Result<()> {
    let base = breakpoints::base_of(subject)?;
    let canary = Division { address: 0, bytes: vec![0xf7, 0xf6], is_relative: false };
    let canary_at = (dissent_division_canary as *const ()).expose_provenance() + CANARY_DIVIDES_AT;
    let mut loaded = vec![(canary_at, &canary)];
    loaded.extend(divisions.iter().map(|division| (base + division.address as usize, division)));

    let (mut memory, mut stubs) = (MmapMut::map_anon(loaded.len() * STUB_BYTES)?, BTreeMap::new());
    for (&(address, division), slot) in loaded.iter().zip(memory.chunks_mut(STUB_BYTES)) {
        let stub_at = slot.as_ptr().expose_provenance();
        let code = stub(division, address, stub_at)?;
        slot[..code.len()].copy_from_slice(&code);
        stubs.insert(address, stub_at);
    }
    std::mem::forget(memory.make_exec()?);
    ensure!(STUBS.set(stubs).is_ok(), "divisions are watched already");

    breakpoints::handle_with(resume_in_stub)?;
    breakpoints::unlock(loaded.iter().map(|(address, _)| *address))?;
    for (address, _) in loaded {
        // SAFETY: the parent decoded an instruction here, and the handler knows its stub.
        unsafe { breakpoints::replace(address, BREAKPOINT) };
    }
    let secret = black_box([7u8]);
    valgrind::mark_secret(&secret);
    black_box(dissent_division_canary(black_box(&secret)[0].into(), 3));
    Ok(())
}

/// The code to run at `stub_at` in place of the division at `address`.
fn stub(division: &Division, address: usize, stub_at: usize) -> Result<Vec<u8>> {
    let mut code = division.bytes.clone();
    if division.is_relative {
        let distance = code.last_chunk_mut::<4>().context("a division is cut short")?;
        let moved = i64::from(i32::from_le_bytes(*distance)) + address as i64 - stub_at as i64;
        *distance = i32::try_from(moved).context("a divisor is out of its stub's reach")?.to_le_bytes();
    }
    // The 128 bytes below the stack pointer belong to the function that divides.
    code.extend([0x48, 0x8d, 0x64, 0x24, 0x80]); // lea rsp, [rsp - 128]
    code.extend([0xff, 0x35, 20, 0, 0, 0]); // push [resume]
    code.extend([0xff, 0x15, 22, 0, 0, 0]); // call [check]
    code.extend([0x48, 0x8d, 0xa4, 0x24, 136, 0, 0, 0]); // lea rsp, [rsp + 136]
    code.extend([0xff, 0x25, 0, 0, 0, 0]); // jmp [resume]
    let (resume, check) = (address + division.bytes.len(), dissent_check_quotient as *const ());
    code.extend(resume.to_le_bytes());
    code.extend(check.expose_provenance().to_le_bytes());
    Ok(code)
}

extern "C" fn resume_in_stub(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: this is a handler, with its own context.
    let next = unsafe { breakpoints::register(context, libc::REG_RIP) };
    match STUBS.get().and_then(|stubs| stubs.get(&(*next as usize - 1))) {
        Some(&stub) => *next = stub as i64,
        // The subject's own breakpoint would have ended it too.
        None => std::process::abort(),
    }
}

/// Its unwinding table skips the stub, so that in a report the division seems to have called it.
// SAFETY: only stubs call it, and it changes nothing but the flags.
#[unsafe(naked)]
extern "C" fn dissent_check_quotient() {
    naked_asm!(
        ".cfi_startproc",
        ".cfi_def_cfa rsp, 144",
        ".cfi_offset rip, -136",
        "test al, 1",
        "jz 2f",
        "nop",
        "2: ret",
        ".cfi_endproc",
    )
}

const CANARY_DIVIDES_AT: usize = 4;

// SAFETY: it follows the C calling convention.
#[unsafe(naked)]
extern "C" fn dissent_division_canary(dividend: u32, divisor: u32) -> u32 {
    naked_asm!("mov eax, edi", "xor edx, edx", "div esi", "ret")
}
