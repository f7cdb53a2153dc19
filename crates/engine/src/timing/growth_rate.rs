//! Whether the cost of a program now grows faster with its input, as that gets longer or more deeply nested.
//!
//! Programs of the corpus have a part of one argument repeated. Most such inputs are refused at once or cost both
//! sides alike, so a great many are tried once, and the few that stand out are measured at doubling sizes.

use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::calls::{Interface, Program, Pump};
use dissent_oracles::{Caller, Case, Kind, PLAIN, Status};
use dissent_results::{Deed, Finding, GrowthRate, Report, Skip, Step};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use crate::campaign::{Lineup, Probes, Runner};
use crate::output::Output;

pub const STEEPER: &str = "growth";
pub const SLOWER: &str = "slower";

const TRYING_TIME: Duration = Duration::from_millis(1200);
/// What stands out is measured for as long as this in all.
const MEASURING_TIME: Duration = Duration::from_secs(8);
/// In bytes or items.
const TRIED_SIZE: usize = 8 << 10;
const LARGEST_SIZE: usize = 256 << 10;
/// A call that takes less is lost in the cost of asking for it.
const NOTICEABLE: Duration = Duration::from_micros(400);
/// Sizes are doubled until a call takes this long.
const LONG_ENOUGH: Duration = Duration::from_millis(40);
const PATIENCE: Duration = Duration::from_millis(500);
/// The exponent must be at least this, and exceed the old side's by the margin. Caches alone add up to about 0.3.
const STEEP: f64 = 1.6;
const MARGIN: f64 = 0.6;
const STEEP_RATIO: f64 = 8.0;
const SLOWER_RATIO: f64 = 2.5;
/// A crash by depth counts only if the old side survives this many times the depth.
const DEPTH_MARGIN: usize = 8;

struct Scale<'a> {
    interface: &'a Interface,
    probes: Probes<'a>,
    /// The old side and the new.
    sides: [usize; 2],
}

#[derive(Clone, Copy)]
struct Point {
    size: usize,
    times: [Duration; 2],
}

/// `programs` are those of the corpus. A constant factor fails only if `denies_cost`.
pub fn check(
    lineup: &Lineup,
    programs: &[Case],
    denies_cost: bool,
    seed: u64,
    output: &Output,
    report: &mut Report,
) -> Result<()> {
    let (Some(interface), new) = (lineup.judge.primitive.interface(), lineup.subjects.len() - 1) else {
        return Ok(());
    };
    let (Some(old), unit) = (lineup.baseline(new), lineup.unit(Step::Cost, new)) else { return Ok(()) };
    report.ledger.plan(&unit);
    let mut scale = Scale::new(lineup, interface, [old, new]);
    let programs: Vec<Program> = programs.iter().filter_map(|case| Program::read(interface, case)).collect();
    let (mut dice, mut tried) = (fastrand::Rng::with_seed(seed), 0);
    let growing: Vec<&Program> =
        programs.iter().filter(|it| Pump::choose(interface, it, &mut dice).is_some()).collect();
    let (mut trying, mut measuring, mut found) = (Duration::ZERO, Duration::ZERO, Vec::new());
    while trying < TRYING_TIME && measuring < MEASURING_TIME && !interrupted() {
        // The shortest come first, and a repeat keeps most of their meaning.
        let bound = dice.usize(..=growing.len()).max(1);
        let Some(pump) =
            growing.get(dice.usize(..bound)).and_then(|it| Pump::choose(interface, it, &mut dice))
        else {
            break;
        };
        let started = Instant::now();
        let case = scale.case(&pump, if tried % 16 == 15 { LARGEST_SIZE / DEPTH_MARGIN } else { TRIED_SIZE });
        let (took, status) = scale.call(1, &case);
        let stands_out = status == Status::Crash || (took > NOTICEABLE && took > scale.call(0, &case).0 * 2);
        (tried, trying) = (tried + 1, trying + started.elapsed());
        let started = Instant::now();
        if status == Status::Crash {
            if !matches!(
                scale.call(0, &scale.case(&pump, LARGEST_SIZE)).1,
                Status::Crash | Status::Hang | Status::Unsupported
            ) {
                lineup.pursue(new, &case, output, report)?;
                measuring = MEASURING_TIME;
            }
        } else if stands_out && let Some(finding) = scale.judge(lineup, &pump, &found)? {
            found.push((finding.class.clone(), finding.function.clone()));
            let fails = finding.class == STEEPER || denies_cost;
            output.record(lineup.session, Finding { fails, ..finding }, lineup.reproduction(new), report)?;
        }
        measuring += started.elapsed();
        scale.probes.check()?;
    }
    match tried {
        0 => report.ledger.skip(&unit, Skip::NoUsableInput),
        _ => report.ledger.ran(&unit, tried),
    }
    Ok(())
}

/// The stored finding, if its program still takes the new side so much longer.
pub fn retry(lineup: &Lineup, interface: &Interface, stored: &Finding) -> Result<Option<Finding>> {
    let new = lineup.subjects.len() - 1;
    let Some(old) = lineup.baseline(new) else { return Ok(None) };
    let (mut scale, case) = (Scale::new(lineup, interface, [old, new]), stored.call.case(lineup.spec())?);
    let [old_time, new_time] = scale.least(&case, 5);
    scale.probes.check()?;
    let least = if stored.class == STEEPER { STEEP_RATIO } else { SLOWER_RATIO };
    let shows = new_time.div_duration_f64(old_time) > least * 0.7;
    Ok(shows.then(|| Finding { subject: lineup.subjects[new].label.clone(), ..stored.clone() }))
}

