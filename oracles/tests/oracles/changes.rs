//! Cases that only one side of an audit answers.

use dissent_oracles::Kind::{Crash, Divergence, Violation};
use dissent_oracles::Novelty::{New, NewlyOffered, Shared};
use dissent_oracles::{Caller, Case, Examination, Judge, Outcome, PLAIN, Primitive, Role, Status, primitive};

use crate::judge::{CORRECT, Fake, Fakes, LENIENT, audit, kinds};
use crate::support::{base64, decoding, generated, via};

const UNSUPPORTED: Fake = |_, _| Status::Unsupported.into();
const ONLY_PLAIN: Fake =
    |case, route| if route == PLAIN { CORRECT(case, route) } else { UNSUPPORTED(case, route) };

fn auditor(primitive: &'static dyn Primitive) -> Judge {
    let roles =
        vec![Role { is_old_side: true, ..Role::default() }, Role { baseline: Some(0), ..Role::default() }];
    Judge { primitive, profile: 0, roles }
}

fn examined(judge: &Judge, case: &Case, fakes: &[Fake]) -> Examination {
    let mut examination = Examination::default();
    judge.examine(case, &mut Fakes(fakes), &mut examination);
    examination
}

#[test]
fn any_answer_that_becomes_unsupported_is_a_change() {
    let olds: [Fake; 3] = [|_, _| Outcome::ok("A"), |_, _| Outcome::rejected(), |_, _| Status::Panic.into()];
    let bytes = primitive("bytes").unwrap();
    for (judge, case) in [(auditor(base64()), decoding("QQ==")), (auditor(bytes), Case::new(0).bytes(b"Q"))] {
        for old in olds {
            let leads = examined(&judge, &case, &[old, UNSUPPORTED]).leads;
            assert_eq!(kinds(&leads), [(Divergence, New)]);
            assert_eq!(
                (&leads[0].expected, leads[0].observed.status),
                (&Some(old(&case, PLAIN)), Status::Unsupported)
            );
            let answers = [old(&case, PLAIN), UNSUPPORTED(&case, PLAIN)];
            assert!(!judge.agree(|subject| &answers[subject]));
            // The new side isn't asked, which is no change.
            assert_eq!(kinds(&judge.examine_one(&case, 0, &mut Fakes(&[old, old])).leads), []);
        }
        assert_eq!(kinds(&examined(&judge, &case, &[UNSUPPORTED, UNSUPPORTED]).leads), []);
        assert_eq!(kinds(&examined(&judge, &case, &[UNSUPPORTED, olds[0]]).leads), []);
    }
}

#[test]
fn one_pair_that_agrees_does_not_hide_another_that_lost_an_answer() {
    let mut judge = auditor(base64());
    judge.roles.extend([judge.roles[0].clone(), Role { baseline: Some(2), ..Role::default() }]);
    let routed = via(base64(), decoding("QUJD"), "in-place");
    for (last, routes) in [(CORRECT, vec![]), (UNSUPPORTED, vec![PLAIN]), (ONLY_PLAIN, vec![routed.route()])]
    {
        let mut examination = Examination::default();
        judge.examine_if_disputed(&routed, &mut Fakes(&[CORRECT, CORRECT, CORRECT, last]), &mut examination);
        assert_eq!(examination.leads.iter().map(|lead| lead.route).collect::<Vec<_>>(), routes);
    }
}

#[test]
fn a_randomised_operation_that_becomes_unsupported_is_a_change() {
    let ecdsa = primitive("ecdsa-p256").unwrap();
    let case =
        generated(ecdsa, Some("sign-randomised")).find(|case| !ecdsa.read(case).is_repeatable()).unwrap();
    let old: Fake = |_, _| Outcome::ok("a signature");
    let examination = auditor(ecdsa).examine_one(&case, 1, &mut Fakes(&[old, UNSUPPORTED]));
    assert_eq!(kinds(&examination.leads), [(Divergence, New)]);
}

#[test]
fn a_call_that_was_withheld_is_no_change() {
    struct Withholding;
    impl Caller for Withholding {
        fn call(&mut self, subject: usize, case: &Case, route: u16) -> Outcome {
            [CORRECT, UNSUPPORTED][subject](case, route)
        }

        fn means_unsupported(&mut self, _subject: usize, _case: &Case, _route: u16) -> bool {
            false
        }
    }
    let judge = auditor(base64());
    let examination = judge.examine_one(&decoding("QUJD"), 1, &mut Withholding);
    assert_eq!((kinds(&examination.leads), judge.was_compared(&examination)), (vec![], false));
}

