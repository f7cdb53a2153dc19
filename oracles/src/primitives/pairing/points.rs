//! Points for generators: honest ones whose logarithms are known, and every way to spoil an encoding.

use std::sync::LazyLock;

use dissent_curves::{BigUint, BlsG1, BlsG2, BnG1, BnG2, Point};

use super::form::Form;
use super::scalars;
use crate::source::Source;

const POOL_SIZE: usize = 24;
/// So many of the pool's logarithms are edges, and the rest are random.
const EDGES: usize = 4;

/// A multiple of the generator.
#[derive(Clone)]
pub struct Known<P> {
    pub log: BigUint,
    pub point: P,
}

/// A group with points made beforehand, so that an honest one costs no multiplication.
pub trait Pooled: Point {
    fn pool() -> &'static [Known<Self>];
    /// Points of the curve whose order divides the cofactor. BN254's first group has only the identity.
    fn torsion() -> &'static [Self];
}

macro_rules! pooled {
    ($($group:ty, $primes:expr;)*) => {$(
        impl Pooled for $group {
            fn pool() -> &'static [Known<Self>] {
                static POOL: LazyLock<Vec<Known<$group>>> = LazyLock::new(pool);
                &POOL
            }

            fn torsion() -> &'static [Self] {
                static TORSION: LazyLock<Vec<$group>> = LazyLock::new(|| torsion($primes));
                &TORSION
            }
        }
    )*};
}

// Each cofactor, and the small primes that divide it.
pooled! {
    BlsG1, ("396c8c005555e1568c00aaab0000aaab", &[3, 11, 10177]);
    BlsG2, (
        "5d543a95414e7f1091d50792876a202cd91de4547085abaa68a205b2e5a7ddfa628f1cb4d9e82ef21537e293a6691ae1616ec6e786f0c70cf1c38e31c7238e5",
        &[13, 23, 2713]
    );
    BnG1, ("1", &[]);
    BnG2, ("30644e72e131a029b85045b68181585e06ceecda572a2489345f2299c0f9fa8d", &[10069]);
}

impl<P: Pooled> Known<P> {
    pub fn of(log: BigUint) -> Self {
        Known { point: P::generator().times(&log), log }
    }

    pub fn identity() -> Self {
        Known { log: BigUint::ZERO, point: P::identity() }
    }

    pub fn pick(dice: &mut fastrand::Rng) -> Self {
        P::pool()[dice.usize(..POOL_SIZE)].clone()
    }

    /// One of some thousands, for the price of two additions. It is never the identity.
    pub fn random(dice: &mut fastrand::Rng) -> Self {
        let [a, b, c] = [(); 3].map(|()| &P::pool()[dice.usize(EDGES..POOL_SIZE)]);
        Known { log: (&a.log + &b.log + &c.log) % P::order(), point: a.point + b.point + c.point }
    }

    /// The logarithm of any point that [`Known::beside`] makes.
    pub fn find(point: P) -> Option<Self> {
        let plus =
            |a: &Self, b: &Self| Known { log: (&a.log + &b.log) % P::order(), point: a.point + b.point };
        let parts = &P::pool()[EDGES..];
        let pairs =
            (0..parts.len()).flat_map(|a| (a..parts.len()).map(move |b| (b, plus(&parts[a], &parts[b]))));
        let sums = pairs.flat_map(|(b, pair)| parts[b..].iter().map(move |last| plus(&pair, last)));
        let mut all = [Self::identity()].into_iter().chain(P::pool().iter().cloned()).chain(sums);
        let found = all.find(|known| known.point == point || known.point == -point)?;
        Some(if found.point == point { found } else { found.negated() })
    }

    /// Now and then the identity, or equal or opposite to one of `earlier`.
    pub fn beside(earlier: &[Self], source: &mut Source) -> Self {
        let other = earlier.get(source.dice.usize(..earlier.len().max(1)));
        match (source.dice.usize(..12 + 2 * earlier.len()), other) {
            (0, _) => Self::identity(),
            (1, Some(other)) => other.clone(),
            (2, Some(other)) => other.negated(),
            (3..6, _) => Self::pick(&mut source.dice),
            _ => Self::random(&mut source.dice),
        }
    }

    pub fn several(count: usize, source: &mut Source) -> Vec<Self> {
        let mut all = Vec::new();
        for _ in 0..count {
            all.push(Self::beside(&all, source));
        }
        all
    }

    pub fn negated(&self) -> Self {
        Known { log: (P::order() - &self.log) % P::order(), point: -self.point }
    }
}

fn pool<P: Pooled>() -> Vec<Known<P>> {
    let mut dice = fastrand::Rng::with_seed(0);
    let edges: [BigUint; EDGES] = [1u32.into(), 2u32.into(), 3u32.into(), P::order() - 1u32];
    let random = std::iter::repeat_with(|| scalars::random(P::order(), &mut dice));
    edges.into_iter().chain(random).take(POOL_SIZE).map(Known::of).collect()
}

