//! ML-KEM in libcrux-ml-kem.

use libcrux_ml_kem::{MlKemCiphertext, MlKemKeyPair, MlKemPrivateKey, MlKemPublicKey};
use libcrux_ml_kem::{mlkem512, mlkem768, mlkem1024};

use super::family::KeyForm;
use crate::api::{Answer, adapter, sized};

adapter! {
    "ml-kem-512"(api!(mlkem512)) | "ml-kem-768"(api!(mlkem768)) | "ml-kem-1024"(api!(mlkem1024)) {
        "generate-key" => generate_key(seed),
        "encapsulate" => encapsulate(public_key, randomness),
        "decapsulate" => decapsulate(secret_key, ciphertext, key_form),
    }
    "ml-kem-512"(api!(mlkem512::portable))
    | "ml-kem-768"(api!(mlkem768::portable))
    | "ml-kem-1024"(api!(mlkem1024::portable)) in "portable" {
        "generate-key" => generate_key(seed),
        "encapsulate" => encapsulate(public_key, randomness),
        "decapsulate" => decapsulate(secret_key, ciphertext, key_form),
    }
    // Only the back ends have unpacked keys.
    "ml-kem-512"(unpacked!(mlkem512))
    | "ml-kem-768"(unpacked!(mlkem768))
    | "ml-kem-1024"(unpacked!(mlkem1024)) in "portable" {
        "generate-key" via "unpacked" => generate_key(seed),
        "encapsulate" via "unpacked" => encapsulate(public_key, randomness),
        "decapsulate" via "unpacked" => decapsulate(secret_key, ciphertext, key_form),
    }
    "ml-kem-512"(api!(mlkem512)) | "ml-kem-768"(api!(mlkem768)) | "ml-kem-1024"(api!(mlkem1024)) in "validated" {
        "encapsulate" => encapsulate_validated(public_key, randomness),
        "decapsulate" => decapsulate_validated(secret_key, ciphertext),
    }
}

/// The functions that each parameter set and back end has in its module. The parameters are lengths: of a secret
/// key, a public key and a ciphertext.
struct Api<const S: usize, const P: usize, const C: usize> {
    generate_key_pair: fn([u8; 64]) -> MlKemKeyPair<S, P>,
    encapsulate: fn(&MlKemPublicKey<P>, [u8; 32]) -> (MlKemCiphertext<C>, [u8; 32]),
    decapsulate: fn(&MlKemPrivateKey<S>, &MlKemCiphertext<C>) -> [u8; 32],
    validate_public_key: fn(&MlKemPublicKey<P>) -> bool,
    validate_private_key: fn(&MlKemPrivateKey<S>, &MlKemCiphertext<C>) -> bool,
}

macro_rules! api {
    ($($module:ident)::+) => {
        Api {
            generate_key_pair: $($module)::+::generate_key_pair,
            encapsulate: $($module)::+::encapsulate,
            decapsulate: $($module)::+::decapsulate,
            validate_public_key: $($module)::+::validate_public_key,
            validate_private_key: $($module)::+::validate_private_key,
        }
    };
}
use api;

/// The same functions, by way of unpacked keys.
macro_rules! unpacked {
    ($set:ident) => {{
        use $set::portable::unpacked;
        Api {
            generate_key_pair: |seed| {
                let keys = unpacked::generate_key_pair(seed);
                let secret = unpacked::key_pair_serialized_private_key(&keys);
                MlKemKeyPair::from(secret, unpacked::key_pair_serialized_public_key(&keys))
            },
            encapsulate: |public_key, randomness| {
                let mut key = unpacked::init_public_key();
                unpacked::unpacked_public_key(public_key, &mut key);
                unpacked::encapsulate(&key, randomness)
            },
            decapsulate: |secret_key, ciphertext| {
                let mut keys = unpacked::init_key_pair();
                unpacked::key_pair_from_private_mut(secret_key, &mut keys);
                unpacked::decapsulate(&keys, ciphertext)
            },
            ..api!($set::portable)
        }
    }};
}
use unpacked;

fn generate_key<const S: usize, const P: usize, const C: usize>(api: Api<S, P, C>, seed: &[u8]) -> Answer {
    let keys = (api.generate_key_pair)(sized(seed)?);
    Ok([&keys.pk()[..], &keys.sk()[..]].concat())
}

fn encapsulate<const S: usize, const P: usize, const C: usize>(
    api: Api<S, P, C>,
    public_key: &[u8],
    randomness: &[u8],
) -> Answer {
    let (ciphertext, shared) = (api.encapsulate)(&sized(public_key)?, sized(randomness)?);
    Ok([ciphertext.as_ref(), &shared].concat())
}

fn decapsulate<const S: usize, const P: usize, const C: usize>(
    api: Api<S, P, C>,
    secret_key: &[u8],
    ciphertext: &[u8],
    key_form: KeyForm,
) -> Answer {
    let ciphertext = sized(ciphertext)?;
    let shared = match key_form {
        KeyForm::Expanded => (api.decapsulate)(&sized(secret_key)?, &ciphertext),
        KeyForm::Seed => {
            (api.decapsulate)((api.generate_key_pair)(sized(secret_key)?).private_key(), &ciphertext)
        }
    };
    Ok(shared.to_vec())
}

fn encapsulate_validated<const S: usize, const P: usize, const C: usize>(
    api: Api<S, P, C>,
    public_key: &[u8],
    randomness: &[u8],
) -> Answer {
    if !(api.validate_public_key)(&sized(public_key)?) {
        return Err("invalid public key".into());
    }
    encapsulate(api, public_key, randomness)
}

fn decapsulate_validated<const S: usize, const P: usize, const C: usize>(
    api: Api<S, P, C>,
    secret_key: &[u8],
    ciphertext: &[u8],
) -> Answer {
    if !(api.validate_private_key)(&sized(secret_key)?, &sized(ciphertext)?) {
        return Err("invalid private key".into());
    }
    decapsulate(api, secret_key, ciphertext, KeyForm::Expanded)
}
