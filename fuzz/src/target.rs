//! One cargo-fuzz target: a harness for each primitive of a family.

use dissent_oracles::Family;

use crate::{Finding, Harness, Subject, subjects};

const DECLARED: &[Declared] = include!(concat!(env!("OUT_DIR"), "/targets.rs"));

pub struct Target {
    pub family: &'static Family,
    /// In the order of the family's members.
    pub harnesses: Vec<Harness>,
}

/// A file in `fuzz_targets/`.
struct Declared {
    family: &'static str,
    /// The text of the family's file in the catalogue.
    differences: &'static str,
}

impl Target {
    pub fn all() -> Vec<Target> {
        let subjects = subjects::all();
        DECLARED.iter().map(|target| Target::new(target.family, &subjects)).collect()
    }

    /// Panics if the family has no target, or a member has no subject.
    pub fn new(family: &str, subjects: &[Subject]) -> Self {
        let declared = DECLARED.iter().find(|target| target.family == family).expect("the target exists");
        let family = dissent_oracles::family(family).expect("the family exists");
        let harness = |name: &str| {
            let subjects: Vec<Subject> =
                subjects.iter().filter_map(|subject| subject.for_primitive(name)).collect();
            assert!(!subjects.is_empty(), "no library offers {name}");
            Harness::new(name, subjects, declared.differences)
        };
        Target {
            family,
            harnesses: family.members.iter().map(|member| harness(&member.spec().name)).collect(),
        }
    }

    /// The harness that an input is for, and its own input.
    pub fn route<'a>(&self, input: &'a [u8]) -> (&Harness, &'a [u8]) {
        let (member, input) = self.family.route(input);
        (&self.harnesses[member], input)
    }

    pub fn check(&self, input: &[u8]) -> Vec<Finding> {
        let (harness, input) = self.route(input);
        harness.check(input)
    }

    pub fn check_known_answers(&self) -> Vec<Finding> {
        self.harnesses.iter().flat_map(Harness::check_known_answers).collect()
    }
}
