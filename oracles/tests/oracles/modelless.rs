//! Specs as data, and primitives that are made from one at run time.

use std::collections::BTreeSet;

use dissent_oracles::{
    Binding, Case, Field, Generator, Input, Kind, Modelless, Novelty, Operation, Outcome, PLAIN, PRIMITIVES,
    Primitive, Role, Spec, SpecError, minimise, primitive,
};

use crate::judge::{Fake, judged, kinds};
use crate::support::{base64, generated, generator};

/// 300 operations of 12 fields. The second has 300 routes too.
fn large_spec() -> Spec {
    let mut fields = Vec::new();
    for half in ["a", "b"] {
        fields.extend([
            Field::number(&format!("number_{half}")),
            Field::bytes(&format!("bytes_{half}")),
            Field::list(&format!("list_{half}")),
            Field::choice(&format!("choice_{half}"), &["x", "y", "z"]),
            Field::numbers(&format!("numbers_{half}")),
            Field::text(&format!("text_{half}")),
        ]);
    }
    let mut operations: Vec<_> =
        (0..300).map(|at| Operation::new(&format!("toy::f{at}"), 1, fields.clone())).collect();
    operations[1].routes.extend((1..300).map(|at| format!("route-{at}")));
    Spec::modelless("toy", "a generated harness", operations)
}

fn large() -> &'static dyn Primitive {
    Modelless::new(large_spec()).unwrap().leak()
}

fn assert_round_trips(spec: &Spec, case: &Case) {
    assert_eq!(Case::from_wire(spec, case.wire()).as_ref(), Some(case));
    let operation = spec.operation_of(case);
    let stored = serde_json::to_string(&Input::of(spec, case)).unwrap();
    let read: Input = serde_json::from_str(&stored).unwrap();
    assert_eq!(&read.to_case(spec, &operation.name, operation.route_name(case.route())).unwrap(), case);
}

#[test]
fn every_spec_is_sound_and_survives_postcard_and_json() {
    for spec in PRIMITIVES.iter().map(|primitive| primitive.spec()).chain([&large_spec()]) {
        assert_eq!(spec.check(), Ok(()));
        assert_eq!(&postcard::from_bytes::<Spec>(&postcard::to_stdvec(spec).unwrap()).unwrap(), spec);
        assert_eq!(&serde_json::from_str::<Spec>(&serde_json::to_string(spec).unwrap()).unwrap(), spec);
    }
}

#[test]
fn an_unsound_spec_is_refused_with_its_cause() {
    let refusal = |damage: fn(&mut Spec)| {
        let mut spec = Spec::modelless("toy", "", vec![Operation::new("f", 1, [Field::bytes("x")])]);
        damage(&mut spec);
        Modelless::new(spec).err().map(|error| error.to_string()).unwrap_or_default()
    };
    assert_eq!(refusal(|_| {}), "");
    assert!(refusal(|spec| spec.operations.clear()).contains("no operation"));
    assert!(refusal(|spec| spec.operations.extend_from_within(..)).contains("listed twice"));
    assert!(refusal(|spec| spec.operations[0].name.push('\n')).contains("control character"));
    assert!(refusal(|spec| spec.operations[0].weight = 0).contains("weight of 0"));
    assert!(refusal(|spec| spec.operations[0].routes.clear()).contains("not `plain`"));
    assert!(refusal(|spec| spec.operations[0].fields.push(Field::choice("c", &[]))).contains("no option"));
    assert!(refusal(|spec| spec.operations[0].fields[0].routes.push("r".into())).contains("doesn't exist"));
    let too_many = |spec: &mut Spec| {
        spec.operations.extend((0..Spec::LIMIT).map(|at| Operation::new(&at.to_string(), 1, [])));
    };
    assert!(refusal(too_many).contains("the limit is 65535"));
    assert_eq!(Modelless::new(base64().spec().clone()).err(), Some(SpecError::NeedsModel("base64".into())));
}

#[test]
fn positions_that_fit_a_byte_keep_the_encoding_of_stored_corpora() {
    assert_eq!(Generator::spell(&Case::new(254).via(255).bytes(b"Q")), b"\xff\xff\xfe\xff\x01\0\0\0Q");
    assert_eq!(Case::new(255).wire(), [0xff, 255, 0, 0, 0]);
    assert_eq!(Case::new(1).via(256).wire(), [0xff, 1, 0, 0, 1]);
    assert_eq!(Case::new(1).bytes(b"Q").via(256).via(PLAIN), Case::new(1).bytes(b"Q"));
    let bytes = primitive("bytes").unwrap();
    for shape in 0..3 {
        assert_eq!(generator(bytes, None).case(&[7, 7, shape, b'Q']), Case::new(0).bytes(b"Q"));
    }
    // A second spelling would make two cases of one.
    assert_eq!(Case::from_wire(bytes.spec(), &[0xff, 0, 0, 0, 0, 0, 0, 0, 0]), None);
}

