//! Sizes of messages and batches, in words.

use crate::page::plural;

pub fn bytes(size: usize) -> String {
    match size {
        _ if size > 0 && size.is_multiple_of(1 << 20) => format!("{} MiB", size >> 20),
        _ if size > 0 && size.is_multiple_of(1 << 10) => format!("{} KiB", size >> 10),
        _ => format!("{size} B"),
    }
}

pub fn place(size: Option<usize>, batch: Option<usize>) -> String {
    match (size, batch) {
        (Some(size), Some(count)) => format!("{count} × {}", bytes(size)),
        (None, Some(count)) => plural(count, "item"),
        (Some(size), None) => bytes(size),
        (None, None) => "one call".to_owned(),
    }
}
