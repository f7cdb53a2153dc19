//! Signers, honest and not. A signature is always made for the keys as they are, so that only the
//! check that should refuse an odd key stands between it and acceptance.

use dissent_curves::{BigUint, Hashed, Point};

use super::super::form::Form::{Compressed, Uncompressed};
use super::super::points::{self, Known, Pooled};
use super::super::reader::Reader;
use super::super::scalars;
use super::model;
use super::spec::{
    AGGREGATE, CHECK_SHARES, DERIVE, RULES, SIGN, VERIFY, VERIFY_MANY_MESSAGES, VERIFY_ONE_MESSAGE, Variant,
    dst,
};
use crate::case::Case;
use crate::secret::random_bytes;
use crate::source::Source;

struct Signing<V: Variant> {
    operation: u16,
    suite: usize,
    signers: Vec<Known<V::Key>>,
    /// One for each signer, or one for all.
    messages: Vec<Vec<u8>>,
}

pub fn case<V: Variant>(operation: u16, source: &mut Source) -> Case {
    let (shape, order) = (source.byte(), V::Key::order());
    let suite = usize::from(source.dice.u8(..4) == 0);
    let count = match operation {
        VERIFY => 1,
        _ if operation < VERIFY_MANY_MESSAGES && source.dice.u8(..64) == 0 => source.roll(&[32, 33, 65]),
        _ => source.roll(&[0, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 5]),
    };
    match operation {
        DERIVE => return Case::new(DERIVE).bytes(&scalars::any(order, 6, source)),
        SIGN => {
            return Case::new(SIGN)
                .bytes(&scalars::any(order, 8, source))
                .bytes(&source.payload(256))
                .number(suite);
        }
        AGGREGATE => {
            let shares = Known::<V::Signature>::several(count, source);
            let shares = shares.iter().map(|share| share.point).collect::<Vec<_>>();
            return Case::new(AGGREGATE).list(encoded(&shares, shape >= 0xc0, source));
        }
        _ => {}
    }
    let mut signers = Known::<V::Key>::several(count, source);
    if shape % 16 == 15 && count > 1 {
        let others: BigUint = signers[1..].iter().map(|signer| &signer.log).sum();
        signers[0] = Known::of(others % order).negated();
    }
    let mut messages = vec![source.payload(256)];
    if operation == VERIFY_MANY_MESSAGES {
        let repeats = shape % 16 >= 13;
        messages = (0..count)
            .map(|at| if at == 0 || repeats { messages[0].clone() } else { source.one_of(&[1, 32, 65]) })
            .collect();
    }
    let mut signing = Signing::<V> { operation, suite, signers, messages };
    let mut signatures = signing.signatures();
    let victim = source.dice.usize(..signatures.len().max(1));
    match (shape >> 4, signatures.get_mut(victim)) {
        // To add a point to the aggregate is to have one bad share.
        (9, Some(signature)) => *signature = *signature + Known::pick(&mut source.dice).point,
        (10, Some(signature)) => *signature = source.roll(&[-*signature, V::Signature::identity()]),
        (11, _) if source.dice.bool() => signing.suite ^= 1,
        (11, _) => signing.messages.iter_mut().rev().take(1).for_each(|message| message.push(0)),
        _ => {}
    }
    let keys: Vec<V::Key> = signing.signers.iter().map(|signer| signer.point).collect();
    signing.case(
        encoded(&keys, matches!(shape >> 4, 12 | 13), source),
        encoded(&signatures, shape >> 4 >= 14, source),
    )
}

/// `check-shares` gets one bad share, as there is no other reason to call it.
pub fn honest<V: Variant>(operation: u16, count: usize, size: usize, dice: &mut fastrand::Rng) -> Case {
    let secret = scalars::word(&scalars::random(V::Key::order(), dice));
    match operation {
        DERIVE => Case::new(DERIVE).bytes(&secret),
        SIGN => Case::new(SIGN).bytes(&secret).bytes(&random_bytes(size, dice)).number(0),
        AGGREGATE => Case::new(AGGREGATE)
            .list((0..count).map(|_| Compressed.encode(Known::<V::Signature>::random(dice).point))),
        _ => {
            let signers: Vec<Known<V::Key>> = (0..count).map(|_| Known::random(dice)).collect();
            let messages = if operation == VERIFY_MANY_MESSAGES { count } else { 1 };
            let messages = (0..messages).map(|_| random_bytes(size, dice)).collect();
            let keys = signers.iter().map(|signer| Compressed.encode(signer.point)).collect();
            let signing = Signing::<V> { operation, suite: 0, signers, messages };
            let mut signatures = signing.signatures();
            if operation == CHECK_SHARES {
                signatures[count / 2] = -signatures[count / 2];
            }
            signing.case(keys, signatures.into_iter().map(|signature| Compressed.encode(signature)).collect())
        }
    }
}

