//! constant_time_eq, on slices.

use crate::api::{Answer, adapter};

adapter! {
    "ct-eq" {
        "compare" => compare(secret, other),
    }
}

fn compare(secret: &[u8], other: &[u8]) -> Answer {
    let is_equal = constant_time_eq::constant_time_eq(secret, other);
    Ok(vec![is_equal.into()])
}
