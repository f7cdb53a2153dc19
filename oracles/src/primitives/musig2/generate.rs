//! An honest run of the protocol, and then at most one thing spoilt.

use super::protocol::{POINT_LENGTH, Scalar};
use super::signers::{PARTIES, Pair, Transcript, encode_pairs, signers, tweak_record};
use super::spec::*;
use crate::case::Case;
use crate::primitives::curve::{Curve, Secp256k1 as K, ZERO, add, small};
use crate::source::Source;

pub fn case(operation: u16, source: &mut Source) -> Case {
    let shape = source.byte();
    let transcript = match operation {
        GENERATE_NONCE => return for_nonce(shape, source),
        SORT_KEYS | AGGREGATE_KEYS => keys(shape, source),
        AGGREGATE_NONCES => nonces_alone(shape, source),
        _ => session(operation, shape, source),
    };
    transcript.case(operation)
}

fn keys(shape: u8, source: &mut Source) -> Transcript {
    let encode = |signers: &[Pair]| signers.iter().map(|signer| signer.encoded.to_vec()).collect();
    let mut transcript =
        Transcript { public_keys: encode(&signers(&mut source.dice)), ..Transcript::default() };
    match shape % 16 {
        0 => transcript.public_keys[0] = source.array::<POINT_LENGTH>().to_vec(),
        1..6 => {}
        6..10 => {
            for _ in 0..=source.below(4) {
                let tweak = if source.dice.bool() { K::edge(source) } else { source.array() };
                transcript.tweaks.extend(tweak_record(&tweak, source.dice.bool()));
            }
        }
        10 => {
            let party = &PARTIES[source.below(PARTIES.len())];
            transcript.public_keys = encode(&party.signers);
            transcript.tweaks = [party.tweaks.clone(), party.cancelling_tweak(source.dice.bool())].concat();
        }
        11 => transcript.tweaks = tweak_record(&ZERO, source.dice.bool()),
        // Sorting, and sums of many products, turn to other methods for long lists.
        12 if shape > 0xc0 => {
            let count = source.dice.usize(6..100);
            transcript.public_keys =
                (0..count).map(|_| Pair::any(&mut source.dice).encoded.to_vec()).collect();
        }
        _ => spoil_keys(&mut transcript, source),
    }
    transcript
}

fn nonces_alone(shape: u8, source: &mut Source) -> Transcript {
    let mut public_nonces: Vec<Vec<u8>> =
        nonces(1 + source.below(5), source).iter().map(encode_pairs).collect();
    match shape % 16 {
        0 => public_nonces[0] = source.array::<{ 2 * POINT_LENGTH }>().to_vec(),
        1..5 => spoil_nonce(any_of(&mut public_nonces, source), source),
        5 => public_nonces.clear(),
        _ => {}
    }
    Transcript { public_nonces, ..Transcript::default() }
}

fn session(operation: u16, shape: u8, source: &mut Source) -> Transcript {
    let message = message(shape, source);
    let party = &PARTIES[source.dice.usize(..PARTIES.len())];
    let (nonces, signer) = (nonces(party.signers.len(), source), source.dice.usize(..party.signers.len()));
    let mut transcript = Transcript::honest(party, &nonces, message, signer);
    match (shape % 16, operation) {
        (0..7, _) => {}
        (7, _) => spoil_keys(&mut transcript, source),
        (8, CHECK_SHARES) => spoil_nonce(&mut transcript.public_nonces[signer], source),
        (8, _) => spoil_nonce(&mut transcript.aggregate_nonce, source),
        (_, SIGN) => spoil_secrets(&mut transcript, source),
        _ => spoil_share(&mut transcript, signer, source),
    }
    transcript
}

fn for_nonce(shape: u8, source: &mut Source) -> Case {
    let mut seed = source.array::<32>().to_vec();
    let (key, message) = (Pair::any(&mut source.dice), message(shape, source));
    let keys = if source.dice.bool() { signers(&mut source.dice) } else { Vec::new() };
    let (mut secret_key, mut public_key) = (K::word(key.secret).to_vec(), Vec::new());
    match shape % 16 {
        0..7 => {}
        7 | 8 => secret_key = K::edge(source).to_vec(),
        9 => seed = vec![0; source.roll(&[32, 32, 31, 0])],
        _ => (secret_key, public_key) = (Vec::new(), key.encoded.to_vec()),
    }
    if shape % 16 == 15 {
        spoil_point(&mut public_key, source);
    }
    let extra = source.one_of(&[0, 0, 0, 32, 32, 32, 1, 300]);
    let case = Case::new(GENERATE_NONCE).list(keys.iter().map(|key| key.encoded)).bytes(&seed);
    let lacks_message = source.dice.u8(..4) == 0;
    case.bytes(&secret_key).bytes(&public_key).bytes(&extra).bytes(&message).number(lacks_message.into())
}

fn message(shape: u8, source: &mut Source) -> Vec<u8> {
    if shape < 0xe0 { source.array::<32>().to_vec() } else { source.payload(512) }
}

