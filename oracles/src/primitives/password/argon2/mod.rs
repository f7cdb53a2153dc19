//! Argon2 in its three variants and two versions.

mod model;

use self::model::{Request, Variant};
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::primitives::examples;
use crate::primitives::password::common::{PATIENCE, Unworked, ordinary, text};
use crate::primitives::settled::Settled;
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Argon2 {
    spec: Spec,
    secrets: [Secret; 1],
}

const DERIVE: u16 = 0;

/// By the options of their fields.
const VARIANTS: [Variant; 3] = [Variant::Id, Variant::I, Variant::D];
const VERSIONS: [usize; 2] = [19, 16];

const SHORT_DATA: usize = 1;

/// In blocks of 1 KiB.
const AFFORDABLE: u128 = 1 << 12;

const SMALLEST: Request = Request {
    password: b"",
    salt: b"a public salt",
    secret: b"",
    associated_data: b"",
    memory_kib: 8,
    passes: 1,
    lanes: 1,
    length: 32,
    variant: Variant::Id,
    version: 19,
};

fn classes() -> Vec<Class> {
    vec![
        ordinary(),
        Class::odd("zero-parameter", "There are no passes or no lanes, so nothing would be mixed."),
        Class::odd("too-little-memory", "There are under 8 KiB for each lane, which RFC 9106 forbids."),
        Class::odd("short-output", "Under 4 bytes are asked for, so few that any password might match."),
        Class::odd(
            "short-salt",
            "The salt has under 8 bytes. RFC 9106 permits that, and its reference code doesn't.",
        ),
        Class::odd(
            "long-associated-data",
            "The associated data has over 32 bytes, more than a PHC string holds.",
        ),
        Class::odd(
            "uneven-memory",
            "The memory isn't a multiple of 4 KiB for each lane, so only a part is used.",
        ),
        Class::odd("long-output", "Over 64 bytes are asked for, so they come from a chain of hashes."),
        Class::odd("high-cost", "A segment has over 128 blocks, and so needs a second block of addresses."),
    ]
}

impl Argon2 {
    pub fn new() -> Self {
        let mut fields = ["password", "salt", "secret", "associated_data"].map(Field::bytes).to_vec();
        fields.extend(["memory_kib", "passes", "lanes", "length"].map(Field::number));
        fields.extend([Field::choice("variant", &["id", "i", "d"]), Field::choice("version", &["19", "16"])]);
        let spec = Spec {
            name: "argon2".to_owned(),
            about: "Argon2id, Argon2i and Argon2d, as in RFC 9106".to_owned(),
            operations: vec![Operation::new("derive", 1, fields)],
            rules: vec![
                Rule::profile(
                    "rfc9106",
                    "at least one pass, one lane, 8 KiB for each lane and 4 bytes of output",
                ),
                Rule::habit("short-data", "associated data of over 32 bytes is refused"),
            ],
            classes: classes(),
        };
        // In the other variants, the password chooses which memory is read.
        let secrets =
            [Secret::key(DERIVE, 32, |password| case(Request { password, variant: Variant::I, ..SMALLEST }))];
        Argon2 { spec, secrets }
    }
}

