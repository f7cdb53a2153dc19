//! What is known to bear on a measurement, and how it differs between two runs.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use dissent_results::{CauseKind, ShiftCause};

use super::entry::{Machine, Made};

/// Each is held once, however many runs share it.
#[derive(Default)]
pub struct Contexts {
    pub machines: Interned<Machine>,
    pub tools: Interned<Vec<String>>,
    pub subjects: Interned<Made>,
    pub all: Interned<Context>,
}

/// By positions in [`Contexts`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Context {
    pub machine: u32,
    pub tools: u32,
    pub subjects: [u32; 2],
}

pub struct Interned<T> {
    values: Vec<T>,
    ids: HashMap<T, u32>,
}

impl Contexts {
    pub fn have_one_machine(&self, a: u32, b: u32) -> bool {
        self.all.get(a).machine == self.all.get(b).machine
    }

    pub fn causes(&self, from: u32, to: u32) -> Vec<ShiftCause> {
        let (from, to) = (self.all.get(from), self.all.get(to));
        let differences = [
            (CauseKind::Dependency, from.subjects != to.subjects),
            (CauseKind::Compiler, from.tools != to.tools),
            (CauseKind::Hardware, from.machine != to.machine),
        ];
        let mut causes = Vec::new();
        for (kind, _) in differences.into_iter().filter(|(_, differs)| *differs) {
            let (before, after) = (self.parts(from, kind), self.parts(to, kind));
            causes.push(ShiftCause {
                kind,
                before: only_in(&before, &after),
                after: only_in(&after, &before),
            });
        }
        causes
    }

    fn parts(&self, context: &Context, kind: CauseKind) -> BTreeSet<String> {
        match kind {
            CauseKind::Dependency => {
                let subjects = context.subjects.iter().map(|&id| self.subjects.get(id));
                subjects.flat_map(|subject| subject.crates.split(' ')).map(String::from).collect()
            }
            CauseKind::Compiler => self.tools.get(context.tools).iter().cloned().collect(),
            CauseKind::Hardware => {
                let Machine { cpu, features, cores } = self.machines.get(context.machine);
                features.iter().cloned().chain([cpu.clone(), format!("{cores} cores")]).collect()
            }
        }
    }
}

/// Features are named only where they are all that differs.
fn only_in(own: &BTreeSet<String>, other: &BTreeSet<String>) -> Vec<String> {
    let mut parts = Vec::new();
    for part in own.difference(other) {
        let bare = without_features(part);
        parts.push(if other.iter().any(|it| without_features(it) == bare) { part.clone() } else { bare });
    }
    // Our own adapter mostly changes because the library has.
    parts.sort_by_key(|part| part.starts_with("adapter@"));
    parts
}

fn without_features(part: &str) -> String {
    let (name, features) = part.split_once('+').unwrap_or((part, ""));
    format!("{name}{}", features.find('#').map_or("", |at| &features[at..]))
}

impl<T: Clone + Eq + Hash> Interned<T> {
    pub fn id(&mut self, value: &T) -> u32 {
        if let Some(&id) = self.ids.get(value) {
            return id;
        }
        let id = self.values.len() as u32;
        self.values.push(value.clone());
        self.ids.insert(value.clone(), id);
        id
    }

    fn get(&self, id: u32) -> &T {
        &self.values[id as usize]
    }
}

impl<T> Default for Interned<T> {
    fn default() -> Self {
        Interned { values: Vec::new(), ids: HashMap::new() }
    }
}
