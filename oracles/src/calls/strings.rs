//! Text and bytes: new ones, and small changes to old ones.

use fastrand::Rng;

use super::numbers;

/// A mutation grows no string past this.
pub const LONGEST: usize = 4096;
/// Of the strings that calls have returned, and likewise of the numbers.
const MOST_HARVESTED: usize = 2048;
const LONGEST_WORD: usize = 24;
/// The lengths of keys, nonces, tags, digests and blocks.
const USUAL_LENGTHS: [usize; 14] = [0, 1, 2, 4, 8, 12, 16, 16, 20, 24, 32, 32, 33, 64];
const PUNCTUATION: &[u8] = b" \t\r\n\0\"'\\/:;,.-+_=*#%&?@!~^|<>()[]{}$`0019AaZzeEx";

/// Strings and numbers that are likelier than random ones to mean something to the crate.
#[derive(Default)]
pub struct Vocabulary {
    /// Whole inputs, from the old release's docs, tests and data.
    seeds: Strings,
    /// Short strings of the source.
    words: Vec<Vec<u8>>,
    /// Those that the new release gained.
    new_words: Vec<Vec<u8>>,
    /// What calls have returned or taken: what one function made, another may read.
    harvest: Strings,
    numbers: Vec<u128>,
}

#[derive(Default)]
struct Strings {
    all: Vec<Vec<u8>>,
    text: Vec<Vec<u8>>,
}

impl Vocabulary {
    pub fn new(seeds: Vec<Vec<u8>>, new_words: Vec<Vec<u8>>, numbers: Vec<u128>) -> Self {
        let words = seeds.iter().filter(|seed| (1..=LONGEST_WORD).contains(&seed.len())).cloned().collect();
        let text = seeds.iter().filter(|seed| str::from_utf8(seed).is_ok()).cloned().collect();
        Vocabulary {
            seeds: Strings { all: seeds, text },
            words,
            new_words,
            numbers,
            harvest: Strings::default(),
        }
    }

    pub fn harvest(&mut self, string: &[u8], dice: &mut Rng) {
        if (1..=LONGEST).contains(&string.len()) {
            add_or_replace(&mut self.harvest.all, string.to_vec(), MOST_HARVESTED, dice);
            if str::from_utf8(string).is_ok() {
                add_or_replace(&mut self.harvest.text, string.to_vec(), MOST_HARVESTED, dice);
            }
        }
    }

    pub fn harvest_number(&mut self, number: u128, dice: &mut Rng) {
        if number > 16 {
            add_or_replace(&mut self.numbers, number, MOST_HARVESTED, dice);
        }
    }

    pub fn number(&self, dice: &mut Rng) -> Option<u128> {
        dice.choice(&self.numbers).copied()
    }

    /// `examples` are those of the function that it is for.
    pub fn string(&self, is_text: bool, examples: &[Vec<u8>], dice: &mut Rng) -> Vec<u8> {
        let known = match dice.u8(..16) {
            0..3 if !examples.is_empty() => dice.choice(examples),
            0..7 => dice.choice(self.seeds.of(is_text)),
            7..10 => dice.choice(self.harvest.of(is_text)),
            10 => dice.choice(&self.new_words),
            _ => None,
        };
        let mut string = known.cloned().unwrap_or_else(|| self.made_up(is_text, dice));
        if dice.u8(..4) == 0 {
            self.mutate(&mut string, is_text, dice);
        }
        if is_text { as_text(string) } else { string }
    }

    /// Text may come out as bytes that aren't UTF-8; see [`as_text`].
    pub fn mutate(&self, string: &mut Vec<u8>, is_text: bool, dice: &mut Rng) {
        let length = string.len();
        // Formats check their ends most.
        let at = match dice.u8(..8) {
            0 => 0,
            1 => length,
            2 => length.saturating_sub(1),
            _ => dice.usize(..=length),
        };
        let short_run = at..(at + 1 + dice.usize(..8) / (1 + dice.usize(..4))).min(length);
        let one = at..(at + 1).min(length);
        let (range, replacement) = match dice.u8(..24) {
            0..3 => (one, self.symbol(is_text, dice)),
            3..6 => (at..at, self.symbol(is_text, dice)),
            6..8 => (short_run, Vec::new()),
            8 => (at..dice.usize(at..=length), Vec::new()),
            9 => (if dice.bool() { 0..at } else { at..length }, Vec::new()),
            10..12 if at < length => (one, vec![string[at] ^ 1 << dice.u8(..if is_text { 7 } else { 8 })]),
            12..14 if at < length => (one, vec![string[at].wrapping_add(dice.u8(..9)).wrapping_sub(4)]),
            14..16 => (at..at, self.word(dice)),
            16 => (short_run, self.word(dice)),
            17 => {
                let word = self.word(dice);
                (at..(at + word.len()).min(length), word)
            }
            18 => {
                let most = [2, 4, 20, 140][dice.usize(..4)];
                (at..at, string[short_run].repeat(dice.usize(1..most)))
            }
            19 => {
                let start = dice.usize(..=length);
                (at..at, string[start..dice.usize(start..=length)].to_vec())
            }
            20 => {
                let strings = if dice.bool() { &self.seeds } else { &self.harvest };
                let other = dice.choice(strings.of(is_text)).map_or(&[][..], Vec::as_slice);
                let start = if dice.bool() { 0 } else { dice.usize(..=other.len()) };
                (at..if dice.bool() { at } else { length }, other[start..].to_vec())
            }
            21..23 if is_text || string.is_ascii() => (digits_around(string, at), self.numeral(dice)),
            _ if is_text => (one, self.symbol(is_text, dice)),
            _ => {
                let width = 1 << dice.usize(..4);
                let mut number =
                    numbers::integer(dice, 8 * width as u8, true).to_le_bytes()[..width].to_vec();
                if dice.bool() {
                    number.reverse();
                }
                (at..(at + width).min(length), number)
            }
        };
        string.splice(range, replacement);
        string.truncate(LONGEST.max(length));
    }

