//! Narrows the changed code that an example runs to that which tells it from agreeing inputs.

use std::collections::BTreeSet;

use dissent_source::Side;
use xxhash_rust::xxh3::xxh3_64;

use super::trace::{Spot, Trace};

/// A cause that spans more functions than this is a rewrite, in which positions mean little.
const MOST_FUNCTIONS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    /// All the changed code that the example runs.
    pub ran: Trace,
    /// The part of it that tells. It is empty only if `ran` is.
    pub spots: Trace,
    pub strength: Strength,
}

/// How well the spots tell, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// No agreeing input runs them.
    Sole,
    /// Only inputs that both sides refuse do, and a refusal hides a changed value.
    Masked,
    /// Only inputs close to the example do.
    Rare,
    /// Fewer ordinary inputs run them than run the rest.
    Least,
    /// Nothing tells.
    Untold,
}

/// What inputs run on which both sides agree. Each answer costs a run, so it is asked for only if
/// the ones before it told nothing. `None` means that there is no such input.
pub trait Controls {
    /// All of them together: the example's neighbours and the ordinary inputs.
    fn agreeing(&self) -> Option<Trace>;
    /// Those of them that both sides accept.
    fn accepted(&self) -> Option<Trace>;
    fn ordinary(&self) -> Option<Trace>;
    /// A few of the ordinary ones, each alone.
    fn samples(&self) -> Vec<Trace>;
    /// Of a program, the steps before the one that differs.
    fn earlier_steps(&self) -> Option<Trace>;
}

impl Cause {
    pub fn narrow(ran: Trace, controls: &impl Controls) -> Cause {
        if ran.is_empty() {
            return Cause::untold(ran);
        }
        for strength in [Strength::Sole, Strength::Masked, Strength::Rare, Strength::Least] {
            let spots = match strength {
                Strength::Sole => without(&ran, controls.agreeing()),
                Strength::Masked => without(&ran, controls.accepted()),
                Strength::Rare => without(&ran, controls.ordinary()),
                _ => least_run(&ran, &controls.samples()),
            };
            if !spots.is_empty() {
                return Cause { ran, spots, strength }.in_last_step(controls);
            }
        }
        Cause::untold(ran).in_last_step(controls)
    }

    /// Where nothing else tells, the call that differs is likelier than those that made its arguments.
    fn in_last_step(self, controls: &impl Controls) -> Cause {
        let spots =
            if self.is_told() { Trace::new() } else { without(&self.spots, controls.earlier_steps()) };
        if spots.is_empty() { self } else { Cause { spots, ..self } }
    }

    pub fn untold(ran: Trace) -> Cause {
        Cause { spots: ran.clone(), ran, strength: Strength::Untold }
    }

    /// Whether the spots are the cause, and not merely the likeliest place for it.
    pub fn is_told(&self) -> bool {
        self.strength <= Strength::Masked
    }

    pub fn is_focused(&self) -> bool {
        (1..=MOST_FUNCTIONS).contains(&anchors(&self.spots).len())
    }

    /// Whether an input with this trace may differ for this cause.
    pub fn explains(&self, trace: &Trace) -> bool {
        if self.is_focused() {
            anchors(&self.spots).into_iter().all(|spot| trace.contains(spot))
        } else {
            !self.spots.is_disjoint(trace)
        }
    }

    /// What is left once one crate is known to be guilty.
    pub fn within(mut self, package: &str) -> Cause {
        self.ran.retain(|spot| spot.package == package);
        self.spots.retain(|spot| spot.package == package);
        if self.spots.is_empty() { Cause::untold(self.ran) } else { self }
    }
}

/// The changed functions, as in `json::de::parse@12:9`. The position tells two changes in one
/// function apart. `None` if there are no spots.
pub fn name(spots: &Trace) -> Option<String> {
    let anchors = anchors(spots);
    if anchors.len() > MOST_FUNCTIONS {
        let functions: Vec<String> = anchors.iter().map(|spot| spot.function()).collect();
        let digest = xxh3_64(functions.join("\n").as_bytes()) >> 40;
        return Some(format!("{}+{}+{}-more-{digest:06x}", functions[0], functions[1], functions.len() - 2));
    }
    let mut names = Vec::new();
    for spot in anchors {
        let side = if spot.hit.side == Side::Old { "old:" } else { "" };
        names.push(format!("{}@{side}{}:{}", spot.function(), spot.hit.line, spot.hit.column));
    }
    (!names.is_empty()).then(|| names.join("+"))
}

