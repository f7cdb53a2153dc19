//! The primitives. Adding a family takes a module and a line here.

mod aead;
mod base64;
mod bignum;
mod bytes;
mod ct_eq;
mod curve;
mod ecdh;
mod ecdsa;
mod ed25519;
mod encoding;
mod examples;
mod hash;
mod hkdf;
mod hmac;
mod lattice;
mod musig2;
mod pairing;
mod rsa;
mod schnorr;
mod settled;
mod x25519;

use std::sync::LazyLock;

use dissent_curves::{Bls12381, Bn254};

use self::encoding::base32::Base32;
use self::encoding::base58::Base58;
use self::encoding::bech32::Bech32;
use self::encoding::hex::Hex;
use self::pairing::bls::{Bls, MinPk, MinSig};
use self::pairing::groth16::Groth16;
use crate::primitive::Primitive;
use crate::spec::Spec;

/// Primitives that share a seed corpus and a cargo-fuzz target. A family of one has its member's name.
pub struct Family {
    pub name: &'static str,
    pub members: Vec<&'static dyn Primitive>,
}

pub static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(|| {
    let families = [
        ("base64", vec![kept(base64::Base64)]),
        ("ed25519", vec![kept(ed25519::Ed25519)]),
        ("hash", hash::all().map(kept).collect()),
        ("hmac", hmac::all().map(kept).collect()),
        ("hkdf", hkdf::all().map(kept).collect()),
        ("ecdsa", vec![kept(ecdsa::p256()), kept(ecdsa::secp256k1())]),
        ("schnorr", vec![kept(schnorr::Schnorr::new())]),
        ("x25519", vec![kept(x25519::X25519::new())]),
        ("aead", aead::all().map(kept).collect()),
        ("encoding", vec![kept(Hex::new()), kept(Base32::new()), kept(Base58::new()), kept(Bech32::new())]),
        ("bls12-381", vec![kept(pairing::bls12_381::Bls12381::new())]),
        ("bls", vec![kept(Bls::<MinPk>::new()), kept(Bls::<MinSig>::new())]),
        ("bn254", vec![kept(pairing::bn254::Bn254::new())]),
        ("poseidon", vec![kept(pairing::poseidon::Poseidon::new())]),
        ("groth16", vec![kept(Groth16::<Bls12381>::new()), kept(Groth16::<Bn254>::new())]),
        ("ml-kem", lattice::ml_kem::all().map(kept).collect()),
        ("ml-dsa", lattice::ml_dsa::all().map(kept).collect()),
        // In `ecdsa`, a third member would change which curve each stored input of its target is for.
        ("ecdsa-p384", vec![kept(ecdsa::p384())]),
        ("ecdh", vec![kept(ecdh::p256()), kept(ecdh::p384()), kept(ecdh::secp256k1())]),
        ("rsa", vec![kept(rsa::Rsa::new())]),
        ("ct-eq", vec![kept(ct_eq::CtEq)]),
        ("bytes", vec![kept(bytes::new())]),
        ("bignum", bignum::all().map(kept).collect()),
        ("musig2", vec![kept(musig2::Musig2::new())]),
    ];
    families.map(|(name, members)| Family { name, members }).into()
});

pub static PRIMITIVES: LazyLock<Vec<&dyn Primitive>> =
    LazyLock::new(|| FAMILIES.iter().flat_map(|family| family.members.iter().copied()).collect());

pub fn primitive(name: &str) -> Option<&'static dyn Primitive> {
    let mut all = PRIMITIVES.iter().copied().chain([crate::calls::Calls::bare()]);
    all.find(|primitive| primitive.spec().name == name)
}

pub fn family(name: &str) -> Option<&'static Family> {
    FAMILIES.iter().find(|family| family.name == name)
}

impl Family {
    /// `None` for a primitive that was made at run time.
    pub fn of(spec: &Spec) -> Option<&'static Family> {
        let is_it = |member: &&dyn Primitive| member.spec().name == spec.name;
        FAMILIES.iter().find(|family| family.members.iter().any(is_it))
    }

    /// The position of the member that an input of the family's cargo-fuzz target is for, and that
    /// member's own input. Where there are several, the last byte chooses.
    pub fn route<'a>(&self, input: &'a [u8]) -> (usize, &'a [u8]) {
        match input.split_last() {
            Some((&last, rest)) if self.members.len() > 1 => (usize::from(last) % self.members.len(), rest),
            _ => (0, input),
        }
    }
}

fn kept(primitive: impl Primitive + 'static) -> &'static dyn Primitive {
    Box::leak(Box::new(primitive))
}
