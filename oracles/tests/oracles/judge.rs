//! The judge, with fake subjects.

use curve25519_dalek::scalar::clamp_integer;
use curve25519_dalek::{EdwardsPoint, Scalar};
use dissent_oracles::Kind::{Crash, Divergence, Violation};
use dissent_oracles::Novelty::{Known, New, Shared};
use dissent_oracles::{
    Caller, Case, Examination, Judge, Kind, Lead, Novelty, Outcome, PLAIN, Primitive, Role, Status, catalogue,
};
use sha2::{Digest, Sha512};

use crate::support::{answer, base64, case, decoding, ed25519, generated, via};

/// Answers a case by a route.
pub type Fake = fn(&Case, u16) -> Outcome;

pub struct Fakes<'a>(pub &'a [Fake]);

impl Caller for Fakes<'_> {
    fn call(&mut self, subject: usize, case: &Case, route: u16) -> Outcome {
        self.0[subject](case, route)
    }
}

pub const CORRECT: Fake = |case, _| answer(base64(), "rfc4648", case);
pub const LENIENT: Fake = |case, _| answer(base64(), "lenient", case);
const CONCATENATING: Fake = |case, _| answer(base64(), "concatenating", case);

pub fn judged(primitive: &'static dyn Primitive, case: &Case, roles: Vec<Role>, fakes: &[Fake]) -> Vec<Lead> {
    let mut examination = Examination::default();
    Judge { primitive, profile: 0, roles }.examine(case, &mut Fakes(fakes), &mut examination);
    examination.leads
}

pub fn alone(primitive: &'static dyn Primitive, case: &Case, subject: Fake) -> Vec<Lead> {
    judged(primitive, case, vec![Role::default()], &[subject])
}

pub fn audit(case: &Case, old: Fake, new: Fake) -> Vec<Lead> {
    let roles = vec![
        Role { is_old_side: true, ..catalogued("1.0.0") },
        Role { baseline: Some(0), ..catalogued("1.0.1") },
    ];
    judged(base64(), case, roles, &[old, new])
}

/// A release of a library whose 1.x series is known to concatenate.
fn catalogued(version: &str) -> Role {
    let entries = catalogue::parse(
        "format = 1
        [[difference]]
        library = 'fake'
        versions = '1'
        primitive = 'base64'
        operation = 'decode'
        rule = 'concatenating'
        breaks = ['malleability']
        explanation = ''
        examples = []",
    );
    let excuses =
        catalogue::excuses(&entries.unwrap(), base64().spec(), "fake", "default", &version.parse().unwrap());
    Role { excuses, ..Role::default() }
}

pub fn kinds(leads: &[Lead]) -> Vec<(Kind, Novelty)> {
    leads.iter().map(|lead| (lead.kind, lead.novelty)).collect()
}

#[test]
fn a_correct_subject_is_never_suspected() {
    for case in generated(base64(), None).take(3000) {
        assert_eq!(kinds(&alone(base64(), &case, CORRECT)), [], "{case:?}");
    }
    for case in generated(ed25519(), None).take(500) {
        let found = alone(ed25519(), &case, |case, _| answer(ed25519(), "rfc8032", case));
        assert_eq!(kinds(&found), [], "{case:?}");
    }
}

#[test]
fn a_wrong_answer_is_pinned_on_its_subject_even_when_it_is_the_majority() {
    let wrong: Fake = |_, _| Outcome::ok("ABD");
    let found = judged(base64(), &decoding("QUJD"), vec![Role::default(); 3], &[wrong, CORRECT, wrong]);
    assert_eq!(kinds(&found), [(Divergence, New); 2]);
    assert_eq!((found[0].subject, found[1].subject), (0, 2));
    assert_eq!(found[0].expected, Some(Outcome::ok("ABC")));
}

#[test]
fn a_route_is_named_only_if_it_alone_fails() {
    let case = via(base64(), decoding("QUJD"), "in-place");
    let routes =
        |fake| alone(base64(), &case, fake).iter().map(|found| (found.kind, found.route)).collect::<Vec<_>>();
    assert_eq!(
        routes(|_, route| Outcome::ok(if route == PLAIN { "ABC" } else { "" })),
        [(Violation, case.route())]
    );
    assert_eq!(routes(|_, _| Outcome::ok("")), [(Divergence, PLAIN)]);
}

