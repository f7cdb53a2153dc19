//! ML-DSA in ml-dsa.

// Expanded keys are deprecated, and still the only form that some peers store.
#![allow(deprecated)]

#[releases(">=0.1.0-rc.8")]
use ml_dsa::ExpandedSigningKey;
#[releases("<0.1.0-rc.0")]
use ml_dsa::KeyGen;
#[releases("<0.1.0-rc.8")]
use ml_dsa::SigningKey as ExpandedSigningKey;
#[releases(">=0.1.0-rc.1")]
use ml_dsa::signature::digest::Update;
use ml_dsa::{MlDsa44, MlDsa65, MlDsa87, MlDsaParams, Signature, VerifyingKey};

use super::family::KeyForm;
use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "ml-dsa-44"(MlDsa44) | "ml-dsa-65"(MlDsa65) | "ml-dsa-87"(MlDsa87) {
        "generate-key" => generate_key(seed),
        "sign" => sign(secret_key, message, context, key_form, randomness),
        "verify" => verify(public_key, message, context, signature),
        #[releases(">=0.1.0-rc.1")]
        "verify" via "external-mu" => verify_mu(public_key, message, context, signature),
    }
}

fn generate_key<P: MlDsaParams>(_: P, seed: &[u8]) -> Answer {
    #[releases("<0.1.0-rc.0")]
    let keys = P::key_gen_internal(&sized(seed)?);
    #[releases("<0.1.0-rc.0")]
    let (key, public) = (keys.signing_key(), keys.verifying_key());
    #[releases(">=0.1.0-rc.0")]
    let key = from_seed::<P>(seed)?;
    #[releases(">=0.1.0-rc.0")]
    let public = key.verifying_key();
    #[releases("<0.1.0-rc.3")]
    let secret = key.encode();
    #[releases(">=0.1.0-rc.3")]
    let secret = key.to_expanded();
    Ok([&public.encode()[..], &secret[..]].concat())
}

fn from_seed<P: MlDsaParams>(seed: &[u8]) -> Result<ExpandedSigningKey<P>, Refusal> {
    #[releases("<0.1.0-rc.0")]
    let key = P::key_gen_internal(&sized(seed)?).signing_key().clone();
    #[releases(">=0.1.0-rc.0")]
    let key = ExpandedSigningKey::from_seed(&sized(seed)?);
    Ok(key)
}

fn sign<P: MlDsaParams>(
    _: P,
    secret_key: &[u8],
    message: &[u8],
    context: &[u8],
    key_form: KeyForm,
    randomness: &[u8],
) -> Answer {
    let randomness: [u8; 32] = sized(randomness)?;
    let key = match key_form {
        #[releases("<0.1.0-rc.3")]
        KeyForm::Expanded => ExpandedSigningKey::<P>::decode(&sized(secret_key)?),
        #[releases(">=0.1.0-rc.3")]
        KeyForm::Expanded => ExpandedSigningKey::<P>::from_expanded(&sized(secret_key)?),
        KeyForm::Seed => from_seed(secret_key)?,
    };
    let signature = if randomness == [0; 32] {
        key.sign_deterministic(message, context)?
    } else {
        // Only the internal function takes its randomness as bytes, and it leaves the prefix to its caller.
        let length = u8::try_from(context.len()).map_err(|_| Refusal::Unsupported)?;
        key.sign_internal(&[&[0, length], context, message], &randomness.into())
    };
    Ok(signature.encode().to_vec())
}

fn verify<P: MlDsaParams>(
    _: P,
    public_key: &[u8],
    message: &[u8],
    context: &[u8],
    signature: &[u8],
) -> Answer {
    let key = VerifyingKey::<P>::decode(&sized(public_key)?);
    let is_valid = key.verify_with_context(message, context, &Signature::try_from(signature)?);
    Ok(is_valid.then(Vec::new).ok_or("invalid")?)
}

#[releases(">=0.1.0-rc.1")]
fn verify_mu<P: MlDsaParams>(
    _: P,
    public_key: &[u8],
    message: &[u8],
    context: &[u8],
    signature: &[u8],
) -> Answer {
    let key = VerifyingKey::<P>::decode(&sized(public_key)?);
    let mu = key.compute_mu(
        |hasher| {
            hasher.update(message);
            Ok(())
        },
        context,
    )?;
    Ok(key.verify_mu(&mu, &Signature::try_from(signature)?).then(Vec::new).ok_or("invalid")?)
}
