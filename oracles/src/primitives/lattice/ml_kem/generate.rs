//! Keys and ciphertexts, honest and at each edge.
//!
//! Encryption compresses hundreds of evenly spread coefficients, so a few dozen ordinary cases meet every edge of
//! that rounding. Decryption's edges are never met by chance, and need a key that is solved for.

use std::sync::OnceLock;

use super::algebra::{KEY_WIDTH, Poly, Q, decode, decompress, dot, encode, multiply, reciprocal};
use super::reading::EDGES;
use super::scheme::{Ciphertext, MESSAGE_LENGTH, Parameters, SEED_LENGTH, SecretKey};
use super::spec::{DECAPSULATE, ENCAPSULATE, GENERATE_KEY, decapsulation, encapsulation};
use crate::case::Case;
use crate::primitives::lattice::bits;
use crate::primitives::lattice::hashes::sha3_256;
use crate::primitives::lattice::keys::{EXPANDED, KeyPair, SEED, overlaid, position, resized};
use crate::primitives::lattice::ring::N;
use crate::source::Source;

const EXCHANGES: usize = 8;

pub struct Generator {
    set: &'static Parameters,
    /// Most cases start from one of these, since making another costs as much as a subject's answer.
    exchanges: [OnceLock<Exchange>; EXCHANGES],
}

/// A throwaway key, and an honest ciphertext for it.
#[derive(Clone)]
pub struct Exchange {
    pub seed: [u8; SEED_LENGTH],
    pub keys: KeyPair,
    pub message: Vec<u8>,
    pub ciphertext: Vec<u8>,
}

impl Exchange {
    pub fn new(set: &Parameters, seed: [u8; SEED_LENGTH], message: Vec<u8>) -> Self {
        let keys = set.generate_key(&seed);
        let ciphertext = set.encapsulate(&keys.public, &message).ciphertext;
        Exchange { seed, keys, message, ciphertext }
    }
}

impl Generator {
    pub fn new(set: &'static Parameters) -> Self {
        Generator { set, exchanges: Default::default() }
    }

    pub fn exchange(&self, number: usize) -> &Exchange {
        let make = || Exchange::new(self.set, [number as u8; _], sha3_256(&[&[number as u8]]).to_vec());
        self.exchanges[number].get_or_init(make)
    }

    pub fn case(&self, operation: u16, source: &mut Source) -> Case {
        let shape = source.below(32);
        let exchange = self.exchange(source.dice.usize(..EXCHANGES));
        match operation {
            GENERATE_KEY if shape == 31 => Case::new(operation).bytes(&resized(&exchange.seed, source)),
            GENERATE_KEY => Case::new(operation).bytes(&source.array::<SEED_LENGTH>()),
            ENCAPSULATE => {
                let public_key = self.public_key(shape, &exchange.keys.public, source);
                encapsulation(&public_key, &source.filler(MESSAGE_LENGTH))
            }
            DECAPSULATE => self.decapsulation(shape, exchange, source),
            _ => {
                let public_key = self.public_key(shape, &exchange.keys.public, source);
                Case::new(operation).bytes(&public_key).bytes(&exchange.seed)
            }
        }
    }

    fn public_key(&self, shape: usize, honest: &[u8], source: &mut Source) -> Vec<u8> {
        let mut key = honest.to_vec();
        let (t, rho) = key.split_at_mut(self.set.vector_length());
        match shape {
            0 => return overlaid(honest, source),
            1..7 => unreduce(t, source),
            7..12 => t.copy_from_slice(&self.extreme_vector(source)),
            // About one entry of a matrix in a hundred takes a fourth block of SHAKE128.
            12..18 => source.dice.fill(rho),
            31 => return resized(honest, source),
            _ => {}
        }
        key
    }

