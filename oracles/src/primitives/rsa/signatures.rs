//! Blocks to be signed, right or wrong in one way. With the secret key, a verifier can be shown any of them.

use super::ciphertexts::place;
use super::der::{self, element, sequence};
use super::hashes::{HASHES, Hash};
use super::signature_padding::{LEAST_PADDING, Pss, pkcs1_block};
use crate::source::Source;

/// The block is right if `fault` is zero, and if the key has room for it.
pub fn pkcs1(size: usize, hash: &Hash, message: &[u8], fault: u8, source: &mut Source) -> Vec<u8> {
    let digest = hash.digest(&[message]);
    let info = hash.digest_info(der::NULL, &digest);
    // The bytes that could go elsewhere than into the padding. A forger wants them all.
    let spare = size.saturating_sub(info.len() + LEAST_PADDING + 3).max(1);
    let garbage = source.one_of(&[1, 2, 8, spare / 2 + 1, spare, spare + LEAST_PADDING]);
    let contents = match fault {
        1 | 2 => [info, garbage].concat(),
        3 => hash.digest_info(&[], &digest),
        4 | 5 => almost_digest_info(hash, &digest, &garbage, source),
        6 => [garbage, info].concat(),
        _ => info,
    };
    let mut block = pkcs1_block(size, &contents);
    let separator = size.saturating_sub(contents.len() + 1).max(3);
    match fault {
        7 => block[0] = 1,
        8 => block[1] = source.roll(&[0, 2, 0x81, 0xff]),
        9 => block[place(2, separator - 1, &mut source.dice)] = source.roll(&[0, 1, 0x7f, 0xfe]),
        10 => block[separator] = source.roll(&[0xff, 0xff, 1]),
        // The padding of a ciphertext.
        11 => block[2..separator].fill_with(|| source.dice.u8(1..)),
        12 => block[place(size.saturating_sub(digest.len()), size - 1, &mut source.dice)] ^= 1,
        13 => source.flip(&mut block),
        _ => {}
    }
    block
}
pub const PKCS1_FAULTS: u8 = 13;

/// The places where a verifier that parses the `DigestInfo` has been known to skip bytes.
fn almost_digest_info(hash: &Hash, digest: &[u8], garbage: &[u8], source: &mut Source) -> Vec<u8> {
    let identifier = element(der::IDENTIFIER, hash.identifier);
    let algorithm = sequence(&[&identifier, der::NULL]);
    let octets = element(der::OCTETS, digest);
    let hidden = element(der::OCTETS, &garbage[garbage.len().min(6)..]);
    match source.dice.u8(..11) {
        0 => hash.digest_info(&hidden, digest),
        1 => hash.digest_info(&[der::NULL, &hidden].concat(), digest),
        2 => hash.digest_info(&element(der::NULL[0], garbage), digest),
        3 => sequence(&[&algorithm, &octets, &hidden]),
        4 => hash.digest_info(der::NULL, &[digest, garbage].concat()),
        5 => hash.digest_info(der::NULL, &digest[..source.roll(&[0, 1, digest.len() - 1])]),
        6 => HASHES[source.dice.usize(..HASHES.len())].digest_info(der::NULL, digest),
        7 => digest.to_vec(),
        // BER's long and indefinite lengths.
        8 => sequence(&[&algorithm, &[der::OCTETS, 0x84, 0, 0, 0, digest.len() as u8], digest]),
        9 => [&[der::SEQUENCE, 0x80], &algorithm[..], &octets, &[0, 0]].concat(),
        _ => {
            let mut info = hash.digest_info(der::NULL, digest);
            let before_digest = info.len() - digest.len();
            source.flip(&mut info[..before_digest]);
            info
        }
    }
}

/// The block is right if `fault` is zero, and if the key has room for the salt.
pub fn pss(pss: &Pss, message: &[u8], fault: u8, source: &mut Source) -> Vec<u8> {
    let Some(data_length) = pss.data_length() else { return source.filler(pss.key.size()) };
    let wanted = pss.parameters.salt_length;
    let salt_length = match fault {
        1 | 2 => source.roll(&[0, wanted.saturating_sub(1), wanted + 1, data_length]),
        _ => wanted,
    };
    let salt = source.filler(salt_length.min(data_length - 1));
    let separator = data_length - salt.len() - 1;
    let mut data = [&vec![0; separator][..], &[1], &salt].concat();
    let mut seal = pss.seal(message, &salt);
    match fault {
        3 => data[place(0, separator, &mut source.dice)] ^= source.roll(&[1, 2, 0x40]),
        4 => data[separator] = source.roll(&[0, 2, 0x81, 0xff]),
        5 => source.flip(&mut data[separator + 1..]),
        // The mask follows the wrong hash, so all else is in order.
        6 => {
            let at = place(0, seal.len() - 1, &mut source.dice);
            seal[at] ^= 1;
        }
        _ => {}
    }
    let mut block = pss.block(&data, &seal);
    match fault {
        7 => block[pss.key.size() - 1] = source.roll(&[0, 0xcc, 0xbd, 0x3c]),
        PSS_HIGH_BIT => block[0] |= 1 << ((pss.key.bits() - 1) % 8),
        9 => source.flip(&mut block),
        _ => {}
    }
    block
}
pub const PSS_FAULTS: u8 = 9;
pub const PSS_HIGH_BIT: u8 = 8;
