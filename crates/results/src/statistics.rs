//! The numbers that measurements are given in.

use serde::{Deserialize, Serialize};

/// An estimate and its 99% confidence interval.
///
/// It covers the noise within one process. Code placed at another address in another process can
/// differ by more.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The best single value.
    pub estimate: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// Whether `value` lies between the ends.
    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn half_width(&self) -> f64 {
        (self.high - self.low) / 2.0
    }

    pub fn exp(self) -> Self {
        Self { estimate: self.estimate.exp(), low: self.low.exp(), high: self.high.exp() }
    }
}

/// The times of calls on one set of inputs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Latency {
    /// Straight after other calls.
    pub warm: Quantiles,
    /// Straight after the caches were filled with other data.
    pub evicted: Quantiles,
}

/// A summary of times. The quantiles are rounded up by at most 0.5%.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Quantiles {
    /// The calls timed. Below 100, the 99th percentile is just the worst.
    pub calls: u64,
    /// The median.
    pub median_ns: f64,
    /// The 90th percentile.
    pub p90_ns: f64,
    /// The 99th percentile.
    pub p99_ns: f64,
    /// The slowest call.
    pub worst_ns: f64,
}

/// What a history holds, which decides how small a change can mean something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// Against another subject, interleaved.
    Ratio,
    /// Exact, so that one run is enough.
    Instructions,
    /// By the clock, which drifts by half on a shared machine. It only shows what a new machine has done.
    Time,
}

/// Time as a fixed cost plus a cost per byte, neither of them negative.
///
/// It minimises squared relative error, since noise is proportional to time and the largest size
/// would otherwise decide the fixed cost.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// The cost of a call on no bytes.
    pub fixed_ns: f64,
    /// The cost of each further byte.
    pub per_byte_ns: f64,
    /// The line's largest relative error at any size. If that is large, cost isn't linear.
    pub worst_misfit: f64,
}

impl Fit {
    /// The line through sizes and their times. `None` without two of them.
    pub fn through(points: impl Iterator<Item = (usize, f64)>) -> Option<Self> {
        // Dividing each equation by its time leaves fixed·u + per_byte·v = 1.
        let rows: Vec<(f64, f64)> = points.map(|(size, ns)| (1.0 / ns, size as f64 / ns)).collect();
        if rows.len() < 2 {
            return None;
        }
        let sum = |term: fn(f64, f64) -> f64| rows.iter().map(|&(u, v)| term(u, v)).sum::<f64>();
        let (u, v) = (sum(|u, _| u), sum(|_, v| v));
        let (uu, uv, vv) = (sum(|u, _| u * u), sum(|u, v| u * v), sum(|_, v| v * v));
        let determinant = uu * vv - uv * uv;
        let (fixed_ns, per_byte_ns) = match ((u * vv - v * uv) / determinant, (v * uu - u * uv) / determinant)
        {
            (..0.0, _) => (0.0, v / vv),
            (_, ..0.0) => (u / uu, 0.0),
            both => both,
        };
        let misfits = rows.iter().map(|(u, v)| (fixed_ns * u + per_byte_ns * v - 1.0).abs());
        Some(Self { fixed_ns, per_byte_ns, worst_misfit: misfits.fold(0.0, f64::max) })
    }
}
