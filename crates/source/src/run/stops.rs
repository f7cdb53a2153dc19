//! Corrects the counts of a function that was left unfinished, by a panic, a crash or a kill.
//!
//! The compiler works most counts out from others, as if every call returned. A loop that stopped
//! in its first round then seems never to have been entered, and what follows it to have run.

use crate::coverage::Stops;
use crate::source::{Declared, Source, Tokens};

/// A place in a function at which calls were left unfinished.
struct Stop {
    token: usize,
    /// The token after its statement.
    clause_end: usize,
    /// The function or closure.
    function: Tokens,
    times: u64,
}

/// `counts` has an entry for each token.
pub fn correct(source: &Source, stops: &Stops, counts: &mut [Option<u64>]) {
    let stops: Vec<Stop> =
        stops.iter().filter_map(|(&place, &times)| Stop::at(source, place, times)).collect();
    for stop in &stops {
        for at in (stop.function.start..stop.clause_end).filter(|&at| stop.is_on_the_way(source, at)) {
            counts[at] = counts[at].map(|count| count.max(stop.times));
        }
    }
    for stop in &stops {
        stop.limit_what_follows(source, counts);
    }
}

impl Stop {
    fn at(source: &Source, (line, column): (u64, u64), times: u64) -> Option<Stop> {
        // Line tables count columns in characters.
        let mut characters = source.line(line as usize).char_indices();
        let column = characters.nth(column.saturating_sub(1) as usize).map_or(0, |(offset, _)| offset);
        let token = source.within(&(0..source.offset((line, column as u64 + 1)) + 1)).last()?;
        let owner =
            Some(source.owner(token)).filter(|owner| matches!(owner.what, Declared::Function { .. }))?;
        let bodies =
            source.outline.flow.closures.iter().chain([&owner.bytes]).map(|body| source.within(body));
        let function = bodies.filter(|body| body.contains(&token)).min_by_key(Tokens::len)?;
        let last = (token..function.end).find(|&at| source.tokens[at].ends_clause);
        Some(Stop { token, clause_end: last.map_or(function.end, |at| at + 1), function, times })
    }

    /// Whether a token lies in no arm but those around the stop. A `?` is an arm of its own.
    fn is_on_the_way(&self, source: &Source, token: usize) -> bool {
        source.scopes[token].contains(&self.token) && source.spelling(token) != "?"
    }

    /// What follows a stop in an arm can have run only for those entries that got past it. Some
    /// counts there are exact already, so they are capped, and nothing is subtracted from them.
    fn limit_what_follows(&self, source: &Source, counts: &mut [Option<u64>]) {
        let loops: Vec<Tokens> =
            source.outline.flow.loops.iter().map(|extent| source.within(extent)).collect();
        // Within a loop around the stop the compiler counts finished rounds, which is right.
        let around = loops.iter().filter(|tokens| tokens.contains(&self.token));
        let mut start = around.map(|tokens| tokens.end).fold(self.clause_end, usize::max);
        while let Some(next) = (start..self.function.end).find(|&at| self.is_on_the_way(source, at)) {
            let arm = &source.scopes[next];
            let before =
                (arm.start.max(self.function.start)..self.clause_end).filter(|&at| source.scopes[at] == *arm);
            let end = arm.end.min(self.function.end);
            if let Some(entries) = before.filter_map(|at| counts[at]).max() {
                let most = entries.saturating_sub(self.times);
                for at in
                    (start..end).filter(|at| most == 0 || !loops.iter().any(|tokens| tokens.contains(at)))
                {
                    counts[at] = counts[at].map(|count| count.min(most));
                }
            }
            start = end;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Tests;

    /// Corrects the counts of `f`, `stop` and `next`, after one stop.
    fn corrected(counts: [u64; 3]) -> Vec<u64> {
        let source = Source::rust(b"fn f() {\nstop()?;\nnext();\n}", Tests::LeaveOut);
        let named =
            source.all().map(|at| ["f", "stop", "next"].iter().position(|&name| name == source.spelling(at)));
        let mut counts: Vec<Option<u64>> = named.map(|name| Some(counts[name?])).collect();
        correct(&source, &[((2, 1), 1)].into(), &mut counts);
        counts.into_iter().flatten().collect()
    }

    #[test]
    fn a_count_after_a_stop_is_lowered_only_if_it_includes_the_unfinished_call() {
        assert_eq!(corrected([1, 1, 1]), [1, 1, 0]);
        assert_eq!(corrected([2, 2, 1]), [2, 2, 1]);
    }
}
