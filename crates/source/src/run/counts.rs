//! Lays coverage over a file's tokens, and works out from the counts which operands of a
//! condition only ever came out one way.

use std::collections::HashSet;

use super::stops;
use crate::coverage::Counted;
use crate::source::{Bytes, Condition, Source, Tokens};

pub struct Counts<'a> {
    source: &'a Source,
    /// `None` where no region lies. The compiler leaves out keywords, patterns and much else.
    pub of_token: Vec<Option<u64>>,
    /// The tokens that have a count.
    counted: Vec<usize>,
    /// The tokens at which a region starts or ends, in order.
    boundaries: Vec<usize>,
}

/// An operand that was evaluated, but never had the other outcome.
pub struct OneSided {
    pub operand: Bytes,
    /// Whether the missing outcome needs two values to be equal.
    pub needs_equality: bool,
}

impl<'a> Counts<'a> {
    pub fn new(source: &'a Source, coverage: Option<&Counted>) -> Self {
        // Each region adds itself at its first token, and withdraws after its last.
        let mut steps = vec![(0i64, 0i128); source.tokens.len() + 1];
        let mut boundaries = Vec::new();
        for (region, &count) in coverage.into_iter().flat_map(|coverage| &coverage.regions) {
            let tokens = source.within(&(source.offset(region.start)..source.offset(region.end)));
            for (at, sign) in [(tokens.start, 1), (tokens.end, -1)] {
                boundaries.push(at);
                steps[at].0 += sign;
                steps[at].1 += i128::from(sign) * i128::from(count);
            }
        }
        let (mut open, mut sum) = (0, 0);
        let counts = steps[..source.tokens.len()].iter().map(|step| {
            open += step.0;
            sum += step.1;
            (open > 0).then(|| u64::try_from(sum).unwrap_or(u64::MAX))
        });
        let mut of_token: Vec<Option<u64>> = counts.collect();
        if let Some(coverage) = coverage {
            stops::correct(source, &coverage.stops, &mut of_token);
        }
        let body_ends: HashSet<usize> =
            source.outline.flow.branches.iter().map(|branch| source.within(&branch.body).end).collect();
        // The brace that ends an `if` has the count of the way around it, so no code may go by that.
        let ends_a_body = |at: usize| source.spelling(at) == "}" && body_ends.contains(&(at + 1));
        let counted = source.all().filter(|&at| of_token[at].is_some() && !ends_a_body(at)).collect();
        boundaries.sort_unstable();
        boundaries.dedup();
        let mut counts = Counts { source, of_token, counted, boundaries };
        for call in source.outline.macro_calls.iter().rev() {
            counts.mend_macro_call(source.within(&call.name), source.within(&call.arguments));
        }
        counts
    }

    /// The compiler gives a macro's name the count of some one block of its expansion, which may
    /// be the failure that `tri!(..)` never met. Its arguments and its neighbours know better.
    fn mend_macro_call(&mut self, name: Tokens, arguments: Tokens) {
        let Some(own) = name.clone().find_map(|at| self.of_token[at]) else { return };
        let region = self.region(name.start);
        let end = (name.start..arguments.end).find(|&at| self.region(at) != region);
        let covered = name.start..end.unwrap_or(arguments.end);
        let of_arguments = (covered.end..arguments.end).find_map(|at| self.of_token[at]).unwrap_or(0);
        let count = match own.max(of_arguments) {
            0 => self.beside(name.start..arguments.end),
            count => count,
        };
        self.of_token[covered].iter_mut().flatten().for_each(|slot| *slot = count);
    }

    /// The count of the code just after or just before some tokens, with no choice between.
    fn beside(&self, tokens: Tokens) -> u64 {
        let scope = &self.source.scopes[tokens.start];
        let next = self.counted.get(self.counted.partition_point(|&at| at < tokens.end));
        let previous = self.counted[..self.counted.partition_point(|&at| at < tokens.start)].last();
        // A `?` counts its failures.
        let previous = previous.filter(|&&at| self.source.spelling(at) != "?");
        let neighbours =
            [next, previous].into_iter().flatten().filter(|&&at| self.source.scopes[at] == *scope);
        neighbours.filter_map(|&at| self.of_token[at]).find(|&count| count > 0).unwrap_or(0)
    }

    pub fn ran(&self, token: usize) -> bool {
        self.region_that_ran(token).is_some()
    }

    /// Identifies the region that a token goes with, if that ran. A token that lies in none goes
    /// with the next one in its arm or function, or else with the last.
    pub fn region_that_ran(&self, token: usize) -> Option<usize> {
        let scope = &self.source.scopes[token];
        let at = self.counted.partition_point(|&counted| counted < token);
        let candidates = [self.counted.get(at), self.counted[..at].last()];
        let anchor =
            *candidates.into_iter().flatten().find(|&&near| near == token || scope.contains(&near))?;
        self.of_token[anchor].filter(|&count| count > 0).map(|_| self.region(anchor))
    }

    pub fn tokens_that_ran(&self) -> impl Iterator<Item = usize> {
        self.counted.iter().copied().filter(|&at| self.of_token[at] > Some(0))
    }

    fn region(&self, token: usize) -> usize {
        self.boundaries.partition_point(|&boundary| boundary <= token)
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
