//! The algorithms of BIP 327, under their names there. An error is the class of what is wrong.

use sha2::{Digest, Sha256};

use crate::primitives::curve::{Curve, Group, Secp256k1 as K, Word, is_odd};

pub type Scalar = <K as Curve>::Scalar;
pub type Point = <K as Curve>::Point;
pub type Checked<T> = Result<T, &'static str>;

pub const POINT_LENGTH: usize = 33;
pub const TWEAK_LENGTH: usize = 33;
const INFINITY: [u8; POINT_LENGTH] = [0; POINT_LENGTH];

/// The keys and what they add up to.
#[derive(Clone)]
pub struct KeyAggContext {
    list_hash: Word,
    second_key: Option<Vec<u8>>,
    pub key: Point,
    /// The key, compressed.
    pub encoded: [u8; POINT_LENGTH],
    /// The key is `sign` times the untweaked key, plus `tweak` times the generator.
    pub sign: Scalar,
    pub tweak: Scalar,
}

impl KeyAggContext {
    /// KeyAgg, and then ApplyTweak for each record of `tweaks`.
    pub fn new(keys: &[&[u8]], tweaks: &[u8]) -> Checked<Self> {
        let first = keys.first().ok_or("no-signers")?;
        let mut context = KeyAggContext {
            list_hash: tagged("KeyAgg list", keys),
            second_key: keys.iter().find(|key| key != &first).map(|key| key.to_vec()),
            key: Point::IDENTITY,
            encoded: INFINITY,
            sign: Scalar::ONE,
            tweak: Scalar::ZERO,
        };
        for key in keys {
            context.key += public_key(key)? * context.coefficient(key);
        }
        context.encoded = compress(context.key);
        tweaks.chunks(TWEAK_LENGTH).try_fold(context, Self::tweaked)
    }

    pub fn tweaked(self, record: &[u8]) -> Checked<Self> {
        let tweak = scalar(&record[1..], "tweak-out-of-range")?;
        let is_negated = record[0] & 1 == 1 && self.encoded[0] == 3;
        let (key, sign) = if is_negated { (-self.key, -Scalar::ONE) } else { (self.key, Scalar::ONE) };
        let key = key + times_generator(tweak);
        if key == Point::IDENTITY {
            return Err("key-at-infinity");
        }
        let (sign, tweak) = (sign * self.sign, tweak + sign * self.tweak);
        Ok(KeyAggContext { key, encoded: compress(key), sign, tweak, ..self })
    }

    /// KeyAggCoeff.
    pub fn coefficient(&self, key: &[u8]) -> Scalar {
        if self.second_key.as_deref() == Some(key) {
            return Scalar::ONE;
        }
        K::reduce(&tagged("KeyAgg coefficient", &[&self.list_hash, key]))
    }

    pub fn x(&self) -> &[u8] {
        &self.encoded[1..]
    }
}

/// What NonceGen is given besides its seed.
pub struct NonceInputs<'a> {
    pub secret_key: Option<Word>,
    pub public_key: &'a [u8],
    /// Empty if there is none.
    pub aggregate_key: &'a [u8],
    pub message: Option<&'a [u8]>,
    pub extra: &'a [u8],
}

/// The two secret halves of a nonce.
pub fn nonce_gen(seed: &Word, inputs: &NonceInputs) -> [Scalar; 2] {
    let mask = tagged("MuSig/aux", &[seed]);
    let seed: Word = inputs.secret_key.map_or(*seed, |key| std::array::from_fn(|at| key[at] ^ mask[at]));
    let message = match inputs.message {
        Some(message) => [&[1], &(message.len() as u64).to_be_bytes()[..], message].concat(),
        None => vec![0],
    };
    [0, 1].map(|half| {
        let parts: [&[u8]; 9] = [
            &seed,
            &[inputs.public_key.len() as u8],
            inputs.public_key,
            &[inputs.aggregate_key.len() as u8],
            inputs.aggregate_key,
            &message,
            &(inputs.extra.len() as u32).to_be_bytes(),
            inputs.extra,
            &[half],
        ];
        K::reduce(&tagged("MuSig/nonce", &parts))
    })
}

/// NonceAgg.
pub fn nonce_agg(nonces: &[[Point; 2]]) -> [Point; 2] {
    [0, 1].map(|half| nonces.iter().map(|nonce| nonce[half]).sum())
}

/// What GetSessionValues returns.
pub struct Session<'a> {
    keys: &'a KeyAggContext,
    /// b, the weight of each nonce's second half.
    weight: Scalar,
    /// R, compressed.
    nonce: [u8; POINT_LENGTH],
    /// e, negated if the key's y is odd.
    challenge: Scalar,
}

