//! The calls of ring, and of aws-lc-rs, which has its API.

macro_rules! calls_of {
    ($library:ident) => {
        use $crate::api::{Answer, Refusal};
        use $library::aead::{self, Aad, Algorithm, LessSafeKey, Nonce, UnboundKey};

        /// The caller chooses an algorithm by the length of its key.
        type Choice<'a> = &'a [&'static Algorithm];

        fn encrypt(choice: Choice, key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> Answer {
            let ((key, nonce), mut buffer) = (load(choice, key, nonce)?, plaintext.to_vec());
            key.seal_in_place_append_tag(nonce, Aad::from(aad), &mut buffer)?;
            Ok(buffer)
        }

        fn encrypt_detached(
            choice: Choice,
            key: &[u8],
            nonce: &[u8],
            aad: &[u8],
            plaintext: &[u8],
        ) -> Answer {
            let ((key, nonce), mut buffer) = (load(choice, key, nonce)?, plaintext.to_vec());
            let tag = key.seal_in_place_separate_tag(nonce, Aad::from(aad), &mut buffer)?;
            Ok([&buffer, tag.as_ref()].concat())
        }

        fn decrypt(choice: Choice, key: &[u8], nonce: &[u8], aad: &[u8], text: &[u8], tag: &[u8]) -> Answer {
            // Bytes before the ciphertext, such as a header, are to be written over.
            let ((key, nonce), mut buffer) = (load(choice, key, nonce)?, [aad, text, tag].concat());
            Ok(key.open_within(nonce, Aad::from(aad), &mut buffer, aad.len()..)?.to_vec())
        }

        fn decrypt_in_place(
            choice: Choice,
            key: &[u8],
            nonce: &[u8],
            aad: &[u8],
            text: &[u8],
            tag: &[u8],
        ) -> Answer {
            let ((key, nonce), mut buffer) = (load(choice, key, nonce)?, [text, tag].concat());
            let opened =
                key.open_in_place(nonce, Aad::from(aad), &mut buffer).map(|plaintext| plaintext.len());
            let result = opened.map(|length| buffer.truncate(length));
            left_in(buffer, result)
        }

        fn load(choice: Choice, key: &[u8], nonce: &[u8]) -> Result<(LessSafeKey, Nonce), Refusal> {
            let algorithm = match choice.iter().find(|algorithm| algorithm.key_len() == key.len()) {
                Some(algorithm) => algorithm,
                // It has no AES-192.
                None if key.len() == 24 => return Err(Refusal::Unsupported),
                None => choice[0],
            };
            Ok((LessSafeKey::new(UnboundKey::new(algorithm, key)?), Nonce::try_assume_unique_for_key(nonce)?))
        }
    };
}
pub(crate) use calls_of;
