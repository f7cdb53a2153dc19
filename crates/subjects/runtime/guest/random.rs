//! What the crate getrandom calls where there is no system to ask. The bytes are the same in every run, so that
//! two traces can be compared. They protect nothing.

use core::num::NonZeroI32;
use core::sync::atomic::{AtomicU32, Ordering};

static STATE: AtomicU32 = AtomicU32::new(0x2545_f491);

/// For releases 0.3 and 0.4.
#[unsafe(no_mangle)]
unsafe fn __getrandom_v03_custom(buffer: *mut u8, length: usize) -> Result<(), NonZeroI32> {
    let mut state = STATE.load(Ordering::Relaxed);
    for at in 0..length {
        // Marsaglia's xorshift.
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        // SAFETY: the caller gives a buffer of that length.
        unsafe { buffer.add(at).write((state >> 24) as u8) };
    }
    STATE.store(state, Ordering::Relaxed);
    Ok(())
}

/// For release 0.2. Zero is success.
#[unsafe(no_mangle)]
unsafe fn __getrandom_custom(buffer: *mut u8, length: usize) -> u32 {
    // SAFETY: its caller makes the same promise.
    u32::from(unsafe { __getrandom_v03_custom(buffer, length) }.is_err())
}
