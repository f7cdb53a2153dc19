//! ML-DSA in libcrux-ml-dsa.

use core::convert::identity;

use libcrux_ml_dsa::{MLDSAKeyPair, MLDSASignature, MLDSASigningKey, MLDSAVerificationKey};
use libcrux_ml_dsa::{SigningError, VerificationError, ml_dsa_44, ml_dsa_65, ml_dsa_87};

use super::family::KeyForm;
use crate::api::{Answer, adapter, sized};

adapter! {
    "ml-dsa-44"(api!(ml_dsa_44)) | "ml-dsa-65"(api!(ml_dsa_65)) | "ml-dsa-87"(api!(ml_dsa_87)) {
        "generate-key" => generate_key(seed),
        "sign" => sign(secret_key, message, context, key_form, randomness),
        "verify" => verify(public_key, message, context, signature),
    }
    "ml-dsa-44"(api!(ml_dsa_44::portable))
    | "ml-dsa-65"(api!(ml_dsa_65::portable))
    | "ml-dsa-87"(api!(ml_dsa_87::portable)) in "portable" {
        "generate-key" => generate_key(seed),
        "sign" => sign(secret_key, message, context, key_form, randomness),
        "verify" => verify(public_key, message, context, signature),
    }
    // Only the back ends sign into a buffer.
    "ml-dsa-44"(into_buffer!(ml_dsa_44, identity))
    | "ml-dsa-65"(into_buffer!(ml_dsa_65, MLDSASigningKey::as_ref))
    | "ml-dsa-87"(into_buffer!(ml_dsa_87, identity)) in "portable" {
        "sign" via "buffer" => sign(secret_key, message, context, key_form, randomness),
    }
}

/// The functions that each parameter set and back end has in its module. The parameters are lengths: of a secret
/// key, a public key and a signature.
#[allow(clippy::type_complexity)]
struct Api<const S: usize, const P: usize, const G: usize> {
    generate_key_pair: fn([u8; 32]) -> MLDSAKeyPair<P, S>,
    sign: fn(&MLDSASigningKey<S>, &[u8], &[u8], [u8; 32]) -> Result<MLDSASignature<G>, SigningError>,
    verify: fn(&MLDSAVerificationKey<P>, &[u8], &[u8], &MLDSASignature<G>) -> Result<(), VerificationError>,
}

macro_rules! api {
    ($($module:ident)::+) => {
        Api {
            generate_key_pair: $($module)::+::generate_key_pair,
            sign: $($module)::+::sign,
            verify: $($module)::+::verify,
        }
    };
}
use api;

/// The same functions, but that signing fills a buffer which has been used before. One parameter set takes
/// its key as an array there, which `$lend` sees to.
macro_rules! into_buffer {
    ($set:ident, $lend:expr) => {
        Api {
            sign: |key, message, context, randomness| {
                let mut buffer = [0xff; _];
                $set::portable::sign_mut($lend(key), message, context, randomness, &mut buffer)?;
                Ok(MLDSASignature::new(buffer))
            },
            ..api!($set::portable)
        }
    };
}
use into_buffer;

fn generate_key<const S: usize, const P: usize, const G: usize>(api: Api<S, P, G>, seed: &[u8]) -> Answer {
    let keys = (api.generate_key_pair)(sized(seed)?);
    Ok([keys.verification_key.as_slice(), keys.signing_key.as_slice()].concat())
}

fn sign<const S: usize, const P: usize, const G: usize>(
    api: Api<S, P, G>,
    secret_key: &[u8],
    message: &[u8],
    context: &[u8],
    key_form: KeyForm,
    randomness: &[u8],
) -> Answer {
    let key = match key_form {
        KeyForm::Expanded => MLDSASigningKey::new(sized(secret_key)?),
        KeyForm::Seed => (api.generate_key_pair)(sized(secret_key)?).signing_key,
    };
    Ok((api.sign)(&key, message, context, sized(randomness)?)?.as_slice().to_vec())
}

fn verify<const S: usize, const P: usize, const G: usize>(
    api: Api<S, P, G>,
    public_key: &[u8],
    message: &[u8],
    context: &[u8],
    signature: &[u8],
) -> Answer {
    let key = MLDSAVerificationKey::new(sized(public_key)?);
    (api.verify)(&key, message, context, &MLDSASignature::new(sized(signature)?))?;
    Ok(Vec::new())
}
