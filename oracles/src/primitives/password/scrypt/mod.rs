//! scrypt: its output at small costs, and which parameters it takes at any.

mod model;

use self::model::{Costs, scrypt};
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::{Example, Primitive, Reading};
use crate::primitives::examples;
use crate::primitives::password::common::{PATIENCE, Unworked, empty_output, ordinary, text};
use crate::primitives::settled::Settled;
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Scrypt {
    spec: Spec,
}

const DERIVE: u16 = 0;
/// Hashes nothing, so it can go to the limits.
const CHECK_PARAMETERS: u16 = 1;

const N_OF_ONE: usize = 1;
const PRODUCT_WRAPS: usize = 2;

/// In blocks of 128 bytes. It just admits the least N that is too large for its r.
const AFFORDABLE: u128 = 70_000;

fn classes() -> Vec<Class> {
    vec![
        ordinary(),
        empty_output(),
        Class::odd("zero-parameter", "One of r and p is zero, so nothing would be mixed."),
        Class::odd("n-of-one", "N is 1, and RFC 7914 asks for more. Such a hash takes no memory to guess."),
        Class::odd(
            "n-over-block-limit",
            "N is at least 2^(16 r). RFC 7914 forbids that, but scrypt is defined there, so a library may do either.",
        ),
        Class::odd("product-too-large", "r times p is at least 2^30, more than PBKDF2 can fill."),
        Class::odd("n-too-large", "N is at least 2^64, so a shift that computes it overflows."),
        Class::odd(
            "high-cost",
            "N is over 256, so an index takes over a byte. A library may refuse gigabytes.",
        ),
    ]
}

impl Scrypt {
    pub fn new() -> Self {
        let costs = ["log_n", "r", "p"].map(Field::number);
        let inputs = [Field::bytes("password"), Field::bytes("salt"), Field::number("length")];
        let spec = Spec {
            name: "scrypt".to_owned(),
            about: "scrypt, as in RFC 7914".to_owned(),
            operations: vec![
                Operation::new("derive", 7, [inputs, costs.clone()].concat()),
                Operation::new("check-parameters", 1, costs),
            ],
            rules: vec![
                Rule::profile("rfc7914", "N is over 1, and r and p are positive with a product under 2^30"),
                Rule::habit("n-of-one", "N may be 1"),
                Rule::habit("product-wraps", "r times p is worked out in 32 bits, and may overflow"),
            ],
            classes: classes(),
        };
        Scrypt { spec }
    }
}

