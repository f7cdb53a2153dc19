//! Password hashing: PBKDF2, scrypt and Argon2, at costs that a search can bear.

mod argon2;
mod common;
mod pbkdf2;
mod scrypt;

use self::argon2::Argon2;
use self::pbkdf2::{Pbkdf2, derive};
use self::scrypt::Scrypt;
use crate::primitive::Primitive;

pub fn all() -> Vec<Box<dyn Primitive>> {
    vec![
        Box::new(Pbkdf2::over("sha1", derive::<sha1::Sha1>)),
        Box::new(Pbkdf2::over("sha224", derive::<sha2::Sha224>)),
        Box::new(Pbkdf2::over("sha256", derive::<sha2::Sha256>)),
        Box::new(Pbkdf2::over("sha384", derive::<sha2::Sha384>)),
        Box::new(Pbkdf2::over("sha512", derive::<sha2::Sha512>)),
        Box::new(Scrypt::new()),
        Box::new(Argon2::new()),
    ]
}
