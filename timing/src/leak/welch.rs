//! dudect's statistic: the largest Welch t over many crops of the slow tail.
//!
//! It is reported because people know it, and decides nothing. It assumes independent samples and a
//! single look, and makes no correction for taking the largest of many.

use serde::{Deserialize, Serialize};

use crate::pair::{Class, Pair};
use crate::quantile::quantile;

/// As in dudect, crop `i` keeps the fastest 1 − 0.5^(10(i + 1)/100) of the calls.
const CROPS: usize = 100;
/// The crops are set from this many pairs, and then stay put.
const PILOT_PAIRS: usize = 1000;
/// With fewer calls in a class, t is far from normal.
const MIN_CALLS: f64 = 30.0;

/// The crop on which the classes differ most.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct WelchT {
    /// Positive if the fixed class is slower. By convention, a magnitude above 4.5 suggests a leak.
    pub t: f64,
    /// Slower calls were left out. `None` if all were kept.
    pub crop_ns: Option<f64>,
    /// The calls kept, in both classes together.
    pub calls: u64,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Welch {
    pilot: Vec<Pair>,
    bands: Option<Bands>,
}

impl Welch {
    pub fn push(&mut self, batch: &[Pair]) {
        if let Some(bands) = &mut self.bands {
            return bands.push(batch);
        }
        self.pilot.extend(batch);
        if self.pilot.len() >= PILOT_PAIRS {
            self.bands = Bands::of(&std::mem::take(&mut self.pilot));
        }
    }

    pub fn largest(&self) -> Option<WelchT> {
        match &self.bands {
            Some(bands) => bands.largest(),
            None => Bands::of(&self.pilot)?.largest(),
        }
    }
}

/// A call updates only the band between two crops, and a crop is the sum of the bands below it.
#[derive(Debug, Clone)]
struct Bands {
    crops_ns: Vec<f64>,
    moments: Vec<[Moments; 2]>,
}

impl Bands {
    fn of(pilot: &[Pair]) -> Option<Self> {
        if pilot.is_empty() {
            return None;
        }
        let mut times_ns: Vec<f64> = pilot.iter().flat_map(|p| [p.first_ns, p.second_ns]).collect();
        let kept = |crop| 1.0 - 0.5f64.powf(10.0 * crop as f64 / CROPS as f64);
        let crops_ns = (1..=CROPS).map(|crop| quantile(&mut times_ns, kept(crop))).collect();
        let mut bands = Self { crops_ns, moments: vec![Default::default(); CROPS + 1] };
        bands.push(pilot);
        Some(bands)
    }

    fn push(&mut self, batch: &[Pair]) {
        for pair in batch {
            for (class, ns) in [(pair.first, pair.first_ns), (pair.first.other(), pair.second_ns)] {
                let band = self.crops_ns.partition_point(|&crop_ns| crop_ns <= ns);
                // Measured from a nearby origin, so that the squares don't lose the variance.
                let offset = ns - self.crops_ns[0];
                let moments = &mut self.moments[band][class as usize];
                moments.add(Moments { count: 1.0, sum: offset, squares: offset * offset });
            }
        }
    }

    fn largest(&self) -> Option<WelchT> {
        let [mut fixed, mut random] = [Moments::default(); 2];
        let crops = self.moments.iter().enumerate().filter_map(|(band, moments)| {
            fixed.add(moments[Class::Fixed as usize]);
            random.add(moments[Class::Random as usize]);
            let variance = fixed.variance_of_mean() + random.variance_of_mean();
            // A crop that holds one tied value has only rounding error for a variance.
            (fixed.count.min(random.count) >= MIN_CALLS && variance > 1e-12).then(|| WelchT {
                t: (fixed.mean() - random.mean()) / variance.sqrt(),
                crop_ns: self.crops_ns.get(band).copied(),
                calls: (fixed.count + random.count) as u64,
            })
        });
        crops.max_by(|a, b| a.t.abs().total_cmp(&b.t.abs()))
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    fn mean(&self) -> f64 {
        self.sum / self.count
    }

    fn variance_of_mean(&self) -> f64 {
        (self.squares - self.sum * self.mean()) / (self.count - 1.0) / self.count
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic::{Machine, NOISES, shift};

    #[test]
    fn cropping_finds_a_shift_in_every_noise_and_nothing_without_one() {
        for noise in NOISES {
            let t = |size_ns| {
                let (mut machine, mut welch) = (Machine::new(noise, 1), Welch::default());
                (0..40).for_each(|_| welch.push(&machine.batch(shift(size_ns))));
                assert!(welch.pilot.is_empty());
                welch.largest().unwrap().t
            };
            assert!(t(3.0) > 4.5 && t(0.0).abs() < 4.5, "{noise:?}");
        }
    }

    #[test]
    fn t_matches_its_formula() {
        // Both variances are 100/99 and the means differ by 10, so t = 10 / √(2/99).
        let pair = |ns| Pair { first: Class::Fixed, first_ns: ns + 10.0, second_ns: ns };
        let mut uncropped = Bands { crops_ns: vec![0.0], moments: vec![Default::default(); 2] };
        uncropped.push(&[pair(99.0), pair(101.0)].repeat(50));
        assert!((uncropped.largest().unwrap().t - 10.0 / (2.0f64 / 99.0).sqrt()).abs() < 1e-6);
    }
}
