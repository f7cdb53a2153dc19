//! Loads a built subject into this process and calls it. `runtime/abi.rs` is the other side.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::path::Path;
use std::sync::atomic::AtomicU8;

use dissent_oracles::{Case, Outcome, Spec, Status};

use crate::Error;
use crate::entries::{self, Entries, Entry, LIST};

#[repr(C)]
#[derive(Clone, Copy)]
struct Bytes(*const u8, usize);

type Reply = unsafe extern "C" fn(context: *mut c_void, status: u32, value: Bytes, detail: Bytes);
type Function = unsafe extern "C" fn(
    entry: u32,
    fields: *const Bytes,
    count: usize,
    explain: bool,
    reply: Reply,
    context: *mut c_void,
);

const PROFILE: u32 = u32::MAX - 1;
const COUNTERS: u32 = u32::MAX - 2;
/// No entry has this position, so the subject answers at once.
const NOTHING: u32 = u32::MAX - 3;
/// A call with no more fields than this allocates nothing.
const USUAL_FIELDS: usize = 8;

/// A subject's library. It is never unloaded, since libFuzzer keeps pointers to its counters.
#[derive(Clone, Copy)]
pub struct Loaded(Function);

/// One mode of a subject, for one primitive.
pub struct Callable {
    library: Loaded,
    entries: Entries,
}

impl Loaded {
    /// This runs the library's code. Only a disposable process may call it, and must be confined first.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let failed = |cause: libloading::Error| {
            Error::Load(std::error::Error::source(&cause).unwrap_or(&cause).to_string())
        };
        // SAFETY: nothing makes foreign code safe, which is why this process is disposable. The
        // symbol has the type that our own `abi.rs` gives it.
        unsafe {
            let library = std::mem::ManuallyDrop::new(libloading::Library::new(path).map_err(failed)?);
            Ok(Loaded(*library.get::<Function>("dissent_subject").map_err(failed)?))
        }
    }

    /// Moves the counters of a reach build that is loaded into `memory`. False if they don't fit.
    ///
    /// # Safety
    /// As [`crate::line_coverage::KEEP_PROFILE`] requires.
    pub unsafe fn keep_profile(path: &Path, memory: *mut u8, length: usize) -> Result<bool, Error> {
        type Keep = unsafe extern "C" fn(*mut u8, usize) -> bool;
        let failed = |cause: libloading::Error| Error::Load(cause.to_string());
        // SAFETY: the symbol has the type that our own module gives it, and the caller vouches for the rest.
        unsafe {
            let library = std::mem::ManuallyDrop::new(libloading::Library::new(path).map_err(failed)?);
            Ok(library.get::<Keep>(crate::line_coverage::KEEP_PROFILE).map_err(failed)?(memory, length))
        }
    }

    /// Has a generated harness that is loaded write the position of each step into `cell`, as the step begins.
    pub fn watch_steps(path: &Path, cell: &'static AtomicU8) -> Result<(), Error> {
        type Watch = extern "C" fn(&'static AtomicU8);
        let failed = |cause: libloading::Error| Error::Load(cause.to_string());
        // SAFETY: it is loaded already, and the symbol has the type that our own runtime gives it.
        unsafe {
            let library = std::mem::ManuallyDrop::new(libloading::Library::new(path).map_err(failed)?);
            library.get::<Watch>(dissent_runtime::wire::WATCH_STEPS).map_err(failed)?(cell);
        }
        Ok(())
    }

    pub fn bind(self, spec: &Spec, mode: &str) -> Result<Callable, Error> {
        let entries = entries::bind(&self.fetch(LIST), spec, mode)?;
        Ok(Callable { library: self, entries })
    }

    fn fetch(self, entry: u32) -> Vec<u8> {
        let mut outcome = Outcome::from(Status::Crash);
        // SAFETY: there are no fields, and `receive` expects an `Outcome`.
        unsafe { (self.0)(entry, [].as_ptr(), 0, false, receive, (&raw mut outcome).cast()) };
        outcome.bytes
    }
}

impl Callable {
    pub fn offers(&self, operation: u16, route: u16) -> bool {
        self.entries[usize::from(operation)][usize::from(route)].is_some()
    }

    /// An address in the subject's code.
    pub fn entry_point(&self) -> *const c_void {
        self.library.0 as *const c_void
    }

