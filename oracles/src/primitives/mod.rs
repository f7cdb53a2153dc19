//! The primitives. Adding a family takes a module and a line here.

mod aead;
mod base64;
mod bignum;
mod bytes;
mod cipher;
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
mod password;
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
    /// How many members it had when its target was released. Stored inputs choose among just those.
    founders: usize,
}

/// The families that have gained members since, each with the number that it began with.
const GROWN: &[(&str, usize)] = &[("aead", 2)];

/// In a family that has grown, an input that ends so has its member's position in the byte before.
const ADDRESSED: &[u8] = b"\xffwho";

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
        ("ecdsa-p384", vec![kept(ecdsa::p384())]),
        ("ecdh", vec![kept(ecdh::p256()), kept(ecdh::p384()), kept(ecdh::secp256k1())]),
        ("rsa", vec![kept(rsa::Rsa::new())]),
        ("cipher", cipher::all().into_iter().map(|member| &*Box::leak(member)).collect()),
        ("password", password::all().into_iter().map(|member| &*Box::leak(member)).collect()),
        ("ct-eq", vec![kept(ct_eq::CtEq)]),
        ("bytes", vec![kept(bytes::new())]),
        ("bignum", bignum::all().map(kept).collect()),
        ("musig2", vec![kept(musig2::Musig2::new())]),
    ];
    families.map(|(name, members)| Family::new(name, members)).into()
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
    fn new(name: &'static str, members: Vec<&'static dyn Primitive>) -> Self {
        let grown = GROWN.iter().find(|(family, _)| *family == name);
        Family { name, founders: grown.map_or(members.len(), |&(_, founders)| founders), members }
    }

    /// `None` for a primitive that was made at run time.
    pub fn of(spec: &Spec) -> Option<&'static Family> {
        let is_it = |member: &&dyn Primitive| member.spec().name == spec.name;
        FAMILIES.iter().find(|family| family.members.iter().any(is_it))
    }

    /// The position of the member that an input of the family's cargo-fuzz target is for, and that
    /// member's own input. Where there are several, the last byte chooses among the founders, so that
    /// a stored input keeps its member when the family grows. A later member has a longer [`ending`](Self::ending).
    pub fn route<'a>(&self, input: &'a [u8]) -> (usize, &'a [u8]) {
        if let Some([rest @ .., member]) = input.strip_suffix(ADDRESSED)
            && self.latecomers().contains(&usize::from(*member))
        {
            return (usize::from(*member), rest);
        }
        match input.split_last() {
            Some((&last, rest)) if self.founders > 1 => (usize::from(last) % self.founders, rest),
            _ => (0, input),
        }
    }

    /// What follows a member's own input in an input of the family's target.
    pub fn ending(&self, member: usize) -> Vec<u8> {
        match self.founders {
            founders if member >= founders => [&[member as u8], ADDRESSED].concat(),
            1 => Vec::new(),
            _ => vec![member as u8],
        }
    }

    /// The positions of the members that joined after the target was released.
    pub fn latecomers(&self) -> std::ops::Range<usize> {
        self.founders..self.members.len()
    }
}

fn kept(primitive: impl Primitive + 'static) -> &'static dyn Primitive {
    Box::leak(Box::new(primitive))
}
