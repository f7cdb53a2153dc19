//! The report for a terminal. The verdict comes last, where the eye lands.

use super::page::{Page, plural, thousands};
use super::{Report, Untested, Verdict, View, changes, detail, table};
use crate::finding::Disposition;

/// A longer list of untested crates gives their names alone. The JSON has the versions.
const MOST_IN_FULL: usize = 12;

impl Report {
    pub fn text(&self) -> String {
        if let Some(draft) = self.details.get(super::vet::KEY).and_then(|draft| draft.as_str()) {
            return draft.to_owned();
        }
        let mut page = self.page.clone();
        page.gap();
        match self.view {
            View::Plain => {}
            View::Table => self.runs.iter().for_each(|run| table::write(&mut page, self, run)),
            View::Changes => changes::write(&mut page, self),
            View::Full => self.findings.iter().for_each(|finding| detail::write_in_full(&mut page, finding)),
        }
        self.write_untested(&mut page);
        self.notes.iter().for_each(|note| page.paragraph(0, 2, note));
        if self.error.is_none() {
            if !self.runs.is_empty() && !self.cpu_features.is_empty() {
                page.line(0, format!("CPU features: {}.", self.cpu_features.join(" ")));
            }
            if !self.confinement.is_empty() {
                let seed = self
                    .seed
                    .filter(|_| !self.runs.is_empty())
                    .map(|seed| format!(" Seed: {seed}."))
                    .unwrap_or_default();
                page.line(0, format!("Confinement: {}.{seed}", self.confinement));
            }
            if self.view != View::Plain || self.verdict != Verdict::Pass {
                page.line(0, self.verdict_line());
            }
        }
        page.into_text()
    }

    fn write_untested(&self, page: &mut Page) {
        let mut pending: Vec<&Untested> = self.untested.iter().collect();
        pending.sort_by_key(|untested| !untested.fails);
        while let Some(&first) = pending.first() {
            let alike =
                pending.extract_if(.., |other| (&other.why, other.fails) == (&first.why, first.fails));
            let what: Vec<&str> = alike.map(|untested| untested.what.as_str()).collect();
            let (title, mut why) = (if first.fails { "NOT TESTED" } else { "Not tested" }, first.why.lines());
            let reason = why.next().unwrap_or_default();
            match what.as_slice() {
                [only] => page.paragraph(0, 2, format!("{title}: {only}: {reason}")),
                many if many.len() > MOST_IN_FULL && !first.fails => {
                    page.paragraph(
                        0,
                        2,
                        format!("{title} ({reason}; {} in all): {}", many.len(), abridged(many)),
                    );
                }
                _ => page.paragraph(0, 2, format!("{title} ({reason}): {}", what.join(", "))),
            }
            why.for_each(|line| page.line(2, line));
        }
        page.gap();
    }

    pub(super) fn verdict_line(&self) -> String {
        let count = |status| self.findings.iter().filter(|finding| finding.status == status).count();
        let failing = self.findings.iter().filter(|finding| finding.fails).count();
        let statuses = [Disposition::New, Disposition::Known, Disposition::Accepted, Disposition::Shared];
        let counts: Vec<String> = statuses
            .iter()
            .filter(|&&status| count(status) > 0)
            .map(|&status| format!("{} {}", count(status), status.name()))
            .collect();
        let mut parts = vec![match (self.findings.len(), failing) {
            (0, _) => "no findings".to_owned(),
            (all, 0) => format!("{} ({}), none failing", plural(all, "finding"), counts.join(", ")),
            (all, failing) => {
                format!("{} ({}), {failing} failing", plural(all, "finding"), counts.join(", "))
            }
        }];
        if let Some(crates) = &self.crates {
            let tested = crates.iter().filter(|change| change.tested).count();
            parts.push(format!("{tested} of {} tested", plural(crates.len(), "changed crate")));
        }
        if !self.runs.is_empty() {
            parts.push(format!("{} comparisons in {:.0} s", thousands(self.comparisons), self.seconds));
        }
        let verdict = match self.verdict {
            Verdict::Pass => "PASS",
            Verdict::Findings => "FINDINGS",
            Verdict::Error => "ERROR",
            Verdict::Incomplete => "INCOMPLETE",
        };
        format!("{verdict}: {}", parts.join("; "))
    }
}

/// A long list by its first words, which are names. If those tell nothing apart, by its first entries.
fn abridged(entries: &[&str]) -> String {
    let mut names: Vec<&str> = entries.iter().filter_map(|entry| entry.split(' ').next()).collect();
    names.dedup();
    match names.len() {
        1 => format!("{}, …", entries[..3].join(", ")),
        _ => names.join(" "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_still_names_something() {
        assert_eq!(abridged(&["hex 1 → 2", "hex 3 → 4", "sha2 1 → 2"]), "hex sha2");
        let costs = ["the cost of add", "the cost of sign", "the cost of verify", "the cost of prove"];
        assert_eq!(abridged(&costs), "the cost of add, the cost of sign, the cost of verify, …");
    }
}
