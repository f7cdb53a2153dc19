//! Inputs that a release shows to be worth trying: the literals of its docs, tests and source, and its data files.
//! Random bytes never get into a certificate or a compressed stream.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use base64ct::{Base64, Base64UrlUnpadded, Encoding};
use dissent_subjects::files_of;
use proc_macro2::{TokenStream, TokenTree};
use syn::Lit;

const LONGEST_SEED: usize = 8 << 10;
const LARGEST_SOURCE: u64 = 512 << 10;
/// Of all the files that are read.
const MOST_BYTES: u64 = 12 << 20;
/// From one file, so that a large table doesn't crowd out the rest.
const MOST_IN_FILE: usize = 600;
const MOST_STRINGS: usize = 6000;
const MOST_NUMBERS: usize = 1024;
/// A shorter string would be hex or base64 by chance.
const SHORTEST_ENCODED: usize = 8;

#[derive(Default)]
pub struct Seeds {
    pub strings: Vec<Vec<u8>>,
    pub numbers: Vec<u128>,
}

#[derive(Default)]
struct Found {
    strings: BTreeSet<Vec<u8>>,
    numbers: BTreeSet<u128>,
}

impl Seeds {
    /// Reads a package's folder. What can't be read is passed over.
    pub fn of_package(folder: &Path) -> Seeds {
        let (mut all, mut spent) = (Found::default(), 0);
        for file in files_of(folder) {
            let size = file.metadata().map_or(u64::MAX, |about| about.len());
            let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let is_clutter =
                [".", "cargo.", "licen", "copy", "changelog"].iter().any(|start| name.starts_with(start));
            if is_clutter || size > LARGEST_SOURCE || spent > MOST_BYTES {
                continue;
            }
            spent += size;
            let found = Found::in_file(&name, fs::read(&file).unwrap_or_default());
            all.strings.extend(spread(found.strings, MOST_IN_FILE));
            all.numbers.extend(spread(found.numbers, MOST_IN_FILE));
        }
        Seeds { strings: spread(all.strings, MOST_STRINGS), numbers: spread(all.numbers, MOST_NUMBERS) }
    }

    /// Those in the code of a text, and what it has in quotes.
    pub fn of_markdown(text: &str) -> Seeds {
        let mut found = Found::default();
        found.add_markdown(text);
        for quoted in text.lines().flat_map(|line| line.split('"').skip(1).step_by(2)) {
            found.add_rust(&format!("\"{quoted}\""), false);
        }
        Seeds { strings: spread(found.strings, MOST_IN_FILE), numbers: spread(found.numbers, MOST_IN_FILE) }
    }
}

/// The strings in the examples of a piece of documentation.
pub fn examples_in(docs: &str) -> Vec<Vec<u8>> {
    let mut found = Found::default();
    found.add_markdown(docs);
    found.strings.retain(|string| string.len() <= 512);
    spread(found.strings, 8)
}

impl Found {
    fn in_file(name: &str, bytes: Vec<u8>) -> Found {
        let mut found = Found::default();
        match (name.rsplit('.').next(), str::from_utf8(&bytes)) {
            (Some("rs"), Ok(text)) => found.add_rust(text, true),
            (Some("md"), Ok(text)) => found.add_markdown(text),
            (_, Ok(text)) => {
                found.add_text(text);
                // A table of test vectors has one on each line, or in each pair of quotes.
                let pieces = text
                    .lines()
                    .flat_map(|line| [line].into_iter().chain(line.split('"').skip(1).step_by(2)));
                pieces.take(20 * MOST_IN_FILE).for_each(|piece| found.add_text(piece.trim()));
            }
            (_, Err(_)) => found.add_bytes(bytes),
        }
        found
    }

    fn add_markdown(&mut self, text: &str) {
        for (at, part) in text.split("```").enumerate() {
            match at % 2 {
                1 => self.add_rust(part.split_once('\n').map_or(part, |(_, code)| code), false),
                _ => {
                    part.split('`').skip(1).step_by(2).for_each(|span| self.add_text(span.trim_matches('"')))
                }
            }
        }
    }

