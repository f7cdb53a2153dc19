//! ML-KEM in fips203. Releases before 0.4 follow the draft of FIPS 203.

use core::marker::PhantomData;

#[releases(">=0.4.2")]
use fips203::traits::Encaps;
use fips203::traits::{Decaps, KeyGen, SerDes};
use fips203::{SharedSecretKey, ml_kem_512, ml_kem_768, ml_kem_1024};

use super::family::KeyForm;
use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "ml-kem-512"(PhantomData::<ml_kem_512::KG>)
    | "ml-kem-768"(PhantomData::<ml_kem_768::KG>)
    | "ml-kem-1024"(PhantomData::<ml_kem_1024::KG>) {
        "generate-key" => generate_key(seed),
        #[releases(">=0.4.2")]
        "encapsulate" => encapsulate(public_key, randomness),
        "decapsulate" => decapsulate(secret_key, ciphertext, key_form),
    }
}

/// A key or a ciphertext, which the library reads from an array and writes to one.
trait Encoded: Sized {
    fn read(bytes: &[u8]) -> Result<Self, Refusal>;
    fn write(self) -> Vec<u8>;
}

impl<T: SerDes<ByteArray: AsRef<[u8]> + for<'a> TryFrom<&'a [u8]>>> Encoded for T {
    fn read(bytes: &[u8]) -> Result<Self, Refusal> {
        Ok(T::try_from_bytes(sized(bytes)?)?)
    }

    fn write(self) -> Vec<u8> {
        self.into_bytes().as_ref().to_vec()
    }
}

fn from_seed<K: KeyGen>(seed: &[u8]) -> Result<(K::EncapsKey, K::DecapsKey), Refusal> {
    let (d, z) = seed.split_at(seed.len() / 2);
    Ok(K::keygen_from_seed(sized(d)?, sized(z)?))
}

fn generate_key<K: KeyGen<EncapsKey: Encoded, DecapsKey: Encoded>>(_: PhantomData<K>, seed: &[u8]) -> Answer {
    let (public, secret) = from_seed::<K>(seed)?;
    Ok([public.write(), secret.write()].concat())
}

#[releases(">=0.4.2")]
fn encapsulate<K: KeyGen>(_: PhantomData<K>, public_key: &[u8], randomness: &[u8]) -> Answer
where
    K::EncapsKey: Encoded + Encaps<SharedSecretKey = SharedSecretKey, CipherText: Encoded>,
{
    let randomness = sized(randomness)?;
    let (shared, ciphertext) = K::EncapsKey::read(public_key)?.encaps_from_seed(randomness);
    Ok([ciphertext.write(), shared.write()].concat())
}

fn decapsulate<K: KeyGen>(
    _: PhantomData<K>,
    secret_key: &[u8],
    ciphertext: &[u8],
    key_form: KeyForm,
) -> Answer
where
    K::DecapsKey: Encoded + Decaps<SharedSecretKey = SharedSecretKey, CipherText: Encoded>,
{
    let ciphertext = Encoded::read(ciphertext)?;
    let key = match key_form {
        KeyForm::Expanded => K::DecapsKey::read(secret_key)?,
        KeyForm::Seed => from_seed::<K>(secret_key)?.1,
    };
    Ok(key.try_decaps(&ciphertext)?.write())
}
