//! Writes a harness, and lets the compiler decide what is callable: whatever it refuses on either side is
//! written another way or dropped, and it is asked again.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use dissent_oracles::calls::{Function, Helper, Interface, Kind, Makers, Purpose};
use dissent_subjects::{Complaint, HarnessItem, HarnessSource};

use crate::calls::{self, Instance, Signature};
use crate::code::{self, Care, Kinds, Writer};
use crate::documents::Documents;
use crate::error::Error;
use crate::ty::last_segment;
use crate::types::{Lifetimes, World};
use crate::{focus, late_errors, seeds};

/// Compiling is most of what a harness costs. Past this many calls, only the first of each function is added.
const USUAL_CALLS: usize = 700;
const MOST_CALLS: usize = 2500;
const MOST_ROUNDS: usize = 10;
/// The errors of the borrow checker, but for those that have no code.
const BORROWING: [&str; 10] =
    ["E0499", "E0502", "E0503", "E0505", "E0506", "E0515", "E0521", "E0597", "E0621", "E0716"];
/// Generic arguments that are too many or too few, as where a release has made one an `impl Trait`.
const MISCOUNTED: &str = "E0107";

pub struct Request<'a> {
    /// The files in which code changed, relative to the crate.
    pub changed_files: &'a BTreeSet<&'a str>,
    pub versions: Vec<String>,
    pub is_adapter: bool,
    /// Whether a function of this name is what the harness is for. If any is, most others are left out.
    pub is_target: &'a dyn Fn(&str) -> bool,
    /// With no target, the harness is to have no functions.
    pub needs_target: bool,
}

/// What became of the crate's safe functions, by name.
#[derive(Default)]
pub struct Census {
    pub shared: BTreeSet<String>,
    pub added: BTreeSet<String>,
    pub removed: BTreeSet<String>,
}

/// What the compiler said of a harness: nothing, if it is fit.
pub type Check<'a, E> = dyn FnMut(&Interface) -> Result<Vec<Complaint>, E> + 'a;

struct Generator<'a> {
    request: &'a Request<'a>,
    kinds: Kinds<'a>,
    signatures: Vec<Signature>,
    calls: Vec<Call>,
    helpers: Vec<Helper>,
    /// The failed constants that the compiler has complained of so far.
    failed_constants: HashSet<late_errors::FailedConstant>,
}

struct Call {
    instance: Instance,
    /// Absent once it has been dropped.
    care: Option<Care>,
    /// Its function's id, in the last harness.
    id: Option<u32>,
}

/// The harness passes each of the `checks` in turn, the quickest first. One with no functions isn't checked.
pub fn generate<E: From<Error>>(
    documents: &Documents,
    request: &Request,
    checks: &mut [&mut Check<E>],
) -> Result<(Interface, Census), E> {
    let Documents { own, other, dependencies, linked } = documents;
    let mut world = World::new(own, other, dependencies, linked);
    let stem = |file: &&str| Some(Path::new(file).file_stem()?.to_string_lossy().replace('_', ""));
    world.changed_stems = request.changed_files.iter().filter_map(stem).collect();
    let (before, now) =
        (calls::tested_names(&world), calls::tested_names(&World::new(other, own, dependencies, linked)));
    let mut generator = Generator::new(&world, request);
    let mut interface = generator.interface();
    for check in checks {
        for round in 1.. {
            if request.is_adapter {
                calls_all(&interface, &before)?;
            }
            let complaints = if interface.functions.is_empty() { Vec::new() } else { check(&interface)? };
            tracing::debug!(
                name = own.name,
                round,
                calls = interface.functions.len(),
                refused = complaints.len(),
                "checked a harness"
            );
            let Some(first) = complaints.first() else { break };
            if round == MOST_ROUNDS || !generator.refuse(&interface, &complaints, round + 3 >= MOST_ROUNDS) {
                return Err(Error::Unfit(first.message.clone()).into());
            }
            interface = generator.interface();
        }
    }
    // A function that has moved, or that the new release hides, is there all the same if a call of it compiles.
    let compiled: BTreeSet<String> = interface.tested_names().into_iter().map(str::to_owned).collect();
    let shared = &(&before & &now) | &compiled;
    let census = Census { added: &now - &before, removed: &before - &shared, shared };
    Ok((interface, census))
}

/// A user's function that is left out would seem to have been tested.
fn calls_all(interface: &Interface, names: &BTreeSet<String>) -> Result<(), Error> {
    let called = interface.tested_names();
    match names.iter().find(|name| !called.contains(name.as_str())) {
        Some(name) => Err(Error::Uncallable(name.clone())),
        None if names.is_empty() => Err(Error::NoFunction),
        None => Ok(()),
    }
}

