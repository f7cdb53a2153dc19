//! Tells whether two C files differ in more than comments and indentation.

pub fn is_same(old: &[u8], new: &[u8]) -> bool {
    let (Ok(old), Ok(new)) = (str::from_utf8(old), str::from_utf8(new)) else { return false };
    // In a raw string, and after a trigraph, what looks like a comment may be none.
    let is_plain = [old, new].iter().all(|text| !text.contains("R\"") && !text.contains("??/"));
    is_plain && code_lines(old) == code_lines(new)
}

fn code_lines(text: &str) -> Vec<String> {
    // The preprocessor joins continued lines before it looks for comments.
    let code = without_comments(&text.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", ""));
    code.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// Replaces each comment with a space.
fn without_comments(text: &str) -> String {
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
        out.push_str(if comment > 0 { " " } else { piece });
        rest = after;
    }
    out
}

/// An unclosed quote ends with its line.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_marker_in_a_string_hides_nothing() {
        assert_eq!(without_comments("f(\"/*\"); /* é */ g();"), "f(\"/*\");   g();");
    }

    #[test]
    fn a_comment_that_swallows_the_next_line_is_a_change() {
        assert!(is_same(b"// a\ncheck();", b"/* b */\n  check(); // c"));
        assert!(!is_same(b"// a\ncheck();", b"// a \\\ncheck();"));
    }
}
