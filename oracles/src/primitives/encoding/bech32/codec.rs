//! The model of bech32 and bech32m.

use crate::outcome::Outcome;
use crate::primitive::Reading;
use crate::primitives::encoding::common::{position, regroup};

const ALPHABET: &[u8; 32] = b"qpzry9x8gf2tvdw0s3jn54khce6mua7l";
/// What the checksum leaves over, in bech32 and in bech32m.
const RESIDUES: [u32; 2] = [1, 0x2bc8_30a3];
const CHECKSUM: usize = 6;
pub const LONGEST_PREFIX: usize = 83;
pub const LONGEST: usize = 90;
/// The length of the code, past which it can miss any error.
pub const CODE_LENGTH: usize = 1023;

struct Switches {
    longest: usize,
    knows_bech32m: bool,
    checks_padding: bool,
}

/// In the order of the rules in the primitive's `Spec`.
const RULES: [Switches; 5] = [
    Switches { longest: LONGEST, knows_bech32m: true, checks_padding: true },
    Switches { longest: LONGEST, knows_bech32m: false, checks_padding: true },
    Switches { longest: usize::MAX, knows_bech32m: true, checks_padding: true },
    Switches { longest: usize::MAX, knows_bech32m: false, checks_padding: true },
    Switches { longest: CODE_LENGTH, knows_bech32m: true, checks_padding: false },
];

/// An answer that some rule gives, or the class of input that none accepts.
pub struct Text(pub Result<Sound, &'static str>);

#[derive(Default)]
pub struct Sound {
    answer: Vec<u8>,
    length: usize,
    /// It is bech32m, and the caller hasn't said that it would be.
    is_unannounced: bool,
    /// The symbols, taken all together, don't come to whole bytes.
    has_bad_padding: bool,
    /// They do after the first, which is a witness version. The padding rule of BIP 173 is only about those.
    is_address: bool,
}

pub fn write(prefix: &[u8], values: &[u8], variant: usize) -> Vec<u8> {
    let checksum = residue(prefix, &[values, &[0; CHECKSUM]].concat()) ^ RESIDUES[variant];
    let checksum = (0..CHECKSUM).rev().map(|at| (checksum >> (5 * at) & 31) as u8);
    let symbols = values.iter().copied().chain(checksum).map(|value| ALPHABET[usize::from(value)]);
    prefix.iter().copied().chain([b'1']).chain(symbols).collect()
}

pub fn encode(prefix: &[u8], data: &[u8], variant: usize) -> Result<Sound, &'static str> {
    check_prefix(prefix)?;
    let text = write(&in_lower_case(prefix)?, &regroup(data.iter().copied(), 8, 5), variant);
    Ok(Sound { length: text.len(), answer: text, ..Sound::default() })
}

/// With a variant, it only checks. Without, it answers with the prefix, a `1` and the data.
pub fn decode(text: &[u8], variant: Option<usize>) -> Result<Sound, &'static str> {
    let (prefix, values, found) = parse(text)?;
    if let Some(variant) = variant {
        return if found == variant {
            Ok(Sound { length: text.len(), ..Sound::default() })
        } else {
            Err("other-variant")
        };
    }
    let mut data = regroup(values.iter().copied(), 5, 8);
    data.truncate(values.len() * 5 / 8);
    Ok(Sound {
        answer: [&prefix[..], b"1", &data].concat(),
        length: text.len(),
        is_unannounced: found == 1,
        has_bad_padding: !is_well_padded(&values),
        is_address: text.len() <= LONGEST && is_address(&values, found),
    })
}

/// At most four bits are left over, and none of them is set.
fn is_well_padded(values: &[u8]) -> bool {
    let spare = values.len() * 5 % 8;
    spare <= 4 && values.last().is_none_or(|last| last & ((1 << spare) - 1) == 0)
}

/// A witness version and its program, as either BIP has them. Other chains do the same under their own prefixes.
fn is_address(values: &[u8], variant: usize) -> bool {
    let Some((version, program)) = values.split_first() else { return false };
    is_well_padded(program)
        && match (version, program.len() * 5 / 8) {
            (0, 20 | 32) => variant == 0,
            (1..=16, 2..=40) => true,
            _ => false,
        }
}

/// The prefix in lower case, the values without their checksum, and the variant.
pub fn parse(text: &[u8]) -> Result<(Vec<u8>, Vec<u8>, usize), &'static str> {
    let text = in_lower_case(text)?;
    let (prefix, symbols) = text.split_at(text.iter().rposition(|&byte| byte == b'1').ok_or("bad-prefix")?);
    check_prefix(prefix)?;
    let values = symbols[1..].iter().map(|&symbol| position(ALPHABET, symbol)).collect::<Option<Vec<u8>>>();
    let values = values.ok_or("invalid-character")?;
    let variant = RESIDUES.iter().position(|&right| right == residue(prefix, &values));
    let (variant, count) = variant.zip(values.len().checked_sub(CHECKSUM)).ok_or("wrong-checksum")?;
    Ok((prefix.to_vec(), values[..count].to_vec(), variant))
}

fn check_prefix(prefix: &[u8]) -> Result<(), &'static str> {
    let fits = (1..=LONGEST_PREFIX).contains(&prefix.len()) && prefix.iter().all(u8::is_ascii_graphic);
    if fits { Ok(()) } else { Err("bad-prefix") }
}

fn in_lower_case(text: &[u8]) -> Result<Vec<u8>, &'static str> {
    let is_mixed = text.iter().any(u8::is_ascii_uppercase) && text.iter().any(u8::is_ascii_lowercase);
    if is_mixed { Err("mixed-case") } else { Ok(text.to_ascii_lowercase()) }
}

fn residue(prefix: &[u8], values: &[u8]) -> u32 {
    const GENERATOR: [u32; 5] = [0x3b6a_57b2, 0x2650_8e6d, 0x1ea1_19fa, 0x3d42_33dd, 0x2a14_62b3];
    let expanded = prefix.iter().map(|byte| byte >> 5).chain([0]).chain(prefix.iter().map(|byte| byte & 31));
    expanded.chain(values.iter().copied()).fold(1, |state, value| {
        let carried = (0..5).filter(|bit| state >> (25 + bit) & 1 == 1);
        carried.fold((state & 0x1ff_ffff) << 5 ^ u32::from(value), |next, bit| next ^ GENERATOR[bit])
    })
}

impl Reading for Text {
    fn class(&self) -> &'static str {
        match self.0 {
            Err(class) => class,
            Ok(Sound { has_bad_padding: true, is_address: true, .. }) => "witness-address",
            Ok(Sound { has_bad_padding: true, .. }) => "bad-padding",
            Ok(Sound { length, .. }) if length > CODE_LENGTH => "over-code-length",
            Ok(Sound { length, .. }) if length > LONGEST => "over-long",
            Ok(Sound { is_unannounced: true, .. }) => "bech32m",
            Ok(_) => "canonical",
        }
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        let Switches { longest, knows_bech32m, checks_padding } = RULES[rule];
        let passes = |sound: &&Sound| {
            sound.length <= longest
                && (knows_bech32m || !sound.is_unannounced)
                && !(checks_padding && sound.has_bad_padding && !sound.is_address)
        };
        Some(self.0.as_ref().ok().filter(passes).map(|sound| sound.answer.clone()).into())
    }

    /// A call that decodes bytes knows of no version symbol, and may refuse what it can't make bytes of.
    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        let is_optional = matches!(self.0, Ok(Sound { has_bad_padding: true, is_address: true, .. }));
        self.expected(rule).as_ref() == Some(outcome) || (is_optional && *outcome == Outcome::rejected())
    }
}
