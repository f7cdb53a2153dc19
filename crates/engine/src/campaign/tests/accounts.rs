//! A search passes only for what it compared.

use dissent_oracles::PLAIN;
use dissent_results::{End, Fault, Note, Report, Skip};

use super::fake::{Fake, NEW, echo, shortfalls};
use crate::campaign::account::{self, Account};
use crate::campaign::obstacles::Obstacles;
use crate::worker::protocol::{Avoid, Pattern};
use crate::worker::{Mark, Tally};

/// `marks` are the new side's in the first operation, and `offers` each side's.
fn close(
    primitive: &str,
    marks: &[(Mark, u64)],
    offers: [&[(u16, u16)]; 2],
    pattern: Option<Pattern>,
) -> Report {
    let (runner, mut report) = (&Fake::of(primitive, echo, echo), Report::default());
    let (mut tally, mut obstacles) = (Tally::default(), Obstacles::default());
    for &(mark, count) in marks {
        (0..count).for_each(|_| tally.mark(NEW, 0, mark));
    }
    obstacles.avoid.extend(pattern.map(|pattern| Avoid {
        subject: NEW,
        operation: 0,
        route: PLAIN,
        pattern,
    }));
    account::plan(runner, None, &mut report);
    assert!(!report.ledger.is_complete());
    let offers = &offers.map(<[_]>::to_vec);
    Account { runner, operation: None, tally: &tally, offers, obstacles: &obstacles }.close(&mut report);
    report
}

const FIRST: &[(u16, u16)] = &[(0, PLAIN)];

#[test]
fn cases_that_one_side_alone_answered_are_no_comparison() {
    assert_eq!(shortfalls(&close("bytes", &[(Mark::ComparedOk, 9)], [FIRST; 2], None)), []);
    let alone = close("bytes", &[(Mark::AloneOk, 9)], [FIRST; 2], None);
    assert!(shortfalls(&alone).contains(&End::Failed(Fault::NoComparison)));
}

#[test]
fn withheld_cases_are_listed_and_fail_the_run_if_they_are_many() {
    let after = |withheld, pattern| {
        let marks = [(Mark::ComparedOk, 100), (Mark::Withheld, withheld)];
        shortfalls(&close("bytes", &marks, [FIRST; 2], Some(pattern)))
    };
    let similar = || Pattern::Containing(b"Boom".to_vec());
    assert_eq!(after(5, similar()), [End::Skipped(Skip::Withheld { withheld: 5, answered: 100 })]);
    assert_eq!(after(60, similar()), [End::Failed(Fault::Withheld { withheld: 60, answered: 100 })]);
    assert_eq!(after(5, Pattern::Any), [End::Failed(Fault::SetAside)]);
}

#[test]
fn a_lost_operation_fails_and_a_lost_route_is_listed() {
    let lost = |old| shortfalls(&close("base64", &[(Mark::ComparedOk, 9)], [old, FIRST], None));
    assert_eq!(lost(&[(0, PLAIN), (1, PLAIN)]), [End::Failed(Fault::OnlyOldSide)]);
    assert_eq!(lost(&[(0, PLAIN), (0, 1)]), [End::Skipped(Skip::RouteGone)]);
}

#[test]
fn an_adapter_that_accepts_next_to_nothing_is_named() {
    let after = |accepted| {
        close("bytes", &[(Mark::ComparedOk, accepted), (Mark::ComparedOther, 5000)], [FIRST; 2], None)
    };
    assert!(matches!(after(3).notes[..], [Note::FewAccepted { accepted: 3, answered: 5003, .. }]));
    assert_eq!(after(500).notes, []);
    assert_eq!(shortfalls(&after(0)), [End::Failed(Fault::NeverAccepted)]);
}
