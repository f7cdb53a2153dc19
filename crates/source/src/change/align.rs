//! Aligns the tokens of two versions of a file. Comparing tokens makes layout irrelevant, and tells
//! a changed condition from an unchanged one on the same line.

use std::collections::HashSet;
use std::time::Instant;

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use crate::source::{Kind, Source, Tokens, is_keyword};

/// Words that make a choice. Where some go, a check was removed, though its statement stays.
const CHOICES: &[&str] = &["&&", "||", "?", "if"];

pub struct Alignment {
    /// For each old token, whether it went with nothing in its place.
    pub deleted: Vec<bool>,
    /// For each new token.
    pub changed: Vec<bool>,
}

/// A file's tokens as they are compared.
pub struct Words<'a> {
    source: &'a Source,
    pub words: Vec<&'a str>,
    /// The first token of each clause, and then the number of tokens.
    starts: Vec<usize>,
}

impl<'a> Words<'a> {
    pub fn of(source: &'a Source) -> Self {
        let ends = source.all().filter(|&at| source.tokens[at].ends_clause || at + 1 == source.tokens.len());
        let starts = [0].into_iter().chain(ends.map(|at| at + 1)).collect();
        Words { source, words: source.spellings(source.all()).collect(), starts }
    }

    pub fn clauses(&self) -> Vec<&[&'a str]> {
        self.starts.windows(2).map(|ends| &self.words[ends[0]..ends[1]]).collect()
    }

    fn tokens(&self, clauses: Tokens) -> Tokens {
        self.starts[clauses.start]..self.starts[clauses.end]
    }

    fn starts_clause(&self, token: usize) -> bool {
        self.starts.binary_search(&token).is_ok()
    }

    /// What sort of clause it is: how it ends, and the keyword or mark that leads it, if one does.
    fn shape(&self, clause: usize) -> (&str, &str) {
        let tokens = self.tokens(clause..clause + 1);
        let first = self.words[tokens.start];
        let leads = first == "#" || is_keyword(first) && !first.eq_ignore_ascii_case("self");
        let is_closed = self.source.tokens[tokens.end - 1].ends_clause;
        (if leads { first } else { "" }, if is_closed { self.words[tokens.end - 1] } else { "" })
    }

    fn is_telling(&self, token: usize) -> bool {
        self.source.tokens[token].kind != Kind::Structure
    }

    fn choices(&self, tokens: Tokens) -> usize {
        self.words[tokens].iter().filter(|word| CHOICES.contains(word)).count()
    }
}

impl Alignment {
    /// Aligns whole clauses first, since single tokens match almost anywhere. After `deadline`,
    /// more is marked, never less.
    pub fn of(old: &Words, new: &Words, deadline: Option<Instant>) -> Alignment {
        let mut alignment =
            Alignment { deleted: vec![false; old.words.len()], changed: vec![false; new.words.len()] };
        if old.words == new.words {
            return alignment;
        }
        for step in
            capture_diff_slices_deadline(Algorithm::Patience, &old.clauses(), &new.clauses(), deadline)
        {
            match step {
                DiffOp::Equal { .. } => {}
                DiffOp::Insert { .. } => alignment.changed[new.tokens(step.new_range())].fill(true),
                DiffOp::Delete { .. } => alignment.deleted[old.tokens(step.old_range())].fill(true),
                DiffOp::Replace { .. } => alignment.replace(old, new, step, deadline),
            }
        }
        alignment.spread_from_brackets(new);
        alignment
    }

    /// Brackets are on no line that runs. Where only they changed, the code beside them is marked.
    fn spread_from_brackets(&mut self, new: &Words) {
        let source = new.source;
        let mut marked_owners = HashSet::new();
        for clause in new.starts.windows(2).map(|ends| ends[0]..ends[1]) {
            let telling: Vec<usize> = clause.clone().filter(|&at| new.is_telling(at)).collect();
            if let Some(bracket) = clause.clone().find(|&at| self.changed[at])
                && !telling.is_empty()
            {
                if !telling.iter().any(|&at| self.changed[at]) {
                    self.changed[telling[telling.partition_point(|&at| at < bracket).saturating_sub(1)]] =
                        true;
                }
                marked_owners.insert(source.owners[bracket]);
            }
        }
        // A brace that moved is a clause of its own.
        for brace in source.all() {
            let owner = source.owners[brace];
            if self.changed[brace] && marked_owners.insert(owner) {
                let before = (0..brace).rev().take_while(|&at| source.owners[at] == owner);
                before.filter(|&at| new.is_telling(at)).take(1).for_each(|at| self.changed[at] = true);
            }
        }
    }

