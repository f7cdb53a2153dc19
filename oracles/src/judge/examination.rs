//! What came of one case.

use crate::case::Case;
use crate::lead::Lead;
use crate::outcome::Outcome;
use crate::spec::PLAIN;

/// It is reused from case to case, to spare the allocations.
#[derive(Default)]
pub struct Examination {
    pub class: &'static str,
    pub variety: u32,
    pub is_repeatable: bool,
    pub leads: Vec<Lead>,
    pub(super) answers: Vec<Answers>,
}

/// One subject's.
pub(super) struct Answers {
    pub plain: Outcome,
    /// By the case's route, if that isn't the plain one.
    pub routed: Outcome,
}

impl Examination {
    /// Each subject's outcome by the case's route if it has that route, and by the plain one if not.
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.answers
            .iter()
            .map(|answers| if answers.routed.is_answer() { &answers.routed } else { &answers.plain })
    }

    /// The class, the statuses and who agrees with whom, as one number. Never the values, which have no bound.
    pub fn pattern(&self, case: &Case) -> u64 {
        let mix = |hash: u64, value: u64| (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
        let class = xxhash_rust::xxh3::xxh3_64(self.class.as_bytes());
        let start = mix(class, u64::from(case.operation()) << 16 | u64::from(case.route()));
        self.outcomes().enumerate().fold(start, |hash, (at, outcome)| {
            let first_alike = self.outcomes().take(at).position(|other| other == outcome).unwrap_or(at);
            mix(hash, (first_alike as u64) << 8 | outcome.status as u64)
        })
    }
}

impl Answers {
    /// `route` is the plain one or the case's.
    pub fn by(&self, route: u16) -> &Outcome {
        if route == PLAIN { &self.plain } else { &self.routed }
    }
}
