//! Keys, messages and signatures, honest and at each edge.

use std::sync::OnceLock;

use super::encoding::T0_TOP;
use super::forgery::{Forgery, Place};
use super::hints;
use super::parameters::{LONGEST_CONTEXT, Parameters, Poly, Q, RANDOMNESS_LENGTH, SEED_LENGTH};
use super::scheme::{MOST_ATTEMPTS, Message};
use super::spec::{GENERATE_KEY, SIGN, VERIFY, case_on};
use crate::case::Case;
use crate::primitives::lattice::keys::{EXPANDED, KeyPair, SEED, overlaid, position, resized};
use crate::primitives::lattice::ring::N;
use crate::source::Source;

const SAMPLES: usize = 8;

/// Most cases start from one of a few samples, since making another costs more than a subject's answer.
pub struct Generator {
    set: &'static Parameters,
    signed: [OnceLock<Signed>; SAMPLES],
    forgeries: [OnceLock<Forgery>; SAMPLES],
}

/// A throwaway key, and its deterministic signature of [`MESSAGE`].
pub struct Signed {
    pub seed: [u8; SEED_LENGTH],
    pub keys: KeyPair,
    pub signature: Vec<u8>,
}

pub const MESSAGE: Message = Message { text: b"abc", context: b"" };

impl Signed {
    pub fn new(set: &Parameters, seed: [u8; SEED_LENGTH]) -> Self {
        let keys = set.generate_key(&seed);
        Signed { seed, signature: sign(set, &keys, MESSAGE), keys }
    }
}

pub fn sign(set: &Parameters, keys: &KeyPair, message: Message) -> Vec<u8> {
    let signature =
        set.sign(&set.decode_secret_key(&keys.secret), message, &[0; RANDOMNESS_LENGTH], MOST_ATTEMPTS);
    signature.expect("an honest key fails with a chance of 2^-256")
}

impl Generator {
    pub fn new(set: &'static Parameters) -> Self {
        Generator { set, signed: Default::default(), forgeries: Default::default() }
    }

    pub fn signed(&self, number: usize) -> &Signed {
        self.signed[number].get_or_init(|| Signed::new(self.set, [number as u8; _]))
    }

    pub fn case(&self, operation: u16, source: &mut Source) -> Case {
        let (shape, sample) = (source.below(32), source.dice.usize(..SAMPLES));
        match operation {
            GENERATE_KEY if shape == 31 => Case::new(operation).bytes(&resized(&[1; SEED_LENGTH], source)),
            GENERATE_KEY => Case::new(operation).bytes(&source.array::<SEED_LENGTH>()),
            VERIFY if shape < 10 => self.honest_verification(shape, self.signed(sample), source),
            VERIFY => {
                let make = || Forgery::random(self.set, &mut fastrand::Rng::with_seed(sample as u64));
                self.forged_verification(shape, self.forgeries[sample].get_or_init(make).clone(), source)
            }
            _ => self.signing(operation, shape, self.signed(sample), source),
        }
    }

    fn signing(&self, operation: u16, shape: usize, signed: &Signed, source: &mut Source) -> Case {
        let (key, form) = match shape {
            1..6 => (source.array::<SEED_LENGTH>().to_vec(), SEED),
            6..12 => (self.odd_secret_key(&signed.keys.secret, source), EXPANDED),
            30 => (resized(&signed.seed, source), SEED),
            31 => (resized(&signed.keys.secret, source), EXPANDED),
            _ => (signed.keys.secret.clone(), EXPANDED),
        };
        let (text, context) = (text(source), context(source));
        let case = case_on(operation, &key, Message { text: &text, context: &context }).number(form);
        match operation {
            SIGN if source.dice.bool() => case.bytes(&[0; RANDOMNESS_LENGTH]),
            SIGN => case.bytes(&source.filler(RANDOMNESS_LENGTH)),
            _ => case,
        }
    }

    fn odd_secret_key(&self, honest: &[u8], source: &mut Source) -> Vec<u8> {
        let (set, mut key) = (self.set, self.set.decode_secret_key(honest));
        let s = if source.dice.bool() { &mut key.s1 } else { &mut key.s2 };
        let row = position(s.len(), source);
        match source.dice.u8(..4) {
            0 => s[row].0[position(N, source)] = Q - set.eta - 1,
            // The largest secrets bring c s nearest to beta.
            1 => s[row].0.fill_with(|| source.roll(&[set.eta, Q - set.eta])),
            // A large t0 has attempts fail on c t0 and on the number of hints, as hardly any does otherwise.
            2 => {
                key.t0[row].0.fill_with(|| source.roll(&[T0_TOP, Q - T0_TOP + 1]));
                return set.encode_secret_key(&key);
            }
            _ => {
                source.flip(&mut key.tr);
                return set.encode_secret_key(&key);
            }
        }
        set.complete_key(&key.rho, &key.key, &key.s1, &key.s2).secret
    }