    fn replace(&mut self, old: &Words, new: &Words, clauses: DiffOp, deadline: Option<Instant>) {
        let (before, after) = (old.tokens(clauses.old_range()), new.tokens(clauses.new_range()));
        let loses_choices = old.choices(before.clone()) > new.choices(after.clone());
        let mut kept = vec![false; before.len()];
        let mut after_insertion = false;
        self.changed[after.clone()].fill(true);
        let (old_words, new_words) = (&old.words[before.clone()], &new.words[after.clone()]);
        for run in capture_diff_slices_deadline(Algorithm::Myers, old_words, new_words, deadline) {
            let from = before.start + run.old_range().start..before.start + run.old_range().end;
            if let DiffOp::Equal { new_index, len, .. } = run {
                let to = after.start + new_index;
                kept[run.old_range()].fill(true);
                self.changed[to..to + len].fill(false);
                // A deletion within a clause has no token of its own to mark.
                if !(after_insertion || old.starts_clause(from.start) && new.starts_clause(to)) {
                    self.changed[if new.starts_clause(to) { to } else { to - 1 }] = true;
                }
            } else if loses_choices && old.choices(from.clone()) > 0 {
                self.deleted[from].fill(true);
            }
            after_insertion = matches!(run, DiffOp::Insert { .. } | DiffOp::Replace { .. });
        }

        // Where each clause has a successor of its own sort, they were only edited.
        let old_shapes = clauses.old_range().map(|clause| old.shape(clause));
        let mut new_shapes = clauses.new_range().map(|clause| new.shape(clause));
        if old_shapes.into_iter().all(|shape| new_shapes.any(|successor| successor == shape)) {
            return;
        }
        for clause in clauses.old_range() {
            let tokens = old.tokens(clause..clause + 1);
            let telling: Vec<usize> = tokens.clone().filter(|&at| old.is_telling(at)).collect();
            if 2 * telling.iter().filter(|&&at| kept[at - before.start]).count() < telling.len() {
                self.deleted[tokens].fill(true);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Tests;

    /// The deleted words and the changed ones.
    fn marked(old: &str, new: &str) -> [String; 2] {
        let [old, new] =
            [old, new].map(|body| Source::rust(format!("fn f() {{ {body} }}").as_bytes(), Tests::LeaveOut));
        let alignment = Alignment::of(&Words::of(&old), &Words::of(&new), None);
        [(old, alignment.deleted), (new, alignment.changed)].map(|(source, marks)| {
            source.all().filter(|&at| marks[at]).map(|at| source.spelling(at)).collect()
        })
    }

    #[test]
    fn only_the_new_operand_of_a_condition_is_marked() {
        assert_eq!(marked("if a { g() }", "if a || b { g() }"), ["", "||b"]);
    }

    #[test]
    fn a_deleted_operand_is_a_deletion_and_marks_the_condition_that_lost_it() {
        assert_eq!(marked("if a && b { g() }", "if a { g() }"), ["&&b", "a"]);
    }

    #[test]
    fn a_change_of_brackets_alone_marks_the_code_beside_them() {
        assert_eq!(marked("g(); a + b * c", "g(); (a + b) * c"), ["", "(a)"]);
        assert_eq!(marked("let a = (b / 2) as u8;", "let a = (b / 2);"), ["", "2)"]);
        assert_ne!(marked("if a { b(); } c();", "if a { b(); c(); }")[1].replace('}', ""), "");
    }

    #[test]
    fn an_edited_statement_is_no_deletion() {
        assert_eq!(marked("let a = g(1); h(a)", "let a = k(2); h(a)"), ["", "k2"]);
    }

    #[test]
    fn a_check_beside_an_edited_statement_is_still_deleted() {
        assert_eq!(marked("if bad { return; } let a = 1;", "let a = 2;"), ["ifbad{return;}", "2"]);
    }
}
