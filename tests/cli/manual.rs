//! The commands of the README and of the walk-through, run as they are written.

use crate::support::{DISSENT, Folder, source};

const APP: &str = "pub struct Error;
    pub struct Claims { pub subject: String }
    pub fn verify(token: &str, key: &[u8]) -> Result<Claims, Error> {
        let subject = String::from_utf8(base64::decode(token).or(Err(Error))?).or(Err(Error))?;
        if key.is_empty() { Err(Error) } else { Ok(Claims { subject }) }
    }";

/// A branch that bumps base64.
fn pull_request() -> Folder {
    let project = Folder::new();
    project.project("base64 = '=0.13.1'");
    project.replace("Cargo.toml", "\"app\"", "\"my-app\"");
    project.write("src/lib.rs", APP);
    project.cargo("update");
    project.commit();
    project.git("update-ref refs/remotes/origin/main HEAD");
    project.replace("Cargo.toml", "0.13.1", "0.20.0");
    project.cargo("update");
    project
}

/// A command exits 0 unless its comment says "exits 1". A block of Rust names its file in its first line.
fn follow(page: &str) -> usize {
    let (project, mut commands) = (pull_request(), 0);
    let text = std::fs::read_to_string(source(page)).unwrap();
    for block in text.split("```").skip(1).step_by(2) {
        if let Some(code) = block.strip_prefix("rust\n// ") {
            project.write(code.lines().next().unwrap(), format!("// {code}"));
        }
        // `cargo test` is what runs this.
        for line in
            block.strip_prefix("sh\n").unwrap_or_default().lines().filter(|it| !it.starts_with("cargo test"))
        {
            let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
            let arguments =
                command.strip_prefix("dissent ").or(command.strip_prefix("cargo run --release -- "));
            let output = project.program(DISSENT, arguments.expect(line)).output().unwrap();
            assert_eq!(output.status.code(), Some(comment.contains("exits 1").into()), "{line}: {output:?}");
            commands += 1;
        }
    }
    commands
}

#[test]
#[ignore = "heavy: runs each command at its default budget"]
fn the_readmes_commands_work() {
    assert!(follow("README.md") >= 10);
}

#[test]
#[ignore = "releases: builds old releases"]
fn the_walk_through_works() {
    assert!(follow("docs/walkthrough.md") >= 8);
}
