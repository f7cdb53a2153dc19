//! The processor time that another process has used, to the nanosecond. A busy machine doesn't add to it.

#![allow(unsafe_code)]

use std::time::Duration;

/// `None` once the process is gone.
#[cfg(target_os = "linux")]
pub fn cpu_time(process: u32) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: each call writes only to the variable that it is given.
    let is_read = unsafe {
        libc::clock_getcpuclockid(process.cast_signed(), &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(target_os = "linux"))]
pub fn cpu_time(_: u32) -> Option<Duration> {
    None
}