impl<'a> Generator<'a> {
    fn new(world: &'a World<'a>, request: &'a Request<'a>) -> Self {
        let (mut kinds, mut signatures) = (Kinds::new(world), calls::signatures(world));
        for signature in &mut signatures {
            signature.is_muted &= !(request.is_adapter && signature.purpose == Purpose::Tested);
            if let Some(("result::Result", inner)) = world.normalise(&signature.output).as_std() {
                kinds.errors.extend(inner.get(1).and_then(|error| error.head()).cloned());
            }
        }
        let mut instances = calls::instantiate(world, &signatures, &kinds, request.is_target);
        let is_near = |instance: &Instance| is_near_change(request, &signatures[instance.signature]);
        instances.sort_by_key(|it| (it.rank.div_ceil(if is_near(it) { 2 } else { 1 }), !is_near(it)));
        let firsts = instances.iter().filter(|instance| instance.rank == 0).count();
        tracing::debug!(
            name = world.own.name,
            signatures = signatures.len(),
            instances = instances.len(),
            firsts,
            "chose instances"
        );
        // A harness for some targets is cut down later, and may need any of these.
        if !instances.iter().any(|it| (request.is_target)(&signatures[it.signature].name)) {
            instances.truncate((firsts + firsts / 8).clamp(USUAL_CALLS, MOST_CALLS));
        }
        let calls = instances
            .into_iter()
            .map(|instance| Call { instance, care: Some(Care::Usual), id: None })
            .collect();
        Generator {
            request,
            kinds,
            signatures,
            calls,
            helpers: code::helpers(world),
            failed_constants: HashSet::new(),
        }
    }

    fn interface(&mut self) -> Interface {
        let (mut functions, mut ids): (Vec<Function>, HashSet<u32>) = Default::default();
        for call in &mut self.calls {
            let (signature, instance) = (&self.signatures[call.instance.signature], &call.instance);
            let function = call
                .care
                .and_then(|care| Writer { kinds: &self.kinds, signature, instance, care }.function());
            let function = function.filter(|function| ids.insert(function.id));
            call.id = function.as_ref().map(|function| function.id);
            functions.extend(function.map(|function| Function {
                is_near_change: is_near_change(self.request, signature),
                examples: seeds::examples_in(&signature.docs),
                ..function
            }));
        }
        functions.sort_by_key(|function| function.id);
        let kinds = self.kinds_named_by(&functions);
        let Request { versions, is_adapter, .. } = self.request;
        let whole = Interface {
            stands_alone: false,
            functions,
            kinds,
            helpers: self.helpers.clone(),
            versions: versions.clone(),
            is_adapter: *is_adapter,
        };
        // A call that needs a value which nothing makes would only take time to compile.
        let steps = Makers::of(&whole).steps;
        let callable =
            whole.only(|function| whole.position(function.id).is_some_and(|at| steps[at].is_some()));
        match focus::around(&callable, self.request.is_target) {
            Some(focused) => focused,
            None => callable.only(|_| !self.request.needs_target),
        }
    }

    fn kinds_named_by(&self, functions: &[Function]) -> Vec<Kind> {
        /// A generic type's fields can name ever larger types.
        const MOST_KINDS: usize = 4 * MOST_CALLS;
        let mut pending: Vec<usize> =
            functions.iter().flat_map(|function| &function.kinds).copied().collect();
        let mut kinds: Vec<Kind> = Vec::new();
        while let Some(number) = pending.pop() {
            kinds.resize(self.kinds.count(), Kind::default());
            if kinds[number].name.is_empty() {
                let name =
                    self.kinds.world.write(&self.kinds.ty(number), Lifetimes::Written).unwrap_or_default();
                let is_endless = number > MOST_KINDS || self.kinds.ty(number).size() > 256;
                let observers = if is_endless { Vec::new() } else { self.kinds.observers(number) };
                pending.extend(observers.iter().flat_map(|observer| &observer.kinds));
                kinds[number] = Kind { name, observers };
            }
        }
        kinds.resize(self.kinds.count(), Kind::default());
        kinds
    }

