//! The calls of p256, p384 and k256, whose APIs are the same.

/// `$load` names what makes a secret key of a slice, and `$point` what writes a public one.
macro_rules! calls_of {
    ($library:ident, $load:ident, $point:ident) => {
        use $crate::api::{Answer, Refusal};
        use $library::ecdsa::signature::{Signer, Verifier};
        use $library::ecdsa::{Signature, SigningKey, VerifyingKey};

        fn derive_public_key(secret_key: &[u8]) -> Answer {
            written(&VerifyingKey::from(&SigningKey::$load(secret_key)?))
        }

        fn sign(secret_key: &[u8], message: &[u8]) -> Answer {
            halves(SigningKey::$load(secret_key)?.try_sign(message)?)
        }

        fn verify(public_key: &[u8], message: &[u8], signature: &[u8], format: Format) -> Answer {
            VerifyingKey::from_sec1_bytes(public_key)?.verify(message, &parse(signature, format)?)?;
            Ok(Vec::new())
        }

        fn parse(signature: &[u8], format: Format) -> Result<Signature, Refusal> {
            Ok(match format {
                Format::Fixed => Signature::try_from(signature)?,
                Format::Der => Signature::from_der(signature)?,
            })
        }

        fn written(key: &VerifyingKey) -> Answer {
            Ok(key.$point(false).as_bytes().to_vec())
        }

        fn halves(signature: Signature) -> Answer {
            Ok([signature.r().to_bytes(), signature.s().to_bytes()].concat())
        }
    };
    ($library:ident, $load:ident, $point:ident, with prehashes) => {
        calls_of!($library, $load, $point);
        use $library::ecdsa::signature::hazmat::{PrehashSigner, PrehashVerifier};

        fn sign_prehash(secret_key: &[u8], digest: &[u8]) -> Answer {
            halves(SigningKey::$load(secret_key)?.sign_prehash(digest)?)
        }

        fn verify_prehash(public_key: &[u8], digest: &[u8], signature: &[u8], format: Format) -> Answer {
            VerifyingKey::from_sec1_bytes(public_key)?.verify_prehash(digest, &parse(signature, format)?)?;
            Ok(Vec::new())
        }

        fn recover(digest: &[u8], signature: &[u8], recovery_id: usize) -> Answer {
            let (signature, id) = (parse(signature, Format::Fixed)?, (recovery_id as u8).try_into()?);
            written(&VerifyingKey::recover_from_prehash(digest, &signature, id)?)
        }
    };
}
pub(crate) use calls_of;
