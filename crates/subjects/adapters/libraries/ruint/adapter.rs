//! ruint's `Uint`.

use ruint::Uint;

use super::family::Overflow::{Refuse, Saturate, Wrap};
use super::family::*;
use crate::api::{Answer, Refusal, adapter, sized, utf8};

adapter! {
    "uint" {
        "add" => add(a, b, width, overflow),
        "subtract" => subtract(a, b, width, overflow),
        "multiply" => multiply(a, b, width, overflow),
        "multiply" via "wide" => multiply_wide(a, b, width, overflow),
        "square" => square(a, width, overflow),
        "divide" => divide(a, b, width),
        "divide" via "div-rem" => divide_with_remainder(a, b, width),
        "remainder" => remainder(a, b, width),
        "remainder" via "div-rem" => remainder_with_quotient(a, b, width),
        "shift-left" => shift_left(a, amount, width, overflow),
        "shift-left" via "assign" => shift_left_assign(a, amount, width, overflow),
        "shift-right" => shift_right(a, amount, width, lost_bits),
        "shift-right" via "assign" => shift_right_assign(a, amount, width, lost_bits),
        "modular-multiply" => modular_multiply(a, b, modulus, width),
        "modular-power" => modular_power(a, exponent, modulus, width),
        "modular-inverse" => modular_inverse(a, modulus, width),
        "gcd" => gcd(a, b, width),
        #[cfg(not(target_os = "none"))]
        "square-root" => square_root(a, width),
        "to-text" => to_text(a, radix, width),
        "from-text" => from_text(text, radix, width),
        "to-float" => to_float(a, format, width),
        "from-float" => from_float(float, width),
    }
}

/// Evaluates `$body` with `U` as the type of the width, and with each named field read as one.
macro_rules! at_width {
    ($width:ident, [$($field:ident),*] => $body:expr) => {
        at_width!(@each $width, 64 128 160 192 256 521 1024 1280, { $(let $field: U = read($field)?;)* $body })
    };
    (@each $width:ident, $($bits:literal)*, $body:block) => {
        match $width.0 {
            $($bits => {
                type U = Uint<$bits, { ruint::nlimbs($bits) }>;
                $body
            })*
            _ => Err(Refusal::Unsupported),
        }
    };
}

fn add(a: &[u8], b: &[u8], width: Width, overflow: Overflow) -> Answer {
    at_width!(width, [a, b] => match overflow {
        Wrap => answer(a.wrapping_add(b)),
        Refuse => checked(a.checked_add(b)),
        Saturate => answer(a.saturating_add(b)),
    })
}

fn subtract(a: &[u8], b: &[u8], width: Width, overflow: Overflow) -> Answer {
    at_width!(width, [a, b] => match overflow {
        Wrap => answer(a.wrapping_sub(b)),
        Refuse => checked(a.checked_sub(b)),
        Saturate => answer(a.saturating_sub(b)),
    })
}

fn multiply(a: &[u8], b: &[u8], width: Width, overflow: Overflow) -> Answer {
    at_width!(width, [a, b] => match overflow {
        Wrap => answer(a.wrapping_mul(b)),
        Refuse => checked(a.checked_mul(b)),
        Saturate => answer(a.saturating_mul(b)),
    })
}

fn multiply_wide(a: &[u8], b: &[u8], width: Width, overflow: Overflow) -> Answer {
    at_width!(width, [a, b] => {
        let product: Uint<{ 2 * U::BITS }, { ruint::nlimbs(2 * U::BITS) }> = a.widening_mul(b);
        match overflow {
            Wrap => answer(U::wrapping_from_limbs_slice(product.as_limbs())),
            Refuse => checked(U::checked_from_limbs_slice(product.as_limbs())),
            Saturate => answer(U::saturating_from_limbs_slice(product.as_limbs())),
        }
    })
}

fn square(a: &[u8], width: Width, overflow: Overflow) -> Answer {
    at_width!(width, [a] => match overflow {
        Wrap => answer(a.wrapping_pow(U::from(2u8))),
        Refuse => checked(a.checked_pow(U::from(2u8))),
        Saturate => answer(a.saturating_pow(U::from(2u8))),
    })
}

fn divide(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b] => checked(a.checked_div(b)))
}

fn divide_with_remainder(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b] => answer(a.div_rem(b).0))
}

