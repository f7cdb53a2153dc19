//! Says which declarations a run used: those in which code ran, those that such code names, and
//! those that these name in turn.

use std::collections::{HashMap, HashSet};

use super::counts::Counts;
use super::names::{Id, Mention, Names};
use crate::package::{Package, Site};
use crate::source::{Declared, Kind, Role, Source};

/// Who names what, in one package.
#[derive(Default)]
pub struct Graph {
    /// Sets of declarations, of which a name may mean any.
    meanings: Vec<Vec<Id>>,
    /// For each file, the tokens of code that name something, each with an index into `meanings`.
    in_code: Vec<Vec<(usize, usize)>>,
    /// What a declaration names, as indices into `meanings`.
    in_declarations: HashMap<Id, Vec<usize>>,
    /// What is used whenever a declaration is, without being named by it.
    companions: HashMap<Id, Vec<Id>>,
}

/// The declarations that one run used.
#[derive(Default)]
pub struct Used {
    all: HashSet<Id>,
    /// The `const fn`s that a used constant names. The compiler ran these, and kept no counts.
    evaluated: HashSet<Id>,
}

impl Graph {
    pub fn of(package: &Package) -> Graph {
        let mut names = Names::of(package);
        let mut graph = Graph::default();
        for file in 0..package.files.len() {
            graph.note_mentions(package, file, &mut names);
            for index in 0..package.files[file].source.outline.declarations.len() {
                graph.note_declaration(package, Id { file, index }, &mut names);
            }
        }
        for (name, sites) in &package.code_sites {
            let Some(file) = package.find(name) else { continue };
            let whole = Id { file, index: 0 };
            for site in sites {
                let source = &package.files[site.file].source;
                let owner = Id { file: site.file, index: source.owners[site.token] };
                // An included expression is used where it stands, and a module when its contents are.
                names.meanings.push(vec![whole]);
                match owner.get(package).what {
                    Declared::Module | Declared::MacroCall { .. } => graph.accompany(whole, owner),
                    _ => graph.note_mention(source, *site, names.meanings.len() - 1),
                }
            }
        }
        Graph { meanings: names.meanings, ..graph }
    }

    fn note_mentions<'a>(&mut self, package: &'a Package, file: usize, names: &mut Names<'a>) {
        let source = &package.files[file].source;
        self.in_code.push(Vec::new());
        for token in source.all().filter(|&at| source.tokens[at].kind == Kind::Word) {
            let qualifier =
                (token >= 3 && source.reads(token - 2, &[":", ":"])).then(|| source.spelling(token - 3));
            let name = source.spelling(token).trim_start_matches("r#");
            // An item's own name is no use of its namesakes.
            let owner = source.owner(token);
            let is_own = qualifier.is_none()
                && owner.path.ends_with(name)
                && owner.names.iter().any(|own| own == name);
            let module = Id { file, index: source.owners[token] }.module(package);
            if !is_own && let Some(meaning) = names.resolve(Mention { module, qualifier, name }) {
                self.note_mention(source, Site { file, token }, meaning);
            }
        }
    }

    fn note_mention(&mut self, source: &Source, site: Site, meaning: usize) {
        let role = source.roles[site.token];
        let what = &source.owner(site.token).what;
        let is_counted = role == Role::Code && matches!(what, Declared::Function { .. });
        if is_counted {
            self.in_code[site.file].push((site.token, meaning));
        }
        if role != Role::Exempt && (!is_counted || source.owner(site.token).is_const_fn()) {
            let owner = Id { file: site.file, index: source.owners[site.token] };
            self.in_declarations.entry(owner).or_default().push(meaning);
        }
    }

    fn note_declaration<'a>(&mut self, package: &'a Package, id: Id, names: &mut Names<'a>) {
        let declaration = id.get(package);
        let parent = Id { index: declaration.parent, ..id };
        match (&declaration.what, &parent.get(package).what) {
            (_, Declared::Function { .. }) | (Declared::Import(_), _) => {}
            (Declared::Other, Declared::Impl { of_trait: true }) => {
                // Generic code in other crates reads these.
                self.accompany(id, parent);
                self.accompany(parent, id);
            }
            _ => self.accompany(id, parent),
        }
        match &declaration.what {
            Declared::MacroCall { name } => {
                for definition in names.macros(name) {
                    self.accompany(definition, id);
                }
            }
            Declared::Import(import) => {
                if let [.., qualifier, name] = &import.target[..]
                    && !["alloc", "core", "std"].contains(&import.target[0].as_str())
                    && let Some(meaning) =
                        names.resolve(Mention { module: parent, qualifier: Some(qualifier), name })
                {
                    self.in_declarations.entry(id).or_default().push(meaning);
                }
            }
            _ => {}
        }
    }

    fn accompany(&mut self, used: Id, companion: Id) {
        self.companions.entry(used).or_default().push(companion);
    }

    /// `counts` has an entry for each file in which anything ran. Nothing is used in a file that is
    /// `left_out` of the build, whatever it shares a name with.
    pub fn used(&self, package: &Package, counts: &[Option<Counts>], left_out: &[bool]) -> Used {
        let mut used = Used::default();
        let mut pending = Vec::new();
        let mut named_by_code = HashSet::new();
        for (file, counts) in counts.iter().enumerate() {
            let Some(counts) = counts else { continue };
            let source = &package.files[file].source;
            pending.extend(counts.tokens_that_ran().map(|at| Id { file, index: source.owners[at] }));
            pending.dedup();
            let mentions = self.in_code[file].iter().filter(|(token, _)| counts.ran(*token));
            named_by_code.extend(mentions.map(|&(_, meaning)| meaning));
        }
        let named = named_by_code.into_iter().flat_map(|meaning| &self.meanings[meaning]);
        pending.extend(named.filter(|&&id| !is_function(package, id)));

        let mut followed = HashSet::new();
        while let Some(id) = pending.pop() {
            if left_out[id.file] {
                continue;
            }
            if used.all.insert(id) {
                pending.extend(self.companions.get(&id).into_iter().flatten());
            }
            // Where a function ran, its counts have said which of its names were reached.
            if is_function(package, id) && !used.evaluated.contains(&id) {
                continue;
            }
            for &meaning in self.in_declarations.get(&id).into_iter().flatten() {
                if followed.insert(meaning) {
                    let meant = &self.meanings[meaning];
                    used.evaluated
                        .extend(meant.iter().filter(|&&id| is_function(package, id) && !left_out[id.file]));
                    pending.extend(meant);
                }
            }
        }
        used
    }
}

impl Used {
    pub fn contains(&self, id: Id) -> bool {
        self.all.contains(&id)
    }

    /// Whether a token lies in code that was used, though the compiler keeps no counts there: an
    /// expression that a macro expands to, or a `const fn` that gave a constant its value.
    pub fn stands_in_for_counts(&self, source: &Source, site: Site) -> bool {
        let owner = Id { file: site.file, index: source.owners[site.token] };
        self.evaluated.contains(&owner)
            || source.roles[site.token] == Role::Unmeasured && self.contains(owner)
    }
}

fn is_function(package: &Package, id: Id) -> bool {
    matches!(id.get(package).what, Declared::Function { .. })
}
