//! subtle, on slices.

use subtle::ConstantTimeEq;

use crate::api::{Answer, adapter};

adapter! {
    "ct-eq" {
        "compare" => compare(secret, other),
    }
}

fn compare(secret: &[u8], other: &[u8]) -> Answer {
    Ok(vec![secret.ct_eq(other).unwrap_u8()])
}