    /// A real signature, as it is or with something changed.
    fn honest_verification(&self, shape: usize, signed: &Signed, source: &mut Source) -> Case {
        let set = self.set;
        let (mut key, mut signature) = (signed.keys.public.clone(), signed.signature.clone());
        let mut message = MESSAGE;
        match shape {
            0 => signature = overlaid(&signature, source),
            1 => source.flip(&mut signature),
            2 => source.flip(&mut signature[set.signature_length() - set.omega - set.k..]),
            3 => signature[position(set.challenge_length, source)] ^= 1 << source.dice.u8(..8),
            4 => source.flip(&mut key),
            // The same bytes, divided at another place.
            5 if source.dice.bool() => (message.context, message.text) = MESSAGE.text.split_at(1),
            5 => message.text = b"",
            6 if source.dice.bool() => key = resized(&key, source),
            6 => signature = resized(&signature, source),
            _ => {}
        }
        case_on(VERIFY, &key, message).bytes(&signature)
    }

    fn forged_verification(&self, shape: usize, mut forgery: Forgery, source: &mut Source) -> Case {
        let set = self.set;
        let count = position(set.omega, source);
        forgery.hints = match shape {
            10 | 11 => hints::repeated(set, source),
            12 => hints::unordered(set, source),
            13 => hints::padded(set, source),
            14 => hints::falling_count(set, source),
            15 | 16 => hints::too_many(set, source),
            17 => set.pack_hints(&hints::rows(set, set.omega, source)),
            _ => set.pack_hints(&hints::rows(set, count, source)),
        };
        match shape {
            18..22 => self.put_z_at_its_bound(&mut forgery, source),
            22..28 => self.put_w_on_an_edge(&mut forgery, source),
            28 => forgery.enlarge_key(source),
            29 => {
                let (largest, is_mixed) = (set.z_bound() - 1, source.dice.bool());
                let mut z = vec![Poly::ZERO; set.l];
                for poly in &mut z {
                    poly.0.fill_with(|| if is_mixed && source.dice.bool() { Q - largest } else { largest });
                }
                forgery = Forgery::new(set, z);
                forgery.enlarge_key(source);
            }
            _ => {}
        }
        // A context that is too long would hide any other oddity.
        let context = if shape >= 30 { context(source) } else { Vec::new() };
        forgery.case(Message { text: &text(source), context: &context })
    }

    fn put_z_at_its_bound(&self, forgery: &mut Forgery, source: &mut Source) {
        let (bound, gamma1) = (self.set.z_bound(), self.set.gamma1);
        let size = source.roll(&[bound - 1, bound - 1, bound, bound, bound + 1, gamma1 - 1, gamma1]);
        // The encoding has room for gamma1, and not for its negative.
        let value = if size < gamma1 && source.dice.bool() { Q - size } else { size };
        forgery.set_z(Place { row: position(self.set.l, source), index: position(N, source) }, value);
    }

    /// The edges are where the high part changes and, under a hint, where the low part changes sign.
    fn put_w_on_an_edge(&self, forgery: &mut Forgery, source: &mut Source) {
        let set = self.set;
        // The last multiple is q - 1, whose high part wraps to zero.
        let multiple = 2 * set.gamma2 * position(set.high_values() as usize + 1, source) as u32;
        let low = source.roll(&[0, 0, 1, Q - 1, set.gamma2, Q - set.gamma2, Q - set.gamma2 + 1]);
        let Some(place) = forgery.aim(Poly::plus(multiple, low), source) else { return };
        let mut rows = vec![Vec::new(); set.k];
        if source.dice.u8(..4) > 0 {
            rows[place.row].push(place.index as u8);
        }
        forgery.hints = set.pack_hints(&rows);
        if source.dice.u8(..3) == 0 {
            forgery.misround(place, source.dice.bool());
        }
    }
}

/// Mostly short, and at times of several blocks of SHAKE256.
fn text(source: &mut Source) -> Vec<u8> {
    if source.dice.u8(..4) == 0 { source.blocks(136, 256) } else { source.rest().to_vec() }
}

fn context(source: &mut Source) -> Vec<u8> {
    match source.dice.u8(..8) {
        0..3 => Vec::new(),
        3 | 4 => source.up_to(LONGEST_CONTEXT),
        5 | 6 => source.filler(LONGEST_CONTEXT),
        _ => source.one_of(&[256, 256, 257, 512]),
    }
}
