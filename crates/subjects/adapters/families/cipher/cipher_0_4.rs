//! A stream cipher through RustCrypto's traits, from cipher 0.4 on.

use cipher::inout::InOutBuf;
use cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};

use super::{Done, Keystream, Made};
use crate::api::Refusal;

pub fn boxed<C: KeyIvInit + Keystream + 'static>(key: &[u8], nonce: &[u8]) -> Made {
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

    fn apply_apart(&mut self, input: &[u8], output: &mut [u8]) -> Done {
        Ok(self.try_apply_keystream_inout(InOutBuf::new(input, output)?)?)
    }
}
