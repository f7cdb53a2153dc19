//! One adapter file for neighbouring releases: `#[releases(">=0.21, <0.31")]` keeps what follows it only for those.
//!
//! The attribute stands on a line of its own, before an item, a statement, a match arm, or an entry or a block
//! of `adapter!`. It is resolved here and not by `cfg`, so that what is compiled, and what is copied into a
//! test, is plain Rust. The build script of `fuzz/` includes this file, so it names nothing else in the crate.

use std::ops::RangeInclusive;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use semver::{Version, VersionReq};
use syn::parse::{ParseStream, Parser};

/// Each line of `source`, or `None` where it is not for this release.
///
/// Panics on a malformed attribute. Only our own files come here, and a test reads them all.
pub fn select<'a>(source: &'a str, release: &Version) -> Vec<Option<&'a str>> {
    let mut lines: Vec<Option<&str>> = source.lines().map(Some).collect();
    if source.contains("#[releases") {
        let mut dropped = Vec::new();
        find_dropped(source.parse().expect("an adapter is Rust"), release, &mut dropped);
        for line_number in dropped.into_iter().flatten() {
            lines[line_number - 1] = None;
        }
    }
    lines
}

/// The source for a release, with each line at the number that it has in the file.
pub fn select_in_place(source: &str, release: &Version) -> String {
    select(source, release).into_iter().flat_map(|line| [line.unwrap_or_default(), "\n"]).collect()
}

/// Whether a release is in a range. A pre-release counts as the release that it leads to, except against a bound
/// that is a pre-release of that one too.
pub fn covers(range: &VersionReq, version: &Version) -> bool {
    let plain = Version::new(version.major, version.minor, version.patch);
    range.comparators.iter().all(|bound| {
        let is_same_release =
            (bound.major, bound.minor, bound.patch) == (plain.major, Some(plain.minor), Some(plain.patch));
        bound.matches(if is_same_release && !bound.pre.is_empty() { version } else { &plain })
    })
}

fn find_dropped(stream: TokenStream, release: &Version, dropped: &mut Vec<RangeInclusive<usize>>) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        if let Some(releases) = attribute(&tokens[at..]) {
            let (first_line, marked) = (token.span().start().line, &tokens[at + 2..]);
            let is_alone = marked.first().is_some_and(|next| next.span().start().line > first_line);
            assert!(is_alone, "line {first_line}: what `#[releases]` marks must begin on the next line");
            if covers(&releases, release) {
                dropped.push(first_line..=first_line);
            } else {
                let start = without_attributes(&tokens[..at]).len();
                dropped.push(tokens[start].span().start().line..=last_token(marked).span().end().line);
            }
        } else if let TokenTree::Group(group) = token {
            find_dropped(group.stream(), release, dropped);
        }
    }
}

/// The releases that these tokens name, if they begin with our attribute.
fn attribute(tokens: &[TokenTree]) -> Option<VersionReq> {
    let [hash, TokenTree::Group(brackets), ..] = tokens else { return None };
    if !is_mark(hash, '#') {
        return None;
    }
    let attribute: syn::MetaList = syn::parse2(brackets.stream()).ok()?;
    if !attribute.path.is_ident("releases") {
        return None;
    }
    let range = attribute.parse_args::<syn::LitStr>().ok().and_then(|text| text.value().parse().ok());
    Some(range.unwrap_or_else(|| panic!("`{}` is no range of releases", attribute.tokens)))
}

/// These tokens, less the attributes and doc comments at their end, which belong to what comes next.
fn without_attributes(mut tokens: &[TokenTree]) -> &[TokenTree] {
    while let [earlier @ .., hash, TokenTree::Group(_)] = tokens
        && is_mark(hash, '#')
    {
        tokens = earlier;
    }
    tokens
}

/// The end of the item, statement, arm, entry or block that these tokens begin with.
fn last_token(tokens: &[TokenTree]) -> &TokenTree {
    if let Ok(rest) = after_statement.parse2(tokens.iter().cloned().collect()) {
        return &tokens[tokens.len() - rest.into_iter().count() - 1];
    }
    let is_end = |token: &&TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        other => is_mark(other, ','),
    };
    tokens.iter().find(is_end).expect("what `#[releases]` marks ends in a semicolon, a comma or a block")
}

/// To `syn`, an item is a statement too.
fn after_statement(input: ParseStream) -> syn::Result<TokenStream> {
    input.parse::<syn::Stmt>()?;
    input.parse()
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"#[releases("<2")]
use old::{A, B};
adapter! {
    "hex" {
        #[releases(">=2")]
        "encode" via "slice" => encode::<A>(data, capacity),
        "decode" => decode(text),
    }
    #[releases(">=2")]
    "hex" in "strict" {
        #[releases(">=3")]
        "decode" => strict(text),
    }
}
/// Goes with its function.
#[releases(">=2")]
fn encode<A, B>() {
    #[releases("<3")]
    let width = if wide { 2 } else { 1 };
    match width {
        #[releases("<3")]
        (1, _) => one(),
        _ => other(),
    }
}
"#;

    fn kept(release: &str) -> Vec<usize> {
        let lines = select(SOURCE, &release.parse().unwrap());
        (1..=lines.len()).filter(|number| lines[number - 1].is_some()).collect()
    }

    #[test]
    fn each_release_keeps_its_own_lines_and_no_attribute() {
        assert_eq!(kept("1.9.0"), [2, 3, 4, 7, 8, 14]);
        assert_eq!(kept("2.0.0"), [3, 4, 6, 7, 8, 10, 13, 14, 15, 17, 19, 20, 22, 23, 24, 25]);
        assert_eq!(kept("3.0.0"), [3, 4, 6, 7, 8, 10, 12, 13, 14, 15, 17, 20, 23, 24, 25]);
    }

    #[test]
    fn a_pre_release_is_the_release_that_it_leads_to() {
        assert_eq!(kept("3.0.0-rc.1"), kept("3.0.0"));
    }

    #[test]
    fn a_bound_that_is_a_pre_release_tells_pre_releases_apart() {
        let range = ">=1.0.0-rc.4, <2".parse().unwrap();
        let is_covered = |version: &str| covers(&range, &version.parse().unwrap());
        assert!(["1.0.0-rc.4", "1.0.0-rc.10", "1.0.0", "1.1.0-pre.1"].into_iter().all(is_covered));
        assert!(!["0.9.0", "1.0.0-rc.3", "2.0.0-rc.4"].into_iter().any(is_covered));
    }

    #[test]
    fn lines_keep_their_numbers() {
        let source = select_in_place(SOURCE, &Version::new(3, 0, 0));
        assert_eq!(source.lines().position(|line| line.contains("other()")), Some(22));
    }

    #[test]
    #[should_panic(expected = "is no range of releases")]
    fn a_malformed_range_is_refused() {
        select("#[releases(\"newer\")]\nfn f() {}", &Version::new(1, 0, 0));
    }
}