    fn decapsulation(&self, shape: usize, exchange: &Exchange, source: &mut Source) -> Case {
        let (mut key, mut ciphertext) = (exchange.keys.secret.clone(), exchange.ciphertext.clone());
        let (vector_length, parts) = (self.set.vector_length(), self.set.split(&exchange.keys.secret));
        match shape {
            0 => ciphertext = overlaid(&ciphertext, source),
            1..4 => {
                ciphertext = self.set.encapsulate(parts.public, &source.filler(MESSAGE_LENGTH)).ciphertext
            }
            4..12 => self.tamper(&mut ciphertext, source),
            12..14 => ciphertext = source.filler(ciphertext.len()),
            // A change to a high bit alters the message, and then even a partial comparison fails. Under this key it doesn't.
            14..17 => {
                self.tamper(&mut ciphertext, source);
                let w = decompress(decode(&exchange.message, 1)[0], 1);
                key = self.key_that_decrypts(&parts, &ciphertext, w);
            }
            17..20 => key = self.key_that_decrypts(&parts, &ciphertext, on_edges(&exchange.message, source)),
            20..22 => source.flip(&mut key[2 * vector_length + 32..][..32]),
            22 => source.flip(&mut key[vector_length..][..vector_length + 32]),
            23 => unreduce(&mut key[..vector_length], source),
            24 => key[..vector_length].copy_from_slice(&self.extreme_vector(source)),
            25 => {
                let mut public = parts.public.to_vec();
                unreduce(&mut public[..vector_length], source);
                ciphertext = self.set.encapsulate(&public, &exchange.message).ciphertext;
                key = SecretKey { public: &public, hash: &sha3_256(&[&public]), ..parts }.to_bytes();
            }
            26..29 => {
                if source.dice.bool() {
                    self.tamper(&mut ciphertext, source);
                }
                return decapsulation(&exchange.seed, &ciphertext, SEED);
            }
            29 if source.dice.bool() => key = resized(&key, source),
            29 => ciphertext = resized(&ciphertext, source),
            _ => {}
        }
        decapsulation(&key, &ciphertext, EXPANDED)
    }

    /// A small change, after which a ciphertext mostly decrypts as before. Only the comparison then rejects it.
    fn tamper(&self, ciphertext: &mut [u8], source: &mut Source) {
        let (length, bit) = (ciphertext.len(), 1 << source.dice.u8(..8));
        let (u, v) = ciphertext.split_at_mut(self.set.u_length());
        match source.dice.u8(..5) {
            0 => flip_lowest_bit(u, self.set.du, source),
            1 => flip_lowest_bit(v, self.set.dv, source),
            2 => [u, v][source.dice.usize(..2)].last_mut().into_iter().for_each(|byte| *byte ^= bit),
            // These cancel in a comparison that gathers differences by XOR.
            3 => {
                let first = source.dice.usize(..length - 32);
                ciphertext[first] ^= bit;
                ciphertext[first + source.roll(&[1, 8, 32])] ^= bit;
            }
            _ => ciphertext[position(length, source)] ^= bit,
        }
    }

    /// The key with its first secret polynomial changed, so that the ciphertext decrypts to `w`. The hash in a key
    /// doesn't cover the secret vector, so the key still passes the standard's check.
    fn key_that_decrypts(&self, key: &SecretKey, ciphertext: &[u8], w: Poly) -> Vec<u8> {
        let Ciphertext { u, v } = self.set.decode_ciphertext(ciphertext);
        let mut s = decode(key.s, KEY_WIDTH);
        let first_term = (v - w).ntt() - dot(&s[1..], &u[1..]);
        s[0] = multiply(&first_term, &reciprocal(&u[0]));
        SecretKey { s: &encode(&s, KEY_WIDTH), ..*key }.to_bytes()
    }

    /// On these, sums that are reduced late grow most.
    fn extreme_vector(&self, source: &mut Source) -> Vec<u8> {
        let values = [(); 2].map(|()| source.roll(&[0, 1, Q / 2, Q / 2 + 1, Q - 1, Q - 1]));
        let mut vector = vec![Poly::ZERO; self.set.k];
        for poly in &mut vector {
            poly.0.fill_with(|| source.roll(&values));
        }
        encode(&vector, KEY_WIDTH)
    }
}

/// Coefficients that only just round to the message, or at times with one that only just doesn't.
fn on_edges(message: &[u8], source: &mut Source) -> Poly {
    let bits = decode(message, 1)[0];
    let mut w = Poly::ZERO;
    for at in 0..N {
        w.0[at] = source.roll(&EDGES[bits.0[at] as usize]);
    }
    if source.dice.u8(..4) == 0 {
        let at = position(N, source);
        w.0[at] = source.roll(&EDGES[1 - bits.0[at] as usize]);
    }
    w
}

/// Raises one coefficient of a key's vector to q or more. Half of the time its residue is kept, if that fits.
fn unreduce(vector: &mut [u8], source: &mut Source) {
    let values: Vec<u32> = bits::unpack(vector, KEY_WIDTH).flatten().collect();
    let start = position(values.len(), source);
    let small = (start..values.len()).find(|&at| values[at] + Q < 1 << KEY_WIDTH);
    match small.filter(|_| source.dice.bool()) {
        Some(at) => bits::overwrite(vector, KEY_WIDTH, at, values[at] + Q),
        None => bits::overwrite(vector, KEY_WIDTH, start, source.roll(&[Q, Q, Q + 1, 0xfff])),
    }
}

fn flip_lowest_bit(packed: &mut [u8], width: usize, source: &mut Source) {
    let place = width * position(8 * packed.len() / width, source);
    packed[place / 8] ^= 1 << (place % 8);
}
