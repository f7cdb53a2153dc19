//! RustCrypto's BLAKE2 in each of its modes, and HMAC over it.

#[releases(">=0.11")]
use blake2::digest::common::KeySizeUser;
#[releases(">=0.11")]
use blake2::digest::consts::{U16, U20, U32};
#[releases("<0.11")]
use blake2::digest::crypto_common::KeySizeUser;
use blake2::digest::{InvalidLength, Key};
#[releases("<0.11")]
use blake2::digest::{InvalidOutputSize, VariableOutput};
#[releases(">=0.11")]
use blake2::{Blake2b, Blake2s, Digest};
use blake2::{Blake2b512, Blake2bMac512, Blake2s256, Blake2sMac256};
#[releases("<0.11")]
use blake2::{Blake2bVar, Blake2sVar};
use hmac::*;

use super::family::*;
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "blake2b"(Blake2b512::default) | "blake2s"(Blake2s256::default) {
        "digest" => hash(message),
        "digest" via "stream" => hash_stream(message, chunks),
        "digest" via "clone" => hash_clone(message, chunks),
        "digest" via "reset" => hash_reset(message, earlier),
        "digest" via "reuse" => hash_reuse(message, earlier),
    }
    "hmac-blake2b"(SimpleHmac::<Blake2b512>::new_from_slice)
    | "hmac-blake2s"(SimpleHmac::<Blake2s256>::new_from_slice) {
        "mac" => mac(key, message),
        "mac" via "stream" => mac_stream(key, message, chunks),
    }
    "blake2b"(Blake2bMac512::new_from_slice) | "blake2s"(Blake2sMac256::new_from_slice) {
        "keyed" => mac(key, message),
        "keyed" via "stream" => mac_stream(key, message, chunks),
        "keyed" via "clone" => mac_clone(key, message, chunks),
        "keyed" via "reset" => mac_reset(key, message, earlier),
        "keyed" via "reuse" => mac_reuse(key, message, earlier),
    }
    "blake2b"(Blake2bMac512::new) | "blake2s"(Blake2sMac256::new) {
        "keyed" via "fixed-key" => keyed_fixed(key, message),
    }
    "blake2b"(Blake2bMac512::new_with_salt_and_personal)
    | "blake2s"(Blake2sMac256::new_with_salt_and_personal) {
        "keyed" via "parameters" => keyed_parameters(key, message),
        "salted" => salted(key, message, salt, personal),
    }
    #[releases("<0.11")]
    "blake2b"(Blake2bVar::new) | "blake2s"(Blake2sVar::new) {
        "sized" => sized(message, length),
    }
    #[releases(">=0.11")]
    "blake2b"(Blake2b::<U20>::default, Blake2b::<U32>::default)
    | "blake2s"(Blake2s::<U20>::default, Blake2s::<U16>::default) {
        "sized" => sized(message, length),
    }
}

#[releases("<0.11")]
type Salted<M> = fn(&[u8], &[u8], &[u8]) -> Result<M, InvalidLength>;
#[releases(">=0.11")]
type Salted<M> = fn(Option<&[u8]>, &[u8], &[u8]) -> Result<M, InvalidLength>;

fn keyed_fixed<M: Mac + KeySizeUser>(new: fn(&Key<M>) -> M, key: &[u8], message: &[u8]) -> Answer {
    let mut fixed = Key::<M>::default();
    if key.len() != fixed.len() {
        return Err(Refusal::Unsupported);
    }
    fixed.copy_from_slice(key);
    tag_of(new(&fixed), message)
}

fn keyed_parameters<M: Mac>(new: Salted<M>, key: &[u8], message: &[u8]) -> Answer {
    salted(new, key, message, &[], &[])
}

fn salted<M: Mac>(new: Salted<M>, key: &[u8], message: &[u8], salt: &[u8], personal: &[u8]) -> Answer {
    #[releases(">=0.11")]
    let key = Some(key);
    tag_of(new(key, salt, personal)?, message)
}

#[releases("<0.11")]
fn sized<V: VariableOutput>(
    new: fn(usize) -> Result<V, InvalidOutputSize>,
    message: &[u8],
    length: usize,
) -> Answer {
    Ok(new(length)?.chain(message).finalize_boxed().into())
}

#[releases(">=0.11")]
fn sized<A: Digest, B: Digest>(one: fn() -> A, other: fn() -> B, message: &[u8], length: usize) -> Answer {
    match length {
        _ if length == <A as Digest>::output_size() => hash(one, message),
        _ if length == <B as Digest>::output_size() => hash(other, message),
        _ => Err(Refusal::Unsupported),
    }
}
