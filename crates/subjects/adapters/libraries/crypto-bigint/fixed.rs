//! crypto-bigint's `Uint`, at the widths that are whole limbs. Its types rule out a modulus of zero, and
//! Montgomery's form an even one.

#[releases("<0.7")]
use crypto_bigint::CheckedMul;
#[releases("<0.6")]
use crypto_bigint::modular::runtime_mod::{DynResidue as MontyForm, DynResidueParams};
#[releases(">=0.7")]
use crypto_bigint::modular::{FixedMontyForm as MontyForm, FixedMontyParams as MontyParams};
#[releases(">=0.6, <0.7")]
use crypto_bigint::modular::{MontyForm, MontyParams};
use crypto_bigint::{CheckedAdd, CheckedSub, Limb, NonZero, Uint};

use super::family::Overflow::{Refuse, Saturate, Wrap};
use super::family::*;
#[releases(">=0.6")]
use crate::api::utf8;
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "uint" {
        "add" => add(a, b, width, overflow),
        "subtract" => subtract(a, b, width, overflow),
        "multiply" => multiply(a, b, width, overflow),
        "square" => square(a, width, overflow),
        "divide" => divide(a, b, width),
        "divide" via "word" => divide_word(a, b, width),
        #[releases(">=0.6")]
        "divide" via "variable-time" => divide_vartime(a, b, width),
        "remainder" => remainder(a, b, width),
        "remainder" via "div-rem" => remainder_with_quotient(a, b, width),
        "remainder" via "word" => remainder_word(a, b, width),
        #[releases(">=0.6")]
        "remainder" via "variable-time" => remainder_vartime(a, b, width),
        "shift-left" => shift_left(a, amount, width, overflow),
        #[releases(">=0.6")]
        "shift-left" via "variable-time" => shift_left_vartime(a, amount, width, overflow),
        "shift-right" => shift_right(a, amount, width, lost_bits),
        #[releases(">=0.6")]
        "shift-right" via "variable-time" => shift_right_vartime(a, amount, width, lost_bits),
        "modular-multiply" => modular_multiply(a, b, modulus, width),
        #[releases(">=0.7")]
        "modular-multiply" via "montgomery" => montgomery_multiply(a, b, modulus, width),
        "modular-power" => modular_power(a, exponent, modulus, width),
        #[releases(">=0.5.3")]
        "modular-inverse" => modular_inverse(a, modulus, width),
        #[releases(">=0.7")]
        "modular-inverse" via "variable-time" => modular_inverse_vartime(a, modulus, width),
        #[releases(">=0.6")]
        "gcd" => gcd(a, b, width),
        #[releases(">=0.7")]
        "gcd" via "variable-time" => gcd_vartime(a, b, width),
        "square-root" => square_root(a, width),
        #[releases(">=0.6")]
        "square-root" via "variable-time" => square_root_vartime(a, width),
        #[releases(">=0.6")]
        #[cfg(not(target_os = "none"))]
        "to-text" => to_text(a, radix, width),
        #[releases(">=0.6")]
        "from-text" => from_text(text, radix, width),
    }
}

/// Evaluates `$body` with `U` as the type of the width, and with each named field read as one.
macro_rules! at_width {
    ($width:ident, [$($field:ident),*] => $body:expr) => {
        at_width!(@each $width, 64 128 192 256 1024 1280, { $(let $field: U = read($field)?;)* $body })
    };
    (@each $width:ident, $($bits:literal)*, $body:block) => {
        match $width.0 {
            $($bits => {
                type U = Uint<{ $bits / Limb::BITS as usize }>;
                $body
            })*
            _ => Err(Refusal::Unsupported),
        }
    };
}

fn add(a: &[u8], b: &[u8], width: Width, overflow: Overflow) -> Answer {
    at_width!(width, [a, b] => match overflow {
        Wrap => answer(a.wrapping_add(&b)),
        Refuse => answer(some::<U>(a.checked_add(&b))?),
        Saturate => answer(a.saturating_add(&b)),
    })
}

