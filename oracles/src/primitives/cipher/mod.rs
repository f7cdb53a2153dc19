//! Encryption without authentication, and Poly1305: the parts from which the AEADs are made.

pub mod aes;
mod cbc;
pub mod chacha;
mod common;
pub mod poly1305;
mod stream;

use self::cbc::Cbc;
use self::poly1305::Poly1305;
use self::stream::Stream;
use crate::primitive::Primitive;

pub fn all() -> Vec<Box<dyn Primitive>> {
    vec![
        Box::new(Stream::chacha20()),
        Box::new(Stream::aes_ctr()),
        Box::new(Cbc::new()),
        Box::new(Poly1305::new()),
    ]
}
