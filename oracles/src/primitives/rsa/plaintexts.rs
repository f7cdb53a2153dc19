//! The plaintext of a decryption as a secret: which kinds of block are timed against which, as in Hubert Kario's
//! Marvin attack. Whoever can tell two kinds apart by the clock can decrypt, given enough calls.
//!
//! Every call gets a new ciphertext, so the ciphertexts of all kinds look alike, and only their blocks differ.

use fastrand::Rng;
use num_bigint::BigUint;

use super::ciphertexts::{Kind, block};
use super::encryption_padding::Padding;
use super::fields::{Fields, Parameters};
use super::key::{PublicKey, SecretKey};
use super::spec::DECRYPT_PKCS1;
use super::throwaway::STORED;
use crate::case::Case;
use crate::secret::{Computed, Contrast, Fixed, Part, Secret, random_bytes};

/// It fits under the smallest key with either padding.
const MESSAGE_LENGTH: usize = 24;
/// What is left of a block of leading zeros. Its 65537th power still wraps around the modulus many times.
const TAIL_LENGTH: usize = 16;
const SMALL_KEY_BITS: usize = 752;

/// What one side of a pair decrypts to.
#[derive(Clone, Copy, PartialEq)]
enum Block {
    /// Any number under the modulus that isn't valid, as a ciphertext that someone has tampered with gives.
    Garbage,
    /// Garbage that is shorter than the modulus by many words, and smaller than either prime.
    LeadingZeros,
    /// Garbage whose first byte is zero, which is all that Manger's attack needs to know.
    FirstByteZero,
    /// Valid but for the one fault of its kind, if that has one.
    Padded(Kind),
    /// Valid, with a message as long as those that implicit rejection makes up: of any length, with equal chance.
    AnyLength,
    /// Valid, with a message of zeros.
    ZeroMessage,
}

/// One block against another, which gives a caller the same result.
struct Question {
    name: &'static str,
    class: Block,
    rival: Block,
}

/// The field is the ciphertext, which is public. The secret is what it holds.
pub fn secret(operation: u16) -> Secret {
    let (mut fixed, mut contrasts) = (Vec::new(), Vec::new());
    for Question { name, class, rival } in questions(operation) {
        let rival_name = if rival == Block::Garbage { "garbage" } else { "random-message" };
        for key in keys(class) {
            let maker = Maker::new(operation, key);
            let draw = move |part: Part, dice: &mut Rng| match part {
                Part::Class => maker.case(class, dice),
                Part::Rival => maker.case(rival, dice),
                Part::Witness => maker.case(Block::Padded(Kind::Valid), dice),
            };
            fixed.push(Fixed { name: format!("{name}-{}", key.public.bits()).leak(), shape: |_| {} });
            contrasts.push(Contrast { question: name, rival: rival_name, draw: Box::new(draw) });
        }
    }
    let usual = Maker::new(operation, &STORED.usual[0]);
    let holding =
        move |message: &[u8]| usual.holding(&usual.padded(Kind::Valid, message, &mut Rng::with_seed(0)));
    Secret {
        field: 1,
        fixed: fixed.leak(),
        computed: Some(Box::leak(Box::new(Computed { name: "plaintext", contrasts }))),
        ..Secret::key(operation, MESSAGE_LENGTH, holding)
    }
}

/// The one that shows a leak of the integer's length best comes first.
fn questions(operation: u16) -> Vec<Question> {
    let bad = |name, class| Question { name, class, rival: Block::Garbage };
    let mut questions = vec![
        bad("leading-zeros", Block::LeadingZeros),
        bad("first-byte-zero", Block::FirstByteZero),
        bad("wrong-first-byte", Block::Padded(Kind::WrongFirstByte)),
        bad("no-separator", Block::Padded(Kind::NoSeparator)),
    ];
    if operation == DECRYPT_PKCS1 {
        questions.push(bad("wrong-block-type", Block::Padded(Kind::WrongBlockType)));
        questions.push(bad("short-padding", Block::Padded(Kind::ShortPadding)));
        // Only a library that rejects implicitly gives these two the same result.
        questions.push(Question { name: "valid", class: Block::AnyLength, rival: Block::Garbage });
    } else {
        questions.push(bad("wrong-label", Block::Padded(Kind::WrongLabel)));
        questions.push(bad("bad-padding", Block::Padded(Kind::BadPadding)));
    }
    questions.push(Question {
        name: "zero-message",
        class: Block::ZeroMessage,
        rival: Block::Padded(Kind::Valid),
    });
    questions
}

