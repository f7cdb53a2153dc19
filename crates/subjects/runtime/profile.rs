//! The subject's side of coverage: hands out its counters without touching a file, or keeps them
//! in memory that outlives the process. `coverage/kept.rs` in dissent-source reads that memory.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// LLVM's runtime defines this symbol beside the constructor that arranges to write a `.profraw`
/// file at exit. Defining it here keeps that constructor out of the link.
// SAFETY: LLVM documents this override, and nothing reads the value.
#[unsafe(no_mangle)]
#[allow(non_upper_case_globals)]
static __llvm_profile_runtime: i32 = 0;

/// Instrumented code adds this to the address of every counter.
// SAFETY: LLVM defines it as a weak 64-bit integer, for a runtime to set.
#[unsafe(no_mangle)]
#[allow(non_upper_case_globals)]
static mut __llvm_profile_counter_bias: isize = 0;

// SAFETY: these are the signatures in compiler-rt's `InstrProfiling.h`.
unsafe extern "C" {
    safe fn __llvm_profile_get_size_for_buffer() -> u64;
    fn __llvm_profile_write_buffer(buffer: *mut u8) -> i32;
    safe fn __llvm_profile_begin_counters() -> *mut u8;
    safe fn __llvm_profile_end_counters() -> *mut u8;
}

const MAX_STOPS: usize = 1024;

/// The start of the kept memory. The counters follow it, and then a raw profile that describes them.
#[repr(C)]
struct Kept {
    magic: [u8; 8],
    counter_bytes: usize,
    profile_bytes: usize,
    /// Where calls were left unfinished: an address in the library, and how often.
    stops: [[usize; 2]; MAX_STOPS],
}

static KEPT: AtomicPtr<Kept> = AtomicPtr::new(std::ptr::null_mut());

/// The profile of everything since this library was loaded. Empty if the runtime failed, which the
/// reader reports as malformed.
pub fn profile() -> Vec<u8> {
    let kept = KEPT.load(Relaxed);
    if !kept.is_null() {
        // SAFETY: `dissent_keep_profile` checked that this much is there.
        return unsafe {
            copy(kept.cast(), size_of::<Kept>() + (*kept).counter_bytes + (*kept).profile_bytes)
        };
    }
    let mut buffer = vec![0; __llvm_profile_get_size_for_buffer() as usize];
    // SAFETY: the buffer has the size that the runtime asked for, which is fixed at link time.
    let status = unsafe { __llvm_profile_write_buffer(buffer.as_mut_ptr()) };
    if status != 0 {
        buffer.clear();
    }
    buffer
}

/// Shows `read` the counters, as 64-bit numbers in this machine's byte order, and then zeroes them.
pub fn take_counters(read: impl FnOnce(&[u8])) {
    let kept = KEPT.load(Relaxed);
    // SAFETY: the counters lie in one writable section, or just after the head of the kept memory.
    let taken = unsafe {
        let mut start = __llvm_profile_begin_counters();
        if !kept.is_null() {
            (&raw mut (*kept).stops).write_bytes(0, 1);
            start = kept.add(1).cast();
        }
        let taken = copy(start, counter_bytes());
        start.write_bytes(0, taken.len());
        taken
    };
    read(&taken);
}

/// Moves the profile into `memory`, where it is always up to date, and from then on notes where a
/// panic or a fatal signal stops the code. Returns false if it doesn't fit, or was moved before.
///
/// # Safety
/// `memory` is `length` zero bytes, aligned to eight, that stay writable for as long as the library
/// is loaded. No other thread is running the library.
#[cfg(target_os = "linux")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dissent_keep_profile(memory: *mut u8, length: usize) -> bool {
    let (raw, counter_bytes) = (profile(), counter_bytes());
    if !KEPT.load(Relaxed).is_null()
        || raw.is_empty()
        || length < size_of::<Kept>() + counter_bytes + raw.len()
    {
        return false;
    }
    let kept = memory.cast::<Kept>();
    // SAFETY: the caller vouches for the memory, and all of this fits in it.
    unsafe {
        let counters = kept.add(1).cast::<u8>();
        counters.copy_from(__llvm_profile_begin_counters(), counter_bytes);
        counters.add(counter_bytes).copy_from(raw.as_ptr(), raw.len());
        (*kept).counter_bytes = counter_bytes;
        (*kept).profile_bytes = raw.len();
        (*kept).magic = *b"dissent1";
        let bias = counters.expose_provenance().wrapping_sub(__llvm_profile_begin_counters().addr());
        (&raw mut __llvm_profile_counter_bias).write_volatile(bias as isize);
    }
    KEPT.store(kept, Relaxed);
    stops::watch();
    true
}

fn counter_bytes() -> usize {
    __llvm_profile_end_counters().addr() - __llvm_profile_begin_counters().addr()
}

/// The counters change as this very code runs, so no reference to them is ever made.
///
/// # Safety
/// `start` points to `length` readable bytes.
unsafe fn copy(start: *const u8, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    // SAFETY: the caller vouches for the source, and the target was just made.
    unsafe { bytes.as_mut_ptr().copy_from(start, length) };
    bytes
}

/// Most counts are worked out from others, on the assumption that every call returns. Where one
/// doesn't, the reader needs the stack to put them right.
#[cfg(target_os = "linux")]
mod stops {
    use std::sync::atomic::AtomicBool;

