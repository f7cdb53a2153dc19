//! A private registry, served on loopback, that wants a token.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use serde_json::json;

use crate::support::{Folder, GLANCE, Run, UNTIMED, succeed, text};

const TOKEN: &str = "a-token-for-this-test";
/// The build fails if it can see the token.
const SCRIPT: &str =
    "fn main() { assert!(std::env::vars().all(|(_, value)| !value.contains(\"a-token-for\"))); }";

/// Serves the files of a folder to whoever has the token. Returns its address.
fn serve(root: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let file = root.join(&request[0].split(' ').nth(1).unwrap()[1..]);
            let (status, body) = match std::fs::read(file) {
                _ if !request.iter().any(|line| line.ends_with(TOKEN)) => (401, Vec::new()),
                Ok(body) => (200, body),
                Err(_) => (404, Vec::new()),
            };
            let head =
                format!("HTTP/1.1 {status} -\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
            let _ = stream.write_all(&[head.into_bytes(), body].concat());
        }
    });
    address
}

/// Returns its line of the index.
fn publish(registry: &Folder, version: &str, body: &str) -> String {
    let folder = format!("corp-dep-{version}");
    registry.package(&folder, "corp-dep", "");
    registry.replace(&format!("{folder}/Cargo.toml"), "1.0.0", version);
    registry.write(format!("{folder}/src/lib.rs"), format!("pub fn f(n: u8) -> u8 {{ {body} }}"));
    registry.write(format!("{folder}/build.rs"), SCRIPT);
    succeed(&mut registry.program("tar", &format!("czf {version}.crate {folder}")));
    let sum = succeed(&mut registry.program("sha256sum", &format!("{version}.crate")));
    json!({ "name": "corp-dep", "vers": version, "deps": [], "features": {}, "cksum": sum[..64] }).to_string()
        + "\n"
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_private_crate_is_audited_and_its_token_reaches_no_build_no_file_and_no_other_index() {
    let (registry, project, home) = (Folder::new(), Folder::new(), Folder::new());
    let address = serve(registry.root().to_owned());
    let settings = json!({ "dl": format!("{address}/{{version}}.crate"), "auth-required": true });
    registry.write("config.json", settings.to_string());
    registry
        .write("co/rp/corp-dep", publish(&registry, "1.0.0", "n") + &publish(&registry, "1.0.1", "n / 2"));

    let index =
        format!("[registries.corp]\nindex = 'sparse+{address}/'\ncredential-provider = 'cargo:token'");
    project.write(".cargo/config.toml", index);
    project.package(".", "app", "corp-dep = { version = '1', registry = 'corp' }");
    project.write("src/lib.rs", "pub use corp_dep::f;");
    let variables = [("CARGO_HOME", home.root().to_str().unwrap()), ("CARGO_REGISTRIES_CORP_TOKEN", TOKEN)];
    let cargo = |arguments| succeed(project.program(env!("CARGO"), arguments).envs(variables));
    cargo("generate-lockfile");
    cargo("update corp-dep --precise 1.0.0");
    project.commit();
    cargo("update corp-dep --precise 1.0.1");

    let audit = |more: &str| {
        Run::of(project.command(&format!("audit --base HEAD {GLANCE} {UNTIMED} {more}")).envs(variables))
    };
    assert!(text(&audit("--offline").exits(2).json["error"]).contains("offline"));
    for more in ["", "--no-sandbox", "--offline"] {
        let run = audit(more).exits(1);
        let finding = run.finding(json!({ "crate": "corp-dep", "kind": "divergence" }));
        assert!(!project.read(text(&finding["file"])).contains(TOKEN));
    }

    project.replace(".cargo/config.toml", &format!("{address}/"), &format!("{address}/elsewhere/"));
    assert!(text(&audit("").exits(2).json["error"]).contains("another index"));
}
