//! Cost against size: a straight-line fit, and a test for a changed growth rate.

use serde::{Deserialize, Serialize};

use super::SizeCost;
use crate::Interval;

/// Well short of the 1 between linear and quadratic, and above the 0.1 that a logarithmic factor
/// adds at 64 KiB.
const EXPONENT_THRESHOLD: f64 = 0.2;

/// How a side's growth rate differs from the baseline's.
///
/// If cost goes as size to some power, the slope of log ratio against log size is the difference of
/// the two powers. It is taken at the largest sizes, and assumes that fixed costs are small there.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    /// This side's power minus the baseline's: 1 for quadratic against linear.
    pub exponent_change: Interval,
    /// The change, judged against a threshold of 0.2.
    pub verdict: ScalingVerdict,
}

/// Whether cost grows with size as the baseline's does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScalingVerdict {
    /// It grows faster.
    Steeper,
    /// It grows more slowly, as when part of the input is skipped.
    Flatter,
    /// It grows alike, though perhaps at another cost per byte.
    Alike,
    /// The interval straddles the threshold.
    Inconclusive,
}

impl Scaling {
    pub(super) fn of(sizes: &[SizeCost]) -> Option<Self> {
        let large = sizes.last()?;
        let small = sizes.iter().rfind(|at| (1..=large.size_bytes / 2).contains(&at.size_bytes))?;
        let ln_span = (large.size_bytes as f64 / small.size_bytes as f64).ln();
        let (large, small) = (large.ratio?, small.ratio?);
        // Opposite ends make the interval conservative however the two errors are related.
        let change = Interval {
            estimate: (large.estimate / small.estimate).ln() / ln_span,
            low: (large.low / small.high).ln() / ln_span,
            high: (large.high / small.low).ln() / ln_span,
        };
        let verdict = if change.low > EXPONENT_THRESHOLD {
            ScalingVerdict::Steeper
        } else if change.high < -EXPONENT_THRESHOLD {
            ScalingVerdict::Flatter
        } else if change.low >= -EXPONENT_THRESHOLD && change.high <= EXPONENT_THRESHOLD {
            ScalingVerdict::Alike
        } else {
            ScalingVerdict::Inconclusive
        };
        Some(Self { exponent_change: change, verdict })
    }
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
    pub(super) fn of(sizes: &[SizeCost]) -> Option<Self> {
        Self::through(sizes.iter().filter_map(|at| Some((at.size_bytes, at.call_ns?.estimate))))
    }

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

#[cfg(test)]
mod tests {
    use super::ScalingVerdict::{Alike, Flatter, Steeper};
    use crate::cost::{CostTest, SideCost};
    use crate::synthetic::{Machine, NOISES, Noise};

    fn linear_ns(bytes: f64) -> f64 {
        2000.0 + 3.0 * bytes
    }

    fn run(noise: Noise, sizes_bytes: &[usize], cost_ns: fn(f64) -> f64) -> SideCost {
        let (mut machine, mut test) = (Machine::new(noise, 1), CostTest::new(1, 0.03));
        for &size in sizes_bytes.iter().cycle().take(300 * sizes_bytes.len()) {
            let round = [linear_ns, linear_ns, cost_ns].map(|ns| machine.read_ns(ns(size as f64)));
            test.push(size, &round);
        }
        test.report().candidates.remove(0)
    }

    const SIZES: [usize; 5] = [0, 128, 1024, 16_384, 65_536];

    #[test]
    fn fit_recovers_both_costs_and_admits_a_curve() {
        let fit = run(Noise::Quiet, &SIZES, linear_ns).fit.unwrap();
        assert!((fit.fixed_ns - 2000.0).abs() < 20.0 && (fit.per_byte_ns - 3.0).abs() < 0.03);
        assert!(fit.worst_misfit < 0.01);
        assert!(run(Noise::Quiet, &SIZES, |n| 500.0 + n * n).fit.unwrap().worst_misfit > 0.5);
    }

    #[test]
    fn only_a_changed_power_is_a_changed_growth_rate() {
        for noise in NOISES {
            let verdict = |cost_ns| run(noise, &SIZES, cost_ns).scaling.unwrap().verdict;
            assert_eq!(verdict(|n| linear_ns(n) + n * n / 1e4), Steeper);
            assert_eq!(verdict(|n| linear_ns(n.min(4096.0))), Flatter);
            assert_eq!(verdict(|n| 2000.0 + 9.0 * n), Alike);
            assert_eq!(verdict(|n| 6000.0 + 3.0 * n), Alike);
        }
    }

    #[test]
    fn one_size_has_neither_fit_nor_growth_rate() {
        let side = run(Noise::Quiet, &[64], linear_ns);
        assert_eq!((side.fit, side.scaling), (None, None));
    }
}
