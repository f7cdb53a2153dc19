//! As much DER as a `DigestInfo` and a secret key need.

use num_bigint::BigUint;

pub const INTEGER: u8 = 2;
pub const OCTETS: u8 = 4;
pub const IDENTIFIER: u8 = 6;
pub const SEQUENCE: u8 = 0x30;
/// The whole element.
pub const NULL: &[u8] = &[5, 0];

pub fn element(tag: u8, contents: &[u8]) -> Vec<u8> {
    let length = BigUint::from(contents.len()).to_bytes_be();
    let long_form = (contents.len() >= 0x80).then_some(0x80 | length.len() as u8);
    [&[tag], long_form.as_slice(), &length, contents].concat()
}

pub fn sequence(elements: &[&[u8]]) -> Vec<u8> {
    element(SEQUENCE, &elements.concat())
}

pub fn integer(number: &BigUint) -> Vec<u8> {
    let digits = number.to_bytes_be();
    let sign = (digits[0] >= 0x80).then_some(0);
    element(INTEGER, &[sign.as_slice(), &digits].concat())
}

/// Takes an element off the front, and returns its contents. It is more lenient than DER, so a caller must
/// write what it has read again, and compare.
pub fn take<'a>(bytes: &mut &'a [u8], tag: u8) -> Option<&'a [u8]> {
    let (length, rest) = match bytes.strip_prefix(&[tag])? {
        [length @ 0..=0x7f, rest @ ..] | [0x81, length, rest @ ..] => (u16::from(*length), rest),
        [0x82, high, low, rest @ ..] => (u16::from_be_bytes([*high, *low]), rest),
        _ => return None,
    };
    let (contents, rest) = rest.split_at_checked(length.into())?;
    *bytes = rest;
    Some(contents)
}

pub fn take_integer(bytes: &mut &[u8]) -> Option<BigUint> {
    take(bytes, INTEGER).map(BigUint::from_bytes_be)
}
