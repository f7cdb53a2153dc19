//! ChaCha20-Poly1305 as in RFC 8439, and XChaCha20-Poly1305, which differs only in its keystream.

use super::cipher::{Keys, Opened, Sealed, masked};
use crate::primitives::cipher::chacha::{self, ChaCha, Overflow};
use crate::primitives::cipher::poly1305::{BLOCK, Key};
use crate::source::Source;

pub struct ChaChaPoly {
    cipher: ChaCha,
    authentication: Key,
}

impl ChaChaPoly {
    pub fn derive(key: &[u8], nonce: &[u8], nonce_length: usize) -> Option<Self> {
        let cipher = ChaCha::new(key, nonce, 20).filter(|_| nonce.len() == nonce_length)?;
        let authentication = Key::new(cipher.keystream(0, 1, Overflow::Wrap).first_chunk()?);
        Some(ChaChaPoly { cipher, authentication })
    }

    fn crypt(&self, text: &[u8]) -> Vec<u8> {
        masked(text, &self.cipher.keystream(1, text.len().div_ceil(chacha::BLOCK), Overflow::Wrap))
    }

    fn tag(&self, aad: &[u8], ciphertext: &[u8]) -> Vec<u8> {
        self.authentication.finish(self.authentication.sum(&framed(aad, ciphertext))).to_vec()
    }
}

impl Keys for ChaChaPoly {
    fn seal(&self, aad: &[u8], plaintext: &[u8]) -> Sealed {
        let ciphertext = self.crypt(plaintext);
        Sealed { tag: self.tag(aad, &ciphertext), ciphertext }
    }

    fn open(&self, aad: &[u8], ciphertext: &[u8], _tag: &[u8]) -> Opened {
        Opened { plaintext: self.crypt(ciphertext), right_tag: self.tag(aad, ciphertext) }
    }

    /// Changes the plaintext so that the ciphertext brings Poly1305 to an edge of its arithmetic.
    fn steer(&self, aad: &[u8], plaintext: &mut Vec<u8>, source: &mut Source) {
        let length = plaintext.len().max(2 * BLOCK);
        let (start, mut message) = (aad.len().next_multiple_of(BLOCK), framed(aad, &source.filler(length)));
        self.authentication.steer(&mut message, start + length / BLOCK * BLOCK, source);
        *plaintext = self.crypt(&message[start..start + length]);
    }
}

/// What Poly1305 is given: each part padded to whole blocks, and then their lengths.
fn framed(aad: &[u8], ciphertext: &[u8]) -> Vec<u8> {
    let mut message = Vec::with_capacity(aad.len() + ciphertext.len() + 3 * BLOCK);
    for part in [aad, ciphertext] {
        message.extend_from_slice(part);
        message.resize(message.len().next_multiple_of(BLOCK), 0);
    }
    message.extend((aad.len() as u64).to_le_bytes());
    message.extend((ciphertext.len() as u64).to_le_bytes());
    message
}