fn torsion<P: Point>((cofactor, primes): (&str, &[u32])) -> Vec<P> {
    let cofactor = BigUint::parse_bytes(cofactor.as_bytes(), 16).expect("it is hex");
    let on_curve = (1u32..).filter_map(|x| P::lift(&scalars::encode(&x.into(), P::WIDTH), false));
    let mut all: Vec<P> = on_curve.take(3).map(|point| point.times(P::order())).collect();
    for &prime in primes {
        let mut others = cofactor.clone();
        while &others % prime == BigUint::ZERO {
            others /= prime;
        }
        let small = all[..3].iter().map(|point| point.times(&others)).find(|point| *point != P::identity());
        all.extend(small);
    }
    all
}

/// An encoding that is mostly invalid, and that a lax reader would often take for `point`.
pub fn spoiled<P: Pooled>(form: Form, point: P, source: &mut Source) -> Vec<u8> {
    let mut parts = form.parts(point);
    let element = source.dice.usize(..parts.coordinates.len() / P::ELEMENT) * P::ELEMENT;
    let element = element..element + P::ELEMENT;
    match source.below(14) {
        0..3 => return form.encode(point + source.roll(P::torsion())),
        3 => return form.encode(source.roll(P::torsion())),
        4 => {
            parts = if source.dice.bool() { parts } else { form.parts(P::identity()) };
            [parts.is_compressed, parts.is_infinity, parts.has_larger_y] =
                [(); 3].map(|()| source.dice.bool());
        }
        5 => parts.is_infinity = true,
        6 => {
            parts = form.parts(P::identity());
            let last = parts.coordinates.len() - 1;
            let anywhere = source.dice.usize(..last);
            parts.coordinates[source.roll(&[0, last, anywhere])] = 1 << source.dice.u8(..5);
        }
        7 | 8 => {
            let room =
                8 * P::ELEMENT as u32 - if element.start == 0 { form.flag_bits().count_ones() } else { 0 };
            let alias = BigUint::from_bytes_be(&parts.coordinates[element.clone()]) + P::prime();
            let value = if alias.bits() <= room.into() { alias } else { P::prime() };
            parts.coordinates[element].copy_from_slice(&scalars::encode(&value, P::ELEMENT));
        }
        9 => {
            let edges = [BigUint::ZERO, 1u32.into(), P::prime() - 1u32, P::prime(), P::prime() + 1u32];
            parts.coordinates[element].copy_from_slice(&scalars::encode(&edges[source.below(5)], P::ELEMENT));
        }
        10 => parts.coordinates.fill(0),
        11 if form.has_y() => return form.encode(point.rescaled(source.dice.u64(2..9))),
        12 => return scalars::wrong_length(&form.encode(point), source),
        _ => source.flip(&mut parts.coordinates),
    }
    form.join(parts)
}

/// The encodings of these points. With `spoils`, one of them is spoiled.
pub fn encoded<P: Pooled>(
    form: Form,
    points: &[Known<P>],
    spoils: bool,
    source: &mut Source,
) -> Vec<Vec<u8>> {
    let victim = Some(source.dice.usize(..points.len().max(1))).filter(|_| spoils);
    let encode = |(at, known): (usize, &Known<P>)| match victim == Some(at) {
        true => spoiled(form, known.point, source),
        false => form.encode(known.point),
    };
    points.iter().enumerate().map(encode).collect()
}

/// The two columns of a pairing check. With `balances`, a last pair brings the product to one.
pub fn pairs<P: Pooled, Q: Pooled>(
    count: usize,
    balances: bool,
    source: &mut Source,
) -> (Vec<Known<P>>, Vec<Known<Q>>) {
    let (mut left, mut right) = (Known::<P>::several(count, source), Known::<Q>::several(count, source));
    if balances && count > 0 {
        let order = P::order();
        right[count - 1] = Known::pick(&mut source.dice);
        let sum: BigUint = left.iter().zip(&right).take(count - 1).map(|(p, q)| &p.log * &q.log).sum();
        let inverse = right[count - 1].log.modinv(order).expect("no point of the pool is the identity");
        left[count - 1] = Known::of(sum * inverse % order).negated();
    }
    (left, right)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_is_torsion_of_each_small_order() {
        fn check<P: Pooled>(orders: &[u32]) {
            assert!(P::torsion().iter().all(|point| point.is_on_curve() && !point.has_prime_order()));
            for &order in orders {
                assert!(
                    P::torsion().iter().any(|point| point.times(&order.into()) == P::identity()),
                    "{order}"
                );
            }
        }
        check::<BlsG1>(&[3, 11, 10177]);
        check::<BlsG2>(&[13, 23, 2713]);
        check::<BnG2>(&[10069]);
    }
}
