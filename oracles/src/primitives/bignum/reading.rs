//! What the judge may ask about a case, beyond its right answer.

use crate::outcome::{Outcome, Status};
use crate::primitive::Reading;
use crate::primitives::settled::Settled;

pub struct Answered {
    pub settled: Settled,
}

impl Reading for Answered {
    fn class(&self) -> &'static str {
        self.settled.class()
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        self.settled.expected(rule)
    }

    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        self.settled.allows(rule, outcome)
    }

    /// Operators have no way to refuse, so they panic as Rust's own do. And where there are two right
    /// answers, two routes needn't choose alike.
    fn route_may_give(&self, outcome: &Outcome) -> bool {
        match self.class() {
            "zero-divisor" | "negative-difference" => {
                self.expected(0) == Some(Outcome::rejected()) && outcome.status == Status::Panic
            }
            "modulus-one" => self.allows(0, outcome),
            _ => false,
        }
    }
}

/// A case with a field past [`longest_field`](super::spec::longest_field), which only mutation makes.
pub struct Oversized;

impl Reading for Oversized {
    fn class(&self) -> &'static str {
        "ordinary"
    }

    fn expected(&self, _rule: usize) -> Option<Outcome> {
        None
    }

    fn may_fail(&self) -> bool {
        true
    }
}
