//! How far the arguments of a function are held back, once it has exhausted memory or time.

use serde::{Deserialize, Serialize};

use super::program::{Step, Term};
use super::strings::as_text;
use crate::interface::{Interface, Shape};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Restraint {
    #[default]
    None,
    Small,
    Tiny,
    /// Its numbers are zero, as one may be the seconds for which it sleeps.
    Zero,
    /// It isn't called again.
    SetAside,
}

impl Restraint {
    /// The first that would have changed this step, or else the last.
    pub fn after(self, interface: &Interface, fatal: &Step) -> Restraint {
        let changes = |restraint: &Restraint| {
            let mut held = fatal.clone();
            restraint.apply(interface, &mut held);
            *restraint > self && held != *fatal
        };
        [Restraint::Small, Restraint::Tiny, Restraint::Zero]
            .into_iter()
            .find(changes)
            .unwrap_or(Restraint::SetAside)
    }

    pub fn apply(self, interface: &Interface, step: &mut Step) {
        let (number_bound, longest): (u128, usize) = match self {
            Restraint::None | Restraint::SetAside => return,
            Restraint::Small => (2048, 512),
            Restraint::Tiny => (12, 64),
            Restraint::Zero => (1, 64),
        };
        step.edit(interface, &mut |shape, term| match (shape, term) {
            (&Shape::Integer { bits, is_signed, .. }, Term::Number(number)) => {
                let mask = u128::MAX >> (u128::BITS - u32::from(bits));
                *number = match is_signed && *number > mask / 2 {
                    true => ((number.wrapping_neg() & mask) % number_bound).wrapping_neg() & mask,
                    false => *number % number_bound,
                };
            }
            (&Shape::Float { bits }, Term::Number(number)) => {
                let size = if bits == 32 {
                    f32::from_bits(*number as u32).into()
                } else {
                    f64::from_bits(*number as u64)
                };
                if size.abs() >= number_bound as f64 {
                    *number = 0;
                }
            }
            (Shape::Text, Term::Bytes(text)) if text.len() > longest => {
                *text = as_text(text[..longest].to_vec())
            }
            (Shape::Bytes { length: None, .. }, Term::Bytes(bytes)) => bytes.truncate(longest),
            _ => {}
        });
    }
}
