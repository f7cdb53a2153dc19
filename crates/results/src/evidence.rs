//! What a timing finding rests on. Every name here is a part of the published format.

use dissent_timing::Interval;
use dissent_timing::leak::LeakSize;
use serde::{Deserialize, Serialize};

use crate::page::{plural, thousands};

const MOST_SHOWN: usize = 3;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// For a leak: `timing`, `taint` or both.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub methods: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leak: Option<Measured>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<Site>,
    /// For a cost: the least change that counts, as a fraction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ratios: Vec<Ratio>,
    /// Where the instructions differ, the largest difference first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<Function>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline_ns: Option<f64>,
    /// Further measurements, in words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
}

/// A leak as the clock saw it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Measured {
    /// The class of secret that was set against random ones.
    pub fixed: String,
    /// How much longer that class takes, on the view of the leak that shows it best.
    pub size_ns: Option<Interval>,
    pub view: String,
    pub old_size_ns: Option<Interval>,
    pub welch_t: Option<f64>,
    /// The 1st to the 99th percentile of the times with the fixed secret, and then with random ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub percentiles_ns: Option<[Vec<f32>; 2]>,
}

/// A place where memcheck saw the secret decide something.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    pub kind: SiteKind,
    #[serde(rename = "crate")]
    pub package: String,
    pub file: String,
    /// Zero if the compiler gave neither this code nor its callers a line.
    pub line: usize,
    pub function: String,
    pub source: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SiteKind {
    Branch,
    Address,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ratio {
    pub size_bytes: usize,
    /// This side's time over the baseline's, and that of an identical copy of the baseline.
    pub ratio: Interval,
    pub control: Option<Interval>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    /// Instructions in one call.
    pub old: u64,
    pub new: u64,
}

impl Evidence {
    pub fn lines(&self, in_full: bool) -> Vec<String> {
        let most = if in_full { 2 * MOST_SHOWN } else { MOST_SHOWN };
        let mut lines: Vec<String> = self.leak.iter().map(Measured::line).collect();
        let functions =
            self.sites.chunk_by(|a, b| (a.kind, &a.file, &a.function) == (b.kind, &b.file, &b.function));
        let shown: Vec<&Site> = functions.map(|sites| &sites[0]).take(most).collect();
        lines.extend(shown.iter().map(|site| site.line()));
        let rest = self.sites.len() - shown.len();
        lines.extend((rest > 0).then(|| format!("and {}", plural(rest, "more place"))));
        let ratio = |at: &Ratio| {
            format!(
                "{:.2} ({:.2} to {:.2}) at {} B",
                at.ratio.estimate, at.ratio.low, at.ratio.high, at.size_bytes
            )
        };
        lines.extend((!self.ratios.is_empty()).then(|| {
            format!("time, as a ratio: {}", self.ratios.iter().map(ratio).collect::<Vec<_>>().join(", "))
        }));
        let function = |function: &Function| {
            format!(
                "instructions: {} → {} in {:.90}",
                thousands(function.old),
                thousands(function.new),
                function.name
            )
        };
        lines.extend(self.functions.iter().take(most).map(function));
        lines.extend(self.remarks.iter().cloned());
        lines
    }
}

/// A name, and how to take that view of a leak's size.
type View = (&'static str, fn(&LeakSize) -> Interval);

impl Measured {
    /// The view whose interval lies furthest from zero.
    pub fn clearest(size: &LeakSize) -> View {
        let views: [View; 3] = [
            ("typical", |size| size.typical_ns),
            ("mean", |size| size.mean_ns),
            ("spread", |size| size.spread_ns),
        ];
        let distance = |interval: Interval| interval.low.max(-interval.high);
        views
            .into_iter()
            .reduce(|best, view| if distance(view.1(size)) > distance(best.1(size)) { view } else { best })
            .expect("there are three")
    }

    pub fn size(&self) -> String {
        self.size_ns.map_or_else(|| "too little data for a size".to_owned(), interval)
    }

    fn line(&self) -> String {
        let old = self.old_size_ns.map(|old| format!("; it was {}", interval(old))).unwrap_or_default();
        let t = self.welch_t.map(|t| format!("; t = {t:.1}")).unwrap_or_default();
        format!(
            "timing: the fixed secret ({}) against random ones, {} time {}{old}{t}",
            self.fixed,
            self.view,
            self.size()
        )
    }
}

impl Site {
    fn line(&self) -> String {
        let kind = if self.kind == SiteKind::Branch { "a branch" } else { "an address" };
        format!(
            "taint: {kind} in {:.40}, {} {}:{}  {:.40}",
            self.function, self.package, self.file, self.line, self.source
        )
    }
}

fn interval(ns: Interval) -> String {
    format!("{:+.1} ns ({:+.1} to {:+.1})", ns.estimate, ns.low, ns.high)
}

pub fn nanoseconds(ns: f64) -> String {
    match ns {
        ..1.0 => format!("{ns:.2} ns"),
        ..10.0 => format!("{ns:.1} ns"),
        ..1e3 => format!("{ns:.0} ns"),
        ..1e6 => format!("{:.1} µs", ns / 1e3),
        _ => format!("{:.1} ms", ns / 1e6),
    }
}