    fn made_up(&self, is_text: bool, dice: &mut Rng) -> Vec<u8> {
        if !is_text && dice.bool() {
            return filler(length(dice), dice);
        }
        let part = |dice: &mut Rng| match dice.u8(..8) {
            0..2 => self.word(dice),
            2..4 => self.numeral(dice),
            _ => self.symbol(is_text, dice),
        };
        let most = if dice.bool() { 3 } else { 9 };
        (0..dice.usize(..most)).flat_map(|_| part(dice)).collect()
    }

    fn symbol(&self, is_text: bool, dice: &mut Rng) -> Vec<u8> {
        match dice.u8(..8) {
            0..3 => vec![PUNCTUATION[dice.usize(..PUNCTUATION.len())]],
            3..5 if !is_text => vec![dice.u8(..)],
            5 if !is_text => vec![[0, 0, 1, 2, 0x7f, 0x80, 0x81, 0xff][dice.usize(..8)]],
            _ => numbers::character(dice).to_string().into_bytes(),
        }
    }

    fn word(&self, dice: &mut Rng) -> Vec<u8> {
        let words =
            if !self.new_words.is_empty() && dice.u8(..3) == 0 { &self.new_words } else { &self.words };
        dice.choice(words).cloned().unwrap_or_else(|| self.numeral(dice))
    }

    fn numeral(&self, dice: &mut Rng) -> Vec<u8> {
        let bits = [8, 16, 32, 64, 64, 128][dice.usize(..6)];
        let known = self.number(dice).filter(|_| dice.u8(..4) == 0);
        let number = known.unwrap_or_else(|| numbers::integer(dice, bits, false));
        let text = match dice.u8(..16) {
            0 => format!("{:?}", f64::from_bits(numbers::float(dice, 64) as u64)),
            1 => format!("{number:x}"),
            2 => format!("0{number}"),
            3..5 => format!("-{number}"),
            _ => number.to_string(),
        };
        text.into_bytes()
    }
}

impl Strings {
    fn of(&self, is_text: bool) -> &[Vec<u8>] {
        if is_text { &self.text } else { &self.all }
    }
}

/// Without the bytes that aren't UTF-8.
pub fn as_text(string: Vec<u8>) -> Vec<u8> {
    match str::from_utf8(&string) {
        Ok(_) => string,
        Err(_) => string.utf8_chunks().flat_map(|chunk| chunk.valid().bytes()).collect(),
    }
}

pub fn length(dice: &mut Rng) -> usize {
    match dice.u8(..16) {
        0..7 => USUAL_LENGTHS[dice.usize(..USUAL_LENGTHS.len())],
        7..11 => dice.usize(..12),
        11..14 => dice.usize(..140),
        14 => (1 << dice.u32(5..11)) + dice.usize(..3) - 1,
        _ => dice.usize(..1200),
    }
}

/// Random bytes, or a run of one byte with little else.
pub fn filler(length: usize, dice: &mut Rng) -> Vec<u8> {
    let mut bytes = vec![[0, 0, 0xff, b'a'][dice.usize(..4)]; length];
    match dice.u8(..5) {
        0 => {}
        1 if length > 0 => bytes[[0, length - 1, dice.usize(..length)][dice.usize(..3)]] = dice.u8(..),
        // As a number, this rounds and carries as few others do.
        2 if length > 0 => (0..3).for_each(|_| bytes[dice.usize(..length)] ^= 1 << dice.u8(..8)),
        _ => dice.fill(&mut bytes),
    }
    bytes
}

/// The run of digits at or after a position, or the empty range there.
fn digits_around(string: &[u8], at: usize) -> std::ops::Range<usize> {
    let Some(offset) = string[at..].iter().position(u8::is_ascii_digit) else { return at..at };
    let is_digit = |byte: &&u8| byte.is_ascii_digit();
    let middle = at + offset;
    middle - string[..middle].iter().rev().take_while(is_digit).count()
        ..middle + string[middle..].iter().take_while(is_digit).count()
}

pub fn add_or_replace<T>(list: &mut Vec<T>, item: T, most: usize, dice: &mut Rng) {
    if list.len() < most {
        list.push(item);
    } else {
        let at = dice.usize(..list.len());
        list[at] = item;
    }
}
