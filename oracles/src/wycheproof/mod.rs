//! What the tests in Wycheproof's JSON format ask of our primitives. Each algorithm has a translator.

mod aead;
mod bls;
mod cbc;
mod curve25519;
mod ecdh;
mod ecdsa;
mod keyed_hashes;
mod lattice;
mod pbkdf2;
mod rsa;
mod test;

pub use self::test::{Call, Test, TestError, Translation};

type Translator = fn(&Test) -> Result<Translation, TestError>;

/// Each with what it can import, for the error when none can.
const TRANSLATORS: &[(&str, Translator)] = &[
    ("Ed25519", curve25519::ed25519),
    ("raw X25519", curve25519::x25519),
    ("ECDSA on P-256, P-384 and secp256k1", ecdsa::translate),
    ("ECDH on those curves", ecdh::translate),
    ("RSA", rsa::translate),
    ("AES-GCM, AES-GCM-SIV, ChaCha20-Poly1305, XChaCha20-Poly1305", aead::translate),
    ("AES-CBC", cbc::translate),
    ("HMAC", keyed_hashes::hmac),
    ("HKDF", keyed_hashes::hkdf),
    ("PBKDF2", pbkdf2::translate),
    ("BLS", bls::translate),
    ("ML-KEM", lattice::ml_kem),
    ("ML-DSA", lattice::ml_dsa),
];

/// There are none if no case can express the test.
pub fn calls(test: &Test) -> Result<Vec<Call>, TestError> {
    for (_, translate) in TRANSLATORS {
        if let Translation::Calls(calls) = translate(test)? {
            return Ok(calls);
        }
    }
    let known = TRANSLATORS.iter().map(|(name, _)| *name).collect();
    Err(TestError::UnknownKind { algorithm: test.algorithm.to_owned(), known })
}
