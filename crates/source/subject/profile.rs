//! The subject's side of coverage: hands out its counters without touching a file.

/// LLVM's runtime defines this symbol beside the constructor that arranges to write a `.profraw`
/// file at exit. Defining it here keeps that constructor out of the link.
// SAFETY: LLVM documents this override, and nothing reads the value.
#[unsafe(no_mangle)]
#[allow(non_upper_case_globals)]
static __llvm_profile_runtime: i32 = 0;

// SAFETY: these are the signatures in compiler-rt's `InstrProfiling.h`.
unsafe extern "C" {
    safe fn __llvm_profile_get_size_for_buffer() -> u64;
    fn __llvm_profile_write_buffer(buffer: *mut u8) -> i32;
}

/// The raw profile of everything since this library was loaded. Empty if the runtime failed,
/// which the reader reports as malformed.
pub fn profile() -> Vec<u8> {
    let mut buffer = vec![0; __llvm_profile_get_size_for_buffer() as usize];
    // SAFETY: the buffer has the size that the runtime asked for, which is fixed at link time.
    let status = unsafe { __llvm_profile_write_buffer(buffer.as_mut_ptr()) };
    if status != 0 {
        buffer.clear();
    }
    buffer
}

// SAFETY: as above.
unsafe extern "C" {
    safe fn __llvm_profile_begin_counters() -> *mut u8;
    safe fn __llvm_profile_end_counters() -> *mut u8;
}

/// Shows `read` the counters, as 64-bit numbers in this machine's byte order, and then zeroes them.
pub fn take_counters(read: impl FnOnce(&[u8])) {
    let (start, end) = (__llvm_profile_begin_counters(), __llvm_profile_end_counters());
    // SAFETY: these are the ends of one writable section. The counters change as this very code
    // runs, so they are only copied and cleared, through raw pointers.
    let copy = unsafe {
        let mut copy = vec![0; end.offset_from(start) as usize];
        std::ptr::copy_nonoverlapping(start, copy.as_mut_ptr(), copy.len());
        start.write_bytes(0, copy.len());
        copy
    };
    read(&copy);
}
