//! Which function a line of Rust lies in.
//!
//! It reads tokens and not syntax, because the functions that leak are often written inside macros.

use std::ops::RangeInclusive;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

pub struct Functions(Vec<Function>);

struct Function {
    name: String,
    lines: RangeInclusive<usize>,
}

impl Functions {
    /// There are none in text that isn't Rust.
    pub fn of(source: &str) -> Self {
        let mut functions = Vec::new();
        let mut streams = Vec::from_iter(source.parse::<TokenStream>());
        while let Some(stream) = streams.pop() {
            // The name of a function whose body is still to come.
            let (mut declared, mut follows_fn) = (None, false);
            for token in stream {
                let is_fn = matches!(&token, TokenTree::Ident(word) if word == "fn");
                match token {
                    TokenTree::Ident(name) if follows_fn => declared = Some(name),
                    TokenTree::Punct(mark) if mark.as_char() == ';' => declared = None,
                    TokenTree::Group(group) => {
                        if let Some(name) = declared.take_if(|_| group.delimiter() == Delimiter::Brace) {
                            let lines = name.span().start().line..=group.span().end().line;
                            functions.push(Function { name: name.to_string(), lines });
                        }
                        streams.push(group.stream());
                    }
                    _ => {}
                }
                follows_fn = is_fn;
            }
        }
        Functions(functions)
    }

    /// The name of the innermost one.
    pub fn around(&self, line: usize) -> Option<&str> {
        let around = self.0.iter().filter(|function| function.lines.contains(&line));
        around.max_by_key(|function| function.lines.start()).map(|function| function.name.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_belongs_to_the_function_around_it_whatever_the_layout() {
        let lines = [
            ("trait T { fn bodiless(); }", None),
            ("pub extern \"C\" fn outer(", Some("outer")),
            ("f: fn(u8)) -> [u8; 2] {", Some("outer")),
            ("fn inner() {", Some("inner")),
            ("x(\"}\"); }", Some("inner")),
            ("// fn comment() {", Some("outer")),
            ("if a == 0 {} }", Some("outer")),
            ("macro_rules! m { () => {", None),
            ("fn expanded() { y() }", Some("expanded")),
            ("} }", None),
        ];
        let functions = Functions::of(&lines.map(|(text, _)| text).join("\n"));
        for (number, (text, expected)) in (1..).zip(lines) {
            assert_eq!(functions.around(number), expected, "{text}");
        }
        assert_eq!(Functions::of("fn cut() {").around(1), None);
    }
}