fn subtract(a: &[u8], b: &[u8], width: Width, overflow: Overflow) -> Answer {
    at_width!(width, [a, b] => match overflow {
        Wrap => answer(a.wrapping_sub(&b)),
        Refuse => answer(some::<U>(a.checked_sub(&b))?),
        Saturate => answer(a.saturating_sub(&b)),
    })
}

fn multiply(a: &[u8], b: &[u8], width: Width, overflow: Overflow) -> Answer {
    at_width!(width, [a, b] => match overflow {
        Wrap => answer(a.wrapping_mul(&b)),
        Refuse => answer(some::<U>(a.checked_mul(&b))?),
        Saturate => answer(a.saturating_mul(&b)),
    })
}

#[releases("<0.6")]
fn square(a: &[u8], width: Width, overflow: Overflow) -> Answer {
    at_width!(width, [a] => match overflow {
        Wrap => answer(a.square_wide().0),
        _ => Err(Refusal::Unsupported),
    })
}

#[releases(">=0.6")]
fn square(a: &[u8], width: Width, overflow: Overflow) -> Answer {
    at_width!(width, [a] => match overflow {
        Wrap => answer(a.wrapping_square()),
        Refuse => answer(some::<U>(a.checked_square())?),
        Saturate => answer(a.saturating_square()),
    })
}

fn divide(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b] => answer(a.div_rem(&non_zero(b)?).0))
}

fn divide_word(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a] => answer(a.div_rem_limb(limb(b)?).0))
}

#[releases(">=0.6")]
fn divide_vartime(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b] => answer(a.div_rem_vartime(&non_zero(b)?).0))
}

fn remainder(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b] => answer(a.rem(&non_zero(b)?)))
}

fn remainder_with_quotient(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b] => answer(a.div_rem(&non_zero(b)?).1))
}

fn remainder_word(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a] => answer(U::from(a.div_rem_limb(limb(b)?).1)))
}

#[releases(">=0.6")]
fn remainder_vartime(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b] => answer(a.rem_vartime(&non_zero(b)?)))
}

/// Defines a shift by the method that gives zero past the width. The library's checked shifts refuse a large
/// amount and not lost bits, so they answer another question.
macro_rules! shift {
    ($name:ident, $method:ident) => {
        fn $name(a: &[u8], amount: &[u8], width: Width, overflow: Overflow) -> Answer {
            at_width!(width, [a] => match overflow {
                Wrap => answer(a.$method(word(amount)?)),
                _ => Err(Refusal::Unsupported),
            })
        }
    };
}

#[releases("<0.6")]
shift!(shift_left, shl_vartime);
#[releases("<0.6")]
shift!(shift_right, shr_vartime);
#[releases(">=0.6, <0.7")]
shift!(shift_left, wrapping_shl);
#[releases(">=0.6, <0.7")]
shift!(shift_right, wrapping_shr);
#[releases(">=0.6, <0.7")]
shift!(shift_left_vartime, wrapping_shl_vartime);
#[releases(">=0.6, <0.7")]
shift!(shift_right_vartime, wrapping_shr_vartime);
#[releases(">=0.7")]
shift!(shift_left, unbounded_shl);
#[releases(">=0.7")]
shift!(shift_right, unbounded_shr);
#[releases(">=0.7")]
shift!(shift_left_vartime, unbounded_shl_vartime);
#[releases(">=0.7")]
shift!(shift_right_vartime, unbounded_shr_vartime);

#[releases("<0.7")]
use montgomery_multiply as modular_multiply;

#[releases(">=0.7")]
fn modular_multiply(a: &[u8], b: &[u8], modulus: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b, modulus] => answer(a.mul_mod(&b, &non_zero(modulus)?)))
}

fn montgomery_multiply(a: &[u8], b: &[u8], modulus: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b, modulus] => answer((residue(a, modulus)? * residue(b, modulus)?).retrieve()))
}

fn modular_power(a: &[u8], exponent: &[u8], modulus: &[u8], width: Width) -> Answer {
    at_width!(width, [a, exponent, modulus] => answer(residue(a, modulus)?.pow(&exponent).retrieve()))
}

#[releases(">=0.5.3, <0.6")]
fn modular_inverse(a: &[u8], modulus: &[u8], width: Width) -> Answer {
    at_width!(width, [a, modulus] => {
        let (inverse, exists) = a.inv_mod(&modulus);
        answer(some::<U>(bool::from(exists).then_some(inverse))?)
    })
}

