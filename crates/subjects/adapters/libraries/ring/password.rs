//! PBKDF2 in ring.

use super::family::calls_of;
use crate::api::adapter;

calls_of!(ring);

adapter! {
    "pbkdf2-sha1"(pbkdf2::PBKDF2_HMAC_SHA1)
    | "pbkdf2-sha256"(pbkdf2::PBKDF2_HMAC_SHA256)
    | "pbkdf2-sha384"(pbkdf2::PBKDF2_HMAC_SHA384)
    | "pbkdf2-sha512"(pbkdf2::PBKDF2_HMAC_SHA512) {
        "derive" => derive(password, salt, iterations, length),
    }
}
