//! The Weierstrass curves behind one small interface, and the integers at their edges.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::LazyLock;

use k256::elliptic_curve::bigint::{Encoding, U256, U384};
pub use k256::elliptic_curve::ff::Field;
use k256::elliptic_curve::ff::PrimeField;
pub use k256::elliptic_curve::group::Group;
use k256::elliptic_curve::ops::{Invert, Reduce};
use k256::elliptic_curve::point::DecompressPoint;
use k256::elliptic_curve::sec1::ToEncodedPoint;
use k256::elliptic_curve::subtle::CtOption;
use num_bigint::BigUint;
use sha2::{Digest, Sha256, Sha384};

use crate::source::Source;

/// An integer as wide as a curve's, most significant byte first, so that words compare as integers do.
pub trait Integer: Copy + Ord + Hash + AsRef<[u8]> + AsMut<[u8]> + Borrow<[u8]> + Send + Sync {
    /// In bytes.
    const WIDTH: usize;
    const ZERO: Self;
}

impl<const N: usize> Integer for [u8; N] {
    const WIDTH: usize = N;
    const ZERO: Self = [0; N];
}

/// The integers of the 256-bit curves.
pub type Word = [u8; 32];

pub const ZERO: Word = [0; 32];

pub trait Curve: Sync + 'static {
    type Word: Integer;
    type Scalar: PrimeField + Invert<Output = CtOption<Self::Scalar>>;
    type Point: Group<Scalar = Self::Scalar>;
    const ORDER: Self::Word;
    const PRIME: Self::Word;
    /// The curve is y² = x³ + ax + b, and this is -a.
    const MINUS_A: u8;
    /// Of the two points with one x, the compact form means that with the lesser y, and not the even one.
    const COMPACT_IS_LESSER: bool;
    /// The name of the hash function that is as wide as the curve.
    const HASH: &str;

    fn digest(message: &[u8]) -> Self::Word;
    fn reduce(word: &Self::Word) -> Self::Scalar;
    fn word(scalar: Self::Scalar) -> Self::Word;
    /// For each byte of a scalar, from the lowest, the multiples of the generator that it can stand for.
    fn multiples() -> &'static [[Self::Point; 256]];
    /// `None` if x is p or more, or no point has it.
    fn lift(x: &Self::Word, y_is_odd: bool) -> Option<Self::Point>;
    /// `None` at infinity.
    fn coordinates(point: Self::Point) -> Option<(Self::Word, Self::Word)>;

    /// From 1 to n - 1.
    fn scalar(word: &Self::Word) -> Option<Self::Scalar> {
        (*word != Self::Word::ZERO && *word < Self::ORDER).then(|| Self::reduce(word))
    }

    fn negate(word: &Self::Word) -> Self::Word {
        Self::word(-Self::reduce(word))
    }

    fn invert(scalar: Self::Scalar) -> Self::Scalar {
        if scalar.is_zero_vartime() {
            return scalar;
        }
        scalar.invert_vartime().unwrap_or(Self::Scalar::ZERO)
    }

    /// It needs no doublings, so it takes a tenth of the time of any other product.
    fn times_generator(scalar: Self::Scalar) -> Self::Point {
        let word = Self::word(scalar);
        let digits = word.as_ref().iter().rev().copied();
        Self::multiples().iter().zip(digits).map(|(row, digit)| row[usize::from(digit)]).sum()
    }

    /// A scalar that isn't zero.
    fn random(dice: &mut fastrand::Rng) -> Self::Scalar {
        let mut word = Self::Word::ZERO;
        word.as_mut().fill_with(|| dice.u8(..));
        Self::scalar(&word).unwrap_or(Self::Scalar::ONE)
    }

    /// An integer at or beside a bound, a power of two, or a run of ones.
    fn edge(source: &mut Source) -> Self::Word {
        let (zero, one, bits) = (BigUint::ZERO, BigUint::from(1u8), 8 * Self::Word::WIDTH);
        let power = &one << source.dice.usize(..bits);
        let (order, prime) = (number(&Self::ORDER), number(&Self::PRIME));
        let (half, gap) = (&order >> 1u8, &prime - &order);
        let bound = source.roll(&[&zero, &zero, &order, &order, &half, &prime, &gap, &power, &power]);
        // The bit above the word lets what falls below zero wrap around.
        wrapped(&((one << bits) + bound + source.dice.u8(..5) - 2u8))
    }

    /// The point at this x, or at the first after it that has one.
    fn lift_from(mut x: Self::Word, y_is_odd: bool) -> (Self::Word, Self::Point) {
        loop {
            match Self::lift(&x, y_is_odd) {
                Some(point) => return (x, point),
                None => x = add(&x, &small(1)).filter(|next| *next < Self::PRIME).unwrap_or(Self::Word::ZERO),
            }
        }
    }
}