#[releases(">=0.6, <0.7")]
fn modular_inverse(a: &[u8], modulus: &[u8], width: Width) -> Answer {
    at_width!(width, [a, modulus] => answer(some::<U>(a.inv_mod(&modulus))?))
}

#[releases(">=0.7")]
fn modular_inverse(a: &[u8], modulus: &[u8], width: Width) -> Answer {
    at_width!(width, [a, modulus] => answer(some::<U>(a.invert_mod(&non_zero(modulus)?))?))
}

#[releases(">=0.7")]
fn modular_inverse_vartime(a: &[u8], modulus: &[u8], width: Width) -> Answer {
    at_width!(width, [a, modulus] => answer(some::<U>(a.invert_odd_mod_vartime(&odd(modulus)?))?))
}

#[releases(">=0.6")]
fn gcd(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b] => answer(a.gcd(&b)))
}

#[releases(">=0.7")]
fn gcd_vartime(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b] => answer(a.gcd_vartime(&b)))
}

// Later releases call these two `floor_sqrt`, and keep the old names.
#[allow(deprecated)]
fn square_root(a: &[u8], width: Width) -> Answer {
    at_width!(width, [a] => answer(a.sqrt()))
}

#[releases(">=0.6")]
#[allow(deprecated)]
fn square_root_vartime(a: &[u8], width: Width) -> Answer {
    at_width!(width, [a] => answer(a.sqrt_vartime()))
}

#[releases(">=0.6")]
#[cfg(not(target_os = "none"))]
fn to_text(a: &[u8], radix: Radix, width: Width) -> Answer {
    at_width!(width, [a] => Ok(a.to_string_radix_vartime(radix.0).into_bytes()))
}

#[releases(">=0.6")]
fn from_text(text: &[u8], radix: Radix, width: Width) -> Answer {
    at_width!(width, [] => answer(U::from_str_radix_vartime(utf8(text)?, radix.0)?))
}

fn residue<const LIMBS: usize>(
    number: Uint<LIMBS>,
    modulus: Uint<LIMBS>,
) -> Result<MontyForm<LIMBS>, Refusal> {
    #[releases("<0.6")]
    let parameters = DynResidueParams::new(&odd(modulus)?);
    #[releases(">=0.6, <0.7")]
    let parameters = MontyParams::new_vartime(odd(modulus)?);
    #[releases(">=0.7")]
    let parameters = &MontyParams::new(odd(modulus)?);
    Ok(MontyForm::new(&number, parameters))
}

#[releases("<0.6")]
fn odd<const LIMBS: usize>(number: Uint<LIMBS>) -> Result<Uint<LIMBS>, Refusal> {
    if number.as_words()[0] & 1 == 1 { Ok(number) } else { Err(Refusal::Unsupported) }
}

#[releases(">=0.6")]
fn odd<const LIMBS: usize>(number: Uint<LIMBS>) -> Result<crypto_bigint::Odd<Uint<LIMBS>>, Refusal> {
    Option::from(crypto_bigint::Odd::new(number)).ok_or(Refusal::Unsupported)
}

fn non_zero<const LIMBS: usize>(number: Uint<LIMBS>) -> Result<NonZero<Uint<LIMBS>>, Refusal> {
    some(NonZero::new(number))
}

fn limb(bytes: &[u8]) -> Result<NonZero<Limb>, Refusal> {
    some(NonZero::new(Limb(word(bytes)?)))
}

fn some<T>(option: impl Into<Option<T>>) -> Result<T, Refusal> {
    Ok(option.into().ok_or("there is no result")?)
}

/// It reads only as many bytes as the width has.
fn read<const LIMBS: usize>(bytes: &[u8]) -> Result<Uint<LIMBS>, Refusal> {
    let length = LIMBS * Limb::BYTES;
    Ok(Uint::from_be_slice(&padded(within(length, bytes)?, length)))
}

fn answer<const LIMBS: usize>(number: Uint<LIMBS>) -> Answer {
    Ok(number.as_words().iter().rev().flat_map(|word| word.to_be_bytes()).collect())
}
