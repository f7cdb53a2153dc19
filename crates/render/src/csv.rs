//! Measurements as CSV.

use anyhow::Result;
use dissent_results::{CycleCount, Interval, Measurement};

use crate::page::printable;

pub fn render(all: &[Measurement]) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let titles = "subject primitive operation size_bytes batch call_ns call_ns_low call_ns_high ns_per_byte \
            parsing_ns floor_ns baseline ratio ratio_low ratio_high control instructions threads rounds";
    writer.write_record(titles.split(' '))?;
    let estimate = |interval: Option<Interval>| interval.map(|interval| interval.estimate);
    for at in all {
        let what = (text(&at.subject), &at.primitive, &at.operation, at.size_bytes, at.batch);
        let times = (at.call_ns, at.ns_per_byte, estimate(at.parsing_ns), estimate(at.floor_ns));
        writer.serialize((
            what,
            times,
            text(&at.baseline),
            at.ratio,
            estimate(at.control),
            at.instructions,
            at.threads,
            at.rounds,
        ))?;
    }
    Ok(writer.into_inner()?)
}

pub fn render_cycles(all: &[CycleCount]) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let titles = "subject primitive operation size_bytes batch without_precompiles with_precompiles fork sp1";
    writer.write_record(titles.split(' '))?;
    for at in all {
        let what = (text(&at.subject), &at.primitive, &at.operation, at.size_bytes, at.batch);
        writer.serialize((what, at.without_precompiles, at.with_precompiles, &at.fork, &at.sp1))?;
    }
    Ok(writer.into_inner()?)
}

/// A spreadsheet takes a cell that starts with a sign for a formula.
fn text(label: &str) -> String {
    format!("{}{}", if label.starts_with(['=', '+', '-', '@']) { "'" } else { "" }, printable(label))
}