macro_rules! curve {
    (
        $name:ident in $library:ident,
        integer: $integer:ident,
        hash: $hash:ident named $hash_name:literal,
        order: $order:literal,
        prime: $prime:literal,
        minus_a: $minus_a:literal,
        compact_is_lesser: $lesser:literal,
    ) => {
        pub struct $name;

        impl Curve for $name {
            type Word = [u8; $integer::BYTES];
            type Scalar = $library::Scalar;
            type Point = $library::ProjectivePoint;
            const ORDER: Self::Word = from_hex($order);
            const PRIME: Self::Word = from_hex($prime);
            const MINUS_A: u8 = $minus_a;
            const COMPACT_IS_LESSER: bool = $lesser;
            const HASH: &str = $hash_name;

            fn digest(message: &[u8]) -> Self::Word {
                $hash::digest(message).into()
            }

            fn reduce(word: &Self::Word) -> Self::Scalar {
                Reduce::reduce($integer::from_be_bytes(*word))
            }

            fn word(scalar: Self::Scalar) -> Self::Word {
                scalar.to_bytes().into()
            }

            fn multiples() -> &'static [[Self::Point; 256]] {
                static ROWS: LazyLock<Vec<[$library::ProjectivePoint; 256]>> =
                    LazyLock::new(multiples::<$name>);
                &ROWS
            }

            fn lift(x: &Self::Word, y_is_odd: bool) -> Option<Self::Point> {
                $library::AffinePoint::decompress(x.into(), u8::from(y_is_odd).into())
                    .into_option()
                    .map(Into::into)
            }

            fn coordinates(point: Self::Point) -> Option<(Self::Word, Self::Word)> {
                let encoded = point.to_affine().to_encoded_point(false);
                halves(encoded.as_bytes().get(1..)?)
            }
        }
    };
}

curve! {
    P256 in p256,
    integer: U256,
    hash: Sha256 named "sha256",
    order: "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551",
    prime: "ffffffff00000001000000000000000000000000ffffffffffffffffffffffff",
    minus_a: 3,
    compact_is_lesser: true,
}
curve! {
    Secp256k1 in k256,
    integer: U256,
    hash: Sha256 named "sha256",
    order: "fffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141",
    prime: "fffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f",
    minus_a: 0,
    compact_is_lesser: false,
}
curve! {
    P384 in p384,
    integer: U384,
    hash: Sha384 named "sha384",
    order: "ffffffffffffffffffffffffffffffffffffffffffffffffc7634d81f4372ddf581a0db248b0a77aecec196accc52973",
    prime: "fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffeffffffff0000000000000000ffffffff",
    minus_a: 3,
    compact_is_lesser: true,
}

pub fn generator<C: Curve>() -> (C::Word, C::Word) {
    C::coordinates(C::Point::generator()).expect("it isn't at infinity")
}

fn multiples<C: Curve>() -> Vec<[C::Point; 256]> {
    let (mut rows, mut unit) = (Vec::new(), C::Point::generator());
    for _ in 0..C::Word::WIDTH {
        let mut row = [C::Point::identity(); 256];
        for digit in 1..256 {
            row[digit] = row[digit - 1] + unit;
        }
        unit += row[255];
        rows.push(row);
    }
    rows
}

/// `None` if the sum doesn't fit.
pub fn add<W: Integer>(a: &W, b: &W) -> Option<W> {
    padded(&(number(a) + number(b)).to_bytes_be())
}

pub fn small<W: Integer>(number: u64) -> W {
    padded(&number.to_be_bytes()).expect("a word has more than 8 bytes")
}

pub fn is_odd<W: Integer>(word: &W) -> bool {
    word.as_ref()[W::WIDTH - 1] & 1 == 1
}

pub fn number<W: Integer>(word: &W) -> BigUint {
    BigUint::from_bytes_be(word.as_ref())
}

/// The lowest bytes of the number.
pub fn wrapped<W: Integer>(number: &BigUint) -> W {
    let bytes = number.to_bytes_be();
    padded(&bytes[bytes.len().saturating_sub(W::WIDTH)..]).expect("they were cut to fit")
}

/// `None` unless the bytes are as many as a word's.
pub fn exactly<W: Integer>(bytes: &[u8]) -> Option<W> {
    padded(bytes).filter(|_| bytes.len() == W::WIDTH)
}

pub fn halves<W: Integer>(bytes: &[u8]) -> Option<(W, W)> {
    let (first, second) = bytes.split_at_checked(W::WIDTH)?;
    Some((exactly(first)?, exactly(second)?))
}

/// `None` if there are more bytes than a word's.
pub fn padded<W: Integer>(bytes: &[u8]) -> Option<W> {
    let mut word = W::ZERO;
    word.as_mut()[W::WIDTH.checked_sub(bytes.len())?..].copy_from_slice(bytes);
    Some(word)
}

/// Reads a word unchanged, as [`Source::array`] does.
pub fn read_word<W: Integer>(source: &mut Source) -> W {
    let (mut word, read) = (W::ZERO, source.take(W::WIDTH));
    let (start, rest) = word.as_mut().split_at_mut(read.len());
    start.copy_from_slice(read);
    source.dice.fill(rest);
    word
}

const fn from_hex<const N: usize>(text: &str) -> [u8; N] {
    const fn digit(symbol: u8) -> u8 {
        if symbol <= b'9' { symbol - b'0' } else { symbol - b'a' + 10 }
    }
    let (symbols, mut word, mut at) = (text.as_bytes(), [0; N], 0);
    assert!(symbols.len() == 2 * N);
    while at < N {
        word[at] = digit(symbols[2 * at]) << 4 | digit(symbols[2 * at + 1]);
        at += 1;
    }
    word
}
