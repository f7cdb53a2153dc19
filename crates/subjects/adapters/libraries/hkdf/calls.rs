//! The hkdf crate's calls. Its types share no trait, so a macro gathers those of each.

use crate::api::{Answer, Chunks, Refusal};

type Done = Result<(), Refusal>;
/// It is given the key material in pieces, the salt, and the information in pieces.
type Streamed = fn(&[&[u8]], &[u8], &[&[u8]], &mut [u8]) -> Done;
type Whole = fn(&[u8], &[u8], &[u8], &mut [u8]) -> Done;

pub struct Calls {
    pub derive: Whole,
    pub stream: Streamed,
    pub expand: fn(&[u8], &[u8], &mut [u8]) -> Done,
}

macro_rules! over {
    ($hash:ty) => {
        over!($hash, Hkdf, HkdfExtract)
    };
    ($hash:ty, simply) => {
        over!($hash, SimpleHkdf, SimpleHkdfExtract)
    };
    ($hash:ty, $whole:ident, $extract:ident) => {
        Calls {
            derive: |ikm, salt, info, output| {
                let salt = Some(salt).filter(|salt| !salt.is_empty());
                Ok(hkdf::$whole::<$hash>::new(salt, ikm).expand(info, output)?)
            },
            stream: |ikm, salt, info, output| {
                let mut state = hkdf::$extract::<$hash>::new(Some(salt));
                ikm.iter().for_each(|piece| state.input_ikm(piece));
                Ok(state.finalize().1.expand_multi_info(info, output)?)
            },
            expand: |prk, info, output| Ok(hkdf::$whole::<$hash>::from_prk(prk)?.expand(info, output)?),
        }
    };
}
pub(crate) use over;

pub fn derive(calls: Calls, ikm: &[u8], info: &[u8], length: usize, salt: &[u8]) -> Answer {
    let mut output = vec![0; length];
    (calls.derive)(ikm, salt, info, &mut output).map(|()| output)
}

pub fn derive_stream(
    calls: Calls,
    ikm: &[u8],
    info: &[u8],
    length: usize,
    salt: &[u8],
    chunks: Chunks,
) -> Answer {
    let ([ikm, info], mut output) =
        ([ikm, info].map(|data| Vec::from_iter(chunks.split(data))), vec![0; length]);
    (calls.stream)(&ikm, salt, &info, &mut output).map(|()| output)
}

pub fn expand(calls: Calls, prk: &[u8], info: &[u8], length: usize) -> Answer {
    let mut output = vec![0; length];
    (calls.expand)(prk, info, &mut output).map(|()| output)
}
