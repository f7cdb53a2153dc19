//! When a cost has changed, from measurements alone.

use dissent_oracles::{Kind, Status};
use dissent_results::{Answer, CostShift, Disposition, Finding};
use dissent_timing::cost::{Change, SideCost, Slope};

/// Where instructions differ by less than this share, and time by less than the ratio below, the
/// difference is one of where the code lies in memory.
const SAME_INSTRUCTIONS: f64 = 0.002;
const MOST_FROM_LAYOUT: f64 = 1.5;

/// What one process, or two together, showed of the new side's cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seen {
    Same,
    /// Some sizes are the same, and the others can't be told.
    PartlySame,
    TooNoisy,
    Changed(Changed),
}

/// At the size where the change is largest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Changed {
    pub size_bytes: usize,
    pub ratio: f64,
    pub shift: CostShift,
}

/// Each process lays the code out anew, so a change must show in two, and the second gives its size.
pub fn in_both(first: &SideCost, second: &SideCost) -> Seen {
    let pairs = || first.sizes.iter().zip(&second.sizes);
    let confirmed = pairs().filter(|(a, b)| a.change == b.change && is_change(a.change));
    let ratios = confirmed.filter_map(|(_, at)| Some((at.size_bytes, at.ratio?.estimate)));
    if let Some((size_bytes, ratio)) = ratios.max_by(|a, b| a.1.ln().abs().total_cmp(&b.1.ln().abs())) {
        let shift = match [first, second].map(|side| side.scaling.map(|scaling| scaling.slope)) {
            [Some(Slope::Steeper), Some(Slope::Steeper)] => CostShift::Steeper,
            [Some(Slope::Flatter), Some(Slope::Flatter)] => CostShift::Flatter,
            _ => CostShift::Ratio(ratio),
        };
        return Seen::Changed(Changed { size_bytes, ratio, shift });
    }
    let untold = second.sizes.iter().filter(|at| at.change == Change::Inconclusive).count();
    let is_left_open = pairs().any(|(a, b)| is_change(a.change) && b.change == Change::Inconclusive);
    match untold {
        _ if is_left_open || untold == second.sizes.len() => Seen::TooNoisy,
        0 => Seen::Same,
        _ => Seen::PartlySame,
    }
}

pub fn in_one(side: &SideCost) -> Seen {
    in_both(side, side)
}

fn is_change(change: Change) -> bool {
    matches!(change, Change::Slower | Change::Faster)
}

impl Changed {
    pub fn class(&self) -> &'static str {
        match self.shift {
            CostShift::Steeper | CostShift::Flatter => "growth-rate",
            CostShift::Ratio(ratio) if ratio > 1.0 => "slower",
            CostShift::Ratio(_) => "faster",
        }
    }

    /// `share` is the difference in instructions, as a share of the old side's.
    pub fn is_from_layout(&self, share: f64) -> bool {
        share < SAME_INSTRUCTIONS && self.ratio.ln().abs() < MOST_FROM_LAYOUT.ln()
    }
}

/// The class of an input that the operation of `cost` used to reject and now accepts.
pub fn laxer_class<'a>(findings: &'a [Finding], cost: &Finding) -> Option<&'a str> {
    let is = |answer: &Option<Answer>, status| answer.as_ref().is_some_and(|answer| answer.status == status);
    let laxer = findings.iter().find(|finding| {
        (finding.kind, finding.status) == (Kind::Divergence, Disposition::New)
            && (&finding.subject, &finding.primitive) == (&cost.subject, &cost.primitive)
            && finding.call.operation == cost.call.operation
            && is(&finding.expected, Status::Rejected)
            && is(&finding.observed, Status::Ok)
    });
    laxer.map(|finding| finding.class.as_str())
}

#[cfg(test)]
mod tests {
    use dissent_oracles::Outcome;
    use dissent_results::Interval;
    use dissent_timing::cost::Change::{Faster, Inconclusive, Slower, Within};
    use dissent_timing::cost::SizeCost;

    use super::*;

    fn side(changes: [Change; 2]) -> SideCost {
        let size = |(size_bytes, change)| {
            let estimate = match change {
                Slower => 1.2,
                Faster => 0.5,
                Within | Inconclusive => 1.0,
            };
            let ratio = Some(Interval { estimate, low: estimate, high: estimate });
            SizeCost { size_bytes, rounds: 100, call_ns: None, ratio, change }
        };
        SideCost { sizes: [32, 1024].into_iter().zip(changes).map(size).collect(), fit: None, scaling: None }
    }

    #[test]
    fn a_change_of_cost_must_show_alike_in_two_processes() {
        let changed =
            |size_bytes, ratio| Seen::Changed(Changed { size_bytes, ratio, shift: CostShift::Ratio(ratio) });
        let table = [
            ([Slower, Within], [Slower, Within], changed(32, 1.2)),
            ([Slower, Faster], [Slower, Faster], changed(1024, 0.5)),
            ([Slower, Within], [Within, Within], Seen::Same),
            ([Slower, Within], [Faster, Slower], Seen::Same),
            ([Slower, Within], [Inconclusive, Within], Seen::TooNoisy),
            ([Slower, Within], [Within, Inconclusive], Seen::PartlySame),
            ([Inconclusive; 2], [Inconclusive; 2], Seen::TooNoisy),
        ];
        for (first, second, expected) in table {
            assert_eq!(in_both(&side(first), &side(second)), expected, "{first:?} {second:?}");
        }
    }

    #[test]
    fn a_laxer_answer_is_known_by_its_outcomes() {
        let cost = Finding::bare(String::new(), Kind::Cost, "toy@2", "faster");
        let laxer = |subject, expected: Status, observed: Status| {
            let finding = Finding {
                expected: Some(Answer::from(&Outcome::from(expected))),
                observed: Some(Answer::from(&Outcome::from(observed))),
                ..Finding::bare(String::new(), Kind::Divergence, subject, "high-s")
            };
            laxer_class(&[finding], &cost) == Some("high-s")
        };
        assert!(laxer("toy@2", Status::Rejected, Status::Ok));
        assert!(!laxer("toy@2", Status::Ok, Status::Rejected));
        assert!(!laxer("toy@2", Status::Ok, Status::Ok));
        assert!(!laxer("other@2", Status::Rejected, Status::Ok));
    }
}
