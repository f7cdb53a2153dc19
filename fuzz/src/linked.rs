//! Subjects that are linked in, as the judge calls them.

use std::cell::RefCell;
use std::panic;
use std::sync::Once;

use dissent_oracles::{Binding, Caller, Case, Outcome, Spec, Status};
use semver::Version;

use crate::api::{Answer, Entry, Refusal};

/// One mode of one library.
#[derive(Clone)]
pub struct Subject {
    pub library: &'static str,
    pub mode: &'static str,
    pub version: Version,
    entries: Vec<&'static Entry>,
}

impl Subject {
    /// A subject for each mode in an adapter's `ENTRIES`.
    pub fn modes(library: &'static str, version: &str, adapter: &[&[&'static [Entry]]]) -> Vec<Subject> {
        let version: Version = version.parse().expect("a declaration pins a release");
        let mut subjects: Vec<Subject> = Vec::new();
        // Functions that only parse are there to be timed.
        for entry in
            adapter.iter().copied().flatten().copied().flatten().filter(|entry| entry.mode != "parsing")
        {
            let mode = if entry.mode.is_empty() { "default" } else { entry.mode };
            match subjects.iter_mut().find(|subject| subject.mode == mode) {
                Some(subject) => subject.entries.push(entry),
                None => {
                    subjects.push(Subject { library, mode, version: version.clone(), entries: vec![entry] })
                }
            }
        }
        subjects
    }

    /// With only the functions for one primitive, if it has any.
    pub fn for_primitive(&self, name: &str) -> Option<Subject> {
        let entries: Vec<_> = self.entries.iter().copied().filter(|entry| entry.primitive == name).collect();
        (!entries.is_empty()).then(|| Subject { entries, ..self.clone() })
    }

    /// The name that enters a finding's id.
    pub fn name(&self) -> String {
        match self.mode {
            "default" => self.library.to_owned(),
            mode => format!("{}/{mode}", self.library),
        }
    }
}

/// For each subject, operation and route: the function that answers, if there is one.
pub struct Linked(Vec<Vec<Vec<Option<Function>>>>);

#[derive(Clone)]
struct Function {
    call: fn(&[&[u8]]) -> Answer,
    binding: Binding,
}

impl Linked {
    /// Panics if an adapter names something that the primitive lacks.
    pub fn new(spec: &Spec, subjects: &[Subject]) -> Self {
        let table = |subject: &Subject| {
            let mut table: Vec<_> =
                spec.operations.iter().map(|operation| vec![None; operation.routes.len()]).collect();
            for entry in &subject.entries {
                let binding = Binding::new(spec, entry.operation, entry.route, entry.fields.iter().copied())
                    .expect("an adapter names only what its primitive has");
                let slot = &mut table[usize::from(binding.operation)][usize::from(binding.route)];
                *slot = Some(Function { call: entry.call, binding });
            }
            table
        };
        let_subjects_unwind();
        Linked(subjects.iter().map(table).collect())
    }
}

impl Caller for &Linked {
    fn call(&mut self, subject: usize, case: &Case, route: u16) -> Outcome {
        let function = self.0[subject][usize::from(case.operation())][usize::from(route)].as_ref();
        let Some(function) = function.filter(|function| function.binding.takes(case)) else {
            return Status::Unsupported.into();
        };
        let arguments: Vec<&[u8]> = function.binding.fields.iter().map(|&at| case.field(at)).collect();
        SUBJECT_PANIC.set(Some(String::new()));
        let answer = panic::catch_unwind(|| (function.call)(&arguments));
        let message = SUBJECT_PANIC.take().unwrap_or_default();
        match answer {
            Ok(Ok(value)) => Outcome::ok(value),
            Ok(Err(Refusal::Rejected { residue, .. })) => Outcome { bytes: residue, ..Outcome::rejected() },
            Ok(Err(Refusal::Unsupported)) => Status::Unsupported.into(),
            Err(_) => Outcome::explained(Status::Panic, message),
        }
    }
}

thread_local! {
    /// Present while a subject runs, to receive its panic message.
    static SUBJECT_PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// libfuzzer-sys installs a hook that aborts on any panic. A subject's panic is an outcome for the
/// judge, since some routes are documented to panic, so only the others still reach that hook.
fn let_subjects_unwind() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match SUBJECT_PANIC.take() {
            Some(_) => SUBJECT_PANIC.set(Some(panic.to_string())),
            None => previous(panic),
        }));
    });
}
