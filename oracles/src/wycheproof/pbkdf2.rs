//! Tests of PBKDF2.

use super::test::{Test, TestError, Translation};

/// One test has 2^24 iterations, which would take so long as to be reported as a hang.
const MOST_ITERATIONS: u64 = 100_000;

pub fn translate(test: &Test) -> Result<Translation, TestError> {
    let Some(hash) = test.algorithm.strip_prefix("pbkdf2-hmac") else { return Ok(Translation::Foreign) };
    if test.fields["iterationCount"].as_u64() > Some(MOST_ITERATIONS) {
        return Ok(Translation::Calls(Vec::new()));
    }
    let fields =
        [("password", "password"), ("salt", "salt"), ("iterations", "iterationCount"), ("length", "dkLen")];
    Ok(test.call(&format!("pbkdf2-{hash}"), "derive", &fields, Some("dk"))?.into())
}
