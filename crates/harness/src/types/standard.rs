//! What we know of the standard library, for which there is no JSON.

use crate::ty::{Bound, ELIDED, Ty, crate_of, last_segment};

/// A random generator of the harness's own, which gives the same numbers on both sides.
pub const SEEDED: &str = "Seeded";

/// A serde serializer of the harness's own, which writes down what it is given.
pub const RECORDER: &str = "Recorder";

pub struct Number {
    pub bits: u8,
    pub is_signed: bool,
    pub is_float: bool,
}

pub fn number_type(ty: &Ty) -> Option<Number> {
    let Ty::Primitive(name) = ty else { return None };
    let (letter, width) = name.split_at_checked(1).filter(|(letter, _)| ["u", "i", "f"].contains(letter))?;
    let bits = if width == "size" { usize::BITS as u8 } else { width.parse().ok()? };
    (letter != "f" || bits == 32 || bits == 64).then_some(Number {
        bits,
        is_signed: letter != "u",
        is_float: letter == "f",
    })
}

pub fn is_helper(name: &str) -> bool {
    [SEEDED, RECORDER].contains(&name)
}

/// Whether it is the trait or the type of this name in serde, whichever of its crates that lies in.
pub fn is_of_serde(name: &str, wanted: &str) -> bool {
    ["serde", "serde_core"].contains(&crate_of(name)) && last_segment(name) == wanted
}

/// Between them they have all of serde's data model but for a variant with named fields: a range is a struct, and
/// a result and a bound are enums.
pub fn serde_values() -> [Ty; 2] {
    let (named, primitive) = (|name: &str, of: &[Ty]| Ty::named(&format!("std::{name}"), of), Ty::primitive);
    let list = Ty::vec(named("option::Option", &[primitive("i64")]));
    let either = named("result::Result", &[list, named("ops::Range", &[primitive("f64")])]);
    let scalars =
        vec![primitive("u64"), primitive("f32"), primitive("char"), primitive("bool"), Ty::string()];
    let others = vec![
        Ty::UNIT,
        primitive("i128"),
        named("ops::Bound", &[primitive("i8")]),
        named("ffi::CString", &[]),
    ];
    [named("collections::BTreeMap", &[Ty::string(), either]), Ty::Tuple([scalars, others].concat())]
}

/// Whether it is a trait of type-level numbers.
pub fn is_about_lengths(name: &str) -> bool {
    crate_of(name) == "typenum" || ["ArrayLength", "ArraySize", "BlockSizes"].contains(&last_segment(name))
}

pub fn is_generator(bound: &Bound) -> bool {
    crate_of(&bound.name).starts_with("rand")
        && last_segment(&bound.name).contains("Rng")
        && !bound.name.contains("Seedable")
}

/// What one of the standard library's aliases stands for.
pub fn expand_alias(ty: &Ty) -> Option<Ty> {
    let (name, arguments) = ty.as_std()?;
    let result = |ok: Ty, error: &str| Ty::named("std::result::Result", [ok, Ty::named(error, [])]);
    let c_type = |name: &str| match name {
        "char" | "schar" => Some("i8"),
        "uchar" => Some("u8"),
        "short" => Some("i16"),
        "ushort" => Some("u16"),
        "int" => Some("i32"),
        "uint" => Some("u32"),
        "long" | "longlong" => Some("i64"),
        "ulong" | "ulonglong" => Some("u64"),
        "float" => Some("f32"),
        "double" => Some("f64"),
        _ => None,
    };
    match (name, &arguments[..]) {
        ("io::Result", [ok]) => Some(result((*ok).clone(), "std::io::Error")),
        ("fmt::Result", []) => Some(result(Ty::UNIT, "std::fmt::Error")),
        ("os::fd::RawFd", []) => Some(Ty::primitive("i32")),
        (_, []) if name.starts_with("num::NonZero") => Some(Ty::named(
            "std::num::NonZero",
            [Ty::primitive(&name["num::NonZero".len()..].to_lowercase())],
        )),
        _ => c_type(name.strip_prefix("ffi::c_")?).map(Ty::primitive),
    }
}

