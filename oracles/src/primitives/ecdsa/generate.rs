//! ECDSA cases. Any R, s and digest make a valid signature under some key, so edges are chosen first
//! and the key is worked out last.

use std::sync::OnceLock;

use super::forms::{self, KeyForm, element, integer};
use super::signing::{Signing, public_key};
use super::spec::{DERIVE, RECOVER, SIGN, SIGN_PREHASH, SIGN_RANDOMISED, VERIFY};
use super::verifying::{is_high, key_for, truncated};
use crate::case::Case;
use crate::primitives::curve::{Curve, Field, Group, Integer, add, is_odd, read_word, small};
use crate::source::Source;

/// Multiples of the generator that serve as keys and nonces, so that an honest signature costs no multiplication.
const POOL: usize = 48;

pub struct Generator<C: Curve>(OnceLock<Vec<Multiple<C>>>);

struct Multiple<C: Curve> {
    scalar: C::Scalar,
    inverse: C::Scalar,
    point: (C::Word, C::Word),
}

/// A public key's coordinates.
type Key<C> = (<C as Curve>::Word, <C as Curve>::Word);

struct Signed<C: Curve> {
    key: Key<C>,
    r: C::Word,
    s: C::Word,
    recovery_id: usize,
}

impl<C: Curve> Generator<C> {
    pub const fn new() -> Self {
        Generator(OnceLock::new())
    }

    pub fn case(&self, operation: u16, source: &mut Source) -> Case {
        let (shape, case) = (source.byte(), Case::new(operation));
        match operation {
            DERIVE => case.bytes(&secret_key::<C>(shape, source)),
            SIGN => case.bytes(&secret_key::<C>(shape, source)).bytes(&source.payload(512)),
            SIGN_PREHASH => case.bytes(&secret_key::<C>(shape, source)).bytes(&digest::<C>(source)),
            SIGN_RANDOMISED => {
                let key = self.any(source);
                let public = forms::write_key(&key.point, KeyForm::Uncompressed);
                case.bytes(C::word(key.scalar).as_ref()).bytes(&source.payload(512)).bytes(&public)
            }
            _ => self.verification(operation, shape, source),
        }
    }

    fn verification(&self, operation: u16, shape: u8, source: &mut Source) -> Case {
        let change = if shape == 0 { 0 } else { source.byte() };
        let mut content = if operation == VERIFY { source.payload(512) } else { digest::<C>(source) };
        let digest = if operation == VERIFY { C::digest(&content) } else { truncated(&content) };
        let mut signed = self.signed(shape % 16, &digest, source);
        // Some libraries refuse a high s, and would see nothing of whatever else is odd.
        if is_high::<C>(&signed.s) != (change % 32 == 16) {
            (signed.s, signed.recovery_id) = (C::negate(&signed.s), signed.recovery_id ^ 1);
        }
        let Signed { key, mut r, mut s, mut recovery_id } = signed;
        let beyond = |word: &C::Word| add(word, &C::ORDER).unwrap_or(C::ORDER);
        match change % 32 {
            17 => r = beyond(&r),
            18 => s = beyond(&s),
            19 => {
                (r, s) = source.roll(&[
                    (C::Word::ZERO, C::Word::ZERO),
                    (C::Word::ZERO, s),
                    (C::Word::ZERO, small(1)),
                    (r, C::Word::ZERO),
                    (C::ORDER, C::ORDER),
                    (s, r),
                ])
            }
            20 => r = C::edge(source),
            21 => s = C::edge(source),
            22 => source.flip(&mut content),
            23 => recovery_id = source.dice.usize(..4),
            _ => {}
        }
        let is_der = operation != RECOVER && (shape >= 0xa0 || matches!(change % 32, 24 | 25));
        let mut signature = match (is_der, change % 32) {
            (true, 24 | 25) => almost_der(r.as_ref(), s.as_ref(), source),
            (true, _) => forms::write_der(&r, &s),
            (false, _) => [r, s].concat(),
        };
        match change % 32 {
            26 => source.flip(&mut signature),
            27 => signature
                .resize(source.roll(&[0, 1, C::Word::WIDTH, signature.len() - 1, signature.len() + 1]), 0),
            _ => {}
        }
        if operation == RECOVER {
            return Case::new(RECOVER).bytes(&content).bytes(&signature).number(recovery_id);
        }
        let key = match change % 32 {
            28 => forms::write_key(&key, KeyForm::Compressed),
            29 => forms::write_key(&key, source.roll(&[KeyForm::Hybrid, KeyForm::Compact, KeyForm::Bare])),
            30 | 31 => bad_key::<C>(key, source),
            _ => forms::write_key(&key, KeyForm::Uncompressed),
        };
        Case::new(operation).bytes(&key).bytes(&content).bytes(&signature).number(is_der.into())
    }

