//! What the `low-s` profile asks of a high s.

use dissent_oracles::{Outcome, primitive};

use crate::support::{answer, generated};

#[test]
fn verification_must_refuse_it_and_recovery_need_not() {
    let ecdsa = primitive("ecdsa-secp256k1").unwrap();
    let (standard, low_s) = (&ecdsa.spec().rules[0].name, ecdsa.spec().rule("low-s").unwrap());
    let high = |operation| {
        let mut cases = generated(ecdsa, Some(operation)).take(2000);
        cases.find(|case| ecdsa.read(case).class() == "high-s").unwrap()
    };
    let verification = high("verify");
    assert!(!ecdsa.read(&verification).allows(low_s, &answer(ecdsa, standard, &verification)));

    let recovery = high("recover");
    let (reading, key) = (ecdsa.read(&recovery), answer(ecdsa, standard, &recovery));
    assert!(key.is_ok() && reading.allows(low_s, &key));
    assert!(reading.allows(low_s, &Outcome::rejected()));
    assert!(!reading.allows(low_s, &Outcome::ok("another key")));
    assert!(!reading.allows(0, &Outcome::rejected()));
}
