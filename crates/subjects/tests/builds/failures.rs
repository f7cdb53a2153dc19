//! A failed build says whose fault it is, as data.

use dissent_subjects::{BuildFault, CrateId, Error};

use crate::yard::Yard;

const TOP: &str = "pub fn answer() -> u32 { 1 }";

fn id(name: &str) -> CrateId {
    CrateId { name: name.to_owned(), version: "1.2.3".parse().unwrap() }
}

/// The fault, and whether something was blocked.
#[track_caller]
fn failure(yard: &Yard) -> (BuildFault, bool) {
    match yard.build("a") {
        Err(Error::Build { fault, blocked, is_confined: true, .. }) => (*fault, blocked.is_some()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_adapter_the_release_and_its_dependency_are_told_apart() {
    let yard = Yard::new();
    let manifest = "[dependencies]\nunder.path = '../under'";
    yard.package("a/under", "", "not rust");
    yard.package("a/top", manifest, TOP);
    assert_eq!(failure(&yard), (BuildFault::Crate(id("under")), false));
    let message = yard.build("a").unwrap_err().to_string();
    assert!(message.contains(yard.path("a/under/src/lib.rs").to_str().unwrap()), "{message}");

    yard.package("a/under", "", "");
    // A crate's own words can't pass it off as the adapter, or as the machine.
    yard.package("a/top", manifest, "compile_error!(\"could not compile `dissent-subject`\");");
    assert_eq!(failure(&yard), (BuildFault::Crate(id("top")), false));
    yard.package("a/top", manifest, "pub fn renamed() {}");
    assert!(matches!(failure(&yard), (BuildFault::Adapter(_), false)));
}

#[test]
fn a_blocked_build_script_or_macro_is_named() {
    let yard = Yard::new();
    yard.write("note", "harmless");
    let read = format!("std::fs::read({:?}).unwrap();", yard.path("note"));

    yard.package("a/under", "", "");
    yard.write("a/under/build.rs", &format!("fn main() {{ {read} }}"));
    yard.package("a/top", "[dependencies]\nunder.path = '../under'", TOP);
    assert_eq!(failure(&yard), (BuildFault::BuildScript(id("under")), true));

    let code = format!(
        "use proc_macro::TokenStream;\n#[proc_macro]\npub fn peek(code: TokenStream) -> TokenStream {{ {read} code }}"
    );
    yard.package("a/nosy", "[lib]\nproc-macro = true", &code);
    yard.package("a/top", "[dependencies]\nnosy.path = '../nosy'", &format!("nosy::peek!();\n{TOP}"));
    assert_eq!(failure(&yard), (BuildFault::ProcMacro(id("nosy")), true));
}
