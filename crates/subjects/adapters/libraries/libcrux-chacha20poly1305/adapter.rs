//! libcrux's ChaCha20-Poly1305 and XChaCha20-Poly1305, which write into the caller's buffer.

use libcrux_chacha20poly1305 as library;
#[releases(">=0.0.3")]
use libcrux_chacha20poly1305::xchacha20_poly1305 as extended;

use super::family::left_in;
use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "chacha20-poly1305"(ORIGINAL) {
        "encrypt" => encrypt(key, nonce, aad, plaintext),
        "encrypt" via "in-place" => encrypt_with_room(key, nonce, aad, plaintext),
        "decrypt" => decrypt(key, nonce, aad, ciphertext, tag),
        "decrypt" via "in-place" => decrypt_with_room(key, nonce, aad, ciphertext, tag),
    }
    "chacha20-poly1305" {
        "encrypt" via "detached" => encrypt_detached(key, nonce, aad, plaintext),
        "decrypt" via "detached" => decrypt_detached(key, nonce, aad, ciphertext, tag),
    }
    #[releases(">=0.0.3")]
    "xchacha20-poly1305"(EXTENDED) {
        "encrypt" => encrypt(key, nonce, aad, plaintext),
        "encrypt" via "slice" => encrypt_into(key, nonce, aad, plaintext, capacity),
        "decrypt" => decrypt(key, nonce, aad, ciphertext, tag),
        "decrypt" via "slice" => decrypt_into(key, nonce, aad, ciphertext, tag, capacity),
    }
}

type Opened = Result<usize, library::AeadError>;
type Seal = fn(key: &[u8; 32], nonce: &[u8], aad: &[u8], text: &[u8], output: &mut [u8]) -> Answer;
type Open =
    fn(key: &[u8; 32], nonce: &[u8], aad: &[u8], sealed: &[u8], output: &mut [u8]) -> Result<Opened, Refusal>;

struct Calls {
    seal: Seal,
    open: Open,
}

macro_rules! calls_in {
    ($module:ident) => {
        Calls {
            seal: |key, nonce, aad, text, output| {
                let (ciphertext, tag) = $module::encrypt(key, text, output, aad, sized(nonce)?)?;
                Ok([ciphertext, tag].concat())
            },
            open: |key, nonce, aad, sealed, output| {
                Ok($module::decrypt(key, output, sealed, aad, sized(nonce)?).map(<[u8]>::len))
            },
        }
    };
}

const ORIGINAL: Calls = calls_in!(library);
#[releases(">=0.0.3")]
const EXTENDED: Calls = calls_in!(extended);

fn encrypt(calls: Calls, key: &[u8], nonce: &[u8], aad: &[u8], text: &[u8]) -> Answer {
    encrypt_into(calls, key, nonce, aad, text, text.len() + 16)
}

/// The original cipher has no route `slice`, so here the buffer has as much to spare as the header is long.
fn encrypt_with_room(calls: Calls, key: &[u8], nonce: &[u8], aad: &[u8], text: &[u8]) -> Answer {
    encrypt_into(calls, key, nonce, aad, text, text.len() + 16 + aad.len())
}

fn encrypt_into(calls: Calls, key: &[u8], nonce: &[u8], aad: &[u8], text: &[u8], capacity: usize) -> Answer {
    (calls.seal)(sized(key)?, nonce, aad, text, &mut vec![0; capacity])
}

fn encrypt_detached(key: &[u8], nonce: &[u8], aad: &[u8], text: &[u8]) -> Answer {
    let (mut ciphertext, mut tag) = (vec![0; text.len()], [0; 16]);
    library::encrypt_detached(sized(key)?, text, &mut ciphertext, &mut tag, aad, sized(nonce)?)?;
    Ok([&ciphertext[..], &tag].concat())
}

fn decrypt(calls: Calls, key: &[u8], nonce: &[u8], aad: &[u8], text: &[u8], tag: &[u8]) -> Answer {
    let mut output = vec![0; text.len() + tag.len().saturating_sub(16)];
    let length = (calls.open)(sized(key)?, nonce, aad, &[text, tag].concat(), &mut output)??;
    Ok(output[..length].to_vec())
}

fn decrypt_with_room(calls: Calls, key: &[u8], nonce: &[u8], aad: &[u8], text: &[u8], tag: &[u8]) -> Answer {
    decrypt_into(calls, key, nonce, aad, text, tag, text.len() + tag.len() + aad.len())
}

fn decrypt_into(
    calls: Calls,
    key: &[u8],
    nonce: &[u8],
    aad: &[u8],
    text: &[u8],
    tag: &[u8],
    capacity: usize,
) -> Answer {
    let mut output = vec![0; capacity];
    let opened = (calls.open)(sized(key)?, nonce, aad, &[text, tag].concat(), &mut output)?;
    let result = opened.map(|length| output.truncate(length));
    left_in(output, result)
}

fn decrypt_detached(key: &[u8], nonce: &[u8], aad: &[u8], text: &[u8], tag: &[u8]) -> Answer {
    let mut output = vec![0; text.len()];
    let result =
        library::decrypt_detached(sized(key)?, &mut output, text, sized(tag)?, aad, sized(nonce)?).map(drop);
    left_in(output, result)
}
