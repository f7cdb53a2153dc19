//! The calls of p256, p384 and k256, whose APIs are the same.

/// `$load` names what makes a secret key of a slice, and `$point` what writes a public one.
macro_rules! calls_of {
    ($library:ident, $load:ident, $point:ident) => {
        use $crate::api::Answer;
        use $library::elliptic_curve::ecdh::diffie_hellman;
        use $library::{PublicKey, SecretKey};

        fn derive_public_key(secret_key: &[u8]) -> Answer {
            Ok(SecretKey::$load(secret_key)?.public_key().$point(false).as_bytes().to_vec())
        }

        fn agree(secret_key: &[u8], public_key: &[u8]) -> Answer {
            let (key, peer) = (SecretKey::$load(secret_key)?, PublicKey::from_sec1_bytes(public_key)?);
            Ok(diffie_hellman(key.to_nonzero_scalar(), peer.as_affine()).raw_secret_bytes().to_vec())
        }
    };
}
pub(crate) use calls_of;