    fn signed(&self, shape: u8, digest: &C::Word, source: &mut Source) -> Signed<C> {
        let (key, nonce) = (self.any(source), self.any(source));
        let r = C::reduce(&nonce.point.0);
        let with_key = |secret: C::Scalar, key: (C::Word, C::Word)| {
            let (r, s) = Signing::<C> { secret, digest: *digest }.finish(nonce.inverse, r);
            Signed { key, r, s, recovery_id: is_odd(&nonce.point.1).into() }
        };
        let any_s = C::word(C::random(&mut source.dice));
        let with_point = |x: C::Word, s: C::Word| {
            let (x, point) = C::lift_from(x, false);
            let r = C::word(C::reduce(&x));
            let (s, key) = if s == any_s {
                cheap_signature::<C>(point, &r, digest, &any_s)?
            } else {
                (C::word(C::reduce(&s)), key_for::<C>(point, &r, &s, digest)?)
            };
            Some(Signed { key, r, s, recovery_id: 2 * usize::from(x != r) })
        };
        // The same for the pool's nonce, whose scalar spares a product with the point.
        let with_nonce = |s: C::Word| {
            let (even_nonce, s) =
                (if is_odd(&nonce.point.1) { -nonce.scalar } else { nonce.scalar }, C::reduce(&s));
            let secret = (even_nonce * s - C::reduce(digest)) * C::invert(r);
            Some(Signed {
                key: C::coordinates(C::times_generator(secret))?,
                r: C::word(r),
                s: C::word(s),
                recovery_id: 0,
            })
        };
        // Small enough that n can be added to it in a word.
        let low = small(source.dice.u64(..) >> source.dice.u32(..64));
        let built = match shape {
            9 => with_nonce(low),
            10 => with_nonce(C::edge(source)),
            11 => with_point(low, source.roll(&[any_s, low])),
            12 => with_point(add(&low, &C::ORDER).unwrap_or(C::Word::ZERO), any_s),
            13 => with_point(C::edge(source), source.roll(&[any_s, low])),
            // The two products that a verifier adds are equal, or cancel.
            14 => {
                C::scalar(&C::word(C::reduce(digest) * C::invert(r))).map(|secret| match source.dice.bool() {
                    true => with_key(secret, public_key::<C>(secret)),
                    false => Signed { s: any_s, ..with_key(-secret, public_key::<C>(-secret)) },
                })
            }
            15 => C::scalar(&C::edge(source)).map(|secret| with_key(secret, public_key::<C>(secret))),
            _ => None,
        };
        built.unwrap_or_else(|| with_key(key.scalar, key.point))
    }

    fn any(&self, source: &mut Source) -> &Multiple<C> {
        let pool = self.0.get_or_init(|| {
            let mut dice = fastrand::Rng::with_seed(0);
            let scalars = [C::Scalar::ONE, -C::Scalar::ONE]
                .into_iter()
                .chain(std::iter::repeat_with(|| C::random(&mut dice)));
            let multiple =
                |scalar| Multiple { scalar, inverse: C::invert(scalar), point: public_key::<C>(scalar) };
            scalars.take(POOL).map(multiple).collect()
        });
        &pool[source.dice.usize(..POOL)]
    }
}

/// An s and the key that goes with it, where any s will do. The key is (s/r)R - (z/r)G, so s is made a short multiple
/// of r. A verifier sees numbers of full length all the same, since it divides by s.
fn cheap_signature<C: Curve>(
    point: C::Point,
    r: &C::Word,
    digest: &C::Word,
    random: &C::Word,
) -> Option<(C::Word, Key<C>)> {
    let factor = u16::from_be_bytes(*random.as_ref().first_chunk()?).max(1);
    let mut product = C::Point::identity();
    for bit in (0..u16::BITS).rev() {
        product = product.double();
        if factor >> bit & 1 == 1 {
            product += point;
        }
    }
    let r = C::reduce(r);
    let key = C::coordinates(product - C::times_generator(C::reduce(digest) * C::invert(r)))?;
    Some((C::word(r * C::Scalar::from(factor.into())), key))
}

