//! ML-DSA in fips204. Releases before 0.4 follow the draft of FIPS 204.

use core::marker::PhantomData;

use fips204::traits::{KeyGen, SerDes, Signer, Verifier};
use fips204::{CryptoRng, RngCore, RngError, ml_dsa_44, ml_dsa_65, ml_dsa_87};

use super::family::KeyForm;
use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "ml-dsa-44"(PhantomData::<ml_dsa_44::KG>)
    | "ml-dsa-65"(PhantomData::<ml_dsa_65::KG>)
    | "ml-dsa-87"(PhantomData::<ml_dsa_87::KG>) {
        "generate-key" => generate_key(seed),
        "sign" => sign(secret_key, message, context, key_form, randomness),
        "verify" => verify(public_key, message, context, signature),
    }
}

/// A key, which the library reads from an array and writes to one.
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

fn generate_key<K: KeyGen<PublicKey: Encoded, PrivateKey: Encoded>>(
    _: PhantomData<K>,
    seed: &[u8],
) -> Answer {
    let (public, secret) = K::keygen_from_seed(sized(seed)?);
    Ok([public.write(), secret.write()].concat())
}

fn sign<K: KeyGen>(
    _: PhantomData<K>,
    secret_key: &[u8],
    message: &[u8],
    context: &[u8],
    key_form: KeyForm,
    randomness: &[u8],
) -> Answer
where
    K::PrivateKey: Encoded + Signer<Signature: AsRef<[u8]>>,
{
    let mut randomness = Given(sized(randomness)?);
    let key = match key_form {
        KeyForm::Expanded => K::PrivateKey::read(secret_key)?,
        KeyForm::Seed => K::keygen_from_seed(sized(secret_key)?).1,
    };
    Ok(key.try_sign_with_rng(&mut randomness, message, context)?.as_ref().to_vec())
}

fn verify<K: KeyGen>(
    _: PhantomData<K>,
    public_key: &[u8],
    message: &[u8],
    context: &[u8],
    signature: &[u8],
) -> Answer
where
    K::PublicKey: Encoded + Verifier<Signature: for<'a> TryFrom<&'a [u8]>>,
{
    let is_valid = K::PublicKey::read(public_key)?.verify(message, &sized(signature)?, context);
    Ok(is_valid.then(Vec::new).ok_or("invalid")?)
}

/// A generator that gives the case's randomness, over and over.
struct Given([u8; 32]);

impl CryptoRng for Given {}

impl RngCore for Given {
    fn next_u32(&mut self) -> u32 {
        self.next_u64() as u32
    }

    fn next_u64(&mut self) -> u64 {
        u64::from_le_bytes(core::array::from_fn(|at| self.0[at]))
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        bytes.iter_mut().zip(self.0.iter().cycle()).for_each(|(byte, given)| *byte = *given);
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), RngError> {
        self.fill_bytes(bytes);
        Ok(())
    }
}
