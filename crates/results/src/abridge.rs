//! A bound on error messages. Parsers and tools quote what they were given, which can be of any size.

const LONGEST_LINE: usize = 1200;
const LONGEST_MESSAGE: usize = 16_000;

/// Leaves out the middle of each line that is too long, and then of the whole.
pub fn abridge(message: &str) -> String {
    let lines: Vec<String> = message.split('\n').map(|line| without_middle(line, LONGEST_LINE)).collect();
    without_middle(&lines.join("\n"), LONGEST_MESSAGE)
}

fn without_middle(text: &str, most_bytes: usize) -> String {
    if text.len() <= most_bytes {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(most_bytes / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - most_bytes / 2)..];
    format!("{head}…{tail}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_message_keeps_its_ends_and_a_usual_one_all() {
        for filling in ["€", "a\n"] {
            let short = abridge(&format!("the cause: {}; the advice", filling.repeat(400_000)));
            assert!(short.len() <= LONGEST_MESSAGE + "…".len());
            assert!(short.starts_with("the cause: ") && short.ends_with("; the advice"));
        }
        assert_eq!(abridge("one\n  two\n"), "one\n  two\n");
    }
}
