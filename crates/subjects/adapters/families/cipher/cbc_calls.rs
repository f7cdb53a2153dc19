//! The cbc crate's calls. Its traits were renamed in 0.2, so a macro is given the names of their methods.

use crate::api::{Answer, Chunks, Refusal};

pub struct Call<'a> {
    pub key: &'a [u8],
    pub iv: &'a [u8],
    pub is_padded: bool,
    /// Whole blocks, to be worked on in place before the rest.
    pub pieces: Vec<&'a mut [u8]>,
    pub rest: &'a [u8],
    /// For the rest.
    pub output: &'a mut [u8],
}

/// Returns how much of the output it wrote.
pub type Mode = fn(Call) -> Result<usize, Refusal>;

macro_rules! mode {
    ($direction:ident, $blocks:ident, $padded:ident) => {
        |call: Call| match call.key.len() {
            16 => mode!(call, cbc::$direction<aes::Aes128>, $blocks, $padded),
            24 => mode!(call, cbc::$direction<aes::Aes192>, $blocks, $padded),
            _ => mode!(call, cbc::$direction<aes::Aes256>, $blocks, $padded),
        }
    };
    ($call:ident, $mode:ty, $blocks:ident, $padded:ident) => {{
        use cbc::cipher::block_padding::{NoPadding, Pkcs7};
        use cbc::cipher::*;

        let mut mode = <$mode>::new_from_slices($call.key, $call.iv)?;
        for piece in $call.pieces {
            mode.$blocks(inout::InOutBuf::from(piece).into_chunks().0);
        }
        match $call.is_padded {
            true => Ok(mode.$padded::<Pkcs7>($call.rest, $call.output)?.len()),
            false => Ok(mode.$padded::<NoPadding>($call.rest, $call.output)?.len()),
        }
    }};
}
pub(crate) use mode;

pub fn chain(mode: Mode, key: &[u8], iv: &[u8], text: &[u8], padding: usize) -> Answer {
    chain_into(mode, key, iv, text, padding, text.len() + 16)
}

pub fn chain_into(mode: Mode, key: &[u8], iv: &[u8], text: &[u8], padding: usize, capacity: usize) -> Answer {
    let mut output = vec![0xaa; capacity];
    let length =
        mode(Call { key, iv, is_padded: padding == 0, pieces: Vec::new(), rest: text, output: &mut output })?;
    output.truncate(length);
    Ok(output)
}

/// The crate buffers nothing, so sizes are rounded up to whole blocks, and the last block is kept for the padding.
pub fn chain_stream(
    mode: Mode,
    key: &[u8],
    iv: &[u8],
    text: &[u8],
    padding: usize,
    chunks: Chunks,
) -> Answer {
    let (start, rest) = text.split_at(text.len().saturating_sub(1) / 16 * 16);
    let (mut buffer, mut output) = (start.to_vec(), [0; 32]);
    let (mut pieces, mut left, mut sizes) = (Vec::new(), buffer.as_mut_slice(), chunks.sizes());
    while let Some(size) = sizes.next().filter(|_| !left.is_empty()) {
        let (piece, later) = left.split_at_mut(size.next_multiple_of(16).min(left.len()));
        pieces.push(piece);
        left = later;
    }
    let length = mode(Call { key, iv, is_padded: padding == 0, pieces, rest, output: &mut output })?;
    buffer.extend(&output[..length]);
    Ok(buffer)
}
