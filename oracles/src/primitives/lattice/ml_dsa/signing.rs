//! The model's view of signing: algorithm 2 of FIPS 204, and what may be wrong with a secret key.

use super::algebra::norm;
use super::encoding::SecretKey;
use super::parameters::{LONGEST_CONTEXT, Parameters, RANDOMNESS_LENGTH, SEED_LENGTH};
use super::scheme::MOST_ATTEMPTS;
use super::spec::{BUFFER, KEEPS_HINT_PADDING, PANICS_ON_SECRET_OUT_OF_RANGE, UNCHECKED, message_of};
use super::verifying::verify;
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::Reading;
use crate::primitives::lattice::keys::SEED;
use crate::primitives::lattice::open::Open;
use crate::primitives::settled::Settled;

struct Signer {
    secret: SecretKey,
    public: Vec<u8>,
    flaw: Option<Flaw>,
}

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    OutOfRange,
    Inconsistent,
}

impl Signer {
    /// `None` if the key is of the wrong length for its form.
    fn of(set: &Parameters, case: &Case) -> Option<Self> {
        let bytes = case.field(0);
        if case.number_at(3) == SEED {
            let keys = (bytes.len() == SEED_LENGTH).then(|| set.generate_key(bytes))?;
            return Some(Signer {
                secret: set.decode_secret_key(&keys.secret),
                public: keys.public,
                flaw: None,
            });
        }
        let secret = (bytes.len() == set.secret_length()).then(|| set.decode_secret_key(bytes))?;
        let keys = set.complete_key(&secret.rho, &secret.key, &secret.s1, &secret.s2);
        let flaw = if norm(&secret.s1).max(norm(&secret.s2)) > set.eta {
            Some(Flaw::OutOfRange)
        } else {
            (keys.secret != bytes).then_some(Flaw::Inconsistent)
        };
        Some(Signer { secret, public: keys.public, flaw })
    }

    fn class(&self, context: &[u8]) -> &'static str {
        match self.flaw {
            Some(Flaw::OutOfRange) => "secret-out-of-range",
            _ if context.len() > LONGEST_CONTEXT => "context-too-long",
            Some(Flaw::Inconsistent) => "inconsistent-secret-key",
            None if context.len() == LONGEST_CONTEXT => "longest-context",
            None => "ordinary",
        }
    }
}

pub fn read(set: &Parameters, case: &Case) -> Box<dyn Reading> {
    let (message, randomness) = (message_of(case), case.field(4));
    let Some(signer) = Signer::of(set, case).filter(|_| randomness.len() == RANDOMNESS_LENGTH) else {
        return Box::new(Settled::rejected("wrong-length"));
    };
    let class = signer.class(message.context);
    let answer = if message.context.len() > LONGEST_CONTEXT {
        Outcome::rejected()
    } else if let Some(signature) = set.sign(&signer.secret, message, randomness, MOST_ATTEMPTS) {
        Outcome::ok(signature)
    } else {
        // Only a corrupt key gets here, and a library may give up or go on.
        return Box::new(Open::new(class, |_| true));
    };
    let mut unpadded = answer.clone();
    if case.route() == BUFFER && unpadded.is_ok() {
        let hints = &mut unpadded.bytes[set.signature_length() - set.omega - set.k..];
        let used = usize::from(hints[set.omega + set.k - 1]);
        hints[used..set.omega].fill(0xff);
    }
    let settled = match signer.flaw {
        None => Settled::new(class, answer),
        Some(Flaw::Inconsistent) => Settled::new(class, answer).or(Outcome::rejected()),
        Some(Flaw::OutOfRange) => Settled::rejected(class)
            .but_under(UNCHECKED, answer)
            .but_under(PANICS_ON_SECRET_OUT_OF_RANGE, Status::Panic),
    };
    Box::new(settled.but_under(KEEPS_HINT_PADDING, unpadded))
}

pub fn randomised<'a>(set: &'static Parameters, case: &'a Case) -> Open<'a> {
    let Some(signer) = Signer::of(set, case) else { return Open::rejected("wrong-length") };
    let message = message_of(case);
    let class = signer.class(message.context);
    if message.context.len() > LONGEST_CONTEXT || signer.flaw == Some(Flaw::OutOfRange) {
        return Open::rejected(class);
    }
    // No public key goes with an inconsistent secret one, so what that signs can't be checked.
    Open::new(class, move |outcome| {
        signer.flaw.is_some()
            || (outcome.is_ok() && verify(set, &signer.public, message, &outcome.bytes).is_valid)
    })
}
