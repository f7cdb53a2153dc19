//! Measurements as rows of text, for a terminal or a page.

use dissent_results::{Interval, Line, Measurement};

use crate::page::nanoseconds;
use crate::page::thousands;
use crate::words::size::place;

/// A fit that misses some point by more than this share is not shown as a line.
const WORST_MISFIT: f64 = 0.5;

/// A row of titles, a row for each subject, and rows for the error of the method.
pub fn rows(title: &str, all: &[Measurement]) -> Vec<Vec<String>> {
    let mut points: Vec<&Measurement> = all.iter().collect();
    points.sort_by_key(|at| (at.size_bytes, at.batch));
    points.dedup_by_key(|at| (at.size_bytes, at.batch));
    let row = |name: &str, cell: &dyn Fn(&Measurement) -> Option<String>| {
        [name.to_owned()]
            .into_iter()
            .chain(points.iter().map(|point| cell(point).unwrap_or_else(|| "-".to_owned())))
            .collect()
    };
    let mut rows: Vec<Vec<String>> = vec![row(title, &|at| Some(place(at.size_bytes, at.batch)))];
    for own in Measurement::by_subject(all) {
        rows.push(row(&own[0].subject, &|point| {
            let at = own.iter().find(|at| (at.size_bytes, at.batch) == (point.size_bytes, point.batch))?;
            let against =
                if at.subject == at.baseline { String::new() } else { format!(" {}", ratio(at.ratio)) };
            Some(nanoseconds(at.call_ns.estimate) + &against)
        }));
    }
    rows.push(row("a copy of the first", &|at| at.control.map(ratio)));
    rows.push(row("doing nothing", &|at| at.floor_ns.map(|ns| nanoseconds(ns.estimate))));
    rows
}

/// For each subject: its fit, and at its first point its instructions, threads and parsing.
pub fn particulars(all: &[Measurement]) -> Vec<Vec<String>> {
    let first = all.first().map(|at| place(at.size_bytes, at.batch)).unwrap_or_default();
    let titles =
        ["", "fit", &format!("instructions ({first})"), "parsing", "threads"].map(String::from).to_vec();
    let row = |own: &[Measurement]| {
        let fit = Line::through(own).map(|line| match line.worst_misfit {
            ..WORST_MISFIT => {
                format!("{} + {}/{}", nanoseconds(line.fixed_ns), nanoseconds(line.ns_per_unit), line.unit)
            }
            _ => "not linear".to_owned(),
        });
        let parsing = own[0].parsing_ns.map(|ns| nanoseconds(ns.estimate));
        let threads = own.iter().filter_map(|at| at.threads).max().map(|threads| threads.to_string());
        let cells = [Some(own[0].subject.clone()), fit, own[0].instructions.map(thousands), parsing, threads];
        cells.map(|cell| cell.unwrap_or_else(|| "-".to_owned())).to_vec()
    };
    [titles].into_iter().chain(Measurement::by_subject(all).map(row)).collect()
}

fn ratio(ratio: Interval) -> String {
    format!("×{:.2}±{:.2}", ratio.estimate, (ratio.high - ratio.low) / 2.0)
}
