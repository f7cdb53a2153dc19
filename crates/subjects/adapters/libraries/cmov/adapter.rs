//! cmov: a comparison of slices, and then a move on its result.

use core::hint::black_box;

use cmov::{Cmov, CmovEq};

use crate::api::{Answer, adapter};

adapter! {
    "ct-eq" {
        "compare" => compare(secret, other),
    }
}

fn compare(secret: &[u8], other: &[u8]) -> Answer {
    // A caller's values aren't constants, for which the compiler would write other code.
    let [mut differs, mut answer, no, yes] = black_box([0u8, 1, 0, 1]);
    secret.cmovne(other, yes, &mut differs);
    answer.cmovnz(&no, differs);
    Ok(vec![answer])
}