/// At times the last signer's nonce cancels the others', in one half or both, or repeats the first's.
fn nonces(count: usize, source: &mut Source) -> Vec<[Pair; 2]> {
    let dice = &mut source.dice;
    let mut nonces: Vec<[Pair; 2]> = (0..count).map(|_| [Pair::any(dice), Pair::any(dice)]).collect();
    let cancelled = match dice.u8(..16) {
        0 => 0..1,
        1 => 1..2,
        2 | 3 => 0..2,
        4 => {
            nonces[count - 1] = nonces[0];
            0..0
        }
        _ => 0..0,
    };
    for half in cancelled {
        let others: Scalar = nonces[..count - 1].iter().map(|nonce| nonce[half].secret).sum();
        if others != Scalar::ZERO {
            nonces[count - 1][half] = Pair::of(-others);
        }
    }
    nonces
}

fn spoil_keys(transcript: &mut Transcript, source: &mut Source) {
    match source.dice.u8(..12) {
        0 => {
            transcript.public_keys.clear();
            transcript.public_nonces.clear();
            transcript.shares.clear();
        }
        1 => any_of(&mut transcript.public_keys, source).resize(source.roll(&[0, 32, 34, 65]), 0),
        2 => transcript.tweaks.extend(tweak_record(&K::edge(source), source.dice.bool())),
        3 => transcript.public_keys.reverse(),
        _ => spoil_point(any_of(&mut transcript.public_keys, source), source),
    }
}

fn spoil_nonce(nonce: &mut Vec<u8>, source: &mut Source) {
    let start = source.roll(&[0, POINT_LENGTH]);
    match source.dice.u8(..8) {
        0 => nonce.resize(source.roll(&[0, 33, 64, 65, 67]), 0),
        _ => spoil_point(&mut nonce[start..start + POINT_LENGTH], source),
    }
}

fn spoil_point(point: &mut [u8], source: &mut Source) {
    match source.dice.u8(..8) {
        // SEC 1's other forms, and the compact form that some libraries read under the prefix 05.
        0 | 1 => point[0] = source.roll(&[0, 1, 4, 5, 5, 6, 7, 0x82]),
        2 => point[0] ^= 1,
        3 => point.fill(0),
        4 => point[1..].copy_from_slice(&K::edge(source)),
        5 => {
            let (x, _) = K::lift_from(small(source.dice.u64(..1000)), false);
            point[1..].copy_from_slice(&add(&x, &K::PRIME).unwrap_or(x));
        }
        6 => point[1..].fill(0),
        _ => source.flip(point),
    }
}

fn spoil_secrets(transcript: &mut Transcript, source: &mut Source) {
    let (stranger, half) = (Pair::any(&mut source.dice), source.roll(&[0, 32]));
    match source.dice.u8(..8) {
        0 | 1 => transcript.secret_nonce[half..half + 32].copy_from_slice(&K::edge(source)),
        // As BIP 327 leaves a nonce once it has been used.
        2 => transcript.secret_nonce[..64].fill(0),
        3 => transcript.secret_nonce[64..].copy_from_slice(&stranger.encoded),
        4 => {
            transcript.secret_key = K::word(stranger.secret).to_vec();
            transcript.secret_nonce[64..].copy_from_slice(&stranger.encoded);
        }
        5 => transcript.secret_key = K::edge(source).to_vec(),
        // The aggregator is untrusted, so the signer must cope with any sum.
        6 => transcript.aggregate_nonce = encode_pairs(&[stranger, Pair::any(&mut source.dice)]),
        _ => transcript.secret_nonce.truncate(source.roll(&[0, 64, 96])),
    }
}

fn spoil_share(transcript: &mut Transcript, signer: usize, source: &mut Source) {
    let shares = &mut transcript.shares;
    let other = source.dice.usize(..shares.len());
    let value = |share: &[u8]| K::reduce(share.try_into().expect("an honest share has 32 bytes"));
    match source.dice.u8(..10) {
        0 | 1 => source.flip(&mut shares[signer]),
        2 => shares[signer] = K::word(-value(&shares[signer])).to_vec(),
        3 | 4 => shares[signer] = K::edge(source).to_vec(),
        // These two leave the sum right, so only a check of each share notices.
        5 => shares.swap(signer, other),
        6 => {
            shares[signer] = K::word(value(&shares[signer]) + Scalar::ONE).to_vec();
            shares[other] = K::word(value(&shares[other]) - Scalar::ONE).to_vec();
        }
        7 => source.flip(&mut transcript.message),
        8 => shares[signer] = source.roll(&[K::ORDER, [0xff; 32]]).to_vec(),
        _ => shares[signer].resize(source.roll(&[0, 31, 33]), 0),
    }
}

fn any_of<'a>(items: &'a mut [Vec<u8>], source: &mut Source) -> &'a mut Vec<u8> {
    let at = source.dice.usize(..items.len());
    &mut items[at]
}
