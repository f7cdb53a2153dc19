//! musig2. Its two forms of secret nonce have a file each.

use musig2::secp::{MaybeScalar, Point, Scalar};
use musig2::{AggNonce, BinaryEncoding, CompactSignature, KeyAggContext, PubNonce};

use super::family::{
    self, HasMessage, builder_for_public_key, builder_for_secret_key, each, given, read_secret_nonce,
};
use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "musig2" {
        "sort-keys" => sort_keys(public_keys),
        "aggregate-keys" => aggregate_keys(public_keys, tweaks),
        "aggregate-keys" via "stored" => aggregate_stored_keys(public_keys, tweaks),
        "generate-nonce" => generate_nonce(public_keys, seed, secret_key, public_key, extra, message, has_message),
        "aggregate-nonces" => aggregate_nonces(public_nonces),
        "sign" => sign(public_keys, tweaks, message, aggregate_nonce, secret_key, secret_nonce),
        "check-shares" => check_shares(public_keys, tweaks, message, public_nonces, partial_signatures),
        "aggregate" => aggregate(public_keys, tweaks, message, aggregate_nonce, partial_signatures),
    }
}

fn sort_keys(public_keys: Vec<&[u8]>) -> Answer {
    let mut keys = each(&public_keys, key)?;
    keys.sort();
    Ok(keys.iter().flat_map(Point::serialize).collect())
}

fn aggregate_keys(public_keys: Vec<&[u8]>, tweaks: &[u8]) -> Answer {
    Ok(context(&public_keys, tweaks)?.aggregated_pubkey::<Point>().serialize().to_vec())
}

fn aggregate_stored_keys(public_keys: Vec<&[u8]>, tweaks: &[u8]) -> Answer {
    let stored = context(&public_keys, tweaks)?.to_bytes();
    Ok(KeyAggContext::from_bytes(&stored)?.aggregated_pubkey::<Point>().serialize().to_vec())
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
    let seed: [u8; 32] = sized(seed)?;
    let mut builder = match given(secret_key) {
        Some(secret_key) => builder_for_secret_key(seed, Scalar::from_slice(secret_key)?),
        None => builder_for_public_key(seed, key(public_key)?),
    };
    if !public_keys.is_empty() {
        builder = builder.with_aggregated_pubkey(context(&public_keys, &[])?.aggregated_pubkey::<Point>());
    }
    if has_message.0 {
        builder = builder.with_message(&message);
    }
    Ok(builder.with_extra_input(&extra).build().public_nonce().to_bytes().to_vec())
}

fn aggregate_nonces(public_nonces: Vec<&[u8]>) -> Answer {
    Ok(AggNonce::sum(each(&public_nonces, nonce)?).to_bytes().to_vec())
}

fn sign(
    public_keys: Vec<&[u8]>,
    tweaks: &[u8],
    message: &[u8],
    aggregate_nonce: &[u8],
    secret_key: &[u8],
    secret_nonce: &[u8],
) -> Answer {
    let (keys, sum) = (context(&public_keys, tweaks)?, AggNonce::from_bytes(aggregate_nonce)?);
    let (secret_key, nonce) = (Scalar::from_slice(secret_key)?, read_secret_nonce(secret_nonce)?);
    let share: MaybeScalar = musig2::sign_partial(&keys, secret_key, nonce, &sum, message)?;
    Ok(share.serialize().to_vec())
}

fn check_shares(
    public_keys: Vec<&[u8]>,
    tweaks: &[u8],
    message: &[u8],
    public_nonces: Vec<&[u8]>,
    partial_signatures: Vec<&[u8]>,
) -> Answer {
    let keys = context(&public_keys, tweaks)?;
    let (nonces, shares) = (each(&public_nonces, nonce)?, each(&partial_signatures, share)?);
    let sum = AggNonce::sum(&nonces);
    let check =
        |at: usize| musig2::verify_partial(&keys, shares[at], &sum, keys.pubkeys()[at], &nonces[at], message);
    Ok((0..shares.len()).map(|at| u8::from(check(at).is_ok())).collect())
}

fn aggregate(
    public_keys: Vec<&[u8]>,
    tweaks: &[u8],
    message: &[u8],
    aggregate_nonce: &[u8],
    partial_signatures: Vec<&[u8]>,
) -> Answer {
    let (keys, sum) = (context(&public_keys, tweaks)?, AggNonce::from_bytes(aggregate_nonce)?);
    let shares = each(&partial_signatures, share)?;
    let signature: CompactSignature = musig2::aggregate_partial_signatures(&keys, &sum, shares, message)?;
    Ok(signature.to_bytes().to_vec())
}

fn context(public_keys: &[&[u8]], tweaks: &[u8]) -> Result<KeyAggContext, Refusal> {
    let mut context = KeyAggContext::new(each(public_keys, key)?)?;
    for tweak in family::tweaks(tweaks)? {
        let value = MaybeScalar::from_slice(&tweak.value)?;
        // The type of a tweak rules out zero.
        #[releases("<0.4.1")]
        let value = value.not_zero().map_err(|_| Refusal::Unsupported)?;
        context = context.with_tweak(value, tweak.is_x_only)?;
    }
    Ok(context)
}

fn key(bytes: &[u8]) -> Result<Point, Refusal> {
    // Its reader also takes uncompressed points, which BIP 327 never has it read.
    Ok(Point::from_slice(sized::<&[u8; 33]>(bytes)?)?)
}

fn nonce(bytes: &[u8]) -> Result<PubNonce, Refusal> {
    Ok(PubNonce::from_bytes(bytes)?)
}

fn share(bytes: &[u8]) -> Result<MaybeScalar, Refusal> {
    Ok(MaybeScalar::from_slice(bytes)?)
}
