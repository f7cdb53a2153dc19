//! A history that a run was added to, as text and as JSON.

use dissent_results::{HistoryUpdate, Shift};
use serde_json::{Value, json};

use crate::page::{Page, plural};
use crate::words::history::{causes, deed, title, when};

const MOST_SHOWN: usize = 8;

pub fn write(page: &mut Page, HistoryUpdate { folder, runs, shifts, .. }: &HistoryUpdate) {
    let counts = format!("{}, with {}", plural(*runs, "run"), plural(shifts.len(), "change point"));
    page.line(0, format!("The history in {} has {counts}.", folder.display()));
    for shift in &shifts[shifts.len().saturating_sub(MOST_SHOWN)..] {
        let (when, title, deed) = (when(shift), title(&shift.name), deed(shift));
        page.paragraph(2, 4, format!("{when}: {title} {deed}. What changed: {}.", causes(shift)));
    }
}

pub fn fields(update: &HistoryUpdate) -> Value {
    json!({
        "history": { "file": update.file.to_string_lossy(), "runs": update.runs },
        "changes": Value::from_iter(update.shifts.iter().map(shift_json)),
    })
}

fn shift_json(shift: &Shift) -> Value {
    let mut fields = json!(shift);
    fields["detail"] = causes(shift).into();
    fields
}
