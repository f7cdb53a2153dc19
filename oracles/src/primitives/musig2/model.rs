//! The class of a case, and its right answer. The keys are read first, as the adapters read them.

use super::protocol::*;
use super::spec::*;
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitives::curve::{Curve, Secp256k1 as K, Word, ZERO};
use crate::primitives::settled::Settled;

pub fn read(case: &Case) -> Settled {
    let settled = match case.operation() {
        SORT_KEYS => Ok(sort_keys(case.list_at(0))),
        AGGREGATE_KEYS => keys_of(case).map(|keys| Settled::ok(class_of_keys(case), keys.encoded)),
        GENERATE_NONCE => generate_nonce(case),
        AGGREGATE_NONCES => aggregate_nonces(case),
        SIGN => sign(case),
        CHECK_SHARES => check_shares(case),
        _ => aggregate(case),
    };
    settled.unwrap_or_else(|class| match class {
        "no-signers" => no_signers(),
        _ => Settled::rejected(class),
    })
}

fn no_signers() -> Settled {
    Settled::rejected("no-signers").but_under(PANICS_ON_MISUSE, Status::Panic)
}

/// KeySort compares bytes and reads no point, but a library may sort only keys that it has read.
fn sort_keys(mut keys: Vec<&[u8]>) -> Settled {
    if keys.is_empty() {
        return Settled::ok("no-signers", [])
            .or(Outcome::rejected())
            .but_under(ABORTS_ON_NO_KEYS, Status::Crash);
    }
    keys.sort_unstable();
    match keys.iter().find_map(|key| public_key(key).err()) {
        Some(class) => Settled::ok(class, keys.concat()).or(Outcome::rejected()),
        None => Settled::ok(if has_duplicates(&keys) { "duplicate-keys" } else { "valid" }, keys.concat()),
    }
}

/// The answer is the public nonce.
fn generate_nonce(case: &Case) -> Checked<Settled> {
    let keys = case.list_at(0);
    let context = if keys.is_empty() { None } else { Some(KeyAggContext::new(&keys, &[])?) };
    let secret_key = if case.field(2).is_empty() { None } else { Some(secret(case.field(2))?) };
    let own_key = secret_key.map_or_else(|| public_key(case.field(3)), |key| Ok(times_generator(key)))?;
    let seed: &Word = case.field(1).try_into().map_err(|_| "wrong-length")?;
    let inputs = NonceInputs {
        secret_key: secret_key.map(K::word),
        public_key: &compress(own_key),
        aggregate_key: context.as_ref().map_or(&[], KeyAggContext::x),
        extra: case.field(4),
        message: (case.number_at(6) == 0).then_some(case.field(5)),
    };
    let nonce = encode_nonce(nonce_gen(seed, &inputs).map(times_generator));
    let settled = match inputs.message {
        _ if *seed == ZERO => {
            Settled::ok("zero-seed", nonce).or(Outcome::rejected()).but_under(PANICS_ON_MISUSE, Status::Panic)
        }
        Some(message) if message.len() != 32 => Settled::ok("unusual-message-length", nonce),
        _ => Settled::ok("valid", nonce),
    };
    if secret_key.is_some() {
        return Ok(settled);
    }
    let masked = nonce_gen(seed, &NonceInputs { secret_key: Some(ZERO), ..inputs });
    Ok(settled.but_under(ZERO_FOR_NO_KEY, Outcome::ok(encode_nonce(masked.map(times_generator)))))
}

fn aggregate_nonces(case: &Case) -> Checked<Settled> {
    let nonces = each(case, 0, public_nonce)?;
    let sum = nonce_agg(&nonces);
    if nonces.is_empty() {
        return Ok(no_signers().but_under(SUMS_NO_NONCES, Outcome::ok(encode_nonce(sum))));
    }
    Ok(Settled::ok(
        if sum.contains(&Point::IDENTITY) { "nonce-at-infinity" } else { "valid" },
        encode_nonce(sum),
    ))
}

