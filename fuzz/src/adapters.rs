//! The adapter files of the pinned releases, each beside the files that it knows as `super::family`.

/// A module for a folder of adapters that share the same files.
macro_rules! linked {
    ($($group:ident = $folder:literal sharing [$($shared:ident),*] { $($adapter:ident),* $(,)? })*) => {$(
        #[path = $folder]
        pub mod $group {
            #[path = "."]
            #[allow(unused_imports, clippy::module_inception)]
            mod family {
                $(mod $shared; pub use self::$shared::*;)*
            }
            $(pub mod $adapter;)*
        }
    )*};
}

linked! {
    base64 = "../../crates/subjects/adapters/base64" sharing [family] {
        base64_0_21, base64_0_23_simd, base64_simd_0_8, base64ct_1_4_1, data_encoding_2_7,
    }
    ed25519 = "../../crates/subjects/adapters/ed25519" sharing [] {
        ed25519_compact_2_6, ed25519_consensus, ed25519_dalek_2_2, ed25519_zebra, ring,
    }
    hash = "../../crates/subjects/adapters/hash" sharing [digest, mac] {
        blake2_0_11, blake3, hmac_0_13, libcrux_sha3, md5, sha1, sha2_0_10, sha3_0_12, shake, tiny_keccak,
    }
    blake2 = "../../crates/subjects/adapters/hash" sharing [blake2_simd] { blake2b_simd, blake2s_simd }
    hkdf = "../../crates/subjects/adapters/hash" sharing [hkdf_calls] { hkdf_0_12_1 }
    ring_hash = "../../crates/subjects/adapters/hash" sharing [ring_like] { ring }
    ecdsa = "../../crates/subjects/adapters/ecdsa" sharing [family, rustcrypto] {
        k256_0_14, libsecp256k1_0_5, p256_0_14, ring_0_17,
    }
    schnorr = "../../crates/subjects/adapters/schnorr" sharing [] { k256_0_14 }
    x25519 = "../../crates/subjects/adapters/x25519" sharing [] { ring_0_17, x25519_dalek_1_2 }
    aead = "../../crates/subjects/adapters/aead" sharing [family, rustcrypto, ring_like] {
        aes_gcm_0_10_2, chacha20poly1305, ring,
    }
    bls = "../../crates/subjects/adapters/bls" sharing [groups, scheme, message_parts, blst_signatures] {
        ark_bls12_381, bls12_381, blst,
    }
    bn254 = "../../crates/subjects/adapters/bn254" sharing [family] { ark_bn254, substrate_bn }
    poseidon = "../../crates/subjects/adapters/poseidon" sharing [] { light_poseidon }
    groth16 = "../../crates/subjects/adapters/groth16" sharing [family, ark_gr1cs, in_own_crate, bellman_calls] {
        ark_groth16, groth16,
    }
    encoding = "../../crates/subjects/adapters/encoding" sharing [family] {
        base16ct, base32_0_5, base32ct_0_2_1, bech32_0_10, bs58_0_5, data_encoding, faster_hex_1, hex,
    }
}
