//! Markdown for a pull request, in the order of the text report.

use std::collections::BTreeSet;

use anyhow::Result;
use dissent_results::{AdvisoryEffect, CrateChange, Report, ReviewKind, Standing, Verdict, View};

use crate::change::{self, Entry};
use crate::markdown::{block, cell, code, folded};
use crate::page::{Page, plural, some_of};
use crate::{changes, crates, headlines, text, words};

/// GitHub takes 1 MiB for a step's summary. No part gets more than its share, so the last still shows.
const PART_BYTES: usize = 140_000;
/// A longer table is folded.
const MOST_ROWS: usize = 15;
const CUT_SHORT: &str = "(cut short; --format json has it all)";

pub fn render(report: &Report) -> Result<String> {
    let mut parts = vec![format!("### dissent\n\n**{}**\n", text::verdict_line(report))];
    parts.extend(report.error.iter().map(|error| block(&cut(format!("error: {error}")))));
    let headline = |it: &headlines::Headline| format!("- {} {}\n", code(&it.title()), code(&it.deeds));
    parts.push(as_many_as_fit(headlines::of(&report.findings).iter().map(headline)));
    match report.view {
        View::Changes => parts.extend(audit(report)),
        _ if report.verdict() == Verdict::Pass => {
            parts.push(folded("The report", &block(&cut(text::render(report)))))
        }
        _ => parts.push(block(&cut(text::render(report)))),
    }
    parts.retain(|part| !part.is_empty());
    Ok(parts.join("\n"))
}

fn audit(report: &Report) -> Vec<String> {
    let entries = change::of_audit(report);
    let mut parts = vec![table(report, &entries)];
    for (title, fails) in [("What fails", true), ("What changed, and doesn't fail", false)] {
        let chosen = entries.iter().filter(|entry| entry.example().fails == fails);
        let folds = as_many_as_fit(chosen.map(|entry| fold(report, entry) + "\n"));
        parts.extend((!folds.is_empty()).then(|| format!("#### {title}\n\n{folds}")));
    }
    let section = |title: &str, write: &dyn Fn(&mut Page)| {
        let mut page = Page::default();
        write(&mut page);
        let text = cut(page.into_text());
        if text.is_empty() { text } else { format!("#### {title}\n\n{}", block(&text)) }
    };
    parts.push(section("To read by hand", &|page| changes::write_rest(page, report)));
    parts.push(section("Not tested, and notes", &|page| {
        text::write_untested(page, report);
        report.notes.iter().for_each(|note| page.paragraph(0, 2, words::note::sentence(note)));
    }));
    parts
}

fn fold(report: &Report, entry: &Entry) -> String {
    let mut body = block(&entry.body(report));
    if let Some(change) = crates::of_finding(report.changed_crates(), entry.example()) {
        body += &match &change.background.changelog {
            Some(changelog) => format!("\nThe crate's changelog:\n\n{}", block(changelog)),
            None => "\nThe crate has no changelog for this.\n".to_owned(),
        };
    }
    folded(&entry.heading(report), &body)
}

/// The crates that need a look come first.
fn table(report: &Report, entries: &[Entry]) -> String {
    let changes_in = |change: &CrateChange| -> Vec<bool> {
        let is_its = |entry: &&Entry| {
            crates::of_finding(report.changed_crates(), entry.example())
                .is_some_and(|it| std::ptr::eq(it, change))
        };
        entries.iter().filter(is_its).map(|entry| entry.example().fails).collect()
    };
    let mut rows: Vec<(&CrateChange, Vec<bool>)> =
        report.crates.iter().flatten().map(|it| (it, changes_in(it))).collect();
    if rows.is_empty() {
        return String::new();
    }
    rows.sort_by_key(|(change, fails)| {
        (!fails.contains(&true), change.standing != Standing::Failed, fails.is_empty())
    });
    let head =
        "| Crate | Versions | Standing | Changes | Powers | Changed lines run | Advisories | Used by |\n";
    let body = as_many_as_fit(rows.iter().map(|(change, fails)| row(report, change, fails)));
    let table = format!("{head}{}|\n{body}", "| --- ".repeat(8));
    if rows.len() > MOST_ROWS { folded(&plural(rows.len(), "changed crate"), &table) } else { table }
}

