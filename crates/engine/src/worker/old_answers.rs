//! Whether an old side agrees with itself on one case. If it doesn't, a difference from it means nothing.

use dissent_oracles::{Outcome, Status};

pub struct OldAnswers {
    /// That of the new side's answer.
    status: Status,
    first: Option<Outcome>,
    varies: bool,
    has_status: bool,
}

impl OldAnswers {
    /// The two orders of a two-key map pass for one order once in half a million times.
    pub const ENOUGH: usize = 20;

    pub fn against(status: Status) -> Self {
        OldAnswers { status, first: None, varies: false, has_status: false }
    }

    pub fn add(&mut self, answer: Outcome) {
        self.has_status |= answer.status == self.status;
        match &self.first {
            Some(first) => self.varies |= *first != answer,
            None => self.first = Some(answer),
        }
    }

    /// A panic or a refusal is a change all the same, where the old side varies only among values.
    pub fn is_noise(&self) -> bool {
        self.varies && self.has_status
    }
}
