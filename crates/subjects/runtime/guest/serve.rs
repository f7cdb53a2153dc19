//! The program around a subject that is built for another processor. `guest.rs` in dissent-subjects
//! is its caller, and `system` is all that it knows of what it runs on.
//!
//! A request is an entry's position, the number of fields, and each field after its length. Those numbers have
//! 32 bits, little-endian. An answer is a line: `dissent`, the status, and the value and the detail in hex.

use crate::api::{Answer, Refusal};
use crate::entries::{self, ENTRIES, LIST};
use crate::system;

/// In place of an entry's position: leak the first field's first byte, to show that a trace would tell.
const CANARY: u32 = u32::MAX - 1;

const OK: u8 = b'0';
const REJECTED: u8 = b'1';
const UNSUPPORTED: u8 = b'2';
const PANICKED: u8 = b'3';

pub fn serve() -> ! {
    #[cfg(not(target_os = "none"))]
    std::panic::set_hook(Box::new(|panic| panicked(entries::describe_caught_panic(panic))));
    loop {
        let entry = read_number();
        let owned: Vec<Vec<u8>> = (0..read_number()).map(|_| read_bytes(read_number() as usize)).collect();
        let fields: Vec<&[u8]> = owned.iter().map(Vec::as_slice).collect();
        let function = match (entry, ENTRIES.get(entry as usize)) {
            (_, Some(entry)) => entry.call,
            (LIST, _) => |_: &[&[u8]]| Ok(entries::listing().into_bytes()),
            (CANARY, _) => canary,
            _ => |_: &[&[u8]]| Err(Refusal::Unsupported),
        };
        match std::panic::catch_unwind(|| dissent_call(function, &fields)) {
            Ok(Ok(value)) => reply(OK, &value, ""),
            Ok(Err(Refusal::Rejected { error, residue })) => reply(REJECTED, &residue, &format!("{error:?}")),
            Ok(Err(Refusal::Unsupported)) => reply(UNSUPPORTED, &[], ""),
            Err(_) => report_panic(),
        }
    }
}

/// A trace runs from here until this returns.
#[unsafe(no_mangle)]
#[inline(never)]
fn dissent_call(function: fn(&[&[u8]]) -> Answer, fields: &[&[u8]]) -> Answer {
    #[cfg(target_os = "zkvm")]
    let _counting = system::Counting::start();
    core::hint::black_box(function)(fields)
}

fn canary(fields: &[&[u8]]) -> Answer {
    static TABLE: [u8; 256] = [0; 256];
    let secret = fields[0][0];
    core::hint::black_box(core::hint::black_box(&TABLE)[usize::from(secret)]);
    for round in 0..secret {
        core::hint::black_box(round);
    }
    Ok(Vec::new())
}

static LAST_PANIC: std::sync::Mutex<String> = std::sync::Mutex::new(String::new());

/// Where a panic unwinds, the subject may yet catch it.
fn panicked(description: String) {
    if let Ok(mut last) = LAST_PANIC.lock() {
        *last = description;
    }
    if cfg!(panic = "abort") {
        report_panic();
    }
}

fn report_panic() -> ! {
    reply(PANICKED, &[], LAST_PANIC.lock().as_deref().map_or("", String::as_str));
    system::exit()
}

#[cfg(target_os = "none")]
#[panic_handler]
fn on_panic(panic: &core::panic::PanicInfo) -> ! {
    panicked(entries::describe_panic(&panic.message().to_string(), panic.location()));
    system::exit()
}

#[cfg(all(target_os = "none", not(dissent_harness)))]
#[global_allocator]
static ALLOCATOR: std::alloc::System = std::alloc::System;

fn read_number() -> u32 {
    let mut bytes = [0; 4];
    read_exactly(&mut bytes);
    u32::from_le_bytes(bytes)
}

fn read_bytes(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    read_exactly(&mut bytes);
    bytes
}

fn read_exactly(mut rest: &mut [u8]) {
    while !rest.is_empty() {
        match system::read(rest) {
            ..=0 => system::exit(),
            count => rest = &mut rest[count as usize..],
        }
    }
}

fn reply(status: u8, value: &[u8], detail: &str) {
    // The subject may have printed a part of a line.
    let mut line = b"\ndissent ".to_vec();
    line.push(status);
    for part in [value, detail.as_bytes()] {
        line.push(b' ');
        for byte in part {
            line.extend([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
        }
    }
    line.push(b'\n');
    let mut rest = line.as_slice();
    while !rest.is_empty() {
        match system::write(rest) {
            ..=0 => system::exit(),
            count => rest = &rest[count as usize..],
        }
    }
}