/// The first spot of each function. Those after it depend on the way that an input takes from there.
fn anchors(spots: &Trace) -> Vec<&Spot> {
    let mut seen = BTreeSet::new();
    spots.iter().filter(|spot| seen.insert((&spot.package, &spot.hit.function))).collect()
}

fn without(ran: &Trace, control: Option<Trace>) -> Trace {
    control.map(|control| ran - &control).unwrap_or_default()
}

/// Empty if every sample runs every spot.
fn least_run(ran: &Trace, samples: &[Trace]) -> Trace {
    let runs = |spot: &Spot| samples.iter().filter(|sample| sample.contains(spot)).count();
    let least = ran.iter().map(runs).min().filter(|&least| least < samples.len());
    ran.iter().filter(|spot| Some(runs(spot)) == least).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::super::trace::trace_of;
    use super::*;

    #[derive(Default)]
    struct Given {
        accepted_neighbours: &'static str,
        refused_neighbours: &'static str,
        ordinary: Vec<&'static str>,
        earlier_steps: &'static str,
    }

    fn union(parts: &[&str]) -> Option<Trace> {
        Some(trace_of(&parts.join(" "))).filter(|trace| !trace.is_empty())
    }

    impl Controls for Given {
        fn agreeing(&self) -> Option<Trace> {
            union(&[self.accepted_neighbours, self.refused_neighbours, &self.ordinary.join(" ")])
        }
        fn accepted(&self) -> Option<Trace> {
            union(&[self.accepted_neighbours, &self.ordinary.join(" ")])
        }
        fn ordinary(&self) -> Option<Trace> {
            union(&self.ordinary)
        }
        fn earlier_steps(&self) -> Option<Trace> {
            union(&[self.earlier_steps])
        }
        fn samples(&self) -> Vec<Trace> {
            self.ordinary.iter().map(|sample| trace_of(sample)).collect()
        }
    }

    #[test]
    fn a_trigger_is_told_from_harmless_edits_by_the_best_control_that_can() {
        let everywhere = || vec!["tidy:1 f:10", "tidy:1 f:10"];
        let arm = "tidy:1 f:10 f:11";
        let table = [
            (Given { ordinary: everywhere(), ..Given::default() }, Strength::Sole),
            (Given { ordinary: everywhere(), refused_neighbours: arm, ..Given::default() }, Strength::Masked),
            (Given { ordinary: everywhere(), accepted_neighbours: arm, ..Given::default() }, Strength::Rare),
            (Given { ordinary: vec!["tidy:1 f:10", arm], ..Given::default() }, Strength::Least),
        ];
        for (controls, strength) in table {
            let cause = Cause::narrow(trace_of(arm), &controls);
            assert_eq!((cause.spots, cause.strength), (trace_of("f:11"), strength));
        }
    }

    #[test]
    fn all_lines_are_kept_where_none_tells() {
        for controls in [Given::default(), Given { ordinary: vec!["f:1 g:2"], ..Given::default() }] {
            assert_eq!(Cause::narrow(trace_of("f:1 g:2"), &controls), Cause::untold(trace_of("f:1 g:2")));
        }
    }

    #[test]
    fn the_last_call_is_preferred_unless_it_runs_no_change_of_its_own() {
        let controls = Given { earlier_steps: "new:1", ..Given::default() };
        assert_eq!(Cause::narrow(trace_of("new:1 get:2"), &controls).spots, trace_of("get:2"));
        assert_eq!(Cause::narrow(trace_of("new:1"), &controls).spots, trace_of("new:1"));
    }

    #[test]
    fn a_name_tells_two_arms_apart_and_not_two_ways_through_one() {
        let named = |spots| name(&trace_of(spots));
        assert_eq!(named("f:11 f:12").as_deref(), Some("app::f@11:5"));
        assert_eq!(named("f:11 f:12"), named("f:11 f:14"));
        assert_ne!(named("f:11"), named("f:21"));
        assert_eq!(named("a:1 b:2 c:3 d:4"), named("a:1 b:2 c:3 d:5"));
        assert_ne!(named("a:1 b:2 c:3 d:4"), named("a:1 b:2 c:3 e:4"));
        assert_eq!(named(""), None);
    }
}
