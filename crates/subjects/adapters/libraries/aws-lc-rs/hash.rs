//! Hashes, HMAC and HKDF in aws-lc-rs.

use super::family::calls_of;
use crate::api::adapter;

calls_of!(aws_lc_rs);

adapter! {
    "sha1"(&digest::SHA1_FOR_LEGACY_USE_ONLY)
    | "sha256"(&digest::SHA256)
    | "sha384"(&digest::SHA384)
    | "sha512"(&digest::SHA512)
    | "sha224"(&digest::SHA224)
    | "sha512-256"(&digest::SHA512_256)
    | "sha3-256"(&digest::SHA3_256)
    | "sha3-384"(&digest::SHA3_384)
    | "sha3-512"(&digest::SHA3_512) {
        "digest" => hash(message),
        "digest" via "stream" => hash_stream(message, chunks),
        "digest" via "clone" => hash_clone(message, chunks),
    }
    "hmac-sha1"(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY)
    | "hmac-sha256"(hmac::HMAC_SHA256)
    | "hmac-sha384"(hmac::HMAC_SHA384)
    | "hmac-sha512"(hmac::HMAC_SHA512)
    | "hmac-sha224"(hmac::HMAC_SHA224) {
        "mac" => mac(key, message),
        "mac" via "stream" => mac_stream(key, message, chunks),
        "mac" via "clone" => mac_clone(key, message, chunks),
        "verify" => verify(key, message, tag),
    }
    "hkdf-sha1"(hkdf::HKDF_SHA1_FOR_LEGACY_USE_ONLY)
    | "hkdf-sha256"(hkdf::HKDF_SHA256)
    | "hkdf-sha384"(hkdf::HKDF_SHA384)
    | "hkdf-sha512"(hkdf::HKDF_SHA512) {
        "derive" => derive(ikm, info, length, salt),
        "derive" via "stream" => derive_stream(ikm, info, length, salt, chunks),
        "expand" => expand(prk, info, length),
    }
}