    /// The operations and routes that it offers.
    pub fn offered(&self) -> Vec<(u16, u16)> {
        let operations = (0..).zip(&self.entries);
        let all = operations.flat_map(|(at, routes)| (0..routes.len() as u16).map(move |route| (at, route)));
        all.filter(|&(operation, route)| self.offers(operation, route)).collect()
    }

    /// A subject that is called as this one is, and does nothing.
    pub fn hollow(&self) -> Callable {
        let mut entries = self.entries.clone();
        entries.iter_mut().flatten().flatten().for_each(|entry| entry.position = NOTHING);
        Callable { library: self.library, entries }
    }

    /// With `explain`, a rejection carries the library's words.
    pub fn call(&self, case: &Case, route: u16, explain: bool) -> Outcome {
        let mut outcome = Outcome::from(Status::Crash);
        self.call_into(case, route, explain, &mut outcome);
        outcome
    }

    /// As [`call`](Self::call), reusing an outcome's memory.
    pub fn call_into(&self, case: &Case, route: u16, explain: bool, outcome: &mut Outcome) {
        outcome.status = Status::Unsupported;
        outcome.bytes.clear();
        // SAFETY: `receive` expects an `Outcome`.
        unsafe { self.enter(case.wire(), route, explain, receive, (&raw mut *outcome).cast()) };
    }

    /// For timing: calls on a case's wire form where it lies, and never looks at the answer.
    pub fn call_in_place(&self, wire: &[u8]) {
        extern "C" fn ignore(_: *mut c_void, _: u32, _: Bytes, _: Bytes) {}
        // SAFETY: `ignore` needs no context.
        unsafe { self.enter(wire, Case::parts(wire).1, false, ignore, std::ptr::null_mut()) };
    }

    /// The line coverage so far, from a reach build.
    pub fn profile(&self) -> Vec<u8> {
        self.library.fetch(PROFILE)
    }

    /// How often each piece of a reach build has run since this was last called.
    pub fn take_counters(&self, into: &mut Vec<u64>) {
        into.clear();
        into.extend(self.library.fetch(COUNTERS).as_chunks().0.iter().copied().map(u64::from_ne_bytes));
    }

    /// `reply` isn't called if the adapter can't take the case.
    ///
    /// # Safety
    /// `reply` may be called with `context`.
    #[inline]
    unsafe fn enter(&self, wire: &[u8], route: u16, explain: bool, reply: Reply, context: *mut c_void) {
        let (operation, _, values) = Case::parts(wire);
        let Some(Entry { position, binding }) = &self.entries[usize::from(operation)][usize::from(route)]
        else {
            return;
        };
        let (mut few_fields, mut many_fields) = ([&[][..]; USUAL_FIELDS], Vec::new());
        for (index, value) in values.enumerate() {
            match few_fields.get_mut(index) {
                Some(field) => *field = value,
                None => many_fields.push(value),
            }
        }
        let field =
            |index: usize| *few_fields.get(index).unwrap_or_else(|| &many_fields[index - USUAL_FIELDS]);
        if binding.unread_choices.iter().any(|&index| field(index) != [0; 4]) {
            return;
        }
        let (blank, count) = (Bytes(std::ptr::null(), 0), binding.fields.len());
        let (mut few, mut many) = ([blank; USUAL_FIELDS], Vec::new());
        let arguments = few.get_mut(..count).unwrap_or_else(|| {
            many.resize(count, blank);
            &mut many
        });
        for (argument, &index) in arguments.iter_mut().zip(&binding.fields) {
            *argument = Bytes(field(index).as_ptr(), field(index).len());
        }
        // SAFETY: the arguments and the strings that they point to outlive the call.
        unsafe { (self.library.0)(*position, arguments.as_ptr(), count, explain, reply, context) }
    }
}

/// # Safety
/// `context` points to an `Outcome` that nothing else uses, and both strings are readable.
unsafe extern "C" fn receive(context: *mut c_void, status: u32, value: Bytes, detail: Bytes) {
    // SAFETY: as the function requires.
    let (outcome, value, detail) = unsafe {
        (
            &mut *context.cast::<Outcome>(),
            std::slice::from_raw_parts(value.0, value.1),
            std::slice::from_raw_parts(detail.0, detail.1),
        )
    };
    outcome.status =
        *[Status::Ok, Status::Rejected, Status::Unsupported].get(status as usize).unwrap_or(&Status::Panic);
    value.clone_into(&mut outcome.bytes);
    if !detail.is_empty() {
        outcome.detail = String::from_utf8_lossy(&detail[..detail.len().min(2000)]).into_owned();
    }
}
