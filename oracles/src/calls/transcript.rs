//! Reads what a program's steps returned. The bytes come from a subject, so they may be anything.

use dissent_runtime::wire::{self, Reader};

use super::rust;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part<'a> {
    Unsigned(u128),
    Negative(u128),
    F32(u32),
    F64(u64),
    Char(u32),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
    Word(&'a [u8]),
    Open(&'a [u8]),
    Label(&'a [u8]),
    Close,
}

/// What one step did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Returned<'a> {
    pub parts: Vec<Part<'a>>,
    /// A bit for each output that it gave.
    pub outputs: u8,
    pub was_called: bool,
}

/// One for each step, as far as the bytes make sense.
pub fn steps(transcript: &[u8]) -> Vec<Returned<'_>> {
    let reader = Reader::new(transcript);
    let next = || {
        let mut parts = Vec::new();
        let step = read_step(&reader, |part| parts.push(part))?;
        Some(Returned { parts, ..step })
    };
    std::iter::from_fn(next).collect()
}

/// Tells the position of each step that was called, and whether it returned anything but an error.
pub fn each_call(transcript: &[u8], mut visit: impl FnMut(usize, bool)) {
    let reader = Reader::new(transcript);
    for position in 0.. {
        let mut first = None;
        let Some(step) = read_step(&reader, |part| first = first.or(Some(part))) else { return };
        if step.was_called {
            visit(position, first != Some(Part::Word(wire::ERROR.as_bytes())));
        }
    }
}

/// The first step on which two transcripts differ.
pub fn first_difference(one: &[u8], other: &[u8]) -> Option<usize> {
    steps(one).iter().zip(&steps(other)).position(|(one, other)| one != other)
}

/// What the last step returned, in Rust's notation. Text and bytes are cut to `most_bytes` each, around the place
/// where they differ from those of the `other` side's transcript.
pub fn last_result(transcript: &[u8], other: &[u8], most_bytes: usize) -> String {
    match steps(transcript).pop() {
        Some(step) if step.was_called => step.text(&steps(other).pop().unwrap_or_default(), most_bytes),
        _ => "(not called)".to_owned(),
    }
}

/// `write` is given the bytes that are to be shown.
fn abridged(bytes: &[u8], other: Option<&Part>, most_bytes: usize, write: fn(&[u8]) -> String) -> String {
    let other = if let Some(Part::Text(other) | Part::Bytes(other)) = other { *other } else { &[] };
    if bytes.len().max(other.len()) <= most_bytes {
        return write(bytes);
    }
    let shared = bytes.iter().zip(other).take_while(|(own, other)| own == other).count();
    let start = if bytes == other || shared < most_bytes / 2 { 0 } else { shared - most_bytes / 8 };
    let shown = write(&bytes[start..bytes.len().min(start + most_bytes)]);
    let (before, after) =
        (if start > 0 { "…" } else { "" }, if start + most_bytes < bytes.len() { "…" } else { "" });
    format!("{before}{shown}{after} ({} bytes)", bytes.len())
}

impl Returned<'_> {
    fn text(&self, other: &Returned, most_bytes: usize) -> String {
        let (mut text, mut closers, mut needs_comma) = (String::new(), Vec::new(), false);
        for (at, part) in self.parts.iter().enumerate() {
            if needs_comma && *part != Part::Close {
                text += ", ";
            }
            needs_comma = !matches!(part, Part::Open(_) | Part::Label(_));
            text += &match *part {
                Part::Unsigned(number) => number.to_string(),
                Part::Negative(number) => format!("-{number}"),
                Part::F32(bits) => format!("{:?}", f32::from_bits(bits)),
                Part::F64(bits) => format!("{:?}", f64::from_bits(bits)),
                Part::Char(code) => format!("{:?}", char::from_u32(code).unwrap_or_default()),
                Part::Text(bytes) => abridged(bytes, other.parts.get(at), most_bytes, rust::text),
                Part::Bytes(bytes) => abridged(bytes, other.parts.get(at), most_bytes, rust::bytes),
                Part::Word(word) => printable(word),
                Part::Label(label) => printable(label) + ": ",
                Part::Open(opening) => {
                    closers.push(match opening.last() {
                        Some(b'[') => "]",
                        Some(b'{') => "}",
                        _ => ")",
                    });
                    printable(opening)
                }
                Part::Close => closers.pop().unwrap_or_default().to_owned(),
            };
        }
        if text.is_empty() { "()".to_owned() } else { text }
    }
}

fn printable(name: &[u8]) -> String {
    String::from_utf8_lossy(name).replace(char::is_control, "")
}

/// Its parts go to `add`.
fn read_step<'a>(reader: &Reader<'a>, mut add: impl FnMut(Part<'a>)) -> Option<Returned<'a>> {
    let mut step = Returned::default();
    let name = || reader.take(reader.byte()?.into());
    loop {
        let part = match reader.byte()? {
            wire::UNSIGNED => Part::Unsigned(reader.number()?),
            wire::NEGATIVE => Part::Negative(reader.number()?),
            wire::F32 => Part::F32(reader.number()? as u32),
            wire::F64 => Part::F64(reader.number()? as u64),
            wire::CHAR => Part::Char(reader.number()? as u32),
            wire::TEXT => Part::Text(reader.bytes()?),
            wire::BYTES => Part::Bytes(reader.bytes()?),
            wire::WORD => Part::Word(name()?),
            wire::OPEN => Part::Open(name()?),
            wire::LABEL => Part::Label(name()?),
            wire::CLOSE => Part::Close,
            wire::KEPT => {
                step.outputs |= 1_u8.checked_shl(reader.byte()?.into())?;
                continue;
            }
            wire::CALLED => return Some(Returned { was_called: true, ..step }),
            wire::SKIPPED => return Some(step),
            _ => return None,
        };
        add(part);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_a_long_string_the_part_that_differs_is_shown() {
        let [old, new] = ["b", "c"].map(|middle| format!("{0}{middle}{0}", "a".repeat(40)));
        let shown = abridged(old.as_bytes(), Some(&Part::Text(new.as_bytes())), 16, rust::text);
        assert_eq!(shown, "…\"aabaaaaaaaaaaaaa\"… (81 bytes)");
    }
}
