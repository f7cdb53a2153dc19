//! Markdown for a pull request. All that comes from outside stands in one fenced block, where it stays text.

use anyhow::Result;
use dissent_results::Report;

use crate::page::printable_lines;
use crate::text;

/// GitHub takes 1 MiB for a step's summary.
const LIMIT_BYTES: usize = 1_000_000;

pub fn render(report: &Report) -> Result<String> {
    let mut body = text::render(report);
    body.extend(report.error.iter().map(|error| format!("error: {}\n", printable_lines(error))));
    if body.len() > LIMIT_BYTES / 4 {
        body = format!(
            "{}\n(cut short; --format json has it all)\n",
            &body[..body.floor_char_boundary(LIMIT_BYTES / 4)]
        );
    }
    let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let is_folded = report.verdict() == dissent_results::Verdict::Pass;
    let (open, close) =
        if is_folded { ("<details><summary>The report</summary>\n\n", "\n</details>\n") } else { ("", "") };
    Ok(format!(
        "### dissent\n\n**{}**\n\n{open}{fence}text\n{body}{fence}\n{close}",
        text::verdict_line(report)
    ))
}
