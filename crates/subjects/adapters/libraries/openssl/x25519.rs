//! X25519 in the system's OpenSSL.

use openssl::derive::Deriver;
use openssl::pkey::{Id, PKey};

use crate::api::{Answer, adapter};

adapter! {
    "x25519" {
        "derive-public-key" => derive_public_key(secret_key),
        "agree" => agree(secret_key, public_key),
    }
}

fn derive_public_key(secret_key: &[u8]) -> Answer {
    Ok(PKey::private_key_from_raw_bytes(secret_key, Id::X25519)?.raw_public_key()?)
}

fn agree(secret_key: &[u8], public_key: &[u8]) -> Answer {
    let key = PKey::private_key_from_raw_bytes(secret_key, Id::X25519)?;
    let peer = PKey::public_key_from_raw_bytes(public_key, Id::X25519)?;
    let mut deriver = Deriver::new(&key)?;
    deriver.set_peer(&peer)?;
    Ok(deriver.derive_to_vec()?)
}
