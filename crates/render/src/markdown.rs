//! Ways to put outside text into GitHub's Markdown so that it stays text.

use crate::page::{printable, printable_lines};

/// Within a line.
pub fn code(text: &str) -> String {
    let text = printable(text);
    let fence = "`".repeat(longest_run(&text) + 1);
    format!("{fence} {text} {fence}")
}

/// The same in a table, where a bar ends a cell even within code.
pub fn cell(text: &str) -> String {
    if text.is_empty() { String::new() } else { code(&text.replace('|', "¦")) }
}

pub fn block(text: &str) -> String {
    let text = printable_lines(text);
    let fence = "`".repeat(longest_run(&text).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}\n")
}

/// `title` is outside text, and `body` is Markdown.
pub fn folded(title: &str, body: &str) -> String {
    let title = printable(title).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<details><summary><code>{title}</code></summary>\n\n{body}\n</details>\n")
}

fn longest_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
