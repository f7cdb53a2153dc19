//! Throwaway signers, and honest runs of the protocol among them.

use std::sync::LazyLock;

use fastrand::Rng;

use super::protocol::*;
use super::spec::{AGGREGATE, AGGREGATE_KEYS, AGGREGATE_NONCES, CHECK_SHARES, SIGN, SORT_KEYS};
use crate::case::Case;
use crate::primitives::curve::{Curve, Secp256k1 as K};

/// A scalar with its multiple of the generator, to serve as a key or as half of a nonce.
#[derive(Clone, Copy)]
pub struct Pair {
    pub secret: Scalar,
    pub point: Point,
    pub encoded: [u8; POINT_LENGTH],
}

/// Signers whose keys are aggregated and tweaked.
#[derive(Clone)]
pub struct Party {
    pub signers: Vec<Pair>,
    pub tweaks: Vec<u8>,
    pub keys: KeyAggContext,
}

/// Pairs and parties are made once, so that a case costs the generator one multiplication.
pub static PAIRS: LazyLock<Vec<Pair>> = LazyLock::new(|| {
    let mut dice = Rng::with_seed(0);
    let (one, two) = (Pair::of(Scalar::ONE), Pair::of(Scalar::from(2u64)));
    let random = std::iter::repeat_with(|| Pair::of(K::random(&mut dice)));
    [one, two].into_iter().chain(random).take(32).flat_map(|pair| [pair, pair.negated()]).collect()
});

pub static PARTIES: LazyLock<Vec<Party>> = LazyLock::new(|| {
    let mut dice = Rng::with_seed(1);
    let party = |at: usize| {
        let mut party = Party::of(signers(&mut dice));
        for _ in 0..[0, 0, 1, 1, 2, 4][at % 6] {
            let tweak = if dice.u8(..8) == 0 { Scalar::ZERO } else { K::random(&mut dice) };
            party = party.tweaked(tweak, dice.bool());
        }
        party
    };
    (0..96).map(party).collect()
});

impl Pair {
    pub fn of(secret: Scalar) -> Self {
        let point = times_generator(secret);
        Pair { secret, point, encoded: compress(point) }
    }

    pub fn any(dice: &mut Rng) -> Self {
        PAIRS[dice.usize(..PAIRS.len())]
    }

    pub fn negated(mut self) -> Self {
        self.encoded[0] ^= 1;
        Pair { secret: -self.secret, point: -self.point, ..self }
    }
}

/// A few keys. Often some are the same, or share their x.
pub fn signers(dice: &mut Rng) -> Vec<Pair> {
    let count = [1, 2, 2, 2, 3, 3, 4, 5][dice.usize(..8)];
    let mut signers: Vec<Pair> = (0..count).map(|_| Pair::any(dice)).collect();
    let (from, to) = (signers[dice.usize(..count)], dice.usize(..count));
    match dice.u8(..8) {
        0 => signers.fill(from),
        1 => signers[to] = from,
        2 => signers[to] = from.negated(),
        // The second key is then not the second in the list.
        3 => signers.insert(0, signers[0]),
        _ => {}
    }
    signers
}

pub fn tweak_record(tweak: &[u8], is_x_only: bool) -> Vec<u8> {
    [&[u8::from(is_x_only)], tweak].concat()
}

impl Party {
    pub fn of(signers: Vec<Pair>) -> Self {
        let keys: Vec<&[u8]> = signers.iter().map(|signer| signer.encoded.as_slice()).collect();
        let keys = KeyAggContext::new(&keys, &[]).expect("the keys are valid");
        Party { signers, tweaks: Vec::new(), keys }
    }

    fn tweaked(mut self, tweak: Scalar, is_x_only: bool) -> Self {
        let record = tweak_record(&K::word(tweak), is_x_only);
        self.tweaks.extend(&record);
        Party { keys: self.keys.tweaked(&record).expect("a random tweak doesn't cancel the key"), ..self }
    }

    /// The record of a further tweak that takes the key to infinity.
    pub fn cancelling_tweak(&self, is_x_only: bool) -> Vec<u8> {
        let weighted =
            self.signers.iter().map(|signer| self.keys.coefficient(&signer.encoded) * signer.secret);
        let secret = self.keys.sign * weighted.sum::<Scalar>() + self.keys.tweak;
        let is_negated_first = is_x_only && self.keys.encoded[0] == 3;
        tweak_record(&K::word(if is_negated_first { secret } else { -secret }), is_x_only)
    }
}

/// Everything that is sent in one signing, as bytes that can then be spoilt.
#[derive(Default)]
pub struct Transcript {
    pub public_keys: Vec<Vec<u8>>,
    pub tweaks: Vec<u8>,
    pub message: Vec<u8>,
    pub public_nonces: Vec<Vec<u8>>,
    pub aggregate_nonce: Vec<u8>,
    pub shares: Vec<Vec<u8>>,
    /// These two are one signer's.
    pub secret_key: Vec<u8>,
    pub secret_nonce: Vec<u8>,
}

impl Transcript {
    /// `nonces` has one for each signer, and `signer` says whose secrets to keep.
    pub fn honest(party: &Party, nonces: &[[Pair; 2]], message: Vec<u8>, signer: usize) -> Self {
        let points: Vec<[Point; 2]> = nonces.iter().map(|nonce| nonce.map(|half| half.point)).collect();
        let sum = nonce_agg(&points);
        let session = Session::new(&party.keys, sum, &message);
        let share = |(key, nonce): (&Pair, &[Pair; 2])| {
            K::word(session.sign(key.secret, &key.encoded, nonce.map(|half| half.secret))).to_vec()
        };
        let (key, [first, second]) = (party.signers[signer], nonces[signer]);
        Transcript {
            public_keys: party.signers.iter().map(|signer| signer.encoded.to_vec()).collect(),
            tweaks: party.tweaks.clone(),
            public_nonces: nonces.iter().map(encode_pairs).collect(),
            aggregate_nonce: encode_nonce(sum),
            shares: party.signers.iter().zip(nonces).map(share).collect(),
            secret_key: K::word(key.secret).to_vec(),
            secret_nonce: [&K::word(first.secret)[..], &K::word(second.secret), &key.encoded].concat(),
            message,
        }
    }

    /// For any operation but `generate-nonce`.
    pub fn case(&self, operation: u16) -> Case {
        let case = Case::new(operation);
        let session = || case.clone().list(&self.public_keys).bytes(&self.tweaks).bytes(&self.message);
        match operation {
            SORT_KEYS => case.list(&self.public_keys),
            AGGREGATE_KEYS => case.list(&self.public_keys).bytes(&self.tweaks),
            AGGREGATE_NONCES => case.list(&self.public_nonces),
            SIGN => session().bytes(&self.aggregate_nonce).bytes(&self.secret_key).bytes(&self.secret_nonce),
            CHECK_SHARES => session().list(&self.public_nonces).list(&self.shares),
            AGGREGATE => session().bytes(&self.aggregate_nonce).list(&self.shares),
            _ => unreachable!("a nonce is made before there is a transcript"),
        }
    }
}

pub fn encode_pairs(nonce: &[Pair; 2]) -> Vec<u8> {
    [nonce[0].encoded, nonce[1].encoded].concat()
}
