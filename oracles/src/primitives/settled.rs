//! A reading whose answers are worked out at once, for models with no property to check.

use crate::outcome::Outcome;
use crate::primitive::Reading;

pub struct Settled {
    class: &'static str,
    answer: Outcome,
    /// Another answer that the specification permits.
    alternative: Option<Outcome>,
    /// The one rule that permits it, unless all do.
    alternative_rule: Option<usize>,
    /// The rules under which the answer is another.
    exceptions: Vec<(usize, Outcome)>,
}

impl Settled {
    pub fn new(class: &'static str, answer: impl Into<Outcome>) -> Self {
        Settled {
            class,
            answer: answer.into(),
            alternative: None,
            alternative_rule: None,
            exceptions: Vec::new(),
        }
    }

    pub fn ok(class: &'static str, bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(class, Outcome::ok(bytes))
    }

    pub fn rejected(class: &'static str) -> Self {
        Self::new(class, Outcome::rejected())
    }

    pub fn or(self, alternative: Outcome) -> Self {
        Settled { alternative: Some(alternative), ..self }
    }

    pub fn or_under(self, rule: usize, alternative: Outcome) -> Self {
        Settled { alternative_rule: Some(rule), ..self.or(alternative) }
    }

    pub fn but_under(mut self, rule: usize, answer: impl Into<Outcome>) -> Self {
        self.exceptions.push((rule, answer.into()));
        self
    }

    fn exception(&self, rule: usize) -> Option<&Outcome> {
        self.exceptions.iter().find(|exception| exception.0 == rule).map(|exception| &exception.1)
    }
}

impl Reading for Settled {
    fn class(&self) -> &'static str {
        self.class
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        Some(self.exception(rule).unwrap_or(&self.answer).clone())
    }

    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        match self.exception(rule) {
            Some(answer) => outcome == answer,
            None => {
                *outcome == self.answer
                    || (self.alternative.as_ref() == Some(outcome)
                        && self.alternative_rule.is_none_or(|only| only == rule))
            }
        }
    }
}
