//! OpenSSL's `BigNum`. It is signed, and a negative result counts as a refusal.

use openssl::bn::{BigNum, BigNumContext, BigNumContextRef};
use openssl::error::ErrorStack;

use super::family::*;
use crate::api::{Answer, Refusal, adapter, utf8};

adapter! {
    "bigint" {
        "add" => add(a, b),
        "add" via "word" => add_word(a, b),
        "subtract" => subtract(a, b),
        "subtract" via "word" => subtract_word(a, b),
        "multiply" => multiply(a, b),
        "multiply" via "word" => multiply_word(a, b),
        "square" => square(a),
        "divide" => divide(a, b),
        "divide" via "word" => divide_word(a, b),
        "remainder" => remainder(a, b),
        "remainder" via "div-rem" => remainder_with_quotient(a, b),
        "shift-left" => shift_left(a, amount),
        "shift-right" => shift_right(a, amount),
        "modular-multiply" => modular_multiply(a, b, modulus),
        "modular-power" => modular_power(a, exponent, modulus),
        "modular-inverse" => modular_inverse(a, modulus),
        "gcd" => gcd(a, b),
        "to-text" => to_text(a, radix),
        "from-text" => from_text(text, radix),
    }
}

fn add(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = (read(a)?, read(b)?);
    compute(0, |result, _| result.checked_add(&a, &b))
}

fn add_word(a: &[u8], b: &[u8]) -> Answer {
    let mut number = read(a)?;
    number.add_word(word(b)?)?;
    answer(&number, 0)
}

fn subtract(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = (read(a)?, read(b)?);
    compute(0, |result, _| result.checked_sub(&a, &b))
}

fn subtract_word(a: &[u8], b: &[u8]) -> Answer {
    let mut number = read(a)?;
    number.sub_word(word(b)?)?;
    answer(&number, 0)
}

fn multiply(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = (read(a)?, read(b)?);
    compute(0, |result, context| result.checked_mul(&a, &b, context))
}

fn multiply_word(a: &[u8], b: &[u8]) -> Answer {
    let mut number = read(a)?;
    number.mul_word(word(b)?)?;
    answer(&number, 0)
}

fn square(a: &[u8]) -> Answer {
    let a = read(a)?;
    compute(0, |result, context| result.sqr(&a, context))
}

fn divide(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = (read(a)?, read(b)?);
    compute(0, |result, context| result.checked_div(&a, &b, context))
}

fn divide_word(a: &[u8], b: &[u8]) -> Answer {
    let mut number = read(a)?;
    number.div_word(word(b)?)?;
    answer(&number, 0)
}

fn remainder(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = (read(a)?, read(b)?);
    compute(0, |result, context| result.checked_rem(&a, &b, context))
}

fn remainder_with_quotient(a: &[u8], b: &[u8]) -> Answer {
    let (a, b, mut quotient) = (read(a)?, read(b)?, BigNum::new()?);
    compute(0, |result, context| quotient.div_rem(result, &a, &b, context))
}

fn shift_left(a: &[u8], amount: usize) -> Answer {
    let (a, amount) = (read(a)?, i32::try_from(amount)?);
    compute(0, |result, _| result.lshift(&a, amount))
}

fn shift_right(a: &[u8], amount: usize) -> Answer {
    let (a, amount) = (read(a)?, i32::try_from(amount)?);
    compute(0, |result, _| result.rshift(&a, amount))
}

fn modular_multiply(a: &[u8], b: &[u8], modulus: &[u8]) -> Answer {
    let (a, b, m) = (read_short(a)?, read_short(b)?, read_short(modulus)?);
    compute(modulus.len(), |result, context| result.mod_mul(&a, &b, &m, context))
}

fn modular_power(a: &[u8], exponent: &[u8], modulus: &[u8]) -> Answer {
    let (a, exponent, m) = (read_short(a)?, read_short(exponent)?, read_short(modulus)?);
    compute(modulus.len(), |result, context| result.mod_exp(&a, &exponent, &m, context))
}

fn modular_inverse(a: &[u8], modulus: &[u8]) -> Answer {
    let (a, m) = (read_short(a)?, read_short(modulus)?);
    compute(modulus.len(), |result, context| result.mod_inverse(&a, &m, context))
}

fn gcd(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = (read_short(a)?, read_short(b)?);
    compute(0, |result, context| result.gcd(&a, &b, context))
}

/// Its hex is in whole bytes and upper case, which is another format.
fn to_text(a: &[u8], radix: Radix) -> Answer {
    match radix.0 {
        10 => Ok(read(a)?.to_dec_str()?.as_bytes().to_vec()),
        _ => Err(Refusal::Unsupported),
    }
}

fn from_text(text: &[u8], radix: Radix) -> Answer {
    let text = utf8(within(LONGEST, text)?)?;
    match radix.0 {
        10 => answer(&BigNum::from_dec_str(text)?, 0),
        16 => answer(&BigNum::from_hex_str(text)?, 0),
        _ => Err(Refusal::Unsupported),
    }
}

fn compute(
    length: usize,
    call: impl FnOnce(&mut BigNum, &mut BigNumContextRef) -> Result<(), ErrorStack>,
) -> Answer {
    let (mut result, mut context) = (BigNum::new()?, BigNumContext::new()?);
    call(&mut result, &mut context)?;
    answer(&result, length)
}

fn read(bytes: &[u8]) -> Result<BigNum, Refusal> {
    Ok(BigNum::from_slice(within(LONGEST, bytes)?)?)
}

fn read_short(bytes: &[u8]) -> Result<BigNum, Refusal> {
    read(within(LONGEST_MODULAR, bytes)?)
}

fn answer(number: &BigNum, length: usize) -> Answer {
    if number.is_negative() { Err("it is negative".into()) } else { Ok(padded(&number.to_vec(), length)) }
}
