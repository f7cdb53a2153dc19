//! One function of the harness: it reads its arguments, makes one call, and writes what came of it.

use std::collections::{BTreeSet, HashSet};

use dissent_oracles::calls::{Function, Shape, fill};
use xxhash_rust::xxh3::xxh3_64;

use super::arguments::{Argument, Reader, shown_as};
use super::kinds::Kinds;
use super::results::Taker;
use super::seeing::UNSEEN;
use crate::api::Field;
use crate::calls::{Callee, Instance, Signature, Values};
use crate::ty::{ELIDED, STATIC, Ty, last_segment};
use crate::types::{Lifetimes, owner_of};

/// Around a call that takes a formatter. What it writes is mostly for `Debug` or for errors, and isn't compared.
const FORMATTING: &str = "format!(\"{}\", Formatted(|f| {0}))";

/// How a call is written. Each is tried if the compiler refuses the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Care {
    /// References last as long as the signature seems to need.
    #[default]
    Usual,
    /// Every reference lasts as long as the program, and generic arguments are left to be inferred.
    Lending,
    /// No result that borrows is kept, and text is `'static`.
    Wary,
}

pub struct Writer<'a> {
    pub kinds: &'a Kinds<'a>,
    pub signature: &'a Signature,
    pub instance: &'a Instance,
    pub care: Care,
}

/// An argument, as it is bound before the call and looked at after it.
struct Passed {
    argument: Argument,
    expression: String,
    afterwards: Option<String>,
}

