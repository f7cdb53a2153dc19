//! When a leak fails a run. Every command decides that here, from measurements alone.

use dissent_results::{Measured, SLIGHT_LEAK_NS, Site};
use dissent_timing::leak::{at_least_ns, at_most_ns};

/// A size that is known neither to be over the limit nor to be under this was measured too poorly to
/// call slight.
const MOST_FOR_SLIGHT_NS: f64 = 4.0 * SLIGHT_LEAK_NS;

/// What a leak counts for, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Listed, and no failure.
    Slight,
    /// Listed, and the measurement is inconclusive.
    Unsized,
    Fails,
}

/// `None` if neither method saw a leak.
///
/// The clock alone fails a leak only if its size, from fresh samples, is surely over the limit. One that
/// straddles the limit would pass or fail by the machine's load, so it is slight. The limit holds without
/// Valgrind too: a noisier run that misses such a leak passes, and a quieter one must not do worse.
pub fn weigh(by_clock: Option<&Measured>, sites: &[Site]) -> Option<Weight> {
    if !sites.is_empty() {
        return Some(Weight::Fails);
    }
    Some(match by_clock?.size_ns {
        Some(size) if at_least_ns(size) > SLIGHT_LEAK_NS => Weight::Fails,
        Some(size) if at_most_ns(size) <= MOST_FOR_SLIGHT_NS => Weight::Slight,
        _ => Weight::Unsized,
    })
}

/// What is known of one secret on the two sides of an audit. A weight is absent where no leak was seen.
#[derive(Clone, Copy, Debug)]
pub struct Sides {
    pub old: Option<Weight>,
    pub new: Option<Weight>,
    /// Taint reports a place on the new side that answers to none on the old.
    pub gained_sites: bool,
    pub together: Together,
}

/// What timing the two sides in turn showed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Together {
    NotTimed,
    Grew,
    /// The old side has no answer to time for the class of secret that leaks.
    OldHasNoAnswer,
    /// No growth, and the old side raised an alarm as well.
    BothLeak,
    NothingShown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LeakChange {
    None,
    Mended,
    Shared,
    /// Missing a leak on the old side proves nothing, so this is listed and doesn't fail.
    SeenOnlyOnNew,
    New,
}

pub fn compare(sides: Sides) -> LeakChange {
    let Sides { old, new, gained_sites, together } = sides;
    match (old, new) {
        _ if gained_sites || together == Together::Grew => LeakChange::New,
        (Some(Weight::Fails), None) => LeakChange::Mended,
        (_, None) => LeakChange::None,
        (_, Some(Weight::Fails)) if together == Together::OldHasNoAnswer && old != new => LeakChange::New,
        (Some(Weight::Slight), Some(Weight::Fails)) => LeakChange::SeenOnlyOnNew,
        (Some(_), Some(_)) => LeakChange::Shared,
        (None, Some(_)) if together == Together::BothLeak => LeakChange::Shared,
        (None, Some(_)) => LeakChange::SeenOnlyOnNew,
    }
}

#[cfg(test)]
mod tests {
    use dissent_results::{Interval, SiteKind};

    use super::Weight::{Fails, Slight, Unsized};
    use super::*;

    fn leak(ends: Option<[f64; 2]>) -> Measured {
        let size_ns = ends.map(|[low, high]| Interval { estimate: low.midpoint(high), low, high });
        let [fixed, view] = Default::default();
        Measured { fixed, rival: None, size_ns, view, old_size_ns: None, welch_t: None, percentiles_ns: None }
    }

    #[test]
    fn the_clock_alone_fails_only_a_size_that_is_surely_over_the_limit() {
        let [package, file, function, source] = Default::default();
        let sites =
            [Site { kind: SiteKind::Address, package, file, line: 1, function, source, opt_level: None }];
        let table = [
            (Some([-0.4, 0.4]), Slight),
            (Some([0.19, 0.21]), Slight),
            (Some([-0.3, -0.1]), Slight),
            (Some([0.3, 0.9]), Slight),
            (Some([0.55, 0.95]), Slight),
            (Some([0.58, 0.62]), Fails),
            (Some([0.8, 1.2]), Fails),
            (Some([-1.2, -0.8]), Fails),
            (Some([3.0, 7.0]), Fails),
            (Some([10.0, 30.0]), Fails),
            (Some([0.2, 60.0]), Unsized),
            (Some([-20.0, 20.0]), Unsized),
            (Some([f64::NAN, f64::NAN]), Unsized),
            (None, Unsized),
        ];
        for (ends, expected) in table {
            assert_eq!(weigh(Some(&leak(ends)), &[]), Some(expected), "{ends:?}");
            assert_eq!(weigh(Some(&leak(ends)), &sites), Some(Fails), "{ends:?} with taint");
        }
        assert_eq!(weigh(None, &sites), Some(Fails));
        assert_eq!(weigh(None, &[]), None);
    }

    #[test]
    fn a_leak_is_shared_only_if_the_old_side_was_seen_to_leak() {
        use Together::{BothLeak, Grew, NotTimed, NothingShown, OldHasNoAnswer};
        let table = [
            (None, None, false, NotTimed, LeakChange::None),
            (Some(Slight), None, false, NotTimed, LeakChange::None),
            (Some(Fails), None, false, NotTimed, LeakChange::Mended),
            (None, Some(Fails), true, NotTimed, LeakChange::New),
            (Some(Fails), Some(Fails), true, BothLeak, LeakChange::New),
            (None, Some(Fails), false, Grew, LeakChange::New),
            (Some(Fails), Some(Fails), false, Grew, LeakChange::New),
            (None, Some(Fails), false, OldHasNoAnswer, LeakChange::New),
            (Some(Fails), Some(Fails), false, OldHasNoAnswer, LeakChange::Shared),
            (Some(Fails), Some(Fails), false, NothingShown, LeakChange::Shared),
            (None, Some(Fails), false, BothLeak, LeakChange::Shared),
            (Some(Slight), Some(Slight), false, NotTimed, LeakChange::Shared),
            (None, Some(Fails), false, NothingShown, LeakChange::SeenOnlyOnNew),
            (Some(Slight), Some(Fails), false, BothLeak, LeakChange::SeenOnlyOnNew),
            (None, Some(Slight), false, NotTimed, LeakChange::SeenOnlyOnNew),
            (None, Some(Unsized), false, OldHasNoAnswer, LeakChange::SeenOnlyOnNew),
        ];
        for (old, new, gained_sites, together, expected) in table {
            let sides = Sides { old, new, gained_sites, together };
            assert_eq!(compare(sides), expected, "{sides:?}");
        }
    }
}
