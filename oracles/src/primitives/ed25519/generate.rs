//! Ed25519 cases: raw bytes, honest signatures, altered ones and constructed ones.

use curve25519_dalek::Scalar;

use super::construct::{self, Aim, Point, Signed};
use super::signing::{Key, hash};
use super::spec::{DERIVE, SIGN, STREAM, VERIFY, VERIFY_BATCH};
use crate::case::Case;
use crate::source::Source;

/// One message in this many is over 4 KiB. Beside the curve arithmetic, hashing it costs little.
const RARITY: u32 = 64;

pub fn case(operation: u16, route: u16, source: &mut Source) -> Case {
    let shape = source.byte();
    let chunks = if route == STREAM { source.chunks() } else { Vec::new() };
    let case = Case::new(operation);
    match operation {
        DERIVE => case.bytes(&secret_key(shape, source)),
        SIGN => case.bytes(&secret_key(shape, source)).bytes(&source.payload(RARITY)).numbers(&chunks),
        VERIFY => {
            let signed = signed(shape, source, |source| source.payload(RARITY));
            case.bytes(&signed.public_key).bytes(&signed.message).bytes(&signed.signature).numbers(&chunks)
        }
        VERIFY_BATCH => {
            let shares = batch(shape, source);
            let column = |pick: fn(&Signed) -> &Vec<u8>| shares.iter().map(pick);
            case.list(column(|share| &share.public_key))
                .list(column(|share| &share.message))
                .list(column(|share| &share.signature))
        }
        _ => {
            let seed = source.array();
            case.bytes(&seed).bytes(&claimed_key(shape, &seed, source)).bytes(&source.payload(RARITY))
        }
    }
}

fn secret_key(shape: u8, source: &mut Source) -> Vec<u8> {
    let mut seed = source.array::<32>().to_vec();
    match shape % 16 {
        14 => seed.fill(source.pick(&[0, 0xff, 1, 0x80])),
        15 => resize(&mut seed, &mut source.dice),
        _ => {}
    }
    seed
}

/// The public key to sign with: the secret's own, or some other.
fn claimed_key(shape: u8, seed: &[u8; 32], source: &mut Source) -> Vec<u8> {
    let mut own = Key::from_seed(seed).public.to_vec();
    match shape % 8 {
        0 => return source.array::<32>().to_vec(),
        1 | 2 => return Key::from_seed(&source.array()).public.to_vec(),
        3 => own[31] ^= 0x80,
        4 => flip(&mut own, &mut source.dice),
        5 => resize(&mut own, &mut source.dice),
        _ => {}
    }
    own
}

fn signed(shape: u8, source: &mut Source, message: impl FnOnce(&mut Source) -> Vec<u8>) -> Signed {
    match shape % 16 {
        0 => Signed {
            public_key: source.array::<32>().to_vec(),
            signature: source.array::<64>().to_vec(),
            message: message(source),
        },
        1..3 => honest(&source.array(), message(source)),
        3..7 => {
            let how = source.byte();
            altered(honest(&source.array(), message(source)), how, &mut source.dice)
        }
        shape => {
            let (key, r) = (point(source), point(source));
            let aim = source.pick(&[
                Aim::Cofactorless,
                Aim::CofactoredOnly,
                Aim::Cofactorless,
                Aim::CofactoredOnly,
                Aim::Reencoded,
            ]);
            let how = source.byte();
            let signed = construct::sign(key, r, &message(source), aim);
            if shape < 14 { signed } else { altered(signed, how, &mut source.dice) }
        }
    }
}

fn honest(seed: &[u8; 32], message: Vec<u8>) -> Signed {
    let key = Key::from_seed(seed);
    Signed { public_key: key.public.to_vec(), signature: key.sign(&message).to_vec(), message }
}