    /// Returns whether anything changed.
    fn refuse(&mut self, interface: &Interface, complaints: &[Complaint], is_late: bool) -> bool {
        let source = HarnessSource::of(interface);
        let item_of = |complaint: &Complaint| complaint.lines.iter().find_map(|&line| source.item_at(line));
        let blamed: Vec<(HarnessItem, &Complaint)> =
            complaints.iter().filter_map(|it| Some((item_of(it)?, it))).collect();
        let bad_kinds: BTreeSet<usize> = blamed
            .iter()
            .filter_map(|(item, _)| if let HarnessItem::Kind(it) = item { Some(*it) } else { None })
            .collect();
        let mut retried = HashSet::new();
        for &(item, complaint) in &blamed {
            match item {
                HarnessItem::Helper(at) => self.helpers.retain(|helper| *helper != interface.helpers[at]),
                HarnessItem::Kind(kind) => {
                    tracing::debug!(kind = interface.kinds[kind].name, complaint.message, "refused");
                    self.kinds.refused.insert(kind);
                }
                HarnessItem::Observer { kind, observer } => {
                    let observer = &interface.kinds[kind].observers[observer];
                    if observer.kinds.is_disjoint(&bad_kinds) {
                        self.kinds.refused_observers.insert((kind, observer.code.clone()));
                    }
                }
                // One that names a bad kind may do without it.
                HarnessItem::Function(at) if !interface.functions[at].kinds.is_disjoint(&bad_kinds) => {}
                HarnessItem::Function(at) => {
                    let function = &interface.functions[at];
                    tracing::debug!(function.call, complaint.message, function.code, "refused");
                    let may_mend = !is_late && may_be_mended(complaint);
                    if retried.insert(at) || !may_mend {
                        self.demote(function.id, may_mend);
                    }
                }
            }
        }
        self.refuse_unsound_types(interface, &source, complaints)
            || !blamed.is_empty()
            || self.refuse_by_name(complaints)
    }

    /// The compiler blames a constant that panics on only the first call that uses it. If it fails again with
    /// that call gone, the type's own parameters are at fault, and all calls on the type are dropped.
    fn refuse_unsound_types(
        &mut self,
        interface: &Interface,
        source: &HarnessSource,
        complaints: &[Complaint],
    ) -> bool {
        let mut failed = HashSet::new();
        for complaint in complaints {
            let call = match complaint.lines.iter().find_map(|&line| source.item_at(line)) {
                Some(HarnessItem::Function(at)) => &interface.functions[at].call,
                _ => "",
            };
            failed.extend(late_errors::failed_constants(complaint, call));
        }
        let mut is_any_dropped = false;
        for constant in &failed & &self.failed_constants {
            tracing::debug!(constant.ty, constant.message, "refused");
            let names_it = |function: &&Function| {
                let kinds = function.kinds.iter().map(|&kind| &interface.kinds[kind].name);
                kinds.chain([&function.code]).any(|code| constant.is_named_in(code))
            };
            for function in interface.functions.iter().filter(names_it) {
                self.demote(function.id, false);
                is_any_dropped = true;
            }
        }
        self.failed_constants.extend(failed);
        is_any_dropped
    }

    fn demote(&mut self, id: u32, may_mend: bool) {
        for call in self.calls.iter_mut().filter(|call| call.id == Some(id)) {
            call.care = match call.care.filter(|_| may_mend) {
                Some(Care::Usual) => Some(Care::Lending),
                Some(Care::Lending) => Some(Care::Wary),
                _ => None,
            };
        }
    }

    /// An error that comes only as code is generated may point nowhere but into the crate. Then the generic calls
    /// that it names are dropped, or failing that the later half of all generic calls.
    fn refuse_by_name(&mut self, complaints: &[Complaint]) -> bool {
        let mut generic: Vec<&mut Call> =
            self.calls.iter_mut().filter(|it| it.id.is_some() && !it.instance.bindings.is_empty()).collect();
        let is_named = |call: &&mut Call| {
            let name = last_segment(&self.signatures[call.instance.signature].name);
            complaints.iter().any(|it| {
                [format!("::{name}`"), format!("::{name}::<")].iter().any(|end| it.message.contains(end))
            })
        };
        match generic.iter().any(is_named) {
            true => generic.retain(is_named),
            false => drop(generic.drain(..generic.len() / 2)),
        }
        generic.iter_mut().for_each(|call| call.care = None);
        !generic.is_empty()
    }
}

fn may_be_mended(complaint: &Complaint) -> bool {
    match complaint.code.as_deref() {
        Some(code) => BORROWING.contains(&code) || code == MISCOUNTED,
        None => complaint.message.contains("lifetime"),
    }
}

/// rustdoc names a file as the compiler was given it.
fn is_near_change(request: &Request, signature: &Signature) -> bool {
    request.changed_files.iter().any(|file| signature.file.ends_with(file))
}
