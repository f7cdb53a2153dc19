//! Finds the changed code of one file that never ran, and gathers it by cause: one gap for each
//! function, branch or stretch that wasn't compiled.

use std::collections::BTreeSet;

use super::counts::Counts;
use super::rank::{Likeness, WideNames};
use super::unreached::Why;
use crate::change::Change;
use crate::source::{Bytes, Kind, Role, Source, Tokens};

pub struct Gap {
    pub why: Why,
    /// Never empty.
    pub lines: BTreeSet<usize>,
    pub condition: Option<Bytes>,
    pub likeness: Likeness,
}

/// `vouched` says for each token whether it ran though no count shows it.
pub fn find(
    source: &Source,
    change: &Change,
    counts: Counts,
    vouched: Vec<bool>,
    file_built: bool,
    wide: &WideNames,
) -> Vec<Gap> {
    let mut roles = source.roles.clone();
    for (role, count) in roles.iter_mut().zip(&counts.of_token) {
        // Whatever the syntax suggests, as for a closure in a `static`, what has a count is code.
        if count.is_some() && *role != Role::Exempt {
            *role = Role::Code;
        }
    }
    let mut finder = Finder { change, source, wide, counts, roles, claimed: vouched, gaps: Vec::new() };

    // Wider causes come first: a branch in a function that was never called is no news.
    finder.functions(file_built);
    finder.gated_statements();
    finder.branches();
    finder.operands();
    finder.leftovers();
    finder.gaps
}

struct Finder<'a> {
    change: &'a Change,
    source: &'a Source,
    wide: &'a WideNames<'a>,
    counts: Counts<'a>,
    roles: Vec<Role>,
    /// Tokens that already have a cause, or need none.
    claimed: Vec<bool>,
    gaps: Vec<Gap>,
}

impl Finder<'_> {
    fn functions(&mut self, file_built: bool) {
        let mut left_out = vec![!file_built; self.roles.len()];
        let outline = &self.source.outline;
        for gated in outline.gated.iter().chain(&outline.in_macros) {
            if self.counts.entries(gated).is_none() {
                left_out[self.source.within(gated)].fill(true);
            }
        }
        for function in &outline.functions {
            let tokens = self.source.within(function);
            let why = match self.counts.entries(function) {
                Some(1..) => continue,
                None if left_out.get(tokens.start) == Some(&true) => Why::NotCompiled,
                // A crate with only generic code leaves no record of what wasn't instantiated.
                _ => Why::FunctionNeverCalled,
            };
            self.claim_changed(tokens, why);
        }
    }

    fn gated_statements(&mut self) {
        for gated in &self.source.outline.gated {
            if self.counts.entries(gated).is_none() {
                self.claim_changed(self.source.within(gated), Why::NotCompiled);
            }
        }
    }

    fn branches(&mut self) {
        let mut branches: Vec<_> = self.source.outline.flow.branches.iter().collect();
        branches.sort_by_key(|branch| (branch.extent.start, std::cmp::Reverse(branch.extent.end)));
        for branch in branches {
            let tokens = self.source.within(&branch.extent);
            let body = self.source.within(&branch.body);
            if self.counts.entries(&branch.body) != Some(0) || body.clone().all(|at| self.claimed[at]) {
                continue;
            }
            let likeness = self.likeness(&branch.condition, !branch.error_exit, branch.needs_equality);
            // An old arm under a new condition is new behaviour, and we never saw it.
            let unseen = |at: usize| likeness.condition_changed || self.change.changed[at];
            let unrun = |at: usize| matches!(self.counts.of_token[at], None | Some(0));
            let mut lines = self.lines(tokens.clone().filter(|&at| unseen(at) && unrun(at)));
            if lines.is_empty() && likeness.condition_changed {
                lines.insert(self.source.line_of(body.start));
            }
            self.claimed[tokens].fill(true);
            if !lines.is_empty() {
                // The arm stands for its condition, whose operands would only repeat it.
                for at in branch.condition.iter().flat_map(|part| self.source.within(part)) {
                    self.claimed[at] |= self.counts.of_token[at] != Some(0);
                }
            }
            let condition = branch.condition.last().cloned();
            self.push(Gap { why: Why::BranchNeverTaken, lines, condition, likeness });
        }
    }

    /// Ways with no code of their own: `|| rare`, or the missing `else` of `if !rare { check() }`.
    fn operands(&mut self) {
        for (condition, then) in &self.source.outline.flow.conditions {
            let mut found = Vec::new();
            let held = then.as_ref().and_then(|then| self.counts.entries(then));
            self.counts.one_sided(condition, held, &mut found);
            for one_sided in found {
                let tokens = self.source.within(&one_sided.operand);
                let operand = [one_sided.operand];
                let likeness = self.likeness(&operand, true, one_sided.needs_equality);
                // Defensive operands that never fire are everywhere, so only rare ones count.
                if likeness.condition_changed && (likeness.needs_equality || likeness.wide_constant) {
                    let lines = self.lines(tokens.clone());
                    self.claimed[tokens].fill(true);
                    let [operand] = operand;
                    self.push(Gap { why: Why::BranchNeverTaken, lines, condition: Some(operand), likeness });
                }
            }
        }
    }

    /// What remains is `?`, assertion messages, code after a panic, and code without counts.
    fn leftovers(&mut self) {
        let mut previous = None;
        for at in 0..self.roles.len() {
            if self.claimed[at] || !self.change.changed[at] || !self.is_code(at) {
                continue;
            }
            let why = match (self.roles[at], self.counts.of_token[at]) {
                (Role::Unmeasured, _) => Why::NoCoverage,
                (_, Some(0)) => Why::BranchNeverTaken,
                _ => continue,
            };
            let line = self.source.line_of(at);
            match self.gaps.last_mut() {
                Some(gap) if gap.why == why && previous.is_some_and(|before| line <= before + 1) => {
                    gap.lines.insert(line);
                }
                _ => self.push(Gap {
                    why,
                    lines: [line].into(),
                    condition: None,
                    likeness: Likeness::default(),
                }),
            }
            previous = Some(line);
        }
    }

    fn likeness(&self, condition: &[Bytes], has_effect: bool, needs_equality: bool) -> Likeness {
        let parts = || condition.iter().map(|part| self.source.within(part));
        Likeness {
            condition_changed: parts().any(|part| self.change.touches(part)),
            has_effect,
            needs_equality,
            wide_constant: parts().any(|part| self.wide.occur_in(self.source, self.change, part)),
            evaluations: condition.iter().find_map(|part| self.counts.entries(part)).unwrap_or(0),
        }
    }

    fn claim_changed(&mut self, tokens: Tokens, why: Why) {
        let lines = self.lines(tokens.clone().filter(|&at| self.change.changed[at]));
        self.claimed[tokens].fill(true);
        self.push(Gap { why, lines, condition: None, likeness: Likeness::default() });
    }

    /// The lines of those tokens that are code and have no cause yet.
    fn lines(&self, tokens: impl Iterator<Item = usize>) -> BTreeSet<usize> {
        let unclaimed = tokens.filter(|&at| self.is_code(at) && !self.claimed[at]);
        unclaimed.map(|at| self.source.line_of(at)).collect()
    }

    fn is_code(&self, token: usize) -> bool {
        matches!(self.roles[token], Role::Code | Role::Unmeasured)
            && self.source.tokens[token].kind != Kind::Structure
    }

    fn push(&mut self, gap: Gap) {
        if !gap.lines.is_empty() {
            self.gaps.push(gap);
        }
    }
}
