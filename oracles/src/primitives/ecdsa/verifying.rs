//! The model of verification and of key recovery, with each policy as a switch.

use super::forms::{self, KeyForm, Liberties};
use super::spec::{FORMAT, KEY, MESSAGE, SIGNATURE, VERIFY};
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::Reading;
use crate::primitives::curve::{Curve, Integer, add, halves, padded};
use crate::primitives::settled::Settled;

#[derive(Clone, Copy)]
struct Switches {
    low_s: bool,
    /// Beside the uncompressed one.
    key_forms: &'static [KeyForm],
}

const SEC1: Switches = Switches { low_s: false, key_forms: &[KeyForm::Compressed] };
const COMPACT: Switches = Switches { key_forms: &[KeyForm::Compressed, KeyForm::Compact], ..SEC1 };
const HYBRID: Switches = Switches { key_forms: &[KeyForm::Compressed, KeyForm::Hybrid], ..SEC1 };

/// In the order of the rules in the primitive's `Spec`. Any that follow verify as the first does.
const RULES: [Switches; 8] = [
    SEC1,
    Switches { low_s: true, ..SEC1 },
    Switches { key_forms: &[], ..SEC1 },
    COMPACT,
    Switches { low_s: true, ..COMPACT },
    HYBRID,
    Switches { low_s: true, ..HYBRID },
    Switches { key_forms: &[KeyForm::Compressed, KeyForm::Hybrid, KeyForm::Bare], ..SEC1 },
];
pub const LOW_S: usize = 1;
const LOW_S_COMPACT: usize = 4;
const SMALL_R_LONG_KEYS: usize = 9;
const UNSIGNED_INTEGERS: usize = 10;

/// A signature whose equation holds, or the class of one that nothing may accept.
/// The second is the same for a key with one byte too many, read without it.
pub struct Verification(Result<Sound, &'static str>, Option<Sound>);

struct Sound {
    form: KeyForm,
    liberties: Liberties,
    is_high: bool,
    /// The x of R is n or more, so that r is x - n.
    wraps: bool,
    has_unusual_digest: bool,
}

impl Verification {
    pub fn read<C: Curve>(case: &Case) -> Self {
        let (key, length) = (case.field(KEY), 1 + 2 * C::Word::WIDTH);
        let cut = (key.len() == length + 1).then(|| case.with_field(KEY, &key[..length]));
        Verification(Self::check::<C>(case), cut.and_then(|cut| Self::check::<C>(&cut).ok()))
    }

    fn check<C: Curve>(case: &Case) -> Result<Sound, &'static str> {
        let (key, form) = forms::read_key::<C>(case.field(KEY))?;
        let (r, s, liberties) = signature_of::<C>(case).ok_or("malformed-signature")?;
        let (scalar_r, scalar_s) = in_range::<C>(&r, &s)?;
        let (z, inverse) = (C::reduce(&digest_of::<C>(case)), C::invert(scalar_s));
        let point = C::times_generator(z * inverse) + key * (scalar_r * inverse);
        let (x, _) = C::coordinates(point).ok_or("r-at-infinity")?;
        let has_unusual_digest = case.operation() != VERIFY && case.field(MESSAGE).len() != C::Word::WIDTH;
        let sound = Sound { form, liberties, is_high: is_high::<C>(&s), wraps: x != r, has_unusual_digest };
        if C::reduce(&x) == scalar_r { Ok(sound) } else { Err("wrong-signature") }
    }

    fn accepts(&self, rule: usize) -> bool {
        if matches!(rule, SMALL_R_LONG_KEYS | UNSIGNED_INTEGERS) {
            let is_taken = |sound: &Sound| match rule {
                SMALL_R_LONG_KEYS => sound.liberties == Liberties::default() && !sound.wraps,
                _ => Liberties { unsigned_integer: false, ..sound.liberties } == Liberties::default(),
            };
            return self
                .0
                .iter()
                .chain(&self.1)
                .any(|sound| sound.form == KeyForm::Uncompressed && is_taken(sound));
        }
        let switches = RULES.get(rule).unwrap_or(&SEC1);
        self.0.as_ref().is_ok_and(|sound| {
            (sound.form == KeyForm::Uncompressed || switches.key_forms.contains(&sound.form))
                && sound.liberties == Liberties::default()
                && !(sound.is_high && switches.low_s)
        })
    }
}

impl Reading for Verification {
    fn class(&self) -> &'static str {
        match self.0 {
            Err(class) => class,
            Ok(Sound { liberties: Liberties { trailing_data: true, .. }, .. }) => "trailing-data",
            Ok(Sound { liberties, .. }) if liberties != Liberties::default() => "non-canonical-der",
            Ok(Sound { form: KeyForm::Hybrid, .. }) => "hybrid-key",
            Ok(Sound { form: KeyForm::Compact, .. }) => "compact-key",
            Ok(Sound { form: KeyForm::Bare, .. }) => "bare-key",
            Ok(Sound { is_high: true, .. }) => "high-s",
            Ok(Sound { form: KeyForm::Compressed, .. }) => "compressed-key",
            Ok(Sound { has_unusual_digest: true, .. }) => "unusual-digest-length",
            Ok(Sound { wraps: true, .. }) => "large-r",
            Ok(_) => "valid",
        }
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        Some(Outcome::decision(self.accepts(rule)))
    }

    /// A library may take digests of one length only.
    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        *outcome == Outcome::decision(self.accepts(rule))
            || (*outcome == Outcome::rejected()
                && self.0.as_ref().is_ok_and(|sound| sound.has_unusual_digest))
    }
}

