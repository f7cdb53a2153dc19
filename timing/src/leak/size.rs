//! The size of a leak in nanoseconds.
//!
//! Each batch gives one estimate, and the interval comes from how those vary; see [`SpanMean`] for
//! its assumptions. The pairs must be fresh: those that raised an alarm overstate its cause.

use serde::{Deserialize, Serialize};

use super::peak::{Peak, Window};
use crate::interval::SpanMean;
use crate::pair::{Class, Pair};
use crate::quantile::median;
use dissent_results::Interval;

/// Clipping at three median deviations keeps outliers from deciding the spread.
const SPREAD_CLIP_SCALES: f64 = 3.0;
/// The mean must keep a rare slow path, but not the milliseconds lost to another process.
const MEAN_CLIP_CALLS: f64 = 4.0;

/// Takes a 99% interval on 16 to 31 spans out to more than four standard errors. That allows for three
/// views, and for a look after every batch.
pub(super) const WIDENING: f64 = 1.5;
const VIEW_NAMES: [&str; 3] = ["typical", "mean", "spread"];

/// Three views of a leak. Each is the fixed class minus the random one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct LeakSize {
    /// The most common difference, which is that of undisturbed pairs.
    pub typical_ns: Interval,
    /// The average difference, which includes rare slow paths up to four times the call's length.
    pub mean_ns: Interval,
    /// The difference in how far a call strays from its class's median.
    pub spread_ns: Interval,
}

impl LeakSize {
    pub(super) fn views(&self) -> [Interval; 3] {
        [self.typical_ns, self.mean_ns, self.spread_ns]
    }

    /// The name of the view that lies most surely away from zero, and that view.
    pub fn clearest(&self) -> (&'static str, Interval) {
        let named = VIEW_NAMES.into_iter().zip(self.views());
        named.rev().max_by(|a, b| at_least_ns(a.1).total_cmp(&at_least_ns(b.1))).expect("there are three")
    }

    /// The view that [`Self::clearest`] calls `name`.
    pub fn view(&self, name: &str) -> Option<Interval> {
        VIEW_NAMES.iter().position(|other| *other == name).map(|at| self.views()[at])
    }
}

/// How far from zero a size surely lies. It is negative if the size may be zero.
pub fn at_least_ns(size: Interval) -> f64 {
    size.estimate.abs() - WIDENING * size.half_width()
}

/// How far from zero a size may lie.
pub fn at_most_ns(size: Interval) -> f64 {
    size.estimate.abs() + WIDENING * size.half_width()
}

#[derive(Debug, Clone)]
pub(super) struct Sizer {
    clock_step_ns: f64,
    /// Recent differences, for each class that can go first.
    windows: [Window; 2],
    typical_ns: SpanMean,
    mean_ns: SpanMean,
    spread_ns: SpanMean,
    batches: u64,
}

impl Sizer {
    pub fn new(clock_step_ns: f64) -> Self {
        let [typical_ns, mean_ns, spread_ns] = Default::default();
        Self { clock_step_ns, windows: Default::default(), typical_ns, mean_ns, spread_ns, batches: 0 }
    }

    pub fn push(&mut self, batch: &[Pair]) {
        // Averaging the two orders cancels the cost of going first.
        let orders: [Vec<Pair>; 2] = [Class::Fixed, Class::Random]
            .map(|first| batch.iter().filter(|pair| pair.first == first).copied().collect());
        if orders.iter().any(Vec::is_empty) {
            return;
        }
        self.push_typical(&orders);
        let [a, b] = orders.map(|pairs| Estimates::of(&pairs, self.clock_step_ns));
        let pairs = batch.len() as f64;
        self.mean_ns.push(a.mean_ns.midpoint(b.mean_ns), pairs);
        // Inverse variance would be more efficient, but lets one lucky small batch dominate.
        self.spread_ns.push(a.spread_ns.midpoint(b.spread_ns), pairs / (a.scale_ns + b.scale_ns));
        self.batches += 1;
    }

    /// One Newton step from the recent peak, on this batch alone. To first order the result doesn't
    /// depend on where the step began, so batches that share a window still err independently.
    fn push_typical(&mut self, orders: &[Vec<Pair>; 2]) {
        let peaks = [0, 1]
            .map(|order| self.windows[order].advance(differences_ns(&orders[order]), self.clock_step_ns));
        let start_ns = peaks[0].centre_ns.midpoint(peaks[1].centre_ns);
        let width_ns = (peaks[0].width_ns * peaks[1].width_ns).sqrt();
        let (mut pull_ns, mut slope) = (0.0, 0.0);
        for (pairs, peak) in orders.iter().zip(peaks) {
            let peak = Peak { width_ns, ..peak };
            for ns in differences_ns(pairs) {
                pull_ns += peak.pull_ns(ns);
                slope += peak.slope(ns);
            }
        }
        let calm = width_ns.powi(-2);
        self.typical_ns.push_weighted((start_ns * slope + pull_ns) * calm, slope * calm);
    }

