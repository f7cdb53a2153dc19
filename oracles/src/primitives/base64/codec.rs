//! The model: base64 written plainly, with each leniency as a switch.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Form {
    pub alphabet: Alphabet,
    pub padded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alphabet {
    Standard,
    Url,
}

#[derive(Clone, Copy)]
pub struct Switches {
    skips: fn(u8) -> bool,
    skips_final_line_break: bool,
    ignores_trailing_bits: bool,
    padding: Padding,
    /// A padded block may be followed by more.
    pub concatenates: bool,
}

#[derive(Clone, Copy)]
enum Padding {
    /// As the form says.
    Exact,
    WholeOrAbsent,
    AtMostWhole,
}

pub const RFC4648: Switches = Switches {
    skips: |_| false,
    skips_final_line_break: false,
    ignores_trailing_bits: false,
    padding: Padding::Exact,
    concatenates: false,
};

/// In the order of the rules in the primitive's `Spec`.
pub const RULES: [Switches; 11] = [
    RFC4648,
    Switches {
        skips: |byte| byte.is_ascii_whitespace(),
        ignores_trailing_bits: true,
        padding: Padding::WholeOrAbsent,
        ..RFC4648
    },
    Switches { skips: |_| true, ignores_trailing_bits: true, ..RFC4648 },
    Switches { concatenates: true, ..RFC4648 },
    Switches { skips: |byte| matches!(byte, b'\r' | b'\n'), concatenates: true, ..RFC4648 },
    Switches { ignores_trailing_bits: true, padding: Padding::AtMostWhole, ..RFC4648 },
    Switches { ignores_trailing_bits: true, ..RFC4648 },
    Switches { skips_final_line_break: true, ..RFC4648 },
    Switches { skips: |byte| matches!(byte, b'\r' | b'\n'), ..RFC4648 },
    Switches { skips: |byte| matches!(byte, b'\r' | b'\n'), ignores_trailing_bits: true, ..RFC4648 },
    Switches { ignores_trailing_bits: true, padding: Padding::WholeOrAbsent, ..RFC4648 },
];
pub const MIME: usize = 2;

pub const PAD: u8 = b'=';
const SYMBOLS: [&[u8; 64]; 2] = [
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
];
const NO_VALUE: u8 = 0xff;
static VALUES: [[u8; 256]; 2] = [invert(SYMBOLS[0]), invert(SYMBOLS[1])];

impl Alphabet {
    pub fn symbol(self, value: u8) -> u8 {
        SYMBOLS[self as usize][usize::from(value % 64)]
    }

    pub fn value(self, symbol: u8) -> Option<u8> {
        Some(VALUES[self as usize][usize::from(symbol)]).filter(|&value| value != NO_VALUE)
    }
}

pub fn encode(data: &[u8], form: Form) -> Vec<u8> {
    let symbols = |[a, b, c]: [u8; 3]| {
        [a >> 2, a << 4 | b >> 4, b << 2 | c >> 6, c].map(|value| form.alphabet.symbol(value))
    };
    let (blocks, rest) = data.as_chunks::<3>();
    let mut text = Vec::with_capacity(blocks.len() * 4 + 8);
    text.extend(blocks.iter().flat_map(|&block| symbols(block)));
    if let [first, others @ ..] = rest {
        text.extend(&symbols([*first, others.first().copied().unwrap_or(0), 0])[..=rest.len()]);
    }
    if form.padded {
        text.resize(text.len().next_multiple_of(4), PAD);
    }
    text
}

pub fn decode(text: &[u8], form: Form, switches: Switches) -> Option<Vec<u8>> {
    let text = if switches.skips_final_line_break { without_final_line_break(text) } else { text };
    let kept = |byte: &u8| *byte == PAD || form.alphabet.value(*byte).is_some() || !(switches.skips)(*byte);
    let text: Vec<u8> = text.iter().copied().filter(kept).collect();
    let mut data = Vec::new();
    for (at, run) in runs(&text).enumerate() {
        let padding_fits = match switches.padding {
            Padding::Exact => run.padding == if form.padded { run.whole_padding() } else { 0 },
            Padding::WholeOrAbsent => run.padding == 0 || run.padding == run.whole_padding(),
            Padding::AtMostWhole => run.padding <= run.whole_padding(),
        };
        let fits = padding_fits
            && (at == 0 || switches.concatenates)
            && run.symbols.len() % 4 != 1
            && run.symbols.iter().all(|&symbol| form.alphabet.value(symbol).is_some())
            && (switches.ignores_trailing_bits || run.trailing_bits(form.alphabet) == 0);
        if !fits {
            return None;
        }
        data.extend(run.value(form.alphabet));
    }
    Some(data)
}

fn without_final_line_break(text: &[u8]) -> &[u8] {
    match text {
        [line @ .., b'\r', b'\n'] | [line @ .., b'\r' | b'\n'] => line,
        _ => text,
    }
}

/// Symbols, and the `=` signs that follow them.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub symbols: &'a [u8],
    pub padding: usize,
}

pub fn runs(mut text: &[u8]) -> impl Iterator<Item = Run<'_>> {
    std::iter::from_fn(move || {
        let (symbols, rest) = text.split_at(text.iter().position(|&byte| byte == PAD).unwrap_or(text.len()));
        let padding = rest.iter().take_while(|&&byte| byte == PAD).count();
        text = &rest[padding..];
        (symbols.len() + padding > 0).then_some(Run { symbols, padding })
    })
}

impl Run<'_> {
    pub fn whole_padding(&self) -> usize {
        self.symbols.len().next_multiple_of(4) - self.symbols.len()
    }

    /// The bits of the last symbol that belong to no byte.
    pub fn trailing_bits(&self, alphabet: Alphabet) -> u8 {
        let last = self.symbols.last().and_then(|&symbol| alphabet.value(symbol));
        last.unwrap_or(0) & [0, 0, 0b1111, 0b11][self.symbols.len() % 4]
    }

    /// The bytes that the symbols spell, all of which must be in the alphabet.
    pub fn value(&self, alphabet: Alphabet) -> Vec<u8> {
        let bytes = |symbols: [u8; 4]| {
            let [a, b, c, d] = symbols.map(|symbol| VALUES[alphabet as usize][usize::from(symbol)]);
            [a << 2 | b >> 4, b << 4 | c >> 2, c << 6 | d]
        };
        let (blocks, rest) = self.symbols.as_chunks::<4>();
        let mut data = Vec::with_capacity(blocks.len() * 3 + 2);
        data.extend(blocks.iter().flat_map(|&block| bytes(block)));
        let last = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(b'A'));
        data.extend(&bytes(last)[..rest.len() * 3 / 4]);
        data
    }
}

const fn invert(symbols: &[u8; 64]) -> [u8; 256] {
    let mut values = [NO_VALUE; 256];
    let mut value = 0;
    while value < 64 {
        values[symbols[value] as usize] = value as u8;
        value += 1;
    }
    values
}