impl Primitive for Argon2 {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, _operation: u16, _route: u16, source: &mut Source) -> Case {
        let password = text(source.below(8), 128, source);
        let salt = match source.dice.u8(..16) {
            0 => source.one_of(&[0, 1, 7]),
            1 => source.blocks(128, 128),
            _ => source.one_of(&[8, 9, 16, 16, 32, 64, 65]),
        };
        let [secret, associated_data] = [(); 2].map(|()| match source.dice.u8(..16) {
            0 => source.one_of(&[32, 33, 128, 300]),
            1..5 => source.up_to(32),
            _ => Vec::new(),
        });
        let lanes = source.roll(&[1, 1, 1, 2, 2, 3, 4]);
        let mut request = Request {
            password: &password,
            salt: &salt,
            secret: &secret,
            associated_data: &associated_data,
            memory_kib: 4 * lanes * source.dice.usize(2..=5),
            passes: source.roll(&[1, 1, 2, 3]),
            lanes,
            length: source.roll(&[4, 5, 16, 32, 32, 32, 63, 64]),
            variant: source.roll(&VARIANTS),
            version: source.roll(&[19, 19, 19, 16]),
        };
        match source.dice.u8(..128) {
            0 => (request.memory_kib, request.lanes) = (4 * source.roll(&[128, 129, 130, 257]), 1),
            1 => (request.memory_kib, request.lanes) = (8 * 17, source.roll(&[16, 17])),
            2..4 => request.passes = 0,
            4..6 => request.lanes = 0,
            6..10 => request.memory_kib = source.roll(&[0, 7, 8, 8 * lanes - 1]),
            10..13 => request.length = source.dice.usize(..4),
            13..29 => request.length = source.roll(&[65, 95, 96, 97, 128, 129, 1024, 1025]),
            29..45 => request.memory_kib += source.dice.usize(1..4 * lanes),
            _ => {}
        }
        case(request)
    }

    fn is_affordable(&self, case: &Case) -> bool {
        work(&request(case)) <= AFFORDABLE
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let request @ Request { memory_kib, passes, lanes, length, .. } = request(case);
        if passes == 0 || lanes == 0 {
            return Box::new(Settled::rejected("zero-parameter"));
        } else if length < 4 {
            return Box::new(Settled::rejected("short-output"));
        } else if memory_kib < 8 * lanes {
            return Box::new(Settled::rejected("too-little-memory"));
        } else if work(&request) > PATIENCE * AFFORDABLE {
            return Box::new(Unworked);
        }
        let (hash, has_long_data) = (request.derive(), request.associated_data.len() > 32);
        let settled = if request.salt.len() < 8 {
            Settled::rejected("short-salt").or(Outcome::ok(hash))
        } else if has_long_data {
            Settled::ok("long-associated-data", hash)
        } else if request.segment_length() > 128 {
            Settled::ok("high-cost", hash)
        } else if !memory_kib.is_multiple_of(4 * lanes) {
            Settled::ok("uneven-memory", hash)
        } else {
            Settled::ok(if length > 64 { "long-output" } else { "ordinary" }, hash)
        };
        Box::new(if has_long_data { settled.but_under(SHORT_DATA, Outcome::rejected()) } else { settled })
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&self.spec)
    }

    fn honest(&self, _operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        case(Request { password: &random_bytes(size, dice), memory_kib: 64, passes: 2, ..SMALLEST })
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }
}

fn request(case: &Case) -> Request<'_> {
    let [password, salt, secret, associated_data] = [0, 1, 2, 3].map(|at| case.field(at));
    let [memory_kib, passes, lanes, length] = [4, 5, 6, 7].map(|at| case.number_at(at));
    let (variant, version) = (VARIANTS[case.number_at(8)], VERSIONS[case.number_at(9)]);
    Request { password, salt, secret, associated_data, memory_kib, passes, lanes, length, variant, version }
}

fn case(request: Request) -> Case {
    let texts = [request.password, request.salt, request.secret, request.associated_data];
    let variant = VARIANTS.iter().position(|&variant| variant == request.variant).expect("all are listed");
    let version = VERSIONS.iter().position(|&version| version == request.version).expect("all are listed");
    let numbers = [request.memory_kib, request.passes, request.lanes, request.length, variant, version];
    numbers.into_iter().fold(texts.into_iter().fold(Case::new(DERIVE), Case::bytes), Case::number)
}

/// It counts what a library would do that made up for a parameter which is too small.
fn work(request: &Request) -> u128 {
    (request.memory_kib.max(8 * request.lanes) * request.passes.max(1) + request.length / 128) as u128
}
