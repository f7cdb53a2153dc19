//! A crate is compiled again only if something that shapes it has changed.

use std::fs;

use crate::yard::{Yard, crate_of};

const INNER: &str = r#"
#[inline(never)]
pub fn number() -> u32 {
    std::hint::black_box(1) + 10 * cfg!(feature = "ten") as u32 + 100 * cfg!(hundred) as u32
}
"#;

fn lay_out(yard: &Yard, side: &str, factor: u32) {
    yard.package(&format!("{side}/inner"), "[features]\nten = []", INNER);
    let manifest = "[dependencies]\ninner.path = '../inner'\n[features]\nten = ['inner/ten']";
    let code = format!("pub fn answer() -> u32 {{ inner::number() * {factor} }}");
    yard.package(&format!("{side}/top"), manifest, &code);
}

#[track_caller]
fn assert_run(yard: &Yard, side: &str, answer: &str, compiled: &str) {
    assert_eq!(yard.run(side), (answer.to_owned(), compiled.to_owned()));
}

#[test]
fn another_run_folder_or_side_compiles_only_what_differs() {
    let yard = Yard::new();
    lay_out(&yard, "old", 1);
    assert_run(&yard, "old", "1", "inner top wrapper");
    let resolutions = yard.files("resolutions");
    assert!(!resolutions.is_empty());
    assert_run(&yard, "old", "1", "");

    lay_out(&yard, "far/copy", 1);
    assert_run(&yard, "far/copy", "1", "");
    // Each still gets a file of its own, or one process would load them with one set of statics.
    let workshop = yard.workshop();
    let library = |side| yard.build_in(&workshop, side).unwrap().library();
    assert_ne!(library("old"), library("far/copy"));
    assert_eq!(library("far/copy"), library("far/copy"));

    fs::remove_dir_all(yard.path("old")).unwrap();
    lay_out(&yard, "new", 2);
    assert_run(&yard, "new", "2", "top wrapper");
    assert_eq!(yard.files("resolutions"), resolutions, "Cargo was asked again");

    // The library names the copy that was compiled, though that was made from another folder.
    let plan = yard.resolve(&workshop, "new");
    let inner = plan.linked("inner").next().unwrap();
    assert_eq!(inner.folder, yard.path("new/inner"));
    let artifact = yard.build("new").unwrap();
    let copy = artifact.compiled_in(inner).unwrap();
    assert_eq!(fs::read_to_string(copy.join("src/lib.rs")).unwrap(), INNER);
    let bytes = fs::read(artifact.library()).unwrap();
    assert!(memchr::memmem::find(&bytes, copy.as_os_str().as_encoded_bytes()).is_some());
}

#[test]
fn a_changed_source_feature_or_flag_compiles_the_dependency_again() {
    let mut yard = Yard::new();
    lay_out(&yard, "a", 1);
    assert_run(&yard, "a", "1", "inner top wrapper");
    yard.write("a/inner/src/lib.rs", &INNER.replace("(1)", "(2)"));
    assert_run(&yard, "a", "2", "inner top wrapper");
    yard.features.push("ten".to_owned());
    assert_run(&yard, "a", "12", "inner top wrapper");
    yard.cfg.push("hundred".to_owned());
    assert_run(&yard, "a", "112", "inner top wrapper");
}

#[test]
fn a_cut_file_is_made_again() {
    let yard = Yard::new();
    lay_out(&yard, "a", 1);
    assert_run(&yard, "a", "1", "inner top wrapper");
    let cut = |file| fs::File::options().write(true).open(file).unwrap().set_len(20).unwrap();
    let is_chosen = |file: &_| matches!(crate_of(file).as_deref(), Some("wrapper" | "inner"));
    yard.files("builds").into_keys().filter(|file| is_chosen(file)).for_each(cut);
    for kind in ["sources", "resolutions"] {
        yard.files(kind).into_keys().filter(|file| !file.ends_with("seal")).for_each(cut);
    }
    assert_run(&yard, "a", "1", "inner wrapper");
}
