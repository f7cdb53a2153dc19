//! Lays coverage over a file's tokens, and works out from the counts which operands of a
//! condition only ever came out one way.

use crate::coverage::Regions;
use crate::source::{Bytes, Condition, Kind, Source};

pub struct Counts<'a> {
    source: &'a Source,
    /// `None` where no region lies. The compiler leaves out keywords, patterns and much else.
    pub of_token: Vec<Option<u64>>,
}

/// An operand that was evaluated, but never had the other outcome.
pub struct OneSided {
    pub operand: Bytes,
    /// Whether the missing outcome needs two values to be equal.
    pub needs_equality: bool,
}

impl<'a> Counts<'a> {
    pub fn new(source: &'a Source, regions: Option<&Regions>) -> Self {
        // Each region adds itself at its first token, and withdraws after its last.
        let mut steps = vec![(0i64, 0i128); source.tokens.len() + 1];
        for (region, &count) in regions.into_iter().flatten() {
            let tokens = source.within(&(source.offset(region.start)..source.offset(region.end)));
            for (at, sign) in [(tokens.start, 1), (tokens.end, -1)] {
                steps[at].0 += sign;
                steps[at].1 += i128::from(sign) * i128::from(count);
            }
        }
        let (mut open, mut sum) = (0, 0);
        let counts = steps.iter().zip(&source.tokens).map(|(step, token)| {
            open += step.0;
            sum += step.1;
            (open > 0 && token.kind != Kind::Line).then(|| u64::try_from(sum).unwrap_or(u64::MAX))
        });
        Counts { source, of_token: counts.collect() }
    }

    /// How often control entered a piece of code, if the compiler counted any of it.
    pub fn entries(&self, code: &Bytes) -> Option<u64> {
        self.of_token[self.source.within(code)].iter().find_map(|&count| count)
    }

    /// Stable Rust doesn't count outcomes, but they follow from short-circuiting: in `a || b`,
    /// `b` is evaluated as often as `a` is false. `held` is how often the whole was true, if known.
    pub fn one_sided(&self, condition: &Condition, held: Option<u64>, found: &mut Vec<OneSided>) {
        let Some(evaluated) = self.entries(condition.first()).filter(|&count| count > 0) else {
            return;
        };
        // Counts that don't add up, after a panic or a race, yield `None` and so no claim.
        match condition {
            Condition::Or(sides) => {
                let left = self.entries(sides[1].first()).and_then(|right| evaluated.checked_sub(right));
                let right = held.zip(left).and_then(|(held, left)| held.checked_sub(left));
                self.one_sided(&sides[0], left, found);
                self.one_sided(&sides[1], right, found);
            }
            Condition::And(sides) => {
                self.one_sided(&sides[0], self.entries(sides[1].first()), found);
                self.one_sided(&sides[1], held, found);
            }
            Condition::Not(inner) => {
                self.one_sided(inner, held.and_then(|held| evaluated.checked_sub(held)), found)
            }
            Condition::Operand { bytes, equal_when } => {
                if held == Some(0) || held == Some(evaluated) {
                    let needs_equality = *equal_when == Some(held == Some(0));
                    found.push(OneSided { operand: bytes.clone(), needs_equality });
                }
            }
        }
    }
}
