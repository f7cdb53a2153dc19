//! Points, which needn't be in the subgroup, or even on the curve.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Add, Neg};

use ark_ec::scalar_mul::sw_double_and_add_affine;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInteger, Field, PrimeField};
use num_bigint::BigUint;

/// A coordinate is `WIDTH` bytes, big-endian. In an extension field the imaginary part comes first.
pub trait Point: Copy + PartialEq + Add<Output = Self> + Neg<Output = Self> + Send + Sync + 'static {
    /// The bytes in an element of the prime field.
    const ELEMENT: usize;
    const WIDTH: usize;

    fn prime() -> BigUint;
    /// Of the subgroup.
    fn order() -> &'static BigUint;
    fn identity() -> Self;
    fn generator() -> Self;

    /// The coordinates are reduced, and not checked.
    fn at(x: &[u8], y: &[u8]) -> Self;
    /// The point of the curve with this x, if there is one.
    fn lift(x: &[u8], larger_y: bool) -> Option<Self>;
    /// `None` for the identity.
    fn coordinates(self) -> Option<[Vec<u8>; 2]>;
    fn has_larger_y(self) -> bool;
    fn is_on_curve(self) -> bool;
    /// The point's image on the curve whose constant is `factor` to the sixth power times ours.
    fn rescaled(self, factor: u64) -> Self;

    /// By doubling and adding, which is right outside the subgroup too.
    fn times(self, scalar: &BigUint) -> Self;

    /// By the definition, and not by an endomorphism, which is what subjects use.
    fn has_prime_order(self) -> bool;
}

/// Keys and generators come back in most cases, so this many recent verdicts on their order are kept.
const REMEMBERED: usize = 1024;

macro_rules! points {
    ($($name:ident($config:ty), $element:literal, $degree:literal, $order:ident;)*) => {$(
        #[derive(Clone, Copy, PartialEq)]
        pub struct $name(pub(crate) Affine<$config>);

        impl Point for $name {
            const ELEMENT: usize = $element;
            const WIDTH: usize = $element * $degree;

            fn prime() -> BigUint {
                Prime::<$config>::MODULUS.into()
            }

            fn order() -> &'static BigUint {
                &crate::$order
            }

            fn identity() -> Self {
                $name(Affine::identity())
            }

            fn generator() -> Self {
                $name(Affine::generator())
            }

            fn at(x: &[u8], y: &[u8]) -> Self {
                $name(Affine::new_unchecked(read(x), read(y)))
            }

            fn lift(x: &[u8], larger_y: bool) -> Option<Self> {
                Affine::get_point_from_x_unchecked(read(x), larger_y).map($name)
            }

            fn coordinates(self) -> Option<[Vec<u8>; 2]> {
                self.0.xy().map(|(x, y)| [write(x), write(y)])
            }

            fn has_larger_y(self) -> bool {
                self.0.y > -self.0.y
            }

            fn is_on_curve(self) -> bool {
                self.0.is_on_curve()
            }

            fn rescaled(self, factor: u64) -> Self {
                $name(rescaled(self.0, factor))
            }

            fn times(self, scalar: &BigUint) -> Self {
                $name(sw_double_and_add_affine(&self.0, scalar.to_u64_digits()).into_affine())
            }

            fn has_prime_order(self) -> bool {
                thread_local!(static SEEN: RefCell<HashMap<Affine<$config>, bool>> = RefCell::default());
                SEEN.with_borrow_mut(|seen| {
                    if seen.len() == REMEMBERED {
                        seen.clear();
                    }
                    *seen.entry(self.0).or_insert_with(|| self.times(Self::order()) == Self::identity())
                })
            }
        }

        impl Add for $name {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                $name((self.0 + other.0).into_affine())
            }
        }

        impl Neg for $name {
            type Output = Self;

            fn neg(self) -> Self {
                $name(-self.0)
            }
        }
    )*};
}

points! {
    BlsG1(ark_bls12_381::g1::Config), 48, 1, BLS_ORDER;
    BlsG2(ark_bls12_381::g2::Config), 48, 2, BLS_ORDER;
    BnG1(ark_bn254::g1::Config), 32, 1, BN_ORDER;
    BnG2(ark_bn254::g2::Config), 32, 2, BN_ORDER;
}

type Prime<C> = <<C as ark_ec::CurveConfig>::BaseField as Field>::BasePrimeField;

fn read<F: Field>(bytes: &[u8]) -> F {
    let parts = bytes.rchunks(bytes.len() / F::extension_degree() as usize);
    F::from_base_prime_field_elems(parts.map(PrimeField::from_be_bytes_mod_order))
        .expect("a coordinate has its full width")
}

fn write<F: Field>(coordinate: F) -> Vec<u8> {
    let parts = coordinate.to_base_prime_field_elements();
    let mut bytes: Vec<u8> = parts.flat_map(|part| part.into_bigint().to_bytes_le()).collect();
    bytes.reverse();
    bytes
}

fn rescaled<C: SWCurveConfig>(point: Affine<C>, factor: u64) -> Affine<C> {
    let factor = C::BaseField::from(factor);
    Affine { x: point.x * factor.square(), y: point.y * factor.square() * factor, ..point }
}
