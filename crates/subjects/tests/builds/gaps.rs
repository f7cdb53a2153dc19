//! What Landlock doesn't govern is refused to a build too. The files and the process here are the test's own.

use std::os::fd::AsRawFd;
use std::process::{Command, Stdio};

use rustix::io::{FdFlags, fcntl_setfd};

use crate::yard::Yard;

/// Names each attempt that wasn't refused. The file system may lack attributes, which is no refusal.
const SCRIPT: &str = r#"
use std::os::{fd::AsRawFd, unix::fs::{self, MetadataExt}};
extern "C" {
    fn write(descriptor: i32, bytes: *const u8, length: usize) -> isize;
    fn fsetxattr(descriptor: i32, name: *const u8, value: *const u8, length: usize, flags: i32) -> i32;
    fn prlimit(process: i32, resource: i32, new: *const [u64; 2], old: *mut [u64; 2]) -> i32;
    fn syscall(number: i64, ...) -> i64;
}
fn main() {
    let path = std::env::var("OUT_DIR").unwrap() + "/own";
    let file = std::fs::File::create(&path).unwrap();
    let owner = Some(file.metadata().unwrap().uid());
    let is_let = |result: i64| result >= 0 || !matches!(std::io::Error::last_os_error().raw_os_error(), Some(1 | 9 | 13));
    let attempts = unsafe {[
        ("descriptor", is_let(write(DESCRIPTOR, b"x".as_ptr(), 1) as i64)),
        ("fsetxattr", is_let(fsetxattr(file.as_raw_fd(), b"user.a\0".as_ptr(), b"x".as_ptr(), 1, 0).into())),
        ("setxattrat", is_let(syscall(463, file.as_raw_fd(), 0usize, 0usize, 0usize, 0usize, 0usize))),
        ("chown", fs::chown(&path, owner, None).is_ok()),
        ("fchown", fs::fchown(&file, owner, None).is_ok()),
        ("prlimit", is_let(prlimit(PROCESS, 4, &[0, 0], std::ptr::null_mut()).into())),
        ("own-limit", is_let(prlimit(0, 4, &[0, 0], std::ptr::null_mut()).into())),
    ]};
    let names: Vec<&str> = attempts.iter().filter(|attempt| attempt.1).map(|attempt| attempt.0).collect();
    println!("cargo:rustc-env=LET={}", names.join(" "));
}
"#;

#[test]
fn a_script_gets_no_inherited_descriptor_no_attribute_no_owner_and_no_other_process() {
    let mut yard = Yard::new();
    let file = std::fs::File::create(yard.path("left-open")).unwrap();
    // Far from the numbers that the script's own files get.
    let left_open = rustix::io::fcntl_dupfd_cloexec(&file, 200).unwrap();
    fcntl_setfd(&left_open, FdFlags::empty()).unwrap();
    let mut bystander = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let constants = format!(
        "const DESCRIPTOR: i32 = {}; const PROCESS: i32 = {};",
        left_open.as_raw_fd(),
        bystander.id()
    );
    yard.package("side/top", "", "pub fn answer() -> &'static str { env!(\"LET\") }");
    yard.write("side/top/build.rs", &(constants + SCRIPT));

    assert_eq!(yard.run("side").0, "own-limit");
    assert_eq!(file.metadata().unwrap().len(), 0);
    yard.sandbox = false;
    assert_eq!(yard.run("side").0, "descriptor fsetxattr setxattrat chown fchown prlimit own-limit");
    bystander.wait().unwrap();
}
