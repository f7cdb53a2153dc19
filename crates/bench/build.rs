//! Cargo doesn't see a file that is added to an embedded folder unless it is told to look.

fn main() {
    println!("cargo::rerun-if-changed=studies");
}
