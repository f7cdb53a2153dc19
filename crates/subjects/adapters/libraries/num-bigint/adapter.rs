//! num-bigint's `BigUint`.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{CheckedDiv, CheckedSub, FromPrimitive, Num, ToPrimitive};

use super::family::*;
use crate::api::{Answer, Refusal, adapter, sized, utf8};

adapter! {
    "bigint" {
        "add" => add(a, b),
        "add" via "assign" => add_assign(a, b),
        "add" via "word" => add_word(a, b),
        "subtract" => subtract(a, b),
        "subtract" via "assign" => subtract_assign(a, b),
        "subtract" via "word" => subtract_word(a, b),
        "multiply" => multiply(a, b),
        "multiply" via "assign" => multiply_assign(a, b),
        "multiply" via "word" => multiply_word(a, b),
        "square" => square(a),
        "divide" => divide(a, b),
        "divide" via "div-rem" => divide_with_remainder(a, b),
        "divide" via "word" => divide_word(a, b),
        "remainder" => remainder(a, b),
        "remainder" via "div-rem" => remainder_with_quotient(a, b),
        "remainder" via "word" => remainder_word(a, b),
        "shift-left" => shift_left(a, amount),
        "shift-left" via "assign" => shift_left_assign(a, amount),
        "shift-right" => shift_right(a, amount),
        "shift-right" via "assign" => shift_right_assign(a, amount),
        "modular-multiply" => modular_multiply(a, b, modulus),
        "modular-power" => modular_power(a, exponent, modulus),
        #[releases(">=0.4.5")]
        "modular-inverse" => modular_inverse(a, modulus),
        "gcd" => gcd(a, b),
        "square-root" => square_root(a),
        "to-text" => to_text(a, radix),
        "from-text" => from_text(text, radix),
        "to-float" => to_float(a, format),
        "from-float" => from_float(float),
    }
}

fn add(a: &[u8], b: &[u8]) -> Answer {
    answer(&read(a)? + &read(b)?)
}

fn add_assign(a: &[u8], b: &[u8]) -> Answer {
    in_place(a, read(b)?, |a, b| *a += b)
}

fn add_word(a: &[u8], b: &[u8]) -> Answer {
    answer(read(a)? + word::<u64>(b)?)
}

fn subtract(a: &[u8], b: &[u8]) -> Answer {
    answer(read(a)?.checked_sub(&read(b)?).ok_or("the difference is negative")?)
}

fn subtract_assign(a: &[u8], b: &[u8]) -> Answer {
    in_place(a, read(b)?, |a, b| *a -= b)
}

fn subtract_word(a: &[u8], b: &[u8]) -> Answer {
    answer(read(a)? - word::<u64>(b)?)
}

fn multiply(a: &[u8], b: &[u8]) -> Answer {
    answer(&read(a)? * &read(b)?)
}

fn multiply_assign(a: &[u8], b: &[u8]) -> Answer {
    in_place(a, read(b)?, |a, b| *a *= b)
}

fn multiply_word(a: &[u8], b: &[u8]) -> Answer {
    answer(read(a)? * word::<u64>(b)?)
}

fn square(a: &[u8]) -> Answer {
    answer(num_traits::Pow::pow(&read(a)?, 2u32))
}

fn divide(a: &[u8], b: &[u8]) -> Answer {
    answer(read(a)?.checked_div(&read(b)?).ok_or("the divisor is zero")?)
}

fn divide_with_remainder(a: &[u8], b: &[u8]) -> Answer {
    answer(read(a)?.div_rem(&read(b)?).0)
}

fn divide_word(a: &[u8], b: &[u8]) -> Answer {
    answer(read(a)? / word::<u64>(b)?)
}

fn remainder(a: &[u8], b: &[u8]) -> Answer {
    answer(read(a)? % read(b)?)
}

fn remainder_with_quotient(a: &[u8], b: &[u8]) -> Answer {
    answer(read(a)?.div_rem(&read(b)?).1)
}

fn remainder_word(a: &[u8], b: &[u8]) -> Answer {
    answer(read(a)? % word::<u64>(b)?)
}

fn shift_left(a: &[u8], amount: usize) -> Answer {
    answer(&read(a)? << amount)
}

fn shift_left_assign(a: &[u8], amount: usize) -> Answer {
    in_place(a, amount, |a, amount| *a <<= amount)
}

fn shift_right(a: &[u8], amount: usize) -> Answer {
    answer(&read(a)? >> amount)
}

fn shift_right_assign(a: &[u8], amount: usize) -> Answer {
    in_place(a, amount, |a, amount| *a >>= amount)
}

fn modular_multiply(a: &[u8], b: &[u8], modulus: &[u8]) -> Answer {
    residue(read_short(a)? * read_short(b)? % read_short(modulus)?, modulus)
}

fn modular_power(a: &[u8], exponent: &[u8], modulus: &[u8]) -> Answer {
    residue(read_short(a)?.modpow(&read_short(exponent)?, &read_short(modulus)?), modulus)
}

#[releases(">=0.4.5")]
fn modular_inverse(a: &[u8], modulus: &[u8]) -> Answer {
    residue(read_short(a)?.modinv(&read_short(modulus)?).ok_or("there is no inverse")?, modulus)
}

fn gcd(a: &[u8], b: &[u8]) -> Answer {
    answer(read_short(a)?.gcd(&read_short(b)?))
}

fn square_root(a: &[u8]) -> Answer {
    answer(read(a)?.sqrt())
}

fn to_text(a: &[u8], radix: Radix) -> Answer {
    Ok(read(a)?.to_str_radix(radix.0).into_bytes())
}

fn from_text(text: &[u8], radix: Radix) -> Answer {
    answer(BigUint::from_str_radix(utf8(within(LONGEST, text)?)?, radix.0)?)
}

fn to_float(a: &[u8], format: Format) -> Answer {
    let bytes = match format {
        Format::F64 => read(a)?.to_f64().map(|float| float.to_be_bytes().to_vec()),
        Format::F32 => read(a)?.to_f32().map(|float| float.to_be_bytes().to_vec()),
    };
    Ok(bytes.ok_or("no float is so large")?)
}

fn from_float(float: &[u8]) -> Answer {
    answer(BigUint::from_f64(f64::from_be_bytes(sized(float)?)).ok_or("it is no natural number")?)
}

fn in_place<T>(a: &[u8], operand: T, change: fn(&mut BigUint, T)) -> Answer {
    let mut number = read(a)?;
    change(&mut number, operand);
    answer(number)
}

fn read(bytes: &[u8]) -> Result<BigUint, Refusal> {
    Ok(BigUint::from_bytes_be(within(LONGEST, bytes)?))
}

fn read_short(bytes: &[u8]) -> Result<BigUint, Refusal> {
    read(within(LONGEST_MODULAR, bytes)?)
}

fn answer(number: BigUint) -> Answer {
    Ok(trimmed(&number.to_bytes_be()))
}

fn residue(number: BigUint, modulus: &[u8]) -> Answer {
    Ok(padded(&number.to_bytes_be(), modulus.len()))
}