    fn add_rust(&mut self, code: &str, reads_docs: bool) {
        let Ok(tokens) = code.parse::<TokenStream>() else { return self.add_text(code) };
        let (mut pending, mut docs) = (vec![tokens], String::new());
        while let Some(tokens) = pending.pop() {
            let mut list = Some(Vec::new());
            for token in tokens {
                match token {
                    TokenTree::Literal(literal) => match (self.add_literal(&Lit::new(literal)), &mut list) {
                        (Some(byte), Some(list)) => list.push(byte),
                        _ => list = None,
                    },
                    TokenTree::Punct(punct) if punct.as_char() == ',' => {}
                    TokenTree::Punct(_) | TokenTree::Ident(_) => list = None,
                    // A comment is an attribute of one line, and the lines must stay in order.
                    TokenTree::Group(group) => {
                        list = None;
                        match group.stream().into_iter().collect::<Vec<_>>()[..] {
                            [TokenTree::Ident(ref word), _, TokenTree::Literal(ref line)]
                                if word == "doc" =>
                            {
                                if let Lit::Str(text) = Lit::new(line.clone()) {
                                    docs += &(text.value() + "\n");
                                }
                            }
                            _ => pending.push(group.stream()),
                        }
                    }
                }
            }
            list.filter(|list| list.len() > 1).into_iter().for_each(|list| self.add_bytes(list));
        }
        if reads_docs {
            self.add_markdown(&docs);
        }
    }

    /// Returns it if it could be an item of a list of bytes.
    fn add_literal(&mut self, literal: &Lit) -> Option<u8> {
        match literal {
            Lit::Str(text) => self.add_text(&text.value()),
            Lit::ByteStr(bytes) => self.add_bytes(bytes.value()),
            Lit::Char(character) => self.add_text(&character.value().to_string()),
            Lit::Float(number) => self.add_text(number.base10_digits()),
            Lit::Byte(byte) => return Some(byte.value()),
            Lit::Int(number) => {
                self.numbers.extend(number.base10_parse::<u128>().ok());
                return number.base10_parse().ok();
            }
            _ => {}
        }
        None
    }

    /// With what it decodes to, if it is hex, base64 or PEM.
    fn add_text(&mut self, text: &str) {
        self.add_bytes(text.as_bytes().to_vec());
        for block in text.split("-----BEGIN").skip(1).take(4) {
            let body: String =
                block.lines().skip(1).take_while(|line| !line.contains("-----")).map(str::trim).collect();
            Base64::decode_vec(&body).into_iter().for_each(|bytes| self.add_bytes(bytes));
        }
        if (SHORTEST_ENCODED..=4 * LONGEST_SEED).contains(&text.len()) {
            let packed: String = text.trim_start_matches("0x").split_whitespace().collect();
            let is_long_word = text.len() >= 3 * SHORTEST_ENCODED && !text.contains(' ');
            let base64 =
                || Base64::decode_vec(&packed).or_else(|_| Base64UrlUnpadded::decode_vec(&packed)).ok();
            let decoded = hex::decode(&packed).ok().or_else(|| base64().filter(|_| is_long_word));
            decoded.into_iter().for_each(|bytes| self.add_bytes(bytes));
        }
    }

    fn add_bytes(&mut self, bytes: Vec<u8>) {
        if (1..=LONGEST_SEED).contains(&bytes.len()) {
            self.strings.insert(bytes);
        }
    }
}

/// At most so many, from all parts of the set.
fn spread<T>(all: BTreeSet<T>, most: usize) -> Vec<T> {
    let step = all.len().div_ceil(most).max(1);
    all.into_iter().step_by(step).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_come_from_docs_tests_and_data_and_are_decoded() {
        let folder = tempfile::tempdir().unwrap();
        let source = "/// ```\n/// parse(\"in a doc\");\n/// ```\nfn f() { g(&[0x30, 3, b'x'], hex!(\"DEAD BEEF\"), 4242) }";
        let pem = "-----BEGIN THING-----\naW4gYSBm\naWxl\n-----END THING-----\n";
        for (name, contents) in
            [("lib.rs", source.as_bytes()), ("key.pem", pem.as_bytes()), ("raw.der", b"\xff\x00")]
        {
            fs::write(folder.path().join(name), contents).unwrap();
        }
        let seeds = Seeds::of_package(folder.path());
        for wanted in
            [&b"in a doc"[..], b"\x30\x03x", b"\xde\xad\xbe\xef", b"in a file", pem.as_bytes(), b"\xff\x00"]
        {
            assert!(seeds.strings.iter().any(|seed| seed == wanted), "{}", wanted.escape_ascii());
        }
        assert!(seeds.numbers.contains(&4242));
    }
}
