//! An argument of each type: its shape in a program, and the Rust that reads it from there.

use dissent_oracles::calls::{Access, Shape, fill};

use super::closures::closures;
use super::kinds::{Kinds, is_byte_array};
use crate::ty::{PROGRAM, STATIC, Ty};
use crate::types::{RECORDER, SEEDED, number_type};

/// A longer array is written as one item that is repeated.
const LONGEST_LIST: usize = 32;
const LONGEST_ARRAY: usize = 1 << 14;
/// An argument that has one of these in its name is likely to be a size.
const SIZE_WORDS: [&str; 14] = [
    "cap",
    "len",
    "size",
    "count",
    "additional",
    "width",
    "exp",
    "pow",
    "cost",
    "round",
    "iter",
    "thread",
    "bits",
    "precision",
];

#[derive(Clone)]
pub struct Argument {
    pub shape: Shape,
    pub code: String,
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub kinds: &'a Kinds<'a>,
    /// That of the function's parameter.
    pub name: &'a str,
    /// Whether a reference of this lifetime must outlast the call.
    pub is_lent: &'a dyn Fn(&str) -> bool,
}

impl Reader<'_> {
    pub fn read(&self, ty: &Ty) -> Option<Argument> {
        if let Some(kind) = self.kinds.number(ty) {
            return Some(match self.kinds.world.surely_has(ty, "std::marker::Copy") {
                true => value(kind, Access::Shared, format!("(*m.borrow::<K{kind}>()?)")),
                false => value(kind, Access::Move, format!("m.take::<K{kind}>()?")),
            });
        }
        match ty {
            Ty::Primitive(name) => self.primitive(name, ty),
            Ty::Ref { lifetime, is_mutable, to } => self.reference(lifetime, *is_mutable, to),
            Ty::Array(item, length) => self.array(item, length),
            Ty::Tuple(parts) => {
                let holes: String = (0..parts.len()).map(|at| format!("{{{at}}}, ")).collect();
                let holes = holes.trim_end_matches(if parts.len() == 1 { " " } else { ", " });
                Some(form(
                    &format!("({holes})"),
                    parts.iter().map(|part| self.read(part)).collect::<Option<_>>()?,
                ))
            }
            Ty::Function(inputs, output) => one_of(&closures(self.kinds.world, inputs, output)),
            Ty::OneOf(expressions) => one_of(expressions),
            _ if ty.is(SEEDED) => Some(form("Seeded({0})", vec![self.unnamed(&Ty::primitive("u64"))?])),
            _ if ty.is(RECORDER) => Some(form("Recorder(String::new())", Vec::new())),
            _ if is_byte_array(ty) => Some(form("filled({0})", vec![bytes(None, false)])),
            _ => self.standard(ty),
        }
    }

    /// What a reference to `to` would refer to. It is no value of an earlier step.
    pub fn owner(&self, to: &Ty, is_mutable: bool) -> Option<Argument> {
        match to {
            Ty::Slice(item) if item.is("u8") => Some(Argument {
                code: "m.vec()?".to_owned(),
                ..form("{0}.to_vec()", vec![bytes(None, is_mutable)])
            }),
            Ty::Slice(item) => self.list("[{0}]", item),
            // Behind a second reference, a literal isn't coerced to a slice.
            Ty::Ref { is_mutable: false, to: inner, .. } if **inner == Ty::slice(Ty::byte()) => {
                Some(shown_as("&{0}[..]", self.read(to)?))
            }
            _ => self.read(&crate::types::owner_of(to)),
        }
    }

    fn primitive(&self, name: &str, ty: &Ty) -> Option<Argument> {
        let (shape, code) = match (name, number_type(ty)) {
            ("bool", _) => (Shape::Bool, "(m.number()? != 0)".to_owned()),
            ("char", _) => (Shape::Char, "char::from_u32(m.number()? as u32)?".to_owned()),
            (_, Some(it)) if it.is_float => {
                (Shape::Float { bits: it.bits }, format!("{name}::from_bits(m.number()? as _)"))
            }
            (_, Some(it)) => {
                let is_named_so = self.name == "n" || SIZE_WORDS.iter().any(|word| self.name.contains(word));
                let is_size = it.bits > 8
                    && (is_named_so || (name == "usize" && !["value", "other", "rhs"].contains(&self.name)));
                let code = match name {
                    "usize" | "isize" => format!("m.word::<{name}>()?"),
                    _ => format!("(m.number()? as {name})"),
                };
                (Shape::Integer { bits: it.bits, is_signed: it.is_signed, is_size }, code)
            }
            _ => return None,
        };
        Some(Argument { shape, code })
    }

    fn reference(&self, lifetime: &str, is_mutable: bool, to: &Ty) -> Option<Argument> {
        let (is_static, sign) = (lifetime == STATIC, if is_mutable { "&mut " } else { "&" });
        if let Some(kind) = self.kinds.number(to) {
            if is_static {
                let kind = self.kinds.number_of_static(to).filter(|_| !is_mutable)?;
                return Some(value(kind, Access::Shared, format!("(*m.borrow::<K{kind}>()?)")));
            }
            let (access, suffix) =
                if is_mutable { (Access::Exclusive, "_mut") } else { (Access::Shared, "") };
            let in_itself = is_mutable
                && lifetime != crate::ty::ELIDED
                && lifetime != PROGRAM
                && to.has_lifetime(|it| it == lifetime);
            let code = match (self.is_lent)(lifetime) {
                true => format!("m.lend{suffix}::<K{kind}>({in_itself})?"),
                false => format!("m.borrow{suffix}::<K{kind}>()?"),
            };
            return Some(shown_as(&format!("{sign}{{0}}"), value(kind, access, code)));
        }
        let prefix = if is_static { "static_" } else { "" };
        let text = Argument { shape: Shape::Text, code: format!("m.{prefix}text()?") };
        match (to, to.as_std()) {
            _ if is_mutable && is_static => None,
            _ if !is_mutable && to.is("str") => Some(text),
            (Ty::Slice(item), _) if !is_mutable && item.is("u8") => {
                Some(Argument { code: format!("m.{prefix}bytes()?"), ..bytes(None, false) })
            }
            (_, Some((name @ ("path::Path" | "ffi::OsStr"), _))) if !is_mutable => {
                Some(form(&format!("std::{name}::new({{0}})"), vec![text]))
            }
            _ if is_static => None,
            _ => {
                // What is kept for the whole program can hold no reference that ends with the call.
                let owner = Reader { is_lent: &|_| true, ..*self }.owner(to, is_mutable)?;
                let kept = if to.has_lifetime(|_| true) {
                    format!("m.hold({})?", owner.code)
                } else {
                    format!("m.own({})", owner.code)
                };
                let stars = if crate::types::owner_of(to) == *to { "*" } else { "**" };
                Some(Argument {
                    code: format!("({sign}{stars}{kept})"),
                    ..shown_as(&format!("{sign}{{0}}"), owner)
                })
            }
        }
    }

    fn array(&self, item: &Ty, length: &Ty) -> Option<Argument> {
        let length: Option<usize> =
            if let Ty::Constant(length) = length { length.parse().ok() } else { None };
        match length {
            Some(LONGEST_ARRAY..) => None,
            None if item.is("u8") => Some(form("padded({0})", vec![bytes(None, false)])),
            Some(length) if item.is("u8") => {
                let code = format!("<[u8; {length}]>::try_from(m.bytes()?).ok()?");
                Some(Argument { code, ..shown_as("*{0}", bytes(Some(length), false)) })
            }
            Some(length @ ..=LONGEST_LIST) => {
                let item = self.read(item)?;
                let code = format!("<[_; {length}]>::try_from({}).ok()?", loop_over(&item));
                Some(shown_as(
                    "[{0}]",
                    Argument {
                        shape: Shape::List { item: Box::new(item.shape), length: Some(length) },
                        code,
                    },
                ))
            }
            _ => Some(form(
                "{ let item = {0}; std::array::from_fn(|_| Clone::clone(&item)) }",
                vec![self.read(item)?],
            )),
        }
    }

    /// Its code gives a `Vec`.
    fn list(&self, text: &str, item: &Ty) -> Option<Argument> {
        let item = self.read(item)?;
        let code = loop_over(&item);
        Some(shown_as(
            text,
            Argument { shape: Shape::List { item: Box::new(item.shape), length: None }, code },
        ))
    }

    fn standard(&self, ty: &Ty) -> Option<Argument> {
        let (name, arguments) = ty.as_std()?;
        let of = |text: &str, parts: &[&Ty]| {
            Some(form(text, parts.iter().map(|part| self.read(part)).collect::<Option<_>>()?))
        };
        let numbers = |text: &str, parts: &[&str]| {
            Some(form(
                text,
                parts.iter().map(|part| self.unnamed(&Ty::primitive(part))).collect::<Option<_>>()?,
            ))
        };
        let named = |name: &str| Ty::named(&format!("std::{name}"), []);
        let variants =
            |names: &[&str]| one_of(&names.iter().map(|it| format!("std::{name}::{it}")).collect::<Vec<_>>());
        let (text, byte_vec) = (Ty::reference(PROGRAM, false, Ty::primitive("str")), Ty::vec(Ty::byte()));
        match (name, &arguments[..]) {
            ("string::String", _) => {
                Some(Argument { code: "m.string()?".to_owned(), ..of("String::from({0})", &[&text])? })
            }
            ("path::PathBuf" | "ffi::OsString", _) => of(&format!("std::{name}::from({{0}})"), &[&text]),
            ("ffi::CString", _) => of("std::ffi::CString::new({0}).unwrap_or_default()", &[&byte_vec]),
            ("vec::Vec", [item, ..]) if item.is("u8") => self.owner(&Ty::slice(Ty::byte()), false),
            ("vec::Vec", [item, ..]) => self.list("vec![{0}]", item),
            ("vec::IntoIter", [item, ..]) => of("{0}.into_iter()", &[&Ty::vec((*item).clone())]),
            ("iter::Filter", [inner, keeps]) => {
                let keeps = self.kinds.world.write(keeps, crate::types::Lifetimes::LeftOut)?;
                of(&format!("{{0}}.filter((|_| true) as {keeps})"), &[inner])
            }
            (
                "collections::VecDeque"
                | "collections::BTreeSet"
                | "collections::HashSet"
                | "collections::BinaryHeap",
                [item, ..],
            ) => of(&format!("std::{name}::from_iter({{0}})"), &[&Ty::vec((*item).clone())]),
            ("collections::BTreeMap" | "collections::HashMap", [key, value, ..]) => of(
                &format!("std::{name}::from_iter({{0}})"),
                &[&Ty::vec(Ty::Tuple(vec![(*key).clone(), (*value).clone()]))],
            ),
            ("boxed::Box" | "rc::Rc" | "sync::Arc", [inner, ..]) => match crate::types::owner_of(inner) {
                owner if owner == **inner => of(&format!("std::{name}::new({{0}})"), &[inner]),
                owner => of(
                    &format!(
                        "std::{name}::<{}>::from({{0}})",
                        self.kinds.world.write(inner, crate::types::Lifetimes::LeftOut)?
                    ),
                    &[&owner],
                ),
            },
            ("borrow::Cow", [inner]) => choice([
                of("std::borrow::Cow::Borrowed({0})", &[&Ty::reference(PROGRAM, false, (*inner).clone())]),
                of("std::borrow::Cow::Owned({0})", &[&crate::types::owner_of(inner)]),
            ]),
            ("option::Option", [inner]) => choice([of("None", &[]), of("Some({0})", &[inner])]),
            ("result::Result", [ok, error]) => choice([of("Ok({0})", &[ok]), of("Err({0})", &[error])]),
            ("ops::Bound", [end]) => choice([
                of("std::ops::Bound::Unbounded", &[]),
                of("std::ops::Bound::Included({0})", &[end]),
                of("std::ops::Bound::Excluded({0})", &[end]),
            ]),
            ("ops::Range", [end]) => of("({0}..{1})", &[end, end]),
            ("ops::RangeInclusive", [end]) => of("({0}..={1})", &[end, end]),
            ("ops::RangeFrom", [end]) => of("({0}..)", &[end]),
            ("ops::RangeTo", [end]) => of("(..{0})", &[end]),
            ("ops::RangeToInclusive", [end]) => of("(..={0})", &[end]),
            ("ops::RangeFull", _) => of("(..)", &[]),
            ("num::NonZero", [Ty::Primitive(inner)]) => of(
                &format!(
                    "std::num::NonZero::<{inner}>::new({{0}}).unwrap_or(std::num::NonZero::<{inner}>::MIN)"
                ),
                &[arguments[0]],
            ),
            ("num::Wrapping" | "num::Saturating" | "cmp::Reverse", [inner]) => {
                of(&format!("std::{name}({{0}})"), &[inner])
            }
            (
                "cell::Cell" | "cell::RefCell" | "sync::Mutex" | "sync::RwLock" | "mem::MaybeUninit"
                | "pin::Pin" | "io::Cursor",
                [inner],
            ) => of(&format!("std::{name}::new({{0}})"), &[inner]),
            ("marker::PhantomData", _) => of("std::marker::PhantomData", &[]),
            ("time::Duration", _) => {
                numbers("std::time::Duration::new({0}, {1} % 1_000_000_000)", &["u64", "u32"])
            }
            ("time::SystemTime", _) => of("(std::time::UNIX_EPOCH + {0})", &[&named("time::Duration")]),
            ("time::Instant", _) => of("std::time::Instant::now()", &[]),
            ("net::Ipv4Addr", _) => numbers("std::net::Ipv4Addr::from_bits({0})", &["u32"]),
            ("net::Ipv6Addr", _) => numbers("std::net::Ipv6Addr::from_bits({0})", &["u128"]),
            ("net::IpAddr" | "net::SocketAddr", _) => {
                let [v4, v6] = ["4", "6"].map(|it| {
                    named(&if name == "net::IpAddr" {
                        format!("net::Ipv{it}Addr")
                    } else {
                        format!("{name}V{it}")
                    })
                });
                choice([
                    of(&format!("std::{name}::V4({{0}})"), &[&v4]),
                    of(&format!("std::{name}::V6({{0}})"), &[&v6]),
                ])
            }
            ("net::SocketAddrV4", _) => {
                of("std::net::SocketAddrV4::new({0}, {1})", &[&named("net::Ipv4Addr"), &Ty::primitive("u16")])
            }
            ("net::SocketAddrV6", _) => of(
                "std::net::SocketAddrV6::new({0}, {1}, 0, 0)",
                &[&named("net::Ipv6Addr"), &Ty::primitive("u16")],
            ),
            ("cmp::Ordering", _) => variants(&["Less", "Equal", "Greater"]),
            ("sync::atomic::Ordering", _) => variants(&["SeqCst", "Relaxed", "Acquire", "Release", "AcqRel"]),
            ("io::ErrorKind", _) => {
                variants(&["Other", "NotFound", "UnexpectedEof", "Interrupted", "WouldBlock", "InvalidData"])
            }
            ("io::Error", _) => of("std::io::Error::from({0})", &[&named("io::ErrorKind")]),
            ("io::SeekFrom", _) => choice([
                numbers("std::io::SeekFrom::Start({0})", &["u64"]),
                numbers("std::io::SeekFrom::End({0})", &["i64"]),
                numbers("std::io::SeekFrom::Current({0})", &["i64"]),
            ]),
            ("io::IoSlice", _) => {
                of("std::io::IoSlice::new({0})", &[&Ty::reference(PROGRAM, false, Ty::slice(Ty::byte()))])
            }
            ("io::Stdout", _) => of("std::io::stdout()", &[]),
            ("io::Stderr", _) => of("std::io::stderr()", &[]),
            ("io::StdoutLock", _) => of("std::io::stdout().lock()", &[]),
            ("io::StderrLock", _) => of("std::io::stderr().lock()", &[]),
            ("fmt::Arguments", _) => of("format_args!(\"text\")", &[]),
            ("fmt::Error", _) => of("std::fmt::Error", &[]),
            ("str::Utf8Error", _) => of("std::str::from_utf8(&vec![0xff]).unwrap_err()", &[]),
            ("string::FromUtf8Error", _) => of("String::from_utf8(vec![0xff]).unwrap_err()", &[]),
            ("num::ParseIntError", _) => of("\"\".parse::<u8>().unwrap_err()", &[]),
            ("num::ParseFloatError", _) => of("\"\".parse::<f64>().unwrap_err()", &[]),
            ("num::TryFromIntError", _) => of("u8::try_from(-1).unwrap_err()", &[]),
            ("hash::DefaultHasher" | "hash::RandomState" | "hash::BuildHasherDefault", _) => {
                of(&format!("std::{name}::new()"), &[])
            }
            ("task::Context", _) => of("std::task::Context::from_waker(std::task::Waker::noop())", &[]),
            ("task::Waker", _) => of("std::task::Waker::noop().clone()", &[]),
            _ => None,
        }
    }

    /// Whatever the parameter is called.
    fn unnamed(&self, ty: &Ty) -> Option<Argument> {
        Reader { name: "", ..*self }.read(ty)
    }
}