#[test]
fn a_panic_is_a_crash_unless_the_route_is_documented_to_panic() {
    let panics: Fake = |case, route| if route == PLAIN { CORRECT(case, route) } else { Status::Panic.into() };
    let judge = |route, capacity: u32| {
        let case = via(base64(), decoding("QUJD").with_field(3, &capacity.to_le_bytes()), route);
        kinds(&alone(base64(), &case, panics))
    };
    assert_eq!(judge("slice-unchecked", 2), []);
    assert_eq!(judge("slice-unchecked", 3), [(Crash, New)]);
    assert_eq!(judge("slice", 2), [(Crash, New)]);
    assert_eq!(kinds(&alone(base64(), &decoding("*"), |_, _| Status::Panic.into())), [(Crash, New)]);
}

#[test]
fn malleability_shows_both_texts() {
    let found = alone(base64(), &decoding("QR=="), LENIENT);
    assert_eq!(kinds(&found), [(Divergence, New), (Violation, New)]);
    let breach = found[1].breach.as_ref().unwrap();
    assert_eq!((breach.property, breach.related[0].case.field(0)), ("malleability", &b"QQ=="[..]));
}

fn expanded(seed: &[u8]) -> (Scalar, Vec<u8>) {
    let digest = Sha512::digest(seed);
    (Scalar::from_bytes_mod_order(clamp_integer(digest[..32].try_into().unwrap())), digest[32..].to_vec())
}

#[test]
fn double_key_signing_gives_away_the_secret_scalar() {
    let trusting: Fake = |case, _| {
        let hash =
            |parts: &[&[u8]]| Scalar::from_bytes_mod_order_wide(&Sha512::digest(parts.concat()).into());
        let (scalar, prefix) = expanded(case.field(0));
        let nonce = hash(&[&prefix, case.field(2)]);
        let r = EdwardsPoint::mul_base(&nonce).compress().0;
        Outcome::ok([r, (nonce + hash(&[&r, case.field(1), case.field(2)]) * scalar).to_bytes()].concat())
    };
    let fields: [(_, &[u8]); 3] = [("secret_key", &[1; 32]), ("public_key", &[2; 32]), ("message", b"m")];
    let mismatched = case(ed25519(), "sign-with-public-key", &fields);
    let found = alone(ed25519(), &mismatched, trusting);
    assert_eq!(kinds(&found), [(Violation, New)]);
    let secret = ("recovered_secret_scalar", expanded(&[1; 32]).0.to_bytes().to_vec());
    assert!(found[0].breach.as_ref().unwrap().proof.contains(&secret));

    let ignoring: Fake = |given, _| {
        let signing = case(ed25519(), "sign", &[("secret_key", given.field(0)), ("message", given.field(2))]);
        answer(ed25519(), "rfc8032", &signing)
    };
    assert_eq!(kinds(&alone(ed25519(), &mismatched, ignoring)), []);
}

#[test]
fn a_batch_must_agree_with_its_signatures_one_by_one() {
    let mut batches = generated(ed25519(), Some("verify-batch")).take(500);
    let batch = batches.find(|case| ed25519().read(case).class() == "batch-with-torsion").unwrap();
    let found = alone(ed25519(), &batch, |case, _| {
        Outcome::decision(ed25519().spec().operation_of(case).name == "verify")
    });
    assert_eq!(found[0].breach.as_ref().unwrap().property, "batch-agreement");
    assert_eq!(kinds(&alone(ed25519(), &batch, |_, _| Outcome::decision(true))), []);
}

#[test]
fn the_catalogue_excuses_only_the_predicted_answer_of_the_listed_releases() {
    let judge =
        |version, fake| kinds(&judged(base64(), &decoding("QQ==Qg=="), vec![catalogued(version)], &[fake]));
    assert_eq!(judge("1.2.0", CONCATENATING), [(Divergence, Known(0)), (Violation, Known(0))]);
    assert_eq!(judge("2.0.0", CONCATENATING), [(Divergence, New), (Violation, New)]);
    assert_eq!(judge("1.2.0", |_, _| Outcome::ok("A")), [(Divergence, New), (Violation, New)]);
}

#[test]
fn a_subject_audited_against_itself_has_nothing_new() {
    let found: Vec<_> =
        generated(base64(), None).take(3000).flat_map(|case| audit(&case, LENIENT, LENIENT)).collect();
    assert!(!found.is_empty());
    assert!(found.iter().all(|lead| lead.novelty == Shared));
}

#[test]
fn in_an_audit_every_change_is_new_even_a_fix_or_a_catalogued_one() {
    let fixed = audit(&decoding("QR=="), LENIENT, CORRECT);
    assert_eq!(kinds(&fixed), [(Divergence, New)]);
    assert_eq!((fixed[0].subject, &fixed[0].expected), (1, &Some(Outcome::ok("A"))));
    let loosened = audit(&decoding("QQ==Qg=="), CORRECT, CONCATENATING);
    assert_eq!(kinds(&loosened), [(Divergence, New), (Violation, New)]);
}
