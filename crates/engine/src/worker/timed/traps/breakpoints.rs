//! Writing to loaded code, and catching `SIGTRAP`.

#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::ffi::{c_int, c_void};
use std::io;

use anyhow::{Context, Result, ensure};
use dissent_subjects::Callable;

use crate::worker::timed::valgrind;

/// `int3`. After it, the instruction pointer is one past it.
pub const BREAKPOINT: u8 = 0xcc;
const PAGE_BYTES: usize = 4096;

pub type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

pub fn handle_with(handler: Handler) -> Result<()> {
    // SAFETY: zeros are a valid `sigaction`, and the handler has the type that `SA_SIGINFO` asks for.
    let status = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (handler as usize, libc::SA_SIGINFO);
        libc::sigaction(libc::SIGTRAP, &action, std::ptr::null_mut())
    };
    ensure!(status == 0, "can't catch breakpoints: {}", io::Error::last_os_error());
    Ok(())
}

/// One register of the code that a signal interrupted. It resumes with what is written here.
///
/// # Safety
/// `context` is the last argument of a [`Handler`] that is still running.
pub unsafe fn register<'a>(context: *mut c_void, name: c_int) -> &'a mut i64 {
    // SAFETY: as the function requires.
    unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs[name as usize] }
}

/// What to add to an address in the subject's file.
pub fn base_of(subject: &Callable) -> Result<usize> {
    // SAFETY: zeros are a valid `Dl_info`, and `dladdr` only fills it in.
    let found = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(subject.entry_point(), &mut info) != 0).then_some(info.dli_fbase)
    };
    Ok(found.context("can't tell where the subject was loaded")?.expose_provenance())
}

/// Lets the pages of code around these addresses be written. The mapping is private, so the file stays as it is.
pub fn unlock(addresses: impl Iterator<Item = usize>) -> Result<()> {
    let pages: BTreeSet<usize> = addresses.map(|address| address - address % PAGE_BYTES).collect();
    for page in pages.into_iter().map(std::ptr::with_exposed_provenance_mut) {
        // SAFETY: it only adds permissions.
        let status =
            unsafe { libc::mprotect(page, PAGE_BYTES, libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC) };
        ensure!(status == 0, "can't set a breakpoint: {}", io::Error::last_os_error());
    }
    Ok(())
}

/// Returns the byte that was there.
///
/// # Safety
/// The address is unlocked, and is the start of an instruction. A breakpoint there has a handler.
pub unsafe fn replace(address: usize, byte: u8) -> u8 {
    // SAFETY: as the function requires.
    let original = unsafe { std::ptr::with_exposed_provenance_mut::<u8>(address).replace(byte) };
    valgrind::forget_code_at(address);
    original
}