/// The same code, and in a finding this text around it.
pub fn shown_as(text: &str, inner: Argument) -> Argument {
    Argument { shape: Shape::Form { text: text.to_owned(), parts: vec![inner.shape] }, code: inner.code }
}

/// The harness and a finding have the same text, so that what a person pastes is what ran.
fn form(text: &str, parts: Vec<Argument>) -> Argument {
    let code = fill(text, &parts.iter().map(|part| &part.code).collect::<Vec<_>>());
    Argument {
        shape: Shape::Form {
            text: text.to_owned(),
            parts: parts.into_iter().map(|part| part.shape).collect(),
        },
        code,
    }
}

/// Among those that can be written.
fn choice(options: impl IntoIterator<Item = Option<Argument>>) -> Option<Argument> {
    let mut options: Vec<Argument> = options.into_iter().flatten().collect();
    if options.len() <= 1 {
        return options.pop();
    }
    let arms: String =
        options.iter().enumerate().map(|(at, option)| format!("{at} => {}, ", option.code)).collect();
    let shape = Shape::Choice(options.into_iter().map(|option| option.shape).collect());
    Some(Argument { shape, code: format!("(match m.choice()? {{ {arms}_ => return None }})") })
}

fn one_of(expressions: &[String]) -> Option<Argument> {
    choice(expressions.iter().map(|expression| Some(form(expression, Vec::new()))))
}

fn value(kind: usize, access: Access, code: String) -> Argument {
    Argument { shape: Shape::Value { kind, access }, code }
}

fn bytes(length: Option<usize>, is_buffer: bool) -> Argument {
    Argument { shape: Shape::Bytes { length, is_buffer }, code: "m.bytes()?".to_owned() }
}

fn loop_over(item: &Argument) -> String {
    format!("({{ let mut list = Vec::new(); for _ in 0..m.count()? {{ list.push({}); }} list }})", item.code)
}
