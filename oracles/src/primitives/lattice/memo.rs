//! Remembers the last few results of a function. Expanding a key's matrix is most of the work of an operation, and
//! most cases use one of a few keys.

use std::sync::{Arc, Mutex};

const CAPACITY: usize = 32;

/// The entry that was used last comes first.
pub struct Memo<V>(Mutex<Vec<(Vec<u8>, Arc<V>)>>);

impl<V> Memo<V> {
    pub const fn new() -> Self {
        Memo(Mutex::new(Vec::new()))
    }

    pub fn get(&self, key: Vec<u8>, compute: impl FnOnce() -> V) -> Arc<V> {
        let mut entries = self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let value = match entries.iter().position(|(known, _)| *known == key) {
            Some(at) => entries.remove(at).1,
            None => Arc::new(compute()),
        };
        entries.insert(0, (key, Arc::clone(&value)));
        entries.truncate(CAPACITY);
        value
    }
}
