//! ML-DSA's internal algorithms: FIPS 204, section 6. Nothing here checks its input.

use super::algebra::{multiply, norm, transformed};
use super::encoding::{Hints, SecretKey, Signature, T0_TOP, decode, encode};
use super::parameters::{Parameters, Poly, T0_WIDTH, T1_WIDTH};
use crate::primitives::lattice::hashes::shake256;
use crate::primitives::lattice::keys::KeyPair;
use crate::primitives::lattice::ring::N;

/// Appendix C lets signing give up after so many attempts, and no fewer.
pub const MOST_ATTEMPTS: usize = 814;

/// What is signed.
#[derive(Clone, Copy, Default)]
pub struct Message<'a> {
    pub text: &'a [u8],
    pub context: &'a [u8],
}

impl Message<'_> {
    /// The representative mu, with the prefix of algorithm 2. The length of a context that is too long wraps.
    pub fn mu(&self, tr: &[u8]) -> Vec<u8> {
        shake256(&[tr, &[0, self.context.len() as u8], self.context, self.text], 64)
    }
}

/// The standard's tr.
pub fn hash_of_key(public_key: &[u8]) -> Vec<u8> {
    shake256(&[public_key], 64)
}

impl Parameters {
    /// Algorithm 6.
    pub fn generate_key(&self, seed: &[u8]) -> KeyPair {
        let seeds = shake256(&[seed, &[self.k as u8, self.l as u8]], 128);
        self.key_from_seeds(&seeds[..32], &seeds[32..96], &seeds[96..])
    }

    /// The same, from its second step.
    pub fn key_from_seeds(&self, rho: &[u8], rho_prime: &[u8], key: &[u8]) -> KeyPair {
        let s: Vec<Poly> =
            (0..self.l + self.k).map(|counter| self.sample_small(rho_prime, counter)).collect();
        self.complete_key(rho, key, &s[..self.l], &s[self.l..])
    }

    /// The same, from its fifth step.
    pub fn complete_key(&self, rho: &[u8], key: &[u8], s1: &[Poly], s2: &[Poly]) -> KeyPair {
        let (mut t1, mut t0) = (Vec::new(), Vec::new());
        for (product, &error) in self.matrix_times(rho, s1).into_iter().zip(s2) {
            let t = product.inverse_ntt() + error;
            // Algorithm 35.
            let high = t.map(|value| (value + T0_TOP - 1) >> T0_WIDTH);
            t0.push(t - high.map(|value| value << T0_WIDTH));
            t1.push(high);
        }
        let public = [rho, &encode(&t1, T1_WIDTH)].concat();
        let tr = hash_of_key(&public);
        let secret =
            SecretKey { rho: rho.to_vec(), key: key.to_vec(), tr, s1: s1.to_vec(), s2: s2.to_vec(), t0 };
        KeyPair { public, secret: self.encode_secret_key(&secret) }
    }

    /// Algorithm 7. `None` if so many attempts all fail.
    pub fn sign(
        &self,
        key: &SecretKey,
        message: Message,
        randomness: &[u8],
        attempts: usize,
    ) -> Option<Vec<u8>> {
        let mu = message.mu(&key.tr);
        let mask_seed = shake256(&[&key.key, randomness, &mu], 64);
        let [s1, s2, t0] = [&key.s1, &key.s2, &key.t0].map(|vector| transformed(vector));
        (0..attempts).find_map(|attempt| {
            let y = self.expand_mask(&mask_seed, attempt * self.l);
            let w: Vec<Poly> = self.matrix_times(&key.rho, &y).into_iter().map(Poly::inverse_ntt).collect();
            let challenge = self.challenge(&mu, &w, &vec![[false; N]; self.k]);
            let c = self.sample_in_ball(&challenge).ntt();
            let times_c = |transform: &Poly| multiply(&c, transform).inverse_ntt();

            let z: Vec<Poly> = y.iter().zip(&s1).map(|(&y, s1)| y + times_c(s1)).collect();
            if norm(&z) >= self.z_bound() {
                return None;
            }
            let mut rows = Vec::new();
            for row in 0..self.k {
                rows.push(self.make_hints(w[row] - times_c(&s2[row]), times_c(&t0[row]))?);
            }
            if rows.iter().map(Vec::len).sum::<usize>() > self.omega {
                return None;
            }
            Some(self.encode_signature(&Signature { challenge, z, hints: self.pack_hints(&rows) }))
        })
    }

    /// The indices of the hints in one row, where `r` is w - c s2. `None` if the row fails the attempt.
    fn make_hints(&self, r: Poly, ct0: Poly) -> Option<Vec<u8>> {
        let is_near_edge =
            |&value: &u32| self.decompose(value).low.unsigned_abs() >= self.gamma2 - self.beta();
        if r.0.iter().any(is_near_edge) || ct0.norm() >= self.gamma2 {
            return None;
        }
        let seen = r + ct0;
        let differs = |&at: &usize| self.decompose(r.0[at]).high != self.decompose(seen.0[at]).high;
        Some((0..N).filter(differs).map(|at| at as u8).collect())
    }

    /// Step 9 of algorithm 8: the signer's w, as nearly as a verifier can tell it.
    pub fn approximate_w(&self, public_key: &[u8], signature: &Signature) -> Vec<Poly> {
        let (rho, t1) = public_key.split_at(32);
        let c = self.sample_in_ball(&signature.challenge).ntt();
        let mut w = self.matrix_times(rho, &signature.z);
        for (w, t1) in w.iter_mut().zip(decode(t1, T1_WIDTH)) {
            *w = (*w - multiply(&c, &t1.map(|value| value << T0_WIDTH).ntt())).inverse_ntt();
        }
        w
    }

    /// The hash of the commitment, which is the high bits of `w` as the hints adjust them.
    pub fn challenge(&self, mu: &[u8], w: &[Poly], hints: &Hints) -> Vec<u8> {
        let mut w1 = w.to_vec();
        for (row, hints) in w1.iter_mut().zip(hints) {
            for (value, &is_hinted) in row.0.iter_mut().zip(hints) {
                *value = self.use_hint(*value, is_hinted);
            }
        }
        shake256(&[mu, &encode(&w1, self.w1_width())], self.challenge_length)
    }
}
