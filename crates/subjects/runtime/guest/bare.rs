//! The system of a program for a bare processor. QEMU runs it as a Linux process, so it makes Linux's calls.

use core::arch::asm;

struct Numbers {
    read: usize,
    write: usize,
    exit: usize,
}

const NUMBERS: Numbers = match cfg!(target_arch = "arm") {
    true => Numbers { read: 3, write: 4, exit: 1 },
    false => Numbers { read: 63, write: 64, exit: 93 },
};

#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    crate::serve::serve()
}

pub fn read(buffer: &mut [u8]) -> isize {
    // SAFETY: the kernel writes only within the buffer.
    unsafe { call(NUMBERS.read, 0, buffer.as_mut_ptr(), buffer.len()) }
}

pub fn write(bytes: &[u8]) -> isize {
    // SAFETY: the kernel only reads the bytes.
    unsafe { call(NUMBERS.write, 1, bytes.as_ptr().cast_mut(), bytes.len()) }
}

pub fn exit() -> ! {
    loop {
        // SAFETY: it takes no memory.
        unsafe { call(NUMBERS.exit, 0, core::ptr::null_mut(), 0) };
    }
}

/// # Safety
/// The call may do what it does with `length` bytes at `address`.
unsafe fn call(number: usize, first: isize, address: *mut u8, length: usize) -> isize {
    let result: isize;
    // SAFETY: as the function requires. No other register changes.
    unsafe {
        // The number goes in r7, which the compiler keeps for itself.
        #[cfg(target_arch = "arm")]
        asm!("push {{r7}}", "mov r7, r3", "svc 0", "pop {{r7}}", in("r3") number, inout("r0") first => result, in("r1") address, in("r2") length);
        #[cfg(target_arch = "aarch64")]
        asm!("svc 0", in("x8") number, inout("x0") first => result, in("x1") address, in("x2") length);
        #[cfg(target_arch = "riscv32")]
        asm!("ecall", in("a7") number, inout("a0") first => result, in("a1") address, in("a2") length);
    }
    result
}