fn sign(case: &Case) -> Checked<Settled> {
    let (keys, nonce) = (keys_of(case)?, aggregate_nonce(case.field(3))?);
    let secret_key = secret(case.field(4))?;
    let secret_nonce: &[u8; 64 + POINT_LENGTH] = case.field(5).try_into().map_err(|_| "wrong-length")?;
    let halves = [secret(&secret_nonce[..32])?, secret(&secret_nonce[32..64])?];

    let own_key = compress(times_generator(secret_key));
    let share = K::word(Session::new(&keys, nonce, case.field(2)).sign(secret_key, &own_key, halves));
    let (is_listed, is_bound) =
        (case.list_at(0).contains(&own_key.as_slice()), secret_nonce[64..] == own_key);
    Ok(match (is_listed, is_bound) {
        (true, true) => Settled::ok(class_of_session(case, nonce), share),
        (true, false) => {
            Settled::rejected("nonce-of-another-key").but_under(UNBOUND_NONCES, Outcome::ok(share))
        }
        (false, true) => Settled::rejected("unknown-signer").or(Outcome::ok(share)),
        (false, false) => Settled::rejected("nonce-of-another-key"),
    })
}

/// The answer has a byte for each signer: 01 if the share is right, and 00 if not.
fn check_shares(case: &Case) -> Checked<Settled> {
    let (keys, nonces, shares) = (keys_of(case)?, each(case, 3, public_nonce)?, each(case, 4, share)?);
    let sum = nonce_agg(&nonces);
    let session = Session::new(&keys, sum, case.field(2));
    let mut verdicts = Vec::new();
    for (at, key) in case.list_at(0).into_iter().enumerate() {
        verdicts.push(u8::from(session.verifies(shares[at], key, nonces[at])?));
    }
    Ok(Settled::ok(if verdicts.contains(&0) { "bad-share" } else { class_of_session(case, sum) }, verdicts))
}

fn aggregate(case: &Case) -> Checked<Settled> {
    let (keys, nonce, shares) = (keys_of(case)?, aggregate_nonce(case.field(3))?, each(case, 4, share)?);
    let session = Session::new(&keys, nonce, case.field(2));
    let s = session.sum(&shares);
    if session.is_valid(s) {
        return Ok(Settled::ok(class_of_session(case, nonce), session.signature(s)));
    }
    // With both halves at infinity R is the generator, and honest shares make no signature.
    let class = if nonce == [Point::IDENTITY; 2] { "nonce-at-infinity" } else { "bad-share" };
    Ok(Settled::ok(class, session.signature(s)).but_under(VERIFYING, Status::Rejected))
}

fn keys_of(case: &Case) -> Checked<KeyAggContext> {
    KeyAggContext::new(&case.list_at(0), case.field(1))
}

fn share(bytes: &[u8]) -> Checked<Scalar> {
    scalar(bytes, "share-out-of-range")
}

fn each<T>(case: &Case, field: usize, read: fn(&[u8]) -> Checked<T>) -> Checked<Vec<T>> {
    case.list_at(field).into_iter().map(read).collect()
}

fn class_of_session(case: &Case, nonce: [Point; 2]) -> &'static str {
    match class_of_keys(case) {
        "zero-tweak" => "zero-tweak",
        _ if nonce.contains(&Point::IDENTITY) => "nonce-at-infinity",
        _ if case.field(2).len() != 32 => "unusual-message-length",
        class => class,
    }
}

fn class_of_keys(case: &Case) -> &'static str {
    let tweaks = case.field(1);
    if tweaks.chunks(TWEAK_LENGTH).any(|record| record[1..] == ZERO) {
        "zero-tweak"
    } else if has_duplicates(&case.list_at(0)) {
        "duplicate-keys"
    } else if tweaks.is_empty() {
        "valid"
    } else {
        "tweaked-key"
    }
}

fn has_duplicates(keys: &[&[u8]]) -> bool {
    (1..keys.len()).any(|at| keys[..at].contains(&keys[at]))
}
