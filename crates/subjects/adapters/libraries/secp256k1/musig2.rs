//! MuSig2 in secp256k1. A message, and the extra input of a nonce, have 32 bytes.

use secp256k1::musig::{
    AggregatedNonce, KeyAggCache, PartialSignature, PublicNonce, SecretNonce, Session, SessionSecretRand,
    new_nonce_pair,
};
use secp256k1::{Keypair, PublicKey, Scalar, SecretKey};

use super::family::{self, HasMessage, each, given};
use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "musig2" {
        "sort-keys" => sort_keys(public_keys),
        "aggregate-keys" => aggregate_keys(public_keys, tweaks),
        "generate-nonce" => generate_nonce(public_keys, seed, secret_key, public_key, extra, message, has_message),
        "aggregate-nonces" => aggregate_nonces(public_nonces),
        "sign" => sign(public_keys, tweaks, message, aggregate_nonce, secret_key, secret_nonce),
        "check-shares" => check_shares(public_keys, tweaks, message, public_nonces, partial_signatures),
        "aggregate" => aggregate(public_keys, tweaks, message, aggregate_nonce, partial_signatures),
    }
    // Signers who stay together read and aggregate their keys once, so both count as parsing.
    "musig2" in "parsing" {
        "sign" => parse_for_signing(public_keys, tweaks, secret_key, secret_nonce),
        "check-shares" => aggregate_keys(public_keys, tweaks),
        "aggregate" => aggregate_keys(public_keys, tweaks),
    }
}

fn sort_keys(public_keys: Vec<&[u8]>) -> Answer {
    let keys = each(&public_keys, key)?;
    let mut keys = borrowed(&keys);
    secp256k1::sort_pubkeys(&mut keys);
    Ok(keys.into_iter().flat_map(PublicKey::serialize).collect())
}

fn aggregate_keys(public_keys: Vec<&[u8]>, tweaks: &[u8]) -> Answer {
    Ok(cache(&each(&public_keys, key)?, tweaks)?.agg_pk_full().serialize().to_vec())
}

fn generate_nonce(
    public_keys: Vec<&[u8]>,
    seed: &[u8],
    secret_key: &[u8],
    public_key: &[u8],
    extra: &[u8],
    message: &[u8],
    has_message: HasMessage,
) -> Answer {
    let keys = if public_keys.is_empty() { None } else { Some(cache(&each(&public_keys, key)?, &[])?) };
    let secret_key = given(secret_key).map(secret).transpose()?;
    let public_key = secret_key.map_or_else(|| key(public_key), |secret| Ok(secret.public_key()))?;
    let message = if has_message.0 { Some(sized(message)?) } else { None };
    let extra = given(extra).map(sized).transpose()?;
    let seed = SessionSecretRand::assume_uniformly_random(sized(seed)?);
    Ok(new_nonce_pair(seed, keys.as_ref(), secret_key, public_key, message, extra).1.serialize().to_vec())
}

fn aggregate_nonces(public_nonces: Vec<&[u8]>) -> Answer {
    Ok(AggregatedNonce::new(&borrowed(&each(&public_nonces, nonce)?)).serialize().to_vec())
}

fn sign(
    public_keys: Vec<&[u8]>,
    tweaks: &[u8],
    message: &[u8],
    aggregate_nonce: &[u8],
    secret_key: &[u8],
    secret_nonce: &[u8],
) -> Answer {
    let keys = cache(&each(&public_keys, key)?, tweaks)?;
    let session =
        Session::new(&keys, AggregatedNonce::from_byte_array(sized(aggregate_nonce)?)?, sized(message)?);
    let pair = Keypair::from_secret_key(&secret(secret_key)?);
    let nonce = read_secret_nonce(sized(secret_nonce)?, pair.public_key())?;
    Ok(session.partial_sign(nonce, &pair, &keys).serialize().to_vec())
}

