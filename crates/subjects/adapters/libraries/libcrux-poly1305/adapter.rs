//! libcrux's Poly1305.

use crate::api::{Answer, adapter, sized};

adapter! {
    "poly1305" {
        "mac" => mac(key, message),
    }
}

fn mac(key: &[u8], message: &[u8]) -> Answer {
    let key: &[u8; 32] = sized(key)?;
    // Its type for a key held only half of one.
    #[releases("<0.0.5")]
    let key = sized(&key[..libcrux_poly1305::KEY_LEN])?;
    let mut tag = [0; 16];
    libcrux_poly1305::mac(key, message, &mut tag).map_err(|_| "the message is too long")?;
    Ok(tag.to_vec())
}
