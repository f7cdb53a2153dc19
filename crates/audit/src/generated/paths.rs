//! The words that Rust source reaches by a path from a crate. It reads text, strings included,
//! so it finds too many rather than too few.

use std::collections::{BTreeSet, HashMap, HashSet};

/// Words of a `use` that name nothing.
const KEYWORDS: [&str; 5] = ["as", "crate", "pub", "self", "super"];
/// Stands for a glob, or for a part of a path that a macro or a format string fills in.
const ANYTHING: &str = "*";

/// The crate's name, what follows it in a path or a `use`, what follows that in turn, and so on.
/// `None` if a glob or a blank follows one.
pub fn words_under(root: &str, texts: &[String]) -> Option<BTreeSet<String>> {
    let mut followers: HashMap<&str, HashSet<&str>> = HashMap::new();
    texts.iter().for_each(|text| add_followers(&tokens(text), &mut followers));
    let (mut found, mut pending) = (BTreeSet::new(), vec![root.to_owned()]);
    while let Some(word) = pending.pop() {
        let next = followers.get(word.as_str());
        if found.insert(word) {
            pending.extend(next.into_iter().flatten().map(|word| (*word).to_owned()));
        }
    }
    (!found.contains(ANYTHING)).then_some(found)
}

/// The text of all the macros in a crate's `sources`, if `words` has the name of any. One can call another.
pub fn macros_if_used(sources: &[String], words: &BTreeSet<String>) -> Vec<String> {
    let exports = sources.iter().any(|text| text.contains("macro_export"));
    let definitions = sources.iter().flat_map(|text| text.split("macro_rules!").skip(1));
    let macros: Vec<Vec<&str>> = definitions.map(|rest| up_to_closing_bracket(tokens(rest))).collect();
    let is_used = macros.iter().filter_map(|tokens| tokens.first()).any(|name| words.contains(*name));
    if exports && is_used { macros.iter().map(|tokens| tokens.join(" ")).collect() } else { Vec::new() }
}

fn up_to_closing_bracket(mut tokens: Vec<&str>) -> Vec<&str> {
    let mut depth = 0;
    let mut is_in_quotes = false;
    let end = tokens.iter().enumerate().position(|(at, &token)| {
        is_in_quotes ^= token == "\"" && tokens[at.saturating_sub(1)] != "\\";
        let is_character = tokens[at.saturating_sub(1)] == "'" && tokens.get(at + 1) == Some(&"'");
        let is_code = !is_in_quotes && !is_character;
        depth += i32::from(is_code && ["(", "[", "{"].contains(&token));
        let closes = is_code && [")", "]", "}"].contains(&token);
        depth -= i32::from(closes);
        closes && depth == 0
    });
    tokens.truncate(end.unwrap_or(tokens.len()));
    tokens
}

fn add_followers<'a>(tokens: &[&'a str], followers: &mut HashMap<&'a str, HashSet<&'a str>>) {
    // For each open brace of a `use`, the word before it.
    let mut groups: Vec<&str> = Vec::new();
    let mut is_in_use = false;
    for (at, &token) in tokens.iter().enumerate() {
        let before = |back: usize| at.checked_sub(back).map_or("", |at| tokens[at]);
        let is_after_colons = before(1) == ":" && before(2) == ":";
        let parent = match token {
            "use" | ";" => {
                (is_in_use, groups) = (token == "use", Vec::new());
                continue;
            }
            "{" if is_in_use && is_after_colons => {
                groups.push(before(3));
                continue;
            }
            "}" => {
                groups.pop();
                continue;
            }
            "<" => continue,
            _ if is_after_colons => before(3),
            _ if before(1) == "as" && !KEYWORDS.contains(&before(2)) => before(2),
            _ if is_word(token) || token == ANYTHING => groups.last().copied().unwrap_or_default(),
            _ => continue,
        };
        if is_word(parent) && !KEYWORDS.contains(&token) {
            followers.entry(parent).or_default().insert(if is_word(token) { token } else { ANYTHING });
        }
    }
}

/// Words and single marks. A raw identifier loses its `r#`.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for piece in text.split_inclusive(|it: char| !is_in_word(it)) {
        let word = piece.trim_end_matches(|it: char| !is_in_word(it));
        let parts = [word, piece[word.len()..].trim()];
        tokens.extend(parts.into_iter().filter(|part| !part.is_empty() && piece != "r#"));
    }
    tokens
}

fn is_word(token: &str) -> bool {
    token.starts_with(is_in_word)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_f(text: &str) -> Option<bool> {
        words_under("dep", &[text.to_owned()]).map(|words| words.contains("f"))
    }

    #[test]
    fn each_way_to_a_function_names_it() {
        for text in [
            "dep::f()",
            ":: dep :: m\n::r#f()",
            "use dep::{g, m::{h, f as other}};",
            "use dep::m; fn g() { m::f() }",
            "use dep::{self as d}; d::f()",
            "use {std::fmt, dep::m as n}; n::f()",
            "extern crate dep as d; use d::f;",
        ] {
            assert_eq!(names_f(text), Some(true), "{text}");
        }
    }

    #[test]
    fn a_macro_that_is_used_brings_the_words_of_all_macros_and_no_others() {
        let source = "#[macro_export] macro_rules! outer { () => { inner!(\"}\", '}') } }
            macro_rules! inner { ($a:expr, $b:expr) => { $crate::f() } } pub fn g() {}";
        let text = |word: &str| macros_if_used(&[source.to_owned()], &[word.to_owned()].into()).join(" ");
        assert!(text("outer").contains(" f ") && !text("outer").contains(" g"), "{}", text("outer"));
        assert_eq!(text("g"), "");
    }

    #[test]
    fn a_namesake_does_not() {
        assert_eq!(
            names_f("use dep::g; use other::*; fn f() { dep::g::<u8>(); other::f(); x.f() }"),
            Some(false)
        );
    }

    #[test]
    fn a_glob_or_a_blank_could_be_anything() {
        for text in [
            "use dep::*;",
            "use dep::{g, m::*};",
            "use dep::m; use m::{*};",
            "dep::$name()",
            "\"dep::{}()\"",
            "dep::/**/f",
        ] {
            assert_eq!(names_f(text), None, "{text}");
        }
    }
}
