//! The signatures of ring, and of aws-lc-rs, which has its API.

/// The adapter supplies `signature_length`, which the two name differently.
macro_rules! calls_of {
    ($library:ident) => {
        use $crate::api::{Answer, Refusal};
        use $library::rand::SystemRandom;
        use $library::signature::{self, RsaEncoding, RsaKeyPair, RsaPublicKeyComponents};

        fn verify_pkcs1(
            modulus: &[u8],
            exponent: &[u8],
            message: &[u8],
            signature: &[u8],
            hash: Hash,
        ) -> Answer {
            let algorithm = match hash {
                Hash::Sha1 => &signature::RSA_PKCS1_2048_8192_SHA1_FOR_LEGACY_USE_ONLY,
                Hash::Sha256 => &signature::RSA_PKCS1_2048_8192_SHA256,
                Hash::Sha384 => &signature::RSA_PKCS1_2048_8192_SHA384,
                Hash::Sha512 => &signature::RSA_PKCS1_2048_8192_SHA512,
                _ => return Err(Refusal::Unsupported),
            };
            RsaPublicKeyComponents { n: modulus, e: exponent }.verify(algorithm, message, signature)?;
            Ok(Vec::new())
        }

        fn verify_pss(
            modulus: &[u8],
            exponent: &[u8],
            message: &[u8],
            signature: &[u8],
            salt_length: usize,
            hash: Hash,
        ) -> Answer {
            let algorithm = match (hash, salt_length) {
                (Hash::Sha256, 32) => &signature::RSA_PSS_2048_8192_SHA256,
                (Hash::Sha384, 48) => &signature::RSA_PSS_2048_8192_SHA384,
                (Hash::Sha512, 64) => &signature::RSA_PSS_2048_8192_SHA512,
                _ => return Err(Refusal::Unsupported),
            };
            RsaPublicKeyComponents { n: modulus, e: exponent }.verify(algorithm, message, signature)?;
            Ok(Vec::new())
        }

        fn sign_pkcs1(secret_key: &[u8], message: &[u8], hash: Hash) -> Answer {
            match hash {
                Hash::Sha256 => sign(secret_key, &signature::RSA_PKCS1_SHA256, message),
                Hash::Sha384 => sign(secret_key, &signature::RSA_PKCS1_SHA384, message),
                Hash::Sha512 => sign(secret_key, &signature::RSA_PKCS1_SHA512, message),
                _ => Err(Refusal::Unsupported),
            }
        }

        fn sign_pss(secret_key: &[u8], message: &[u8], salt_length: usize, hash: Hash) -> Answer {
            match (hash, salt_length) {
                (Hash::Sha256, 32) => sign(secret_key, &signature::RSA_PSS_SHA256, message),
                (Hash::Sha384, 48) => sign(secret_key, &signature::RSA_PSS_SHA384, message),
                (Hash::Sha512, 64) => sign(secret_key, &signature::RSA_PSS_SHA512, message),
                _ => Err(Refusal::Unsupported),
            }
        }

        fn load_secret_key(secret_key: &[u8]) -> Answer {
            RsaKeyPair::from_pkcs8(secret_key)?;
            Ok(Vec::new())
        }

        fn sign(secret_key: &[u8], padding: &'static dyn RsaEncoding, message: &[u8]) -> Answer {
            let pair = RsaKeyPair::from_pkcs8(secret_key)?;
            let mut signature = vec![0; signature_length(&pair)];
            pair.sign(padding, &SystemRandom::new(), message, &mut signature)?;
            Ok(signature)
        }
    };
}
pub(crate) use calls_of;
