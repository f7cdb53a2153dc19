//! RustCrypto's PBKDF2, over its HMAC.

use hmac::Hmac;
use sha1::Sha1;
use sha2::{Sha224, Sha256, Sha384, Sha512};

use crate::api::{Answer, Refusal, adapter};

type Fill = fn(password: &[u8], salt: &[u8], iterations: u32, key: &mut [u8]) -> Result<(), Refusal>;

#[releases("<0.12")]
macro_rules! over {
    ($hash:ty) => {
        |password, salt, iterations, key| Ok(pbkdf2::pbkdf2::<Hmac<$hash>>(password, salt, iterations, key))
    };
}

#[releases(">=0.12")]
macro_rules! over {
    ($hash:ty) => {
        |password, salt, iterations, key| Ok(pbkdf2::pbkdf2::<Hmac<$hash>>(password, salt, iterations, key)?)
    };
}

adapter! {
    "pbkdf2-sha1"(over!(Sha1))
    | "pbkdf2-sha224"(over!(Sha224))
    | "pbkdf2-sha256"(over!(Sha256))
    | "pbkdf2-sha384"(over!(Sha384))
    | "pbkdf2-sha512"(over!(Sha512)) {
        "derive" => derive(password, salt, iterations, length),
    }
}

/// The buffer isn't zero, as the library adds into it and must clear it first.
fn derive(fill: Fill, password: &[u8], salt: &[u8], iterations: usize, length: usize) -> Answer {
    let mut key = vec![0xaa; length];
    fill(password, salt, iterations as u32, &mut key)?;
    Ok(key)
}
