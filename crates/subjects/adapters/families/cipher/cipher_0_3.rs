//! A stream cipher through RustCrypto's traits, in cipher 0.3.

use cipher::{NewCipher, StreamCipher, StreamCipherSeek};

use super::{Done, Keystream, Made};
use crate::api::Refusal;

pub fn boxed<C: NewCipher + Keystream + 'static>(key: &[u8], nonce: &[u8]) -> Made {
    Ok(Box::new(C::new_from_slices(key, nonce)?))
}

impl<C: StreamCipher + StreamCipherSeek> Keystream for C {
    fn seek(&mut self, position: u64) -> Done {
        Ok(self.try_seek(position)?)
    }

    fn apply(&mut self, data: &mut [u8]) -> Done {
        Ok(self.try_apply_keystream(data)?)
    }

    fn position(&self) -> Result<u64, Refusal> {
        Ok(self.try_current_pos()?)
    }
}
