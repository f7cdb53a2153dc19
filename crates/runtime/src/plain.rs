//! The standard library's values that hold no others.

use std::ffi::{CStr, CString};
use std::{cmp, net, time};

use crate::transcript::Transcript;
use crate::wire;

pub trait Plain {
    fn see(&self, transcript: &mut Transcript);
}

macro_rules! plain {
    ($($($type:ty),+ => |$value:ident, $transcript:ident| $body:expr;)*) => {$($(
        impl Plain for $type {
            fn see(&self, $transcript: &mut Transcript) {
                let $value = self;
                $body
            }
        }
    )+)*};
}

plain! {
    u8, u16, u32, u64, usize => |number, to| to.unsigned(*number as u128);
    i8, i16, i32, i64, isize => |number, to| to.signed(*number as i128);
    u128 => |number, to| to.unsigned(*number);
    i128 => |number, to| to.signed(*number);
    // The compiler promises nothing about the sign and the payload of a NaN.
    f32 => |number, to| to.number(wire::F32, if number.is_nan() { f32::NAN } else { *number }.to_bits().into());
    f64 => |number, to| to.number(wire::F64, if number.is_nan() { f64::NAN } else { *number }.to_bits().into());
    bool => |truth, to| to.word(if *truth { "true" } else { "false" });
    char => |character, to| to.number(wire::CHAR, u32::from(*character).into());
    str, String => |text, to| to.text(text);
    CStr, CString => |text, to| to.bytes(text.to_bytes());
    net::IpAddr, net::Ipv4Addr, net::Ipv6Addr, net::SocketAddr, net::SocketAddrV4, net::SocketAddrV6
        => |address, to| to.display(address);
    cmp::Ordering, time::Duration => |value, to| to.word(&format!("{value:?}"));
}

#[cfg(not(target_os = "none"))]
plain! {
    std::ffi::OsStr, std::ffi::OsString => |text, to| to.bytes(text.as_encoded_bytes());
    std::path::Path, std::path::PathBuf => |path, to| path.as_os_str().see(to);
    time::SystemTime => |value, to| to.word(&format!("{value:?}"));
}
