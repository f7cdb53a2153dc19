//! crypto-bigint's `BoxedUint`. Its precision is fixed when it is made, so each operand is given enough for the result.

use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::{BoxedUint, CheckedAdd, CheckedSub, Gcd, Limb, NonZero, Odd};

use super::family::*;
use crate::api::{Answer, Refusal, adapter, utf8};

adapter! {
    "bigint" {
        "add" => add(a, b),
        "subtract" => subtract(a, b),
        "multiply" => multiply(a, b),
        "multiply" via "wide" => multiply_widened(a, b),
        "square" => square(a),
        "divide" => divide(a, b),
        "divide" via "word" => divide_word(a, b),
        "divide" via "variable-time" => divide_vartime(a, b),
        "remainder" => remainder(a, b),
        "remainder" via "div-rem" => remainder_with_quotient(a, b),
        "remainder" via "word" => remainder_word(a, b),
        "remainder" via "variable-time" => remainder_vartime(a, b),
        "shift-left" => shift_left(a, amount),
        "shift-right" => shift_right(a, amount),
        "modular-multiply" => modular_multiply(a, b, modulus),
        #[releases(">=0.7")]
        "modular-multiply" via "montgomery" => montgomery_multiply(a, b, modulus),
        "modular-power" => modular_power(a, exponent, modulus),
        "modular-inverse" => modular_inverse(a, modulus),
        #[releases(">=0.7")]
        "modular-inverse" via "variable-time" => modular_inverse_vartime(a, modulus),
        "gcd" => gcd(a, b),
        "gcd" via "variable-time" => gcd_vartime(a, b),
        "square-root" => square_root(a),
        "square-root" via "variable-time" => square_root_vartime(a),
        "to-text" => to_text(a, radix),
        "from-text" => from_text(text, radix),
    }
}

fn add(a: &[u8], b: &[u8]) -> Answer {
    let length = a.len().max(b.len()) + 1;
    answer(some(read_as(a, length)?.checked_add(&read_as(b, length)?))?)
}

fn subtract(a: &[u8], b: &[u8]) -> Answer {
    let length = a.len().max(b.len());
    answer(some(read_as(a, length)?.checked_sub(&read_as(b, length)?))?)
}

fn multiply(a: &[u8], b: &[u8]) -> Answer {
    #[releases("<0.7")]
    let product = BoxedUint::mul(&read(a)?, &read(b)?);
    #[releases(">=0.7")]
    let product = crypto_bigint::ConcatenatingMul::concatenating_mul(&read(a)?, &read(b)?);
    answer(product)
}

fn multiply_widened(a: &[u8], b: &[u8]) -> Answer {
    answer(read_as(a, a.len() + b.len())?.wrapping_mul(&read(b)?))
}

fn square(a: &[u8]) -> Answer {
    #[releases("<0.7")]
    let square = read(a)?.square();
    #[releases(">=0.7")]
    let square = crypto_bigint::ConcatenatingSquare::concatenating_square(&read(a)?);
    answer(square)
}

fn divide(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = read_both(a, b)?;
    answer(a.div_rem(&non_zero(b)?).0)
}

fn divide_word(a: &[u8], b: &[u8]) -> Answer {
    answer(read(a)?.div_rem_limb(limb(b)?).0)
}

fn divide_vartime(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = read_both(a, b)?;
    answer(a.div_rem_vartime(&non_zero(b)?).0)
}

fn remainder(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = read_both(a, b)?;
    answer(a.rem(&non_zero(b)?))
}

fn remainder_with_quotient(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = read_both(a, b)?;
    answer(a.div_rem(&non_zero(b)?).1)
}

fn remainder_word(a: &[u8], b: &[u8]) -> Answer {
    answer(read(a)?.div_rem_limb(limb(b)?).1.into())
}

fn remainder_vartime(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = read_both(a, b)?;
    answer(a.rem_vartime(&non_zero(b)?))
}

fn shift_left(a: &[u8], amount: usize) -> Answer {
    answer(read_as(a, a.len() + amount / 8 + 1)? << u32::try_from(amount)?)
}

fn shift_right(a: &[u8], amount: usize) -> Answer {
    #[releases("<0.7")]
    let shifted = read(a)?.wrapping_shr(amount.try_into()?);
    #[releases(">=0.7")]
    let shifted = read(a)?.unbounded_shr(amount.try_into()?);
    answer(shifted)
}

#[releases("<0.7")]
use montgomery_multiply as modular_multiply;

#[releases(">=0.7")]
fn modular_multiply(a: &[u8], b: &[u8], modulus: &[u8]) -> Answer {
    let [a, b, m] = read_alike([a, b, modulus])?;
    residue(a.mul_mod(&b, &non_zero(m)?), modulus)
}

