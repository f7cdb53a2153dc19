//! A crate's modules, and where each name that they mention is defined.
//!
//! Paths are read from tokens, so those inside macros count. Items under `#[cfg(test)]` don't.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, ItemMod, UseTree};

/// A path's segments. A module's own path starts under `crate`, which is the empty one.
pub type Segments = Vec<String>;

/// Imports can lead in a circle, as `use hex;` does. No real chain of them is this long.
const LONGEST_CHAIN: usize = 6;

pub struct Modules(BTreeMap<Segments, Module>);

/// One module names something that another defines. An inline module counts as its file's.
pub struct Reference {
    pub from: Segments,
    pub to: Segments,
    /// The file and line, and the path as it is written there.
    pub place: String,
}

#[derive(Default)]
struct Module {
    file: PathBuf,
    /// The module whose file this one is in: itself, unless it is inline.
    owner: Segments,
    items: BTreeSet<String>,
    imports: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    mentions: Vec<Mention>,
}

struct Mention {
    path: Segments,
    line: usize,
    is_import: bool,
}

enum Target {
    Module(Segments),
    ItemIn(Segments),
}

impl Modules {
    pub fn read(top: &Path, root_file: &Path) -> Self {
        let mut modules = Modules(BTreeMap::new());
        modules.read_file(top, root_file, root_file.parent().unwrap(), Vec::new());
        modules
    }

    pub fn references(&self) -> Vec<Reference> {
        let mut references = Vec::new();
        for (path, module) in &self.0 {
            for mention in &module.mentions {
                let Some(to) = self.definer(path, mention) else { continue };
                let to = self.0[&to].owner.clone();
                if to != module.owner {
                    let place =
                        format!("{}:{} {}", module.file.display(), mention.line, mention.path.join("::"));
                    references.push(Reference { from: module.owner.clone(), to, place });
                }
            }
        }
        references
    }

    fn definer(&self, within: &Segments, mention: &Mention) -> Option<Segments> {
        // A lone word is most often a variable. If it was imported by name, the import has counted.
        let is_lone_word = mention.path.len() == 1 && !mention.is_import;
        if is_lone_word && self.0[within].imports.contains_key(&mention.path[0]) {
            return None;
        }
        match self.resolve(within, &mention.path, 0)? {
            Target::ItemIn(module) => Some(module),
            // To name a module that one is inside, as `pub(in crate::a)` does, uses nothing of it.
            Target::Module(module) if is_lone_word || within.starts_with(&module) => None,
            Target::Module(module) => Some(module),
        }
    }

    /// None for what another crate defines.
    fn resolve(&self, within: &Segments, path: &[String], depth: usize) -> Option<Target> {
        let mut module = within.clone();
        for (index, segment) in path.iter().enumerate() {
            match segment.as_str() {
                "crate" => module.clear(),
                "self" => {}
                "super" => drop(module.pop()?),
                name => match self.look_up(&module, name, index + 1 == path.len(), depth)? {
                    Target::Module(inner) => module = inner,
                    item => return Some(item),
                },
            }
        }
        Some(Target::Module(module))
    }

    fn look_up(&self, within: &Segments, name: &str, is_last: bool, depth: usize) -> Option<Target> {
        if depth > LONGEST_CHAIN {
            return None;
        }
        let module = &self.0[within];
        let child = [within.as_slice(), &[name.to_owned()]].concat();
        // A function may have the name of a module. Only the module can have more after it.
        let is_shared = module.items.contains(name) || module.imports.contains_key(name);
        if self.0.contains_key(&child) && !(is_last && is_shared) {
            return Some(Target::Module(child));
        }
        if module.items.contains(name) {
            return Some(Target::ItemIn(within.clone()));
        }
        if let Some(path) = module.imports.get(name) {
            return self.resolve(within, path, depth + 1);
        }
        // Where a glob starts is not looked for through the globs, which would take exponential time.
        for glob in module.globs.iter().filter(|glob| self.is_in_scope(within, &glob[0])) {
            if let Some(Target::Module(source)) = self.resolve(within, glob, depth + 1)
                && let Some(target) = self.look_up(&source, name, is_last, depth + 1)
            {
                return Some(target);
            }
        }
        None
    }

    fn is_in_scope(&self, within: &Segments, name: &String) -> bool {
        ["crate", "self", "super"].contains(&name.as_str())
            || self.0[within].imports.contains_key(name)
            || self.0.contains_key(&[within.as_slice(), std::slice::from_ref(name)].concat())
    }

    /// `folder` is where its children's files are.
    fn read_file(&mut self, top: &Path, file: &Path, folder: &Path, path: Segments) {
        let text = fs::read_to_string(top.join(file)).unwrap_or_else(|error| panic!("{file:?}: {error}"));
        let parsed = syn::parse_file(&text).unwrap_or_else(|error| panic!("{file:?}: {error}"));
        let module = Module { file: file.to_owned(), owner: path.clone(), ..Module::default() };
        self.read_items(top, module, folder, path, &parsed.items);
    }

