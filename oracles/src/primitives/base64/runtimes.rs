//! How other languages' decoders read a text, where no set of switches says it. Each follows that
//! runtime's own state machine, as far as its answers show it.

use super::codec::{Alphabet, Form, PAD, Run};

pub type Decoder = fn(&[u8], Form) -> Option<Vec<u8>>;

/// In the order of their rules in the primitive's `Spec`.
pub const DECODERS: [Decoder; 7] = [
    |text, form| python(&translated(text, form), true),
    |text, form| python(&translated(text, form), false),
    |text, form| validated(text, form, |run| run.padding == run.whole_padding()),
    |text, form| {
        validated(text, form, |run| {
            run.padding == run.whole_padding() || (run.whole_padding() == 0 && !run.symbols.is_empty())
        })
    },
    |text, form| validated(text, form, |run| (run.whole_padding()..=2).contains(&run.padding)),
    |text, _| node(text),
    |text, _| java_mime(text),
];

fn is_symbol(byte: u8) -> bool {
    Alphabet::Standard.value(byte).is_some()
}

/// A symbol that is left over is dropped.
fn value(symbols: &[u8]) -> Vec<u8> {
    Run { symbols, padding: 0 }.value(Alphabet::Standard)
}

/// Python turns the URL-safe symbols into the standard ones, and so takes both.
fn translated(text: &[u8], form: Form) -> Vec<u8> {
    let standard = |&byte: &u8| match (form.alphabet, byte) {
        (Alphabet::Url, b'-') => b'+',
        (Alphabet::Url, b'_') => b'/',
        _ => byte,
    };
    text.iter().map(standard).collect()
}

/// An `=` counts only where it can end a block, and a symbol after it makes it forgotten.
fn python(text: &[u8], stops_at_padding: bool) -> Option<Vec<u8>> {
    let (mut symbols, mut padding) = (Vec::new(), 0);
    let is_whole =
        |symbols: &[u8], padding: usize| symbols.len() % 4 >= 2 && symbols.len() % 4 + padding >= 4;
    for &byte in text {
        if is_symbol(byte) {
            symbols.push(byte);
            padding = 0;
        }
        padding += usize::from(byte == PAD);
        if stops_at_padding && is_whole(&symbols, padding) {
            break;
        }
    }
    (symbols.len().is_multiple_of(4) || is_whole(&symbols, padding)).then(|| value(&symbols))
}

fn validated(text: &[u8], form: Form, padding_fits: fn(&Run) -> bool) -> Option<Vec<u8>> {
    let text = translated(text, form);
    let (symbols, rest) = text.split_at(text.iter().take_while(|&&byte| is_symbol(byte)).count());
    let run = Run { symbols, padding: rest.len() };
    (rest.iter().all(|&byte| byte == PAD) && run.whole_padding() < 3 && padding_fits(&run))
        .then(|| value(symbols))
}

/// It looks at the low byte of each UTF-16 unit.
fn node(text: &[u8]) -> Option<Vec<u8>> {
    let units = std::str::from_utf8(text).ok()?.encode_utf16().map(|unit| unit as u8);
    let data: Vec<u8> = units.take_while(|&byte| byte != PAD).collect();
    let mut symbols = translated(&data, Form { alphabet: Alphabet::Url, padded: true });
    symbols.retain(|&byte| is_symbol(byte));
    Some(value(&symbols))
}

/// The first `=` must end a block, and begin its whole padding. No symbol may follow.
fn java_mime(text: &[u8]) -> Option<Vec<u8>> {
    let (data, rest) = text.split_at(text.iter().position(|&byte| byte == PAD).unwrap_or(text.len()));
    let symbols: Vec<u8> = data.iter().copied().filter(|&byte| is_symbol(byte)).collect();
    let fits = match symbols.len() % 4 {
        0 => rest.is_empty(),
        1 => false,
        2 => rest.is_empty() || rest.starts_with(b"=="),
        _ => true,
    };
    (fits && !rest.iter().any(|&byte| is_symbol(byte))).then(|| value(&symbols))
}
