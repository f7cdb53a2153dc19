//! Makes an adapter's excerpt short: only the choices that the test takes, and small blocks on one line.

use std::collections::BTreeSet;
use std::ops::Range;

use dissent_source::words_of;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

const COLUMNS: usize = 110;

/// What stands in for the adapter API, where a test needs no more of it. Each goes by its name.
pub const API: [(&str, &str); 3] = [
    (
        "Answer",
        "type Answer = Result<Vec<u8>, Refusal>;
enum Refusal { Rejected, Unsupported }
impl<E: std::fmt::Debug> From<E> for Refusal { fn from(_: E) -> Self { Refusal::Rejected } }",
    ),
    (
        "utf8",
        "fn utf8(text: &[u8]) -> Result<&str, Refusal> { std::str::from_utf8(text).or(Err(Refusal::Unsupported)) }",
    ),
    (
        "sized",
        "fn sized<'a, T: TryFrom<&'a [u8]>>(b: &'a [u8]) -> Result<T, Refusal> { T::try_from(b).or(Err(Refusal::Unsupported)) }",
    ),
];

/// An enum of a family, for a field that is one of a few words.
pub struct Choice {
    pub name: String,
    pub variants: Vec<String>,
}

impl Choice {
    /// The one that is named as the field is.
    pub fn of_field(family: &str, field: &str) -> Option<Choice> {
        let name = field.get(..1)?.to_uppercase() + &field[1..];
        let code = without_comments(family);
        let after = code.split(&format!(" {name} {{")).nth(1)?;
        Some(Choice { name, variants: words_of(after.split('}').next()?).map(str::to_owned).collect() })
    }

    /// With only the variants that `code` names.
    pub fn definition(&self, code: &str) -> String {
        let named: Vec<&str> = self.named_in(code).collect();
        format!("#[derive(Clone, Copy, PartialEq)] enum {} {{ {} }}", self.name, named.join(", "))
    }

    /// Without the arms of any `match` for the variants that `test` doesn't name, unless something else needs one.
    pub fn narrow(&self, code: &str, test: &str) -> String {
        let taken: BTreeSet<&str> = self.named_in(test).collect();
        let is_dead =
            |pattern: &str| !pattern.contains('|') && self.named_in(pattern).any(|it| !taken.contains(it));
        let mut dead = Vec::new();
        find_arms(code.parse().unwrap_or_default(), &|pattern| is_dead(&code[pattern]), &mut dead);
        let mut narrowed = code.to_owned();
        for arm in dead.into_iter().rev() {
            narrowed.replace_range(code[..arm.start].trim_end().len()..arm.end, "");
        }
        if self.named_in(&narrowed).all(|it| taken.contains(it)) { narrowed } else { code.to_owned() }
    }

    fn named_in<'a>(&'a self, code: &'a str) -> impl Iterator<Item = &'a str> {
        let is_named = move |variant: &&String| {
            let path = format!("{}::{variant}", self.name);
            code.split(&path).skip(1).any(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        self.variants.iter().filter(is_named).map(String::as_str)
    }
}

/// Adds the bytes of each arm whose pattern `is_wanted` admits, in order. It reads tokens, so it sees into macros.
fn find_arms(stream: TokenStream, is_wanted: &dyn Fn(Range<usize>) -> bool, found: &mut Vec<Range<usize>>) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let is =
        |at: usize, mark: char| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == mark);
    let is_block = |at: usize| matches!(tokens.get(at), Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Brace);
    let bytes = |first: usize, last: usize| {
        tokens[first].span().byte_range().start..tokens[last].span().byte_range().end
    };
    let (mut start, mut at) = (0, 0);
    while at < tokens.len() {
        if is(at, '=') && is(at + 1, '>') && at > start && at + 2 < tokens.len() {
            let comma = (at + 2..tokens.len()).find(|&at| is(at, ',')).unwrap_or(tokens.len() - 1);
            let end = if is_block(at + 2) { at + 2 + usize::from(is(at + 3, ',')) } else { comma };
            if is_wanted(bytes(start, at - 1)) {
                found.push(bytes(start, end));
                at = end;
            }
            start = end + 1;
        } else if let TokenTree::Group(group) = &tokens[at] {
            find_arms(group.stream(), is_wanted, found);
        }
        at += 1;
    }
}

pub fn without_comments(code: &str) -> String {
    code.lines().filter(|line| !line.trim_start().starts_with("//")).map(|line| format!("{line}\n")).collect()
}

/// Joins each block within an item onto one line, where it fits.
pub fn fold(code: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for line in code.lines() {
        lines.push(line.to_owned());
        let indent = |line: &str| line.len() - line.trim_start().len();
        let opens = |other: &String| other.ends_with('{') && indent(other) == indent(line);
        let opening = lines[..lines.len() - 1].iter().rposition(opens);
        let Some(opening) = opening.filter(|_| line.starts_with(' ') && line.trim_start().starts_with('}'))
        else {
            continue;
        };
        let rest: Vec<&str> = lines[opening + 1..].iter().map(|line| line.trim()).collect();
        let joined = format!("{} {}", lines[opening], rest.join(" ")).replace(", }", " }");
        if joined.len() <= COLUMNS && !joined.contains("//") {
            lines.splice(opening.., [joined]);
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PICK: &str = "fn pick(case: Case) -> u8 {
    match case {
        Case::Upper => {
            1
        }
        Case::Lower => 2,
    }
}
";

    #[test]
    fn only_the_arms_of_the_tests_own_choice_stay() {
        let choice =
            Choice::of_field("choices! {\n    /// A b.\n    Case { Upper, Lower }\n}", "case").unwrap();
        let narrowed = choice.narrow(PICK, "pick(Case::Upper)");
        assert_eq!(
            fold(&narrowed),
            "fn pick(case: Case) -> u8 {\n    match case { Case::Upper => { 1 } }\n}\n"
        );
        assert!(choice.definition(&narrowed).ends_with("enum Case { Upper }"));

        let compares = format!("{PICK}fn is_lower(case: Case) -> bool {{ case == Case::Lower }}");
        assert_eq!(choice.narrow(&compares, "pick(Case::Upper)"), compares);
    }
}
