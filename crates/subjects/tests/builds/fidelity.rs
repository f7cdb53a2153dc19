//! We run the compiler and build scripts ourselves, so a crate must see what it would see under Cargo.

use std::process::Command;

use crate::yard::Yard;

const NATIVE_SCRIPT: &str = r#"
fn main() {
    println!("cargo:old-style=a");
    println!("cargo::metadata=new_style=b");
}
"#;

/// Writes down its variables, but for those that name a folder, a tool, or our flags.
const TOP_SCRIPT: &str = r#"
fn main() {
    let prefixes = ["CARGO_CFG_", "CARGO_FEATURE_", "CARGO_PKG_", "DEP_", "TARGET", "HOST", "PROFILE", "OPT_LEVEL", "DEBUG"];
    let variables = std::env::vars().filter(|(name, _)| prefixes.iter().any(|prefix| name.starts_with(prefix)));
    let mut lines: Vec<String> = variables.map(|(name, value)| format!("{name}={value}")).collect();
    lines.sort();
    lines.push(format!("in the script: {}", both::features()));
    lines.push(std::fs::read_to_string("data.txt").unwrap());
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/seen", lines.join("\n")).unwrap();
    println!("cargo::rustc-cfg=scripted");
    println!("cargo:rustc-env=FROM_SCRIPT=c=d");
}
"#;

const TOP: &str = r#"
pub fn answer() -> String {
    let facts = (cfg!(scripted), cfg!(debug_assertions), env!("FROM_SCRIPT"), env!("CARGO_CRATE_NAME"));
    let others = (both::features(), renamed::VERSION, seven::seven!(), include_str!("../../README.md"));
    format!("{}\n{facts:?}\n{others:?}", include_str!(concat!(env!("OUT_DIR"), "/seen")))
}
"#;

const TOP_MANIFEST: &str = "authors = ['A', 'B']\ndescription.workspace = true
[features]\ndefault = ['with-dash']\nwith-dash = []
[dependencies]
renamed = { package = 'native-sys', path = '../native-sys' }
both = { path = '../both', features = ['linked'] }
seven.path = '../seven'
[build-dependencies]\nboth = { path = '../both', features = ['scripted'] }";

#[test]
fn a_crate_sees_what_cargo_would_show_it() {
    let yard = Yard::new();
    yard.write(
        "a/Cargo.toml",
        "[workspace]\nmembers = ['top']\nresolver = '2'\npackage.description = 'Shared'",
    );
    yard.write("a/README.md", "above");
    yard.package(
        "a/native-sys",
        "links = 'na-tive'",
        "pub const VERSION: &str = env!(\"CARGO_PKG_VERSION\");",
    );
    yard.write("a/native-sys/build.rs", NATIVE_SCRIPT);
    let both = "pub fn features() -> u8 { cfg!(feature = \"linked\") as u8 + 2 * cfg!(feature = \"scripted\") as u8 }";
    yard.package("a/both", "[features]\nlinked = []\nscripted = []", both);
    let seven = "use proc_macro::TokenStream;\n#[proc_macro]\npub fn seven(_: TokenStream) -> TokenStream { \"7\".parse().unwrap() }";
    yard.package("a/seven", "[lib]\nproc-macro = true", seven);
    yard.package("a/top", TOP_MANIFEST, TOP);
    yard.write("a/top/build.rs", TOP_SCRIPT);
    yard.write("a/top/data.txt", "beside");
    yard.write("a/top/examples/show.rs", "fn main() { print!(\"{}\", top::answer()) }");
    let (ours, _) = yard.run("a");

    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--offline", "--release", "--example", "show"]).current_dir(yard.path("a"));
    cargo.env_clear().envs(
        ["PATH", "HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"]
            .iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?))),
    );
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(ours.contains("DEP_NA_TIVE_OLD_STYLE=a"), "{ours}");
    assert_eq!(ours, String::from_utf8(output.stdout).unwrap());
}