#[test]
fn a_case_is_compared_only_if_what_a_subject_is_held_to_answered_too() {
    let (case, bytes) = (decoding("QUJD"), primitive("bytes").unwrap());
    let compared =
        |judge: &Judge, case: &Case, fakes: &[Fake]| judge.was_compared(&examined(judge, case, fakes));
    let audit = auditor(base64());
    assert!(compared(&audit, &case, &[CORRECT, CORRECT]));
    assert!(!compared(&audit, &case, &[UNSUPPORTED, CORRECT]));
    assert!(!compared(&audit, &case, &[CORRECT, UNSUPPORTED]));
    let only_routed: Fake =
        |case, route| if route == PLAIN { UNSUPPORTED(case, route) } else { CORRECT(case, route) };
    assert!(!compared(&audit, &via(base64(), case.clone(), "in-place"), &[ONLY_PLAIN, only_routed]));

    let alone = Judge { primitive: base64(), profile: 0, roles: vec![Role::default()] };
    assert!(compared(&alone, &case, &[CORRECT]));
    assert!(!compared(&alone, &case, &[UNSUPPORTED]));

    let (call, echo): (Case, Fake) = (Case::new(0).bytes(b"Q"), |case, _| Outcome::ok(case.field(0)));
    let roles = vec![Role::default(), Role { baseline: Some(0), ..Role::default() }];
    let releases = Judge { primitive: bytes, profile: 0, roles };
    assert!(compared(&releases, &call, &[echo, echo]));
    assert!(!compared(&releases, &call, &[echo, UNSUPPORTED]));
    assert!(!compared(&releases, &call, &[UNSUPPORTED, echo]));
}

#[test]
fn a_fault_on_a_newly_offered_option_is_the_shared_one_only_if_it_behaves_alike() {
    let standard_only: Fake = |case, route| [LENIENT, UNSUPPORTED][case.number_at(1)](case, route);
    let standard = decoding("QR==");
    let url = standard.with_field(1, &[1, 0, 0, 0]);
    let (shared, offered) = (audit(&standard, standard_only, LENIENT), audit(&url, standard_only, LENIENT));
    assert_eq!(kinds(&shared), [(Divergence, Shared), (Violation, Shared)]);
    assert_eq!(kinds(&offered), [(Divergence, NewlyOffered), (Violation, NewlyOffered)]);
    assert!(offered[0].is_fault_of(&url, &shared[0], &standard, base64()));
    assert!(offered[1].is_fault_of(&url, &shared[1], &standard, base64()));
    assert!(!offered[0].is_fault_of(&url, &shared[1], &standard, base64()));

    // The same id, and a value that no lenient decoder gives.
    let garbled = audit(&url, standard_only, |_, _| Outcome::ok("Z"));
    assert!(!garbled[0].is_fault_of(&url, &shared[0], &standard, base64()));
}

#[test]
fn a_panic_on_a_newly_offered_size_is_the_shared_one_only_at_the_same_place() {
    const NEW: Fake = |case, _| {
        let (length, line) = (case.field(0).len(), case.field(0)[0]);
        Outcome::explained(Status::Panic, format!("the length is {length} at src/lib.rs:{line}"))
    };
    let old: Fake =
        |case, route| if case.field(0).len() == 1 { NEW(case, route) } else { UNSUPPORTED(case, route) };
    let judge = auditor(primitive("bytes").unwrap());
    let cases = [&[7][..], &[7, 7], &[8, 7]].map(|input| Case::new(0).bytes(input));
    let leads: Vec<_> = cases.iter().flat_map(|case| examined(&judge, case, &[old, NEW]).leads).collect();
    assert_eq!(kinds(&leads), [(Crash, Shared), (Crash, NewlyOffered), (Crash, NewlyOffered)]);
    assert!(leads[1].is_fault_of(&cases[1], &leads[0], &cases[0], judge.primitive));
    assert!(!leads[2].is_fault_of(&cases[2], &leads[0], &cases[0], judge.primitive));
}
