//! ML-KEM in ml-kem 0.2. Earlier releases follow the draft of FIPS 203.

use core::marker::PhantomData;

use kem::Decapsulate;
use ml_kem::{EncapsulateDeterministic, EncodedSizeUser, KemCore, MlKem512, MlKem768, MlKem1024};

use super::family::KeyForm;
use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "ml-kem-512"(PhantomData::<MlKem512>)
    | "ml-kem-768"(PhantomData::<MlKem768>)
    | "ml-kem-1024"(PhantomData::<MlKem1024>) {
        "generate-key" => generate_key(seed),
        "encapsulate" => encapsulate(public_key, randomness),
        "decapsulate" => decapsulate(secret_key, ciphertext, key_form),
    }
}

fn from_seed<K: KemCore>(seed: &[u8]) -> Result<(K::DecapsulationKey, K::EncapsulationKey), Refusal> {
    let (d, z) = seed.split_at(seed.len() / 2);
    Ok(K::generate_deterministic(&sized(d)?, &sized(z)?))
}

fn generate_key<K: KemCore>(_: PhantomData<K>, seed: &[u8]) -> Answer {
    let (secret, public) = from_seed::<K>(seed)?;
    Ok([&public.as_bytes()[..], &secret.as_bytes()[..]].concat())
}

fn encapsulate<K: KemCore>(_: PhantomData<K>, public_key: &[u8], randomness: &[u8]) -> Answer {
    let key = K::EncapsulationKey::from_bytes(&sized(public_key)?);
    let (ciphertext, shared) = key.encapsulate_deterministic(&sized(randomness)?).map_err(|_| "refused")?;
    Ok([&ciphertext[..], &shared[..]].concat())
}

fn decapsulate<K: KemCore>(
    _: PhantomData<K>,
    secret_key: &[u8],
    ciphertext: &[u8],
    key_form: KeyForm,
) -> Answer {
    let key = match key_form {
        KeyForm::Expanded => K::DecapsulationKey::from_bytes(&sized(secret_key)?),
        KeyForm::Seed => from_seed::<K>(secret_key)?.0,
    };
    Ok(key.decapsulate(&sized(ciphertext)?).map_err(|_| "refused")?.to_vec())
}
