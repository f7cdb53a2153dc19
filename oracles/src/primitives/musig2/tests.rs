//! The model's parts, held to each other and to the model of BIP 340.

use super::signers::{PAIRS, PARTIES, Pair, Party, Transcript};
use super::spec::*;
use crate::{Case, Outcome, primitive};

fn answer(case: &Case, rule: usize) -> Outcome {
    primitive("musig2").unwrap().read(case).expected(rule).unwrap()
}

fn signing(party: &Party) -> Transcript {
    let nonces: Vec<[Pair; 2]> =
        (0..party.signers.len()).map(|at| [PAIRS[4 + 2 * at], PAIRS[20 + 2 * at]]).collect();
    Transcript::honest(party, &nonces, b"message".to_vec(), 0)
}

#[test]
fn honest_shares_verify_and_add_up_to_a_schnorr_signature() {
    let schnorr = primitive("schnorr").unwrap();
    for party in &PARTIES[..24] {
        let transcript = signing(party);
        assert_eq!(answer(&transcript.case(SIGN), 0).bytes, transcript.shares[0]);
        assert_eq!(answer(&transcript.case(CHECK_SHARES), 0).bytes, vec![1; party.signers.len()]);
        let signature = answer(&transcript.case(AGGREGATE), VERIFYING).bytes;
        let verification = Case::new(schnorr.spec().operation("verify").unwrap());
        let verification = verification.bytes(party.keys.x()).bytes(&transcript.message).bytes(&signature);
        assert!(schnorr.read(&verification).expected(0).unwrap().is_ok());
    }
}

#[test]
fn one_bad_share_is_blamed_alone_and_only_a_verifying_aggregator_refuses_it() {
    let mut transcript = signing(&Party::of(vec![PAIRS[4], PAIRS[6], PAIRS[8]]));
    transcript.shares[1][31] ^= 1;
    assert_eq!(answer(&transcript.case(CHECK_SHARES), 0).bytes, [1, 0, 1]);
    assert!(answer(&transcript.case(AGGREGATE), 0).is_ok());
    assert_eq!(answer(&transcript.case(AGGREGATE), VERIFYING), Outcome::rejected());
}

#[test]
fn a_cancelling_tweak_takes_the_key_to_infinity() {
    for party in &PARTIES[..12] {
        for is_x_only in [false, true] {
            let tweaked = party.keys.clone().tweaked(&party.cancelling_tweak(is_x_only));
            assert_eq!(tweaked.err(), Some("key-at-infinity"));
        }
    }
}

/// BIP 327's vector. It is no example, since every release must answer those, and older ones of musig2 differ here.
#[test]
fn a_nonce_with_no_secret_key_is_the_standards() {
    let key = hex::decode("02f9308a019258c31049344f85f89d5229b531c845836f99b08601f113bce036f9").unwrap();
    let case = Case::new(GENERATE_NONCE).bytes(&[]).bytes(&[0x0f; 32]).bytes(&[]).bytes(&key);
    let nonce = answer(&case.bytes(&[]).bytes(&[]).number(1), 0).bytes;
    assert_eq!(
        hex::encode(&nonce[..33]),
        "02c96e7cb1e8aa5dac64d872947914198f607d90ecde5200de52978ad5ded63c00"
    );
}
