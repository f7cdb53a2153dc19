//! Runs a program's steps in order.

#![allow(unsafe_code)]

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicPtr, AtomicU8, Ordering::Relaxed};

use crate::memory;
use crate::reader::Reader;
use crate::step::Step;
use crate::transcript::Transcript;

/// Reads its arguments, makes one call, and writes what came of it. `None` if it lacked an argument.
pub type Function = for<'a> fn(&Step<'a>, &mut Transcript) -> Option<()>;

pub struct Harness {
    /// In the order of their ids.
    pub functions: &'static [(u32, Function)],
    /// The crate's own version numbers.
    pub versions: &'static [&'static str],
}

pub enum Ending {
    /// The transcript.
    Returned(Vec<u8>),
    /// The same, where the last call returned an error.
    Refused(Vec<u8>),
    /// The program names a function that isn't here, or took too much memory.
    NotComparable,
}

/// Where the position of the step in hand is written, so that it is known after a crash.
static STEP_IN_HAND: AtomicPtr<AtomicU8> = AtomicPtr::new(std::ptr::null_mut());

#[unsafe(no_mangle)]
pub extern "C" fn dissent_watch_steps(cell: &'static AtomicU8) {
    STEP_IN_HAND.store(std::ptr::from_ref(cell).cast_mut(), Relaxed);
}

impl Harness {
    /// A panic goes on to the caller, once the program's values have been dropped.
    pub fn run(&self, program: &[u8]) -> Ending {
        memory::take_was_large();
        let (step, mut transcript) = (Step::new(), Transcript::new(self.versions));
        let ran = panic::catch_unwind(AssertUnwindSafe(|| self.run_steps(program, &step, &mut transcript)));
        let dropped = step.finish();
        match ran.and_then(|is_whole| dropped.map(|()| is_whole)) {
            _ if memory::take_was_large() => Ending::NotComparable,
            Err(payload) => panic::resume_unwind(payload),
            Ok(None) => Ending::NotComparable,
            Ok(Some(())) if transcript.is_refusal => Ending::Refused(transcript.bytes),
            Ok(Some(())) => Ending::Returned(transcript.bytes),
        }
    }

    fn run_steps<'a>(&self, program: &'a [u8], step: &Step<'a>, transcript: &mut Transcript) -> Option<()> {
        let reader = Reader::new(program);
        for position in (0..u8::MAX).take_while(|_| !reader.is_empty()) {
            let id = reader.u32()?;
            let found = self.functions.binary_search_by_key(&id, |function| function.0).ok()?;
            // SAFETY: the pointer is null, or came from a `'static` reference.
            if let Some(cell) = unsafe { STEP_IN_HAND.load(Relaxed).as_ref() } {
                cell.store(position, Relaxed);
            }
            step.begin(position, reader.bytes()?);
            let was_refusal = std::mem::take(&mut transcript.is_refusal);
            let was_called = (self.functions[found].1)(step, transcript).is_some();
            transcript.is_refusal |= was_refusal && !was_called;
            transcript.end_step(was_called);
        }
        Some(())
    }
}