fn check_shares(
    public_keys: Vec<&[u8]>,
    tweaks: &[u8],
    message: &[u8],
    public_nonces: Vec<&[u8]>,
    partial_signatures: Vec<&[u8]>,
) -> Answer {
    let signers = each(&public_keys, key)?;
    let keys = cache(&signers, tweaks)?;
    let (nonces, shares) = (each(&public_nonces, nonce)?, each(&partial_signatures, share)?);
    let session = Session::new(&keys, AggregatedNonce::new(&borrowed(&nonces)), sized(message)?);
    let verdict = |at: usize| u8::from(session.partial_verify(&keys, &shares[at], &nonces[at], signers[at]));
    Ok((0..signers.len()).map(verdict).collect())
}

fn aggregate(
    public_keys: Vec<&[u8]>,
    tweaks: &[u8],
    message: &[u8],
    aggregate_nonce: &[u8],
    partial_signatures: Vec<&[u8]>,
) -> Answer {
    let keys = cache(&each(&public_keys, key)?, tweaks)?;
    let session =
        Session::new(&keys, AggregatedNonce::from_byte_array(sized(aggregate_nonce)?)?, sized(message)?);
    let signature = session.partial_sig_agg(&borrowed(&each(&partial_signatures, share)?));
    Ok(signature.assume_valid().to_byte_array().to_vec())
}

fn parse_for_signing(
    public_keys: Vec<&[u8]>,
    tweaks: &[u8],
    secret_key: &[u8],
    secret_nonce: &[u8],
) -> Answer {
    let pair = Keypair::from_secret_key(&secret(secret_key)?);
    core::hint::black_box(read_secret_nonce(sized(secret_nonce)?, pair.public_key())?);
    aggregate_keys(public_keys, tweaks)
}

fn cache(keys: &[PublicKey], tweaks: &[u8]) -> Result<KeyAggCache, Refusal> {
    let mut cache = KeyAggCache::new(&borrowed(keys));
    for tweak in family::tweaks(tweaks)? {
        let value = Scalar::from_be_bytes(tweak.value)?;
        if tweak.is_x_only {
            cache.pubkey_xonly_tweak_add(&value)?
        } else {
            cache.pubkey_ec_tweak_add(&value)?
        };
    }
    Ok(cache)
}

/// The library has no reader for BIP 327's form. So it makes a nonce for the signer, and the two halves, which
/// it has read as secret keys, are put in their place in its own form. The standard's example checks that place.
fn read_secret_nonce(bytes: &[u8; 97], signer: PublicKey) -> Result<SecretNonce, Refusal> {
    if bytes[64..] != signer.serialize() {
        return Err(Refusal::Unsupported);
    }
    let seed = SessionSecretRand::assume_uniformly_random([1; 32]);
    let mut stored = new_nonce_pair(seed, None, None, signer, None, None).0.dangerous_into_bytes();
    stored[4..36].copy_from_slice(secret(&bytes[..32])?.as_secret_bytes());
    stored[36..68].copy_from_slice(secret(&bytes[32..64])?.as_secret_bytes());
    Ok(SecretNonce::dangerous_from_bytes(stored))
}

fn key(bytes: &[u8]) -> Result<PublicKey, Refusal> {
    Ok(PublicKey::from_byte_array_compressed(sized(bytes)?)?)
}

fn secret(bytes: &[u8]) -> Result<SecretKey, Refusal> {
    Ok(SecretKey::from_secret_bytes(sized(bytes)?)?)
}

fn nonce(bytes: &[u8]) -> Result<PublicNonce, Refusal> {
    Ok(PublicNonce::from_byte_array(sized(bytes)?)?)
}

fn share(bytes: &[u8]) -> Result<PartialSignature, Refusal> {
    Ok(PartialSignature::from_byte_array(sized(bytes)?)?)
}

fn borrowed<T>(items: &[T]) -> Vec<&T> {
    items.iter().collect()
}
