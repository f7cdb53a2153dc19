//! The statements that write a value to the transcript, and leave it as it was.

use dissent_oracles::calls::Observer;

use super::kinds::{Kinds, is_byte_array};
use crate::api::{Style, Type, Variant};
use crate::ty::{Bindings, Bound, Ty, last_segment};
use crate::types::{Truth, number_type};

pub const UNSEEN: &str = "o.word(\"_\");";
const PLAIN: [&str; 16] = [
    "string::String",
    "ffi::CStr",
    "ffi::CString",
    "ffi::OsStr",
    "ffi::OsString",
    "path::Path",
    "path::PathBuf",
    "net::IpAddr",
    "net::Ipv4Addr",
    "net::Ipv6Addr",
    "net::SocketAddr",
    "net::SocketAddrV4",
    "net::SocketAddrV6",
    "cmp::Ordering",
    "time::Duration",
    "time::SystemTime",
];

impl Kinds<'_> {
    /// `place` is an expression that can be borrowed.
    pub fn see(&self, ty: &Ty, place: &str) -> String {
        if let Some(kind) = self.number(ty) {
            return format!("see{kind}(&{place}, o);");
        }
        match ty {
            Ty::Primitive(name)
                if number_type(ty).is_some() || ["bool", "char", "str"].contains(&&**name) =>
            {
                format!("Plain::see(&{place}, o);")
            }
            Ty::Ref { to, .. } => self.see(to, &format!("(*{place})")),
            Ty::Slice(item) | Ty::Array(item, _) => self.see_items(item, place),
            Ty::Tuple(parts) => enclosed(
                "(",
                &parts
                    .iter()
                    .enumerate()
                    .map(|(at, it)| self.see(it, &format!("{place}.{at}")))
                    .collect::<String>(),
            ),
            Ty::Opaque(bounds) | Ty::Dyn(bounds)
                if !bounds.iter().any(|it| it.as_std() == Some("error::Error")) =>
            {
                bounds.iter().find_map(|bound| self.see_through(bound, place)).unwrap_or(UNSEEN.to_owned())
            }
            _ if is_byte_array(ty) => self.see_items(&Ty::byte(), place),
            _ => self.see_standard(ty, place).unwrap_or(UNSEEN.to_owned()),
        }
    }

    /// All that is compared of a kind's value without a step of its own: its variant, its public fields, its
    /// text and its bytes. Each is tried apart, as the compiler may refuse one.
    pub fn observers(&self, kind: usize) -> Vec<Observer> {
        let ty = self.ty(kind);
        let mut observers = Vec::new();
        let mut add = |write: &dyn Fn() -> Option<String>| {
            let (code, kinds) = self.noting(write);
            let code = code.filter(|code| !self.refused_observers.contains(&(kind, code.clone())));
            observers.extend(code.map(|code| Observer { code, kinds }));
        };
        let declared = match &ty {
            Ty::Named(name, arguments) => {
                self.world.type_named(name).map(|it| (name, it, it.generics.bind(arguments)))
            }
            _ => None,
        };
        if let Ty::Ref { to, .. } = &ty {
            add(&|| Some(self.see(to, "(**v)")));
        } else if !self.is_error(&ty) {
            if let Some((name, declared, mut bindings)) = declared {
                bindings.insert(crate::ty::SELF.into(), ty.clone());
                if declared.is_enum {
                    add(&|| self.see_variants(name, declared, &bindings));
                }
                let fields = declared.variants.iter().filter(|_| !declared.is_enum).flat_map(|it| &it.fields);
                for field in fields.filter(|field| self.world.both_have(name, "", Some(&field.name))) {
                    let ty = self.world.normalise(&field.ty.substitute(&bindings));
                    add(&|| {
                        Some(format!(
                            "o.label({:?}); {}",
                            field.name,
                            self.see(&ty, &format!("v.{}", field.name))
                        ))
                    });
                }
            }
            let target = self
                .world
                .associated(&ty, "std::ops::Deref", "Target")
                .filter(|it| self.number(it).is_none());
            let as_bytes = Bound::new("std::convert::AsRef", [Ty::slice(Ty::byte())]);
            match target {
                Some(target) => add(&|| Some(self.see(&target, "(**v)")).filter(|code| code != UNSEEN)),
                None => add(&|| {
                    self.see_through(&as_bytes, "(*v)")
                        .filter(|_| self.world.has(&ty, &as_bytes) != Truth::No)
                }),
            }
            let display = Bound::new("std::fmt::Display", []);
            add(&|| {
                self.see_through(&display, "(*v)").filter(|_| self.world.has(&ty, &display) != Truth::No)
            });
        }
        if observers.is_empty() {
            let name = ty.head().map_or("_", |name| last_segment(name));
            observers
                .push(Observer { code: format!("o.word(\"{name} {{ .. }}\");"), kinds: Default::default() });
        }
        observers
    }

    fn see_variants(&self, name: &str, declared: &Type, bindings: &Bindings) -> Option<String> {
        let path = self.world.path_to(name)?;
        let arm = |variant: &Variant| {
            let (mut pattern, mut body) = (String::new(), String::new());
            let shared =
                variant.fields.iter().filter(|it| self.world.both_have(name, &variant.name, Some(&it.name)));
            for (at, field) in shared.enumerate() {
                pattern += &format!("{}: f{at}, ", field.name);
                if variant.style == Style::Braces {
                    body += &format!("o.label({:?});", field.name);
                }
                body +=
                    &self.see(&self.world.normalise(&field.ty.substitute(bindings)), &format!("(*f{at})"));
            }
            let body = match variant.style {
                Style::Unit => format!("o.word({:?});", variant.name),
                Style::Tuple => enclosed(&format!("{}(", variant.name), &body),
                Style::Braces => enclosed(&format!("{} {{", variant.name), &body),
            };
            format!("{path}::{} {{ {pattern}.. }} => {{ {body} }} ", variant.name)
        };
        let shared =
            declared.variants.iter().filter(|variant| self.world.both_have(name, &variant.name, None));
        Some(format!("match v {{ {}_ => {{ {UNSEEN} }} }}", shared.map(arm).collect::<String>()))
    }

    fn see_through(&self, bound: &Bound, place: &str) -> Option<String> {
        match (bound.as_std()?, bound.argument()) {
            ("fmt::Display", _) => Some(format!("o.display(&&{place});")),
            ("convert::AsRef", Some(Ty::Slice(item))) if item.is("u8") => {
                Some(format!("o.bytes(AsRef::<[u8]>::as_ref(&{place}));"))
            }
            ("convert::AsRef", Some(target)) if target.is("str") => {
                Some(format!("o.text(AsRef::<str>::as_ref(&{place}));"))
            }
            ("ops::Deref", _) => Some(self.see(bound.associated("Target")?, &format!("(*{place})"))),
            _ => None,
        }
    }

    fn see_items(&self, item: &Ty, place: &str) -> String {
        if item.is("u8") {
            return format!("o.bytes(&{place}[..]);");
        }
        self.see_each(&format!("{place}.iter()"), &self.see(item, "(*v)"))
    }

    /// `body` sees an item `v`.
    pub fn see_each(&self, iterator: &str, body: &str) -> String {
        enclosed("[", &format!("for v in {iterator} {{ if !o.has_room() {{ break; }} {body} }}"))
    }

    fn see_standard(&self, ty: &Ty, place: &str) -> Option<String> {
        let (name, arguments) = ty.as_std()?;
        let arm = |pattern: &str, inner: &Ty| {
            let opening = format!("{}(", last_segment(pattern));
            format!("{pattern}(v) => {{ {} }}", enclosed(&opening, &self.see(inner, "(*v)")))
        };
        Some(match (name, &arguments[..]) {
            _ if PLAIN.contains(&name) => format!("Plain::see(&{place}, o);"),
            ("vec::Vec", [item, ..]) => self.see_items(item, place),
            ("collections::VecDeque" | "collections::BTreeSet" | "collections::LinkedList", [item, ..]) => {
                self.see_each(&format!("{place}.iter()"), &self.see(item, "(*v)"))
            }
            ("collections::BTreeMap", [key, value, ..]) => self.see_each(
                &format!("{place}.iter()"),
                &enclosed("(", &(self.see(key, "(*v.0)") + &self.see(value, "(*v.1)"))),
            ),
            // Their order is nobody's promise.
            ("collections::HashMap" | "collections::HashSet" | "collections::BinaryHeap", _) => {
                format!("o.label(\"len\"); Plain::see(&{place}.len(), o);")
            }
            (
                "boxed::Box" | "rc::Rc" | "sync::Arc" | "borrow::Cow" | "cell::Ref" | "cell::RefMut",
                [inner, ..],
            ) => self.see(inner, &format!("(*{place})")),
            ("option::Option", [inner]) => {
                format!("match &{place} {{ {} None => o.word(\"None\") }}", arm("Some", inner))
            }
            ("result::Result", [ok, _]) => {
                format!("match &{place} {{ {} Err(_) => o.error() }}", arm("Ok", ok))
            }
            ("task::Poll", [inner]) => format!(
                "match &{place} {{ {} _ => o.word(\"Pending\") }}",
                arm("std::task::Poll::Ready", inner)
            ),
            ("ops::Bound", [end]) => {
                let arms = ["std::ops::Bound::Included", "std::ops::Bound::Excluded"]
                    .map(|pattern| arm(pattern, end))
                    .join(" ");
                format!("match &{place} {{ {arms} _ => o.word(\"Unbounded\") }}")
            }
            ("ops::Range", [end]) => enclosed(
                "Range(",
                &["start", "end"].map(|it| self.see(end, &format!("{place}.{it}"))).concat(),
            ),
            ("ops::RangeInclusive", [end]) => enclosed(
                "RangeInclusive(",
                &["start", "end"].map(|it| self.see(end, &format!("(*{place}.{it}())"))).concat(),
            ),
            ("num::NonZero", [inner]) => self.see(inner, &format!("{place}.get()")),
            ("num::Wrapping" | "num::Saturating", [inner]) => self.see(inner, &format!("{place}.0")),
            ("io::Cursor", [inner]) => self.see(inner, &format!("(*{place}.get_ref())")),
            _ => return None,
        })
    }
}

pub fn enclosed(opening: &str, body: &str) -> String {
    format!("o.open({opening:?}); {body} o.close();")
}
