//! The system of a program for Linux.

use std::io::{self, Read, Write};

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    crate::serve::serve()
}

pub fn read(buffer: &mut [u8]) -> isize {
    io::stdin().read(buffer).map_or(-1, |count| count as isize)
}

pub fn write(bytes: &[u8]) -> isize {
    io::stdout().write_all(bytes).map_or(-1, |()| bytes.len() as isize)
}

pub fn exit() -> ! {
    std::process::exit(0)
}