fn remainder(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b] => checked(a.checked_rem(b)))
}

fn remainder_with_quotient(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b] => answer(a.div_rem(b).1))
}

fn shift_left(a: &[u8], amount: &[u8], width: Width, overflow: Overflow) -> Answer {
    let amount: usize = word(amount)?;
    at_width!(width, [a] => match overflow {
        Wrap => answer(a.wrapping_shl(amount)),
        Refuse => checked(a.checked_shl(amount)),
        Saturate => answer(a.saturating_shl(amount)),
    })
}

fn shift_left_assign(a: &[u8], amount: &[u8], width: Width, overflow: Overflow) -> Answer {
    let amount = wrapping_amount(amount, overflow)?;
    at_width!(width, [a] => {
        let mut shifted = a;
        shifted <<= amount;
        answer(shifted)
    })
}

fn shift_right(a: &[u8], amount: &[u8], width: Width, lost_bits: Overflow) -> Answer {
    let amount: usize = word(amount)?;
    at_width!(width, [a] => match lost_bits {
        Refuse => checked(a.checked_shr(amount)),
        _ => answer(a.wrapping_shr(amount)),
    })
}

fn shift_right_assign(a: &[u8], amount: &[u8], width: Width, lost_bits: Overflow) -> Answer {
    let amount = wrapping_amount(amount, lost_bits)?;
    at_width!(width, [a] => {
        let mut shifted = a;
        shifted >>= amount;
        answer(shifted)
    })
}

fn modular_multiply(a: &[u8], b: &[u8], modulus: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b, modulus] => answer(a.mul_mod(b, modulus)))
}

fn modular_power(a: &[u8], exponent: &[u8], modulus: &[u8], width: Width) -> Answer {
    at_width!(width, [a, exponent, modulus] => answer(a.pow_mod(exponent, modulus)))
}

fn modular_inverse(a: &[u8], modulus: &[u8], width: Width) -> Answer {
    at_width!(width, [a, modulus] => checked(a.inv_mod(modulus)))
}

fn gcd(a: &[u8], b: &[u8], width: Width) -> Answer {
    at_width!(width, [a, b] => answer(a.gcd(b)))
}

#[cfg(not(target_os = "none"))]
fn square_root(a: &[u8], width: Width) -> Answer {
    at_width!(width, [a] => answer(a.root(2)))
}

fn to_text(a: &[u8], radix: Radix, width: Width) -> Answer {
    let text = at_width!(width, [a] => match radix.0 {
        2 => Ok(format!("{a:b}")),
        8 => Ok(format!("{a:o}")),
        10 => Ok(a.to_string()),
        16 => Ok(format!("{a:x}")),
        _ => Err(Refusal::Unsupported),
    });
    Ok(text?.into_bytes())
}

fn from_text(text: &[u8], radix: Radix, width: Width) -> Answer {
    at_width!(width, [] => answer(U::from_str_radix(utf8(text)?, radix.0.into())?))
}

fn to_float(a: &[u8], format: Format, width: Width) -> Answer {
    at_width!(width, [a] => match format {
        Format::F64 => Ok(f64::from(a).to_be_bytes().to_vec()),
        Format::F32 => Ok(f32::from(a).to_be_bytes().to_vec()),
    })
}

fn from_float(float: &[u8], width: Width) -> Answer {
    at_width!(width, [] => answer(U::try_from(f64::from_be_bytes(sized(float)?))?))
}

/// The operators only wrap.
fn wrapping_amount(amount: &[u8], overflow: Overflow) -> Result<usize, Refusal> {
    if overflow == Wrap { word(amount) } else { Err(Refusal::Unsupported) }
}

fn read<const BITS: usize, const LIMBS: usize>(bytes: &[u8]) -> Result<Uint<BITS, LIMBS>, Refusal> {
    Ok(Uint::try_from_be_slice(bytes).ok_or("it doesn't fit the width")?)
}

fn checked<const BITS: usize, const LIMBS: usize>(number: Option<Uint<BITS, LIMBS>>) -> Answer {
    answer(number.ok_or("there is no result")?)
}

fn answer<const BITS: usize, const LIMBS: usize>(number: Uint<BITS, LIMBS>) -> Answer {
    Ok(number.to_be_bytes_vec())
}