#[test]
fn every_operation_route_and_field_of_a_large_spec_is_generated() {
    let toy = large();
    let (mut operations, mut filled) = (BTreeSet::new(), BTreeSet::new());
    let all = generator(toy, None);
    for case in generated(toy, None).take(5000) {
        assert_round_trips(toy.spec(), &case);
        assert_eq!(all.case(&Generator::spell(&case)), case);
        operations.insert(case.operation());
        filled.extend((0..12).filter(|&index| case.field(index).iter().any(|&byte| byte != 0)));
    }
    assert_eq!((operations.len(), filled.len()), (300, 12));
    let routed: Vec<Case> = generated(toy, Some("toy::f1")).take(5000).collect();
    routed.iter().for_each(|case| assert_round_trips(toy.spec(), case));
    assert_eq!(routed.iter().map(Case::route).collect::<BTreeSet<_>>().len(), 300);
    for (operation, input) in (0..).zip(Generator::inputs_for(toy, b"a seed")) {
        let case = all.case(&input);
        assert_eq!((case.operation(), case.route(), case.field(1)), (operation, PLAIN, &b"a seed"[..]));
    }
}

#[test]
fn mutants_of_a_large_spec_s_cases_are_well_formed() {
    let (toy, mut dice) = (large(), fastrand::Rng::with_seed(1));
    let all = generator(toy, None);
    for case in generated(toy, Some("toy::f299")).take(500) {
        let mut input = Generator::spell(&case);
        let at = dice.usize(..input.len());
        input[at] = dice.u8(..);
        assert_round_trips(toy.spec(), &all.case(&input));

        let mut copy = Case::new(0);
        let longer = case.with_field(11, b"abc");
        copy.become_copy(&longer, 11)[1] = b'X';
        assert_eq!(copy, case.with_field(11, b"aXc"));
        assert_round_trips(toy.spec(), &copy);
    }
}

#[test]
fn a_change_in_the_last_field_of_the_last_operation_is_found_and_minimised() {
    let toy = large();
    let old: Fake = |case, _| Outcome::ok(case.field(1));
    let new: Fake = |case, _| match case.operation() == 299 && case.field(11).len() >= 2 {
        true => Outcome::rejected(),
        false => Outcome::ok(case.field(1)),
    };
    let roles =
        [Role { is_old_side: true, ..Role::default() }, Role { baseline: Some(0), ..Role::default() }];
    let audit = |case: &Case, new: Fake| judged(toy, case, roles.to_vec(), &[old, new]);
    assert!(generated(toy, None).take(2000).all(|case| audit(&case, old).is_empty()));

    let found = generated(toy, None).take(100_000).find(|case| !audit(case, new).is_empty()).unwrap();
    let small = minimise(toy, found, &mut |case| !audit(case, new).is_empty());
    let blank = toy.honest(299, 0, &mut fastrand::Rng::with_seed(1));
    assert_eq!((small.field(11).len(), small.with_field(11, b"")), (2, blank));
    let leads = audit(&small, new);
    assert_eq!(kinds(&leads), [(Kind::Divergence, Novelty::New)]);
    assert_eq!(leads[0].identity("toy", toy.spec().operation_of(&small), "toy").operation, "toy::f299");
}

#[test]
fn a_function_is_bound_by_name_and_given_only_the_choices_that_it_takes() {
    let toy = large();
    let binding = Binding::new(toy.spec(), "toy::f299", "", ["text_b", "choice_a"]).unwrap();
    assert_eq!((binding.operation, binding.route, &binding.fields[..]), (299, PLAIN, &[11, 3][..]));
    let blank = toy.honest(299, 0, &mut fastrand::Rng::with_seed(1));
    assert!(binding.takes(&blank.with_field(3, &[1, 0, 0, 0])));
    assert!(!binding.takes(&blank.with_field(9, &[1, 0, 0, 0])));
    let error = Binding::new(base64().spec(), "decode", "slices", []).unwrap_err();
    assert!(error.to_string().starts_with("unknown route of decode `slices`; choose from: plain, slice"));
}
