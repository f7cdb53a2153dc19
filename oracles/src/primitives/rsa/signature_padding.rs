//! The two encodings of RFC 8017's section 9. A block is as long as the modulus, and an error is a class.

use super::der;
use super::fields::Parameters;
use super::hashes::Hash;
use super::key::PublicKey;

pub const LEAST_PADDING: usize = 8;
pub const PSS_TRAILER: u8 = 0xbc;

/// `00 01 ff .. ff 00` and then the contents. Whatever doesn't fit is cut off.
pub fn pkcs1_block(size: usize, contents: &[u8]) -> Vec<u8> {
    let padding = vec![0xff; size.saturating_sub(contents.len() + 3)];
    let mut block = [&[0, 1], &padding[..], &[0], contents].concat();
    block.truncate(size);
    block
}

/// Section 9.2.
pub fn encode_pkcs1(size: usize, hash: &Hash, message: &[u8]) -> Result<Vec<u8>, &'static str> {
    let info = hash.digest_info(der::NULL, &hash.digest(&[message]));
    if size < info.len() + LEAST_PADDING + 3 { Err("too-long") } else { Ok(pkcs1_block(size, &info)) }
}

/// Only the one encoding is right. The block is parsed just to name what is wrong with it.
pub fn check_pkcs1(block: &[u8], hash: &Hash, message: &[u8]) -> Result<(), &'static str> {
    if encode_pkcs1(block.len(), hash, message).is_ok_and(|right| right == block) {
        return Ok(());
    }
    let digest = hash.digest(&[message]);
    let info = hash.digest_info(der::NULL, &digest);
    if !block.windows(digest.len()).any(|window| window == digest) {
        return Err("wrong-signature");
    }
    let padding = block[2..].iter().take_while(|&&byte| byte == 0xff).count();
    Err(match &block[2 + padding..] {
        _ if block[0] != 0 => "wrong-first-byte",
        _ if block[1] != 1 => "wrong-block-type",
        [0, rest @ ..] if rest == info => "short-padding",
        rest if rest == info => "no-separator",
        rest if rest.ends_with(&info) => "bad-padding",
        [0, rest @ ..] if rest == hash.digest_info(&[], &digest) => "missing-null",
        [0, rest @ ..] if !rest.ends_with(&digest) || rest.starts_with(&info) => "trailing-data",
        [0, ..] => "bad-digest-info",
        _ => "bad-padding",
    })
}

/// PSS under one key. Its block has one bit fewer than the modulus.
pub struct Pss<'a> {
    pub key: &'a PublicKey,
    pub parameters: &'a Parameters,
}

impl Pss<'_> {
    /// The length of the data block: zeros, the byte 01 and the salt. `None` if not even the 01 fits.
    pub fn data_length(&self) -> Option<usize> {
        self.length().checked_sub(self.parameters.hash().size() + 1).filter(|&length| length > 0)
    }

    pub fn has_room(&self) -> bool {
        self.data_length().is_some_and(|length| self.parameters.salt_length < length)
    }

    /// The hash that the block carries, which the RFC calls H.
    pub fn seal(&self, message: &[u8], salt: &[u8]) -> Vec<u8> {
        let hash = self.parameters.hash();
        hash.digest(&[&[0; 8], &hash.digest(&[message]), salt])
    }

    /// Section 9.1.1, from step 9 on.
    pub fn block(&self, data: &[u8], seal: &[u8]) -> Vec<u8> {
        let mut masked = self.parameters.mask_hash().mask(seal, data);
        masked[0] &= self.first_byte_mask();
        [&vec![0; self.key.size() - self.length()], &masked, seal, &[PSS_TRAILER]].concat()
    }

    /// Section 9.1.2.
    pub fn check(&self, block: &[u8], message: &[u8]) -> Result<(), &'static str> {
        let data_length = self.data_length().ok_or("too-long")?;
        let (before, block) = block.split_at(self.key.size() - self.length());
        let (masked, rest) = block.split_at(data_length);
        let (seal, trailer) = rest.split_at(rest.len() - 1);
        let mut data = self.parameters.mask_hash().mask(seal, masked);
        data[0] &= self.first_byte_mask();

        // Every test below must pass, so their order only decides which class is named.
        let zeros = data.iter().take_while(|&&byte| byte == 0).count();
        let (is_padded, salt) = (data.get(zeros) == Some(&1), data.get(zeros + 1..).unwrap_or_default());
        if !is_padded || self.seal(message, salt) != seal {
            let wanted_salt = &data[data.len().saturating_sub(self.parameters.salt_length)..];
            return Err(if self.seal(message, wanted_salt) == seal {
                "bad-padding"
            } else {
                "wrong-signature"
            });
        }
        if trailer != [PSS_TRAILER] {
            return Err("wrong-trailer");
        }
        if before.iter().any(|&byte| byte != 0) || masked[0] & !self.first_byte_mask() != 0 {
            return Err("high-bit-set");
        }
        if salt.len() == self.parameters.salt_length { Ok(()) } else { Err("wrong-salt-length") }
    }

    /// The RFC's emLen. It is a byte less than the key's size if the modulus has one bit in its first byte.
    pub fn length(&self) -> usize {
        (self.key.bits() - 1).div_ceil(8)
    }

    fn first_byte_mask(&self) -> u8 {
        0xff >> (8 * self.length() - (self.key.bits() - 1))
    }
}
