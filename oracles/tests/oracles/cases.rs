//! Cases, their encodings and their generators, for every primitive.

use std::collections::BTreeSet;

use dissent_oracles::{Case, Generator, Input, InputError, PRIMITIVES, Primitive};
use proptest::prelude::*;

use crate::support::{base64, bytes, config, generated, generator};

fn any_case() -> impl Strategy<Value = (usize, Case)> {
    (0..PRIMITIVES.len(), prop_oneof![bytes(8), bytes(150)])
        .prop_map(|(at, input)| (at, generator(PRIMITIVES[at], None).case(&input)))
}

fn is_well_formed(primitive: &dyn Primitive, case: &Case) -> bool {
    Case::from_wire(primitive.spec(), case.wire()).as_ref() == Some(case)
}

#[test]
fn every_rule_gives_the_standards_own_examples() {
    for primitive in PRIMITIVES.iter().filter(|primitive| !primitive.spec().rules.is_empty()) {
        let examples = primitive.examples();
        let operations: BTreeSet<u16> = examples.iter().map(|example| example.case.operation()).collect();
        let dice = &mut fastrand::Rng::with_seed(1);
        for operation in 0..primitive.spec().operations.len() as u16 {
            let honest = primitive.honest(operation, 32, dice);
            let answer = primitive.read(&honest).expected(0);
            assert_eq!(
                answer.as_ref().map(|answer| answer.is_ok()),
                operations.contains(&operation).then_some(true),
                "{} {operation}",
                primitive.spec().name
            );
        }
        for example in examples {
            assert!(is_well_formed(*primitive, &example.case));
            for rule in 0..primitive.spec().rules.len() {
                assert_eq!(
                    primitive.read(&example.case).expected(rule).as_ref(),
                    Some(&example.answer),
                    "{}",
                    primitive.spec().name
                );
            }
        }
    }
}

#[test]
fn generators_reach_every_class_and_no_other() {
    for &primitive in PRIMITIVES.iter() {
        let all: BTreeSet<_> = primitive.spec().classes.iter().map(|class| class.name.as_str()).collect();
        let mut reached = BTreeSet::new();
        for (count, case) in generated(primitive, None).take(4000).enumerate() {
            reached.insert(primitive.read(&case).route_class());
            // A pairing takes milliseconds, so this stops when it can.
            if count > 300 && reached == all {
                break;
            }
        }
        assert_eq!(reached, all, "{}", primitive.spec().name);
    }
}

#[test]
fn a_generator_keeps_to_what_is_offered() {
    let generator = Generator::new(base64(), |operation, route| (operation, route) == (1, 3)).unwrap();
    for case in generated(base64(), None).take(200) {
        for made in [generator.case(&Generator::spell(&case)), generator.case(case.field(0))] {
            assert_eq!((made.operation(), made.route()), (1, 3));
        }
    }
    assert!(Generator::new(base64(), |_, _| false).is_none());
}

#[test]
fn a_bad_input_is_refused_for_its_own_reason() {
    let error =
        |fields| toml::from_str::<Input>(fields).unwrap().to_case(base64().spec(), "decode", "plain").err();
    assert!(matches!(error(""), Some(InputError::Missing(field)) if field == "text"));
    assert!(matches!(error("text = 'zz'"), Some(InputError::Hex { .. })));
    assert!(matches!(error("text = 1"), Some(InputError::Shape { .. })));
    assert!(matches!(error("txt = ''"), Some(InputError::Unknown { .. })));
    assert!(matches!(error("text = ''\ncapacity = 1"), Some(InputError::Unread { .. })));
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn any_fuzzer_input_gives_a_well_formed_case((at, case) in any_case()) {
        prop_assert!(is_well_formed(PRIMITIVES[at], &case));
    }

    #[test]
    fn a_case_survives_being_saved_by_name((at, case) in any_case()) {
        let spec = PRIMITIVES[at].spec();
        let operation = spec.operation_of(&case);
        let saved: Input = toml::from_str(&toml::to_string(&Input::of(spec, &case)).unwrap()).unwrap();
        prop_assert_eq!(saved.to_case(spec, &operation.name, operation.route_name(case.route())).unwrap(), case);
    }

    #[test]
    fn a_case_survives_being_spelled_out((at, case) in any_case()) {
        prop_assert_eq!(generator(PRIMITIVES[at], None).case(&Generator::spell(&case)), case);
    }

    #[test]
    fn a_damaged_wire_is_refused_or_gives_a_case_that_the_model_can_read(
        (at, case) in any_case(),
        place: prop::sample::Index,
        byte in prop_oneof![0..4u8, any::<u8>()],
    ) {
        let (primitive, mut wire) = (PRIMITIVES[at], case.wire().to_vec());
        let place = place.index(wire.len());
        prop_assert_eq!(Case::from_wire(primitive.spec(), &wire[..place]), None);
        wire[place] = byte;
        if let Some(case) = Case::from_wire(primitive.spec(), &wire) {
            prop_assert!(primitive.spec().class(primitive.read(&case).route_class()).is_some());
            prop_assert!(!Input::of(primitive.spec(), &case).0.is_empty());
        }
    }

    #[test]
    fn raw_bytes_reach_base64_unchanged(content in bytes(100)) {
        for (operation, input) in (0..).zip(Generator::inputs_for(base64(), &content)) {
            let case = generator(base64(), None).case(&input);
            prop_assert_eq!((case.operation(), case.field(0)), (operation, &*content));
        }
    }
}

#[test]
fn a_case_goes_by_each_other_route_that_is_on_offer_and_takes_the_same_fields() {
    let aead = dissent_oracles::primitive("xchacha20-poly1305").unwrap();
    let case = aead.honest(0, 8, &mut fastrand::Rng::with_seed(1));
    let routes = |withheld: u16| {
        let generator = Generator::new(aead, |_, route| route != withheld).unwrap();
        let name = |it: Case| aead.spec().operation_of(&it).route_name(it.route()).to_owned();
        generator.by_other_routes(&case).map(name).collect::<Vec<_>>()
    };
    assert_eq!(routes(u16::MAX), ["in-place", "detached"]);
    assert_eq!(routes(1), ["detached"]);
}
