//! K-PKE and ML-KEM's internal algorithms: FIPS 203, sections 5 and 6. Nothing here checks its input.

use super::algebra::{KEY_WIDTH, Poly, compress, decode, decompress, dot, encode, matrix, noise};
use crate::primitives::lattice::hashes::{sha3_256, sha3_512, shake256};
use crate::primitives::lattice::keys::KeyPair;

/// A row of table 2.
pub struct Parameters {
    pub name: &'static str,
    pub k: usize,
    eta1: usize,
    pub du: usize,
    pub dv: usize,
}

pub const SETS: &[Parameters] = &[
    Parameters { name: "ml-kem-512", k: 2, eta1: 3, du: 10, dv: 4 },
    Parameters { name: "ml-kem-768", k: 3, eta1: 2, du: 10, dv: 4 },
    Parameters { name: "ml-kem-1024", k: 4, eta1: 2, du: 11, dv: 5 },
];

const ETA2: usize = 2;
pub const SEED_LENGTH: usize = 64;
pub const MESSAGE_LENGTH: usize = 32;
pub const SHARED_LENGTH: usize = 32;

/// The parts of a decapsulation key.
pub struct SecretKey<'a> {
    pub s: &'a [u8],
    pub public: &'a [u8],
    pub hash: &'a [u8],
    pub z: &'a [u8],
}

pub struct Encapsulation {
    pub ciphertext: Vec<u8>,
    pub shared: Vec<u8>,
}

pub struct Decapsulation {
    pub shared: Vec<u8>,
    /// The message encrypts to the same ciphertext again.
    pub is_accepted: bool,
    /// What was rounded to the message's bits.
    pub w: Poly,
}

/// A ciphertext, decompressed.
pub struct Ciphertext {
    /// Transformed.
    pub u: Vec<Poly>,
    pub v: Poly,
}

impl SecretKey<'_> {
    pub fn to_bytes(&self) -> Vec<u8> {
        [self.s, self.public, self.hash, self.z].concat()
    }
}

impl Parameters {
    /// Of the vector at the start of either key.
    pub fn vector_length(&self) -> usize {
        32 * KEY_WIDTH * self.k
    }

    pub fn public_length(&self) -> usize {
        self.vector_length() + 32
    }

    pub fn secret_length(&self) -> usize {
        self.vector_length() + self.public_length() + 64
    }

    /// Of the first part of a ciphertext.
    pub fn u_length(&self) -> usize {
        32 * self.du * self.k
    }

    pub fn ciphertext_length(&self) -> usize {
        self.u_length() + 32 * self.dv
    }

    pub fn split<'a>(&self, secret_key: &'a [u8]) -> SecretKey<'a> {
        let (s, rest) = secret_key.split_at(self.vector_length());
        let (public, rest) = rest.split_at(self.public_length());
        let (hash, z) = rest.split_at(32);
        SecretKey { s, public, hash, z }
    }

    /// Algorithms 13 and 16. The seed is d, and then z.
    pub fn generate_key(&self, seed: &[u8]) -> KeyPair {
        let (d, z) = seed.split_at(32);
        let seeds = sha3_512(&[d, &[self.k as u8]]);
        let (rho, sigma) = seeds.split_at(32);
        let small = |counter| noise(sigma, counter, self.eta1).ntt();
        let s: Vec<Poly> = (0..self.k).map(small).collect();
        let a = matrix(rho, self.k);
        let t: Vec<Poly> = (0..self.k).map(|row| dot(&a[row], &s) + small(self.k + row)).collect();
        let public = [&encode(&t, KEY_WIDTH), rho].concat();
        let secret = SecretKey { s: &encode(&s, KEY_WIDTH), public: &public, hash: &sha3_256(&[&public]), z };
        KeyPair { secret: secret.to_bytes(), public }
    }

    /// Algorithm 17.
    pub fn encapsulate(&self, public_key: &[u8], message: &[u8]) -> Encapsulation {
        self.encapsulate_with_hash(public_key, &sha3_256(&[public_key]), message)
    }

    /// Algorithm 18.
    pub fn decapsulate(&self, key: &SecretKey, ciphertext: &[u8]) -> Decapsulation {
        let Ciphertext { u, v } = self.decode_ciphertext(ciphertext);
        let w = v - dot(&decode(key.s, KEY_WIDTH), &u).inverse_ntt();
        let again = self.encapsulate_with_hash(key.public, key.hash, &encode(&[compress(w, 1)], 1));
        let is_accepted = again.ciphertext == ciphertext;
        let shared = if is_accepted { again.shared } else { shake256(&[key.z, ciphertext], SHARED_LENGTH) };
        Decapsulation { shared, is_accepted, w }
    }

    /// The first steps of algorithm 15.
    pub fn decode_ciphertext(&self, ciphertext: &[u8]) -> Ciphertext {
        let (u, v) = ciphertext.split_at(self.u_length());
        Ciphertext {
            u: decode(u, self.du).into_iter().map(|u| decompress(u, self.du).ntt()).collect(),
            v: decompress(decode(v, self.dv)[0], self.dv),
        }
    }

    fn encapsulate_with_hash(&self, public_key: &[u8], hash: &[u8], message: &[u8]) -> Encapsulation {
        let seeds = sha3_512(&[message, hash]);
        let (shared, r) = seeds.split_at(SHARED_LENGTH);
        Encapsulation { ciphertext: self.encrypt(public_key, message, r), shared: shared.to_vec() }
    }

    /// Algorithm 14.
    fn encrypt(&self, public_key: &[u8], message: &[u8], r: &[u8]) -> Vec<u8> {
        let (t, rho) = public_key.split_at(self.vector_length());
        let a = matrix(rho, self.k);
        let y: Vec<Poly> = (0..self.k).map(|counter| noise(r, counter, self.eta1).ntt()).collect();
        let mut u = Vec::new();
        for column in 0..self.k {
            let product = dot(a.iter().map(|row| &row[column]), &y).inverse_ntt();
            u.push(compress(product + noise(r, self.k + column, ETA2), self.du));
        }
        let mu = decompress(decode(message, 1)[0], 1);
        let v = dot(&decode(t, KEY_WIDTH), &y).inverse_ntt() + noise(r, 2 * self.k, ETA2) + mu;
        [encode(&u, self.du), encode(&[compress(v, self.dv)], self.dv)].concat()
    }
}