pub fn secret_key<C: Curve>(shape: u8, source: &mut Source) -> Vec<u8> {
    let width = C::Word::WIDTH;
    match shape % 8 {
        5 | 6 => C::edge(source).as_ref().to_vec(),
        7 => source.one_of(&[0, 1, 24, width - 1, width, width + 1, 2 * width]),
        _ => read_word::<C::Word>(source).as_ref().to_vec(),
    }
}

fn digest<C: Curve>(source: &mut Source) -> Vec<u8> {
    let width = C::Word::WIDTH;
    // That of SHA-256 or of SHA-1.
    let shorter_hash = if width > 32 { 32 } else { 20 };
    match source.dice.u8(..16) {
        0..4 => C::edge(source).as_ref().to_vec(),
        4 => C::Word::ZERO.as_ref().to_vec(),
        5 => source.one_of(&[
            0,
            1,
            width / 2 - 1,
            width / 2,
            shorter_hash,
            width - 1,
            width + 1,
            width * 3 / 2,
            2 * width,
        ]),
        _ => read_word::<C::Word>(source).as_ref().to_vec(),
    }
}

pub fn bad_key<C: Curve>((x, y): (C::Word, C::Word), source: &mut Source) -> Vec<u8> {
    let width = C::Word::WIDTH;
    let form =
        source.roll(&[KeyForm::Uncompressed, KeyForm::Uncompressed, KeyForm::Compressed, KeyForm::Hybrid]);
    let mut key = forms::write_key(&(x, y), form);
    match source.dice.u8(..8) {
        0 => key = vec![0; source.roll(&[1, 1, width + 1, 2 * width + 1])],
        1 => key = forms::write_key(&(C::Word::ZERO, C::Word::ZERO), form),
        2 => key[0] = source.dice.u8(..9),
        3 => key.resize(source.roll(&[0, width, width + 1, 2 * width, 2 * width + 2]), 0),
        4 => {
            let (x, point) = C::lift_from(small(source.dice.u64(..1000)), false);
            let y = C::coordinates(point).map_or(C::Word::ZERO, |point| point.1);
            key = forms::write_key(&(add(&x, &C::PRIME).unwrap_or(x), y), form);
        }
        5 => key = forms::write_key(&(C::edge(source), y), form),
        _ => source.flip(&mut key[1..]),
    }
    key
}

fn almost_der(r: &[u8], s: &[u8], source: &mut Source) -> Vec<u8> {
    let long = |tag: u8, contents: &[u8], width: usize| {
        [&[tag, 0x80 | width as u8][..], &vec![0; width - 1], &[contents.len() as u8], contents].concat()
    };
    let (mut parts, at) = ([r, s].map(|word| element(2, &integer(word))), source.dice.usize(..2));
    let (digits, width, how) = (parts[at][2..].to_vec(), source.roll(&[1, 1, 2, 4, 8]), source.dice.u8(..12));
    match how {
        0 => parts[at] = long(2, &digits, width),
        1 => parts[at] = element(2, &[&[0], &digits[..]].concat()),
        2 => parts[at] = element(2, digits.strip_prefix(&[0]).unwrap_or(&digits)),
        3 => parts[at] = element(2, &[&[source.roll(&[1, 0xff])], [r, s][at]].concat()),
        4 => parts[at] = element(2, &[]),
        5 => parts[at][0] = source.roll(&[3, 4, 0x22, 0x82]),
        6 => parts[1].extend(source.roll(&[[5, 0], [0, 0]])),
        _ => {}
    }
    let pair = parts.concat();
    match how {
        7 => long(0x30, &pair, width),
        8 => [&[0x30, 0x80], &pair[..], &[0, 0]].concat(),
        9 => [element(0x30, &pair), source.one_of(&[1, 2, 8])].concat(),
        10 => [&[0x30, pair.len() as u8 - 2 + source.roll(&[0, 1, 3, 4])], &pair[..]].concat(),
        11 => [&[source.roll(&[0x10, 0x31, 0]), pair.len() as u8], &pair[..]].concat(),
        _ => element(0x30, &pair),
    }
}