impl Writer<'_> {
    /// It has no examples, and isn't known to be near a change.
    pub fn function(&self) -> Option<Function> {
        let (function, kinds) = self.kinds.noting(|| self.write());
        Some(Function { kinds, ..function? })
    }

    fn write(&self) -> Option<Function> {
        let Writer { kinds, signature, instance, .. } = *self;
        let formats = instance.inputs.iter().any(|input| is_formatter(&input.ty));
        let (output, wrapper) = if formats { (Ty::string(), FORMATTING) } else { self.awaited() };
        let mut taker = Taker::new(kinds);
        taker.passed_through =
            instance.inputs.first().filter(|_| signature.has_receiver).map(|it| it.ty.referent());
        taker.keeps_borrowed = self.care != Care::Wary;
        let is_about_error =
            instance.inputs.first().is_some_and(|it| it.name == "self" && kinds.is_error(&it.ty));
        taker.is_muted = signature.is_muted || is_about_error || formats;
        let result = if output == Ty::UNIT { String::new() } else { taker.take_all(&output) };
        if output.is("never") {
            return None;
        }

        let mut passed = Vec::new();
        for (at, input) in instance.inputs.iter().enumerate() {
            passed.push(self.pass(at, input, taker.borrows)?);
        }
        let bindings: String = passed
            .iter()
            .enumerate()
            .map(|(at, it)| format!("let mut a{at} = {}; ", it.argument.code))
            .collect();
        let expressions: Vec<&String> = passed.iter().map(|it| &it.expression).collect();
        let call = fill(&fill(wrapper, &[self.call(false)?]), &expressions);
        let mute = if taker.is_muted { "o.mute(); " } else { "" };
        let written = self.written_length(&output, &passed);
        let afterwards: String = passed.iter().filter_map(|it| it.afterwards.clone()).collect();
        let code = format!(
            "{bindings}{{ let v = {call}; {mute}{}{result} }} {afterwards}",
            written.as_deref().unwrap_or("")
        );
        let code = if written.is_some() { format!("let written: usize; {code}") } else { code };

        let mut arguments: Vec<Shape> = passed.into_iter().map(|it| it.argument.shape).collect();
        let is_method = self.is_shown_as_method(&arguments);
        if let (true, Some(Shape::Form { parts, .. })) = (is_method, arguments.first_mut()) {
            arguments[0] = parts.remove(0);
        }
        let call = fill(wrapper, &[self.call(is_method)?]);
        let mut shapes = Vec::new();
        arguments.iter().for_each(|argument| argument.walk(&mut |shape| shapes.push(self.outline(shape))));
        Some(Function {
            id: xxh3_64(format!("{} {}", self.call(false)?, shapes.join(" ")).as_bytes()) as u32,
            name: signature.name.clone(),
            call,
            arguments,
            outputs: taker.outputs,
            purpose: signature.purpose,
            mentions: self.mentions(),
            is_member: signature.on().is_some(),
            method: match &signature.callee {
                Callee::Member { bound: None, name, .. } => Some(name.trim_start_matches("r#").to_owned()),
                _ => None,
            },
            is_near_change: false,
            examples: Vec::new(),
            code,
            kinds: Default::default(),
        })
    }

    fn mentions(&self) -> Vec<String> {
        let world = self.kinds.world;
        let mut names: Vec<&str> = Vec::new();
        match &self.signature.callee {
            Callee::Function(name) => names.push(name),
            Callee::Member { bound: Some(bound), .. } => names.push(&bound.name),
            Callee::Member { .. } | Callee::Template { .. } => {}
        }
        // As in `impl From<Url> for String`, which a caller reaches through the crate's type.
        let inputs =
            self.instance.inputs.iter().map(|input| &input.ty).filter(|_| self.signature.on().is_some());
        for ty in self.signature.on().into_iter().chain(inputs) {
            ty.walk(&mut |part| names.extend(part.head().map(|name| &**name)));
        }
        let aliases = world
            .own
            .aliases
            .iter()
            .filter(|(_, alias)| alias.ty.head().is_some_and(|it| names.contains(&&**it)));
        names.extend(aliases.map(|(name, _)| &**name).collect::<Vec<_>>());
        let paths = names.into_iter().filter_map(|name| world.own.exports.get(name)).flatten();
        let constants = self
            .instance
            .inputs
            .iter()
            .filter_map(|it| if let Ty::OneOf(paths) = &it.ty { Some(paths) } else { None });
        let paths = paths.chain(constants.flatten().filter(|_| self.signature.on().is_none()));
        let words: BTreeSet<&str> = paths.map(|path| last_segment(path).trim_start_matches("r#")).collect();
        words.into_iter().map(str::to_owned).collect()
    }

    /// The result of a call that is polled once if it is a future, and the text around the call.
    fn awaited(&self) -> (Ty, &'static str) {
        let output = &self.instance.output;
        let promised = match output {
            _ if self.signature.is_async => Some(output.clone()),
            Ty::Opaque(bounds) => bounds
                .iter()
                .find(|it| it.as_std() == Some("future::Future"))
                .and_then(|it| it.associated("Output"))
                .cloned(),
            _ => None,
        };
        promised
            .map_or((output.clone(), "{0}"), |it| (Ty::named("std::option::Option", [it]), "if_ready({0})"))
    }

    fn pass(&self, at: usize, input: &Field, result_borrows: bool) -> Option<Passed> {
        if is_formatter(&input.ty) {
            let shape = Shape::Form { text: "f".to_owned(), parts: Vec::new() };
            let argument = Argument { shape, code: "()".to_owned() };
            return Some(Passed { argument, expression: "f".to_owned(), afterwards: None });
        }
        let inputs = &self.instance.inputs;
        let holds_loans =
            |ty: &Ty| ty.any(|part| self.kinds.number(part).is_some() && part.has_lifetime(|_| true));
        let has_taker = inputs.iter().enumerate().any(|(other, it)| other != at && holds_loans(&it.ty));
        let has_borrowed_receiver = self.signature.has_receiver && matches!(inputs[0].ty, Ty::Ref { .. });
        let is_lent = |lifetime: &str| match lifetime {
            _ if self.care == Care::Lending => true,
            ELIDED => {
                result_borrows
                    && self.instance.output.has_lifetime(|it| it == ELIDED)
                    && (at == 0 || !has_borrowed_receiver)
            }
            _ => result_borrows || has_taker,
        };
        let reader = Reader { kinds: self.kinds, name: &input.name, is_lent: &is_lent };
        let name = format!("a{at}");
        let ty = match &input.ty {
            Ty::Ref { is_mutable: false, to, .. } if self.care == Care::Wary && owner_of(to) != **to => {
                &Ty::reference(STATIC, false, (**to).clone())
            }
            other => other,
        };
        let plain = |argument| Some(Passed { argument, expression: name.clone(), afterwards: None });
        let Ty::Ref { lifetime, is_mutable, to } = ty else {
            // What is written to a writer that the call keeps to itself would go unseen.
            return self.lend_writer(&name, at).or_else(|| plain(reader.read(ty)?));
        };
        let is_kind = self.kinds.number(to).is_some();
        if is_lent(lifetime) || **lifetime == *STATIC || (!is_mutable && (is_kind || owner_of(to) != **to)) {
            return plain(reader.read(ty)?);
        }
        let sign = if *is_mutable { "&mut " } else { "&" };
        let (argument, place) = match is_kind {
            true => (reader.read(ty)?, format!("(*{name})")),
            false => {
                let place = if owner_of(to) == **to { name } else { format!("(*{name})") };
                (shown_as(&format!("{sign}{{0}}"), reader.owner(to, *is_mutable)?), place)
            }
        };
        let seen = match self.output_buffer() {
            _ if !is_mutable => None,
            Some((buffer, false)) if buffer == at => None,
            Some((buffer, true)) if buffer == at => {
                Some(format!("o.bytes(&{place}[..written.min({place}.len())]);"))
            }
            _ => Some(self.kinds.see(to, &place)).filter(|code| code != UNSEEN),
        };
        let afterwards = seen.map(|code| format!("o.label(\"then {}\"); {code}", input.name));
        Some(Passed { argument, expression: format!("{sign}{place}"), afterwards })
    }

    /// A writer that is a parameter of the function alone is passed by reference.
    fn lend_writer(&self, name: &str, at: usize) -> Option<Passed> {
        let Ty::Parameter(parameter) = &self.signature.inputs[at].ty else { return None };
        let own = Ty::Parameter(parameter.clone());
        let is_writer = self
            .signature
            .generics
            .predicates
            .iter()
            .any(|it| it.subject == own && it.bound.name.ends_with("::Write"));
        let ty = &self.instance.inputs[at].ty;
        if !is_writer || self.is_in_result(&own) || self.kinds.number(ty).is_some() {
            return None;
        }
        let argument =
            shown_as("&mut {0}", Reader { kinds: self.kinds, name: "", is_lent: &|_| false }.read(ty)?);
        let afterwards = Some(format!(
            "o.label(\"then {}\"); {}",
            self.instance.inputs[at].name,
            self.kinds.see(ty, name)
        ));
        Some(Passed { argument, expression: format!("&mut {name}"), afterwards })
    }

    fn is_in_result(&self, parameter: &Ty) -> bool {
        [&self.signature.output]
            .into_iter()
            .chain(self.signature.on())
            .any(|ty| ty.any(|part| part == parameter))
    }

    /// The one buffer of a call that returns the part which it wrote, or if true, that part's length. The rest of
    /// the buffer is scratch.
    fn output_buffer(&self) -> Option<(usize, bool)> {
        let is_buffer =
            |ty: &Ty| matches!(ty, Ty::Ref { is_mutable: true, to, .. } if **to == Ty::slice(Ty::byte()));
        let mut buffers =
            (0..self.instance.inputs.len()).filter(|&at| is_buffer(&self.instance.inputs[at].ty));
        let buffer = buffers.next().filter(|_| buffers.next().is_none() && !self.signature.is_async)?;
        let output = &self.instance.output;
        let value = match output.as_std() {
            Some(("result::Result", inner)) => inner[0],
            _ => output,
        };
        let is_view = matches!(value, Ty::Ref { to, .. } if to.is("str") || **to == Ty::slice(Ty::byte()));
        (is_view || value.is("usize")).then_some((buffer, !is_view))
    }

    fn written_length(&self, output: &Ty, passed: &[Passed]) -> Option<String> {
        self.output_buffer()
            .filter(|&(buffer, has_length)| has_length && passed[buffer].afterwards.is_some())?;
        Some(
            if output.is("usize") { "written = v; " } else { "written = *v.as_ref().unwrap_or(&0); " }
                .to_owned(),
        )
    }

    /// With `{0}` for the first argument.
    fn call(&self, as_method: bool) -> Option<String> {
        let (world, bindings) = (self.kinds.world, &self.instance.bindings);
        let concrete = |ty: &Ty| world.normalise(&ty.substitute(bindings));
        let holes: Vec<String> =
            (usize::from(as_method)..self.instance.inputs.len()).map(|at| format!("{{{at}}}")).collect();
        let rest = format!("{}({})", self.turbofish(), holes.join(", "));
        Some(match &self.signature.callee {
            Callee::Function(name) => world.path_to(name)? + &rest,
            Callee::Member { name, .. } if as_method => format!("{{0}}.{name}{rest}"),
            Callee::Member { on, bound, name, is_constant } => {
                let owner = match bound {
                    None => world.write_before_name(&concrete(on))?,
                    Some(bound) => {
                        let bound = bound
                            .substitute(&crate::ty::Bindings::from([(crate::ty::SELF.into(), on.clone())]));
                        let bound =
                            world.write_trait(&bound.map(&mut |it| concrete(it)), Lifetimes::LeftOut)?;
                        format!("<{} as {bound}>", world.write(&concrete(on), Lifetimes::LeftOut)?)
                    }
                };
                format!("{owner}::{name}{}", if *is_constant { "" } else { &rest })
            }
            Callee::Template { on: Some(on), text } if text.contains("{Self}") => {
                text.replace("{Self}", &world.write_before_name(&concrete(on))?)
            }
            Callee::Template { text, .. } => text.clone(),
        })
    }

    fn turbofish(&self) -> String {
        let argument = |name| {
            let own = Ty::Parameter(crate::ty::Name::clone(name));
            let is_inferred = self.signature.inputs.iter().any(|input| *input.ty.referent() == own);
            let ty = self
                .instance
                .bindings
                .get(name)
                .filter(|ty| !is_inferred || crate::types::number_type(ty).is_some());
            ty.and_then(|ty| self.kinds.world.write(ty, Lifetimes::LeftOut)).unwrap_or("_".to_owned())
        };
        let arguments: Vec<String> = self.signature.turbofish.iter().map(argument).collect();
        let is_needed = self.care == Care::Usual && arguments.iter().any(|argument| argument != "_");
        if is_needed { format!("::<{}>", arguments.join(", ")) } else { String::new() }
    }

    /// `a.len()` reads better than `Type::len(&a)`, and means the same unless the method is a trait's.
    fn is_shown_as_method(&self, arguments: &[Shape]) -> bool {
        let is_value = |shape: &Shape| matches!(shape, Shape::Value { .. });
        let takes_value = arguments.first().is_some_and(|first| match first {
            Shape::Form { text, parts } => text.starts_with('&') && parts.iter().all(is_value),
            other => is_value(other),
        });
        takes_value
            && self.signature.has_receiver
            && matches!(self.signature.callee, Callee::Member { bound: None, .. })
    }

    /// What of a shape decides the meaning of a program's bytes, in any harness.
    fn outline(&self, shape: &Shape) -> String {
        match shape {
            Shape::Value { kind, .. } => {
                self.kinds.world.write(&self.kinds.ty(*kind), Lifetimes::LeftOut).unwrap_or_default()
            }
            Shape::Form { text, .. } => text.clone(),
            Shape::Choice(options) => format!("one of {}", options.len()),
            Shape::List { length, .. } => format!("{length:?}"),
            other => format!("{other:?}"),
        }
    }
}

fn is_formatter(ty: &Ty) -> bool {
    ty.referent().is("std::fmt::Formatter")
}

impl Values for Kinds<'_> {
    fn can_pass(&self, ty: &Ty, known: &HashSet<Ty>) -> bool {
        fn can_make(shape: &Shape, is_known: &dyn Fn(usize) -> bool) -> bool {
            match shape {
                Shape::Value { kind, .. } => is_known(*kind),
                Shape::List { item, length } => {
                    length.is_none_or(|length| length == 0) || can_make(item, is_known)
                }
                Shape::Choice(options) => options.iter().any(|option| can_make(option, is_known)),
                Shape::Form { parts, .. } => parts.iter().all(|part| can_make(part, is_known)),
                _ => true,
            }
        }
        let argument = Reader { kinds: self, name: "", is_lent: &|_| true }.read(ty);
        is_formatter(ty)
            || argument
                .is_some_and(|argument| can_make(&argument.shape, &|kind| known.contains(&self.ty(kind))))
    }

    fn kept_from(&self, ty: &Ty) -> Vec<Ty> {
        let mut taker = Taker::new(self);
        taker.take_all(ty);
        taker.outputs.iter().map(|output| self.ty(output.kind)).collect()
    }
}
