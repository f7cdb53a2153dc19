//! Text for a terminal. All of it goes through here, so that nothing from outside can act on the screen.

const WIDTH: usize = 110;
/// A terminal narrower than this is treated as being so wide.
const LEAST_WIDTH: usize = 40;

/// Where a page will be shown.
#[derive(Clone, Copy, Default)]
pub struct Screen {
    /// Absent unless it is a terminal.
    pub columns: Option<usize>,
    pub has_colour: bool,
    /// Nothing is folded into one line.
    pub is_verbose: bool,
}

#[derive(Clone, Default)]
pub struct Page {
    text: String,
    pub screen: Screen,
}

impl Page {
    pub fn on(screen: Screen) -> Self {
        Page { text: String::new(), screen }
    }

    pub fn width(&self) -> usize {
        self.screen.columns.map_or(WIDTH, |columns| columns.clamp(LEAST_WIDTH, WIDTH))
    }

    /// What `write` adds is bold, and red too if it is bad.
    pub fn alert(&mut self, is_bad: bool, write: impl FnOnce(&mut Page)) {
        let start = self.text.len();
        write(self);
        if self.screen.has_colour && self.text.len() > start {
            self.text.insert_str(self.text.trim_end().len(), "\x1b[0m");
            self.text.insert_str(start, if is_bad { "\x1b[1;31m" } else { "\x1b[1m" });
        }
    }

    pub fn line(&mut self, indent: usize, text: impl AsRef<str>) {
        self.text += format!("{:indent$}{}", "", printable(text.as_ref())).trim_end();
        self.text.push('\n');
    }

    /// Wraps at the page's width. Later lines are set in by `hang` more.
    pub fn paragraph(&mut self, indent: usize, hang: usize, text: impl AsRef<str>) {
        let (text, hanging) = (printable(text.as_ref()), " ".repeat(hang));
        let options = textwrap::Options::new(self.width() - indent).subsequent_indent(&hanging);
        for line in textwrap::wrap(
            &text,
            options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation),
        ) {
            self.line(indent, line);
        }
    }

    /// Rows in columns as wide as they need to be.
    pub fn columns(&mut self, indent: usize, rows: &[Vec<String>]) {
        let count = rows.iter().map(Vec::len).max().unwrap_or(0);
        let width = |at: usize| {
            rows.iter().filter_map(|row| row.get(at)).map(|cell| printable(cell).chars().count()).max()
        };
        let widths: Vec<usize> = (0..count).filter_map(width).collect();
        for row in rows {
            let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{:width$}  ", printable(cell)));
            self.line(indent, cells.collect::<String>());
        }
    }

    /// Ends a section, unless there is none.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn into_text(self) -> String {
        if self.text.is_empty() { self.text } else { format!("{}\n", self.text.trim_end()) }
    }
}

/// Control characters, and those that reorder or hide text, are spelt out.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// JSON is often read on a terminal, and serde_json escapes only the ASCII controls.
pub fn escape_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c >= '\x7f' && is_active(c) {
            escaped += &format!("\\u{:04x}", u32::from(c))
        } else {
            escaped.push(c)
        }
    }
    escaped
}

fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

pub fn thousands(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

pub fn nanoseconds(ns: f64) -> String {
    match ns {
        ..1.0 => format!("{ns:.2} ns"),
        ..10.0 => format!("{ns:.1} ns"),
        ..1e3 => format!("{ns:.0} ns"),
        ..1e6 => format!("{:.1} µs", ns / 1e3),
        _ => format!("{:.1} ms", ns / 1e6),
    }
}

pub fn roughly(seconds: f64) -> String {
    match seconds {
        ..90.0 => format!("about {:.0} s", (seconds / 5.0).ceil() * 5.0),
        _ => format!("about {:.0} min", seconds / 60.0),
    }
}

/// A list with commas, cut to its first few.
pub fn some_of(items: &[String], most: usize) -> String {
    match items.len().saturating_sub(most) {
        0 => items.join(", "),
        rest => format!("{} and {rest} more", items[..most].join(", ")),
    }
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count as u64), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_line_breaks_and_reordering_marks_are_spelt_out() {
        assert_eq!(printable("a\x1b[2J\r\n\u{9b}\u{202e}é"), "a\\u{1b}[2J\\r\\n\\u{9b}\\u{202e}é");
        assert_eq!(escape_json("\"\u{9b}é\"\n"), "\"\\u009bé\"\n");
    }
}
