//! A stream cipher through the traits of the stream-cipher crate, which became cipher 0.2.

#[releases(">=0.6")]
use chacha20::cipher::{NewStreamCipher, SyncStreamCipher, SyncStreamCipherSeek};
#[releases("<0.6")]
use chacha20::stream_cipher::{NewStreamCipher, SyncStreamCipher, SyncStreamCipherSeek};

use super::{Done, Keystream, Made};
use crate::api::Refusal;

pub fn boxed<C: NewStreamCipher + Keystream + 'static>(key: &[u8], nonce: &[u8]) -> Made {
    Ok(Box::new(C::new_var(key, nonce)?))
}

impl<C: SyncStreamCipher + SyncStreamCipherSeek> Keystream for C {
    fn seek(&mut self, position: u64) -> Done {
        #[releases("<0.5")]
        SyncStreamCipherSeek::seek(self, position);
        #[releases(">=0.5")]
        self.try_seek(position)?;
        Ok(())
    }

    fn apply(&mut self, data: &mut [u8]) -> Done {
        Ok(self.try_apply_keystream(data)?)
    }

    fn position(&self) -> Result<u64, Refusal> {
        #[releases("<0.5")]
        let position = self.current_pos();
        #[releases(">=0.5")]
        let position = self.try_current_pos()?;
        Ok(position)
    }
}
