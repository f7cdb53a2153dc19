//! The minimiser.

use dissent_oracles::{Case, PLAIN, PRIMITIVES, minimise, primitive};
use proptest::prelude::*;

use crate::support::{answer, base64, bytes, case, config, decoding, ed25519, generated, generator, via};

fn holds(field: &[u8], trigger: &[u8]) -> bool {
    field.windows(trigger.len()).any(|window| window == trigger)
}

#[test]
fn an_oddity_that_is_not_the_cause_is_repaired() {
    let mut accepts_trailing_bits =
        |case: &Case| answer(base64(), "whatwg", case).is_ok() && base64().read(case).variety() & 1 == 1;
    let small = minimise(base64(), decoding("QUJD REVG\r\nQR"), &mut accepts_trailing_bits);
    assert_eq!((base64().read(&small).class(), small.field(0).len()), ("trailing-bits", 4));
}

#[test]
fn a_route_is_kept_only_if_the_fault_needs_it() {
    let routed = via(base64(), decoding("QUJD"), "in-place");
    assert_eq!(minimise(base64(), routed.clone(), &mut |_| true).route(), PLAIN);
    assert_eq!(minimise(base64(), routed.clone(), &mut |case| case.route() != PLAIN).route(), routed.route());
}

#[test]
fn a_fault_on_long_input_is_cut_to_its_threshold_in_few_calls() {
    let mut calls = 0;
    let small = minimise(base64(), case(base64(), "encode", &[("data", &[7; 60_000])]), &mut |case| {
        calls += 1;
        case.field(0).len() >= 4097
    });
    assert_eq!(small.field(0), [0; 4097]);
    assert!(calls < 2000, "{calls}");
}

#[test]
fn a_valid_signature_is_signed_again_as_its_message_shrinks() {
    let mut fails = |case: &Case| case.field(1).len() >= 40 && ed25519().read(case).class() == "valid";
    let long = generated(ed25519(), Some("verify")).find(|case| case.field(1).len() > 100 && fails(case));
    assert_eq!(minimise(ed25519(), long.unwrap(), &mut fails).field(1).len(), 40);
}

#[test]
fn a_bls_signature_is_signed_again_and_keeps_its_oddity() {
    let bls = primitive("bls-min-sig").unwrap();
    let lax = bls.spec().rule("either-form").unwrap();
    for class in ["valid", "uncompressed-point"] {
        let mut fails = |case: &Case| {
            let reading = bls.read(case);
            case.field(1).len() >= 2 && reading.class() == class && reading.expected(lax).unwrap().is_ok()
        };
        let long = generated(bls, Some("verify")).find(|case| case.field(1).len() > 8 && fails(case));
        assert_eq!(minimise(bls, long.unwrap(), &mut fails).field(1).len(), 2, "{class}");
    }
}

#[test]
fn with_no_model_one_fault_ends_at_one_input_wherever_it_was_found() {
    type Fault = fn(&[u8]) -> bool;
    let large_number: Fault =
        |input| str::from_utf8(input).is_ok_and(|text| text.parse::<u64>().is_ok_and(|number| number >= 350));
    let faults: [(Fault, &[u8]); 6] = [
        (|input| input.iter().any(|&byte| byte >= 0x80), b"\x80"),
        (|input| input.len() >= 3 && input[2] % 16 == 5, b"\0\0\x05"),
        (|input| input.contains(&b'7') && input.contains(&b'2'), b"27"),
        (|input| input.windows(2).any(|pair| pair[0] == pair[1] && pair[0].is_ascii_digit()), b"00"),
        (|input| input.iter().map(|&byte| u32::from(byte)).sum::<u32>() >= 300, b"\x2d\xff"),
        (large_number, b"350"),
    ];
    let mut dice = fastrand::Rng::with_seed(1);
    for (fails, lowest) in faults {
        let inputs = std::iter::repeat_with(|| {
            let bytes = if dice.bool() { b'0'..=b'9' } else { 0..=u8::MAX };
            (0..dice.usize(..18)).map(|_| dice.u8(bytes.clone())).collect::<Vec<u8>>()
        });
        for input in inputs.filter(|input| fails(input)).take(20) {
            let mut calls = 0;
            let small = minimise(primitive("bytes").unwrap(), Case::new(0).bytes(&input), &mut |case| {
                calls += 1;
                fails(case.field(0))
            });
            assert_eq!(small.field(0), lowest, "from {input:?}");
            assert!(calls < 10_000, "{calls} calls from {input:?}");
        }
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn the_result_still_fails_and_is_well_formed_and_no_larger_but_for_padding(
        at in 0..PRIMITIVES.len(),
        input in bytes(40),
        modulus in 1..5usize,
    ) {
        let primitive = PRIMITIVES[at];
        let case = generator(primitive, None).case(&input);
        let sum = |case: &Case| case.field(0).iter().map(|&byte| usize::from(byte)).sum::<usize>() % modulus;
        let small = minimise(primitive, case.clone(), &mut |other| sum(other) == sum(&case));
        prop_assert_eq!(sum(&small), sum(&case));
        prop_assert!(small.wire().len() <= case.wire().len() + 2);
        prop_assert_eq!(Case::from_wire(primitive.spec(), small.wire()), Some(small));
    }

    #[test]
    fn a_planted_trigger_is_found_exactly(before in bytes(3000), trigger: [u8; 8], after in bytes(3000)) {
        let large = case(base64(), "encode", &[("data", &[&before[..], &trigger, &after].concat())]);
        let small = minimise(base64(), large, &mut |case| holds(case.field(0), &trigger));
        prop_assert_eq!(small.field(0), trigger);
    }
}
