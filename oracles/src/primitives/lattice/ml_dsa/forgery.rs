//! Signatures with any z and any hints, under public keys that need no secret.
//!
//! A verifier's w is A z - c t1 2^d. Where t1 is zero, that doesn't depend on the challenge, which can then simply be
//! computed. So a signature can be right in all but one respect, and only the check for that can refuse it.

use super::encoding::{Signature, encode};
use super::parameters::{Parameters, Poly, Q, T1_WIDTH};
use super::scheme::{Message, hash_of_key};
use super::spec::{VERIFY, case_on};
use crate::case::Case;
use crate::primitives::lattice::keys::position;
use crate::primitives::lattice::ring::N;
use crate::source::Source;

#[derive(Clone)]
pub struct Forgery {
    set: &'static Parameters,
    pub public_key: Vec<u8>,
    pub z: Vec<Poly>,
    pub hints: Vec<u8>,
    /// A z, for the challenge to be made from.
    w: Vec<Poly>,
}

/// Where a coefficient is in a vector.
#[derive(Clone, Copy)]
pub struct Place {
    pub row: usize,
    pub index: usize,
}

impl Forgery {
    /// With no hints, under the key of all zeros.
    pub fn new(set: &'static Parameters, z: Vec<Poly>) -> Self {
        let w = set.matrix_times(&[0; 32], &z).into_iter().map(Poly::inverse_ntt).collect();
        Forgery { set, public_key: vec![0; set.public_length()], z, hints: vec![0; set.omega + set.k], w }
    }

    pub fn random(set: &'static Parameters, dice: &mut fastrand::Rng) -> Self {
        let largest = set.z_bound() - 2;
        let mut z = vec![Poly::ZERO; set.l];
        for poly in &mut z {
            poly.0.fill_with(|| Poly::minus(dice.u32(..=2 * largest), largest));
        }
        Forgery::new(set, z)
    }

    pub fn case(&self, message: Message) -> Case {
        let set = self.set;
        let mu = message.mu(&hash_of_key(&self.public_key));
        let challenge = set.challenge(&mu, &self.w, &set.unpack_hints(&self.hints));
        let signature = Signature { challenge, z: self.z.clone(), hints: self.hints.clone() };
        case_on(VERIFY, &self.public_key, message).bytes(&set.encode_signature(&signature))
    }

    /// Gives one coefficient of z this value.
    pub fn set_z(&mut self, place: Place, value: u32) {
        let change = Poly::minus(value, self.z[place.row].0[place.index]);
        self.z[place.row].0[place.index] = value;
        for (row, w) in self.w.iter_mut().enumerate() {
            let entry = entry_of_matrix(self.set, row, place.row);
            for at in 0..N {
                // Multiplying by a power of X shifts, and what wraps around changes sign.
                let (term, shifted) = (Poly::times(change, entry.0[at]), at + place.index);
                let sum = &mut w.0[shifted % N];
                *sum = if shifted < N { Poly::plus(*sum, term) } else { Poly::minus(*sum, term) };
            }
        }
    }

    /// Changes the first coefficient of z, within its bound, so that some coefficient of w is `target`.
    /// One place in 8 or in 32 can be brought there.
    pub fn aim(&mut self, target: u32, source: &mut Source) -> Option<Place> {
        let (row, start) = (position(self.set.k, source), position(N, source));
        let entry = entry_of_matrix(self.set, row, 0);
        for index in (start..N).chain(0..start) {
            let change =
                Poly::times(Poly::minus(target, self.w[row].0[index]), Poly::inverse(entry.0[index]));
            let value = Poly::plus(self.z[0].0[0], change);
            if value.min(Q - value) < self.set.z_bound() - 1 {
                self.set_z(Place { row: 0, index: 0 }, value);
                return Some(Place { row, index });
            }
        }
        None
    }

    /// Makes the challenge as a verifier would that has this coefficient of w wrong by one.
    pub fn misround(&mut self, place: Place, is_upward: bool) {
        let value = &mut self.w[place.row].0[place.index];
        *value = if is_upward { Poly::plus(*value, 1) } else { Poly::minus(*value, 1) };
    }

    /// Gives t1 its largest value in some or all places. Times 2^d that is -1, so w hardly moves and the signature
    /// mostly stays valid, while the verifier's unreduced products are at their largest.
    pub fn enlarge_key(&mut self, source: &mut Source) {
        let (largest, is_everywhere) = ((1 << T1_WIDTH) - 1, source.dice.bool());
        let mut t1 = vec![Poly::ZERO; self.set.k];
        for poly in &mut t1 {
            poly.0.fill_with(|| if is_everywhere || source.dice.bool() { largest } else { 0 });
        }
        self.public_key[32..].copy_from_slice(&encode(&t1, T1_WIDTH));
    }
}

fn entry_of_matrix(set: &Parameters, row: usize, column: usize) -> Poly {
    set.matrix(&[0; 32])[row][column].inverse_ntt()
}
