//! What changed between two runs.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Context, History};

const MOST_NAMED: usize = 4;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Dependency,
    /// Or another part of the system, such as the C library.
    Compiler,
    Hardware,
}

impl History {
    /// The causes, and the same in words.
    pub(super) fn causes(&self, from: &Context, to: &Context) -> (Vec<Cause>, String) {
        let crates = |context: &Context| {
            context
                .subjects
                .iter()
                .flat_map(|&at| self.subjects.0[at as usize].crates.split(' '))
                .map(String::from)
                .collect()
        };
        let tools = |context: &Context| self.tools.0[context.tools as usize].iter().cloned().collect();
        let machine = |context: &Context| {
            let machine = &self.machines.0[context.machine as usize];
            [machine.cpu.clone(), format!("{} cores", machine.cores)]
                .into_iter()
                .chain(machine.features.iter().cloned())
                .collect()
        };
        let all = [
            (
                Cause::Dependency,
                "a dependency",
                (from.subjects != to.subjects).then(|| difference(crates(from), crates(to))),
            ),
            (
                Cause::Compiler,
                "the compiler or the system",
                (from.tools != to.tools).then(|| difference(tools(from), tools(to))),
            ),
            (
                Cause::Hardware,
                "the hardware",
                (from.machine != to.machine).then(|| difference(machine(from), machine(to))),
            ),
        ];
        let changed =
            all.into_iter().filter_map(|(cause, name, how)| Some((cause, format!("{name} ({})", how?))));
        let (causes, words): (Vec<Cause>, Vec<String>) = changed.unzip();
        (causes, if words.is_empty() { "nothing that we know of".to_owned() } else { words.join("; ") })
    }
}

fn difference(before: BTreeSet<String>, after: BTreeSet<String>) -> String {
    // Features are named only where they are all that differs.
    let bare = |word: &str| {
        let (name, features) = word.split_once('+').unwrap_or((word, ""));
        format!("{name}{}", features.find('#').map_or("", |at| &features[at..]))
    };
    let only_in = |own: &BTreeSet<String>, other: &BTreeSet<String>| {
        let shown = |word: &String| {
            if other.iter().any(|it| bare(it) == bare(word)) { word.clone() } else { bare(word) }
        };
        let mut words: Vec<String> = own.difference(other).map(shown).collect();
        // Our own adapter mostly changes because the library has.
        words.sort_by_key(|word| word.starts_with("adapter@"));
        match words.len() {
            0 => "none".to_owned(),
            1..=MOST_NAMED => words.join(", "),
            count => format!("{} and {} more", words[..MOST_NAMED].join(", "), count - MOST_NAMED),
        }
    };
    format!("{} → {}", only_in(&before, &after), only_in(&after, &before))
}
