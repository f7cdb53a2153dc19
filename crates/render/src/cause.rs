//! What leads from a finding to its cause: the hunk that its example runs, and where its function is named.

use dissent_results::{ChangedLine, CrateChange, Finding, Hunk};

use crate::crates;
use crate::page::Page;

/// Of a hunk, before the most telling line and in all.
const LINES_BEFORE: usize = 2;
const MOST_OF_HUNK: usize = 5;
/// Of the lines that the example runs, if there is no hunk to show.
const MOST_LINES: usize = 4;

/// The part of a crate's diff around the line that tells most.
pub struct Excerpt<'a> {
    pub title: String,
    pub hunk: &'a Hunk,
    pub positions: std::ops::Range<usize>,
}

/// `changes` are the audit's crates.
pub fn excerpt<'a>(changes: &'a [CrateChange], finding: &Finding, most_lines: usize) -> Option<Excerpt<'a>> {
    let line = finding.lines.first().filter(|line| line.package.is_none() && !finding.kind.is_of_source())?;
    let hunks = &crates::of_finding(changes, finding)?.background.diff;
    let (hunk, at) = hunks.iter().find_map(|hunk| Some((hunk, hunk.position_of(line)?)))?;
    let start = at.saturating_sub(LINES_BEFORE * most_lines / MOST_OF_HUNK);
    Some(Excerpt {
        title: place(line, finding),
        hunk,
        positions: start..hunk.lines.len().min(start + most_lines),
    })
}

pub fn write(page: &mut Page, changes: &[CrateChange], finding: &Finding) {
    let most_lines = if page.screen.is_verbose { 3 * MOST_OF_HUNK } else { MOST_OF_HUNK };
    match excerpt(changes, finding, most_lines) {
        Some(excerpt) => write_excerpt(page, &excerpt, finding),
        None => write_lines(page, finding),
    }
    for line in remarks(finding) {
        page.paragraph(2, 2, line);
    }
}

pub fn remarks(finding: &Finding) -> Vec<String> {
    let lists = [("named in", &finding.named_at), ("It may come from any of:", &finding.suspects)];
    let given = lists.into_iter().filter(|(_, items)| !items.is_empty());
    given.map(|(opening, items)| format!("{opening} {}", items.join(", "))).collect()
}

fn write_excerpt(page: &mut Page, Excerpt { title, hunk, positions }: &Excerpt, finding: &Finding) {
    let is_shown = |line: &&ChangedLine| hunk.position_of(line).is_some_and(|at| positions.contains(&at));
    let more = match finding.lines.iter().filter(|line| !is_shown(line)).count() {
        0 => "",
        _ => ", and more changed lines, which --format json lists",
    };
    page.line(2, format!("runs {title}{more}"));
    let lines = &hunk.lines[positions.clone()];
    let code: Vec<&str> = lines.iter().map(|line| line.get(1..).unwrap_or_default()).collect();
    let columns = page.width() - 6;
    for (line, code) in lines.iter().zip(textwrap::dedent(&code.join("\n")).lines()) {
        page.line(4, format!("{line:.1} {code:.columns$}"));
    }
}

fn write_lines(page: &mut Page, finding: &Finding) {
    for line in finding.lines.iter().take(MOST_LINES) {
        let verb = if finding.kind.is_of_source() { "at" } else { "runs" };
        let source = if line.source.is_empty() { String::new() } else { format!(" | {:.100}", line.source) };
        page.line(2, format!("{verb} {}{source}", place(line, finding)));
    }
    if finding.lines.len() > MOST_LINES {
        page.line(2, "and more changed lines, which --format json lists");
    }
}

pub fn place(line: &ChangedLine, finding: &Finding) -> String {
    let package = line.package.as_ref().or(finding.audited.as_ref()).map_or("", String::as_str);
    format!("{package} {}:{}{}", line.file, line.line, if line.deleted { " (deleted)" } else { "" })
}
