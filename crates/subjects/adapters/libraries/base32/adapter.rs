//! The base32 crate, with every form of RFC 4648.

use base32::Alphabet::{Rfc4648, Rfc4648Hex, Rfc4648HexLower, Rfc4648Lower};

use super::family::{Alphabet, Case, Padding};
use crate::api::{Answer, adapter, utf8};

adapter! {
    "base32" {
        "encode" => encode(data, alphabet, padding, case),
        "decode" => decode(text, alphabet, padding, case),
    }
}

fn encode(data: &[u8], alphabet: Alphabet, padding: Padding, case: Case) -> Answer {
    Ok(base32::encode(form(alphabet, padding, case), data).into_bytes())
}

fn decode(text: &[u8], alphabet: Alphabet, padding: Padding, case: Case) -> Answer {
    Ok(base32::decode(form(alphabet, padding, case), utf8(text)?).ok_or("None")?)
}

fn form(alphabet: Alphabet, padding: Padding, case: Case) -> base32::Alphabet {
    let padding = padding == Padding::Yes;
    match (alphabet, case) {
        (Alphabet::Standard, Case::Upper) => Rfc4648 { padding },
        (Alphabet::Standard, Case::Lower) => Rfc4648Lower { padding },
        (Alphabet::Hex, Case::Upper) => Rfc4648Hex { padding },
        (Alphabet::Hex, Case::Lower) => Rfc4648HexLower { padding },
    }
}
