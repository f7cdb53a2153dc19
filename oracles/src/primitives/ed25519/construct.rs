//! Signatures built from the mathematics, with a chosen kind of point for the key and for R.

use std::sync::LazyLock;

use curve25519_dalek::constants::EIGHT_TORSION;
use curve25519_dalek::{EdwardsPoint, Scalar};

use super::signing::{hash, join};
use super::verifying::Facts;
use crate::case::Case;
use crate::primitive::Reading;

/// `scalar`·B plus `torsion` times a point of order 8.
#[derive(Clone, Copy)]
pub struct Point {
    scalar: Scalar,
    torsion: usize,
    bytes: [u8; 32],
}

pub struct Signed {
    pub public_key: Vec<u8>,
    pub message: Vec<u8>,
    pub signature: Vec<u8>,
}

/// What the signature should do beyond satisfying the cofactored equation.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Cofactorless,
    CofactoredOnly,
    /// Verify where a library hashes the points' canonical encodings and not the given ones.
    Reencoded,
}

impl Point {
    pub fn new(scalar: Scalar, torsion: usize) -> Self {
        let prime = if scalar == Scalar::ZERO { EIGHT_TORSION[0] } else { EdwardsPoint::mul_base(&scalar) };
        Point { scalar, torsion, bytes: (prime + EIGHT_TORSION[torsion]).compress().0 }
    }

    /// The non-canonical encodings whose logarithm we know: y = p or p + 1, and a sign on x = 0.
    pub fn non_canonical() -> &'static [Point] {
        static POINTS: LazyLock<Vec<Point>> = LazyLock::new(|| {
            let mut points = Vec::new();
            for torsion in [0, 2, 4, 6] {
                let point = Point::new(Scalar::ZERO, torsion);
                let (y_is_tiny, x_is_zero) = (point.bytes[1] == 0, torsion % 4 == 0);
                let wrapped = y_is_tiny.then(|| y_plus_p(point.bytes[0], point.bytes[31] & 0x80));
                let signed = [Some(point.bytes), wrapped].into_iter().flatten().filter(|_| x_is_zero).map(
                    |mut bytes| {
                        bytes[31] |= 0x80;
                        bytes
                    },
                );
                points.extend(wrapped.into_iter().chain(signed).map(|bytes| Point { bytes, ..point }));
            }
            points
        });
        &POINTS
    }
}

/// The encoding of `y` + p, for `y` below 19, with the given sign bit.
pub fn y_plus_p(y: u8, sign: u8) -> [u8; 32] {
    let mut bytes = [0xff; 32];
    (bytes[0], bytes[31]) = (0xed + y, 0x7f | sign);
    bytes
}

/// Signs `message` plus one byte, which is searched for so that the torsion parts cancel or don't.
/// Where no byte can meet the aim, the signature still satisfies the cofactored equation.
pub fn sign(key: Point, r: Point, message: &[u8], aim: Aim) -> Signed {
    let hashed = |point: Point| {
        if aim == Aim::Reencoded { Point::new(point.scalar, point.torsion).bytes } else { point.bytes }
    };
    let (key_bytes, r_bytes) = (hashed(key), hashed(r));
    let cancels = |k: usize| (r.torsion + k * key.torsion).is_multiple_of(8);
    let meets_aim = |k: usize| cancels(k) == (aim != Aim::CofactoredOnly);
    let challenge = |last: u8| (last, hash(&[&r_bytes, &key_bytes, message, &[last]]));
    let tries = if (0..8).any(meets_aim) { 64 } else { 0 };
    let found = (0..tries).map(challenge).find(|(_, k)| meets_aim(usize::from(k.as_bytes()[0] % 8)));
    let (last, k) = found.unwrap_or_else(|| challenge(0));
    Signed {
        public_key: key.bytes.to_vec(),
        message: [message, &[last]].concat(),
        signature: join(r.bytes, (r.scalar + k * key.scalar).to_bytes()).to_vec(),
    }
}

impl Signed {
    /// Adds a multiple of the group order to S, which leaves both equations as they were.
    pub fn add_order_to_s(&mut self, times: u8) {
        let order_less_one = (-Scalar::ONE).to_bytes();
        let mut carry = u32::from(times);
        for (byte, limb) in self.signature[32..].iter_mut().zip(order_less_one) {
            carry += u32::from(*byte) + u32::from(limb) * u32::from(times);
            *byte = carry as u8;
            carry >>= 8;
        }
    }

    pub fn case(&self) -> Case {
        super::spec::verification(&self.public_key, &self.message, &self.signature)
    }
}

/// A few small cases of each constructed class, the plainest first.
pub fn specimens() -> &'static [(&'static str, Case)] {
    static SPECIMENS: LazyLock<Vec<(&str, Case)>> = LazyLock::new(|| {
        let points = |label: &[u8]| {
            let scalar = hash(&[label]);
            let usual = [
                (scalar, 0),
                (Scalar::ZERO, 0),
                (scalar, 1),
                (Scalar::ZERO, 1),
                (scalar, 4),
                (Scalar::ZERO, 4),
            ];
            [&usual.map(|(scalar, torsion)| Point::new(scalar, torsion)), &Point::non_canonical()[..2]]
                .concat()
        };
        let mut all = Vec::new();
        for key in points(b"key") {
            for r in points(b"nonce") {
                all.extend([Aim::Cofactorless, Aim::CofactoredOnly].map(|aim| sign(key, r, b"", aim)));
            }
        }
        let mut unreduced = sign(points(b"key")[0], points(b"nonce")[0], b"", Aim::Cofactorless);
        unreduced.add_order_to_s(1);
        all.push(unreduced);
        let class =
            |signed: &Signed| Facts::of(&signed.public_key, &signed.message, &signed.signature).class();
        all.iter().map(|signed| (class(signed), signed.case())).collect()
    });
    &SPECIMENS
}
