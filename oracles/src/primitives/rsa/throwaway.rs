//! The keys that cases are made with. They protect nothing.

use std::sync::{LazyLock, OnceLock};

use num_bigint::BigUint;
use serde::Deserialize;

use super::key::{PublicKey, SecretKey, gcd};
use crate::secret::random_bytes;

/// Secret keys that subjects are given. Large primes are slow to find, so `keys.toml` holds them.
pub struct Stored {
    /// Two keys that every library must take: one with p over q, and one with p under q.
    pub usual: Vec<SecretKey>,
    pub unusual: Vec<SecretKey>,
    /// Its modulus has one bit in its first byte, so half of all values below it start with a zero byte.
    pub barely_over_a_byte: SecretKey,
}

pub static STORED: LazyLock<Stored> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        usual: Vec<Row>,
        unusual: Vec<Row>,
        barely_over_a_byte: Row,
    }
    #[derive(Deserialize)]
    struct Row {
        exponent: u32,
        primes: Vec<String>,
    }
    let key = |row: &Row| {
        let prime = |digits: &String| BigUint::parse_bytes(digits.as_bytes(), 16).expect("it is hex");
        SecretKey::from_primes(row.primes.iter().map(prime).collect(), row.exponent.into())
    };
    let file: File = toml::from_str(include_str!("keys.toml")).expect("tests read the keys");
    Stored {
        usual: file.usual.iter().map(key).collect(),
        unusual: file.unusual.iter().map(key).collect(),
        barely_over_a_byte: key(&file.barely_over_a_byte),
    }
});

impl Stored {
    pub fn secret_of(&self, public: &PublicKey) -> Option<&SecretKey> {
        let mut all = self.usual.iter().chain(&self.unusual).chain([&self.barely_over_a_byte]);
        all.find(|key| key.public == *public)
    }
}

/// A key that only signs for the generator. A verifier can't see a modulus's factors, so it has many small
/// ones: they are quick to find, and signing costs a tenth of what two large ones would.
pub struct Signer {
    bits: usize,
    exponent: u128,
    /// The modulus's first eight bits.
    start: u8,
    key: OnceLock<SecretKey>,
}

const PRIME_BITS: usize = 128;
/// Leaves room to add the modulus to a signature without making it longer.
const LOW: u8 = 0x81;
/// Leaves room below the modulus for a block whose top bit is set.
const HIGH: u8 = 0xff;

pub static USUAL_SIGNERS: [Signer; 2] = [Signer::new(2048, 65537, LOW), Signer::new(2048, 65537, HIGH)];
pub static CUBING_SIGNER: Signer = Signer::new(2048, 3, LOW);
/// A PSS block is a byte shorter than this modulus, and half of its signatures start with a zero byte.
pub static ODD_SIZED_SIGNER: Signer = Signer::new(2049, 65537, HIGH);
pub static IDENTITY_SIGNER: Signer = Signer::new(2048, 1, LOW);
pub static OTHER_SIGNERS: [Signer; 12] = [
    // A v1.5 block with SHA-256 has seven bytes of padding under the first, and eight under the second.
    Signer::new(488, 65537, LOW),
    Signer::new(496, 65537, LOW),
    Signer::new(1024, 65537, HIGH),
    Signer::new(2047, 65537, LOW),
    Signer::new(2056, 65537, LOW),
    Signer::new(3072, 65537, LOW),
    Signer::new(4096, 65537, HIGH),
    Signer::new(4104, 65537, LOW),
    Signer::new(2048, 17, HIGH),
    // Several libraries stop at 33 bits.
    Signer::new(2048, (1 << 33) - 1, LOW),
    Signer::new(2048, (1 << 33) + 1, LOW),
    // It is 3 to a library that keeps only 64 bits.
    Signer::new(2048, (1 << 64) + 3, LOW),
];

impl Signer {
    const fn new(bits: usize, exponent: u128, start: u8) -> Self {
        Signer { bits, exponent, start, key: OnceLock::new() }
    }

    pub fn key(&self) -> &SecretKey {
        self.key.get_or_init(|| {
            let (e, mut dice) = (BigUint::from(self.exponent), fastrand::Rng::with_seed(self.bits as u64));
            let mut primes = Vec::new();
            for _ in 1..self.bits / PRIME_BITS {
                let from = BigUint::from_bytes_be(&random_bytes(PRIME_BITS / 8, &mut dice));
                primes.push(prime_from(from, &e));
            }
            // The last prime brings the product to just over the middle of the wanted range.
            let target = BigUint::from(2 * u16::from(self.start) + 1) << (self.bits - 9);
            let offset = BigUint::from(dice.u64(..)) << 32u8;
            primes.push(prime_from(target / primes.iter().product::<BigUint>() + offset, &e));
            SecretKey::from_primes(primes, e)
        })
    }
}

/// The first prime from here on that suits the exponent. Fermat's test is enough for numbers that no one chose
/// to fool it, and a test checks each key.
fn prime_from(from: BigUint, e: &BigUint) -> BigUint {
    const SMALL_PRIMES: [u8; 15] = [3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53];
    let (one, two) = (BigUint::from(1u8), BigUint::from(2u8));
    let mut candidate = from | &one;
    loop {
        let order = &candidate - 1u8;
        let has_small_factor = SMALL_PRIMES.iter().any(|&prime| &candidate % prime == BigUint::ZERO);
        if !has_small_factor && gcd(&order, e) == one && two.modpow(&order, &candidate) == one {
            return candidate;
        }
        candidate += 2u8;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_permutes(key: &SecretKey) {
        let value = &key.public.n / 3u8;
        assert_eq!(key.public.apply(&key.invert(&value)), value);
    }

    #[test]
    fn each_signer_has_the_size_and_the_start_that_it_declares() {
        let named = [&CUBING_SIGNER, &ODD_SIZED_SIGNER, &IDENTITY_SIGNER];
        for signer in USUAL_SIGNERS.iter().chain(&OTHER_SIGNERS).chain(named) {
            assert_eq!(&signer.key().public.n >> (signer.bits - 8), signer.start.into());
            assert_permutes(signer.key());
        }
    }

    #[test]
    fn each_stored_key_works_and_survives_pkcs8() {
        for key in STORED.usual.iter().chain(&STORED.unusual).chain([&STORED.barely_over_a_byte]) {
            let read = SecretKey::from_pkcs8(&key.to_pkcs8()).unwrap();
            assert!(read.is_consistent() && read.public == key.public);
            assert_permutes(&read);
        }
    }
}
