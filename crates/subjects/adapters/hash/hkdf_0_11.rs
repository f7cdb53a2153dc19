//! The hkdf crate over SHA-2.

use sha2::{Sha224, Sha256, Sha384, Sha512};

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
}
