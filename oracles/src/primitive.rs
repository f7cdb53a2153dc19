//! What a primitive supplies: its vocabulary, its generator and its model.

use crate::case::Case;
use crate::interface::Interface;
use crate::outcome::Outcome;
use crate::secret::Secret;
use crate::source::Source;
use crate::spec::Spec;

pub trait Primitive: Sync {
    fn spec(&self) -> &Spec;

    /// The functions that its cases call, if they are programs.
    fn interface(&self) -> Option<&Interface> {
        None
    }

    /// Builds a case of the operation for the route. Some share of the cases must be honest.
    fn generate(&self, operation: u16, route: u16, source: &mut Source) -> Case;

    /// Whether a search can spare the time and memory that the case's own parameters ask for. It holds of every
    /// generated case, but a mutator can write any number into one that is spelled out.
    fn is_affordable(&self, _case: &Case) -> bool {
        true
    }

    /// The model's view of a case, which may be any well-formed one.
    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a>;

    /// The standard's own examples. Every build answers them before anything else.
    fn examples(&self) -> Vec<Example>;

    /// An ordinary case on the plain route, to be timed. `size` is the length of its message, if it has one.
    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case;

    /// The same with `count` items, if the operation takes a list and can take so many.
    fn batch(&self, _operation: u16, _count: usize, _size: usize, _dice: &mut fastrand::Rng) -> Option<Case> {
        None
    }

    fn secrets(&self) -> &[Secret];

    /// What is tried between two of the fuzzer's inputs, if its own bookkeeping costs more than a call.
    fn filler(&self) -> Option<Filler> {
        None
    }

    /// A case that puts one subject's answer before all of them, as a signature is to be verified.
    fn sequel(&self, _case: &Case, _answer: &[u8]) -> Option<Case> {
        None
    }

    /// Plainer cases that may show the same fault, such as this one with one of its oddities repaired.
    /// They may be of another class, and following them must come to an end.
    fn simpler(&self, _case: &Case) -> Vec<Case> {
        Vec::new()
    }

    /// Brings a case that the minimiser has cut back into `class`, as by signing it again.
    fn mend(&self, _case: &Case, _class: &str) -> Option<Case> {
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Filler {
    /// A call takes well under a microsecond, and a changed byte makes a case that is worth one.
    Mutants,
    /// A call takes about a microsecond, and lengths and chunkings matter more than any byte.
    Generated,
    /// The same, but making a case costs more than calling it, so each is sent by every route that takes the same fields.
    GeneratedForEachRoute,
}

/// What the model knows about one case. A `rule` is a position in [`Spec::rules`].
pub trait Reading {
    fn class(&self) -> &'static str;

    /// Tells apart cases of one class that may have different causes, so that each is looked into.
    fn variety(&self) -> u32 {
        0
    }

    /// The right answer, or the usual one if several are allowed. `None` if there is no model.
    fn expected(&self, rule: usize) -> Option<Outcome>;

    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        self.expected(rule).is_none_or(|expected| expected == *outcome)
    }

    /// A correct subject gives the same answer each time, so answers can be compared with each other.
    fn is_repeatable(&self) -> bool {
        true
    }

    /// One subject gives the same answer each time, even if another rightly gives a different one.
    fn is_steady(&self) -> bool {
        self.is_repeatable()
    }

    /// The case may break a function's contract, so a panic, a crash or a hang is no fault in itself. Only a
    /// change between two answers is.
    fn may_fail(&self) -> bool {
        false
    }

    /// The class of the case as its route sees it, as when the buffer is too small.
    fn route_class(&self) -> &'static str {
        self.class()
    }

    /// The case's route may give this outcome whatever the plain route says.
    fn route_may_give(&self, _outcome: &Outcome) -> bool {
        false
    }

    /// Checks the properties that hold for a subject alone. `ask` puts another case to the same subject.
    fn breach(&self, _outcome: &Outcome, _ask: &mut dyn FnMut(&Case) -> Outcome) -> Option<Breach> {
        None
    }
}

/// A broken property.
#[derive(Clone, Debug)]
pub struct Breach {
    pub property: &'static str,
    /// The other answers that, with the case's own, break the property.
    pub related: Vec<Related>,
    /// Named values that show the impact.
    pub proof: Vec<(&'static str, Vec<u8>)>,
}

#[derive(Clone, Debug)]
pub struct Related {
    pub case: Case,
    pub outcome: Outcome,
}

/// A case with the answer that a standard publishes for it.
pub struct Example {
    pub case: Case,
    pub answer: Outcome,
}