/// `fails` has an item for each of the crate's changes.
fn row(report: &Report, change: &CrateChange, fails: &[bool]) -> String {
    let is_plain = |url: &&String| url.chars().all(|it| it.is_ascii_alphanumeric() || ":/._-+".contains(it));
    let versions = match change.background.diff_url.as_ref().filter(is_plain) {
        Some(url) => format!("[{}]({url})", cell(&change.sides())),
        None => cell(&change.sides()),
    };
    let standing = match crates::standing(change.standing) {
        word if change.standing == Standing::Failed => format!("**{word}**"),
        word => word.to_owned(),
    };
    let changes = match (fails.iter().filter(|&&fails| fails).count(), fails.len()) {
        (_, 0) => String::new(),
        (0, all) => all.to_string(),
        (failing, all) => format!("**{failing} of {all} failing**"),
    };
    let lines = change.lines.filter(|lines| lines.changed_lines > 0).map(|lines| {
        format!("{}% of {}", lines.ran_lines.saturating_mul(100) / lines.changed_lines, lines.changed_lines)
    });
    let advisories =
        report.advisories.iter().filter(|it| it.package == change.name).map(|it| match it.effect {
            AdvisoryEffect::Fixed => format!("fixes {}", it.id),
            AdvisoryEffect::Introduced => format!("brings {}", it.id),
        });
    let cells = [
        cell(&change.name),
        versions,
        standing,
        changes,
        cell(&powers(report, &change.name)),
        lines.unwrap_or_default(),
        cell(&Vec::from_iter(advisories).join(", ")),
        cell(&some_of(&change.background.dependents, 3)),
    ];
    format!("| {} |\n", cells.join(" | "))
}

/// Those that the crate gains, and those of which it makes new use.
fn powers(report: &Report, package: &str) -> String {
    let gained = report
        .findings
        .iter()
        .filter(|it| it.kind == dissent_oracles::Kind::Power && it.audited.as_deref() == Some(package));
    let used = report.review.iter().filter(|it| it.what == ReviewKind::NewUse && it.package == package);
    let mut names: BTreeSet<String> = gained.map(|finding| format!("gains {}", finding.class)).collect();
    names.extend(
        used.filter_map(|review| review.power).map(|power| format!("more {}", words::powers::noun(power))),
    );
    Vec::from_iter(names).join(", ")
}

fn as_many_as_fit(items: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    for item in items {
        if text.len() + item.len() > PART_BYTES {
            return format!("{text}\n{CUT_SHORT}\n");
        }
        text += &item;
    }
    text
}

/// A fence around it may be twice as long again.
fn cut(text: String) -> String {
    const MOST_BYTES: usize = PART_BYTES / 3;
    if text.len() > MOST_BYTES {
        format!("{}\n{CUT_SHORT}", &text[..text.floor_char_boundary(MOST_BYTES)])
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use dissent_oracles::Kind;
    use dissent_results::{Background, Finding, Note};
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    const MARKUP: &str = "</code></summary></details> ``` \\| | [a](http://b) <img src=x> **c**\n\n# d\n````";

    fn report(count: usize, outside: &str) -> Report {
        let name = |at| format!("crate{at}");
        let change = |at| CrateChange {
            name: name(at),
            old: "1.0.0".into(),
            new: outside.into(),
            features: Vec::new(),
            standing: Standing::Compared,
            through: Vec::new(),
            lines: None,
            harnesses: Vec::new(),
            background: Background {
                dependents: vec![outside.into()],
                changelog: Some(outside.into()),
                diff_url: Some(outside.into()),
                ..Background::default()
            },
            remembered: false,
            functions: None,
        };
        let finding = |at| Finding {
            audited: Some(name(at)),
            summary: outside.into(),
            calls: Some(outside.into()),
            ..Finding::bare(name(at), Kind::Crash, outside, "")
        };
        Report {
            view: View::Changes,
            crates: Some((0..count).map(change).collect()),
            findings: (0..count).map(finding).collect(),
            notes: vec![Note::Recorded(outside.into())],
            ..Report::default()
        }
    }

    /// What a page is made of, without its text.
    fn outline(markdown: &str) -> Vec<String> {
        let part = |event| match event {
            Event::Start(Tag::CodeBlock(_)) => Some("code".to_owned()),
            Event::Start(tag) => Some(format!("{tag:?}")),
            Event::Html(html) | Event::InlineHtml(html) => {
                Some(format!("{} tags", html.matches('<').count()))
            }
            _ => None,
        };
        Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_GFM).filter_map(part).collect()
    }

    #[test]
    fn outside_markup_adds_nothing_to_the_page() {
        let [plain, marked] =
            ["plain words", MARKUP].map(|outside| outline(&render(&report(2, outside)).unwrap()));
        assert_eq!(marked, plain);
        assert_eq!(plain.iter().filter(|part| *part == "TableCell").count(), 3 * 8);
    }

    #[test]
    fn a_huge_audit_stays_under_githubs_limit_and_keeps_its_end() {
        let summary = render(&report(300, &"`".repeat(3000))).unwrap();
        assert!(summary.len() < 1 << 20 && summary.contains("#### Not tested"), "{}", summary.len());
    }
}
