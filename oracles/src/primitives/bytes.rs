//! Any function from bytes to a result.

use crate::case::Case;
use crate::modelless::Modelless;
use crate::secret::Secret;
use crate::spec::{Field, Operation, Spec};

pub fn new() -> Modelless {
    let spec = Spec::modelless(
        "bytes",
        "any function from bytes to a result, through an adapter of your own",
        vec![Operation::new("call", 1, [Field::text("input")])],
    );
    let input = Secret { is_presumed: true, ..Secret::key(0, 32, |secret| Case::new(0).bytes(secret)) };
    Modelless::new(spec).expect("the spec above is sound").with_secret(input)
}
