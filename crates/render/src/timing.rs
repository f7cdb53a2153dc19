//! The tables of `leak` and `worst`.

use std::collections::BTreeSet;

use dissent_results::{ClockResult, Conclusion, InputSet, Report, SecretTest, SeenCode, Traces, WorstCase};
use serde_json::Value;

use crate::page::nanoseconds;
use crate::page::{Page, plural, thousands};
use crate::words;

pub fn write(page: &mut Page, report: &Report) {
    match &report.leaks {
        Some(tests) if tests.iter().any(|test| test.traces.is_some()) => write_traces(page, tests),
        Some(tests) if !tests.is_empty() => write_leaks(page, tests),
        _ => {}
    }
    for case in report.worst.iter().flatten() {
        write_worst(page, case);
    }
}

/// Gives each inconclusive test in the JSON report its reason.
pub fn add_reasons(document: &mut Value, report: &Report) {
    for (at, test) in report.leaks.iter().flatten().enumerate() {
        if let Some(ClockResult { conclusion: Conclusion::Inconclusive { why }, .. }) = &test.timing {
            document["leaks"][at]["timing"]["why"] = words::ledger::fault(why).into();
        }
    }
}

fn write_leaks(page: &mut Page, tests: &[SecretTest]) {
    let mut rows = vec![["", "operation", "secret", "timing", "t", "taint"].map(String::from).to_vec()];
    for test in tests {
        let welch_t = test.timing.as_ref().and_then(|timing| timing.welch_t);
        let t = welch_t.map_or_else(|| "-".to_owned(), |t| format!("{t:.1}"));
        rows.push(vec![
            test.subject.clone(),
            operation(test, tests),
            test.secret.clone(),
            by_clock(test),
            t,
            by_taint(test),
        ]);
    }
    page.columns(0, &rows);
    page.gap();
    let seen = methods_seen(tests);
    if !seen.is_empty() {
        page.paragraph(0, 2, seen.join(" "));
        page.gap();
    }
}

fn write_traces(page: &mut Page, tests: &[SecretTest]) {
    let mut rows = vec![["", "operation", "secret", "instructions", "traces"].map(String::from).to_vec()];
    for test in tests {
        let instructions =
            test.traces.as_ref().map_or_else(|| "-".to_owned(), |it| thousands(it.instructions));
        let seen = test.traces.as_ref().map_or_else(|| "failed".to_owned(), by_traces);
        rows.push(vec![
            test.subject.clone(),
            operation(test, tests),
            test.secret.clone(),
            instructions,
            seen,
        ]);
    }
    page.columns(0, &rows);
    page.gap();
}

fn by_traces(traces: &Traces) -> String {
    let percent = (100.0 * traces.share_compared).floor();
    match traces.sites.len() {
        0 if traces.share_compared >= 1.0 => format!("alike for {} secrets", traces.secrets),
        0 => format!("public branches only, {percent}% compared"),
        places => format!("LEAK in {}", plural(places, "place")),
    }
}

/// With its primitive, if the tests have several.
fn operation(test: &SecretTest, tests: &[SecretTest]) -> String {
    match tests.iter().all(|other| other.primitive == test.primitive) {
        true => test.operation.clone(),
        false => format!("{} {}", test.primitive, test.operation),
    }
}

/// What each method had before it.
fn methods_seen(tests: &[SecretTest]) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(clock) = tests.iter().find_map(|test| test.timing.as_ref()) {
        sentences.push(format!("The clock saw the back ends for: {}.", clock.cpu_features.join(" ")));
    }
    let taints = || tests.iter().filter_map(|test| test.taint.as_ref());
    if let Some(back_end) = taints().find_map(|taint| taint.back_end.as_ref()) {
        sentences.push(format!("Taint saw the back ends for: {}.", back_end.cpu_features.join(" ")));
        if taints().flat_map(|taint| &taint.back_end).all(|back_end| back_end.code == SeenCode::Same) {
            sentences.push("Here that is the code that runs without Valgrind too.".to_owned());
        }
    }
    let levels: BTreeSet<&str> = taints().flat_map(|taint| &taint.opt_levels).map(|it| it.name()).collect();
    if !levels.is_empty() {
        let levels = Vec::from_iter(levels).join(" and ");
        sentences.push(format!("Divisions were also checked at opt-level {levels}."));
    }
    sentences
}

fn by_clock(test: &SecretTest) -> String {
    match test.timing.as_ref().map(|timing| &timing.conclusion) {
        Some(Conclusion::Leak(leak)) => format!("LEAK {}", words::evidence::size(leak)),
        Some(Conclusion::Slight(leak)) => format!("slight {}", words::evidence::size(leak)),
        Some(Conclusion::NothingAbove { bound_ns }) => format!("nothing above {}", nanoseconds(*bound_ns)),
        Some(Conclusion::Inconclusive { .. }) => "inconclusive".to_owned(),
        None => "-".to_owned(),
    }
}

fn by_taint(test: &SecretTest) -> String {
    let seen = match &test.taint {
        Some(taint) if !taint.sites.is_empty() => format!("LEAK in {}", plural(taint.sites.len(), "place")),
        Some(taint) if !taint.public.is_empty() => "public branches only".to_owned(),
        Some(_) => "no report".to_owned(),
        None if test.taint_failed => "failed".to_owned(),
        None => "-".to_owned(),
    };
    match test.taint.as_ref().and_then(|taint| taint.back_end.as_ref()).map(|back_end| back_end.code) {
        Some(SeenCode::Other) => format!("{seen} (other back end)"),
        Some(SeenCode::Unknown) => format!("{seen} (back end unknown)"),
        Some(SeenCode::Same) | None => seen,
    }
}

fn write_worst(page: &mut Page, case: &WorstCase) {
    let titles =
        [&case.subject, "instructions", "warm: median", "99%", "worst", "evicted: median", "99%", "worst"];
    let mut rows = vec![titles.map(String::from).to_vec()];
    rows.extend(case.sets.iter().map(set_row));
    page.columns(0, &rows);
    page.gap();
}

fn set_row(set: &InputSet) -> Vec<String> {
    let mut row = vec![format!("  {}", set.name), set.instructions.map_or_else(|| "-".to_owned(), thousands)];
    for times in [set.latency.warm, set.latency.evicted] {
        row.extend([times.median_ns, times.p99_ns, times.worst_ns].map(nanoseconds));
    }
    row
}
