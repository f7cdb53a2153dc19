//! The calls of ring, and of aws-lc-rs, which has its API.

macro_rules! calls_of {
    ($library:ident) => {
        use $crate::api::{Answer, Chunks};
        use $library::{digest, hkdf, hmac};

        fn hash(algorithm: &'static digest::Algorithm, message: &[u8]) -> Answer {
            Ok(digest::digest(algorithm, message).as_ref().to_vec())
        }

        fn hash_stream(algorithm: &'static digest::Algorithm, message: &[u8], chunks: Chunks) -> Answer {
            let state = digest::Context::new(algorithm);
            Ok(chunks.feed(state, message, digest::Context::update).finish().as_ref().to_vec())
        }

        fn hash_clone(algorithm: &'static digest::Algorithm, message: &[u8], chunks: Chunks) -> Answer {
            let state = digest::Context::new(algorithm);
            Ok(chunks.feed_clones(state, message, digest::Context::update).finish().as_ref().to_vec())
        }

        fn mac(algorithm: hmac::Algorithm, key: &[u8], message: &[u8]) -> Answer {
            Ok(hmac::sign(&hmac::Key::new(algorithm, key), message).as_ref().to_vec())
        }

        fn mac_stream(algorithm: hmac::Algorithm, key: &[u8], message: &[u8], chunks: Chunks) -> Answer {
            let state = hmac::Context::with_key(&hmac::Key::new(algorithm, key));
            Ok(chunks.feed(state, message, hmac::Context::update).sign().as_ref().to_vec())
        }

        fn mac_clone(algorithm: hmac::Algorithm, key: &[u8], message: &[u8], chunks: Chunks) -> Answer {
            let state = hmac::Context::with_key(&hmac::Key::new(algorithm, key));
            Ok(chunks.feed_clones(state, message, hmac::Context::update).sign().as_ref().to_vec())
        }

        fn verify(algorithm: hmac::Algorithm, key: &[u8], message: &[u8], tag: &[u8]) -> Answer {
            hmac::verify(&hmac::Key::new(algorithm, key), message, tag)?;
            Ok(Vec::new())
        }

        fn derive(algorithm: hkdf::Algorithm, ikm: &[u8], info: &[u8], length: usize, salt: &[u8]) -> Answer {
            output_of(hkdf::Salt::new(algorithm, salt).extract(ikm), &[info], length)
        }

        fn derive_stream(
            algorithm: hkdf::Algorithm,
            ikm: &[u8],
            info: &[u8],
            length: usize,
            salt: &[u8],
            chunks: Chunks,
        ) -> Answer {
            output_of(
                hkdf::Salt::new(algorithm, salt).extract(ikm),
                &Vec::from_iter(chunks.split(info)),
                length,
            )
        }

        fn expand(algorithm: hkdf::Algorithm, prk: &[u8], info: &[u8], length: usize) -> Answer {
            output_of(hkdf::Prk::new_less_safe(algorithm, prk), &[info], length)
        }

        fn output_of(prk: hkdf::Prk, info: &[&[u8]], length: usize) -> Answer {
            struct Length(usize);
            impl hkdf::KeyType for Length {
                fn len(&self) -> usize {
                    self.0
                }
            }
            let mut output = vec![0; length];
            prk.expand(info, Length(length))?.fill(&mut output)?;
            Ok(output)
        }
    };
}
pub(crate) use calls_of;