impl<'a> Session<'a> {
    pub fn new(keys: &'a KeyAggContext, aggregate_nonce: [Point; 2], message: &[u8]) -> Self {
        let weight =
            K::reduce(&tagged("MuSig/noncecoef", &[&encode_nonce(aggregate_nonce), keys.x(), message]));
        let sum = aggregate_nonce[0] + aggregate_nonce[1] * weight;
        let nonce = compress(if sum == Point::IDENTITY { Point::GENERATOR } else { sum });
        let challenge = K::reduce(&tagged("BIP0340/challenge", &[&nonce[1..], keys.x(), message]));
        Session { keys, weight, nonce, challenge: challenge * sign_of(&keys.encoded) }
    }

    /// Sign.
    pub fn sign(&self, secret_key: Scalar, public_key: &[u8], [first, second]: [Scalar; 2]) -> Scalar {
        sign_of(&self.nonce) * (first + self.weight * second) + self.key_factor(public_key) * secret_key
    }

    /// PartialSigVerifyInternal.
    pub fn verifies(&self, share: Scalar, key: &[u8], [first, second]: [Point; 2]) -> Checked<bool> {
        let nonce = first + second * self.weight;
        let nonce = if self.nonce[0] == 3 { -nonce } else { nonce };
        Ok(times_generator(share) == nonce + public_key(key)? * self.key_factor(key))
    }

    /// PartialSigAgg: the s of the signature.
    pub fn sum(&self, shares: &[Scalar]) -> Scalar {
        shares.iter().sum::<Scalar>() + self.challenge * self.keys.tweak
    }

    pub fn signature(&self, s: Scalar) -> Vec<u8> {
        [&self.nonce[1..], &K::word(s)].concat()
    }

    /// Whether BIP 340 accepts the signature: its equation gives the point with R's x and an even y.
    pub fn is_valid(&self, s: Scalar) -> bool {
        let nonce = compress(times_generator(s) - self.keys.key * self.challenge);
        nonce[0] == 2 && nonce[1..] == self.nonce[1..]
    }

    fn key_factor(&self, key: &[u8]) -> Scalar {
        self.challenge * self.keys.coefficient(key) * self.keys.sign
    }
}

pub fn public_key(bytes: &[u8]) -> Checked<Point> {
    if bytes.len() != POINT_LENGTH {
        return Err("wrong-length");
    }
    decompress(bytes).ok_or("invalid-key")
}

pub fn public_nonce(bytes: &[u8]) -> Checked<[Point; 2]> {
    let nonce = aggregate_nonce(bytes)?;
    if nonce.contains(&Point::IDENTITY) { Err("invalid-nonce") } else { Ok(nonce) }
}

pub fn aggregate_nonce(bytes: &[u8]) -> Checked<[Point; 2]> {
    if bytes.len() != 2 * POINT_LENGTH {
        return Err("wrong-length");
    }
    let half = |bytes: &[u8]| match bytes == INFINITY {
        true => Ok(Point::IDENTITY),
        false => decompress(bytes).ok_or("invalid-nonce"),
    };
    Ok([half(&bytes[..POINT_LENGTH])?, half(&bytes[POINT_LENGTH..])?])
}

pub fn encode_nonce(nonce: [Point; 2]) -> Vec<u8> {
    nonce.map(compress).concat()
}

/// From 0 to n - 1.
pub fn scalar(bytes: &[u8], out_of_range: &'static str) -> Checked<Scalar> {
    let word: &Word = bytes.try_into().map_err(|_| "wrong-length")?;
    if *word < K::ORDER { Ok(K::reduce(word)) } else { Err(out_of_range) }
}

/// From 1 to n - 1.
pub fn secret(bytes: &[u8]) -> Checked<Scalar> {
    K::scalar(bytes.try_into().map_err(|_| "wrong-length")?).ok_or("invalid-secret")
}

pub fn times_generator(scalar: Scalar) -> Point {
    <Point as Group>::generator() * scalar
}

/// The point at infinity is all zeros.
pub fn compress(point: Point) -> [u8; POINT_LENGTH] {
    let mut bytes = INFINITY;
    if let Some((x, y)) = K::coordinates(point) {
        bytes[0] = 2 + u8::from(is_odd(&y));
        bytes[1..].copy_from_slice(&x);
    }
    bytes
}

fn decompress(bytes: &[u8]) -> Option<Point> {
    match bytes {
        [prefix @ (2 | 3), x @ ..] => K::lift(x.try_into().ok()?, *prefix == 3),
        _ => None,
    }
}

/// One for a compressed point whose y is even, and otherwise minus one.
fn sign_of(point: &[u8]) -> Scalar {
    if point[0] == 3 { -Scalar::ONE } else { Scalar::ONE }
}

fn tagged(tag: &str, parts: &[&[u8]]) -> Word {
    let tag = Sha256::digest(tag);
    parts
        .iter()
        .fold(Sha256::new().chain_update(tag).chain_update(tag), Digest::chain_update)
        .finalize()
        .into()
}
