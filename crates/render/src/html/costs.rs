//! Costs for the page: against size, and over time.

use dissent_results::{History, Measure, Measurement, Saved, Series, Shift};
use minijinja::{Value, context};

use super::chart;
use crate::cost_table;
use crate::page::plural;
use crate::words::history as words;

const MOST_CHARTS: usize = 24;
const MOST_SHIFTS_IN_CHART: usize = 12;

/// A chart and two tables for each operation, or for the whole of a study.
pub fn measured(result: &Saved) -> Value {
    let is_study = result.details.contains_key("study");
    let groups = result
        .measurements
        .chunk_by(|a, b| is_study || (&a.primitive, &a.operation) == (&b.primitive, &b.operation));
    let section = |all: &[Measurement]| {
        let title = if is_study {
            result.title.clone()
        } else {
            format!("{} {}", all[0].primitive, all[0].operation)
        };
        let subjects: Vec<&[Measurement]> = Measurement::by_subject(all).collect();
        let line = |own: &&[Measurement]| {
            let is_on_line = |at: &&Measurement| at.batch.is_none() || at.size_bytes == own[0].size_bytes;
            own.iter()
                .filter(is_on_line)
                .filter_map(|at| {
                    Some((at.extent().filter(|&extent| extent > 0)? as f64, at.call_ns.estimate))
                })
                .collect()
        };
        context! {
            chart => chart::against_size(&subjects.iter().map(line).collect::<Vec<_>>(), all[0].batch.is_some()),
            legend => Value::from_iter(subjects.iter().enumerate().map(|(at, own)| context! { name => own[0].subject, key => chart::key(at) })),
            tables => [cost_table::rows("", all), cost_table::particulars(all)],
            title,
        }
    };
    groups.map(section).collect()
}

/// A chart for each operation that has shifted, the open and the latest first, and then for others while there is room.
pub fn over_time(history: &History) -> Value {
    let shifts = &history.shifts;
    let mut ranked: Vec<&Shift> = shifts.iter().rev().collect();
    ranked.sort_by_key(|shift| !shift.is_open);
    let calm = history.series.iter().map(|series| {
        let has_count = || !series.points(Measure::Instructions).is_empty();
        (
            series,
            if series.name.subject != series.name.baseline {
                Measure::Ratio
            } else if has_count() {
                Measure::Instructions
            } else {
                Measure::Time
            },
        )
    });
    let mut charted: Vec<(&Series, Measure)> = Vec::new();
    for (series, measure) in
        ranked.iter().map(|shift| (&history.series[shift.series], shift.measure)).chain(calm)
    {
        if charted.len() == MOST_CHARTS {
            break;
        }
        if charted.iter().all(|(other, _)| other.name.operation_key() != series.name.operation_key()) {
            charted.push((series, measure));
        }
    }
    let date = |run: f64| {
        history
            .runs
            .get(run as usize)
            .map(|run| run.time.strftime("%Y-%m-%d").to_string())
            .unwrap_or_default()
    };
    let section = |&(series, measure): &(&Series, Measure)| {
        let own: Vec<&Shift> =
            shifts.iter().filter(|shift| shift.name.operation_key() == series.name.operation_key()).collect();
        let latest = &own[own.len().saturating_sub(MOST_SHIFTS_IN_CHART)..];
        let row = |shift: &&Shift| {
            let place = (shift.name != series.name).then(|| words::place(&shift.name));
            context! { when => words::when(shift), deed => words::deed(shift), place, detail => words::causes(shift), is_open => shift.is_open }
        };
        let marks: Vec<f64> = latest.iter().map(|shift| shift.run as f64).collect();
        context! {
            title => words::title(&series.name),
            measure => match measure {
                Measure::Ratio => format!("time over that of {}", series.name.baseline),
                Measure::Instructions => "instructions in one call".to_owned(),
                Measure::Time => "nanoseconds for one call".to_owned(),
            },
            chart => chart::over_runs(&series.points(measure), &marks, &date),
            shifts => Value::from_iter(latest.iter().map(row)),
            older => own.len() - latest.len(),
        }
    };
    let is_left_out = |shift: &&Shift| {
        charted.iter().all(|(series, _)| series.name.operation_key() != shift.name.operation_key())
    };
    context! {
        span => format!("{}, from {} to {}", plural(history.runs.len(), "run"), date(0.0), date(history.runs.len() as f64 - 1.0)),
        count => plural(shifts.len(), "change point"),
        charts => Value::from_iter(charted.iter().map(section)),
        left_out => shifts.iter().filter(is_left_out).count(),
    }
}
