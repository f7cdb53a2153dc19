//! How keys and signatures are written: SEC 1 points, and pairs of integers in DER.

use crate::primitives::curve::{Curve, Integer, exactly, halves, is_odd, padded};

#[derive(Clone, Copy, PartialEq)]
pub enum KeyForm {
    Uncompressed,
    Compressed,
    /// X9.62's form with both y and its parity.
    Hybrid,
    /// x alone, after the byte 05.
    Compact,
    /// x and y, with no first byte.
    Bare,
}

pub fn write_key<W: Integer>((x, y): &(W, W), form: KeyForm) -> Vec<u8> {
    let parity = u8::from(is_odd(y));
    let (x, y) = (x.as_ref(), y.as_ref());
    match form {
        KeyForm::Uncompressed => [&[4], x, y].concat(),
        KeyForm::Compressed => [&[2 + parity], x].concat(),
        KeyForm::Hybrid => [&[6 + parity], x, y].concat(),
        KeyForm::Compact => [&[5], x].concat(),
        KeyForm::Bare => [x, y].concat(),
    }
}

/// The error is the class of a key that is no point.
pub fn read_key<C: Curve>(bytes: &[u8]) -> Result<(C::Point, KeyForm), &'static str> {
    let whole = |bytes: &[u8], parity: Option<bool>| {
        let (x, y) = halves::<C::Word>(bytes).ok_or("malformed-key")?;
        if x >= C::PRIME || y >= C::PRIME {
            return Err("non-canonical-point");
        }
        let point = C::lift(&x, parity.unwrap_or(is_odd(&y)));
        point.filter(|&point| C::coordinates(point) == Some((x, y))).ok_or("invalid-point")
    };
    let lifted = |x: &[u8], y_is_odd: bool| {
        let x: C::Word = exactly(x).ok_or("malformed-key")?;
        C::lift(&x, y_is_odd).ok_or(if x >= C::PRIME { "non-canonical-point" } else { "invalid-point" })
    };
    match bytes {
        [0] => Err("point-at-infinity"),
        _ if bytes.len() == 2 * C::Word::WIDTH => Ok((whole(bytes, None)?, KeyForm::Bare)),
        [4, rest @ ..] => Ok((whole(rest, None)?, KeyForm::Uncompressed)),
        [tag @ (2 | 3), x @ ..] => Ok((lifted(x, *tag == 3)?, KeyForm::Compressed)),
        [tag @ (6 | 7), rest @ ..] => Ok((whole(rest, Some(*tag == 7))?, KeyForm::Hybrid)),
        [5, x @ ..] => {
            let even = lifted(x, false)?;
            let is_other = C::COMPACT_IS_LESSER && C::coordinates(-even) < C::coordinates(even);
            Ok((if is_other { -even } else { even }, KeyForm::Compact))
        }
        _ => Err("malformed-key"),
    }
}

/// The ways in which an encoding falls short of DER and can still be read.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Liberties {
    /// A length in the long form.
    pub long_length: bool,
    /// An integer with needless zeros before it.
    pub padded_integer: bool,
    /// An integer with its top bit set, which DER makes negative.
    pub unsigned_integer: bool,
    pub trailing_data: bool,
}

pub fn write_der<W: Integer>(r: &W, s: &W) -> Vec<u8> {
    element(0x30, &[r, s].map(|word| element(2, &integer(word.as_ref()))).concat())
}

/// The contents of a DER integer.
pub fn integer(word: &[u8]) -> Vec<u8> {
    let digits = &word[word.iter().take_while(|&&byte| byte == 0).count()..];
    [if digits.first().is_none_or(|&first| first >= 0x80) { &[0][..] } else { &[] }, digits].concat()
}

/// The contents must be under 128 bytes.
pub fn element(tag: u8, contents: &[u8]) -> Vec<u8> {
    [&[tag, contents.len() as u8], contents].concat()
}

/// An integer too long for a word is read as all ones, which is as much out of range.
pub fn read_der<W: Integer>(mut bytes: &[u8]) -> Option<(W, W, Liberties)> {
    let mut all_ones = W::ZERO;
    all_ones.as_mut().fill(0xff);
    let mut liberties = Liberties::default();
    let mut pair = take(&mut bytes, 0x30, &mut liberties)?;
    let mut next = || {
        let digits = take(&mut pair, 2, &mut liberties)?;
        liberties.unsigned_integer |= *digits.first()? >= 0x80;
        liberties.padded_integer |= matches!(digits, [0, 0..=0x7f, ..]);
        Some(padded(&digits[digits.iter().take_while(|&&byte| byte == 0).count()..]).unwrap_or(all_ones))
    };
    let (r, s) = (next()?, next()?);
    pair.is_empty().then_some((r, s, Liberties { trailing_data: !bytes.is_empty(), ..liberties }))
}

fn take<'a>(bytes: &mut &'a [u8], tag: u8, liberties: &mut Liberties) -> Option<&'a [u8]> {
    let (&first, rest) = bytes.strip_prefix(&[tag])?.split_first()?;
    let (length, rest) = match first {
        0..=0x7f => (usize::from(first), rest),
        0x81..=0x88 => {
            liberties.long_length = true;
            let (digits, rest) = rest.split_at_checked(usize::from(first & 0x7f))?;
            (digits.iter().fold(0, |length, &digit| length << 8 | usize::from(digit)), rest)
        }
        _ => return None,
    };
    let (contents, rest) = rest.split_at_checked(length)?;
    *bytes = rest;
    Some(contents)
}
