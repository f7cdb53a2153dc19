//! Keys, signatures and hints as bytes: FIPS 204, sections 7.1 and 7.2.

use super::parameters::{Parameters, Poly, T0_WIDTH};
use crate::primitives::lattice::bits;
use crate::primitives::lattice::ring::{N, Polynomial};

/// The greatest coefficient of t0.
pub const T0_TOP: u32 = 1 << (T0_WIDTH - 1);

pub struct SecretKey {
    pub rho: Vec<u8>,
    /// The standard's K.
    pub key: Vec<u8>,
    pub tr: Vec<u8>,
    pub s1: Vec<Poly>,
    pub s2: Vec<Poly>,
    pub t0: Vec<Poly>,
}

pub struct Signature {
    pub challenge: Vec<u8>,
    pub z: Vec<Poly>,
    /// Still packed, since they may be malformed: omega indices, and then where each row's indices end.
    pub hints: Vec<u8>,
}

/// By row and coefficient.
pub type Hints = Vec<[bool; N]>;

impl Parameters {
    /// Algorithm 24.
    pub fn encode_secret_key(&self, key: &SecretKey) -> Vec<u8> {
        let [s1, s2] = [&key.s1, &key.s2].map(|s| encode_below(s, self.eta, self.s_width()));
        [key.rho.as_slice(), &key.key, &key.tr, &s1, &s2, &encode_below(&key.t0, T0_TOP, T0_WIDTH)].concat()
    }

    /// Algorithm 25. A coefficient of s1 or s2 may come out below -eta.
    pub fn decode_secret_key(&self, bytes: &[u8]) -> SecretKey {
        let (s1, rest) = bytes[128..].split_at(32 * self.l * self.s_width());
        let (s2, t0) = rest.split_at(32 * self.k * self.s_width());
        SecretKey {
            rho: bytes[..32].to_vec(),
            key: bytes[32..64].to_vec(),
            tr: bytes[64..128].to_vec(),
            s1: decode_below(s1, self.eta, self.s_width()),
            s2: decode_below(s2, self.eta, self.s_width()),
            t0: decode_below(t0, T0_TOP, T0_WIDTH),
        }
    }

    /// Algorithm 26.
    pub fn encode_signature(&self, signature: &Signature) -> Vec<u8> {
        let z = encode_below(&signature.z, self.gamma1, self.z_width());
        [signature.challenge.as_slice(), &z, &signature.hints].concat()
    }

    /// Algorithm 27, but for the hints.
    pub fn decode_signature(&self, bytes: &[u8]) -> Signature {
        let (challenge, rest) = bytes.split_at(self.challenge_length);
        let (z, hints) = rest.split_at(32 * self.l * self.z_width());
        Signature {
            challenge: challenge.to_vec(),
            z: decode_below(z, self.gamma1, self.z_width()),
            hints: hints.to_vec(),
        }
    }

    /// Algorithm 20, from each row's indices in the order given. There are at most omega in all.
    pub fn pack_hints(&self, rows: &[Vec<u8>]) -> Vec<u8> {
        let (mut bytes, mut ends) = (Vec::new(), Vec::new());
        for row in rows {
            bytes.extend(row);
            ends.push(bytes.len() as u8);
        }
        bytes.resize(self.omega, 0);
        [bytes, ends].concat()
    }

    /// The checks of algorithm 21. Returns the class of the first that fails.
    pub fn flaw_in_hints(&self, bytes: &[u8]) -> Option<&'static str> {
        let (indices, ends) = bytes.split_at(self.omega);
        let mut start = 0;
        for end in ends.iter().map(|&end| usize::from(end)) {
            if end > self.omega {
                return Some("too-many-hints");
            }
            if end < start {
                return Some("falling-hint-count");
            }
            if let Some(pair) = indices[start..end].windows(2).find(|pair| pair[0] >= pair[1]) {
                return Some(if pair[0] == pair[1] { "repeated-hint" } else { "unordered-hints" });
            }
            start = end;
        }
        indices[start..].iter().any(|&byte| byte != 0).then_some("hint-padding")
    }

    /// The rest of algorithm 21. Malformed hints come out as a decoder with no checks would have them.
    pub fn unpack_hints(&self, bytes: &[u8]) -> Hints {
        let (mut hints, mut start) = (vec![[false; N]; self.k], 0);
        for (row, &end) in hints.iter_mut().zip(&bytes[self.omega..]) {
            for &index in bytes.iter().take(end.into()).skip(start) {
                row[usize::from(index)] = true;
            }
            start = end.into();
        }
        hints
    }
}

/// Algorithm 16.
pub fn encode(vector: &[Poly], width: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(vector.len() * 32 * width);
    vector.iter().for_each(|poly| bits::pack(&mut bytes, &poly.0, width));
    bytes
}

/// Algorithm 18.
pub fn decode(bytes: &[u8], width: usize) -> Vec<Poly> {
    bits::unpack(bytes, width).map(Polynomial).collect()
}

/// Algorithm 17: each coefficient as its distance below `top`.
pub fn encode_below(vector: &[Poly], top: u32, width: usize) -> Vec<u8> {
    let distances: Vec<Poly> = vector.iter().map(|poly| poly.map(|value| Poly::minus(top, value))).collect();
    encode(&distances, width)
}

/// Algorithm 19.
pub fn decode_below(bytes: &[u8], top: u32, width: usize) -> Vec<Poly> {
    decode(bytes, width).into_iter().map(|poly| poly.map(|distance| Poly::minus(top, distance))).collect()
}
