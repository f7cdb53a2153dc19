//! The calls of blake2b_simd and blake2s_simd, whose APIs are the same.

macro_rules! calls_of {
    ($library:ident) => {
        use $crate::api::{Answer, Chunks};
        use $library::{Params, State};

        fn hash(message: &[u8]) -> Answer {
            Ok(Params::new().hash(message).as_bytes().to_vec())
        }

        fn hash_stream(message: &[u8], chunks: Chunks) -> Answer {
            Ok(chunks.feed(State::new(), message, update).finalize().as_bytes().to_vec())
        }

        fn hash_clone(message: &[u8], chunks: Chunks) -> Answer {
            Ok(chunks.feed_clones(State::new(), message, update).finalize().as_bytes().to_vec())
        }

        fn mac(key: &[u8], message: &[u8]) -> Answer {
            Ok(Params::new().key(key).hash(message).as_bytes().to_vec())
        }

        fn mac_stream(key: &[u8], message: &[u8], chunks: Chunks) -> Answer {
            Ok(chunks.feed(Params::new().key(key).to_state(), message, update).finalize().as_bytes().to_vec())
        }

        fn sized(message: &[u8], length: usize) -> Answer {
            Ok(Params::new().hash_length(length).hash(message).as_bytes().to_vec())
        }

        fn salted(key: &[u8], message: &[u8], salt: &[u8], personal: &[u8]) -> Answer {
            Ok(Params::new().key(key).salt(salt).personal(personal).hash(message).as_bytes().to_vec())
        }

        fn update(state: &mut State, piece: &[u8]) {
            state.update(piece);
        }
    };
}
pub(crate) use calls_of;
