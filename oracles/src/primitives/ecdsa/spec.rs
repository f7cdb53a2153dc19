//! The operations, rules and classes, and the positions of each.

use crate::spec::{Class, Field, Operation, Rule};

pub const DERIVE: u16 = 0;
pub const SIGN: u16 = 1;
pub const SIGN_PREHASH: u16 = 2;
pub const SIGN_RANDOMISED: u16 = 3;
pub const VERIFY: u16 = 4;
pub const VERIFY_PREHASH: u16 = 5;
pub const RECOVER: u16 = 6;

/// Positions of the fields of both verifications.
pub const KEY: usize = 0;
pub const MESSAGE: usize = 1;
pub const SIGNATURE: usize = 2;
pub const FORMAT: usize = 3;

fn formats_field() -> Field {
    Field::choice("format", &["fixed", "der"])
}

/// Keys come out uncompressed, and signatures as r and then s. `sign` and `sign-prehash` follow RFC 6979.
/// One case of `sign-randomised` takes a hundred signatures.
pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("derive-public-key", 6, [Field::bytes("secret_key")]),
        Operation::new("sign", 8, [Field::bytes("secret_key"), Field::bytes("message")]),
        Operation::new("sign-prehash", 8, [Field::bytes("secret_key"), Field::bytes("digest")]),
        Operation::new(
            "sign-randomised",
            1,
            [Field::bytes("secret_key"), Field::bytes("message"), Field::bytes("public_key")],
        ),
        Operation::new(
            "verify",
            65,
            [Field::bytes("public_key"), Field::bytes("message"), Field::bytes("signature"), formats_field()],
        ),
        Operation::new(
            "verify-prehash",
            24,
            [Field::bytes("public_key"), Field::bytes("digest"), Field::bytes("signature"), formats_field()],
        ),
        Operation::new(
            "recover",
            16,
            [
                Field::bytes("digest"),
                Field::bytes("signature"),
                Field::choice("recovery_id", &["0", "1", "2", "3"]),
            ],
        ),
    ]
}

/// In the order of `verifying::RULES`.
pub fn rules() -> Vec<Rule> {
    vec![
        Rule::profile("sec1", "SEC 1 and FIPS 186: any s, strict DER, and keys compressed or not"),
        Rule::profile(
            "low-s",
            "the same, but s is in the lower half, as in Bitcoin's standard transactions and Ethereum's transactions; recovery may take a high s, as ecrecover does",
        ),
        Rule::habit("uncompressed-keys", "a compressed key is refused"),
        Rule::habit("compact-keys", "a key may be x alone, after the byte 05"),
        Rule::habit("low-s-compact-keys", "the same, and s must be low"),
        Rule::habit("hybrid-keys", "a key may be in X9.62's hybrid form"),
        Rule::habit("low-s-hybrid-keys", "the same, and s must be low"),
        Rule::habit("hybrid-and-bare-keys", "a key may be hybrid or lack its first byte"),
        Rule::habit("unreduced-digest", "the nonce comes from the digest as it is, and not reduced by n"),
        Rule::habit(
            "small-r-long-keys",
            "a key is uncompressed, and may have a byte too many; the x of R is below n",
        ),
        Rule::habit(
            "unsigned-integers",
            "keys are the same, and an integer in DER may lack its leading zero",
        ),
    ]
}

pub const UNREDUCED_DIGEST: usize = 8;

/// `width` is that of the curve's integers, in bytes.
pub fn classes(width: usize) -> Vec<Class> {
    vec![
        Class::ordinary(
            "valid",
            "The input is valid, so a wrong answer refuses an honest party or exposes its key.",
        ),
        Class::ordinary(
            "wrong-signature",
            "The signature's equation doesn't hold, so accepting it is accepting a forgery.",
        ),
        Class::odd(
            "high-s",
            "s is in the upper half. Anyone can turn a signature into its twin, so some systems refuse these, and most signers make them.",
        ),
        Class::odd(
            "large-r",
            "The x of R is n or more, so r is x - n. The signature is valid, and too rare to be met by chance.",
        ),
        Class::odd("zero-r", "r is zero. A verifier that lets it by can be made to accept any message."),
        Class::odd(
            "zero-s",
            "s is zero, which has no inverse. A verifier that lets it by can be made to accept any message.",
        ),
        Class::odd("r-out-of-range", "r is n or more. Reducing it gives one signature a second encoding."),
        Class::odd("s-out-of-range", "s is n or more. Reducing it gives one signature a second encoding."),
        Class::odd(
            "r-at-infinity",
            "The verifier's sum is the point at infinity, which has no x to compare with r.",
        ),
        Class::odd(
            "non-canonical-der",
            "The signature is BER but not DER. Accepting it gives one signature several encodings.",
        ),
        Class::odd(
            "trailing-data",
            "Bytes follow the DER signature. Accepting them gives it any number of encodings.",
        ),
        Class::odd("malformed-signature", "The signature has the wrong length, or is no pair of integers."),
        Class::odd(
            "compressed-key",
            "The key is x and the parity of y. SEC 1 defines that form, and some libraries refuse it.",
        ),
        Class::odd(
            "hybrid-key",
            "The key is in X9.62's hybrid form. Accepting it gives one key another encoding.",
        ),
        Class::odd(
            "compact-key",
            "The key is x alone, after the byte 05. Accepting it gives one key another encoding.",
        ),
        Class::odd("bare-key", "The key lacks its first byte. Accepting it gives one key another encoding."),
        Class::odd(
            "invalid-point",
            "The point isn't on the curve, and arithmetic on it takes place on a weaker one.",
        ),
        Class::odd(
            "non-canonical-point",
            "A coordinate is p or more. Reducing it gives one key another encoding.",
        ),
        Class::odd("point-at-infinity", "The key is the point at infinity, under which anyone can sign."),
        Class::odd("malformed-key", "The key has the wrong length or first byte."),
        Class::odd(
            "invalid-secret-key",
            "The secret is zero, or n or more. Reducing it gives a key that others won't derive.",
        ),
        Class::odd(
            "short-secret-key",
            &format!("The secret is under {width} bytes long. A library may pad it or refuse it."),
        ),
        Class::odd(
            "large-digest",
            "The digest is n or more. RFC 6979 has it reduced before the nonce is made from it.",
        ),
        Class::odd(
            "unusual-digest-length",
            &format!(
                "The digest isn't {width} bytes long. A library may take its first {width}, or refuse it."
            ),
        ),
    ]
}
