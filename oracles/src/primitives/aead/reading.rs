//! The model's view of one encryption or decryption.

use super::cipher::{Cipher, Opened, Sealed};
use super::spec::{ANY_TAG_LENGTH, ENCRYPT, PANICS_ON_SHORT_INPUT, misfit, tag_length};
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::Reading;
use crate::primitives::encoding::Buffered;
use crate::primitives::settled::Settled;

/// So many bytes of plaintext in a row are no coincidence.
const TELLING: usize = 8;

struct Judged<'a> {
    settled: Settled,
    ciphertext: &'a [u8],
    /// What a decryption gives that doesn't look at the tag.
    plaintext: Vec<u8>,
    misfit: Option<&'static str>,
}

pub fn read<'a>(cipher: &Cipher, case: &'a Case) -> Box<dyn Reading + 'a> {
    let [key, nonce, aad, text] = [0, 1, 2, 3].map(|at| case.field(at));
    let misfit = misfit(case);
    let Some(keys) = (cipher.keys)(key, nonce) else {
        let class =
            if cipher.key_lengths.contains(&key.len()) { "wrong-nonce-length" } else { "wrong-key-length" };
        return Box::new(Settled::rejected(class));
    };
    let wanted = tag_length(case);
    // SP 800-38D lets an implementation keep to the usual lengths.
    let accepted = |bytes: &[u8]| match (nonce.len() == cipher.nonce_length, wanted) {
        (true, 16) => Settled::ok("ordinary", bytes),
        (true, _) if cipher.is_flexible => Settled::ok("short-tag", bytes).or(Outcome::rejected()),
        (true, _) => Settled::rejected("short-tag").or(Outcome::ok(bytes)),
        _ => Settled::ok("unusual-nonce-length", bytes).or(Outcome::rejected()),
    };
    if case.operation() == ENCRYPT {
        let Sealed { ciphertext, tag } = keys.seal(aad, text);
        return Box::new(Buffered { reading: accepted(&[&ciphertext, &tag[..wanted]].concat()), misfit });
    }
    let given = case.field(5);
    let Opened { plaintext, right_tag: right } = keys.open(aad, text, given);
    let settled = if given == &right[..wanted] {
        accepted(&plaintext)
    } else if given.len() == wanted {
        Settled::rejected("wrong-tag")
    } else {
        let is_prefix = !given.is_empty() && right.starts_with(given);
        // An API that takes the two as one string divides it at its own place.
        let whole = [text, given].concat();
        let divided = whole.len().checked_sub(wanted).and_then(|at| {
            let opened = keys.open(aad, &whole[..at], &whole[at..]);
            (opened.right_tag[..wanted] == whole[at..]).then_some(opened.plaintext)
        });
        Settled::rejected(if is_prefix { "truncated-tag" } else { "wrong-tag-length" })
            .or(divided.into())
            .but_under(
                PANICS_ON_SHORT_INPUT,
                if whole.len() < wanted { Status::Panic } else { Status::Rejected },
            )
            .but_under(ANY_TAG_LENGTH, is_prefix.then(|| plaintext.clone()))
    };
    Box::new(Judged { settled, ciphertext: text, plaintext, misfit })
}

impl Judged<'_> {
    fn is_revealed_in(&self, buffer: &[u8]) -> bool {
        let width = TELLING.min(self.plaintext.len()).max(1);
        let mut places =
            buffer.windows(width).zip(self.plaintext.windows(width)).zip(self.ciphertext.windows(width));
        places.any(|((left, plain), crypted)| {
            // The first bytes nearly always differ, and comparing them spares a call.
            left[0] == plain[0] && left == plain && left != crypted && left.iter().any(|&byte| byte != 0)
        })
    }
}

impl Reading for Judged<'_> {
    fn class(&self) -> &'static str {
        self.settled.class()
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        self.settled.expected(rule)
    }

    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        match outcome.status {
            Status::Rejected => {
                self.settled.allows(rule, &Outcome::rejected()) && !self.is_revealed_in(&outcome.bytes)
            }
            _ => self.settled.allows(rule, outcome),
        }
    }

    fn route_class(&self) -> &'static str {
        self.misfit.unwrap_or(self.class())
    }

    /// A refusal may leave anything in the caller's buffer but the plaintext.
    fn route_may_give(&self, outcome: &Outcome) -> bool {
        outcome.status == Status::Rejected && (self.allows(0, outcome) || self.misfit.is_some())
    }
}
