//! The ways in which a text departs from canonical base64, and how to repair each.

use super::codec::{self, Form, PAD, Run};

/// From the mildest to the grossest. A text's class is its grossest oddity.
#[derive(Clone, Copy)]
enum Oddity {
    TrailingBits,
    MissingPadding,
    PartialPadding,
    UnexpectedPadding,
    ExcessPadding,
    Concatenated,
    MisplacedPadding,
    BadLength,
    Whitespace,
    WrongAlphabet,
    InvalidCharacter,
}

/// A set of oddities, as bits.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Oddities(pub u32);

impl Oddities {
    pub fn of(text: &[u8], form: Form) -> Self {
        let mut found = Oddities::default();
        text.iter().filter_map(|&byte| foreign(byte, form)).for_each(|oddity| found.add(oddity));
        if found.is_empty() {
            found.add_structure(text, form);
        } else {
            found.add_structure(&cleaned(text, form, |_| true), form);
        }
        found
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The primitive lists `canonical` first, then the oddities' classes in their order.
    pub fn class(self) -> &'static str {
        &super::spec::SPEC.classes[(u32::BITS - self.0.leading_zeros()) as usize].name
    }

    fn add(&mut self, oddity: Oddity) {
        self.0 |= 1 << oddity as u32;
    }

    fn add_structure(&mut self, text: &[u8], form: Form) {
        let mut runs = codec::runs(text).peekable();
        while let Some(run) = runs.next() {
            let (is_last, whole) = (runs.peek().is_none(), run.whole_padding());
            if run.trailing_bits(form.alphabet) != 0 {
                self.add(Oddity::TrailingBits);
            }
            match run.padding {
                _ if !is_last && run.padding == whole && whole < 3 => self.add(Oddity::Concatenated),
                _ if !is_last => self.add(Oddity::MisplacedPadding),
                _ if whole == 3 => self.add(Oddity::BadLength),
                given if given > whole => self.add(Oddity::ExcessPadding),
                1.. if !form.padded => self.add(Oddity::UnexpectedPadding),
                0 if form.padded && whole > 0 => self.add(Oddity::MissingPadding),
                1 if whole == 2 => self.add(Oddity::PartialPadding),
                _ => {}
            }
        }
    }
}

/// Texts like this one with fewer oddities. If a fault survives a repair, that oddity wasn't its cause.
pub fn repairs(text: &[u8], form: Form) -> Vec<Vec<u8>> {
    let kinds = [Oddity::InvalidCharacter, Oddity::WrongAlphabet, Oddity::Whitespace];
    let mut texts: Vec<Vec<u8>> =
        kinds.map(|kind| cleaned(text, form, |other| other as u8 == kind as u8)).into();
    let runs: Vec<Run> = codec::runs(text).collect();
    let spell = |run: &Run| [run.symbols, &vec![PAD; run.padding]].concat();
    texts.extend([runs.first(), runs.last()].into_iter().flatten().map(spell));
    if let Some((last, earlier)) = runs.split_last() {
        let with_last = |last: Run| earlier.iter().chain([&last]).flat_map(spell).collect::<Vec<u8>>();
        let whole = Run {
            symbols: &last.symbols[..last.symbols.len() - usize::from(last.whole_padding() == 3)],
            padding: 0,
        };
        texts.push(with_last(Run { padding: if form.padded { whole.whole_padding() } else { 0 }, ..whole }));
    }
    texts.push(runs.iter().flat_map(|run| without_trailing_bits(spell(run), run, form)).collect());

    let before = Oddities::of(text, form);
    texts.retain(|repaired| Oddities::of(repaired, form).0 < before.0);
    texts
}

fn without_trailing_bits(mut text: Vec<u8>, run: &Run, form: Form) -> Vec<u8> {
    if let Some(value) = run.symbols.last().and_then(|&symbol| form.alphabet.value(symbol)) {
        text[run.symbols.len() - 1] = form.alphabet.symbol(value ^ run.trailing_bits(form.alphabet));
    }
    text
}

/// Drops the chosen kinds of foreign byte. The other alphabet's symbols are replaced, which keeps the blocks in step.
fn cleaned(text: &[u8], form: Form, chosen: impl Fn(Oddity) -> bool) -> Vec<u8> {
    let clean = |&byte: &u8| match foreign(byte, form).filter(|&oddity| chosen(oddity)) {
        None => Some(byte),
        Some(Oddity::WrongAlphabet) => {
            Some(form.alphabet.symbol(if matches!(byte, b'+' | b'-') { 62 } else { 63 }))
        }
        Some(_) => None,
    };
    text.iter().filter_map(clean).collect()
}

fn foreign(byte: u8, form: Form) -> Option<Oddity> {
    match byte {
        _ if form.alphabet.value(byte).is_some() => None,
        PAD => None,
        b'+' | b'/' | b'-' | b'_' => Some(Oddity::WrongAlphabet),
        _ if byte.is_ascii_whitespace() => Some(Oddity::Whitespace),
        _ => Some(Oddity::InvalidCharacter),
    }
}