fn point(source: &mut Source) -> Point {
    let (kind, torsion) = (source.below(8), source.below(8));
    match kind {
        0..2 => Point::new(scalar(&mut source.dice), 0),
        2..4 => Point::new(scalar(&mut source.dice), torsion.max(1)),
        4 => Point::new(Scalar::ZERO, 0),
        5..7 => Point::new(Scalar::ZERO, torsion),
        _ => Point::non_canonical()[torsion % Point::non_canonical().len()],
    }
}

/// Under a key of small order S is the nonce itself, so an edge here is an edge of a valid S.
fn scalar(dice: &mut fastrand::Rng) -> Scalar {
    let mut power = [0; 32];
    let bit = dice.usize(..253);
    power[bit / 8] = 1 << (bit % 8);
    let power = Scalar::from_bytes_mod_order(power);
    match dice.u8(..16) {
        0 => Scalar::from(dice.u8(1..4)),
        1 => -Scalar::from(dice.u8(1..4)),
        2 => power,
        3 => power + power - Scalar::ONE,
        _ => hash(&[&dice.u64(..).to_le_bytes()]),
    }
}

fn altered(mut signed: Signed, how: u8, dice: &mut fastrand::Rng) -> Signed {
    let odd_encoding = construct::y_plus_p(dice.u8(..19), dice.u8(..) & 0x80);
    match how % 16 {
        0..3 => signed.add_order_to_s(1),
        3 => signed.add_order_to_s([2, 8, 15, dice.u8(1..16)][dice.usize(..4)]),
        4 => signed.signature[63] |= 1 << dice.u8(4..8),
        5 => flip(&mut signed.signature[..32], dice),
        6 => flip(&mut signed.signature[32..], dice),
        7 => flip(&mut signed.public_key, dice),
        8 => flip(&mut signed.message, dice),
        9 => signed.message.push(0),
        10 => resize(&mut signed.signature, dice),
        11 => resize(&mut signed.public_key, dice),
        12 => signed.signature[31] ^= 0x80,
        13 => signed.signature[32..].fill([0, 0xff][dice.usize(..2)]),
        14 => signed.signature[..32].copy_from_slice(&odd_encoding),
        _ => signed.public_key = odd_encoding.to_vec(),
    }
    signed
}

fn batch(shape: u8, source: &mut Source) -> Vec<Signed> {
    // From 95 signatures on, curve25519-dalek multiplies by another algorithm.
    let count = if source.dice.u8(..128) == 0 { source.dice.usize(5..128) } else { source.dice.usize(..5) };
    let (first_seed, one_signer) = (source.dice.u8(..), source.dice.bool());
    let share = |at: usize| {
        honest(&[if one_signer { first_seed } else { first_seed ^ at as u8 }; 32], vec![at as u8; at % 4])
    };
    let mut shares: Vec<Signed> = (0..count).map(share).collect();
    match (shape % 8, shares.as_mut_slice()) {
        (0, _) => {}
        // Two errors that cancel unless each share gets a coefficient of its own.
        (1, [first, .., last]) => {
            for (share, error) in [(first, Scalar::ONE), (last, -Scalar::ONE)] {
                let s =
                    Scalar::from_bytes_mod_order(share.signature[32..].try_into().expect("S has 32 bytes"));
                share.signature[32..].copy_from_slice((s + error).as_bytes());
            }
        }
        _ => {
            let odd = signed(source.byte(), source, |source| source.rest().to_vec());
            shares.insert(source.dice.usize(..=count), odd);
        }
    }
    shares
}

fn flip(bytes: &mut [u8], dice: &mut fastrand::Rng) {
    if !bytes.is_empty() {
        bytes[dice.usize(..bytes.len())] ^= 1 << dice.u8(..8);
    }
}

fn resize(bytes: &mut Vec<u8>, dice: &mut fastrand::Rng) {
    let length = bytes.len();
    bytes.resize([0, length - 1, length + 1, length * 2, dice.usize(..length)][dice.usize(..5)], 0);
}