/// The best first. A call's time, and its noise, grow far faster with the key than a leak in its last steps does.
fn keys(class: Block) -> Vec<&'static SecretKey> {
    let small = STORED.unusual.iter().find(|key| key.public.bits() == SMALL_KEY_BITS).expect("it is stored");
    let (barely_over_a_word, usual) = (&STORED.barely_over_a_byte, &STORED.usual[0]);
    match class {
        // Under this key, a first byte of zero makes the integer a word shorter.
        Block::FirstByteZero => vec![barely_over_a_word, usual],
        _ => vec![small, barely_over_a_word, usual],
    }
}

/// Makes the cases of one operation under one key.
struct Maker {
    operation: u16,
    key: &'static PublicKey,
    secret_key: Vec<u8>,
    parameters: Parameters,
}

impl Maker {
    fn new(operation: u16, key: &'static SecretKey) -> Self {
        Maker { operation, key: &key.public, secret_key: key.to_pkcs8(), parameters: Parameters::default() }
    }

    fn padding(&self) -> Padding<'_> {
        Padding::of(self.operation, &self.parameters)
    }

    fn case(&self, wanted: Block, dice: &mut Rng) -> Case {
        let is_valid = matches!(wanted, Block::Padded(Kind::Valid) | Block::AnyLength | Block::ZeroMessage);
        loop {
            let block = self.candidate(wanted, dice);
            if BigUint::from_bytes_be(&block) < self.key.n
                && self.padding().decode(&block).is_ok() == is_valid
            {
                return self.holding(&block);
            }
        }
    }

    /// By chance it may be too large, or valid when it shouldn't be.
    fn candidate(&self, wanted: Block, dice: &mut Rng) -> Vec<u8> {
        let size = self.key.size();
        let ending_in = |tail: Vec<u8>| [vec![0; size - tail.len()], tail].concat();
        match wanted {
            Block::Garbage => {
                self.key.bytes_of(&(BigUint::from_bytes_be(&random_bytes(size + 8, dice)) % &self.key.n))
            }
            Block::LeadingZeros => ending_in(random_bytes(TAIL_LENGTH, dice)),
            Block::FirstByteZero => ending_in(random_bytes(size - 1, dice)),
            Block::Padded(kind) => self.padded(kind, &random_bytes(MESSAGE_LENGTH, dice), dice),
            Block::AnyLength => {
                let length = dice.usize(..=self.padding().capacity(size).expect("the key has room"));
                self.padded(Kind::Valid, &random_bytes(length, dice), dice)
            }
            Block::ZeroMessage => self.padded(Kind::Valid, &[0; MESSAGE_LENGTH], dice),
        }
    }

    fn padded(&self, kind: Kind, message: &[u8], dice: &mut Rng) -> Vec<u8> {
        block(self.key, self.padding(), kind, message, dice).expect("the key has room")
    }

    fn holding(&self, block: &[u8]) -> Case {
        let ciphertext = self.key.bytes_of(&self.key.apply(&BigUint::from_bytes_be(block)));
        Fields { secret_key: self.secret_key.clone(), ciphertext, ..Fields::default() }.case(self.operation)
    }
}

#[cfg(test)]
mod tests {
    use super::super::spec::DECRYPT_OAEP;
    use super::*;

    /// The block, and the length of its message if it is valid.
    fn opened(case: &Case) -> (Vec<u8>, Result<usize, &'static str>) {
        let fields = Fields::of(case);
        let key = SecretKey::from_pkcs8(&fields.secret_key).unwrap();
        let block = key.public.bytes_of(&key.invert(&BigUint::from_bytes_be(&fields.ciphertext)));
        let message = Padding::of(case.operation(), &fields.parameters).decode(&block);
        (block, message.map(|message| message.len()))
    }

    #[test]
    fn each_class_holds_what_it_names_and_gives_the_result_of_its_rival() {
        let dice = &mut Rng::with_seed(1);
        for secret in [DECRYPT_PKCS1, DECRYPT_OAEP].map(secret) {
            for (at, contrast) in secret.computed.unwrap().contrasts.iter().enumerate() {
                let (class, rival) = (secret.case(Some(at), dice), secret.rival(at, dice));
                assert_eq!(class.wire().len(), rival.wire().len());
                assert_ne!(class.wire(), secret.case(Some(at), dice).wire(), "a ciphertext came twice");
                assert_eq!(opened(&secret.witness(at, dice).unwrap()).1, Ok(MESSAGE_LENGTH));

                let ((block, result), (_, rivals_result)) = (opened(&class), opened(&rival));
                let is_right = match contrast.question {
                    "leading-zeros" => result.is_err() && block.starts_with(&[0; 64]),
                    "first-byte-zero" => result.is_err() && block[0] == 0,
                    "valid" => result.is_ok(),
                    "zero-message" => result == Ok(MESSAGE_LENGTH) && rivals_result == result,
                    fault => result == Err(fault),
                };
                assert!(is_right, "{} gave {result:?}", secret.fixed[at].name);
                assert_eq!(rivals_result.is_ok(), contrast.question == "zero-message");
            }
        }
    }
}