/// Signs a verification's messages again, for keys that [`case`] made. Each point keeps its form.
pub fn signed_again<V: Variant>(case: &Case) -> Option<Case> {
    let operation = case.operation();
    let (keys, messages) = match operation {
        VERIFY => (vec![case.field(0)], vec![case.field(1)]),
        VERIFY_ONE_MESSAGE => (case.list_at(0), vec![case.field(1)]),
        VERIFY_MANY_MESSAGES => (case.list_at(0), case.list_at(1)),
        _ => return None,
    };
    let reader = &mut Reader::new(RULES);
    // A signature that was spoiled is the point of its case.
    model::in_subgroup::<V::Signature>(case.field(2), reader)?;
    let signers = keys.into_iter().map(|key| Known::find(model::on_curve(key, reader)?));
    let signing = Signing::<V> {
        operation,
        suite: case.number_at(3),
        signers: signers.collect::<Option<_>>()?,
        messages: messages.into_iter().map(Vec::from).collect(),
    };
    let form =
        if case.field(2).len() == Compressed.length::<V::Signature>() { Compressed } else { Uncompressed };
    Some(case.with_field(2, &form.encode(signing.signatures()[0])))
}

fn encoded<P: Pooled>(all: &[P], spoils: bool, source: &mut Source) -> Vec<Vec<u8>> {
    let mut encodings: Vec<Vec<u8>> = all.iter().map(|&point| Compressed.encode(point)).collect();
    if spoils && !all.is_empty() {
        let at = source.dice.usize(..all.len());
        encodings[at] = match source.dice.u8(..12) {
            0 => Uncompressed.encode(all[at]),
            1 => points::spoiled(Uncompressed, all[at], source),
            2 | 3 => blank::<P>(source),
            _ => points::spoiled(Compressed, all[at], source),
        };
    }
    encodings
}

/// Zeros in either form, with one flag or none: what an unset buffer holds, and what readers treat specially.
fn blank<P: Pooled>(source: &mut Source) -> Vec<u8> {
    let mut bytes = vec![0; source.roll(&[Compressed, Uncompressed]).length::<P>()];
    bytes[0] = source.roll(&[0, 0, 0x40, 0x80]);
    bytes
}

impl<V: Variant> Signing<V> {
    /// The shares if the operation takes them, and otherwise their sum.
    fn signatures(&self) -> Vec<V::Signature> {
        let hash = |message: &Vec<u8>| V::Signature::hash(message, &dst::<V::Signature>(self.suite));
        let hashes: Vec<V::Signature> = self.messages.iter().map(hash).collect();
        let shares =
            self.signers.iter().zip(hashes.iter().cycle()).map(|(signer, hash)| hash.times(&signer.log));
        match self.operation {
            CHECK_SHARES => shares.collect(),
            VERIFY_MANY_MESSAGES => vec![shares.fold(V::Signature::identity(), |sum, share| sum + share)],
            _ => vec![hashes[0].times(&self.signers.iter().map(|signer| &signer.log).sum())],
        }
    }

    fn case(&self, keys: Vec<Vec<u8>>, signatures: Vec<Vec<u8>>) -> Case {
        let case = Case::new(self.operation);
        match self.operation {
            VERIFY => case.bytes(&keys[0]).bytes(&self.messages[0]).bytes(&signatures[0]),
            VERIFY_MANY_MESSAGES => case.list(keys).list(&self.messages).bytes(&signatures[0]),
            CHECK_SHARES => case.list(keys).bytes(&self.messages[0]).list(signatures),
            _ => case.list(keys).bytes(&self.messages[0]).bytes(&signatures[0]),
        }
        .number(self.suite)
    }
}
