//! The draft's core operations.

use dissent_curves::{BigUint, Hashed, Point};

use super::super::form::Form::{Compressed, Uncompressed};
use super::super::reader::Reader;
use super::spec::{AGGREGATE, CHECK_SHARES, DERIVE, SIGN, VERIFY, VERIFY_ONE_MESSAGE, Variant, dst};
use crate::case::Case;
use crate::outcome::Outcome;

pub fn answer<V: Variant>(case: &Case, reader: &mut Reader) -> Option<Outcome> {
    let suite = || case.number_at(case.fields().count() - 1);
    let hash = |message: &[u8]| V::Signature::hash(message, &dst::<V::Signature>(suite()));
    let holds = |pairs: Vec<(V::Key, V::Signature)>, signature: V::Signature| {
        V::pairs_to_one(pairs.into_iter().chain([(-V::Key::generator(), signature)]))
    };
    let is_valid = match case.operation() {
        DERIVE => {
            let secret = secret_key::<V>(case.field(0), reader)?;
            return Some(Outcome::ok(Compressed.encode(V::Key::generator().times(&secret))));
        }
        SIGN => {
            let secret = secret_key::<V>(case.field(0), reader)?;
            return Some(Outcome::ok(Compressed.encode(hash(case.field(1)).times(&secret))));
        }
        AGGREGATE => {
            let shares = case.list_at(0).into_iter().map(|share| on_curve(share, reader));
            let shares: Vec<V::Signature> = shares.collect::<Option<_>>()?;
            reader.compare(&shares, "equal-or-opposite-points");
            reader.remark(!shares.iter().all(|share| share.has_prime_order()), "outside-subgroup");
            let sum =
                shares.into_iter().reduce(|sum, share| sum + share).or_else(|| reader.fail("empty-list"))?;
            return Some(Outcome::ok(Compressed.encode(sum)));
        }
        CHECK_SHARES => {
            let shares = case.list_at(2).into_iter().map(|share| in_subgroup(share, reader));
            let shares: Vec<V::Signature> = shares.collect::<Option<_>>()?;
            let keys = case.list_at(0).into_iter().map(|key| public_key(key, reader));
            let (keys, hashed): (Vec<V::Key>, _) = (keys.collect::<Option<_>>()?, hash(case.field(1)));
            let verdicts =
                keys.into_iter().zip(shares).map(|(key, share)| u8::from(holds(vec![(key, hashed)], share)));
            return Some(Outcome::ok(verdicts.collect::<Vec<_>>()));
        }
        operation => {
            let signature = in_subgroup(case.field(2), reader)?;
            let keys = if operation == VERIFY { vec![case.field(0)] } else { case.list_at(0) };
            reader.forbid(keys.is_empty(), "empty-list")?;
            let keys: Vec<V::Key> =
                keys.into_iter().map(|key| public_key(key, reader)).collect::<Option<_>>()?;
            reader.compare(&keys, "duplicate-keys");
            if operation <= VERIFY_ONE_MESSAGE {
                let sum = keys.into_iter().fold(V::Key::identity(), |sum, key| sum + key);
                reader.forbid(sum == V::Key::identity(), "keys-that-cancel")?;
                holds(vec![(sum, hash(case.field(1)))], signature)
            } else {
                let messages = case.list_at(1);
                let distinct: std::collections::HashSet<_> = messages.iter().collect();
                reader.remark(distinct.len() < messages.len(), "duplicate-messages");
                holds(keys.into_iter().zip(messages.into_iter().map(hash)).collect(), signature)
            }
        }
    };
    Some(Outcome::decision(is_valid))
}

fn secret_key<V: Variant>(bytes: &[u8], reader: &mut Reader) -> Option<BigUint> {
    let secret = reader.scalar::<V::Key>(bytes, "invalid-secret-key")?;
    reader.forbid(secret == BigUint::ZERO, "invalid-secret-key").map(|()| secret)
}

pub fn on_curve<P: Point>(bytes: &[u8], reader: &mut Reader) -> Option<P> {
    let has_y = bytes.len() == Uncompressed.length::<P>();
    reader.forbid(has_y, "uncompressed-point")?;
    reader.curve_point(if has_y { Uncompressed } else { Compressed }, bytes)
}

pub fn in_subgroup<P: Point>(bytes: &[u8], reader: &mut Reader) -> Option<P> {
    let point: P = on_curve(bytes, reader)?;
    reader.forbid(!point.has_prime_order(), "outside-subgroup").map(|()| point)
}

fn public_key<P: Point>(bytes: &[u8], reader: &mut Reader) -> Option<P> {
    let key: P = in_subgroup(bytes, reader)?;
    reader.forbid(key == P::identity(), "identity-key").map(|()| key)
}
