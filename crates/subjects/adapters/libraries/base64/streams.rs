//! Short reads, on both sides of a `DecoderReader`.

// The oldest releases have no such reader.
#![allow(dead_code)]

#[cfg(not(target_os = "none"))]
use std::io::{self, Read};

use crate::api::{Answer, Chunks};

/// Hands out `text` in pieces. None is empty, which would announce the end.
#[cfg(not(target_os = "none"))]
pub fn in_short_reads<'a>(text: &'a [u8], chunks: &'a Chunks) -> impl Read + 'a {
    Feed { text, sizes: chunks.sizes().filter(|&size| size > 0) }
}

/// All that `reader` makes of a text of that length, asked for in pieces.
#[cfg(not(target_os = "none"))]
pub fn read_in_pieces(mut reader: impl Read, text_length: usize, chunks: &Chunks) -> Answer {
    let mut buffer = vec![0xA5; text_length + 3];
    let mut data = Vec::with_capacity(text_length);
    for size in chunks.sizes() {
        let size = size.min(buffer.len());
        let read = reader.read(&mut buffer[..size])?;
        if read == 0 && size > 0 {
            break;
        }
        data.extend_from_slice(&buffer[..read]);
    }
    Ok(data)
}

struct Feed<'a, I> {
    text: &'a [u8],
    sizes: I,
}

#[cfg(not(target_os = "none"))]
impl<I: Iterator<Item = usize>> Read for Feed<'_, I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.sizes.next().unwrap_or(usize::MAX).min(buffer.len());
        self.text.read(&mut buffer[..size])
    }
}
