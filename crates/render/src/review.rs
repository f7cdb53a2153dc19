//! What to read by hand, in words.

use dissent_results::{AdvisoryChange, AdvisoryEffect, BuildCode, Report, Review, ReviewKind};

use crate::page::Page;
use crate::words::powers;

/// A list with its title, for any format.
pub struct Listing {
    pub title: String,
    pub entries: Vec<String>,
}

pub fn write(page: &mut Page, report: &Report) {
    for Listing { title, entries } in
        advisories(&report.advisories).into_iter().chain(listings(&report.review))
    {
        page.paragraph(0, 2, format!("{title}: {}", entries.join("; ")));
    }
    page.gap();
}

pub fn advisories(changes: &[AdvisoryChange]) -> Vec<Listing> {
    let mut listings = Vec::new();
    for group in changes.chunk_by(|a, b| a.effect == b.effect) {
        let title = match group[0].effect {
            AdvisoryEffect::Introduced => "Advisories that this brings in",
            AdvisoryEffect::Fixed => "Advisories that this fixes",
        };
        let entries =
            group.iter().map(|it| format!("{} in {} {} ({})", it.id, it.package, it.version, it.title));
        listings.push(Listing { title: title.to_owned(), entries: entries.collect() });
    }
    listings
}

/// The most worrying first.
pub fn listings(reviews: &[Review]) -> Vec<Listing> {
    let groups = reviews.chunk_by(|a, b| (a.what, a.power) == (b.what, b.power));
    let listing = |group: &[Review]| Listing {
        title: title(&group[0]),
        entries: group.chunk_by(|a, b| a.package == b.package).map(entry).collect(),
    };
    groups.map(listing).collect()
}

fn title(review: &Review) -> String {
    let title = match review.what {
        ReviewKind::NewUse => return format!("New uses of {}", review.power.map_or("a power", powers::noun)),
        ReviewKind::NewBinaryFile => "New binary files",
        ReviewKind::ChangedForeignCode => "Changed C or assembly",
        ReviewKind::NewBuildScript => "New build scripts that do only what is ordinary",
        ReviewKind::NewMacro => "New procedural macros that do only what is ordinary",
        ReviewKind::ChangedBuildScript => "Changed build scripts",
        ReviewKind::ChangedGeneratedCode => "Changed generated code",
        ReviewKind::Added => "Added crates",
        ReviewKind::Removed => "Removed crates",
    };
    title.to_owned()
}

/// The items of one crate.
fn entry(reviews: &[Review]) -> String {
    let review = &reviews[0];
    let mut facts: Vec<String> = Vec::new();
    let mut entry = match review.lines.first() {
        Some(line) => {
            facts.extend((review.power.is_some_and(|it| it.is_grave())).then(|| review.detail.clone()));
            format!("{} {}:{}", review.package, line.file, line.line)
        }
        None => format!("{} {}", review.package, review.detail),
    };
    if !review.brought_by.is_empty() {
        facts.push(format!("by {}", review.brought_by.join(" and ")));
    }
    facts.extend(review.build_code.map(|code| match code {
        BuildCode::BuildScript => "it has a build script".to_owned(),
        BuildCode::ProceduralMacro => "it is a procedural macro".to_owned(),
    }));
    facts.extend(review.powers.iter().map(|&power| powers::noun(power).to_owned()));
    facts.extend(review.for_development.then(|| "only for development".to_owned()));
    if !facts.is_empty() {
        entry += &format!(" ({})", facts.join(", "));
    }
    if reviews.len() > 1 {
        entry += &format!(" and {} more", reviews.len() - 1);
    }
    entry
}