fn montgomery_multiply(a: &[u8], b: &[u8], modulus: &[u8]) -> Answer {
    let [a, b, m] = read_alike([a, b, modulus])?;
    let parameters = BoxedMontyParams::new(odd(m)?);
    residue((in_form(a, &parameters) * in_form(b, &parameters)).retrieve(), modulus)
}

fn modular_power(a: &[u8], exponent: &[u8], modulus: &[u8]) -> Answer {
    let ([a, m], [exponent]) = (read_alike([a, modulus])?, read_alike([exponent])?);
    residue(in_form(a, &BoxedMontyParams::new(odd(m)?)).pow(&exponent).retrieve(), modulus)
}

fn modular_inverse(a: &[u8], modulus: &[u8]) -> Answer {
    let [a, m] = read_alike([a, modulus])?;
    #[releases("<0.7")]
    let inverse = a.inv_mod(&m);
    #[releases(">=0.7")]
    let inverse = a.invert_mod(&non_zero(m)?);
    residue(some(inverse)?, modulus)
}

#[releases(">=0.7")]
fn modular_inverse_vartime(a: &[u8], modulus: &[u8]) -> Answer {
    let [a, m] = read_alike([a, modulus])?;
    residue(some(a.invert_odd_mod_vartime(&odd(m)?))?, modulus)
}

fn gcd(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = read_both(within(LONGEST_MODULAR, a)?, within(LONGEST_MODULAR, b)?)?;
    answer(a.gcd(&b))
}

fn gcd_vartime(a: &[u8], b: &[u8]) -> Answer {
    let (a, b) = read_both(within(LONGEST_MODULAR, a)?, within(LONGEST_MODULAR, b)?)?;
    answer(a.gcd_vartime(&b))
}

// Later releases call these two `floor_sqrt`, and keep the old names.
#[allow(deprecated)]
fn square_root(a: &[u8]) -> Answer {
    answer(read(a)?.sqrt())
}

#[allow(deprecated)]
fn square_root_vartime(a: &[u8]) -> Answer {
    answer(read(a)?.sqrt_vartime())
}

fn to_text(a: &[u8], radix: Radix) -> Answer {
    Ok(read(a)?.to_string_radix_vartime(radix.0).into_bytes())
}

fn from_text(text: &[u8], radix: Radix) -> Answer {
    answer(BoxedUint::from_str_radix_vartime(utf8(within(LONGEST, text)?)?, radix.0)?)
}

fn in_form(number: BoxedUint, parameters: &BoxedMontyParams) -> BoxedMontyForm {
    #[releases("<0.7")]
    let parameters = parameters.clone();
    BoxedMontyForm::new(number, parameters)
}

fn odd(number: BoxedUint) -> Result<Odd<BoxedUint>, Refusal> {
    Option::from(Odd::new(number)).ok_or(Refusal::Unsupported)
}

fn non_zero(number: BoxedUint) -> Result<NonZero<BoxedUint>, Refusal> {
    some(NonZero::new(number))
}

fn limb(bytes: &[u8]) -> Result<NonZero<Limb>, Refusal> {
    some(NonZero::new(Limb(word(bytes)?)))
}

fn some<T>(option: impl Into<Option<T>>) -> Result<T, Refusal> {
    Ok(option.into().ok_or("there is no result")?)
}

fn read(bytes: &[u8]) -> Result<BoxedUint, Refusal> {
    read_as(bytes, bytes.len())
}

/// With a precision of at least `length` bytes, and one limb.
fn read_as(bytes: &[u8], length: usize) -> Result<BoxedUint, Refusal> {
    let precision = length.max(1).next_multiple_of(Limb::BYTES) * 8;
    Ok(BoxedUint::from_be_slice(within(LONGEST, bytes)?, precision.try_into()?)?)
}

/// Before 0.7, two operands must have one precision.
fn read_both(a: &[u8], b: &[u8]) -> Result<(BoxedUint, BoxedUint), Refusal> {
    #[releases("<0.7")]
    let both = (read_as(a, a.len().max(b.len()))?, read_as(b, a.len().max(b.len()))?);
    #[releases(">=0.7")]
    let both = (read(a)?, read(b)?);
    Ok(both)
}

/// Modular arithmetic takes operands of one precision.
fn read_alike<const N: usize>(fields: [&[u8]; N]) -> Result<[BoxedUint; N], Refusal> {
    let length = fields.iter().map(|field| field.len()).max().unwrap_or(0);
    let mut numbers = fields.map(|_| BoxedUint::zero());
    for (number, field) in numbers.iter_mut().zip(fields) {
        *number = read_as(within(LONGEST_MODULAR, field)?, length)?;
    }
    Ok(numbers)
}

fn answer(number: BoxedUint) -> Answer {
    Ok(trimmed(&number.to_be_bytes()))
}

fn residue(number: BoxedUint, modulus: &[u8]) -> Answer {
    Ok(padded(&number.to_be_bytes(), modulus.len()))
}
