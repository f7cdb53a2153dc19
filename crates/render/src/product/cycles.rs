//! Cycles in SP1, as tables.

use dissent_results::CycleCount;

use crate::page::{Page, thousands};
use crate::words::size::place;

/// A table for each operation.
pub fn write(page: &mut Page, all: &[CycleCount]) {
    for own in all.chunk_by(|a, b| a.primitive == b.primitive && a.operation == b.operation) {
        let first = &own[0];
        page.line(
            0,
            format!("{} {}: cycles of one call in SP1 {}", first.primitive, first.operation, first.sp1),
        );
        let titles = ["", "", "without precompiles", "with precompiles", "gain", "precompile calls"];
        let mut rows = vec![titles.map(String::from).to_vec()];
        rows.extend(own.iter().map(row));
        page.columns(2, &rows);
        let mut notes: Vec<String> = own.iter().filter_map(note).collect();
        notes.dedup();
        notes.into_iter().for_each(|note| page.paragraph(2, 2, note));
        page.gap();
    }
}

fn row(count: &CycleCount) -> Vec<String> {
    let both = count.without_precompiles.zip(count.with_precompiles);
    let cells = [
        Some(count.subject.clone()),
        Some(place(count.size_bytes, count.batch)),
        count.without_precompiles.map(thousands),
        count.with_precompiles.map(thousands),
        both.map(|(without, with)| format!("×{:.1}", without as f64 / with as f64)),
        count.with_precompiles.map(|_| thousands(count.precompile_calls.values().sum())),
    ];
    cells.map(|cell| cell.unwrap_or_else(|| "-".to_owned())).to_vec()
}

/// Where the count with precompiles is from, if it isn't plain from the table.
fn note(count: &CycleCount) -> Option<String> {
    let subject = &count.subject;
    match (&count.fork, count.without_precompiles) {
        (Some(fork), _) => Some(format!("With precompiles, {subject} is SP1's fork {fork}.")),
        (None, None) => Some(format!("{subject} calls precompiles itself, so it has no count without them.")),
        (None, Some(_)) => None,
    }
}
