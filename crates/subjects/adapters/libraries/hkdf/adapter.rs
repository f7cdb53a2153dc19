//! The hkdf crate over SHA-2, and from 0.12.1 over each hash.

#[releases(">=0.12.1")]
use blake2::{Blake2b512, Blake2s256};
#[releases(">=0.12.1")]
use md5::Md5;
#[releases(">=0.12.1")]
use sha1::Sha1;
use sha2::{Sha224, Sha256, Sha384, Sha512};
#[releases(">=0.12.1")]
use sha2::{Sha512_224, Sha512_256};
#[releases(">=0.12.1")]
use sha3::{Sha3_224, Sha3_256, Sha3_384, Sha3_512};

use super::family::*;
use crate::api::adapter;

adapter! {
    "hkdf-sha224"(over!(Sha224))
    | "hkdf-sha256"(over!(Sha256))
    | "hkdf-sha384"(over!(Sha384))
    | "hkdf-sha512"(over!(Sha512)) {
        "derive" => derive(ikm, info, length, salt),
        "derive" via "stream" => derive_stream(ikm, info, length, salt, chunks),
        "expand" => expand(prk, info, length),
    }
    #[releases(">=0.12.1")]
    "hkdf-md5"(over!(Md5))
    | "hkdf-sha1"(over!(Sha1))
    | "hkdf-sha512-224"(over!(Sha512_224))
    | "hkdf-sha512-256"(over!(Sha512_256))
    | "hkdf-sha3-224"(over!(Sha3_224, simply))
    | "hkdf-sha3-256"(over!(Sha3_256, simply))
    | "hkdf-sha3-384"(over!(Sha3_384, simply))
    | "hkdf-sha3-512"(over!(Sha3_512, simply))
    | "hkdf-blake2b"(over!(Blake2b512, simply))
    | "hkdf-blake2s"(over!(Blake2s256, simply)) {
        "derive" => derive(ikm, info, length, salt),
        "derive" via "stream" => derive_stream(ikm, info, length, salt, chunks),
        "expand" => expand(prk, info, length),
    }
}