/// What one of its collections or iterators gives, by value.
pub fn item_of(ty: &Ty) -> Option<Ty> {
    let shared = |to: &Ty| Ty::reference(ELIDED, false, to.clone());
    match ty {
        Ty::Array(item, _) => return Some((**item).clone()),
        Ty::Ref { lifetime, is_mutable, to } => {
            let item = if let Ty::Slice(item) = &**to { (**item).clone() } else { item_of(to)? };
            return Some(Ty::reference(lifetime, *is_mutable, item));
        }
        _ => {}
    }
    let (name, arguments) = ty.as_std()?;
    match (name, &arguments[..]) {
        (
            "vec::Vec" | "vec::IntoIter" | "vec::Drain" | "collections::VecDeque" | "collections::BTreeSet",
            [item, ..],
        ) => Some((*item).clone()),
        ("slice::Iter", [item]) => Some(shared(item)),
        ("slice::IterMut", [item]) => Some(Ty::reference(ELIDED, true, (*item).clone())),
        ("slice::Chunks" | "slice::ChunksExact" | "slice::Windows", [item]) => {
            Some(shared(&Ty::slice((*item).clone())))
        }
        ("iter::Filter" | "iter::Rev" | "iter::Take" | "iter::Peekable", [inner, ..]) => item_of(inner),
        ("iter::Copied" | "iter::Cloned", [inner]) => Some(item_of(inner)?.referent().clone()),
        ("str::Chars", _) => Some(Ty::primitive("char")),
        ("str::Bytes", _) => Some(Ty::byte()),
        ("str::Split" | "str::SplitWhitespace" | "str::Lines", _) => Some(shared(&Ty::primitive("str"))),
        _ => None,
    }
}

/// What it gives through `Deref`, `AsRef` and `Borrow`.
pub fn target_of(ty: &Ty) -> Option<Ty> {
    match (ty, ty.as_std()) {
        (Ty::Ref { to, .. }, _) => Some((**to).clone()),
        (Ty::Array(item, _), _) => Some(Ty::Slice(item.clone())),
        (_, Some(("string::String", _))) => Some(Ty::primitive("str")),
        (_, Some(("path::PathBuf", _))) => Some(Ty::named("std::path::Path", [])),
        (_, Some(("ffi::OsString", _))) => Some(Ty::named("std::ffi::OsStr", [])),
        (_, Some(("ffi::CString", _))) => Some(Ty::named("std::ffi::CStr", [])),
        (_, Some(("vec::Vec", arguments))) => Some(Ty::slice((*arguments.first()?).clone())),
        (_, Some(("boxed::Box" | "rc::Rc" | "sync::Arc", arguments))) => arguments.first().copied().cloned(),
        _ => None,
    }
}

/// The type that owns one of these, or itself if it has a size.
pub fn owner_of(ty: &Ty) -> Ty {
    match (ty, ty.as_std()) {
        (Ty::Slice(item), _) => Ty::vec((**item).clone()),
        (_, Some(("path::Path", _))) => Ty::named("std::path::PathBuf", []),
        (_, Some(("ffi::OsStr", _))) => Ty::named("std::ffi::OsString", []),
        (_, Some(("ffi::CStr", _))) => Ty::named("std::ffi::CString", []),
        _ if ty.is("str") => Ty::string(),
        _ => ty.clone(),
    }
}

