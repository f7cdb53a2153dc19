//! Ciphertexts of a chosen kind. It takes only the public key and dice, so that a search and a test of
//! timing can both draw as many of each kind as they need.

use fastrand::Rng;
use num_bigint::BigUint;

use super::encryption_padding::Padding;
use super::fields::Parameters;
use super::key::PublicKey;
use super::signature_padding::LEAST_PADDING;
use crate::secret::random_bytes;

/// What a ciphertext decrypts to. Each bad kind has just the one fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Valid,
    /// Valid, and the message starts with zeros, which a decoder may take for the separator or for padding.
    ZerosInMessage,
    /// The block starts with many zeros, so it is a shorter integer than the modulus, by a limb or more.
    ZerosInBlock,
    WrongFirstByte,
    NoSeparator,
    /// Only in v1.5.
    WrongBlockType,
    /// Only in v1.5.
    ShortPadding,
    /// Only in OAEP.
    WrongLabel,
    /// Only in OAEP: a byte before the separator is neither 00 nor 01.
    BadPadding,
}

impl Kind {
    pub fn all(padding: Padding) -> [Kind; 7] {
        use Kind::*;
        let [one, other] = match padding {
            Padding::Pkcs1 => [WrongBlockType, ShortPadding],
            Padding::Oaep(_) => [WrongLabel, BadPadding],
        };
        [Valid, ZerosInMessage, ZerosInBlock, WrongFirstByte, NoSeparator, one, other]
    }
}

/// `kind` is one of [`Kind::all`] for the padding. The message is cut to fit, and `None` means that no message does.
pub fn ciphertext(
    key: &PublicKey,
    padding: Padding,
    kind: Kind,
    message: &[u8],
    dice: &mut Rng,
) -> Option<Vec<u8>> {
    let block = block(key, padding, kind, message, dice)?;
    Some(key.bytes_of(&key.apply(&BigUint::from_bytes_be(&block))))
}

/// What that ciphertext holds.
pub fn block(
    key: &PublicKey,
    padding: Padding,
    kind: Kind,
    message: &[u8],
    dice: &mut Rng,
) -> Option<Vec<u8>> {
    let mut message = message.to_vec();
    if kind == Kind::ZerosInMessage {
        message.splice(..0, vec![0; dice.usize(1..=16)]);
    }
    message.truncate(padding.capacity(key.size())?);
    let mut block = match padding {
        Padding::Pkcs1 => pkcs1_block(key.size(), kind, &message, dice),
        Padding::Oaep(parameters) => oaep_block(key.size(), parameters, kind, &message, dice),
    };
    match kind {
        // It must stay below the modulus.
        Kind::WrongFirstByte => block[0] = dice.u8(1..key.n.to_bytes_be()[0].max(2)),
        Kind::ZerosInBlock => block[..dice.usize(9..=key.size())].fill(0),
        _ => {}
    }
    Some(block)
}

fn pkcs1_block(size: usize, kind: Kind, message: &[u8], dice: &mut Rng) -> Vec<u8> {
    let mut block = vec![0, 2];
    block.resize_with(size - message.len() - 1, || dice.u8(1..));
    block.push(0);
    block.extend(message);
    match kind {
        Kind::WrongBlockType => block[1] = [0, 1, 3, 0x82][dice.usize(..4)],
        // Half of the time the padding is just one byte short.
        Kind::ShortPadding => block[2 + dice.usize(..2 * LEAST_PADDING).min(LEAST_PADDING - 1)] = 0,
        Kind::NoSeparator => block[2..].iter_mut().for_each(|byte| *byte = (*byte).max(1)),
        _ => {}
    }
    block
}

fn oaep_block(size: usize, parameters: &Parameters, kind: Kind, message: &[u8], dice: &mut Rng) -> Vec<u8> {
    let hash_size = parameters.hash().size();
    let mut data = parameters.hash().digest(&[&parameters.label]);
    let separator = size - hash_size - message.len() - 2;
    data.resize(separator, 0);
    data.push(1);
    data.extend(message);
    match kind {
        Kind::WrongLabel => data[place(0, hash_size - 1, dice)] ^= 1 << dice.u8(..8),
        Kind::BadPadding => data[place(hash_size, separator, dice)] = dice.u8(2..),
        Kind::NoSeparator => data[hash_size..].fill(0),
        _ => {}
    }
    let seed = random_bytes(hash_size, dice);
    let masked_data = parameters.mask_hash().mask(&seed, &data);
    [vec![0], parameters.mask_hash().mask(&masked_data, &seed), masked_data].concat()
}

/// From `first` to `last`, and often one of those two, which a loop that is off by one skips.
pub fn place(first: usize, last: usize, dice: &mut Rng) -> usize {
    [first, last, dice.usize(first..=last)][dice.usize(..3)]
}

#[cfg(test)]
mod tests {
    use super::super::throwaway::STORED;
    use super::*;

    #[test]
    fn each_kind_decrypts_to_what_it_names() {
        let (key, parameters, dice) = (&STORED.usual[0], Parameters::default(), &mut Rng::with_seed(1));
        for padding in [Padding::Pkcs1, Padding::Oaep(&parameters)] {
            for kind in Kind::all(padding).repeat(3) {
                let made = ciphertext(&key.public, padding, kind, b"message", dice).unwrap();
                let block = key.public.bytes_of(&key.invert(&BigUint::from_bytes_be(&made)));
                let decoded = padding.decode(&block);
                let is_right = match kind {
                    Kind::Valid => decoded == Ok(b"message".to_vec()),
                    Kind::ZerosInMessage => decoded.as_ref().is_ok_and(|it| it.ends_with(b"\0message")),
                    Kind::ZerosInBlock => decoded.is_err() && block.starts_with(&[0; 9]),
                    Kind::WrongFirstByte => decoded == Err("wrong-first-byte"),
                    Kind::NoSeparator => decoded == Err("no-separator"),
                    Kind::WrongBlockType => decoded == Err("wrong-block-type"),
                    Kind::ShortPadding => decoded == Err("short-padding"),
                    Kind::WrongLabel => decoded == Err("wrong-label"),
                    Kind::BadPadding => decoded == Err("bad-padding"),
                };
                assert!(is_right, "{kind:?} gave {decoded:?}");
            }
        }
    }
}
