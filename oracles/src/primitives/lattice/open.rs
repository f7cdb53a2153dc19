//! A reading of a case that has many right answers, as where the subject brings its own randomness.

use crate::outcome::Outcome;
use crate::primitive::Reading;

pub struct Open<'a> {
    class: &'static str,
    expected: Option<Outcome>,
    is_right: Box<dyn Fn(&Outcome) -> bool + 'a>,
}

impl<'a> Open<'a> {
    pub fn new(class: &'static str, is_right: impl Fn(&Outcome) -> bool + 'a) -> Self {
        Open { class, expected: None, is_right: Box::new(is_right) }
    }

    /// It must be refused. Two subjects that both fail to would still give different bytes.
    pub fn rejected(class: &'static str) -> Self {
        let is_refusal = |outcome: &Outcome| *outcome == Outcome::rejected();
        Open { expected: Some(Outcome::rejected()), ..Open::new(class, is_refusal) }
    }
}

impl Reading for Open<'_> {
    fn class(&self) -> &'static str {
        self.class
    }

    fn expected(&self, _rule: usize) -> Option<Outcome> {
        self.expected.clone()
    }

    fn allows(&self, _rule: usize, outcome: &Outcome) -> bool {
        (self.is_right)(outcome)
    }

    fn is_repeatable(&self) -> bool {
        false
    }
}
