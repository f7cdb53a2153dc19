//! The one C function behind which every subject sits. `load.rs` in dissent-subjects is its caller.
//!
//! This is optimised afresh in every subject, so it keeps to plain loops, which cost the compiler least.

use std::cell::Cell;
use std::ffi::c_void;
use std::panic;

use crate::api::Refusal;
use crate::entries::{self, ENTRIES, LIST};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bytes(*const u8, usize);

type Reply = unsafe extern "C" fn(context: *mut c_void, status: u32, value: Bytes, detail: Bytes);

/// In place of an entry's position: return the coverage so far.
const PROFILE: u32 = u32::MAX - 1;
/// In place of an entry's position: return the coverage counters, and zero them.
const COUNTERS: u32 = u32::MAX - 2;
/// A call with no more fields than this allocates nothing.
const USUAL_FIELDS: usize = 8;

thread_local!(static LAST_PANIC: Cell<String> = const { Cell::new(String::new()) });

/// Calls an entry, and hands its answer to `reply`. Errors are put into words only if `explain` is set.
///
/// # Safety
/// `fields` points to `count` readable byte strings, and `reply` may be called with `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dissent_subject(entry: u32, fields: *const Bytes, count: usize, explain: bool, reply: Reply, context: *mut c_void) {
    // SAFETY: the caller vouches for `reply` and `context`, and both strings outlive the call.
    let send = |status, value: &[u8], detail: &str| unsafe {
        reply(context, status, Bytes(value.as_ptr(), value.len()), Bytes(detail.as_ptr(), detail.len()))
    };
    let Some(entry) = ENTRIES.get(entry as usize) else {
        return match entry {
            LIST => send(0, list().as_bytes(), ""),
            PROFILE => send(0, &crate::coverage::profile(), ""),
            COUNTERS => crate::coverage::take_counters(|counters| send(0, counters, "")),
            _ => send(2, &[], ""),
        };
    };
    let mut few: [&[u8]; USUAL_FIELDS] = [&[]; USUAL_FIELDS];
    let mut many: Vec<&[u8]> = Vec::new();
    let values = if count <= USUAL_FIELDS {
        &mut few[..count]
    } else {
        many.resize(count, &[]);
        &mut many[..]
    };
    for (at, value) in values.iter_mut().enumerate() {
        // SAFETY: the caller vouches for `count` byte strings at `fields`.
        *value = unsafe { std::slice::from_raw_parts((*fields.add(at)).0, (*fields.add(at)).1) };
    }
    let values = &*values;
    let answer = || match (entry.call)(values) {
        Ok(value) => (0, value, String::new()),
        Err(Refusal::Rejected { error, residue }) => (1, residue, if explain { format!("{error:?}") } else { String::new() }),
        Err(Refusal::Unsupported) => (2, Vec::new(), String::new()),
    };
    let (status, value, detail) = panic::catch_unwind(answer).unwrap_or_else(|_| (3, Vec::new(), LAST_PANIC.take()));
    send(status, &value, &detail);
}

/// Listing comes before any call, so it also installs the hook that keeps panics off the terminal.
fn list() -> String {
    panic::set_hook(Box::new(|panic| LAST_PANIC.set(entries::describe_caught_panic(panic))));
    entries::listing()
}
