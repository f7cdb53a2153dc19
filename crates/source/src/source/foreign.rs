//! Splits C and assembly into lines that can be compared, leaving out comments and blank lines.

use super::{Kind, Token};

/// Replaces C-style comments with spaces, keeping every offset.
pub fn blank_comments(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let comment = if let Some(body) = rest.strip_prefix("/*") {
            body.find("*/").map_or(rest.len(), |end| end + 4)
        } else if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else {
            0
        };
        let length = match first {
            _ if comment > 0 => comment,
            '"' | '\'' => quoted_length(rest, first),
            _ => first.len_utf8(),
        };
        let (piece, after) = rest.split_at(length);
        if comment > 0 {
            out.extend(piece.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        } else {
            out.push_str(piece);
        }
        rest = after;
    }
    out
}

/// An unclosed quote ends with its line: assembly comments are full of apostrophes.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut escaped = false;
    for (at, character) in text.char_indices().skip(1) {
        if !escaped && (character == quote || character == '\n') {
            return at + 1;
        }
        escaped = !escaped && character == '\\';
    }
    text.len()
}

pub fn lines(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if line.chars().any(|c| !c.is_whitespace() && !"{};".contains(c)) {
            let bytes = start..start + line.trim_end().len();
            tokens.push(Token { bytes, kind: Kind::Line, ends_clause: true });
        }
        start += line.len();
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_marker_in_a_string_hides_nothing() {
        assert_eq!(blank_comments("f(\"/*\"); /* é */ g();"), "f(\"/*\");          g();");
    }
}
