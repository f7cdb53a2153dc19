//! The libraries of each target. secp256k1 is in none, as it fakes its cryptography under `cfg(fuzzing)`.

use semver::Version;

use crate::{Subject, Target, adapters};

/// A function for each family, whose libraries are declared in the folder that follows it.
macro_rules! targets {
    ($($function:ident = $family:literal in $folder:literal { $($library:literal => $group:ident::$adapter:ident,)* })*) => {
        $(pub fn $function() -> Target {
            let libraries = [$({
                let declaration = include_str!(concat!("../../crates/subjects/adapters/", $folder, "/", $library, ".toml"));
                Subject::modes($library, &pinned_version(declaration), adapters::$group::$adapter::ENTRIES)
            }),*];
            let differences = include_str!(concat!("../../findings/differences/", $family, ".toml"));
            Target::new($family, libraries, differences)
        })*

        pub fn all() -> Vec<Target> {
            vec![$($function()),*]
        }
    };
}

targets! {
    base64 = "base64" in "base64" {
        "base64" => base64::base64_0_21,
        "base64" => base64::base64_0_23_simd,
        "base64ct" => base64::base64ct_1_4_1,
        "base64-simd" => base64::base64_simd_0_8,
        "data-encoding" => base64::data_encoding_2_7,
    }
    ed25519 = "ed25519" in "ed25519" {
        "ed25519-dalek" => ed25519::ed25519_dalek_2_2,
        "ed25519-consensus" => ed25519::ed25519_consensus,
        "ed25519-zebra" => ed25519::ed25519_zebra,
        "ed25519-compact" => ed25519::ed25519_compact_2_6,
        "ring" => ed25519::ring,
    }
    hash = "hash" in "hash" {
        "md-5" => hash::md5,
        "sha1" => hash::sha1,
        "sha2" => hash::sha2_0_10,
        "sha3" => hash::sha3_0_12,
        "shake" => hash::shake,
        "tiny-keccak" => hash::tiny_keccak,
        "libcrux-sha3" => hash::libcrux_sha3,
        "blake2" => hash::blake2_0_11,
        "blake2b_simd" => blake2::blake2b_simd,
        "blake2s_simd" => blake2::blake2s_simd,
        "blake3" => hash::blake3,
        "ring" => ring_hash::ring,
    }
    hmac = "hmac" in "hash" {
        "hmac" => hash::hmac_0_13,
        "ring" => ring_hash::ring,
    }
    hkdf = "hkdf" in "hash" {
        "hkdf" => hkdf::hkdf_0_12_1,
        "ring" => ring_hash::ring,
    }
    ecdsa = "ecdsa" in "ecdsa" {
        "p256" => ecdsa::p256_0_14,
        "k256" => ecdsa::k256_0_14,
        "libsecp256k1" => ecdsa::libsecp256k1_0_5,
        "ring" => ecdsa::ring_0_17,
    }
    schnorr = "schnorr" in "schnorr" {
        "k256" => schnorr::k256_0_14,
    }
    x25519 = "x25519" in "x25519" {
        "x25519-dalek" => x25519::x25519_dalek_1_2,
        "ring" => x25519::ring_0_17,
    }
    aead = "aead" in "aead" {
        "aes-gcm" => aead::aes_gcm_0_10_2,
        "chacha20poly1305" => aead::chacha20poly1305,
        "ring" => aead::ring,
    }
    bls12_381 = "bls12-381" in "bls" {
        "blst" => bls::blst,
        "bls12_381" => bls::bls12_381,
        "ark-bls12-381" => bls::ark_bls12_381,
    }
    bls = "bls" in "bls" {
        "blst" => bls::blst,
        "bls12_381" => bls::bls12_381,
        "ark-bls12-381" => bls::ark_bls12_381,
    }
    bn254 = "bn254" in "bn254" {
        "substrate-bn" => bn254::substrate_bn,
        "ark-bn254" => bn254::ark_bn254,
    }
    poseidon = "poseidon" in "poseidon" {
        "light-poseidon" => poseidon::light_poseidon,
    }
    groth16 = "groth16" in "groth16" {
        "ark-groth16" => groth16::ark_groth16,
        "groth16" => groth16::groth16,
    }
    encoding = "encoding" in "encoding" {
        "hex" => encoding::hex,
        "faster-hex" => encoding::faster_hex_1,
        "base16ct" => encoding::base16ct,
        "data-encoding" => encoding::data_encoding,
        "base32" => encoding::base32_0_5,
        "base32ct" => encoding::base32ct_0_2_1,
        "bs58" => encoding::bs58_0_5,
        "bech32" => encoding::bech32_0_10,
    }
}

fn pinned_version(declaration: &str) -> Version {
    let declaration: toml::Table = declaration.parse().expect("a declaration is TOML");
    declaration["pinned"].as_str().and_then(|text| text.parse().ok()).expect("a declaration pins a release")
}
