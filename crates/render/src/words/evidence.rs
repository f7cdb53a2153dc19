//! What a timing finding rests on, in words.

use dissent_results::{Evidence, Function, Interval, Measured, Ratio, Site, SiteKind};

use super::back_end;
use crate::page::{plural, thousands};

const MOST_SHOWN: usize = 3;

pub fn lines(evidence: &Evidence, in_full: bool) -> Vec<String> {
    let most = if in_full { 2 * MOST_SHOWN } else { MOST_SHOWN };
    let mut lines: Vec<String> = evidence.leak.iter().map(clock_line).collect();
    // Divisions are few, and must not be lost among the branches.
    let mut sites: Vec<&Site> = evidence.sites.iter().collect();
    sites.sort_by_key(|site| !site.is_division());
    let by_function = sites.chunk_by(|a, b| (a.kind, &a.file, &a.function) == (b.kind, &b.file, &b.function));
    let method = if evidence.is_traced() { Evidence::BY_TRACE } else { "taint" };
    let shown: Vec<String> = by_function.take(most).map(|sites| site_line(method, sites[0])).collect();
    let rest = evidence.sites.len() - shown.len();
    lines.extend(shown);
    if rest > 0 {
        lines.push(format!("and {}", plural(rest, "more place")));
    }
    if !evidence.ratios.is_empty() {
        let ratios: Vec<String> = evidence.ratios.iter().map(ratio).collect();
        lines.push(format!("time, as a ratio: {}", ratios.join(", ")));
    }
    lines.extend(evidence.functions.iter().take(most).map(function_line));
    lines.extend(evidence.valgrind.iter().filter_map(back_end::line));
    lines.extend(evidence.remarks.iter().cloned());
    lines
}

/// A leak's methods and size, as in "by timing and by taint: +3.2 ns (+3.0 to +3.4), in 2 places".
/// `None` for a cost.
pub fn leak_in_brief(evidence: &Evidence) -> Option<String> {
    let places = plural(evidence.sites.len(), "place");
    let divisions = evidence.sites.iter().filter(|site| site.is_division()).count();
    let by_valgrind = match divisions {
        0 => "by taint",
        _ if divisions == evidence.sites.len() => "by division",
        _ => "by taint and by division",
    };
    match (&evidence.leak, evidence.sites.is_empty()) {
        (None, true) => None,
        _ if evidence.is_traced() => Some(format!("by its traces: in {places}")),
        (None, false) => Some(format!("{by_valgrind}: in {places}, with no size by the clock")),
        (Some(leak), true) => Some(format!("by timing: {}", size(leak))),
        (Some(leak), false) => Some(format!("by timing and {by_valgrind}: {}, in {places}", size(leak))),
    }
}

pub fn size(leak: &Measured) -> String {
    leak.size_ns.map_or_else(|| "too little data for a size".to_owned(), interval)
}

fn clock_line(leak: &Measured) -> String {
    let old = leak.old_size_ns.map(|old| format!("; it was {}", interval(old))).unwrap_or_default();
    let t = leak.welch_t.map(|t| format!("; t = {t:.1}")).unwrap_or_default();
    let (fixed, view) = (&leak.fixed, &leak.view);
    let contest = match &leak.rival {
        Some(rival) => format!("{fixed} against {rival}"),
        None => format!("the fixed secret ({fixed}) against random ones"),
    };
    format!("timing: {contest}, {view} time {}{old}{t}", size(leak))
}

pub fn site_kind(site: &Site) -> &'static str {
    match site.kind {
        SiteKind::Branch => "a branch",
        SiteKind::Address => "an address",
        SiteKind::Division => "a division",
    }
}

fn site_line(method: &str, site: &Site) -> String {
    let kind = site_kind(site);
    let Site { function, package, file, line, source, .. } = site;
    format!("{method}: {kind} in {function:.40}, {package} {file}:{line}{}  {source:.40}", at_level(site))
}

/// Empty for the plain build.
pub fn at_level(site: &Site) -> String {
    site.opt_level.map(|level| format!(" at opt-level {}", level.name())).unwrap_or_default()
}

fn ratio(at: &Ratio) -> String {
    let Interval { estimate, low, high } = at.ratio;
    format!("{estimate:.2} ({low:.2} to {high:.2}) at {} B", at.size_bytes)
}

fn function_line(function: &Function) -> String {
    let (old, new) = (thousands(function.old), thousands(function.new));
    format!("instructions: {old} → {new} in {:.90}", function.name)
}

/// Below a nanosecond, one decimal would hide on which side of a limit an end lies.
fn interval(ns: Interval) -> String {
    let decimals = if ns.estimate.abs() < 1.0 { 2 } else { 1 };
    format!("{:+.decimals$} ns ({:+.decimals$} to {:+.decimals$})", ns.estimate, ns.low, ns.high)
}
