//! The primitive whose cases are programs. It has no model, so only a change is a finding.

use std::sync::LazyLock;

use super::author::Author;
use super::strings::Vocabulary;
use crate::case::Case;
use crate::interface::Interface;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::Secret;
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Spec};

pub const NAME: &str = "calls";
const ANY_CALLS: &str = "any-calls";

static SPEC: LazyLock<Spec> = LazyLock::new(|| {
    let why = "No specification lies behind these calls, so only you can say which answer is right.";
    Spec {
        name: NAME.to_owned(),
        about: "calls of a crate's public functions, or of an adapter's".to_owned(),
        operations: vec![Operation::new("call", 1, [Field::bytes("program")])],
        rules: Vec::new(),
        classes: vec![Class::ordinary(ANY_CALLS, why)],
    }
});

pub struct Calls(Interface);

impl Calls {
    /// It is kept for as long as the process lives, as the built-in primitives are.
    pub fn of(interface: Interface) -> &'static dyn Primitive {
        Box::leak(Box::new(Calls(interface)))
    }

    /// With no functions. It can pass programs on, and can't make or read one.
    pub fn bare() -> &'static dyn Primitive {
        static BARE: LazyLock<Calls> = LazyLock::new(|| Calls(Interface::default()));
        &*BARE
    }

    fn random(&self, dice: &mut fastrand::Rng) -> Case {
        let mut author = Author::new(&self.0, Vocabulary::default(), dice.u64(..));
        let program = dice.choice(0..self.0.functions.len()).and_then(|function| author.fresh(function));
        program.unwrap_or_default().case(&self.0)
    }
}

impl Primitive for Calls {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn interface(&self) -> Option<&Interface> {
        Some(&self.0)
    }

    fn generate(&self, _operation: u16, _route: u16, source: &mut Source) -> Case {
        self.random(&mut source.dice)
    }

    fn read<'a>(&self, _case: &'a Case) -> Box<dyn Reading + 'a> {
        Box::new(Run { may_fail: !self.0.is_adapter && !self.0.stands_alone })
    }

    fn examples(&self) -> Vec<Example> {
        Vec::new()
    }

    fn honest(&self, _operation: u16, _size: usize, dice: &mut fastrand::Rng) -> Case {
        self.random(dice)
    }

    fn secrets(&self) -> &[Secret] {
        &[]
    }
}

struct Run {
    may_fail: bool,
}

impl Reading for Run {
    fn class(&self) -> &'static str {
        ANY_CALLS
    }

    fn expected(&self, _rule: usize) -> Option<Outcome> {
        None
    }

    fn may_fail(&self) -> bool {
        self.may_fail
    }
}