impl<'a> Scale<'a> {
    fn new(lineup: &'a Lineup, interface: &'a Interface, sides: [usize; 2]) -> Self {
        let mut probes = lineup.probes(Flavour::Plain);
        probes.patience = PATIENCE;
        Scale { interface, probes, sides }
    }

    fn case(&self, pump: &Pump, size: usize) -> Case {
        pump.grown(self.interface, size).case(self.interface)
    }

    fn call(&mut self, side: usize, case: &Case) -> (Duration, Status) {
        let (outcome, took) = self.probes.timed_call(self.sides[side], case);
        (took, outcome.status)
    }

    /// A busy machine only adds time, so the least of several is the best guess.
    fn least(&mut self, case: &Case, rounds: usize) -> [Duration; 2] {
        let mut least = [Duration::MAX; 2];
        for side in (0..2 * rounds).map(|turn| turn % 2) {
            if least[side] == Duration::MAX || least[side] < PATIENCE {
                least[side] = least[side].min(self.call(side, case).0);
            }
        }
        least
    }

    fn measure(&mut self, pump: &Pump, size: usize, rounds: usize) -> Option<(&'static str, GrowthRate)> {
        let [small, large] =
            [size / 4, size].map(|size| Point { size, times: self.least(&self.case(pump, size), rounds) });
        classify(small, large)
    }

    /// `found` has the class and the function of each finding so far.
    fn judge(
        &mut self,
        lineup: &Lineup,
        pump: &Pump,
        found: &[(String, Option<String>)],
    ) -> Result<Option<Finding>> {
        let mut size = 16;
        while size < LARGEST_SIZE && self.call(1, &self.case(pump, size)).0 < LONG_ENOUGH {
            size *= 2;
        }
        let case = self.case(pump, size);
        // Where the answers differ, the sides do different work, which is the search's to report.
        let answers = self.sides.map(|side| self.probes.call(side, &case, PLAIN));
        if answers[0] != answers[1] && answers[1].status != Status::Hang || answers[0].status == Status::Hang
        {
            return Ok(None);
        }
        let Some((first, _)) = self.measure(pump, size, 2) else { return Ok(None) };
        // What a process was given earlier shapes its heap, and so the cost of large blocks.
        let mut fresh = Scale::new(lineup, self.interface, self.sides);
        let second = fresh.measure(pump, size, 7);
        fresh.probes.check()?;
        let Some((class, rate)) = second.filter(|(class, _)| *class == first) else { return Ok(None) };
        let function = lineup.function_of(&case);
        if found.iter().any(|other| other.0 == class && (class == SLOWER || other.1 == function))
            || found.len() >= 4
        {
            return Ok(None);
        }
        let finding = lineup.describe_conduct(
            self.sides[1],
            Kind::Cost,
            class,
            function.as_deref().unwrap_or_default(),
            Some(&case),
        );
        Ok(Some(Finding { deed: Some(Deed::Grows(rate)), is_change: true, ..finding }))
    }
}

fn classify(small: Point, large: Point) -> Option<(&'static str, GrowthRate)> {
    let exponent = |side: usize| {
        large.times[side].div_duration_f64(small.times[side]).ln()
            / (large.size as f64 / small.size as f64).ln()
    };
    let ratio = |point: Point| point.times[1].div_duration_f64(point.times[0]);
    let is_steeper = large.times[1] >= LONG_ENOUGH / 4
        && exponent(1) >= STEEP
        && exponent(1) >= exponent(0) + MARGIN
        && ratio(large) >= STEEP_RATIO;
    let rate = GrowthRate {
        size: large.size,
        old_ns: large.times[0].as_nanos() as f64,
        new_ns: large.times[1].as_nanos() as f64,
        exponents: is_steeper.then(|| [exponent(0), exponent(1)]),
    };
    match ratio(small).min(ratio(large)) {
        _ if large.times[1] < NOTICEABLE * 5 => None,
        _ if is_steeper => Some((STEEPER, rate)),
        SLOWER_RATIO.. => Some((SLOWER, rate)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn class(small: [u64; 2], large: [u64; 2]) -> Option<&'static str> {
        let point = |size, times: [u64; 2]| Point { size, times: times.map(Duration::from_micros) };
        classify(point(4096, small), point(16384, large)).map(|(class, _)| class)
    }

    #[test]
    fn only_a_curve_that_got_steeper_is_growth() {
        assert_eq!(class([50, 3000], [200, 48_000]), Some(STEEPER));
        assert_eq!(class([1000, 10_000], [4000, 40_000]), Some(SLOWER));
        assert_eq!(class([2000, 3000], [32_000, 48_000]), None, "both are quadratic");
        assert_eq!(class([3000, 50], [48_000, 200]), None, "it was mended");
        assert_eq!(class([90, 420], [300, 5200]), Some(SLOWER), "too short to fail for");
        assert_eq!(class([10, 60], [20, 900]), None, "too quick to tell");
    }
}
