//! The functions of a subject's adapters, in one list.
//!
//! This is optimised afresh in every subject, so it keeps to plain loops, which cost the compiler least.

use core::fmt::Write;

use crate::api::{Entry, Refusal};

/// In place of an entry's position: list the entries, one on each line.
pub const LIST: u32 = u32::MAX;

pub static ENTRIES: [&Entry; flatten(&mut [])] = {
    let mut entries = [&UNFILLED; flatten(&mut [])];
    flatten(&mut entries);
    entries
};

static UNFILLED: Entry = Entry { primitive: "", mode: "", operation: "", route: "", fields: &[], call: |_| Err(Refusal::Unsupported) };

pub fn listing() -> String {
    let mut lines = String::new();
    for entry in &ENTRIES {
        write_line(&mut lines, entry);
    }
    lines
}

/// A panic's message, with its place.
pub fn describe_panic(message: &str, place: Option<&core::panic::Location>) -> String {
    let Some(place) = place else { return message.to_owned() };
    // Only the crate's own part of the path means anything on another machine.
    let file = place.file();
    let mut own = file.as_bytes();
    for start in 0..file.len() {
        if let rest @ [b's', b'r', b'c', b'/', ..] = &file.as_bytes()[start..] {
            own = rest;
        }
    }
    format!("{message} at {}:{}", String::from_utf8_lossy(own), place.line())
}

#[cfg(not(target_os = "none"))]
pub fn describe_caught_panic(panic: &std::panic::PanicHookInfo) -> String {
    let (literal, formatted) = (panic.payload().downcast_ref::<&str>(), panic.payload().downcast_ref::<String>());
    describe_panic(literal.copied().or(formatted.map(String::as_str)).unwrap_or("panic"), panic.location())
}

#[inline(never)]
fn write_line(lines: &mut String, entry: &Entry) {
    let _ = write!(lines, "{}\t{}\t{}\t{}\t", entry.primitive, entry.mode, entry.operation, entry.route);
    let mut separator = "";
    for field in entry.fields {
        let _ = write!(lines, "{separator}{field}");
        separator = ",";
    }
    let _ = write!(lines, "\n");
}

/// Lists the entries of all the adapters, as far as there is room, and counts them.
const fn flatten(list: &mut [&'static Entry]) -> usize {
    let (mut count, mut adapters) = (0, crate::ADAPTERS);
    while let [adapter, rest @ ..] = adapters {
        let mut blocks = *adapter;
        while let [block, rest @ ..] = blocks {
            let mut primitives = *block;
            while let [primitive, rest @ ..] = primitives {
                let mut entries = *primitive;
                while let [entry, rest @ ..] = entries {
                    if count < list.len() {
                        list[count] = entry;
                    }
                    count += 1;
                    entries = rest;
                }
                primitives = rest;
            }
            blocks = rest;
        }
        adapters = rest;
    }
    count
}