    use super::{KEPT, MAX_STOPS, Relaxed, c_int, c_void};

    const SIGTRAP: c_int = 5;
    const SIGSEGV: c_int = 11;
    /// The others are ILL, ABRT, BUS, FPE and TERM.
    const SIGNALS: [c_int; 7] = [SIGTRAP, SIGSEGV, 4, 6, 7, 8, 15];
    /// Lets the handler run when the stack has overflowed.
    const SA_ONSTACK: c_int = 0x0800_0000;
    const SA_SIGINFO: c_int = 4;
    /// The unwinder needs more than Rust sets aside for a handler.
    const HANDLER_STACK_BYTES: usize = 256 << 10;
    /// More than a stack of 8 MiB can hold. It only bounds the walk of a damaged one.
    const MAX_FRAMES: usize = 1 << 20;

    /// `struct sigaction`, as glibc and musl have it on 64-bit x86 and Arm.
    #[repr(C)]
    #[derive(Clone, Copy)]
    struct Action {
        handler: usize,
        mask: [u64; 16],
        flags: c_int,
        restorer: usize,
    }

    /// `stack_t`.
    #[repr(C)]
    struct Stack {
        start: *mut u8,
        flags: c_int,
        length: usize,
    }

    /// The start of `siginfo_t`.
    #[repr(C)]
    struct Information {
        signal: c_int,
        error: c_int,
        code: c_int,
    }

    const DEFAULT: Action = Action { handler: 0, mask: [0; 16], flags: 0, restorer: 0 };
    static IS_DYING: AtomicBool = AtomicBool::new(false);
    /// By signal.
    static mut FORMER: [Action; 16] = [DEFAULT; 16];

    // SAFETY: these are the signatures in `signal.h` and `unwind.h`, and the linker's name for the
    // first byte of this library.
    unsafe extern "C" {
        fn sigaction(signal: c_int, action: *const Action, former: *mut Action) -> c_int;
        fn sigaltstack(stack: *const Stack, former: *mut Stack) -> c_int;
        safe fn raise(signal: c_int) -> c_int;
        fn _Unwind_Backtrace(
            visit: unsafe extern "C" fn(*mut c_void, *mut usize) -> c_int,
            seen: *mut usize,
        ) -> c_int;
        fn _Unwind_GetIPInfo(frame: *mut c_void, is_exact: *mut c_int) -> usize;
        static __ehdr_start: u8;
    }

    pub fn watch() {
        let former = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            note_stack();
            former(panic)
        }));
        let start = vec![0u8; HANDLER_STACK_BYTES].leak().as_mut_ptr();
        // SAFETY: the stack is never freed.
        unsafe { sigaltstack(&Stack { start, flags: 0, length: HANDLER_STACK_BYTES }, std::ptr::null_mut()) };
        for signal in SIGNALS {
            let flags = if signal == SIGSEGV { SA_SIGINFO | SA_ONSTACK } else { SA_SIGINFO };
            let action = Action { handler: on_signal as *const () as usize, flags, ..DEFAULT };
            // SAFETY: both actions are valid, and this runs once, before any handler reads `FORMER`.
            unsafe { sigaction(signal, &action, &raw mut FORMER[signal as usize]) };
        }
    }

    /// Leaves the signal to whatever would have had it, so the process ends as it would have.
    unsafe extern "C" fn on_signal(signal: c_int, information: *const Information, _: *mut c_void) {
        // SAFETY: `watch` stored the former action, and the kernel passes valid information.
        let is_fault = unsafe {
            sigaction(signal, &raw const FORMER[signal as usize], std::ptr::null_mut());
            (*information).code > 0 && signal != SIGTRAP
        };
        // Rust answers an overflow with an abort, on the same stack.
        if !IS_DYING.swap(true, Relaxed) {
            note_stack();
        }
        // A fault comes again by itself, as its instruction is retried.
        if !is_fault {
            raise(signal);
        }
    }

    fn note_stack() {
        // SAFETY: `note_frame` has the signature that the unwinder expects.
        unsafe { _Unwind_Backtrace(note_frame, &mut 0) };
    }

    /// Returns zero to go on to the next frame.
    unsafe extern "C" fn note_frame(frame: *mut c_void, seen: *mut usize) -> c_int {
        let mut is_exact = 0;
        // SAFETY: the unwinder passes a valid frame and our own counter, and `KEPT` was set before
        // `watch`. Threads that stop at once can lose a count, but can't write out of bounds.
        unsafe {
            let address = _Unwind_GetIPInfo(frame, &mut is_exact);
            // A return address lies just after its call.
            let address = address.wrapping_sub(usize::from(is_exact == 0));
            let address = address.wrapping_sub((&raw const __ehdr_start).addr());
            let stops = (&raw mut (*KEPT.load(Relaxed)).stops).cast::<[usize; 2]>();
            for stop in (0..MAX_STOPS).map(|at| stops.add(at)) {
                let [known, count] = stop.read_volatile();
                if count == 0 || known == address {
                    stop.write_volatile([address, count + 1]);
                    break;
                }
            }
            *seen += 1;
            c_int::from(*seen >= MAX_FRAMES)
        }
    }
}
