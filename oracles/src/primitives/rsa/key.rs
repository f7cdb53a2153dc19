//! Keys, the two permutations of RFC 8017's section 5, and a secret key's form in PKCS #8.

use num_bigint::BigUint;

use super::der::{self, sequence, take, take_integer};

#[derive(Clone, PartialEq)]
pub struct PublicKey {
    pub n: BigUint,
    pub e: BigUint,
}

#[derive(Clone)]
pub struct SecretKey {
    pub public: PublicKey,
    pub d: BigUint,
    /// Two or more: q, p, and then any others, which is the order in which their results are combined.
    pub factors: Vec<Factor>,
}

#[derive(Clone)]
pub struct Factor {
    pub prime: BigUint,
    /// d, modulo one less than the prime.
    pub exponent: BigUint,
    /// The inverse of the product of the primes before this one.
    pub coefficient: BigUint,
}

/// The contents of the identifier `rsaEncryption`.
const RSA_ENCRYPTION: &[u8] = &[0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 1, 1, 1];

impl PublicKey {
    pub fn bits(&self) -> usize {
        self.n.bits() as usize
    }

    /// The length of the modulus in bytes, which the RFC calls k.
    pub fn size(&self) -> usize {
        self.bits().div_ceil(8)
    }

    /// x to the power e. `modpow` works through 64 bits at least, and most exponents have 17.
    pub fn apply(&self, x: &BigUint) -> BigUint {
        let mut power = BigUint::from(1u8);
        for bit in (0..self.e.bits()).rev() {
            power = &power * &power % &self.n;
            if self.e.bit(bit) {
                power = power * x % &self.n;
            }
        }
        power
    }

    /// The number, with zeros in front to make it as long as the modulus, unless it is longer.
    pub fn bytes_of(&self, number: &BigUint) -> Vec<u8> {
        let digits = number.to_bytes_be();
        [vec![0; self.size().saturating_sub(digits.len())], digits].concat()
    }
}

impl SecretKey {
    /// The primes are distinct, and e has no factor in common with one less than any of them.
    pub fn from_primes(primes: Vec<BigUint>, e: BigUint) -> Self {
        let mut lambda = BigUint::from(1u8);
        for prime in &primes {
            lambda *= (prime - 1u8) / gcd(&lambda, &(prime - 1u8));
        }
        let d = e.modinv(&lambda).expect("the primes were chosen for e");
        let (mut n, mut factors) = (BigUint::from(1u8), Vec::new());
        for prime in primes {
            let coefficient = n.modinv(&prime).expect("the primes are distinct");
            n *= &prime;
            factors.push(Factor { exponent: &d % (&prime - 1u8), coefficient, prime });
        }
        SecretKey { public: PublicKey { n, e }, d, factors }
    }

    /// x to the power d, by the Chinese remainder theorem (section 5.1.2).
    pub fn invert(&self, x: &BigUint) -> BigUint {
        let (mut result, mut product) = (BigUint::ZERO, BigUint::from(1u8));
        for Factor { prime, exponent, coefficient } in &self.factors {
            let wanted = (x % prime).modpow(exponent, prime);
            let step = (wanted + prime - &result % prime) * coefficient % prime;
            result += step * &product;
            product *= prime;
        }
        result
    }

    /// The relations of section 3.2. That the factors are prime is taken on trust.
    pub fn is_consistent(&self) -> bool {
        let one = BigUint::from(1u8);
        let mut product = one.clone();
        for Factor { prime, exponent, coefficient } in &self.factors {
            let fits = *prime > one
                && *exponent == &self.d % (prime - 1u8)
                && exponent * &self.public.e % (prime - 1u8) == one
                && coefficient < prime
                && coefficient * &product % prime == one;
            if !fits {
                return false;
            }
            product *= prime;
        }
        product == self.public.n && self.d < product && self.public.e > one && self.public.e < product
    }

    /// RFC 5208's `PrivateKeyInfo` around the `RSAPrivateKey` of appendix A.1.2.
    pub fn to_pkcs8(&self) -> Vec<u8> {
        let (q, p, others) = (&self.factors[0], &self.factors[1], &self.factors[2..]);
        let integers = |all: &[&BigUint]| Vec::from_iter(all.iter().flat_map(|it| der::integer(it)));
        let version = BigUint::from(u8::from(!others.is_empty()));
        let mut key = integers(&[&version, &self.public.n, &self.public.e, &self.d]);
        key.extend(integers(&[&p.prime, &q.prime, &p.exponent, &q.exponent, &p.coefficient]));
        if !others.is_empty() {
            let info = |it: &Factor| sequence(&[&integers(&[&it.prime, &it.exponent, &it.coefficient])]);
            key.extend(sequence(&[&Vec::from_iter(others.iter().flat_map(info))]));
        }
        let algorithm = sequence(&[&der::element(der::IDENTIFIER, RSA_ENCRYPTION), der::NULL]);
        sequence(&[&der::integer(&BigUint::ZERO), &algorithm, &der::element(der::OCTETS, &sequence(&[&key]))])
    }

    /// `None` unless the bytes are just what [`Self::to_pkcs8`] would write.
    pub fn from_pkcs8(bytes: &[u8]) -> Option<Self> {
        let info = &mut take(&mut { bytes }, der::SEQUENCE)?;
        let _version = take_integer(info)?;
        let _algorithm = take(info, der::SEQUENCE)?;
        let parts = &mut take(&mut take(info, der::OCTETS)?, der::SEQUENCE)?;
        let [_version, n, e, d, p, q, dp, dq, q_inverse] = std::array::from_fn(|_| take_integer(parts));
        let mut factors = vec![
            Factor { prime: q?, exponent: dq?, coefficient: 1u8.into() },
            Factor { prime: p?, exponent: dp?, coefficient: q_inverse? },
        ];
        let mut others = take(parts, der::SEQUENCE).unwrap_or_default();
        while let Some(mut other) = take(&mut others, der::SEQUENCE) {
            let [prime, exponent, coefficient] = std::array::from_fn(|_| take_integer(&mut other));
            factors.push(Factor { prime: prime?, exponent: exponent?, coefficient: coefficient? });
        }
        Some(SecretKey { public: PublicKey { n: n?, e: e? }, d: d?, factors })
            .filter(|key| key.to_pkcs8() == bytes)
    }
}

pub fn gcd(a: &BigUint, b: &BigUint) -> BigUint {
    let (mut a, mut b) = (a.clone(), b.clone());
    while b != BigUint::ZERO {
        (b, a) = (a % &b, b);
    }
    a
}
