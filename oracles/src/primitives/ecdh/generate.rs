//! Key exchanges. For a result at an edge, the result is chosen first and the peer's key is worked out from it.

use std::sync::OnceLock;

use num_bigint::BigUint;

use super::spec::{AGREE, DERIVE};
use crate::case::Case;
use crate::primitives::curve::{Curve, Group, Integer, add, generator, number, read_word, small, wrapped};
use crate::primitives::ecdsa::forms::{KeyForm, write_key};
use crate::primitives::ecdsa::generate::{bad_key, secret_key};
use crate::source::Source;

/// Points that serve as the peer's key, so that an honest case costs no arithmetic.
const POOL: usize = 32;

type Coordinates<C> = (<C as Curve>::Word, <C as Curve>::Word);

pub struct Generator<C: Curve>(OnceLock<Vec<Coordinates<C>>>);

impl<C: Curve> Generator<C> {
    pub const fn new() -> Self {
        Generator(OnceLock::new())
    }

    pub fn case(&self, operation: u16, source: &mut Source) -> Case {
        let shape = source.byte();
        if operation == DERIVE {
            return Case::new(DERIVE).bytes(&secret_key::<C>(shape, source));
        }
        // The high bits choose the secret, and the low ones the peer's key.
        let mut secret = secret_key::<C>(shape >> 5, source);
        let honest = self.any(source);
        let peer = match shape % 32 {
            12..16 => write_key(&point_from::<C>(edge::<C>(source), source), KeyForm::Uncompressed),
            16..19 => {
                let scalar = C::random(&mut source.dice);
                secret = C::word(scalar).as_ref().to_vec();
                let (_, result) = C::lift_from(edge::<C>(source), source.dice.bool());
                let peer = C::coordinates(result * C::invert(scalar)).unwrap_or(honest);
                write_key(&peer, KeyForm::Uncompressed)
            }
            19 | 20 => write_key(&honest, KeyForm::Compressed),
            21 | 22 => write_key(&honest, source.roll(&[KeyForm::Hybrid, KeyForm::Compact, KeyForm::Bare])),
            23 | 24 => {
                let form = source.roll(&[KeyForm::Uncompressed, KeyForm::Compressed, KeyForm::Compact]);
                let x = x_on_twist::<C>(source);
                // The other forms leave y out, and it takes a root.
                let y = if form == KeyForm::Uncompressed {
                    y_on_twist::<C>(&x)
                } else {
                    small(source.dice.u64(..2))
                };
                write_key(&(x, y), form)
            }
            // With y = 0 the point has order two on the curve that it does lie on.
            25 => write_key(&(honest.0, small(source.roll(&[0, 0, 1]))), KeyForm::Uncompressed),
            26 => write_key(&(honest.0, self.any(source).1), KeyForm::Uncompressed),
            27.. => bad_key::<C>(honest, source),
            _ => write_key(&honest, KeyForm::Uncompressed),
        };
        Case::new(AGREE).bytes(&secret).bytes(&peer)
    }

    fn any(&self, source: &mut Source) -> Coordinates<C> {
        let pool = self.0.get_or_init(|| {
            let mut dice = fastrand::Rng::with_seed(0);
            let mut points = vec![C::Point::generator(), -C::Point::generator()];
            points.resize_with(POOL, || C::lift_from(C::word(C::random(&mut dice)), dice.bool()).1);
            points.into_iter().filter_map(C::coordinates).collect()
        });
        source.roll(pool)
    }
}

/// An x at a bound, with zeros in front, or with the runs of ones and zeros on which carries go wrong.
fn edge<C: Curve>(source: &mut Source) -> C::Word {
    let mut x: C::Word = read_word(source);
    match source.dice.u8(..4) {
        0 => x = C::edge(source),
        1 => x.as_mut().chunks_mut(4).for_each(|limb| limb.fill(source.roll(&[0, 0xff]))),
        2 => x.as_mut()[0] = 0,
        _ => x.as_mut()[..source.dice.usize(1..=C::Word::WIDTH)].fill(0),
    }
    x
}

fn point_from<C: Curve>(x: C::Word, source: &mut Source) -> Coordinates<C> {
    C::coordinates(C::lift_from(x, source.dice.bool()).1).expect("a point with an x isn't at infinity")
}

fn x_on_twist<C: Curve>(source: &mut Source) -> C::Word {
    let mut x = edge::<C>(source);
    while x >= C::PRIME || C::lift(&x, false).is_some() {
        x = add(&x, &small(1)).filter(|next| *next < C::PRIME).unwrap_or(C::Word::ZERO);
    }
    x
}

/// Solves -y² = x³ + ax + b. It is what a library gets if it decompresses x and doesn't check the root.
fn y_on_twist<C: Curve>(x: &C::Word) -> C::Word {
    let prime = number(&C::PRIME);
    let without_b = |x: BigUint| (x.pow(3) + (&prime - C::MINUS_A) * x) % &prime;
    let (base_x, base_y) = generator::<C>();
    let b = number(&base_y).pow(2) + &prime - without_b(number(&base_x));
    // Each of our primes is 3 mod 4, so this power is a root of the value or else of its negative.
    wrapped(&(without_b(number(x)) + b).modpow(&((&prime + 1u8) >> 2u8), &prime))
}