/// SEC 1, section 4.1.6. The fields are the digest, the signature and the recovery id.
pub fn recovery<C: Curve>(case: &Case) -> Settled {
    let recovered = || {
        let (r, s) = halves(case.field(1)).ok_or("malformed-signature")?;
        in_range::<C>(&r, &s)?;
        let id = case.number_at(2);
        let x = if id < 2 { Some(r) } else { add(&r, &C::ORDER) };
        let point = x.and_then(|x| C::lift(&x, id % 2 == 1)).ok_or("invalid-point")?;
        let key = key_for::<C>(point, &r, &s, &truncated(case.field(0))).ok_or("point-at-infinity")?;
        Ok((forms::write_key(&key, KeyForm::Uncompressed), is_high::<C>(&s), id >= 2))
    };
    match recovered() {
        Err(class) => Settled::rejected(class),
        Ok((key, ..)) if case.field(0).len() != C::Word::WIDTH => {
            Settled::ok("unusual-digest-length", key).or(Outcome::rejected())
        }
        // EIP-2 refuses a high s in a transaction, and leaves the ecrecover precompile to accept it.
        Ok((key, true, _)) => Settled::ok("high-s", key)
            .or_under(LOW_S, Outcome::rejected())
            .but_under(LOW_S_COMPACT, Outcome::rejected()),
        Ok((key, false, wraps)) => Settled::ok(if wraps { "large-r" } else { "valid" }, key),
    }
}

/// The key under which the signature is valid, with this point as its R.
pub fn key_for<C: Curve>(
    point: C::Point,
    r: &C::Word,
    s: &C::Word,
    digest: &C::Word,
) -> Option<(C::Word, C::Word)> {
    let inverse = C::invert(C::reduce(r));
    C::coordinates(point * (C::reduce(s) * inverse) - C::times_generator(C::reduce(digest) * inverse))
}

/// The same verification with one oddity less.
pub fn repairs<C: Curve>(case: &Case) -> Vec<Case> {
    let key = forms::read_key::<C>(case.field(KEY)).ok().and_then(|(point, _)| C::coordinates(point));
    let mut repairs =
        Vec::from_iter(key.map(|key| case.with_field(KEY, &forms::write_key(&key, KeyForm::Uncompressed))));
    if let Some((r, s, _)) = signature_of::<C>(case) {
        let write = |s: &C::Word| {
            if case.number_at(FORMAT) == 0 { [r, *s].concat() } else { forms::write_der(&r, s) }
        };
        repairs.push(case.with_field(SIGNATURE, &[r, s].concat()).with_field(FORMAT, &[0; 4]));
        repairs.push(case.with_field(SIGNATURE, &write(&s)));
        repairs.extend(
            (s < C::ORDER && is_high::<C>(&s)).then(|| case.with_field(SIGNATURE, &write(&C::negate(&s)))),
        );
    }
    repairs.retain(|repair| repair != case);
    repairs
}

/// Finds a key for the signature, now that the message has changed.
pub fn mend<C: Curve>(case: &Case) -> Option<Case> {
    let (r, s, _) = signature_of::<C>(case).filter(|_| case.field(KEY).len() == 1 + 2 * C::Word::WIDTH)?;
    let key = key_for::<C>(C::lift(&r, false)?, &r, &s, &digest_of::<C>(case))?;
    Some(case.with_field(KEY, &forms::write_key(&key, KeyForm::Uncompressed)))
}

pub fn is_high<C: Curve>(s: &C::Word) -> bool {
    C::negate(s) < *s
}

/// The leftmost bits that fit a word, as an integer.
pub fn truncated<W: Integer>(digest: &[u8]) -> W {
    padded(&digest[..digest.len().min(W::WIDTH)]).unwrap_or(W::ZERO)
}

fn digest_of<C: Curve>(case: &Case) -> C::Word {
    if case.operation() == VERIFY { C::digest(case.field(MESSAGE)) } else { truncated(case.field(MESSAGE)) }
}

fn signature_of<C: Curve>(case: &Case) -> Option<(C::Word, C::Word, Liberties)> {
    match case.number_at(FORMAT) {
        0 => halves(case.field(SIGNATURE)).map(|(r, s)| (r, s, Liberties::default())),
        _ => forms::read_der(case.field(SIGNATURE)),
    }
}

fn in_range<C: Curve>(r: &C::Word, s: &C::Word) -> Result<(C::Scalar, C::Scalar), &'static str> {
    let check = |word: &C::Word, zero, large| {
        C::scalar(word).ok_or(if *word == C::Word::ZERO { zero } else { large })
    };
    Ok((check(r, "zero-r", "r-out-of-range")?, check(s, "zero-s", "s-out-of-range")?))
}
