//! What a search has learnt of the functions that take a worker down or touch the system.

use std::collections::{HashMap, HashSet};

use dissent_oracles::calls::{Interface, Restraint, Step};
use dissent_subjects::confine::{Effect, EffectKind};

/// Different blocked calls of one function, after which it has shown what it does. Each takes a trip to the parent.
const MOST_BLOCKED: u32 = 100;
/// Of one function and one kind, that only the new side makes, and that are looked into.
const MOST_FOLLOWED: u32 = 3;
/// Once so many functions of one name have been held back, all are: `shl` or `pow` can have dozens of impls.
const TELLING_NAMESAKES: usize = 3;

#[derive(Default)]
pub struct Hazards {
    /// By function.
    restraints: HashMap<usize, Restraint>,
    blocked: HashMap<usize, u32>,
    followed: HashMap<(Option<usize>, EffectKind), u32>,
    /// What the old side has been seen to reach for.
    old_objects: HashSet<Object>,
    /// Deaths that a fresh process didn't show: of the old side, and of the new.
    pub passing_deaths: [u32; 2],
}

/// What a blocked call was about, whichever system call asked for it.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Object(EffectKind, String);

impl Hazards {
    pub fn restrain(&mut self, interface: &Interface, fatal: &Step) {
        let restraint = self.restraints.entry(fatal.function).or_default();
        *restraint = restraint.after(interface, fatal);
        tracing::debug!(function = interface.functions[fatal.function].name, ?restraint, "restrained");
    }

    pub fn restraints(&self, interface: &Interface) -> Vec<Restraint> {
        let last_name = |at: usize| interface.functions[at].name.rsplit("::").next();
        let mut namesakes: HashMap<Option<&str>, usize> = HashMap::new();
        for (&at, _) in self.restraints.iter().filter(|(_, it)| **it != Restraint::SetAside) {
            *namesakes.entry(last_name(at)).or_default() += 1;
        }
        let restraint = |at: usize| {
            let is_likely = namesakes.get(&last_name(at)).is_some_and(|&count| count >= TELLING_NAMESAKES);
            let own = self.restraints.get(&at).copied().unwrap_or_default();
            own.max(if is_likely { Restraint::Small } else { Restraint::None })
        };
        (0..interface.functions.len()).map(restraint).collect()
    }

    /// The same restraints, with every function set aside that isn't allowed.
    pub fn with_only(&self, is_allowed: &[bool]) -> Hazards {
        let mut restraints = self.restraints.clone();
        restraints
            .extend((0..is_allowed.len()).filter(|&at| !is_allowed[at]).map(|at| (at, Restraint::SetAside)));
        Hazards { restraints, ..Hazards::default() }
    }

    /// Returns whether the function has just been set aside.
    pub fn add_old_effect(&mut self, function: Option<usize>, effect: &Effect) -> bool {
        self.old_objects.insert(Object::of(effect));
        let Some(function) = function else { return false };
        let count = self.blocked.entry(function).or_default();
        *count += 1;
        *count == MOST_BLOCKED
            && self.restraints.insert(function, Restraint::SetAside) != Some(Restraint::SetAside)
    }

    pub fn old_side_has(&self, effect: &Effect) -> bool {
        self.old_objects.contains(&Object::of(effect))
    }

    pub fn is_worth_following(&mut self, function: Option<usize>, effect: &Effect) -> bool {
        if self.old_side_has(effect) {
            return false;
        }
        let count = self.followed.entry((function, effect.kind)).or_default();
        *count += 1;
        *count <= MOST_FOLLOWED
    }
}

impl Object {
    pub fn of(effect: &Effect) -> Object {
        let path = effect.call.split_once('(').map(|(_, path)| path);
        Object(effect.kind, without_keys(path.unwrap_or(&effect.call)))
    }
}

/// Each side lies in a folder of the cache that is named by a digest, and may look beside itself, as for symbols.
fn without_keys(path: &str) -> String {
    const SHORTEST_KEY: usize = 16;
    let is_key = |part: &&str| part.len() >= SHORTEST_KEY && part.bytes().all(|it| it.is_ascii_hexdigit());
    let Some((_, entry)) = path.rsplit_once("/builds/") else { return path.to_owned() };
    let parts: Vec<&str> = entry.split(['/', '-', '.']).filter(is_key).collect();
    parts.into_iter().fold(path.to_owned(), |path, key| path.replace(key, "KEY"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_lies_beside_each_side_is_one_object_and_any_other_file_is_not() {
        let read = |call: &str| Effect { kind: EffectKind::FileRead, call: call.to_owned() };
        let mut hazards = Hazards::default();
        hazards.add_old_effect(
            None,
            &read("openat(/cache/builds/0123456789abcdef00/lib-0123456789abcdef.so.dwp)"),
        );
        assert!(
            hazards
                .old_side_has(&read("statx(/cache/builds/fedcba987654321000/lib-fedcba9876543210.so.dwp)"))
        );
        assert!(!hazards.old_side_has(&read("openat(/cache/builds/fedcba987654321000/key.pem)")));
        hazards.add_old_effect(None, &read("openat(/keys/0123456789abcdef00)"));
        assert!(!hazards.old_side_has(&read("openat(/keys/fedcba987654321000)")));
    }
}
