//! Each power is found however it is spelt, and what isn't compiled for users never counts.

use std::collections::BTreeSet;

use dissent_source::{Reading, Target, Use};

/// Each file is a name, a line break and its text. Without a name it is the library's root.
fn read(files: &[&str]) -> Reading {
    let folder = tempfile::tempdir().unwrap();
    let manifest = "Cargo.toml\n[package]\nname = 'a'\nversion = '1.0.0'\n\
                    [dependencies]\nsys = { package = 'libc' }\ntokio = '1'\nhelper = '1'\nctor = '1'\ncc = '1'";
    for file in [manifest].iter().chain(files) {
        let named =
            file.split_once('\n').filter(|(name, _)| name.contains('.') && !name.contains([' ', '(']));
        let (name, text) = named.unwrap_or(("src/lib.rs", file));
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    Reading::of(folder.path(), false).unwrap()
}

fn powers(files: &[&str]) -> String {
    let reading = read(files);
    let grave = reading.library.iter().chain(&reading.templates).filter(|it| it.power.is_grave());
    Vec::from_iter(grave.map(|it| it.power.name()).collect::<BTreeSet<_>>()).join(" ")
}

/// What a script does beyond the allow-list, such as `process:sh`, where `?` is a name that is computed.
fn unusual(body: &str) -> String {
    let imports = "use std::{env, fs, io::Write, iter, path::{Path, PathBuf}, process::Command};";
    let reading = read(&["", &format!("build.rs\n{imports}\nfn main() {{ {body} }}")]);
    let show = |usage: &Use| match &usage.target {
        Target::Named(name) => Some(format!("{}:{name}", usage.power.name())),
        Target::Computed => Some(format!("{}:?", usage.power.name())),
        Target::Ordinary | Target::Given => None,
    };
    Vec::from_iter(reading.script.unwrap().uses.iter().filter_map(show).collect::<BTreeSet<_>>()).join(" ")
}

#[test]
fn each_power_is_found_behind_each_disguise() {
    let items = [
        ("network", "net", "TcpStream", "::connect", "socket"),
        ("process", "process", "Command", "::new", "system"),
        ("file", "fs", "File", "::create", "fopen"),
        ("file", "fs", "read", "", "open64"),
        ("environment", "env", "var_os", "", "getenv"),
    ];
    let disguises = [
        "fn f() { ::std::MODULE::ITEM_CALL(\"x\"); }",
        "use std::MODULE::ITEM as Plain; fn f() { Plain_CALL(\"x\"); }",
        "use std::{MODULE::{self as plain}}; fn f() { plain::ITEM_CALL(\"x\"); }",
        "extern crate std as a; use a as b; fn f() { b::MODULE::r#ITEM_CALL(\"x\"); }",
        "use std::MODULE::*; fn f() { ITEM_CALL(\"x\"); }",
        "use std::*; fn f() { MODULE::ITEM_CALL(\"x\"); }",
        "mod a { pub use std::MODULE as plain; } fn f() { crate::a::plain::ITEM_CALL(\"x\"); }",
        "macro_rules! m { () => { std::MODULE::ITEM_CALL(\"x\") } }",
        "macro_rules! m { ($a:ident, $b:ident, $c:ident) => { $a::$b::$c _CALL(\"x\") } } fn f() { m!(std, MODULE, ITEM); }",
        "#[cfg(windows)] fn f() { std::MODULE::ITEM_CALL(\"x\"); }",
        "#[cfg(any(test, feature = \"x\"))] fn f() { std::MODULE::ITEM_CALL(\"x\"); }",
        "#[cfg(not(test))] fn f() { let call = std::MODULE::ITEM_CALL; call(\"x\"); }",
        "#[cfg(test)] use a::b; fn f() { println!(\"{:?}\", 0..std::MODULE::ITEM_CALL(\"x\")); }",
        "fn f() { helper::private::MODULE::ITEM_CALL(\"x\"); }",
        "fn f() { tokio::MODULE::ITEM_CALL(\"x\"); }",
        "extern \"C\" { fn SYMBOL(); }",
        "unsafe extern \"C\" { #[link_name = concat!(\"_\", \"SYMBOL\")] pub safe fn plain(); }",
        "use sys::SYMBOL as plain; fn f() { unsafe { plain() } }",
        "use sys::*; fn f() { unsafe { SYMBOL() } }",
    ];
    for (power, module, item, call, symbol) in items {
        for disguise in disguises {
            let code = disguise.replace("MODULE", module).replace("ITEM", item).replace("_CALL", call);
            assert_eq!(powers(&[&code.replace("SYMBOL", symbol)]), power, "{code}");
        }
    }
}

#[test]
fn the_other_ways_to_a_power_are_found() {
    let table = [
        ("type T = std::fs::File; fn f() { <T>::open(\"x\"); }", "file"),
        ("impl Go for std::fs::File { fn go() { Self::open(\"x\"); } }", "file"),
        ("fn f(p: &std::path::Path) { p.read_dir(); }", "file"),
        ("fn f() { std::os::unix::net::UnixStream::connect(\"x\"); }", "network"),
        ("fn f() { \"a:1\".to_socket_addrs(); }", "network"),
        ("fn f() { paste! { std::[<pro cess>]::Command::new(\"x\"); } }", "unread"),
        ("const A: Option<&str> = option_env!(\"TOKEN\");", "environment"),
        ("#[cfg_attr(windows, link_section = \".CRT$XCU\")] static A: fn() = f;", "before-main"),
        ("#[unsafe(link_section = concat!(\".init\", \"_array\"))] static A: fn() = f;", "before-main"),
        ("use ctor::ctor as early; #[early] fn f() {}", "before-main"),
        ("core::arch::global_asm!(\".section .init_array\");", "before-main"),
        ("fn f() { unsafe { core::arch::asm!(\"syscall\") } }", "system-call"),
        ("fn f() { unsafe { sys::syscall(39) } }", "system-call"),
        ("fn f() { unsafe { sys::dlsym(a, b) } }", "unread"),
        ("#[macro_export] macro_rules! m { ($a:ident) => { std::fs::$a(\"x\") } }", "unread"),
        ("macro_rules! m { ($a:ident) => { extern \"C\" { fn $a(); } } }", "unread"),
        ("include!(\"absent.rs\");", "unread"),
        ("include!(env!(\"CARGO_PKG_NAME\"));", "unread"),
        ("mod absent;", "unread"),
    ];
    for (code, expected) in table {
        assert_eq!(powers(&[code]), expected, "{code}");
    }
}

#[test]
fn any_file_that_is_compiled_is_read_wherever_it_lies() {
    let code = "fn f() { std::fs::read(\"x\"); }";
    let table = [
        ("mod a { pub mod b; }", "src/a/b.rs"),
        ("#[cfg_attr(windows, path = \"../tests/a.txt\")] mod a;", "tests/a.txt"),
        ("include!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/README.md\"));", "README.md"),
        ("helper::declare!(a);", "src/a.rs"),
    ];
    for (root, name) in table {
        assert_eq!(powers(&[root, &format!("{name}\n{code}")]), "file", "{root}");
    }
    let reading = read(&["mod a;", &format!("src/a.rs\n// One.\r\n\r\n  {code}")]);
    let usage = &reading.library[0];
    assert_eq!((usage.file.as_str(), usage.line, usage.source.as_str()), ("src/a.rs", 3, code));
}

#[test]
fn tests_examples_comments_docs_and_namesakes_never_count() {
    let call = "std::process::Command::new(\"x\");";
    let harmless = [
        "// CALL\n/* CALL */ /// CALL\nfn f() { let _ = r#\"CALL\"#; }",
        "#![doc = include_str!(\"/README.md\")] #[cfg(test)] mod tests { fn f() { CALL } }",
        "#[test] #[ignore] fn f<A, B>() where A: X, B: Y { CALL }",
        "fn f() { #[cfg(all(test, unix))] { CALL } }",
        "#![cfg(test)] fn f() { CALL }",
        "use clap::Command; fn f(file: &std::fs::File) { Command::new(\"x\"); std::process::exit(1); }",
        "use std::net::{IpAddr, SocketAddr}; fn open() {} fn f() { open(); env!(\"CARGO_PKG_VERSION\"); }",
        "macro_rules! m { ($t:ident) => { std::$t::MAX + std::ops::$t::go() } } fn f(a: sys::c_int) {}",
    ];
    for code in harmless {
        assert_eq!(powers(&[&code.replace("CALL", call)]), "", "{code}");
    }
    let others = [
        "tests/a.rs",
        "examples/a.rs",
        "benches/a.rs",
        "src/main.rs",
        "src/bin/a.rs",
        "src/checks.rs",
        "src/checks/a.rs",
    ];
    let files = others.map(|name| format!("{name}\nfn f() {{ {call} }}"));
    assert_eq!(
        powers(&[&["#[cfg(test)] mod checks;"], &files.each_ref().map(String::as_str)[..]].concat()),
        ""
    );
}

#[test]
fn a_file_that_is_huge_deep_or_not_rust_is_unread() {
    let deep = format!("const A: u8 = {}1{};", "(".repeat(200_000), ")".repeat(200_000));
    let dense = format!("const A: &[u8] = &[{}];", "1,".repeat(3_100_000));
    for code in
        [&deep, &dense, &" ".repeat(17 << 20), "fn f( {", "\"open", "these are only words", "fn fn fn {}"]
    {
        assert_eq!(powers(&[code]), "unread", "{code:.20}");
    }
}

#[test]
fn a_script_that_asks_the_compiler_and_writes_under_out_dir_is_ordinary() {
    let ordinary = [
        r#"let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()); Command::new(rustc).arg("-V");"#,
        r#"fn need(key: &str) -> String { env::var(key).expect("unset") }
           let (wrapper, out) = (env::var_os("RUSTC_WRAPPER").filter(|it| it != "x"), 1);
           let out_dir = need("OUT_DIR");
           let mut all = wrapper.into_iter().chain(iter::once(need("RUSTC")));
           Command::new(all.next().unwrap()); fs::create_dir(Path::new(&out_dir).join("probe"));"#,
        r#"if let Some(dir) = env::var_os("OUT_DIR") { fs::write(format!("{dir}/a.rs"), fs::read("data/a").unwrap()); }"#,
        r#"let dir = match env::var("OUT_DIR") { Ok(it) => it, Err(_) => panic!("/unset") }; fs::File::create(dir + "/a.rs");"#,
        r#"for name in ["A", "B"] { env::var(format!("CARGO_FEATURE_{name}")); } println!("cargo:rustc-link-lib=m");"#,
    ];
    for body in ordinary {
        assert_eq!(unusual(body), "", "{body}");
    }
}

#[test]
fn any_other_program_host_or_path_is_named_or_said_to_be_computed() {
    let table = [
        (r#"let tool = "true"; Command::new(tool);"#, "process:true"),
        (r#"const TOOL: &str = "true"; fn go(it: &str) { Command::new(it); } go(TOOL);"#, "process:true"),
        (
            r#"let mut rustc = env::var("RUSTC").unwrap(); rustc = "true".into(); Command::new(rustc);"#,
            "process:true",
        ),
        (r#"Command::new("sh").args(["-c", "true"]).status().expect("no");"#, "process:sh -c true"),
        (r#"Command::new(String::from_utf8(vec![1, 2]).unwrap());"#, "process:?"),
        (r#"let start = Command::new; start("true");"#, "process:?"),
        (r#"cc::Build::new().compiler("true");"#, "process:true"),
        (r#"Command::new("true").arg("https://example.org/a");"#, "network:example.org process:true"),
        (
            r#"fs::read(PathBuf::from(env::var("HOME").unwrap()).join("note"));"#,
            "environment:HOME file:$HOME/note",
        ),
        (
            r#"let mut it = PathBuf::from(env::var("OUT_DIR").unwrap()); it.push("/note"); fs::write(it, "");"#,
            "file:/note",
        ),
        (r#"fs::write(env::var("OUT_DIR").unwrap() + "/../a", "");"#, "file:/../a"),
        (r#"fs::OpenOptions::new().append(true).open("src/lib.rs");"#, "file:src/lib.rs"),
        (r#"env::var("CARGO_REGISTRY_TOKEN");"#, "environment:CARGO_REGISTRY_TOKEN"),
        (r#"println!("cargo:rustc-link-lib=static=blob");"#, "foreign:?"),
    ];
    for (body, expected) in table {
        assert_eq!(unusual(body), expected, "{body}");
    }
}

#[test]
fn code_that_a_script_writes_is_read_from_its_strings() {
    let script = r#"build.rs
        fn main() { write("pub fn f() { std::net::TcpListener::bind(\"x\"); }"); }"#;
    assert_eq!(powers(&["include!(concat!(env!(\"OUT_DIR\"), \"/a.rs\"));", script]), "network");
}
