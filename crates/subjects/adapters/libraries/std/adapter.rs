//! Plain `==`, which stops at the first difference. It is the control that leaks.

use crate::api::{Answer, adapter};

adapter! {
    "ct-eq" {
        "compare" => compare(secret, other),
    }
}

fn compare(secret: &[u8], other: &[u8]) -> Answer {
    Ok(vec![(secret == other).into()])
}
