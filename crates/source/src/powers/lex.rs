//! Turns text into a [`File`], leaving out comments, docs and tests.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

use super::file::{File, Kind, Token};
use crate::source::{Tests, attribute, is_documentation, is_test, most_tokens};

/// Real code stays under a hundred.
const MAX_DEPTH: usize = 1000;
/// The lexer holds about 80 bytes for each token. The largest generated bindings have three million.
const MAX_TOKENS: usize = 6_000_000;
/// Pairs of marks that are kept as one token.
const JOINED: [&str; 5] = ["::", "->", "=>", "==", "!="];

/// The error says what keeps the text from being read.
pub fn lex(name: &str, bytes: &[u8], tests: Tests) -> Result<File, &'static str> {
    let text = str::from_utf8(bytes).map_err(|_| "a file that isn't UTF-8")?;
    if most_tokens(bytes) > MAX_TOKENS {
        return Err("a file that is too large");
    }
    let file = File { name: name.to_owned(), ..File::default() };
    let mut flattener = Flattener { file, positions: HashMap::new(), tests };
    let stream = without_shebang(text).parse().map_err(|_| "a file that isn't valid Rust");
    let flattened = stream.and_then(|stream| flattener.add(stream, 0));
    // The lexer keeps a copy of each text for as long as its spans may be used.
    proc_macro2::extra::invalidate_current_thread_spans();
    flattened.map(|()| flattener.file)
}

struct Flattener {
    file: File,
    positions: HashMap<String, u32>,
    tests: Tests,
}

impl Flattener {
    fn add(&mut self, stream: TokenStream, depth: usize) -> Result<(), &'static str> {
        if depth > MAX_DEPTH {
            return Err("a file that is nested too deeply");
        }
        let trees: Vec<TokenTree> = stream.into_iter().collect();
        let mut at = 0;
        while let Some(tree) = trees.get(at) {
            let left_out = self.left_out(&trees[at..]);
            if left_out > 0 {
                at += left_out;
                continue;
            }
            at += 1;
            match tree {
                TokenTree::Ident(word) => {
                    self.push(Kind::Word, word.to_string().trim_start_matches("r#"), word.span());
                }
                TokenTree::Literal(literal) => match value_of(literal) {
                    Some(value) => self.push(Kind::Text, &value, literal.span()),
                    None => self.push(Kind::Number, &literal.to_string(), literal.span()),
                },
                TokenTree::Punct(mark) => {
                    let is_joint = mark.spacing() == Spacing::Joint;
                    let pair = trees.get(at).filter(|_| is_joint).map(|next| format!("{mark}{next}"));
                    match pair.filter(|pair| JOINED.contains(&pair.as_str())) {
                        Some(pair) => {
                            self.push(Kind::Mark, &pair, mark.span());
                            at += 1;
                        }
                        None => self.push(Kind::Mark, mark.as_char().encode_utf8(&mut [0; 4]), mark.span()),
                    }
                }
                TokenTree::Group(group) => {
                    let (opening, closing) = match group.delimiter() {
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
                    };
                    let open = self.file.tokens.len();
                    self.push(Kind::Open, opening, group.span_open());
                    self.add(group.stream(), depth + 1)?;
                    let close = self.file.tokens.len();
                    self.push(Kind::Close, closing, group.span_close());
                    self.file.tokens[open].partner = close as u32;
                    self.file.tokens[close].partner = open as u32;
                }
            }
        }
        Ok(())
    }

    fn push(&mut self, kind: Kind, spelling: &str, span: Span) {
        let text = self.positions.get(spelling).copied().unwrap_or_else(|| {
            let text = self.file.texts.len() as u32;
            self.file.texts.push(spelling.into());
            self.positions.insert(spelling.to_owned(), text);
            text
        });
        let partner = self.file.tokens.len() as u32;
        self.file.tokens.push(Token { kind, text, line: span.start().line as u32, partner });
    }

    /// How many of the first trees are documentation, or a test.
    fn left_out(&mut self, trees: &[TokenTree]) -> usize {
        let Some((own_length, inside)) = attribute(trees) else { return 0 };
        if is_documentation(&inside) {
            return own_length;
        }
        if self.tests == Tests::Keep || !is_test(&inside) {
            return 0;
        }
        let is_inner = own_length == 3;
        let length = if is_inner { trees.len() } else { length_of_owner(trees) };
        self.note_names(trees[..length].to_vec());
        length
    }

    fn note_names(&mut self, mut pending: Vec<TokenTree>) {
        // From the end, so that a module's name comes just before its `mod`.
        let mut later = String::new();
        while let Some(tree) = pending.pop() {
            match tree {
                TokenTree::Group(group) => pending.extend(group.stream()),
                TokenTree::Ident(word) if word == "mod" => {
                    self.file.named_by_tests.insert(later.clone());
                }
                TokenTree::Ident(word) => later = word.to_string(),
                TokenTree::Literal(literal) => {
                    let path = value_of(&literal).unwrap_or_default();
                    let stem = path.strip_suffix(".rs").and_then(|path| path.rsplit('/').next());
                    self.file.named_by_tests.extend(stem.map(str::to_owned));
                }
                TokenTree::Punct(_) => {}
            }
        }
    }
}

/// The length of the item, field or statement that starts with these attributes. In doubt it is the shorter.
fn length_of_owner(trees: &[TokenTree]) -> usize {
    let mut start = 0;
    while let Some((length, _)) = attribute(&trees[start..]) {
        start += length;
    }
    let words = trees[start..].iter().take(6).take_while(|tree| !matches!(tree, TokenTree::Punct(_)));
    let words: Vec<String> =
        words.filter(|it| matches!(it, TokenTree::Ident(_))).map(ToString::to_string).collect();
    let has = |keywords: &[&str]| words.iter().any(|word| keywords.contains(&word.as_str()));
    let is_item = has(&["fn", "impl", "struct", "enum", "trait", "mod"]);
    let is_declaration = !is_item && has(&["use", "let", "const", "static", "type"]);
    let is_end = |tree: &TokenTree| match tree {
        TokenTree::Punct(mark) => {
            mark.as_char() == ';' || (mark.as_char() == ',' && !is_item && !is_declaration)
        }
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace && !is_declaration,
        _ => false,
    };
    trees[start..].iter().position(is_end).map_or(trees.len(), |end| start + end + 1)
}

fn value_of(literal: &proc_macro2::Literal) -> Option<String> {
    if !literal.to_string().contains('"') {
        return None;
    }
    match syn::Lit::new(literal.clone()) {
        syn::Lit::Str(text) => Some(text.value()),
        syn::Lit::ByteStr(bytes) => Some(String::from_utf8_lossy(&bytes.value()).into_owned()),
        syn::Lit::CStr(text) => Some(text.value().to_string_lossy().into_owned()),
        _ => None,
    }
}

/// The line break stays, so that lines keep their numbers.
fn without_shebang(text: &str) -> &str {
    match text.strip_prefix("#!/") {
        Some(rest) if !rest.starts_with(['*', '/']) => &text[text.find('\n').unwrap_or(text.len())..],
        _ => text,
    }
}
