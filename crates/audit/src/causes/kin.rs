//! Tells when two programs show one change that has no branch of its own, such as a changed constant.
//!
//! Their lines can't tell: each also runs whatever harmless edits lie on its way. So the answers and the inputs must.

use std::collections::BTreeSet;

use dissent_results::Finding;

use super::cause::Cause;

/// A longer difference between two answers is another value, and no edit of one.
const LONGEST_EDIT: usize = 8;

pub struct Example<'a> {
    pub finding: &'a Finding,
    pub cause: &'a Cause,
}

/// What the new answer has in place of a part of the old one.
#[derive(PartialEq)]
struct Edit<'a> {
    old: &'a str,
    new: &'a str,
}

/// Whether `other` is the change that `plain` shows, reached by a longer way.
pub fn is_same_change(plain: &Example, other: &Example) -> bool {
    if other.cause.is_told()
        || !plain.cause.explains(&other.cause.ran)
        || !is_same_sort(plain.finding, other.finding)
    {
        return false;
    }
    match (edit(plain.finding), edit(other.finding)) {
        (None, None) => {
            let marks = marks_in(plain.finding);
            !marks.is_empty() && marks.is_subset(&marks_in(other.finding))
        }
        (one, another) => one == another,
    }
}

/// Both are programs, and their sides end alike: as a refusal that became a value, say.
pub fn is_same_sort(one: &Finding, other: &Finding) -> bool {
    let statuses =
        |finding: &Finding| ["old", "new"].map(|side| finding.outcomes.get(side).map(|it| it.status));
    one.calls.is_some() && other.calls.is_some() && one.kind == other.kind && statuses(one) == statuses(other)
}

fn edit(finding: &Finding) -> Option<Edit<'_>> {
    let value = |side: &str| finding.outcomes.get(side)?.value.as_deref().filter(|value| value.contains('"'));
    let (old, new) = (value("old")?, value("new")?);
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    let start = shared(&mut old.chars().zip(new.chars()));
    let (old, new) = (&old[start..], &new[start..]);
    let end = shared(&mut old.chars().rev().zip(new.chars().rev()));
    let edit = Edit { old: &old[..old.len() - end], new: &new[..new.len() - end] };
    (edit.old.len().max(edit.new.len()) <= LONGEST_EDIT).then_some(edit)
}

/// The minimiser turns what doesn't matter into letters and digits, so the rest of a program's strings does matter.
fn marks_in(finding: &Finding) -> BTreeSet<char> {
    let strings = finding.calls.iter().flat_map(|calls| calls.split('"').skip(1).step_by(2));
    strings.flat_map(str::chars).filter(|c| !c.is_ascii_alphanumeric() && *c != '\\').collect()
}

#[cfg(test)]
mod tests {
    use dissent_oracles::{Kind, Status};
    use dissent_results::Answer;

    use super::super::cause::Strength;
    use super::super::trace::trace_of;
    use super::*;

    /// The input, both answers, and what it ran. A `!` before that means that it is known to be the cause.
    fn is_same(plain: [&str; 4], other: [&str; 4]) -> bool {
        let [plain, other] = [plain, other].map(|[input, old, new, ran]| {
            let mut finding = Finding::bare(String::new(), Kind::Divergence, "", "");
            finding.calls = Some(format!("f({input:?})"));
            for (side, value) in [("old", old), ("new", new)] {
                let status = if value.is_empty() { Status::Rejected } else { Status::Ok };
                let value =
                    Some(if value.is_empty() { "Err(_)".to_owned() } else { format!("Ok({value:?})") });
                finding
                    .outcomes
                    .insert(side.to_owned(), Answer { status, hex: None, value, detail: String::new() });
            }
            let strength = if ran.starts_with('!') { Strength::Sole } else { Strength::Untold };
            (finding, Cause { strength, ..Cause::untold(trace_of(ran.trim_start_matches('!'))) })
        });
        is_same_change(
            &Example { finding: &plain.0, cause: &plain.1 },
            &Example { finding: &other.0, cause: &other.1 },
        )
    }

    #[test]
    fn one_change_makes_the_same_edit_and_runs_the_same_lines() {
        let plain = ["a^", "a^", "a%5E", "set:1"];
        assert!(is_same(plain, ["b/^", "b/^c", "b/%5Ec", "set:1 tidy:2"]));
        assert!(!is_same(plain, ["b|", "b|", "b%7C", "set:1 other:2"]), "another edit");
        assert!(!is_same(plain, ["b^", "b^", "b%5E", "other:2"]), "other lines");
        assert!(!is_same(plain, ["b^", "b^", "b%5E", "!set:1 arm:2"]), "a cause of its own");
    }

    #[test]
    fn a_refusal_is_the_same_only_for_the_same_marks() {
        let plain = ["|", "x", "", "set:1"];
        assert!(is_same(plain, ["a:|", "y", "", "set:1 tidy:2"]));
        assert!(!is_same(plain, ["a:^", "y", "", "set:1 other:2"]));
        assert!(!is_same(["aaaa", "x", "", "set:1"], ["aaaaa", "y", "", "set:1 other:2"]));
    }
}