    pub fn size(&self) -> Option<LeakSize> {
        Some(LeakSize {
            typical_ns: self.typical_ns.interval()?,
            mean_ns: self.mean_ns.interval()?,
            spread_ns: self.spread_ns.interval()?,
        })
    }

    /// The size, once there are enough batches to stop on. The first intervals are narrow by luck
    /// too often for that.
    pub fn settled_size(&self) -> Option<LeakSize> {
        self.size().filter(|_| self.batches >= 16)
    }
}

/// From the pairs of one batch that ran in the same order.
struct Estimates {
    mean_ns: f64,
    spread_ns: f64,
    scale_ns: f64,
}

impl Estimates {
    fn of(pairs: &[Pair], clock_step_ns: f64) -> Self {
        let count = pairs.len() as f64;
        let centre_ns = median(differences_ns(pairs));
        let residuals_ns = || differences_ns(pairs).map(|ns| ns - centre_ns);
        let scale_ns = median(residuals_ns().map(f64::abs)).max(clock_step_ns);

        let clip_ns = SPREAD_CLIP_SCALES * scale_ns;
        let times_ns = |class| pairs.iter().map(move |pair| pair.time_ns(class));
        let [(fixed_ns, fixed_stray_ns), (random_ns, random_stray_ns)] =
            [Class::Fixed, Class::Random].map(|class| {
                let median_ns = median(times_ns(class));
                let strays_ns = times_ns(class).map(|ns| (ns - median_ns).abs().min(clip_ns));
                (median_ns, strays_ns.sum::<f64>() / count)
            });

        let clip_ns = clip_ns.max(MEAN_CLIP_CALLS * fixed_ns.max(random_ns));
        let mean_ns = centre_ns + residuals_ns().map(|ns| ns.clamp(-clip_ns, clip_ns)).sum::<f64>() / count;
        Self { mean_ns, spread_ns: fixed_stray_ns - random_stray_ns, scale_ns }
    }
}

fn differences_ns(pairs: &[Pair]) -> impl Iterator<Item = f64> {
    pairs.iter().map(|pair| pair.time_ns(Class::Fixed) - pair.time_ns(Class::Random))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic::{Machine, Noise, STEP_NS, rare, shift, spread};

    fn size(noise: Noise, seed: u64, leak: impl Fn(Class, &mut fastrand::Rng) -> f64) -> LeakSize {
        let (mut machine, mut sizer) = (Machine::new(noise, seed), Sizer::new(STEP_NS));
        (0..24).for_each(|_| sizer.push(&machine.batch(&leak)));
        sizer.size().unwrap()
    }

    #[test]
    fn intervals_cover_shifts_smaller_and_larger_than_a_clock_step() {
        for true_ns in [2.0, -25.0] {
            let sizes: Vec<_> = (0..20).map(|s| size(Noise::Quiet, s, shift(true_ns)).typical_ns).collect();
            assert!(sizes.iter().filter(|size| size.contains(true_ns)).count() >= 18, "{sizes:?}");
            assert!(sizes.iter().all(|size| size.half_width() < 1.0), "{sizes:?}");
        }
    }

    /// The synthetic noise stretches a leak along with the call: in a burst, by up to 70%.
    #[test]
    fn outliers_and_bursts_leave_the_typical_size_usable() {
        for (noise, stretch) in [(Noise::HeavyTails, 1.05), (Noise::Bursts, 1.7)] {
            let typical_ns = size(noise, 1, shift(25.0)).typical_ns;
            assert!(typical_ns.low > 20.0 && typical_ns.high < 25.0 * stretch, "{typical_ns:?}");
        }
    }

    #[test]
    fn a_rare_slow_path_shows_in_the_mean() {
        let size = size(Noise::Quiet, 1, rare(100));
        assert!(size.mean_ns.contains(-7.8) && size.typical_ns.estimate.abs() < 1.0, "{size:?}");
    }

    #[test]
    fn a_wider_class_shows_in_the_spread() {
        let size = size(Noise::Quiet, 1, spread);
        assert!(size.spread_ns.high < -20.0 && size.mean_ns.contains(0.0), "{size:?}");
    }
}
