//! What the generator of key exchanges constructs, checked apart from the model, and Wycheproof's forms of a key.

use dissent_oracles::wycheproof::{Test, calls};
use dissent_oracles::{Value, primitive};
use num_bigint::BigUint;
use serde_json::json;

use crate::support::{answer, generated};

#[test]
fn some_points_lie_on_the_twist_of_secp256k1() {
    let prime = (BigUint::from(1u8) << 256u32) - (1u64 << 32) - 977u32;
    let ecdh = primitive("ecdh-secp256k1").unwrap();
    let is_on_twist = |key: &[u8]| {
        let (x, y) = (BigUint::from_bytes_be(&key[1..33]), BigUint::from_bytes_be(&key[33..]));
        (x.pow(3) + 7u8 + y.pow(2)) % &prime == BigUint::ZERO
    };
    let mut cases = generated(ecdh, Some("agree")).take(300);
    let case = cases
        .find(|case| case.field(0).len() == 32 && case.field(1).len() == 65 && is_on_twist(case.field(1)));
    assert_eq!(ecdh.read(&case.unwrap()).class(), "twist-point");
}

#[test]
fn some_results_have_more_leading_zeros_than_chance_gives() {
    for name in ["ecdh-p256", "ecdh-p384", "ecdh-secp256k1"] {
        let ecdh = primitive(name).unwrap();
        // A secret of one would pass the peer's x on as it is.
        let mut cases =
            generated(ecdh, Some("agree")).take(300).filter(|case| !case.field(0).starts_with(&[0]));
        assert!(cases.any(|case| answer(ecdh, "sec1", &case).bytes.starts_with(&[0; 8])), "{name}");
    }
}

#[test]
fn a_wrapped_key_is_imported_only_if_it_names_the_curve_in_strict_der() {
    let group = json!({"type": "EcdhTest", "curve": "secp256k1"});
    let translate = |public: &str| {
        let fields = json!({"public": public, "private": "00ff", "shared": "01", "result": "valid"});
        calls(&Test { algorithm: "ecdh", group: &group, fields: &fields }).unwrap()
    };
    let input = &translate("3017301006072a8648ce3d020106052b8104000a0303000207")[0].input.0;
    assert_eq!(input["public_key"], Value::Word("0207".to_owned()));
    assert_eq!(input["secret_key"], Value::Word(format!("{:0>64}", "ff")));
    assert!(translate("3017301006072a8648ce3d020106052b810400220303000207").is_empty());
    assert!(translate("3018301006072a8648ce3d020106052b8104000a0303000207").is_empty());
}

/// The last byte of a stored input picks a member by its remainder.
#[test]
fn the_members_of_ecdsa_keep_their_places() {
    let family = dissent_oracles::family("ecdsa").unwrap();
    let names = [0, 1, 2, 3].map(|last| family.members[family.route(&[last]).0].spec().name.as_str());
    assert_eq!(names, ["ecdsa-p256", "ecdsa-secp256k1", "ecdsa-p256", "ecdsa-secp256k1"]);
}
