//! Values as Rust literals.

/// A run of one byte or character that is longer than this is written by its length.
const LONGEST_RUN: usize = 24;

pub fn text(bytes: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(bytes))
}

pub fn bytes(bytes: &[u8]) -> String {
    format!("b\"{}\"", bytes.escape_ascii())
}

/// An expression of the type `&[u8]`, or one that becomes it.
pub fn slice(value: &[u8]) -> String {
    match value {
        [first, rest @ ..] if rest.len() >= 4 && rest.iter().all(|byte| byte == first) => {
            format!("[{first}u8; {}].as_slice()", value.len())
        }
        _ => repeated(value, bytes).map_or_else(|| bytes(value), |pieces| format!("{pieces}.as_slice()")),
    }
}

/// An expression of the type `&str`.
pub fn string(value: &[u8]) -> String {
    let is_whole = repeats(value).iter().all(|piece| str::from_utf8(piece.unit).is_ok());
    repeated(value, text)
        .filter(|_| is_whole)
        .map_or_else(|| text(value), |pieces| format!("{pieces}.as_str()"))
}

/// Long repeats, as in a test of growth, are written as such.
fn repeated(value: &[u8], literal: fn(&[u8]) -> String) -> Option<String> {
    let pieces = repeats(value);
    let written: Vec<String> =
        pieces.iter().map(|it| format!("{}.repeat({})", literal(it.unit), it.times)).collect();
    pieces.iter().any(|piece| piece.times > 1).then(|| format!("[{}].concat()", written.join(", ")))
}

pub fn integer(bits_of_value: u128, bits: u8, is_signed: bool) -> String {
    let unused = u128::BITS - u32::from(bits);
    match is_signed {
        true => ((bits_of_value << unused).cast_signed() >> unused).to_string(),
        false => (bits_of_value << unused >> unused).to_string(),
    }
}

pub fn float(bits_of_value: u128, bits: u8) -> String {
    let text = match bits {
        32 => format!("{:?}", f32::from_bits(bits_of_value as u32)),
        _ => format!("{:?}", f64::from_bits(bits_of_value as u64)),
    };
    match text.as_str() {
        "NaN" => format!("f{bits}::from_bits({bits_of_value:#x})"),
        "inf" => format!("f{bits}::INFINITY"),
        "-inf" => format!("f{bits}::NEG_INFINITY"),
        _ => text,
    }
}

struct Repeat<'a> {
    unit: &'a [u8],
    times: usize,
}

fn repeats(value: &[u8]) -> Vec<Repeat<'_>> {
    let (mut pieces, mut start, mut at) = (Vec::new(), 0, 0);
    while at < value.len() {
        let rest = &value[at..];
        let run = (1..=rest.len().min(16))
            .map(|length| Repeat {
                unit: &rest[..length],
                times: rest.chunks(length).take_while(|chunk| *chunk == &rest[..length]).count(),
            })
            .find(|run| run.times > LONGEST_RUN);
        let Some(run) = run else {
            at += 1;
            continue;
        };
        pieces.extend((start < at).then(|| Repeat { unit: &value[start..at], times: 1 }));
        at += run.unit.len() * run.times;
        start = at;
        pieces.push(run);
    }
    pieces.extend((start < at).then(|| Repeat { unit: &value[start..], times: 1 }));
    pieces
}