/// Whether one of its types has one of its traits. `inner` says whether another type has it.
pub fn has(ty: &Ty, bound: &Bound, inner: &dyn Fn(&Ty) -> bool) -> bool {
    let Some(name) = bound.as_std() else { return false };
    let own = ty.as_std().map_or("", |(name, _)| name);
    let (number, is_text) = (number_type(ty), ty.is("str") || own == "string::String");
    let is_scalar = matches!(ty, Ty::Primitive(_)) && !ty.is("str");
    let parts_have_it = || match ty {
        Ty::Named(_, parts) | Ty::Tuple(parts) => crate::ty::without_lifetimes(parts).all(inner),
        Ty::Ref { to: part, .. } | Ty::Slice(part) | Ty::Array(part, _) => inner(part),
        _ => true,
    };
    let is_bytes = |ty: &Ty| target_of(ty) == Some(Ty::slice(Ty::byte()));
    let by_mutable_reference = matches!(ty, Ty::Ref { is_mutable: true, to, .. } if inner(to));
    let argument = bound.argument().map(Ty::erased);
    match name {
        "marker::Copy" | "clone::Clone" if matches!(ty, Ty::Ref { .. }) => {
            matches!(ty, Ty::Ref { is_mutable: false, .. })
        }
        "marker::Copy" => {
            let holds_by_value = matches!(ty, Ty::Tuple(_) | Ty::Array(..)) || own == "option::Option";
            is_scalar || matches!(ty, Ty::Function(..)) || (holds_by_value && parts_have_it())
        }
        "cmp::Eq" | "cmp::Ord" | "hash::Hash" => !number.is_some_and(|it| it.is_float) && parts_have_it(),
        "cmp::PartialEq" | "cmp::PartialOrd" => {
            argument.is_none_or(|other| other == ty.erased()) && parts_have_it()
        }
        "clone::Clone" | "fmt::Debug" => parts_have_it(),
        "default::Default" if let Ty::Ref { to, .. } = ty => to.is("str") || matches!(**to, Ty::Slice(_)),
        "default::Default" => !matches!(ty, Ty::Function(..)) && parts_have_it(),
        "fmt::Display" => is_scalar || is_text || (matches!(ty, Ty::Ref { .. }) && parts_have_it()),
        "fmt::LowerHex" | "fmt::UpperHex" | "fmt::Binary" => number.is_some_and(|it| !it.is_float),
        "str::FromStr" => is_scalar || is_text,
        "convert::AsRef" | "convert::AsMut" | "borrow::Borrow" | "borrow::BorrowMut" => {
            let is_text_as_bytes =
                is_text && name == "convert::AsRef" && argument == Some(Ty::slice(Ty::byte()));
            let is_view_of_itself = owner_of(ty) != *ty && argument.as_ref() == Some(ty);
            let is_forwarded = matches!(ty, Ty::Ref { .. }) && parts_have_it();
            target_of(ty) == argument || is_text_as_bytes || is_view_of_itself || is_forwarded
        }
        "ops::Deref" | "ops::DerefMut" => target_of(ty).is_some(),
        "convert::From" => argument
            .is_some_and(|from| is_text && from.referent().is("str") || number.is_some() && from.is("u8")),
        "convert::TryFrom" => number.is_some() && argument.as_ref().and_then(number_type).is_some(),
        "iter::IntoIterator" => item_of(ty).is_some(),
        "iter::Iterator" | "iter::DoubleEndedIterator" => own == "vec::IntoIter" || own == "iter::Filter",
        "iter::ExactSizeIterator" => own == "vec::IntoIter",
        "iter::FromIterator" | "iter::Extend" => own == "vec::Vec" && item_of(ty) == argument,
        "io::Read" | "io::BufRead" | "io::Seek" => own == "io::Cursor" || by_mutable_reference,
        "io::Write" => own == "io::Cursor" || (own == "vec::Vec" && is_bytes(ty)) || by_mutable_reference,
        "fmt::Write" => own == "string::String" || by_mutable_reference,
        "ops::Fn" | "ops::FnMut" | "ops::FnOnce" => matches!(ty, Ty::Function(..)),
        "ops::RangeBounds" => own.starts_with("ops::Range") || matches!(ty, Ty::Tuple(_)),
        "slice::SliceIndex" => ty.is("usize") || own == "ops::Range",
        "hash::Hasher" => own == "hash::DefaultHasher",
        "hash::BuildHasher" => own == "hash::RandomState",
        "error::Error" => own.ends_with("Error") || own == "convert::Infallible",
        _ => name.starts_with("ops::") && number.is_some(),
    }
}