    fn read_items(&mut self, top: &Path, mut module: Module, folder: &Path, path: Segments, items: &[Item]) {
        for item in items.iter().filter(|item| !is_for_tests(item)) {
            let Item::Mod(child) = item else {
                module.items.extend(names_defined_by(item));
                module.scan(item.to_token_stream());
                continue;
            };
            let name = child.ident.to_string();
            let inner_folder = folder.join(&name);
            let inner_path = [path.as_slice(), &[name]].concat();
            if let Some((_, items)) = &child.content {
                let inline =
                    Module { file: module.file.clone(), owner: module.owner.clone(), ..Module::default() };
                self.read_items(top, inline, &inner_folder, inner_path, items);
            } else {
                let file = file_of(child, top, &module.file, &inner_folder);
                self.read_file(top, &file, &inner_folder, inner_path);
            }
        }
        self.0.insert(path, module);
    }
}

impl Module {
    /// Notes every import and path. An import inside a function is taken for the whole module's.
    fn scan(&mut self, stream: TokenStream) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let mut next = 0;
        while let Some(token) = tokens.get(next) {
            let is_member = next > 0 && is_dot(&tokens[next - 1]) && !(next > 1 && is_dot(&tokens[next - 2]));
            next += 1;
            let line = token.span().start().line;
            match token {
                TokenTree::Group(group) => self.scan(group.stream()),
                TokenTree::Ident(word) if word == "use" => {
                    let rest = tokens[next..].iter().take_while(|token| token.to_string() != ";");
                    if let Ok(tree) = syn::parse2(rest.clone().cloned().collect()) {
                        self.import(Vec::new(), &tree, line);
                        next += rest.count();
                    }
                }
                TokenTree::Ident(word) if !is_member => {
                    let mut path = vec![word.to_string()];
                    while let Some(segment) = further_segment(&tokens[next..]) {
                        path.push(segment);
                        next += 3;
                    }
                    self.mentions.push(Mention { path, line, is_import: false });
                }
                _ => {}
            }
        }
    }

    fn import(&mut self, mut path: Segments, tree: &UseTree, line: usize) {
        match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree, line);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree, line));
            }
            UseTree::Glob(_) => self.globs.push(path.clone()),
            UseTree::Name(leaf) => {
                path.push(leaf.ident.to_string());
                let name = path.iter().rfind(|segment| *segment != "self").unwrap();
                self.imports.insert(name.clone(), path.clone());
            }
            UseTree::Rename(leaf) => {
                path.push(leaf.ident.to_string());
                self.imports.insert(leaf.rename.to_string(), path.clone());
            }
        }
        self.mentions.push(Mention { path, line, is_import: true });
    }
}

fn is_dot(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(mark) if mark.as_char() == '.')
}

/// The name, if the tokens start with `::name`.
fn further_segment(tokens: &[TokenTree]) -> Option<String> {
    let [TokenTree::Punct(first), TokenTree::Punct(second), TokenTree::Ident(name), ..] = tokens else {
        return None;
    };
    let is_separator = first.as_char() == ':' && first.spacing() == Spacing::Joint && second.as_char() == ':';
    is_separator.then(|| name.to_string())
}

fn is_for_tests(item: &Item) -> bool {
    let tokens = item.to_token_stream().into_iter().map(|token| token.to_string().replace(' ', ""));
    tokens.take_while(|token| token.starts_with(['#', '['])).any(|token| token == "[cfg(test)]")
}

fn names_defined_by(item: &Item) -> Vec<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        Item::Union(item) => &item.ident,
        Item::Macro(item) => match &item.ident {
            Some(name) => name,
            None => return names_after_keywords(item.mac.tokens.clone()),
        },
        _ => return Vec::new(),
    };
    vec![name.to_string()]
}

/// What a macro's call seems to define, as `thread_local!` does.
fn names_after_keywords(stream: TokenStream) -> Vec<String> {
    let words: Vec<String> = stream.into_iter().map(|token| token.to_string()).collect();
    let keywords = ["const", "enum", "fn", "static", "struct", "type"];
    words.windows(2).filter(|pair| keywords.contains(&pair[0].as_str())).map(|pair| pair[1].clone()).collect()
}

fn file_of(child: &ItemMod, top: &Path, parent_file: &Path, folder: &Path) -> PathBuf {
    if let Some(attribute) = child.attrs.iter().find(|attribute| attribute.path().is_ident("path")) {
        let value = attribute.meta.require_name_value().unwrap().value.to_token_stream();
        return parent_file.with_file_name(syn::parse2::<syn::LitStr>(value).unwrap().value());
    }
    let beside = folder.with_extension("rs");
    if top.join(&beside).exists() { beside } else { folder.join("mod.rs") }
}
