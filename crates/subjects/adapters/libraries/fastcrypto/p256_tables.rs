//! The sum of two products on P-256, as in ECDSA verification, with tables of several sizes for the generator.
//!
//! fastcrypto can't encode such a point. So the two scalars are chosen to cancel, and the answer is whether they do.

use std::sync::LazyLock;

use fastcrypto::groups::GroupElement;
use fastcrypto::groups::multiplier::ScalarMultiplier;
use fastcrypto::groups::multiplier::windowed::WindowedScalarMultiplier;
use fastcrypto::groups::secp256r1::{ProjectivePoint as Point, Scalar};
use fastcrypto::secp256r1::SLIDING_WINDOW_WIDTH;
use fastcrypto::serde_helpers::ToFromByteArray;

use crate::api::{Answer, adapter, sized};

type Table<const SIZE: usize> = WindowedScalarMultiplier<Point, Scalar, SIZE, SLIDING_WINDOW_WIDTH>;
type Sum = fn(Scalar, Point, Scalar) -> Point;

macro_rules! with_table {
    ($size:literal) => {
        |a, point, b| {
            static TABLE: LazyLock<Box<Table<$size>>> =
                LazyLock::new(|| Box::new(Table::new(Point::generator(), Point::zero())));
            TABLE.two_scalar_mul(&a, &point, &b)
        }
    };
}

adapter! {
    "bytes"(|a, point, b| Point::generator() * a + point * b) { "call" => cancel(input) }
    "bytes"(with_table!(16)) in "table-16" { "call" => cancel(input) }
    "bytes"(with_table!(64)) in "table-64" { "call" => cancel(input) }
    "bytes"(with_table!(256)) in "table-256" { "call" => cancel(input) }
    "bytes"(with_table!(512)) in "table-512" { "call" => cancel(input) }
    "bytes"(with_table!(1024)) in "table-1024" { "call" => cancel(input) }
}

fn cancel(sum: Sum, input: &[u8]) -> Answer {
    static KEY: LazyLock<(Scalar, Point)> = LazyLock::new(|| {
        let secret = Scalar::from(u128::MAX / 7) * Scalar::from(u128::MAX / 11);
        (secret, Point::generator() * secret)
    });
    let mut bytes: [u8; 32] = sized(input)?;
    bytes[0] >>= 1;
    let b = Scalar::from_byte_array(&bytes)?;
    Ok((sum(-(b * KEY.0), KEY.1, b) == Point::zero()).then(Vec::new).ok_or("they don't cancel")?)
}