impl Primitive for Scrypt {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        if operation == CHECK_PARAMETERS {
            return with_costs(Case::new(operation), costs_at_limits(source));
        }
        let (password_shape, salt_shape) = (source.below(8), source.dice.usize(1..8));
        let (password, salt) = (text(password_shape, 64, source), text(salt_shape, 64, source));
        let mut length = source.roll(&[1, 9, 10, 31, 32, 32, 33, 64, 65, 100]);
        let mut costs = Costs {
            log_n: source.dice.usize(1..=5),
            r: source.roll(&[1, 1, 2, 3, 8]),
            p: source.roll(&[1, 1, 2, 3]),
        };
        match source.dice.u16(..2048) {
            0 => costs = Costs { log_n: 16, r: 1, p: 1 },
            1..16 => costs = Costs { log_n: source.dice.usize(8..=10), r: source.dice.usize(1..=2), p: 1 },
            16..48 => costs = Costs { log_n: 1, r: source.dice.usize(1..=33), p: source.dice.usize(1..=5) },
            48..80 => costs.log_n = source.roll(&[0, 0, 64, 65, 255]),
            80..96 => costs.r = 0,
            96..112 => costs.p = 0,
            112..144 => length = 0,
            _ => {}
        }
        derivation(&password, &salt, length, costs)
    }

    fn is_affordable(&self, case: &Case) -> bool {
        work(case) <= AFFORDABLE
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let costs @ Costs { log_n, r, p } = costs_of(case);
        if r == 0 || p == 0 {
            return Box::new(Settled::rejected("zero-parameter"));
        } else if log_n >= 64 {
            return Box::new(Settled::rejected("n-too-large"));
        } else if r * p >= 1 << 30 {
            return Box::new(Overflowing { product: r * p });
        } else if work(case) > PATIENCE * AFFORDABLE {
            return Box::new(Unworked);
        }
        let is_derivation = case.operation() == DERIVE;
        if is_derivation && case.number_at(2) == 0 {
            return Box::new(Settled::rejected("empty-output").or(Outcome::ok([])));
        }
        let key = match is_derivation {
            true => scrypt(case.field(0), case.field(1), costs, case.number_at(2)),
            false => Vec::new(),
        };
        let takes_gigabytes = (128 * r as u128) << log_n >= 1 << 31;
        Box::new(match log_n {
            0 => Settled::rejected("n-of-one").but_under(N_OF_ONE, Outcome::ok(key)),
            _ if log_n >= 16 * r => Settled::rejected("n-over-block-limit").or(Outcome::ok(key)),
            _ if takes_gigabytes => Settled::ok("high-cost", key).or(Outcome::rejected()),
            9.. => Settled::ok("high-cost", key),
            _ => Settled::ok("ordinary", key),
        })
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&self.spec)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let costs = Costs { log_n: 4, r: 8, p: 1 };
        match operation {
            DERIVE => derivation(&random_bytes(size, dice), &random_bytes(16, dice), 32, costs),
            _ => with_costs(Case::new(operation), costs),
        }
    }

    /// By design, the password chooses which memory is read.
    fn secrets(&self) -> &[Secret] {
        &[]
    }
}

/// Parameters whose r times p is too large.
struct Overflowing {
    product: usize,
}

impl Reading for Overflowing {
    fn class(&self) -> &'static str {
        "product-too-large"
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        Some(Outcome::decision(rule == PRODUCT_WRAPS && (self.product as u32) < 1 << 30))
    }

    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        // With overflow checks, what would wrap panics.
        let may_panic = rule == PRODUCT_WRAPS && self.product > u32::MAX as usize;
        self.expected(rule).as_ref() == Some(outcome) || (may_panic && outcome.status == Status::Panic)
    }
}

fn costs_at_limits(source: &mut Source) -> Costs {
    let r = source.roll(&[0, 1, 1, 2, 3, 4, 8, 1 << 8, 1 << 15, 1 << 16, 1 << 21]);
    let product = source.roll(&[0, 1, 1, 16, 1 << 30, 1 << 30, 1 << 31, 1 << 32]);
    let p = (product / r.max(1) + source.dice.usize(..3)).saturating_sub(1).min(Case::LIMIT);
    let log_n = source.roll(&[
        0,
        1,
        4,
        14,
        20,
        31,
        32,
        56,
        57,
        63,
        64,
        255,
        (16 * r).min(255),
        (16 * r).clamp(1, 255) - 1,
    ]);
    Costs { log_n, r, p }
}

fn derivation(password: &[u8], salt: &[u8], length: usize, costs: Costs) -> Case {
    with_costs(Case::new(DERIVE).bytes(password).bytes(salt).number(length), costs)
}

fn with_costs(case: Case, Costs { log_n, r, p }: Costs) -> Case {
    case.number(log_n).number(r).number(p)
}

fn costs_of(case: &Case) -> Costs {
    let first = if case.operation() == DERIVE { 3 } else { 0 };
    let [log_n, r, p] = [0, 1, 2].map(|at| case.number_at(first + at));
    Costs { log_n, r, p }
}

/// The blocks that are mixed, and those that PBKDF2 hashes before and after.
fn work(case: &Case) -> u128 {
    let Costs { log_n, r, p } = costs_of(case);
    if case.operation() != DERIVE || log_n >= 64 {
        return 0;
    }
    let hashed = case.field(1).len() / 32 + case.number_at(2) / 32;
    (r * p) as u128 * ((1 << log_n) + 16 + hashed as u128)
}
