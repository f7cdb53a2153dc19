//! What a run would do, in words.

use std::collections::BTreeMap;

use dissent_results::{HarnessKind, Outlook, PlannedSearch};

use crate::page::{Page, roughly};
use crate::words;

pub fn write(page: &mut Page, outlook: &Outlook) {
    let groups = outlook.searches.chunk_by(|a, b| {
        (&a.package, &a.old, &a.new, &a.library, a.harness)
            == (&b.package, &b.old, &b.new, &b.library, b.harness)
    });
    page.columns(0, &Vec::from_iter(groups.map(row)));
    let mut unsearched: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for it in &outlook.unsearched {
        unsearched.entry(words::ledger::skip(&it.why)).or_default().push(&it.package);
    }
    for (why, names) in unsearched {
        page.paragraph(0, 2, format!("No search ({why}): {}", names.join(", ")));
    }
    if outlook.limit_seconds.is_some_and(|limit| outlook.seconds > limit as f64) {
        page.line(
            0,
            "That may be more than the audit's limit. Allow more with --limit, or split it with --shard.",
        );
    }
    let searches = match outlook.searches.len() {
        1 => "1 search".to_owned(),
        many => format!("{many} searches"),
    };
    page.line(
        0,
        format!(
            "PLAN: {searches}, {} with the builds. Nothing was built or tested.",
            roughly(outlook.seconds)
        ),
    );
}

/// The searches of one crate under one library.
fn row(searches: &[PlannedSearch]) -> Vec<String> {
    let first = &searches[0];
    let sides = match &first.old {
        Some(old) if *old != first.new => format!("{old} → {}", first.new),
        _ => first.new.clone(),
    };
    let harness = match (first.harness, searches.len()) {
        (HarnessKind::Generated, _) => "a generated harness".to_owned(),
        (HarnessKind::Adapter, 1) => format!("{}'s adapter, on {}", first.library, first.primitive),
        (HarnessKind::Adapter, many) => format!("{}'s adapter, on {many} primitives", first.library),
    };
    let seconds: Option<f64> = searches.iter().map(|search| search.search_seconds).sum();
    let mut time = seconds.map(|seconds| format!("{seconds:.0} s")).unwrap_or_default();
    if first.if_needed {
        time += " if changed lines are left";
    }
    vec![first.package.clone(), sides, harness, time]
}
