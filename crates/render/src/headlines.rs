//! All that fails, in a line for each crate or subject.

use dissent_results::Finding;

use crate::change::{self, Entry};
use crate::page::plural;

pub struct Headline {
    /// The crate, or outside an audit the subject.
    pub owner: String,
    pub changes: usize,
    /// Each thing that it does, and where.
    pub deeds: String,
}

pub fn of(findings: &[Finding]) -> Vec<Headline> {
    let mut entries = change::entries(findings.iter().filter(|finding| finding.fails));
    entries.sort_by_key(owner);
    entries.chunk_by(|a, b| owner(a) == owner(b)).map(headline).collect()
}

impl Headline {
    /// Such as `url (2 changes)`.
    pub fn title(&self) -> String {
        match self.changes {
            1 => self.owner.clone(),
            many => format!("{} ({})", self.owner, plural(many, "change")),
        }
    }
}

fn owner(entry: &Entry) -> String {
    let example = entry.example();
    example.audited.clone().unwrap_or_else(|| example.subject.clone())
}

fn headline(entries: &[Entry]) -> Headline {
    let mut deeds: Vec<(&str, Vec<String>)> = Vec::new();
    for example in entries.iter().map(Entry::example) {
        let place = match &example.function {
            Some(function) => function.rsplit("::").next().unwrap_or(function).to_owned(),
            None if example.kind.is_of_source() => String::new(),
            None => format!("{} {}", example.primitive, example.call.operation),
        };
        let at = deeds.iter().position(|(summary, _)| *summary == example.summary).unwrap_or(deeds.len());
        if at == deeds.len() {
            deeds.push((&example.summary, Vec::new()));
        }
        if !place.is_empty() && !deeds[at].1.contains(&place) {
            deeds[at].1.push(place);
        }
    }
    let deed = |(summary, places): &(&str, Vec<String>)| match places.is_empty() {
        true => (*summary).to_owned(),
        false => format!("{summary} in {}", places.join(", ")),
    };
    Headline {
        owner: owner(&entries[0]),
        changes: entries.len(),
        deeds: Vec::from_iter(deeds.iter().map(deed)).join("; "),
    }
}
