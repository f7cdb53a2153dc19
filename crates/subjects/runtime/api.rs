//! What an adapter is written against. This file is compiled into every subject as `crate::api`.

// Each adapter uses only a part of this file.
#![allow(dead_code)]

use core::fmt::Debug;

/// What a library said. An operation that only decides, such as verification, answers with no bytes.
pub type Answer = Result<Vec<u8>, Refusal>;

/// Why there is no value. `?` turns any error of the library into a rejection.
pub enum Refusal {
    /// The library refused the input.
    Rejected {
        /// Shown, never compared. Boxed unformatted, since formatting would slow the search.
        error: Box<dyn Debug>,
        /// What the library left in the caller's buffer, where that is part of the outcome.
        residue: Vec<u8>,
    },
    /// The API can't be given this input at all, as with bytes that aren't UTF-8 for a `&str`.
    Unsupported,
}

impl<E: Debug + 'static> From<E> for Refusal {
    fn from(error: E) -> Self {
        Refusal::Rejected {
            error: Box::new(error),
            residue: Vec::new(),
        }
    }
}

/// The bytes as a `&str`, for an API that takes nothing else.
pub fn utf8(bytes: &[u8]) -> Result<&str, Refusal> {
    core::str::from_utf8(bytes).map_err(|_| Refusal::Unsupported)
}

/// The bytes as an array or the like, for an API whose types rule out any other length.
pub fn sized<'a, T: TryFrom<&'a [u8]>>(bytes: &'a [u8]) -> Result<T, Refusal> {
    T::try_from(bytes).map_err(|_| Refusal::Unsupported)
}

/// A type that an adapter's function can take for a field of the case.
pub trait Field<'a> {
    fn read(bytes: &'a [u8]) -> Self;
}

impl<'a> Field<'a> for &'a [u8] {
    fn read(bytes: &'a [u8]) -> Self {
        bytes
    }
}

/// A number, or the position of a choice among its options.
impl Field<'_> for usize {
    fn read(bytes: &[u8]) -> Self {
        u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as usize
    }
}

impl Field<'_> for Vec<usize> {
    fn read(bytes: &[u8]) -> Self {
        bytes.chunks_exact(4).map(usize::read).collect()
    }
}

impl<'a> Field<'a> for Vec<&'a [u8]> {
    fn read(mut bytes: &'a [u8]) -> Self {
        let mut items = Vec::new();
        while !bytes.is_empty() {
            let (item, rest) = bytes[4..].split_at(usize::read(bytes));
            items.push(item);
            bytes = rest;
        }
        items
    }
}

/// How a streaming route cuts up its data.
pub struct Chunks(Vec<usize>);

impl Field<'_> for Chunks {
    fn read(bytes: &[u8]) -> Self {
        let mut sizes: Vec<usize> = Field::read(bytes);
        if sizes.iter().all(|&size| size == 0) {
            sizes.push(1 << 16);
        }
        Chunks(sizes)
    }
}

impl Chunks {
    /// The sizes, repeated without end. Some may be zero, but never all.
    pub fn sizes(&self) -> impl Iterator<Item = usize> + '_ {
        self.0.iter().copied().cycle()
    }

    /// `data` in pieces of those sizes.
    pub fn split<'a>(&'a self, mut data: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + 'a {
        self.sizes().map_while(move |size| {
            let finished = data.is_empty();
            let (piece, rest) = data.split_at(size.min(data.len()));
            data = rest;
            (!finished).then_some(piece)
        })
    }

    /// An output that is read in pieces of those sizes.
    pub fn fill(&self, length: usize, mut read: impl FnMut(&mut [u8])) -> Vec<u8> {
        let mut output = vec![0; length];
        let (mut rest, mut sizes) = (output.as_mut_slice(), self.sizes());
        while let Some(size) = sizes.next().filter(|_| !rest.is_empty()) {
            let (piece, later) = rest.split_at_mut(size.min(rest.len()));
            read(piece);
            rest = later;
        }
        output
    }

    /// Gives a state those pieces of `data`.
    pub fn feed<S>(&self, mut state: S, data: &[u8], update: impl Fn(&mut S, &[u8])) -> S {
        self.split(data).for_each(|piece| update(&mut state, piece));
        state
    }

    /// The same, but a clone takes over after each piece, and the original is then fed on.
    pub fn feed_clones<S: Clone>(&self, state: S, data: &[u8], update: impl Fn(&mut S, &[u8])) -> S {
        self.feed(state, data, |state, piece| {
            update(state, piece);
            let clone = state.clone();
            update(&mut core::mem::replace(state, clone), b"!");
        })
    }
}

/// One function of an adapter, and what it answers. Written by [`adapter!`].
pub struct Entry {
    pub primitive: &'static str,
    /// Empty for the library's default mode.
    pub mode: &'static str,
    pub operation: &'static str,
    /// Empty for the plain route.
    pub route: &'static str,
    /// The fields that `call` takes, by name and in its order.
    pub fields: &'static [&'static str],
    pub call: fn(&[&[u8]]) -> Answer,
}

/// Lists an adapter's functions. Arguments are named after the fields that they receive.
///
/// ```text
/// adapter! {
///     "base64" {
///         "decode" => decode(text, alphabet, padding),
///         "decode" via "slice" => decode_slice(text, alphabet, padding, capacity),
///     }
///     "base64" in "lenient" {
///         "decode" => decode_with::<Lenient>(text, alphabet, padding),
///     }
///     "sha256"(&SHA256) | "sha512"(&SHA512) {
///         "digest" => digest(message),
///     }
/// }
/// ```
///
/// What follows a primitive in brackets is passed to each of its functions first. An entry may stand under a `cfg`.
macro_rules! adapter {
    ($($($primitive:literal $(($($variant:expr),*))?)|+ $(in $mode:literal)? { $($entries:tt)* })*) => {
        pub const ENTRIES: &[&[&[$crate::api::Entry]]] = &[$($crate::api::adapter!(
            @block $($primitive ($($($variant),*)?))+, concat!($($mode)?), { $($entries)* }
        )),*];
    };
    (@block $($primitive:literal $variant:tt)+, $mode:expr, $entries:tt) => {
        &[$($crate::api::adapter!(@entries $primitive, $variant, $mode, $entries)),+]
    };
    (@entries $primitive:expr, $variant:tt, $mode:expr, {
        $($(#[$condition:meta])* $operation:literal $(via $route:literal)?
            => $function:ident $(::<$($parameter:ty),*>)? ($($field:ident),*)),* $(,)?
    }) => {
        &[$($(#[$condition])* $crate::api::Entry {
            primitive: $primitive,
            mode: $mode,
            operation: $operation,
            route: concat!($($route)?),
            fields: &[$(stringify!($field)),*],
            call: |fields| match *fields {
                [$($field),*] => $crate::api::adapter!(@call $function $(::<$($parameter),*>)?, $variant, $($field)*),
                _ => Err($crate::api::Refusal::Unsupported),
            },
        }),*]
    };
    (@call $function:expr, ($($variant:expr),*), $($field:ident)*) => {
        $function($($variant,)* $($crate::api::Field::read($field)),*)
    };
}
pub(crate) use adapter;
