//! Finds the tests that a fix brought, and puts one into a copy of a release, where it can reach private items.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use dissent_engine::files;
use dissent_source::words_of;
use dissent_subjects::{files_of, write_atomically};
use syn::spanned::Spanned;
use syn::{Item, ItemFn};
use toml::Table;

use crate::excerpt::{Excerpt, excerpt};

const ROOT: &str = "src/lib.rs";
const FILE_LIMIT_MIB: u64 = 4;
/// It is added to the crate's root. A method of it can be written in any module, however private.
pub const ENTRY: &str = "DissentTest";
/// A test has the standard library, and what it prints is of no interest.
const PRELUDE: &str = "extern crate std;
use self::std::prelude::v1::*;
macro_rules! println { ($($any:tt)*) => {} }
macro_rules! eprintln { ($($any:tt)*) => {} }";

pub struct Test {
    pub name: String,
    /// These two are relative to the crate: where it is written, and the file of the module that it tests.
    pub file: PathBuf,
    host: PathBuf,
    /// The function alone.
    pub source: String,
    pub should_panic: bool,
    pub features: Vec<String>,
    /// With the imports and the helpers that it needs.
    module: String,
}

/// Those of the `fixed` release that the `affected` one doesn't have in the same words.
pub fn new_tests(affected: &Path, fixed: &Path) -> Vec<Test> {
    let mut tests = Vec::new();
    for path in files_of(fixed).filter(|path| path.extension() == Some("rs".as_ref())) {
        let file = path.strip_prefix(fixed).unwrap_or(&path);
        let [before, text] =
            [affected, fixed].map(|it| files::read_text(&it.join(file), FILE_LIMIT_MIB).unwrap_or_default());
        let parsed =
            (text != before && text.contains("#[test]")).then(|| syn::parse_file(&text).ok()).flatten();
        let Some(parsed) = parsed else { continue };
        let mut found = match host_of_test_file(fixed, file) {
            Some(host) => tests_in(&text, &parsed.items, file, &host),
            None => Vec::new(),
        };
        for item in parsed.items.iter().filter(|_| file.starts_with("src")) {
            if let Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) = item {
                found.extend(tests_in(&text, items, file, file));
            }
        }
        tests.extend(found.into_iter().filter(|test| !before.contains(&test.source)));
    }
    tests
}

/// `None` unless the file holds only tests.
fn host_of_test_file(folder: &Path, file: &Path) -> Option<PathBuf> {
    if file.starts_with("tests") {
        return Some(ROOT.into());
    }
    let parent = file.parent().filter(|_| file.ends_with("tests.rs") || file.ends_with("test.rs"))?;
    [parent.join("mod.rs"), parent.with_extension("rs"), parent.join("lib.rs")]
        .into_iter()
        .find(|it| folder.join(it).is_file())
}

fn tests_in(text: &str, items: &[Item], file: &Path, host: &Path) -> Vec<Test> {
    let has = |function: &ItemFn, name: &str| function.attrs.iter().any(|it| it.path().is_ident(name));
    let is_helper = |item: &&Item| match item {
        Item::Fn(function) => !has(function, "test"),
        Item::Macro(definition) => definition.ident.is_some(),
        other => !matches!(other, Item::Mod(_) | Item::ExternCrate(_)),
    };
    let helpers: Vec<Item> = items.iter().filter(is_helper).cloned().collect();
    let mut tests = Vec::new();
    for item in items {
        let Item::Fn(function) = item else { continue };
        if !has(function, "test") || has(function, "ignore") {
            continue;
        }
        let (whole, start) = (function.span().byte_range(), function.sig.span().byte_range().start);
        let (attributes, source) = (&text[whole.start..start], &text[start..whole.end]);
        let Excerpt { imports, items } = excerpt(text, &helpers, words_of(source).collect());
        let imports: String = imports.iter().map(|path| format!("use {path};\n")).collect();
        let features = attributes.split("feature = \"").skip(1).filter_map(|rest| rest.split('"').next());
        tests.push(Test {
            name: function.sig.ident.to_string(),
            file: file.to_owned(),
            host: host.to_owned(),
            source: source.to_owned(),
            should_panic: has(function, "should_panic"),
            features: features.map(str::to_owned).collect(),
            module: format!("{imports}{}\n{source}", items.join("\n")),
        });
    }
    tests
}

impl Test {
    /// Copies a `release` into `copy`, and adds the test. `fixed` has the manifest that says what else it needs.
    pub fn graft(&self, release: &Path, fixed: &Path, copy: &Path, crate_name: &str) -> Result<()> {
        for file in files_of(release) {
            write_atomically(&copy.join(file.strip_prefix(release)?), &fs::read(&file)?)?;
        }
        let append = |file: &Path, text: String| -> Result<()> {
            let before = files::read_text(&copy.join(file), FILE_LIMIT_MIB)?;
            Ok(write_atomically(&copy.join(file), format!("{before}\n{text}\n").as_bytes())?)
        };
        let (name, module) = (&self.name, &self.module);
        let run = format!(
            "impl crate::{ENTRY} {{ pub fn run() {{ use self::std::process::*; assert!({name}().report() == ExitCode::SUCCESS) }} }}"
        );
        append(
            &self.host,
            format!("#[allow(warnings)] mod dissent_test {{\n{PRELUDE}\n{module}\n{run}\n}}"),
        )?;
        let own_name = if self.file.starts_with("tests") {
            format!("extern crate self as {crate_name};")
        } else {
            String::new()
        };
        append(ROOT.as_ref(), format!("{own_name} #[doc(hidden)] pub struct {ENTRY};"))?;
        self.add_dependencies(fixed, copy)
    }

    /// The development dependencies that it names become real ones.
    fn add_dependencies(&self, fixed: &Path, copy: &Path) -> Result<()> {
        let read = |folder: &Path| -> Result<Table> {
            files::parse_toml(&files::read_text(&folder.join("Cargo.toml"), FILE_LIMIT_MIB)?)
        };
        let (mut manifest, named) = (read(copy)?, BTreeSet::from_iter(words_of(&self.module)));
        let for_tests =
            read(fixed)?.remove("dev-dependencies").and_then(|it| it.as_table().cloned()).unwrap_or_default();
        let own = manifest.entry("dependencies").or_insert(Table::new().into());
        let own = own.as_table_mut().context("the manifest's dependencies are no table")?;
        for (name, entry) in
            for_tests.into_iter().filter(|(name, _)| named.contains(name.replace('-', "_").as_str()))
        {
            own.entry(name).or_insert(entry);
        }
        Ok(write_atomically(&copy.join("Cargo.toml"), manifest.to_string().as_bytes())?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_test_is_taken_with_its_helper_and_its_feature_and_an_old_one_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let old = "#[test] fn old() { other() } fn other() {}";
        let new = "#[test] #[cfg(feature = \"x\")] fn new() { helper() } fn helper() {}";
        for (side, tests) in [("a", old.to_owned()), ("b", format!("{old} {new}"))] {
            let source = format!("#[cfg(test)] mod tests {{ use super::*; {tests} }}");
            write_atomically(&folder.path().join(side).join("src/m.rs"), source.as_bytes()).unwrap();
        }
        let [test] = &new_tests(&folder.path().join("a"), &folder.path().join("b"))[..] else { panic!() };
        assert_eq!(test.module, "use super::*;\nfn helper() {}\nfn new() { helper() }");
        assert_eq!((&test.host, &test.features[..]), (&"src/m.rs".into(), &["x".to_owned()][..]));
    }
}
