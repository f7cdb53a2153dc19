//! The choices that adapters for hex, base32, base58 and bech32 receive.

// Each adapter uses only a part of this file.
#![allow(dead_code)]

use crate::api::Field;

macro_rules! choices {
    ($($(#[$about:meta])* $name:ident { $($option:ident),* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, PartialEq)]
        pub enum $name {
            $($option),*
        }

        impl Field<'_> for $name {
            fn read(bytes: &[u8]) -> Self {
                [$($name::$option),*][usize::read(bytes)]
            }
        }
    )*};
}

choices! {
    /// The case in which hex is written.
    Written { Lower, Upper }
    /// The case in which hex is accepted.
    Accepted { Any, Lower, Upper }
    Alphabet { Standard, Hex }
    Padding { Yes, No }
    /// The case of base32.
    Case { Upper, Lower }
    Check { No, Yes }
    Variant { Bech32, Bech32m }
}
