//! Seeded stand-ins for a machine, so that tests of the statistics need no clock.

use fastrand::Rng;

use crate::pair::{Class, Pair};

pub const STEP_NS: f64 = 10.0;

/// A kind of trouble. Every kind also has a 10 ns clock, and so many ties.
#[derive(Debug, Clone, Copy)]
pub enum Noise {
    Quiet,
    Drift,
    HeavyTails,
    Bursts,
}

pub const NOISES: [Noise; 4] = [Noise::Quiet, Noise::Drift, Noise::HeavyTails, Noise::Bursts];

pub struct Machine {
    rng: Rng,
    noise: Noise,
    readings: u32,
    loaded: bool,
}

impl Machine {
    pub fn new(noise: Noise, seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), noise, readings: 0, loaded: false }
    }

    /// What the clock would show for work that takes `true_ns`.
    pub fn read_ns(&mut self, true_ns: f64) -> f64 {
        self.readings += 1;
        self.loaded ^= self.rng.u32(..1500) == 0;
        let jitter = 0.01 * normal(&mut self.rng);
        let slowdown = match self.noise {
            Noise::Drift => 0.35 * (1.0 - (f64::from(self.readings) / 3000.0).cos()),
            // Pareto with no finite variance.
            Noise::HeavyTails => 0.01 * (1.0 - self.rng.f64()).powf(-1.0 / 1.2),
            Noise::Bursts if self.loaded && self.rng.u32(..100) == 0 => 200.0,
            Noise::Bursts if self.loaded => 0.5 + 0.2 * self.rng.f64(),
            Noise::Bursts | Noise::Quiet => 0.0,
        };
        (true_ns * (1.0 + slowdown + jitter) / STEP_NS + self.rng.f64()).floor() * STEP_NS
    }

    /// 500 pairs of a 300 ns call. The first of each pair is 7 ns slower, whatever its class.
    pub fn batch(&mut self, extra_ns: impl Fn(Class, &mut Rng) -> f64) -> Vec<Pair> {
        let pair = |_| {
            let first = Class::flip(&mut self.rng);
            let [first_ns, second_ns] = [(first, 307.0), (first.other(), 300.0)].map(|(class, ns)| {
                let true_ns = ns + extra_ns(class, &mut self.rng);
                self.read_ns(true_ns)
            });
            Pair { first, first_ns, second_ns }
        };
        (0..500).map(pair).collect()
    }
}

/// The fixed class is always slower by `size_ns`.
pub fn shift(size_ns: f64) -> impl Fn(Class, &mut Rng) -> f64 + Copy {
    move |class, _| if class == Class::Fixed { size_ns } else { 0.0 }
}

/// The random class is 30 ns slower or faster, and the same on average.
pub fn spread(class: Class, rng: &mut Rng) -> f64 {
    match class {
        Class::Fixed => 0.0,
        Class::Random => [-30.0, 30.0][rng.usize(..2)],
    }
}

/// One random input in `one_in` takes 780 ns longer.
pub fn rare(one_in: u32) -> impl Fn(Class, &mut Rng) -> f64 + Copy {
    move |class, rng| if class == Class::Random && rng.u32(..one_in) == 0 { 780.0 } else { 0.0 }
}

/// Close enough to a standard normal variable.
pub fn normal(rng: &mut Rng) -> f64 {
    (rng.f64() + rng.f64() + rng.f64() - 1.5) * 2.0
}
